"""Setting up the user's own model, and opening pages, slides and deep pixels."""

import json

import numpy as np
import pytest
import tifffile
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QTableWidgetItem

from counterlens.core import DeepMapping, Size, read_picture
from counterlens.core.images.geometry import Box
from counterlens.core.models.profile_files import read_profile
from counterlens.core.models.resizing import Resize
from counterlens.core.segments import edits, shapes
from counterlens.gui.model_setup.deep_form import DeepDialog
from counterlens.gui.model_setup.dialog import ModelDialog
from counterlens.gui.shell.region_dialog import RegionDialog
from counterlens.resources import RESOURCES
from scans import voi_table, write_dicom, write_slide, write_stack
from toys import EOSINOPHIL, brightness, channel_means, load, save_model, textures

CELLS = RESOURCES / "models" / "blood-cells.onnx"


@pytest.fixture
def own_cells(tmp_path):
    """The blood-cell model with other bytes, so that it is a stranger."""
    (path := tmp_path / "theirs.onnx").write_bytes(CELLS.read_bytes() + b"\x32\x01x")
    return path


def press(app, button, path=None):
    """`path` answers the file dialog that the button opens."""

    def answer():
        if not isinstance(dialog := QApplication.activeModalWidget(), QFileDialog):
            return app.when_modal(answer)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        return dialog.accept()

    app.settle()
    if path:
        app.when_modal(answer)
    app.click(button)
    app.settle()
    app.settle()


def test_a_model_is_asked_about_once_and_its_labels_stay_text(start, own_cells, tmp_path):
    (tmp_path / "names.txt").write_text("a\n<b>R&D</b>\nc\nd\n<img src=x>\n")
    (tmp_path / "short.txt").write_text("a\nb\n")
    app = start()
    app.drop(EOSINOPHIL, own_cells)
    dialog = app.window.findChild(ModelDialog)
    assert not dialog.ok.isEnabled()
    app.choose(dialog.preparation.values, "-1..1")
    press(app, dialog.classes.load_button, tmp_path / "short.txt")
    assert "2 labels, but theirs.onnx has 5" in dialog.banner.message.text()
    press(app, dialog.classes.load_button, tmp_path / "names.txt")
    assert dialog.bars.bars[0].label == "<b>R&D</b>"
    assert dialog.minimumSizeHint().width() <= 1300 and dialog.minimumSizeHint().height() <= 680
    press(app, dialog.ok)
    app.explain()
    assert "changes <b>R&D</b> (" in app.sentence
    assert "unconfirmed" in app.window.results.warnings.text()
    again = start()
    again.drop(own_cells)
    assert again.document.subject.classifier.record == app.document.subject.classifier.record


def test_a_known_score_finds_the_preset_and_the_profile_travels(app, tmp_path):
    Image.new("RGB", (8, 8), (255, 102, 0)).save(tmp_path / "p.png")
    app.drop(tmp_path / "p.png", channel_means(tmp_path / "m.onnx"))
    dialog = app.window.findChild(ModelDialog)
    dialog.check.score.setText(f"{np.exp(-1) / np.exp([1, -0.2, -1]).sum():.2%}")
    QTest.keyClick(dialog.check.score, Qt.Key.Key_Return)
    app.settle()
    app.settle()
    assert not dialog.preparation.has_values and "second picture" in dialog.check.note.text()
    press(app, dialog.check.all_alike)
    assert (dialog.preparation.values.currentData(), dialog.preparation.bgr.isChecked()) == ("-1..1", True)
    assert dialog.status.text() == "This set-up is confirmed."
    press(app, dialog.export_button, tmp_path / "sent.json")
    app.choose(dialog.preparation.values, "0..1")
    app.settle()
    assert "unconfirmed" in dialog.status.text()
    press(app, dialog.import_button, tmp_path / "sent.json")
    press(app, dialog.ok)
    profile = app.document.subject.classifier.profile
    assert (profile.preset, profile.bgr, profile.confirmed) == ("-1..1", True, True)


def test_the_set_up_asks_for_pictures_where_the_last_file_was(app, own_cells, tmp_path):
    app.menu_with_file("Open Model", own_cells)
    dialog, started_in = app.window.findChild(ModelDialog), []

    def look():
        if not isinstance(asking := QApplication.activeModalWidget(), QFileDialog):
            return app.when_modal(look)
        started_in.append(asking.directory().absolutePath())
        return asking.reject()

    for button in (dialog.picture_button, dialog.check.folder_button):
        app.when_modal(look)
        app.click(button)
    assert started_in == [tmp_path.as_posix()] * 2
    dialog.reject()


def test_a_single_score_needs_its_meaning_and_threshold_and_is_shown_as_a_score(app, tmp_path):
    app.drop(EOSINOPHIL, brightness(tmp_path / "m.onnx", [0], [42], side=64))
    dialog = app.window.findChild(ModelDialog)
    app.choose(dialog.preparation.values, "0..1")
    dialog.classes.table.item(1, 0).setText("faulty")
    app.settle()
    assert "which a high score means" in dialog.status.text()
    QTest.keyClicks(dialog.classes.positive, "f")
    app.settle()
    assert "needs a threshold" in dialog.status.text()
    dialog.classes.table.setItem(1, 1, QTableWidgetItem("30"))
    press(app, dialog.ok)
    assert [(bar.label, bar.score, bar.mark) for bar in app.window.source.bars.bars] == [("faulty", "42", 0.5)]


def said(app):
    return [(each.label, round(each.probability, 3)) for each in app.document.ranking()]


def test_exports_that_state_everything_open_at_once(app, shared):
    for picture, model, expected in (
        ("oblong-input/part.png", "oblong-input/oblong.onnx", ("marked", 1)),
        ("hub-configs/border.png", "hub-configs/levit/model.onnx", ("clean", 0.818)),
        ("hub-configs/border.png", "hub-configs/deit-new/model.onnx", ("clean", 0.818)),
    ):
        app.drop(shared / "cases" / picture, shared / "cases" / model)
        app.settle()
        assert said(app)[0] == expected and app.document.subject.classifier.profile.confirmed


def test_a_filter_and_a_crop_are_chosen(app, shared):
    folder = shared / "cases" / "nearest-resize"
    app.drop(folder / "surface.png", folder / "m.onnx")
    dialog = app.window.findChild(ModelDialog)
    shape = dialog.preparation.shape
    app.choose(dialog.preparation.values, "0..1")
    app.choose(shape.filter, "nearest")
    app.choose(shape.fit, "stretch-crop")
    shape.scaled[1].setValue(40)
    app.choose(shape.roundings[1], "up")
    assert dialog.record().profile.resize == Resize(Size(32, 40), False, ("down", "up"))
    app.choose(shape.fit, "crop")
    shape.scaled[0].setValue(20)
    app.settle()
    assert "resize to at least" in dialog.status.text() and not dialog.ok.isEnabled()
    app.choose(shape.fit, "stretch")
    press(app, dialog.classes.load_button, folder / "names.txt")
    press(app, dialog.ok)
    assert said(app)[0] == ("rough", 0.772)


def test_calibrated_sigmoids_keep_their_values_and_an_unused_one_is_left_out(app, shared):
    folder = shared / "cases" / "calibrated-sigmoids"
    app.drop(folder / "two-findings.png", folder / "m.onnx")
    dialog = app.window.findChild(ModelDialog)
    app.choose(dialog.preparation.values, "own")
    dialog.preparation.mean.setText("0.5")
    dialog.preparation.deviation.setText("0.00048828125")
    press(app, dialog.classes.load_button, folder / "names-with-blank.json")
    press(app, dialog.ok)
    assert said(app) == [("Effusion", 0.934), ("Mass", 0.845), ("no label", 0.066)]
    app.drop(folder / "no-finding.png")
    assert said(app)[0][0] == "no label"


def test_an_unsure_kind_of_score_is_asked_for(app, tmp_path):
    nodes = [("ReduceMean", "image", "means", {"axes": [2, 3], "keepdims": 0}), ("Clip", "means low high", "scores")]
    app.drop(EOSINOPHIL, save_model(tmp_path / "m.onnx", nodes, [1, 3, 8, 8], low=np.float32(0), high=np.float32(1)))
    dialog = app.window.findChild(ModelDialog)
    app.choose(dialog.preparation.values, "0..1")
    app.settle()
    assert "Choose what it gives" in dialog.status.text()
    app.choose(dialog.classes.scores, "logits")
    press(app, dialog.ok)
    assert sum(score for _, score in said(app)) == pytest.approx(1, abs=0.01)


def test_a_second_picture_confirms_what_one_could_not(app, tmp_path):
    truth = load(path := textures(tmp_path / "m.onnx"), "-1..1", resize=Resize.short_side(18), resampling="lanczos")
    app.drop(path)
    dialog = app.window.findChild(ModelDialog)
    for number, shape in enumerate([(40, 40, 3), (40, 53, 3)]):
        Image.fromarray(np.random.default_rng(0).integers(0, 256, shape, np.uint8)).save(
            file := tmp_path / f"{number}.png"
        )
        press(app, dialog.picture_button, file)
        dialog.check.score.setText(f"{truth.probabilities(truth.look_at(read_picture(file)).logits)[0]:.5f}")
        press(app, dialog.check.score_button)
        assert ("second picture" in dialog.check.note.text()) == (number == 0)
    assert dialog.status.text() == "This set-up is confirmed."
    assert dialog.minimumSizeHint().width() <= 1300 and dialog.minimumSizeHint().height() <= 680
    assert (dialog.record().profile.resize, dialog.record().profile.resampling) == (truth.profile.resize, "lanczos")


def test_deep_pixels_are_asked_about_and_a_new_range_keeps_the_drawn_segments(app, tmp_path):
    tifffile.imwrite(path := tmp_path / "camera.tif", np.tile(np.arange(64, dtype=np.uint16) * 32, (64, 1)))
    app.open(path)
    dialog = app.window.findChild(DeepDialog)
    assert not dialog.ok.isEnabled() and not app.window.question.explain_button.isEnabled()
    app.choose(dialog.form.mode, "stretch")
    press(app, dialog.ok)
    assert app.document.subject.view.pixels.max() == 255
    square = shapes.rectangle(app.document.segments.size, Box(5, 5, 30, 30))
    app.window.workbench.edit("Draw", lambda segments: edits.paint(segments, square))
    press(app, app.window.source.parts.mapping)
    dialog = app.window.findChild(DeepDialog)
    app.choose(dialog.form.mode, "range")
    dialog.form.high.setText("4080")
    press(app, dialog.ok)
    assert app.document.subject.picture.pixels.max() == app.document.subject.view.pixels.max() == 126
    assert len(app.document.segments.drawn) == 1
    app.menu_with_file("Save Project", tmp_path / "work.counterlens")
    app.drop(EOSINOPHIL)
    app.drop(tmp_path / "work.counterlens")
    assert app.document.subject.picture.deep.extent == (0, 2016)
    assert app.window.source.parts.mapping.text() == "Values 0 to 4080…"


def test_another_page_is_one_step_away(app, tmp_path):
    first, second = (Image.new("RGB", (40, 30), colour) for colour in ("red", "blue"))
    first.save(tmp_path / "pages.tif", save_all=True, append_images=[second])
    app.drop(tmp_path / "pages.tif")
    assert app.window.source.parts.page.text() == "Page 1 of 2"
    app.window.source.parts.page.stepUp()
    app.settle()
    assert app.document.subject.picture.pixels[0, 0].tolist() == [0, 0, 255]


def test_a_slide_opens_as_the_chosen_region(app, tmp_path):
    base = write_slide(tmp_path / "slide.svs")
    app.drop(tmp_path / "slide.svs")
    dialog = app.window.findChild(RegionDialog)
    assert app.document.subject.picture is None and not app.window.banner.isVisible()
    for field, value in zip(dialog.fields, (300, 100, 200, 150), strict=True):
        field.setValue(value)
    press(app, dialog.ok)
    assert np.array_equal(app.document.subject.picture.pixels, base[100:250, 300:500])


def test_exports_can_number_the_picture(app, tmp_path):
    (named := tmp_path / "Jane Doe.png").write_bytes(EOSINOPHIL.read_bytes())
    app.drop(named)
    app.menu("Number Pictures")
    app.menu_with_file("Export for labelme", tmp_path / "out.json")
    assert json.loads((tmp_path / "out.json").read_text())["imagePath"] == "picture-0001.png"


def test_a_picture_chosen_in_the_set_up_gets_its_controls(app, tmp_path):
    fields = {"VOILUTSequence": [voi_table(np.arange(4096)[::-1])], "WindowCenter": 2048, "WindowWidth": 4096}
    scan = write_dicom(tmp_path / "both.dcm", np.full((8, 8), 500, np.uint16), bits=12, **fields)
    app.drop(channel_means(tmp_path / "m.onnx"))
    dialog = app.window.findChild(ModelDialog)
    form = dialog.preparation.deep
    app.choose(dialog.preparation.values, "0..1")
    assert not form.view.isVisible() and not form.channels.isVisible()
    press(app, dialog.picture_button, scan)
    assert form.view.isVisible() and not dialog.ok.isEnabled()
    app.choose(form.view, "table")
    press(app, dialog.picture_button, write_stack(tmp_path / "s.ome.tif", np.full((4, 8, 8), 99, np.uint8)))
    assert form.channels.isVisible() and not dialog.ok.isEnabled()
    assert not form.channels.boxes[2].visibleRegion().isEmpty() and dialog.minimumSizeHint().height() <= 680
    assert dialog.preparation.values.height() >= dialog.preparation.values.minimumSizeHint().height()
    app.choose(form.channels.boxes[3], "red")
    (sent := tmp_path / "sent.json").write_text("an earlier file")
    dialog._dialogs.ask_to_save = lambda *_: sent  # The user has agreed to replace it.
    press(app, dialog.export_button)
    assert read_profile(sent).profile.deep == DeepMapping(dicom="table", channels=("none", "none", "none", "red"))
    dialog.reject()
