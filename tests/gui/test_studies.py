import re
import shutil

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import folders
import toys
from counterlens.core import ModelChoice, SearchSettings, StudyPlan, run, run_study
from counterlens.core.segments.automatic import PAPER_METHOD, USUAL_METHOD
from counterlens.gui.studies.dialog import StudyDialog
from counterlens.gui.tasks.lanes import Worker
from driver import LEFT
from scans import write_slide


@pytest.fixture
def plan(tmp_path):
    return folders.spotted(tmp_path, 12, ("clean", "R&D =1"))


def settled(app):
    (window,) = app.window.studies.views.values()
    app.qtbot.waitUntil(lambda: not window.findChildren(Worker), timeout=60_000)
    return window


def ask_for_study(app, plan):
    app.window.opener.open_model(plan.model)
    app.window.opener.open_files([plan.folder])
    app.settle()
    dialog = app.window.findChild(StudyDialog)
    dialog.target.setCurrentIndex(dialog.target.findData("true-class"))
    app.settle()
    return dialog


def start_study(app, plan):
    app.click(ask_for_study(app, plan).start_button)
    return next(iter(app.window.studies.views.values()))


def open_study(app, plan, out):
    run(run_study(plan, out))
    app.menu_with_file("Open a Study", out)
    return settled(app)


def click(view, *cell, twice=False):
    centre = view.visualRect(view.model().index(*cell)).center()
    QTest.mouseClick(view.viewport(), LEFT, pos=centre)
    if twice:
        QTest.mouseDClick(view.viewport(), LEFT, pos=centre)


def test_a_dropped_folder_is_studied_beside_itself(app, plan):
    start_study(app, plan)
    window = settled(app)
    assert "wrong about 4 of 12" in window.pictures.headline.text()
    assert (plan.folder.with_name("pictures study") / "report.html").exists()
    assert [row.mistake for row in window.pictures.gallery.rows] == [True] * 4 + [False] * 8
    assert window.minimumSizeHint().width() <= 1366
    assert not window.resume_button.isVisible()


def test_pause_cancel_and_resume(app, tmp_path):
    window = start_study(app, folders.spotted(tmp_path, 45))
    app.click(window.run_bar.pause_button)
    app.qtbot.waitUntil(lambda: window.run_bar.text.text().startswith("Paused"), timeout=60_000)
    app.click(window.run_bar.cancel_button)
    assert "Unfinished" in settled(app).pictures.notes.text()
    app.click(window.resume_button)
    assert len(settled(app).pictures.gallery.rows) == 45


def test_what_was_understood_is_shown_first_and_names_can_be_mapped(app, plan):
    (plan.folder / "clean").rename(plan.folder / "<b>OK")
    next(plan.folder.glob("R*")).rename(plan.folder / "NG")
    dialog = ask_for_study(app, plan)
    table = dialog.inventory.table
    assert "No picture has a true class" in dialog.remark.text() and not dialog.start_button.isEnabled()
    for name, pictures, meant in (("<b>OK", "8", "clean"), ("NG", "4", "R&D =1")):
        (item,) = table.findItems(name, Qt.MatchFlag.MatchExactly)
        assert item.text(1) == pictures
        box = table.itemWidget(item, 2)
        box.activated.emit(box.findText(meant))
        app.settle()
    assert dialog.inventory.summary.text() == "12 pictures: 12 with a true class, none with a mask."
    app.click(dialog.start_button)
    window = settled(app)
    assert "wrong about 4 of 12" in window.pictures.headline.text()
    window._resume()
    assert "wrong about 4 of 12" in settled(app).pictures.headline.text()


@pytest.mark.parametrize(
    ("case", "table", "pictures"),
    [
        ("one-hot", "truth.csv", 6),
        ("one-based", "labels.csv", 6),
        ("several-findings", "entries.csv", 6),
        ("second-mask", "", 4),
    ],
)
def test_published_data_sets(app, shared, tmp_path, case, table, pictures):
    folder = shared / "cases" / case
    model = ModelChoice(str(folder / "m.onnx"), "0..1", folder / "names.txt")
    dialog = ask_for_study(app, StudyPlan(folder / ("pics" if table else "set"), model))
    dialog.truth.edit.setText(table and str(folder / table))
    dialog.out.edit.setText(str(tmp_path / "out"))
    app.settle()
    app.click(dialog.start_button)
    assert f"wrong about 0 of {pictures}" in settled(app).pictures.headline.text()


def test_groups_cells_and_classes_filter_the_gallery(app, plan, tmp_path):
    window = open_study(app, plan, tmp_path / "out")
    overview, mistakes = window.pictures.overview, [f"clean/{n:03}.png" for n in (1, 4, 7, 10)]

    def shown():
        return [row.file for row in window.pictures.gallery.rows]

    click(overview.groups, 0, 0)
    assert shown() == mistakes
    app.click(window.pictures.filters.clear_button)
    assert len(shown()) == 12
    window.pages.setCurrentWidget(window.figures)
    click(window.figures.matrix, 0, 1, twice=True)
    assert shown() == mistakes and window.pictures.isVisible()
    window.pages.setCurrentWidget(window.figures)
    click(window.figures.matrix, 1, 0, twice=True)
    assert (shown(), window.pictures.detail.text()) == ([], "No picture fits these filters.")
    overview.setCurrentIndex(2)
    click(overview.classes, 1, 0)
    assert len(shown()) == 8


def test_weak_answers_are_marked_and_can_be_picked_out(app, plan, tmp_path):
    window = open_study(app, folders.narrowly(plan), tmp_path / "out")
    assert "4 a weak one" in window.pictures.headline.text() and window.pictures.overview.groups.count() == 0
    status, shown = window.pictures.filters.status, {}
    for title in ("Firm answer", "Weak answer"):
        status.setCurrentText(title)
        status.activated.emit(status.currentIndex())
        shown[title] = len(window.pictures.gallery.rows)
    assert shown == {"Firm answer": 0, "Weak answer": 4}
    click(window.pictures.gallery, 0, 0)
    assert "Weak answer" in window.pictures.detail.text()


def test_the_papers_search_brings_its_segmentation(app, plan):
    app.window.opener.open_model(plan.model)
    app.drop(plan.folder)
    dialog = app.window.findChild(StudyDialog)
    for search, method in (("The paper's", PAPER_METHOD), ("Fast", USUAL_METHOD)):
        dialog.form.search.setCurrentText(search)
        assert dialog.plan().segmentation.method == method and method in dialog.segmentation.text()
    dialog.reject()


def test_a_double_click_gives_the_same_answer_in_the_editor(app, plan, tmp_path):
    window = open_study(app, plan, tmp_path / "out")
    click(window.pictures.gallery, 1, 0, twice=True)
    app.settle()
    assert app.document.subject.picture.name == "004.png"
    assert app.sentence == window.pictures.gallery.rows[1].sentence
    assert app.sentence in window.pictures.detail.text()
    QTest.keyClick(window.pictures.gallery, Qt.Key.Key_Right)
    assert window.pictures.gallery.current.file == "clean/007.png"


def test_the_report_on_the_open_picture(app, tmp_path):
    app.window.opener.open_model(ModelChoice("blood-cells-flawed"))
    app.window.opener.open_files([toys.DOTTED])
    app.window.explain()
    app.settle()
    app.window.workbench.number_pictures(True)
    app.menu_with_file("Report as HTML", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "changes <b>Basophil</b>" in page
    assert "dotted" not in page


def test_a_whole_slide_in_the_gallery_says_why_it_does_not_open(app, plan, tmp_path):
    write_slide(plan.folder / "clean" / "slide.svs")
    gallery = open_study(app, plan, tmp_path / "out").pictures.gallery
    gallery.setCurrentIndex(gallery.model().index(next(at for at, row in enumerate(gallery.rows) if row.error)))
    gallery.open_current()
    app.settle()
    assert "slide" in app.window.banner.message.text()


def test_a_report_holds_the_result_that_was_on_show_when_it_was_asked_for(app, tmp_path):
    app.open(toys.EOSINOPHIL)
    app.explain()
    app.menu_with_file("Report as HTML", tmp_path / "before.html")
    app.when_modal(lambda: app.document.set_explanation(None))
    app.menu_with_file("Report as HTML", tmp_path / "after.html")
    before, after = ((tmp_path / name).read_text(encoding="utf-8") for name in ("before.html", "after.html"))
    tables = [re.findall("<table.*?</table>", page, re.DOTALL) for page in (before, after)]
    assert tables[0] and tables[0] == tables[1]


def test_a_mistake_brings_its_true_class_and_the_studys_fill_only_while_it_is_open(app, tmp_path):
    (tmp_path / "cells" / "Monocyte").mkdir(parents=True)
    shutil.copy(toys.DOTTED, tmp_path / "cells" / "Monocyte")
    plan = StudyPlan(tmp_path / "cells", ModelChoice("blood-cells-flawed"), SearchSettings(fill="inpaint"))
    study, window = open_study(app, plan, tmp_path / "out"), app.window
    for _ in range(2):
        click(study.pictures.gallery, 0, 0, twice=True)
        app.settle()
    assert app.document.search_settings.fill == "inpaint"
    assert window.source.truth.isVisible() and window.source.truth.text() == "True class: Monocyte"
    assert window.question.target.currentText() == "Monocyte"
    app.menu("Ask about Attributes")
    app.settle()
    question = window.attributes.changes
    assert question.towards.currentText() == "Monocyte" and question.switches.changes
    window.question.form.max_calls.setValue(77)
    app.drop(toys.EOSINOPHIL)
    assert app.document.search_settings == SearchSettings(max_calls=77)
    assert not window.source.truth.isVisible()


def test_the_dialog_asks_for_a_model_and_counts_the_pictures(app, plan, tmp_path):
    app.drop(plan.folder)
    dialog = app.window.findChild(StudyDialog)
    assert not dialog.start_button.isEnabled() and "Choose the model" in dialog.remark.text()
    app.choose(dialog.model.models, "blood-cells")
    app.settle()
    assert dialog.start_button.isEnabled() and dialog.inventory.summary.text().startswith("12 pictures")
    assert dialog.plan().model.source == "blood-cells" and app.document.subject.model is None
    assert dialog.target.findText("Why not Basophil?") > 0
    (tmp_path / "empty").mkdir()
    dialog.folder.edit.setText(str(tmp_path / "empty"))
    app.settle()
    assert not dialog.start_button.isEnabled() and "no pictures" in dialog.remark.text()
    dialog.reject()


@pytest.mark.parametrize(("numbered", "name"), [(False, "cells study.pdf"), (True, "study.pdf")])
def test_a_report_is_offered_under_its_studys_name(app, plan, tmp_path, numbered, name):
    def look():
        offered.extend(QApplication.activeModalWidget().selectedFiles())
        QApplication.activeModalWidget().reject()

    offered = []
    window = open_study(app, plan, tmp_path / "cells study")
    app.window.workbench.number_pictures(numbered)
    app.when_modal(look)
    next(each for each in window.export_button.menu().actions() if "PDF" in each.text()).trigger()
    assert offered[0].endswith(f"/{name}")


def test_a_studys_picture_keeps_its_number_in_the_editor(app, plan, tmp_path):
    window = open_study(app, plan, tmp_path / "out")
    app.window.workbench.number_pictures(True)
    window.pictures.gallery.opened.emit(window.findings.rows[6])
    app.settle()
    assert app.window.workbench.file_names.of(app.document.subject.picture) == "picture-0007.png"
