"""Studies, from the main window. Their views load on first use, so that the window starts quickly."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMessageBox

from counterlens.core import InputError
from counterlens.core.project.keeping import OUTLINED, state_of
from counterlens.core.project.storage import OpenedProject
from counterlens.core.results.identity import digest_of
from counterlens.core.results.phrases import Note
from counterlens.core.studies import wording
from counterlens.core.studies.plan import StudyManifest
from counterlens.core.studies.reopening import reopen
from counterlens.core.studies.rows import Row
from counterlens.core.studies.store import Store
from counterlens.gui.session.projects import Projects
from counterlens.gui.session.workbench import Workbench
from counterlens.gui.tasks.lanes import Lane
from counterlens.gui.widgets.controls import confirm

if TYPE_CHECKING:
    from counterlens.gui.studies.versus_choice import AskForSetUp
    from counterlens.gui.studies.view import StudyView


STOPS = "{} is still running. Stop it? The results so far are kept, and you can resume it later."
Button = QMessageBox.StandardButton


class StudyActions(QObject):
    """`wanted` and `closed` carry a view. `picture_opened` carries its study, and any files to step through."""

    wanted = Signal(object)
    closed = Signal(object)
    picture_opened = Signal(object, object)

    def __init__(
        self,
        workbench: Workbench,
        projects: Projects,
        explain: Callable[[], object],
        ask_for_set_up: "AskForSetUp",
    ) -> None:
        super().__init__(workbench)
        self._workbench, self._document, self._projects = workbench, workbench.document, projects
        self._explain, self._ask_for_set_up = explain, ask_for_set_up
        self.views: dict[Path, StudyView] = {}
        self._counting, self._loading = Lane(workbench), Lane(workbench)

    def ask(self, folder: Path | None = None, parts: Path | None = None, *, compare: bool = False) -> None:
        self._projects.keeper.flush()
        self._workbench.then(partial(self._ask, folder, parts, compare))

    def ask_to_open(self) -> None:
        if folder := self._workbench.dialogs.ask_for_folder("Open the folder with a study's results"):
            self._open_study(folder)

    def open(self, folder: Path) -> None:
        """Show the study in `folder`, or else offer to study the pictures in it."""
        if Store(folder).exists:
            self._open_study(folder)
        else:
            self.ask(folder)

    def may_stop(self, views: Iterable["StudyView"]) -> bool:
        running = [each.out.name for each in views if each.is_running]
        question = STOPS.format(f"The study “{running[0]}”" if len(running) == 1 else "More than one study")
        return (
            not running or confirm(self._workbench.window, "Study", question, Button.Yes | Button.Cancel) == Button.Yes
        )

    def close(self, view: "StudyView") -> None:
        if self.may_stop([view]):
            view.shut_down()
            del self.views[view.out]
            self.closed.emit(view)
            view.deleteLater()

    def row_of(self, file: Path, study: Path) -> Row | None:
        review = self.views[study].reviewing.review if study in self.views else None
        return review.row_at(file) if review else None

    def remark(self, file: Path) -> Note | None:
        """Of the newest open study that has something to say of the picture."""
        rows = ((self.row_of(file, study), view.findings) for study, view in reversed(self.views.items()))
        return next(filter(None, (wording.remark(row, found.manifest) for row, found in rows if row and found)), None)

    def open_picture(self, study: Path, file: Path, among: Sequence[Path] | None = None) -> bool:
        """Returns whether it is on its way."""
        row, findings = self.row_of(file, study), self.views[study].findings
        if not (row and findings and self._projects.may_discard()):
            return False
        task = reopen(findings.manifest, row, self._document.subject.classifier)
        self._workbench.open_instead(task, partial(self._load, study, findings.manifest, row, among))
        return True

    def _ask(self, folder: Path | None, parts: Path | None, compare: bool) -> None:
        from counterlens.gui.studies.dialog import StudyDialog
        from counterlens.gui.studies.versus_choice import BaselineChoice

        against = BaselineChoice(self._workbench, self._loading, self._ask_for_set_up)
        dialog = StudyDialog(self._workbench, self._counting, self._ask_for_set_up, against)
        dialog.finished.connect(self._loading.drop)
        dialog.parts.edit.setText(str(parts or ""))
        dialog.folder.edit.setText(str(folder or ""))
        dialog.accepted.connect(
            lambda: self._show(dialog.results_folder()).run(replace(dialog.plan(), kept_outlines=True))
        )
        if compare:
            dialog.ask_to_compare()
        dialog.open()

    def _open_study(self, folder: Path) -> None:
        try:
            Store(folder).manifest()
        except InputError as error:
            self._workbench.failed.emit(str(error))
        else:
            self._show(folder).refresh()

    def _show(self, out: Path) -> "StudyView":
        from counterlens.gui.studies.view import StudyView

        out = out.resolve()
        if out not in self.views:
            made = self.views[out] = StudyView(out, self._workbench.preferences, self._workbench.file_names)
            made.picture_wanted.connect(partial(self.open_picture, out))
            made.closing_wanted.connect(partial(self.close, made))
        self.wanted.emit(self.views[out])
        return self.views[out]

    def _load(
        self, out: Path, manifest: StudyManifest, row: Row, among: Sequence[Path] | None, opened: OpenedProject
    ) -> None:
        document, truth = self._document, row.truth
        if number := Store(out).numbers().get(row.file):
            self._workbench.file_names.from_studies[digest_of(opened.project.picture)] = number
        self._projects.lend_model(opened.subject.classifier)
        document.load(opened, None, lent=True)
        if OUTLINED not in state_of(opened.project.picture):  # It is all still in the study's files.
            document.mark_kept(document.segments or opened.project.segments)
        document.mark_saved(None, document.revision)
        self._projects.keeper.start_afresh()
        self.picture_opened.emit(out, among)
        question = replace(
            document.question, kind="segments", true_class=manifest.classes[truth.index] if truth else ""
        )
        document.ask(question.changing(towards=truth.index, changes=()) if truth and row.mistake else question)
        self._explain()
