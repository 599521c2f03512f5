"""Turns what the user asks for into tasks, and their results into changes of the document."""

from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from counterlens.core import Explainer, Explanation, Progress, SearchSettings
from counterlens.core.documents.document import Change, Document
from counterlens.core.documents.subject import Request, Subject, prepare
from counterlens.core.shapley.values import ShapleyValues
from counterlens.core.tasks import Task, run
from counterlens.gui.worker import Lane

T = TypeVar("T")


class Workbench(QObject):
    """Three lanes: `preview` opens and segments, `explanation` searches, and `background` writes files."""

    opened = Signal(object)
    search_started = Signal()
    saved = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.document = Document()
        self.preview, self.explanation, self.background = Lane(self), Lane(self), Lane(self)
        self._request: Request | None = None
        self._when_open: Callable[[], None] | None = None
        self._exports: deque[tuple[Task[None], Path]] = deque()
        self.preview.busy_changed.connect(self._forget_request)
        self.explanation.progressed.connect(self._show_estimates)
        self.background.busy_changed.connect(self._export_next)
        self.document.listen(Change.SEGMENTS, self.explanation.drop)

    def open(self, request: Request, then: Callable[[], None] | None = None) -> None:
        """Change the picture, model or segments. A request still under way is carried over, not lost."""
        self._request = self._request.then(request) if self._request else request
        self._when_open = then
        self.preview.start(prepare(self.document.subject, self._request), partial(self._show_subject, self._request))

    def look(self, task: Task[T], on_done: Callable[[T], object]) -> None:
        """Read something in the preview lane, once whatever is being opened is there."""
        if self._request:
            self._when_open = partial(self.look, task, on_done)
        else:
            self.preview.start(task, on_done)

    def explain(self, settings: Callable[[], SearchSettings]) -> None:
        """Search, as soon as whatever is being opened is there. `settings` are read at that moment."""
        if self._request:
            self._when_open = partial(self.explain, settings)
        elif explainer := self.document.explainer:
            self.explanation.start(explainer.search(settings()), partial(self._show_explanation, explainer))
            self.search_started.emit()

    def export(self, task: Task[None], path: Path) -> None:
        """Exports wait their turn instead of replacing one another."""
        self._exports.append((task, path))
        self._export_next()

    def cancel(self) -> None:
        self.preview.drop()
        self.explanation.cancel()

    def shut_down(self) -> None:
        """Stop all work, except that files already asked for are written."""
        self.preview.drop()
        self.explanation.drop()
        for lane in (self.preview, self.explanation, self.background):
            lane.wait()
        while self._exports:
            run(self._exports.popleft()[0])

    def _show_subject(self, request: Request, subject: Subject) -> None:
        then, self._request, self._when_open = self._when_open, None, None
        self.document.set_subject(subject)
        self.opened.emit(request)
        if then:
            then()

    def _forget_request(self, busy: bool) -> None:
        if not busy:
            self._request = self._when_open = None

    def _show_explanation(self, explainer: Explainer, explanation: Explanation) -> None:
        self.document.set_explanation(explanation)
        if explanation.found and self.explanation.busy:
            self.explanation.start(explainer.contributions(explanation), self.document.set_contributions)

    def _show_estimates(self, progress: Progress) -> None:
        if isinstance(progress.provisional, ShapleyValues):
            self.document.set_contributions(progress.provisional)

    def _export_next(self) -> None:
        if self._exports and not self.background.busy:
            task, path = self._exports.popleft()
            self.background.start(task, lambda _: self.saved.emit(path))
