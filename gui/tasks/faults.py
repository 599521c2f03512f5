"""An unexpected error: it goes into a local log, the work is kept, and a dialog says so."""

import faulthandler
import logging
import platform
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QMessageBox

from counterlens.core.errors import first_line
from counterlens.core.files import data_folder
from counterlens.gui.widgets.controls import configure

LOG = logging.getLogger("counterlens")
LOG_BYTES = 1_000_000
QUIET_SECONDS = 30
"""An error in painting comes again with every frame, and the user needs time to save."""


class Faults(QObject):
    """Hears of every uncaught error, and of those that any thread logs under `counterlens`.

    `keep_work` writes a recovery copy, and says whether there was anything to keep.
    """

    _caught = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.keep_work: Callable[[], bool] = lambda: False
        self.path = data_folder() / "errors.log"
        self.dialog: QMessageBox | None = None
        self._quiet_until: dict[str, float] = {}
        self._is_logging = False
        with suppress(OSError):  # A full or read-only disk must not stop the app.
            self._open_log()
        LOG.addHandler(_Relay(self._caught.emit))
        self._caught.connect(self._report, Qt.ConnectionType.QueuedConnection)
        sys.excepthook = lambda _kind, error, _trace: LOG.error("Uncaught error", exc_info=error)
        threading.excepthook = lambda failure: LOG.error("Uncaught error", exc_info=failure.exc_value)

    def _open_log(self) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        if self.path.exists() and self.path.stat().st_size > LOG_BYTES:
            self.path.replace(self.path.with_suffix(".old.log"))
        handler = logging.FileHandler(self.path, encoding="utf-8", errors="backslashreplace")
        source = f"Counterlens {version('counterlens')} on {platform.system()} {platform.release()}"
        handler.setFormatter(logging.Formatter(f"%(asctime)s {source}: %(message)s"))
        handler.addFilter(lambda record: not record.exc_info or self._is_news(record.exc_info[1]))
        LOG.addHandler(handler)
        assert handler.stream
        faulthandler.enable(handler.stream)  # A crash inside a library leaves its trace there too.
        self._is_logging = True

    def _is_news(self, error: BaseException | None) -> bool:
        return time.monotonic() >= self._quiet_until.get(_place(error), 0)

    def _report(self, error: BaseException) -> None:
        is_news = self._is_news(error)
        self._quiet_until[_place(error)] = time.monotonic() + QUIET_SECONDS
        if not is_news or (self.dialog and self.dialog.isVisible()):
            return
        log = f"The details are in {self.path}. " if self._is_logging else ""
        # With no parent, since the window or dialog in front may be what is broken, or about to be deleted.
        self.dialog = QMessageBox(QMessageBox.Icon.Warning, "Unexpected error", "")
        configure(
            self.dialog,
            textFormat=Qt.TextFormat.PlainText,
            text=f"Something unexpected went wrong: {first_line(error)[:200]}.",
            informativeText=f"{self._keep()}\n\n{log}Nothing has been sent anywhere.",
            detailedText="".join(traceback.format_exception(error)),
        )
        self.dialog.addButton(QMessageBox.StandardButton.Ok)
        self.dialog.show()

    def _keep(self) -> str:
        try:
            kept = self.keep_work()
        except Exception as error:
            LOG.exception("The recovery copy failed")
            return f"No recovery copy could be made ({first_line(error)}). Save your project now."
        copy = "Your work is still open, and a recovery copy has been made. " if kept else ""
        return f"{copy}If the window misbehaves, start Counterlens again."


class _Relay(logging.Handler):
    def __init__(self, pass_on: Callable[[BaseException], object]) -> None:
        super().__init__(logging.ERROR)
        self._pass_on = pass_on

    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info and record.exc_info[1]:
            self._pass_on(record.exc_info[1])


def _place(error: BaseException | None) -> str:
    return f"{type(error)} {traceback.format_tb(error.__traceback__ if error else None)}"
