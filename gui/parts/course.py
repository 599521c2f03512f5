"""The way through a folder's pictures: next comes the one on which the taught parts are least sure."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from counterlens.core.project.subject import OpenRequest
from counterlens.core.teaching.review import Candidate, Review, pictures_in, review
from counterlens.gui.parts.controller import PartsController
from counterlens.gui.session.projects import Projects
from counterlens.gui.tasks.lanes import Lane


class Course(QObject):
    changed = Signal()
    started = Signal()

    def __init__(self, controller: PartsController, projects: Projects) -> None:
        super().__init__(controller)
        self._controller, self._projects, self._workbench = controller, projects, controller.workbench
        self.files: list[Path] = []
        self.trail: list[Path] = []
        self.review, self.reviewing = Review(), Lane(self)
        self._passed: set[Path] = set()
        self.reviewing.failed.connect(self._workbench.failed)
        self.reviewing.busy_changed.connect(lambda _: self.changed.emit())
        controller.taught.connect(self.look_through)

    @property
    def least_sure(self) -> list[Candidate]:
        return [each for each in self.review.least_sure if each.file not in self._passed]

    def start(self, folder: Path) -> None:
        self._workbench.preview.queue(pictures_in(folder), partial(self._begin, folder))

    def end(self) -> None:
        self.reviewing.drop()
        self.files, self.trail, self._passed = [], [], set()
        self._show(Review())

    def go_on(self) -> None:
        waiting = [each.file for each in self.least_sure] or self._waiting()
        if waiting:
            self.open(waiting[0])

    def go_back(self) -> None:
        if len(self.trail) > 1 and self._projects.open_picture(OpenRequest(self.trail[-2])):
            self.trail.pop()
            self.changed.emit()

    def open(self, file: Path) -> None:
        if self._projects.open_picture(OpenRequest(file)):
            self.trail.append(file)
            self._passed.add(file)
            self.changed.emit()

    def look_through(self) -> None:
        """Those that were least sure before come first, since they are likely to be so again."""
        controller = self._controller
        if not (controller.is_teaching and self.files):
            self.reviewing.drop()
            return
        files = list(dict.fromkeys([*(each.file for each in self.least_sure), *self._waiting()]))
        task = review(controller.learnt.parts, files, self._workbench.document.palette, controller.mapping)
        self.reviewing.start(task, self._show, self._show)

    def _waiting(self) -> list[Path]:
        done = self._passed | {each.file for each in self._controller.learnt.pictures}
        return [file for file in self.files if file not in done]

    def _begin(self, folder: Path, files: list[Path]) -> None:
        self.end()
        self.files = files
        self._controller.set_folder(folder)
        self.started.emit()
        shown = self._workbench.document.subject.file
        self.open(next((each for each in self._waiting() if each != shown), files[0]))
        self.look_through()

    def _show(self, found: Review) -> None:
        self.review = found
        self.changed.emit()
