import gc

import pytest
from PySide6.QtCore import Qt

from counterlens.gui.shell.app import prepare_process
from driver import Driver


@pytest.fixture(scope="package", autouse=True)
def prepared(qapp):
    qapp.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    prepare_process(qapp)
    yield
    gc.enable()


def discard_work(window):
    window.workbench.shut_down()
    window.workbench.document.mark_saved(None, window.workbench.document.revision)


@pytest.fixture
def start(qtbot):
    """Starts the app, as often as a test likes, always with the same data folder."""

    def start():
        driver = Driver(qtbot)
        qtbot.addWidget(driver.window, before_close_func=discard_work)
        driver.window.start(None)
        driver.settle()
        return driver

    return start


@pytest.fixture
def app(start):
    return start()
