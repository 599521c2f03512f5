"""Stepping through the pictures beside the open one, or through those that a study shows."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from counterlens.core.project.document import Change
from counterlens.core.project.subject import OpenRequest
from counterlens.core.studies.browsing import pictures_beside
from counterlens.core.tasks import as_task
from counterlens.gui.session.projects import Projects
from counterlens.gui.session.workbench import Workbench
from counterlens.gui.shell.strip import Strip
from counterlens.gui.studies.actions import StudyActions
from counterlens.gui.tasks.lanes import Lane
from counterlens.gui.widgets.controls import row

STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Up: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Down: 1}


class Browsing(QWidget):
    """The strip, with room for the picture's view. An arrow key that no control there has a use for steps."""

    def __init__(self, workbench: Workbench, projects: Projects, studies: StudyActions) -> None:
        super().__init__()
        self._workbench, self._projects, self._studies = workbench, projects, studies
        self._study: Path | None = None
        self._direction = 1
        self._listing, self._ahead = Lane(workbench), Lane(workbench)
        self.strip = Strip(workbench, studies.remark)
        self.strip.hide()
        self._layout = row(self.strip, spacing=0)
        self.setLayout(self._layout)
        self.strip.chosen.connect(self._open)
        projects.keeper.kept.connect(self.strip.outdate)
        studies.picture_opened.connect(self._follow_study)
        workbench.opened.connect(self._follow_request)
        workbench.opening_ended.connect(self._rest)
        workbench.document.listen(Change.PICTURE, self._follow_picture)

    def add_view(self, view: QWidget) -> None:
        self._layout.addWidget(view, 1)

    def step(self, by: int) -> None:
        self._direction = by
        if self.strip.isVisible():
            self.strip.step(by)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if by := STEPS.get(Qt.Key(event.key())):
            self.step(by)
        else:
            event.ignore()

    def _open(self, file: Path) -> None:
        if self._study and self._studies.row_of(file, self._study):
            is_on_its_way = self._studies.open_picture(self._study, file)
        else:
            is_on_its_way = self._projects.open_picture(OpenRequest(file))
        if not is_on_its_way:
            self.strip.point_at(self._workbench.document.subject.file)

    def _follow_picture(self) -> None:
        if not self._workbench.document.subject.file:
            self._listing.drop()
            self.strip.show_files(())

    def _follow_request(self, request: OpenRequest) -> None:
        file = self._workbench.document.subject.file
        if not (request.picture and file):
            return
        self.strip.point_at(file)
        if self._study or file not in self.strip.files:
            self._study = None
            self._listing.start(as_task("Listing", partial(pictures_beside, file)), self._show)

    def _follow_study(self, study: Path, files: Sequence[Path] | None) -> None:
        """With no `files`, it was opened from the strip."""
        self._study = study
        if files:
            self._listing.drop()
            self._show(files)

    def _show(self, files: Sequence[Path]) -> None:
        self.strip.show_files(files)
        self.strip.point_at(self._workbench.document.subject.file)
        self._rest()

    def _rest(self) -> None:
        """The strip stays on a file that would not open, so that the next step gets past it."""
        subject = self._workbench.document.subject
        if not self._study and (file := self.strip.neighbour(self._direction)):
            self._ahead.start(self._workbench.lookahead.get_ready(subject, file), lambda _: None)
