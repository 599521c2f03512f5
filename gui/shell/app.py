"""Starts the application."""

import ctypes
import gc
import os
import platform
import signal
import sys
import threading
import time
from pathlib import Path

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from counterlens.core import InputError
from counterlens.gui.shell.window import MainWindow
from counterlens.gui.tasks.faults import LOG, Faults
from counterlens.resources import RESOURCES

M_ARENA_MAX, SECONDS_BETWEEN_TRIMS = -8, 5
DISPLAY_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")


def prepare_process(application: QApplication) -> None:
    """Settings that keep the window safe and smooth while workers run."""
    application.setApplicationName("Counterlens")
    application.setWindowIcon(QIcon(str(RESOURCES / "icons" / "counterlens.svg")))
    # A collection on a worker thread could destroy Qt objects there, so collections run on a timer instead.
    application.setProperty("collector", GarbageCollector())
    gc.freeze()
    # Each repaint takes Python's lock many times, and would wait the default 5 ms for a busy worker every time.
    sys.setswitchinterval(0.0005)
    if platform.libc_ver()[0] == "glibc":
        # Every task is a new thread, and each heap of its own would keep the peak of all that ever ran on it.
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)
        threading.Thread(target=_give_memory_back, daemon=True).start()


def _give_memory_back() -> None:
    """glibc keeps what was freed in the middle of its heap, which after some hours is most of it."""
    while True:
        time.sleep(SECONDS_BETWEEN_TRIMS)
        ctypes.CDLL(None).malloc_trim(0)


def has_display() -> bool:
    return sys.platform != "linux" or any(map(os.environ.get, DISPLAY_VARIABLES))


def open_window(file: Path | None = None) -> int:
    if not has_display():
        raise InputError("There is no display to open the window on; see counterlens --help for the commands.")
    application = QApplication(sys.argv[:1])
    prepare_process(application)
    faults = Faults(application)
    try:
        window = MainWindow()
    except Exception:
        LOG.exception("The window could not be made")
        application.exec()  # Until the dialog is closed.
        return 1
    faults.keep_work = window.autosave.write_now
    signal.signal(signal.SIGINT, lambda *_: window.close())
    window.show()
    window.help.tour.offer()
    QTimer.singleShot(0, lambda: window.start(file))  # Inside the event loop, where an error ends nothing.
    return application.exec()
