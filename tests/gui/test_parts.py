import numpy as np
import pytest
from PIL import Image, ImageDraw
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

from counterlens.core import Project, edits, read_picture, run, save_project
from counterlens.core.parts import teaching
from counterlens.core.parts.storage import read_parts
from counterlens.core.segments.named import by_part
from counterlens.core.teaching.notebook import Notebook
from counterlens.gui.session.networks import NetworksDialog
from counterlens.gui.studies.dialog import StudyDialog
from driver import Driver, until_cancelled

CENTRES = {f"{number}.png": (44 + 5 * number, 80 - 4 * number) for number in range(8)}


@pytest.fixture(autouse=True)
def short_lessons(monkeypatch):
    """Eggs are easy, and every edit teaches anew."""
    for name, value in {"STEPS": 200, "VARIANTS": 12, "LEAST_VARIANTS": 8, "EXAMPLES": 12_000}.items():
        monkeypatch.setattr(teaching, name, value)


@pytest.fixture
def eggs(tmp_path):
    """Each has a yolk of radius 12 in a white of radius 30. The last is no egg."""
    (folder := tmp_path / "eggs").mkdir()
    random = np.random.default_rng(0)
    for name, centre in CENTRES.items():
        picture = Image.new("RGB", (128, 128), (60, 70, 80))
        for radius, colour in ((30, (235, 235, 225)), (12, (240, 170, 30))):
            ImageDraw.Draw(picture).circle(centre, radius, colour)
        pixels = np.asarray(picture) + random.integers(0, 12, (128, 128, 3), np.uint8)
        Image.fromarray(pixels).save(folder / name)
    return folder


def ring(app, radius):
    x, y = CENTRES[app.document.subject.picture.name]
    return [(x + 0.5 + radius * np.cos(turn), y + 0.5 + radius * np.sin(turn)) for turn in np.linspace(0, 6.2, 30)]


def type_parts(app, text):
    app.window.part_bar.new.setFocus()
    QTest.keyClicks(app.window.part_bar.new, text)
    app.key("Return")


def decline_networks(app):
    app.click(app.window.findChild(NetworksDialog).decline_button)
    app.activate()


def teach_one(app, eggs):
    app.choose(app.window.source.models, "blood-cells")
    app.settle()
    app.menu_with_file("Teach on a Folder", eggs)
    decline_networks(app)
    type_parts(app, "yolk, white")
    app.key("L")
    app.drag(*ring(app, 12.5))
    app.key("2")
    app.drag(*ring(app, 30.5))


def areas(document):
    segments = document.segments
    return {name: sum(segments.ids.areas[each] for each in ids) for name, ids in by_part(segments.names).items()}


def test_a_name_keeps_its_colour_and_key_on_other_pictures(app, eggs):
    app.open(eggs / "0.png")
    app.key("L")
    app.drag(*ring(app, 12))
    app.name("Yolk")
    (first,) = app.document.segments.drawn.values()
    app.drop(eggs / "1.png")
    app.activate()
    app.key("L")
    app.drag(*ring(app, 12))
    app.key("1")
    app.drag(*ring(app, 30))
    QTest.keyClicks(app.window.segments.name, "yo")
    assert app.window.segments.name.completer().currentCompletion() == "Yolk"
    app.window.segments.name.completer().popup().hide()
    app.window.segments.name.setText("")
    assert [about for about in app.document.segments.drawn.values() if about.name] == [first]


def test_teaching_proposes_accepts_and_explains(app, eggs):
    teach_one(app, eggs)
    first, controller = app.document.subject.file, app.window.part_actions.controller
    assert areas(app.document).keys() == {"yolk", "white"}
    app.key("Return")
    assert app.document.subject.file != first and not app.document.segments.drawn
    assert app.window.canvas.proposal and app.window.parts.pictures.count() == 6
    second = app.document.subject.file
    app.key("Return")
    assert app.window.parts.state.text() == "Taught on 2 pictures"
    app.key("PgUp")
    assert app.document.subject.file == second
    assert areas(app.document)["yolk"] == pytest.approx(np.pi * 12.5**2, rel=0.15)
    app.key("PgDown")
    app.click(app.window.parts.explain_button)
    app.settle()
    assert areas(app.document)["white"] == pytest.approx(np.pi * (30.5**2 - 12.5**2), rel=0.15)
    assert app.window.segments.divided.isChecked() and app.document.is_current and not app.document.is_modified
    assert controller.learnt.parts.pictures == 2
    app.click(app.window.segments.divided)
    assert len(app.document.segments.ids.areas) == 3


def test_the_least_sure_picture_comes_next(app, eggs):
    teach_one(app, eggs)
    odd = app.window.part_actions.course.files[-1]
    Image.fromarray(np.random.default_rng(1).integers(0, 255, (128, 128, 3), np.uint8)).save(odd)
    app.drag(*ring(app, 30))
    app.key("Return")
    assert app.document.subject.file == odd and "doubtful" in app.window.parts.warning.text()


def test_teaching_outlasts_a_restart_until_it_is_forgotten(app, eggs, qtbot, tmp_path):
    teach_one(app, eggs)
    first, outlined = app.document.subject.file, areas(app.document)
    assert app.window.close()
    again = Driver(qtbot)
    again.settle()
    again.menu("Go On Teaching")
    again.settle()
    decline_networks(again)
    assert again.window.part_actions.controller.proposal
    again.drop(first)
    assert areas(again.document) == outlined
    again.menu_with_file("Save Parts As", tmp_path / "eggs.parts")
    colours = {each.name: each.colour for each in read_parts(tmp_path / "eggs.parts").parts}
    assert colours == again.document.palette.colours
    again.answer(QMessageBox.StandardButton.Yes)
    again.menu("Start Over")
    again.settle()
    assert list(again.window.part_bar.parts) == ["background"] and not again.window.parts.study_button.isEnabled()
    again.drop(tmp_path / "eggs.parts")
    assert again.document.palette.colours == colours and again.window.parts.study_button.isEnabled()
    assert again.window.close()


def test_the_parts_go_to_a_study(app, eggs):
    teach_one(app, eggs)
    app.click(app.window.parts.study_button)
    app.settle()
    dialog = app.window.findChild(StudyDialog)
    assert dialog.start_button.isEnabled() and dialog.plan().folder == eggs
    assert {each.name for each in read_parts(dialog.plan().parts).parts} == {"background", "yolk", "white"}
    dialog.reject()


def kept_marks():
    return {path.name: path.read_bytes() for path in Notebook().folder.glob("*.marks")}


def test_looking_and_undoing_lose_no_marks(app, eggs):
    teach_one(app, eggs)
    first = app.document.subject.file
    app.key("Return")
    before = kept_marks()
    app.key("PgUp")
    app.key("Ctrl+Z")
    app.key("PgDown")
    picture, segments = read_picture(first), app.document.segments
    other = edits.describe(segments, [min(segments.ids.areas)], name="yolk").segments
    run(save_project(Project(picture, other), eggs / "other.counterlens"))
    app.drop(eggs / "other.counterlens")
    assert kept_marks() == before
    app.drop(first)
    app.click(app.window.parts.unmark_button)
    app.settle()
    assert not kept_marks() and not Notebook().taught_file.exists()


def test_accepting_and_saving_do_not_wait_for_the_learning(app, eggs, tmp_path):
    teach_one(app, eggs)
    app.key("Return")
    actions = app.window.part_actions
    actions.controller.learning.start(until_cancelled(), print)
    actions.controller.save(tmp_path / "egg.parts", lambda _: None)
    app.window.workbench.background.finish()
    actions.controller.learning.start(until_cancelled(), print)
    app.key("Return")
    assert len(kept_marks()) == read_parts(tmp_path / "egg.parts").pictures == 2


def test_correcting_one_part_keeps_the_other(app, eggs):
    teach_one(app, eggs)
    app.key("Return")
    app.key("2")
    for radius in (34, 30.5):
        app.drag(*ring(app, radius))
    whole = np.pi * 30.5**2
    assert areas(app.document) == pytest.approx({"yolk": 0.168 * whole, "white": 0.832 * whole}, rel=0.12)


def test_a_label_maps_values_are_named_once(app, eggs):
    for name, centre in CENTRES.items():
        mask = Image.new("L", (128, 128))
        for radius, value in ((30, 128), (12, 255)):
            ImageDraw.Draw(mask).circle(centre, radius, value)
        mask.save(eggs / name.replace(".", "_mask."))
    app.menu_with_file("Teach on a Folder", eggs)
    decline_networks(app)
    type_parts(app, "yolk, white")
    for key, radius in (("1", 0), ("2", 20)):
        app.drag(ring(app, radius)[0])
        app.key(key)
    app.key("Return")
    assert app.document.segments.names == {0: "background", 128: "white", 255: "yolk"}
    app.key("Return")
    assert app.window.parts.state.text() == "Taught on 2 pictures"


def test_a_part_is_renamed_or_removed_on_every_picture(app, eggs):
    teach_one(app, eggs)
    app.key("Return")
    app.window.part_bar.renaming_wanted.emit("white", "albumen")
    app.settle()
    assert {each.name for each in read_parts(Notebook().taught_file).parts} == {"yolk", "albumen", "background"}
    app.document.set_palette(app.document.palette.without("yolk"))
    app.key("PgUp")
    assert areas(app.document).keys() == {"albumen", "background"}


def test_opened_parts_give_way_only_when_the_user_says_so(app, eggs, tmp_path):
    teach_one(app, eggs)
    app.menu_with_file("Save Parts As", tmp_path / "theirs.parts")
    app.drop(tmp_path / "theirs.parts")
    app.key("PgDown")
    for answer, state in (
        (QMessageBox.StandardButton.No, "Using theirs.parts"),
        (QMessageBox.StandardButton.Yes, "Taught on 3 pictures"),
    ):
        app.answer(answer)
        app.key("Return")
        app.activate()
        assert app.window.parts.state.text() == state


def test_teaching_begun_on_one_picture_goes_on_in_its_folder_and_is_offered_there(app, eggs):
    app.open(eggs / "0.png")
    app.key("Ctrl+3")
    decline_networks(app)
    type_parts(app, "yolk, white")
    app.key("L")
    app.drag(*ring(app, 12))
    app.menu("Accept and Go On")
    app.settle()
    assert app.document.subject.picture.name != "0.png" and len(app.window.part_actions.course.files) == 8
    app.key("Ctrl+1")
    app.click(app.window.teaching._offer)
    app.settle()
    assert "yolk" in app.document.segments.names.values() and not app.window.teaching._offer.isVisible()
