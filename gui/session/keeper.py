"""Keeps the outlines and results of a picture from a file, without being asked."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from counterlens.core import Project
from counterlens.core.attributes.collection import AttributeTables
from counterlens.core.project.document import Change
from counterlens.core.project.keeping import keep
from counterlens.core.project.subject import OpenRequest
from counterlens.core.tasks import as_task
from counterlens.gui.session.workbench import Workbench

DELAY_MILLISECONDS = 600


class Keeper(QObject):
    """Looking at a picture keeps nothing. `kept` carries the file whose work was written, or None for all."""

    kept = Signal(object)

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self._workbench, self._document = workbench, workbench.document
        self._timer = QTimer(self, singleShot=True, interval=DELAY_MILLISECONDS)
        self._timer.timeout.connect(self._write)
        self._was_outlined = False
        self._document.listen(Change.EDITED | Change.RESULT | Change.CONTRIBUTIONS | Change.TABLES, self._note_work)
        self._document.listen(Change.FILE, self._follow_outlines)
        workbench.leaving.connect(self.flush)
        workbench.opened.connect(self._note_arrival)

    def flush(self) -> None:
        if self._timer.isActive():
            self._timer.stop()
            self._write()

    def start_afresh(self) -> None:
        """What the document holds now is not the user's doing."""
        self._timer.stop()
        self._was_outlined = self._document.is_outlined
        self._document.mark_stored(self._document.segments)

    def forgotten(self) -> None:
        """The open picture's work is kept anew."""
        self._document.mark_stored(None)
        self.kept.emit(None)

    def _note_arrival(self, request: OpenRequest) -> None:
        if request.picture and self._document.subject.file and not self._document.history.undos:
            self.start_afresh()

    def _note_work(self) -> None:
        if self._document.subject.file and not self._timer.isActive():
            self._timer.start()

    def _follow_outlines(self) -> None:
        """They also change with the crop, an import or a new colour, and pass to the notebook of taught parts."""
        document = self._document
        if document.has_unstored_outlines or (self._was_outlined and not document.is_outlined):
            self._note_work()

    def _write(self) -> None:
        document = self._document
        if (file := document.subject.file) and document.segments:
            self._was_outlined = document.is_outlined
            project = replace(document.to_project(), tables=AttributeTables(tuple(document.picture_rows)))
            task = as_task("Keeping your work", partial(keep, project, file, is_outlined=document.is_outlined))
            self._workbench.background.queue(task, lambda _: self._done(project, file))

    def _done(self, project: Project, file: Path) -> None:
        if project.picture.is_same_as(self._document.subject.picture):
            self._document.mark_stored(project.segments)
        self.kept.emit(file)
