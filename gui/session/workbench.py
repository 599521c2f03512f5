"""Opens, edits and saves the document in tasks, in the order that the user asked."""

from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from counterlens.core import Explainer, InputError, ModelChoice
from counterlens.core.images.header import RegionNeeded
from counterlens.core.presentation.file_names import FileNames
from counterlens.core.project.document import Document
from counterlens.core.project.lookahead import Lookahead
from counterlens.core.project.returning import Arrival
from counterlens.core.project.subject import OpenRequest
from counterlens.core.search.explanation import WhatIf
from counterlens.core.segments.edits import Edit
from counterlens.core.segments.segment_map import SegmentMap
from counterlens.core.tasks import Task, as_task
from counterlens.gui.tasks.lanes import Lane, end_lanes
from counterlens.gui.widgets.file_dialogs import FileDialogs
from counterlens.gui.widgets.preferences import Preferences

T = TypeVar("T")
Editing = Callable[[SegmentMap], Edit]


class Workbench(QObject):
    """What every panel gets. The lane `preview` opens, segments and edits, and `background` writes files.

    `window` is only the parent of dialogs. `own_models` are the model files opened so far, by their source.
    """

    failed = Signal(str)

    leaving = Signal()
    """The document is about to change to what was being opened."""
    opened = Signal(object)
    opening_ended = Signal()
    """Done, failed or cancelled. A control that asked for a change goes back to what is really open."""
    replacing_changed = Signal(bool)
    region_needed = Signal(object)
    saved = Signal(object)

    def __init__(self, window: QWidget, preferences: Preferences) -> None:
        super().__init__(window)
        self.window, self.preferences, self.dialogs = window, preferences, FileDialogs(window, preferences)
        self.file_names = FileNames(numbered=preferences.text("names") == "numbered")
        self.own_models: dict[str, ModelChoice] = {}
        self.document, self.lookahead = Document(), Lookahead()
        self.preview = Lane(self)
        self.background = Lane(self, independent=True)
        self.is_replacing = False
        """Another picture is on its way, so that any work on the open one would be lost."""
        self._request: OpenRequest | None = None
        self._edits_under_way = 0
        self.preview.busy_changed.connect(self._forget_request)
        for lane in (self.preview, self.background):
            lane.failed.connect(self.failed)
        self.preview.takes_over = self._ask_for_region

    @property
    def is_opening(self) -> bool:
        return self._request is not None

    def open(self, request: OpenRequest, *, gesture: object = None) -> None:
        """Change the picture, model, crop or automatic segments. A request still under way is carried over."""
        awaits_project = self.is_replacing and not self._request and not request.picture
        if self._edits_under_way or awaits_project:
            self.then(partial(self.open, request, gesture=gesture))
            return
        self._request = self._request.then(request) if self._request else request
        self._set_replacing(self._request.picture is not None)
        task = self.lookahead.open(self.document.subject, self._request)
        self.preview.start(task, partial(self._show_subject, self._request, gesture))

    def open_instead(self, task: Task[T], on_done: Callable[[T], object]) -> None:
        """Open a project or the like, which replaces whatever was being opened."""

        def arrive(result: T) -> None:
            self._set_replacing(False)
            self.leaving.emit()
            on_done(result)

        self._request, self._edits_under_way = None, 0
        self._set_replacing(True)
        self.preview.start(task, arrive)

    def then(self, action: Callable[[], object]) -> None:
        """Act once whatever is being opened or edited is there, and not at all if that fails."""
        if self.preview.busy:
            self.preview.queue(as_task("Working", lambda: None), lambda _: action())
        else:
            action()

    def edit(self, title: str, editing: Editing, gesture: object = None) -> None:
        """A quick edit, made at once. Edits in a row with one `gesture` are undone together."""
        try:
            if self._may_edit() and (segments := self.document.segments):
                self.document.edit(title, editing(segments), gesture)
        except InputError as error:
            self.failed.emit(str(error))

    def edit_slowly(self, title: str, editing: Editing) -> None:
        """An edit that a worker makes. If the user has changed the segments meanwhile, it is made again on those."""
        document, picture = self.document, self.document.subject.picture

        def work() -> tuple[SegmentMap, Edit] | None:
            segments = document.segments
            return (segments, editing(segments)) if segments and document.subject.picture is picture else None

        def apply(result: tuple[SegmentMap, Edit] | None) -> None:
            self._edits_under_way -= 1
            if result and result[0] is document.segments:
                document.edit(title, result[1])
            elif result and document.subject.picture is picture:
                self.edit_slowly(title, editing)

        if self._may_edit():
            self._edits_under_way += 1
            self.preview.queue(as_task(title, work), apply)

    def number_pictures(self, numbered: bool) -> None:
        self.file_names.numbered = numbered
        self.preferences.set("names", "numbered" if numbered else "")

    def finish_changes(self) -> None:
        """Wait for the edits and saves that were asked for."""
        if self._edits_under_way:
            self.preview.finish()
        self.background.finish()

    def what_if(self, segments: Collection[int]) -> None:
        if explainer := self.document.explainer:
            self.preview.queue(
                explainer.what_if(segments, self.document.search_settings), partial(self._show_what_if, explainer)
            )

    def export(self, task: Task[object], path: Path) -> None:
        self.background.queue(task, lambda _: self.saved.emit(path))

    def shut_down(self) -> None:
        """Stop all work, except that files already asked for are written."""
        self.background.finish()
        end_lanes(self)

    def _show_subject(self, request: OpenRequest, gesture: object, arrival: Arrival) -> None:
        self._request = None
        self._set_replacing(False)
        self.leaving.emit()
        self.document.arrive(arrival, gesture)
        self.opened.emit(request)
        if arrival.problem:
            self.failed.emit(arrival.problem)

    def _ask_for_region(self, error: InputError) -> bool:
        """Only a picture that was opened by itself can be opened again in part, and not a study's or a mask."""
        if not (isinstance(error, RegionNeeded) and self._request):
            return False
        self.region_needed.emit(self._request)
        return True

    def _forget_request(self, busy: bool) -> None:
        if not busy:
            self._request, self._edits_under_way = None, 0
            self._set_replacing(False)
            self.opening_ended.emit()

    def _set_replacing(self, replacing: bool) -> None:
        if replacing != self.is_replacing:
            self.is_replacing = replacing
            self.replacing_changed.emit(replacing)

    def _may_edit(self) -> bool:
        if self.is_replacing:
            self.failed.emit("That edit was not made, because another picture is being opened.")
        return not self.is_replacing

    def _show_what_if(self, explainer: Explainer, what_if: WhatIf) -> None:
        if explainer is self.document.explainer:
            self.document.set_what_if(what_if if what_if.segments else None)
