"""Studies, from the main window. Their windows load on first use, so that the window starts quickly."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from counterlens.core import InputError
from counterlens.core.project.storage import OpenedProject
from counterlens.core.results.identity import digest_of
from counterlens.core.studies.plan import StudyManifest
from counterlens.core.studies.reopening import reopen
from counterlens.core.studies.rows import Row
from counterlens.core.studies.store import Store
from counterlens.gui.session.projects import Projects
from counterlens.gui.session.workbench import Workbench
from counterlens.gui.tasks.lanes import Lane

if TYPE_CHECKING:
    from counterlens.gui.studies.versus_choice import AskForSetUp
    from counterlens.gui.studies.window import StudyWindow


class StudyActions:
    def __init__(
        self,
        workbench: Workbench,
        projects: Projects,
        explain: Callable[[], object],
        ask_for_model: Callable[[], object],
        ask_for_set_up: "AskForSetUp",
    ) -> None:
        self._workbench, self._document, self._projects = workbench, workbench.document, projects
        self._explain, self._ask_for_model, self._ask_for_set_up = explain, ask_for_model, ask_for_set_up
        self.windows: dict[Path, StudyWindow] = {}
        self._counting, self._loading = Lane(workbench), Lane(workbench)

    def ask(self, folder: Path | None = None, parts: Path | None = None) -> None:
        self._workbench.then(partial(self._ask, folder, parts))

    def ask_to_open(self) -> None:
        if folder := self._workbench.dialogs.ask_for_folder("Open the folder with a study's results"):
            self._open_study(folder)

    def open(self, folder: Path) -> None:
        """Show the study in `folder`, or else offer to study the pictures in it."""
        if Store(folder).exists:
            self._open_study(folder)
        else:
            self.ask(folder)

    def close(self) -> None:
        for window in list(self.windows.values()):
            window.close()

    def _ask(self, folder: Path | None, parts: Path | None) -> None:
        from counterlens.gui.studies.dialog import StudyDialog
        from counterlens.gui.studies.versus_choice import BaselineChoice

        against = BaselineChoice(self._workbench, self._loading, self._ask_for_set_up)
        dialog = StudyDialog(self._workbench, self._counting, self._ask_for_model, against)
        dialog.finished.connect(self._loading.drop)
        dialog.parts.edit.setText(str(parts or ""))
        dialog.folder.edit.setText(str(folder or ""))
        dialog.accepted.connect(lambda: self._show(dialog.results_folder()).run(dialog.plan()))
        dialog.open()

    def _open_study(self, folder: Path) -> None:
        try:
            Store(folder).manifest()
        except InputError as error:
            self._workbench.failed.emit(str(error))
        else:
            self._show(folder).refresh()

    def _show(self, out: Path) -> "StudyWindow":
        from counterlens.gui.studies.window import StudyWindow

        out = out.resolve()
        if out not in self.windows:
            made = self.windows[out] = StudyWindow(out, self._workbench.preferences, self._workbench.file_names)
            made.picture_wanted.connect(partial(self._open_picture, out))
            made.closed.connect(partial(self.windows.pop, out))
        _bring_forward(self.windows[out])
        return self.windows[out]

    def _open_picture(self, out: Path, manifest: StudyManifest, row: Row) -> None:
        _bring_forward(self._workbench.window)
        if self._projects.may_discard():
            self._workbench.open_instead(reopen(manifest, row), partial(self._load, out, manifest, row))

    def _load(self, out: Path, manifest: StudyManifest, row: Row, opened: OpenedProject) -> None:
        document, truth = self._document, row.truth
        if number := Store(out).numbers().get(row.file):
            self._workbench.file_names.from_studies[digest_of(opened.project.picture)] = number
        document.load(opened, None, lent=True)
        document.mark_saved(None, document.revision)  # It is all still in the study's files.
        question = replace(
            document.question, kind="segments", true_class=manifest.classes[truth.index] if truth else ""
        )
        document.ask(question.changing(towards=truth.index, changes=()) if truth and row.mistake else question)
        self._explain()


def _bring_forward(window: QWidget) -> None:
    window.setWindowState(window.windowState() & ~Qt.WindowState.WindowMinimized)
    window.show()
    window.raise_()
    window.activateWindow()
