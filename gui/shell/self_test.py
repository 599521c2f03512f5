"""`counterlens --self-test`: uses the real window as a user would, and checks what comes out."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from counterlens.core import self_checks
from counterlens.core.examples import EXAMPLES, Example
from counterlens.core.files import temporary_folder
from counterlens.core.models.catalog import BUILT_IN
from counterlens.core.networks import NETWORKS
from counterlens.core.segments.shapes import Point
from counterlens.core.self_checks import CheckFailed, require
from counterlens.gui.canvas.gesture import Keys
from counterlens.gui.editor.outlining import SmartOutline
from counterlens.gui.help.manual import Manual
from counterlens.gui.shell.app import has_display, prepare_process
from counterlens.gui.shell.window import MainWindow
from counterlens.gui.tasks.lanes import Lane

PATIENCE_SECONDS = 120


def self_test() -> int:
    """0 if every check holds, and otherwise 1. It neither reads nor changes the user's settings and files."""
    if not has_display():
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    with temporary_folder() as folder:
        os.environ["COUNTERLENS_DATA"] = str(folder)
        prepare_process(QApplication(sys.argv[:1]))
        session = _Session(folder)
        passed = [session.passes(title, check) for title, check in session.checks()]
        session.window.close()
    print("The self-test passed." if all(passed) else "The self-test FAILED.")
    return 0 if all(passed) else 1


class _Session:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._problems: list[str] = []
        sys.excepthook = lambda _kind, error, _trace: self._problems.append(repr(error))
        self.window = MainWindow()
        self._document = self.window.workbench.document
        self._lanes = self.window.findChildren(Lane)
        for lane in self._lanes:
            lane.failed.connect(lambda problem: self._problems.append(problem))

    def checks(self) -> Iterator[tuple[str, Callable[[], None]]]:
        yield f"The window ({QApplication.platformName()})", self._open
        for name, model in BUILT_IN.items():
            if not model.needs_download or getattr(sys, "frozen", False):  # An installer must carry every model.
                example = next(each for each in EXAMPLES if each.model == name)
                yield f"Segments, with {name}", partial(self._explain_segments, example)
        yield "Reports", self._write_reports
        yield "Attributes, with the blood-cell pack", self._explain_attributes
        if all(each.is_ready for each in NETWORKS) or getattr(sys, "frozen", False):
            yield "The helper networks", self._outline
        yield "Every way to segment", self_checks.check_segmentations
        yield "Picture formats", partial(self_checks.check_decoders, self._folder)
        yield "The manual", self._read_manual

    def passes(self, title: str, check: Callable[[], None]) -> bool:
        self._problems.clear()
        try:
            check()
        except Exception as error:
            self._problems.append(str(error) if isinstance(error, CheckFailed) else repr(error))
        print(f"FAILED  {title}: {self._problems[0]}" if self._problems else f"ok      {title}", flush=True)
        return not self._problems

    def _open(self) -> None:
        self.window.show()
        self.window.start(None)
        self._wait_for(self.window.windowHandle().isExposed)

    def _explain_segments(self, example: Example) -> None:
        require(not BUILT_IN[example.model].needs_download, "the model is missing")
        self.window.welcome.buttons[example].click()
        self._settle()
        result, shares, model = (
            self._document.explanation,
            self._document.contributions,
            self._document.subject.classifier,
        )
        if not (result and shares and model and self._document.is_current and self.window.results.isVisible()):
            raise CheckFailed("no result was shown")
        self_checks.check_evidence(result, shares, model, self._folder)

    def _write_reports(self) -> None:
        if not (result := self._document.explanation):
            raise CheckFailed("there is no result to report")
        self_checks.check_reports(result, self._folder)

    def _explain_attributes(self) -> None:
        window = self.window
        window.welcome.buttons[EXAMPLES[0]].click()
        self._settle()
        window.modes.setCurrentWidget(window.attributes)
        self._wait_for(lambda: window.attribute_controller.explainer)
        window.attributes.ask_about(1)
        self._settle()
        window.attributes.explain_button.click()
        self._settle()
        result, model = window.attribute_results.result, self._document.subject.classifier
        if not (result and model and window.attribute_results.isVisible()):
            raise CheckFailed("no result was shown")
        require(result.pack is not None, "the pack did not work, so the window fell back on photo edits")
        self_checks.check_attributes(result, model, self._folder)

    def _outline(self) -> None:
        require(all(each.is_ready for each in NETWORKS), "they are missing")
        (path, point), toolbox = self_checks.write_disc(self._folder), self.window.toolbox
        self._document.mark_saved(None, self._document.revision)
        self.window.modes.setCurrentIndex(0)
        self.window.opener.open_files([path])
        self._settle()
        toolbox.pick(SmartOutline)
        toolbox.current.press(Point(*point), Keys.NoModifier)
        toolbox.current.release()
        self._settle()
        assert self._document.segments
        self._document.mark_saved(None, self._document.revision)  # Else closing would ask whether to save.
        self_checks.check_networks(self._document.segments)

    def _read_manual(self) -> None:
        manual = Manual(self.window)
        manual.open_page("window.md")
        require("Explain" in manual.page.toPlainText(), "its pages are missing")
        manual.close()

    def _settle(self) -> None:
        self._wait_for(lambda: not any(lane.busy for lane in self._lanes))

    def _wait_for(self, condition: Callable[[], object]) -> None:
        deadline, loop = time.monotonic() + PATIENCE_SECONDS, QEventLoop()
        while True:
            QTimer.singleShot(50, loop.quit)
            loop.exec()
            require(not self._problems and time.monotonic() < deadline, "it did not finish")
            if condition():
                return
