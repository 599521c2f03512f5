"""Remembers where the user is, so that a restart carries on there, and the first screen can offer recent work."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QTabWidget

from counterlens.core import ModelChoice, Part
from counterlens.core.examples import EXAMPLES
from counterlens.core.files import is_file
from counterlens.core.models.catalog import BUILT_IN, open_model
from counterlens.core.models.setup import Setup
from counterlens.core.project.document import Change
from counterlens.core.studies.store import Store

if TYPE_CHECKING:
    from counterlens.gui.shell.window import MainWindow
    from counterlens.gui.studies.view import StudyView

FILE, STUDIES, IN_VIEW, UNFINISHED = "open file", "open studies", "study in view", "unfinished studies"


class CarryingOn:
    """It asks nothing at the start: what would need a download or an answer is left closed."""

    def __init__(self, window: "MainWindow", views: QTabWidget) -> None:
        self._window, self._views, self._preferences = window, views, window.preferences
        self._document, self._studies = window.workbench.document, window.studies
        self._is_started = self.is_in_the_background = False
        self._followed: set[Path] = set()
        self._document.listen(Change.FILE, self._note_file)
        self._document.listen(Change.MODEL, self._note_model)
        views.currentChanged.connect(self._note_studies)
        self._studies.wanted.connect(self._follow)
        self._studies.closed.connect(self._forget)
        window.workbench.opening_ended.connect(self._end_of_opening)
        window.welcome.shown.connect(self.offer_recent)
        window.welcome.recent_chosen.connect(lambda path: window.opener.open_files([path]))

    def start(self, file: Path | None) -> None:
        """With a `file`, only the model comes back."""
        preferences, workbench = self._preferences, self._window.workbench
        last, studies, in_view = (preferences.paths(key) for key in (FILE, STUDIES, IN_VIEW))
        preferences.set_paths(FILE, [])  # A file that brings the app down must not do so at every start.
        self._is_started = True
        self._restore_model()
        if file:
            workbench.then(partial(self._window.opener.open_files, [file]))
            return
        for study in sorted((each for each in studies if Store(each).exists), key=lambda each: each in in_view):
            self._studies.open(study)
        if last and is_file(last[0]):
            self.is_in_the_background = bool(in_view and in_view[0] in self._studies.views)
            workbench.then(partial(self._window.opener.open_files, last))

    def offer_recent(self) -> None:
        unfinished = self._preferences.paths(UNFINISHED)
        self._window.welcome.show_recent(
            list(dict.fromkeys([*unfinished, *self._preferences.recent_files])), unfinished
        )

    def _end_of_opening(self) -> None:
        self.is_in_the_background = False

    def _restore_model(self) -> None:
        source = self._preferences.text("model")
        if source in BUILT_IN and not BUILT_IN[source].needs_download:
            self._window.opener.open_model(ModelChoice(source))
        elif is_file(Path(source)):
            self._window.workbench.preview.queue(
                open_model(ModelChoice(source)), partial(self._open_if_settled, source)
            )

    def _open_if_settled(self, source: str, setup: Setup) -> None:
        if setup.is_settled:
            self._window.opener.open_model(ModelChoice(source))

    def _note_model(self) -> None:
        if model := self._document.subject.model:
            self._preferences.set("model", model.source)

    def _note_file(self) -> None:
        """Not a page or a region, which would have to be asked for again, nor an example."""
        subject = self._document.subject
        is_own = subject.picture and subject.picture.part == Part() and all(subject.file != e.picture for e in EXAMPLES)
        files = [each for each in (self._document.path or (subject.file if is_own else None),) if each]
        if self._is_started and subject.picture and files != self._preferences.paths(FILE):
            self._preferences.set_paths(FILE, files)

    def _note_studies(self) -> None:
        if self._is_started:
            views = self._studies.views
            self._preferences.set_paths(STUDIES, views)
            self._preferences.set_paths(IN_VIEW, [out for out in views if views[out] is self._views.currentWidget()])

    def _follow(self, view: "StudyView") -> None:
        self._preferences.set_recent_files([view.out, *self._preferences.recent_files])
        if view.out not in self._followed:
            self._followed.add(view.out)
            view.changed.connect(partial(self._note_progress, view))

    def _forget(self, view: "StudyView") -> None:
        self._followed.discard(view.out)
        self._note_studies()

    def _note_progress(self, view: "StudyView") -> None:
        listed, is_unfinished = self._preferences.paths(UNFINISHED), view.findings and view.findings.has_work_left
        if view.findings and bool(is_unfinished) != (view.out in listed):
            others = [each for each in listed if each != view.out]
            self._preferences.set_paths(UNFINISHED, [view.out, *others] if is_unfinished else others)
