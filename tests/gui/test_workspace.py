import json
import os
import shutil

import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

import folders
from counterlens.core import ModelChoice, Workers, export_study, read_findings, run, run_study
from counterlens.core.project import keeping
from counterlens.core.segments import edits
from counterlens.gui.shell.workspace import PICTURE, START
from counterlens.gui.studies.dialog import StudyDialog
from counterlens.gui.tasks.lanes import Worker
from driver import until_cancelled

Button = QMessageBox.StandardButton


@pytest.fixture
def plan(tmp_path):
    return folders.spotted(tmp_path, 12)


@pytest.fixture
def folder(app, plan):
    """The first of eight pictures is open."""
    app.window.opener.open_model(plan.model)
    app.drop(plan.folder / "clean/001.png")
    return plan.folder / "clean"


def name(app):
    return app.document.subject.picture.name


def arrow(app, key, times=1):
    for _ in range(times):
        QTest.keyClick(app.window.canvas, key)
    app.settle()


def outline(app, text="spot"):
    segment = min(app.document.segments.ids.areas)
    app.window.workbench.edit("Rename", lambda old: edits.describe(old, [segment], name=text))


def names(app):
    return list(app.document.segments.names.values())


def card(app, file):
    strip = app.window.workspace.browsing.strip
    strip.viewport().repaint()
    app.qtbot.waitUntil(lambda: file in strip.cards and file not in strip._stale and not strip._lane.busy)
    return [each.text for each in strip.lines(file)]


def test_arrows_step_through_the_folder_and_work_stays_with_its_picture(app, folder):
    before = sorted(folder.parent.rglob("*"))
    outline(app)
    app.explain()
    sentence = app.sentence
    arrow(app, Qt.Key.Key_Right)
    assert (name(app), names(app), app.document.explanation) == ("002.png", [], None)
    assert card(app, folder / "001.png") == ["001.png", "faulty 98%", "Outlined, explained"]
    assert card(app, folder / "002.png")[2] == ""
    arrow(app, Qt.Key.Key_Left, 3)
    assert (name(app), names(app), app.sentence) == ("001.png", ["spot"], sentence)
    assert app.document.is_current and not app.document.is_modified
    assert sorted(folder.parent.rglob("*")) == before


def test_the_strip_leaves_masks_out_counts_naturally_and_gets_past_a_bad_file(app, tmp_path):
    for each in ("10", "2", "1"):
        Image.new("RGB", (32, 32), (int(each), 90, 90)).save(tmp_path / f"{each}.png")
    Image.new("L", (32, 32)).save(tmp_path / "2_mask.png")
    (tmp_path / "3.png").write_text("no picture")
    app.open(tmp_path / "2.png")
    assert [each.name for each in app.window.workspace.browsing.strip.files] == ["1.png", "2.png", "3.png", "10.png"]
    arrow(app, Qt.Key.Key_Right)
    assert name(app) == "2.png" and "3.png" in app.window.banner.message.text()
    arrow(app, Qt.Key.Key_Right)
    assert name(app) == "10.png"


def test_a_picture_that_changed_after_it_was_read_ahead_is_read_again(app, folder):
    Image.new("RGB", (40, 40), "blue").save(folder / "002.png")
    arrow(app, Qt.Key.Key_Right)
    assert app.document.subject.picture.size == (40, 40)


def test_a_restart_carries_on_with_the_picture_its_work_and_the_study(app, start, folder, plan, tmp_path):
    app.window.opener.open_model(ModelChoice("blood-cells"))
    app.settle()
    outline(app)
    run(run_study(plan, tmp_path / "out"))
    lines = (tmp_path / "out/results.jsonl").read_bytes().splitlines(True)
    (tmp_path / "out/results.jsonl").write_bytes(b"".join(lines[:5]))
    app.drop(tmp_path / "out")
    assert app.window.close()
    again = start()
    (view,) = again.window.studies.views.values()
    assert view.isVisible() and view.resume_button.isVisible()
    assert (name(again), names(again), again.document.subject.classifier.record.name) == (
        "001.png",
        ["spot"],
        "blood-cells",
    )
    again.window.studies.close(view)
    again.window.workspace.setCurrentIndex(START)
    recent = again.window.welcome.recent
    assert [recent.item(at).text().split()[:4] for at in range(2)] == [
        ["out", "·", "Unfinished", "study"],
        ["001.png", "·", "Picture", "in"],
    ]
    recent.setCurrentRow(0)
    recent.itemClicked.emit(recent.item(0))
    assert again.window.workspace.currentIndex() > PICTURE


def test_work_follows_a_moved_picture_and_a_newer_project_beside_it_wins(app, folder, tmp_path):
    outline(app, "theirs")
    app.menu_with_file("Save Project", tmp_path / "moved.counterlens")
    outline(app, "mine")
    app.answer(Button.Discard)
    app.drop(shutil.copy(folder / "001.png", tmp_path / "moved.png"))
    assert names(app) == ["mine"] and keeping.kept_outlines(tmp_path / "moved.png")
    os.utime(tmp_path / "moved.counterlens", (2**31, 2**31))
    app.drop(tmp_path / "moved.png")
    assert names(app) == ["theirs"]
    app.drop(shutil.copy(folder / "002.png", tmp_path / "moved.png"))
    assert names(app) == []


def test_outlines_that_cannot_be_kept_are_asked_about(app, folder):
    keeping.work_folder().parent.mkdir(exist_ok=True, parents=True)
    keeping.work_folder().write_text("in the way")
    outline(app)
    app.answer(Button.Cancel)
    arrow(app, Qt.Key.Key_Right)
    assert (name(app), names(app)) == ("001.png", ["spot"])


def test_damaged_outlines_are_set_aside_and_kept_work_can_be_deleted(app, folder):
    outline(app)
    arrow(app, Qt.Key.Key_Right)
    (kept,) = keeping.work_folder().glob("outlined/*")
    kept.write_bytes(b"cut short")
    arrow(app, Qt.Key.Key_Left)
    assert "cannot be read" in app.window.banner.message.text() and kept.with_suffix(".unreadable").exists()
    app.answer(Button.Yes)
    app.menu("Delete Kept Work")
    app.settle()
    assert not keeping.work_folder().exists()


def test_a_study_uses_kept_outlines_and_its_pictures_are_stepped_through(app, folder, plan, tmp_path):
    outline(app)
    app.drop(plan.folder)
    app.click(app.window.findChild(StudyDialog).start_button)
    app.settle()
    (view,) = app.window.studies.views.values()
    assert [row.file for row in view.findings.rows if row.mask] == ["clean/001.png"]
    run(export_study(run(read_findings(view.out)), tmp_path / "all.json"))
    assert json.loads((tmp_path / "all.json").read_text())["results"][0]["mask"] == "kept outlines"
    view.reviewing.mark(["clean/004.png"], verdict="wrong")
    view.pictures.show_only(1, 0)
    app.settle()
    view.pictures.gallery.opened.emit(view.pictures.gallery.rows[0])
    app.settle()
    assert (app.window.workspace.currentIndex(), name(app), names(app)) == (PICTURE, "001.png", ["spot"])
    arrow(app, Qt.Key.Key_Right)
    assert name(app) == "004.png" and app.document.explanation.found
    assert (card(app, folder / "004.png")[2], card(app, folder / "007.png")[2]) == ("Wrong reason", "but is clean")
    app.drop(folder / "001.png")
    assert names(app) == ["spot"] and len(app.window.workspace.browsing.strip.files) == 8


def test_a_study_only_lends_its_model(app, plan, tmp_path):
    app.open(plan.folder / "clean/002.png")
    run(run_study(plan, tmp_path / "out"))
    app.drop(tmp_path / "out")
    (view,) = app.window.studies.views.values()
    view.pictures.gallery.opened.emit(view.pictures.gallery.rows[0])
    app.settle()
    arrow(app, Qt.Key.Key_Right)
    assert app.document.subject.classifier.record.name == "spots.onnx"
    app.drop(plan.folder / "clean/001.png")
    assert app.document.subject.classifier.record.name == "blood-cells"
    assert "about the model spots.onnx" in app.window.results.out_of_date.text()


def test_an_answer_keeps_its_parts_and_its_question_through_a_change_of_model(app, folder, plan):
    outline(app)
    app.document.mark_kept(app.document.segments)  # As parts that were laid by teaching are.
    app.window.question.ask_about(1)
    app.explain()
    arrow(app, Qt.Key.Key_Right)
    app.window.question.ask_about(0)
    arrow(app, Qt.Key.Key_Left)
    assert app.window.question.why_not.isChecked()
    arrow(app, Qt.Key.Key_Right)
    app.window.opener.open_model(ModelChoice("blood-cells"))
    arrow(app, Qt.Key.Key_Left)
    app.window.opener.open_model(plan.model)
    app.settle()
    assert names(app) == ["spot"] and app.document.is_current and not app.document.is_outlined


def test_a_studys_keys_do_not_reach_the_picture(app, folder, plan, tmp_path):
    outline(app)
    run(run_study(plan, tmp_path / "out"))
    app.drop(tmp_path / "out")
    (view,) = app.window.studies.views.values()
    tool = app.window.toolbox.current
    app.key("Ctrl+3")
    for key in ("P", "2", "Ctrl+Z", "B"):
        QTest.keySequence(view.review, QKeySequence(key))
    assert (view.review.current.mark.pinned, view.review.current.verdict) == (True, None)
    assert names(app) == ["spot"] and app.window.toolbox.current is tool


def test_quitting_ends_the_reading_ahead(app, folder):
    browsing = app.window.workspace.browsing
    for lane in (browsing._ahead, browsing._listing, browsing.strip._lane):
        lane.start(until_cancelled(), print)
    assert app.window.close()
    assert not any(each.isRunning() for each in app.window.findChildren(Worker))


def test_quitting_mentions_a_running_study(app, plan, tmp_path):
    view = app.window.studies._show(tmp_path / "out")
    view.run_bar.start(until_cancelled(), Workers())
    app.answer(Button.Cancel)
    assert not app.window.close() and view.is_running
    app.answer(Button.Yes)
    assert app.window.close()
