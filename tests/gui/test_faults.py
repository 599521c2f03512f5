import faulthandler
import sys
import threading

import pytest
from PySide6.QtCore import QTimer

from counterlens.core import read_project
from counterlens.core.tasks import as_task
from counterlens.gui.tasks.faults import LOG, Faults
from toys import EOSINOPHIL

pytestmark = pytest.mark.qt_no_exception_capture


@pytest.fixture
def faults(app, monkeypatch):
    for owner, name in ((sys, "excepthook"), (threading, "excepthook")):
        monkeypatch.setattr(owner, name, getattr(owner, name))
    monkeypatch.setattr(LOG, "handlers", [])
    monkeypatch.setattr(faulthandler, "enable", lambda file: None)  # pytest is using it.
    faults = Faults(app.window)
    faults.keep_work = app.window.autosave.write_now
    app.open(EOSINOPHIL)
    app.key("R")
    app.drag((10, 10), (40, 40))
    app.name("Corner")
    app.window.autosave.timer.stop()
    yield faults
    if faults.dialog:  # It has no parent, so it would outlast the window and take later tests' keys.
        faults.dialog.close()


def fail(*_):
    raise ZeroDivisionError("<b>no luck</b>")


PLACES = {
    "a slot": lambda lane: QTimer.singleShot(0, fail),
    "a task": lambda lane: lane.queue(as_task("Failing", fail), print),
    "a task's delivery": lambda lane: lane.queue(as_task("Working", list), fail),
    "another thread": lambda lane: threading.Thread(target=fail).start(),
}


@pytest.mark.parametrize("place", PLACES)
def test_an_error_is_shown_and_logged_and_the_work_is_kept(app, faults, qtbot, tmp_path, place):
    PLACES[place](app.window.workbench.background)
    qtbot.waitUntil(lambda: faults.dialog is not None)
    assert faults.dialog.isVisible() and "<b>no luck</b>" in faults.dialog.text()
    assert str(faults.path) in faults.dialog.informativeText()
    assert "in fail" in faults.path.read_text()
    assert read_project(app.window.autosave.path).segments.drawn

    faults.dialog.close()
    app.activate()
    app.menu_with_file("Save Project", tmp_path / "after.counterlens")
    assert read_project(tmp_path / "after.counterlens").segments.drawn


def test_a_recurring_error_is_reported_once(app, faults, qtbot):
    timer = QTimer(app.window, interval=5, timeout=fail)
    timer.start()
    qtbot.waitUntil(lambda: faults.dialog is not None)
    faults.dialog.close()
    logged = faults.path.read_text()
    qtbot.wait(100)
    timer.stop()
    app.settle()
    assert not faults.dialog.isVisible() and faults.path.read_text() == logged


def test_a_failed_recovery_copy_is_admitted(app, faults, qtbot, data_folder):
    app.window.autosave.path = data_folder / "errors.log" / "copy.counterlens"
    QTimer.singleShot(0, fail)
    qtbot.waitUntil(lambda: faults.dialog is not None)
    assert "No recovery copy could be made" in faults.dialog.informativeText()
    app.window.autosave.path = data_folder / "copy.counterlens"
