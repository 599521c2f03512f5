import shutil
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit, QMessageBox, QPushButton

from counterlens.core import ModelChoice, read_picture, read_project
from counterlens.core.project.subject import OpenRequest
from counterlens.resources import RESOURCES
from driver import until_cancelled
from toys import DOT, DOTTED, EOSINOPHIL

Button = QMessageBox.StandardButton


@pytest.fixture
def edited(app):
    app.open(DOTTED, "blood-cells-flawed")
    app.drag(DOT)
    app.name("pen mark")
    app.document.select(app.document.segments.drawn)
    return app


def press(app, banner, text):
    app.click(next(button for button in banner.findChildren(QPushButton) if button.text().startswith(text)))


def test_saved_work_is_all_there_after_a_restart(edited, start, tmp_path):
    edited.drag((64, 64))
    edited.key("K")
    edited.window.question.ask_about(1)
    edited.window.question.form.max_calls.setValue(77)
    edited.explain()
    edited.menu_with_file("Save Project", tmp_path / "work")
    assert edited.window.close()

    again = start()
    again.drop(tmp_path / "work.counterlens")
    assert again.sentence == edited.sentence
    assert again.document.segments.drawn == edited.document.segments.drawn
    assert again.document.search_settings == edited.document.search_settings
    assert again.document.contributions == edited.document.contributions
    assert (again.document.is_current, again.window.isWindowModified()) == (True, False)


def test_closing_or_opening_another_picture_asks_about_edits_of_a_pasted_one(app, tmp_path):
    edited = app
    app.window.workbench.open(OpenRequest(read_picture(DOTTED), ModelChoice("blood-cells-flawed")))
    app.settle()
    app.drag(DOT)
    app.name("pen mark")
    app.document.select(app.document.segments.drawn)
    edited.answer(Button.Cancel)
    assert not edited.window.close()
    edited.answer(Button.Cancel)
    edited.drop(EOSINOPHIL)
    assert edited.document.segments.names

    edited.menu_with_file("Save Project", tmp_path / "work")
    edited.key("K")
    edited.answer(Button.Save)
    assert edited.window.close()
    assert read_project(tmp_path / "work.counterlens").segments.locked


def test_a_failed_save_keeps_the_window_open(edited, tmp_path):
    edited.menu_with_file("Save Project", tmp_path / "work")
    edited.key("K")
    (tmp_path / "work.counterlens").write_text("now something else")
    edited.answer(Button.Save)
    assert not edited.window.close()
    assert "left as it is" in edited.window.banner.message.text()


CRASH = """
import os, sys
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from counterlens.core.project.subject import OpenRequest
from counterlens.core import read_picture
from counterlens.core.examples import EXAMPLES
from counterlens.core.segments import edits
from counterlens.gui.shell.window import MainWindow
application, window = QApplication([]), MainWindow()
bench = window.workbench
window.autosave.timer.setInterval(0)
bench.open(OpenRequest(read_picture(EXAMPLES[0].picture)))
bench.then(lambda: bench.edit("Rename", lambda segments: edits.describe(segments, [3], name="kept")))
bench.background.busy_changed.connect(lambda busy: busy or os._exit(9))
application.exec()
"""


def test_work_is_recovered_after_a_crash(start, data_folder):
    assert subprocess.call([sys.executable, "-c", CRASH], timeout=120) == 9
    app = start()
    press(app, app.window.recovery_banner, "Recover")
    app.settle()
    assert (app.document.segments.names, app.document.is_modified) == ({3: "kept"}, True)
    assert not app.window.recovery_banner.isVisible()
    assert not start().window.recovery_banner.isVisible(), "a second window must leave a live one's copy alone"
    app.answer(Button.Discard)
    app.window.close()
    assert not list((data_folder / "unsaved").glob("*.counterlens"))


def test_recovered_work_is_saved_to_its_own_project(edited, start, data_folder, tmp_path):
    edited.menu_with_file("Save Project", tmp_path / "work")
    edited.key("K")
    assert edited.window.autosave.write_now()
    shutil.copy(edited.window.autosave.path, data_folder / "unsaved" / "left by a crash.counterlens")
    edited.answer(Button.Discard)
    edited.window.close()

    again = start()
    press(again, again.window.recovery_banner, "Recover")
    again.settle()
    assert again.document.path == tmp_path / "work.counterlens"
    again.answer(Button.Save)
    assert again.window.close()
    assert read_project(tmp_path / "work.counterlens").segments.locked


def test_two_windows_on_one_project_both_keep_their_work(edited, start, tmp_path):
    edited.menu_with_file("Save Project", tmp_path / "work")
    other = start()
    other.drop(tmp_path / "work.counterlens")
    other.document.select(other.document.segments.drawn)
    other.name("ink")
    for _ in range(2):  # The second save waits behind the first, and must not take that for another window's.
        other.menu("Save Project")
    other.settle()
    assert not other.window.banner.isVisible()

    edited.activate()
    edited.key("K")
    edited.answer(Button.Save)
    assert not edited.window.close()
    assert "has changed work.counterlens" in edited.window.banner.message.text()
    edited.when_modal(lambda: QApplication.activeModalWidget().accept())
    press(edited, edited.window.banner, "Save under another name")
    edited.settle()
    assert not edited.window.banner.isVisible() and edited.window.close()
    theirs, ours = (read_project(tmp_path / f"{name}.counterlens").segments for name in ("work", "work 2"))
    assert (list(theirs.names.values()), bool(theirs.locked), bool(ours.locked)) == (["ink"], False, True)


def test_a_suffix_added_to_the_typed_name_replaces_nothing_unasked(edited, tmp_path):
    def type_the_name_and(button):
        dialog = QApplication.activeModalWidget()
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(tmp_path / "cell 1.2"))
        dialog.accept()
        edited.answer(button)

    (mine := tmp_path / "cell 1.2.json").write_text("mine")
    for button in (Button.Cancel, Button.Yes):
        edited.when_modal(partial(type_the_name_and, button))
        edited.menu("Export for labelme")
        edited.settle()
        assert (mine.read_text() == "mine") == (button == Button.Cancel)


def test_a_moved_model_is_located_from_the_message(app, tmp_path):
    shutil.copy(RESOURCES / "models" / "blood-cells.onnx", tmp_path / "m.onnx")
    app.window.workbench.open(OpenRequest(EOSINOPHIL, ModelChoice(str(tmp_path / "m.onnx"), "-1..1")))
    app.settle()
    pictures = app.explain().pictures
    app.menu_with_file("Save Project", tmp_path / "work")
    (tmp_path / "m.onnx").rename(tmp_path / "moved.onnx")
    app.drop(tmp_path / "work.counterlens")
    assert "no longer at" in app.window.banner.message.text()
    assert "Sees" not in app.window.source.models.toolTip()
    assert np.array_equal(app.document.explanation.pictures, pictures)
    app.menu_with_file("Locate the Project", tmp_path / "moved.onnx")
    assert (app.document.is_current, app.window.banner.isVisible()) == (True, False)


def test_a_name_still_being_typed_counts_as_unsaved_work(edited, tmp_path):
    edited.menu_with_file("Save Project", tmp_path / "work")
    edited.key("F2")
    QTest.keyClicks(edited.window.segments.name, "ink")
    edited.answer(Button.Save)
    assert edited.window.close()
    assert list(read_project(tmp_path / "work.counterlens").segments.names.values()) == ["ink"]


def test_cancelling_an_export_spares_the_save_that_waits_behind_it(edited, tmp_path):
    edited.menu_with_file("Save Project", tmp_path / "work")
    edited.key("K")
    edited.window.workbench.export(until_cancelled(), tmp_path / "long.gif")
    edited.menu("Save Project")
    edited.qtbot.waitUntil(edited.cancel_in_status_bar)
    edited.settle()
    assert read_project(tmp_path / "work.counterlens").segments.locked


def test_a_model_chosen_while_a_project_opens_is_applied_to_that_project(edited, start, tmp_path):
    edited.menu_with_file("Save Project", tmp_path / "work")
    again = start()
    again.window.opener.open_files([tmp_path / "work.counterlens"])
    again.window.opener.open_model(ModelChoice("blood-cells"))
    again.settle()
    assert list(again.document.segments.names.values()) == ["pen mark"]
    assert again.document.subject.classifier.record.name == "blood-cells"
