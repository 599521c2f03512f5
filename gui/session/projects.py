"""Saving and opening projects, and asking before unsaved work is lost."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMessageBox

from counterlens.core import Classifier, InputError, ModelChoice, Picture
from counterlens.core.files import unused_file
from counterlens.core.project.keeping import forget_all
from counterlens.core.project.storage import (
    PROJECT_SUFFIX,
    OpenedProject,
    ProjectChanged,
    attach_model,
    open_project,
    save_project,
)
from counterlens.core.project.subject import OpenRequest
from counterlens.core.tasks import Task, as_task
from counterlens.gui.session.keeper import Keeper
from counterlens.gui.session.workbench import Workbench
from counterlens.gui.widgets.controls import confirm
from counterlens.gui.widgets.file_dialogs import name_filter
from counterlens.resources import RESOURCES

MODEL_FILTER = name_filter("ONNX models", [".onnx"])
FORGET = (
    "Delete the outlines and results that were kept for all your pictures? This cannot be undone. "
    "Saved projects, studies and taught parts stay."
)
Button = QMessageBox.StandardButton


class Projects(QObject):
    loaded = Signal()
    used = Signal(object)
    troubled = Signal(str, object)
    """A message, and the buttons that may put the matter right."""

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self._workbench, self._document = workbench, workbench.document
        self._window, self._dialogs = workbench.window, workbench.dialogs
        self.keeper = Keeper(workbench)
        self._lent: tuple[ModelChoice, Classifier | None] | None = None
        workbench.background.takes_over = self._offer_another_name

    def open(self, path: Path, *, recovered: bool = False, then: Callable[[], object] = lambda: None) -> None:
        if self.may_discard():
            self._workbench.open_instead(open_project(path), partial(self._load, None if recovered else path))
            self._workbench.then(then)

    def open_picture(self, request: OpenRequest) -> bool:
        """Returns whether the user let the open work go."""
        if allowed := self.may_discard(keeping_rows=True):
            own, lent = self._lent or (None, None)
            is_lent = not request.model and lent is self._document.subject.classifier
            self._lent = None
            self._workbench.open(replace(request, model=own) if is_lent else request)
        return allowed

    def lend_model(self, classifier: Classifier | None) -> None:
        """A study's is about to be the open one. The user's own comes back with the next picture from elsewhere."""
        model, present = self._document.subject.model, self._document.subject.classifier
        if self._lent and self._lent[1] is present:
            self._lent = self._lent[0], classifier
        elif model and present and present is not classifier:
            self._lent = replace(model, record=present.record), classifier

    def save(self, *, ask: bool = False) -> None:
        document, picture = self._document, self._document.subject.picture
        if picture is None:
            return
        self._commit_typing()
        if document.path and not ask:
            self._write(document.save_again(document.to_project(), document.path), document.path)
        else:
            file = document.subject.file  # Beside it, studies and colleagues find the project.
            is_own = file and RESOURCES not in file.parents and not document.path
            name = Path((document.path or Path(picture.name)).stem + PROJECT_SUFFIX)
            self._save_as(file.parent / name if file and is_own else name)

    def may_discard(self, *, keeping_rows: bool = False) -> bool:
        """Whether the open work is saved, or the user lets it go. A save that fails keeps it open."""
        self._commit_typing()
        self._workbench.finish_changes()
        self.keeper.flush()
        self._workbench.finish_changes()
        if not self._document.loses_work(keeping_rows=keeping_rows):
            return True
        buttons = Button.Save | Button.Discard | Button.Cancel
        answer = confirm(self._window, "Unsaved work", "Save your segments and results first?", buttons)
        if answer == Button.Save:
            self.save()
            self._workbench.background.finish()
        return answer == Button.Discard or not self._document.is_modified

    def forget_kept_work(self) -> None:
        if confirm(self._window, "Kept work", FORGET, Button.Yes | Button.Cancel) == Button.Yes:
            self.keeper.flush()
            self._workbench.background.queue(as_task("Deleting", forget_all), lambda _: self.keeper.forgotten())

    def locate_model(self) -> None:
        stored = self._document.missing_model
        if stored and (path := self._dialogs.ask_to_open(f"Locate {stored.record.name}", MODEL_FILTER)):
            task = attach_model(self._document.subject, stored, str(path))
            self._workbench.open_instead(task, self._document.attach_model)

    def _save_as(self, offered: Path) -> None:
        if path := self._dialogs.ask_to_save(offered, "Counterlens project"):
            self._write(save_project(self._document.to_project(), path), path)

    def _write(self, task: Task[str], path: Path) -> None:
        saved = partial(self._saved, path, self._document.subject.picture, self._document.revision)
        self._workbench.background.queue(task, saved)

    def _offer_another_name(self, error: InputError) -> bool:
        """The name on offer is a free one, so that pressing Enter twice does not replace the other's work."""
        if not (isinstance(error, ProjectChanged) and (path := self._document.path)):
            return False
        self.troubled.emit(str(error), {"Save under another name…": lambda: self._save_as(unused_file(path))})
        return True

    def _commit_typing(self) -> None:
        """A name that is still being typed is work too."""
        if focused := self._window.focusWidget():
            focused.clearFocus()
            focused.setFocus()

    def _load(self, path: Path | None, opened: OpenedProject) -> None:
        self._document.load(opened, path)
        self.loaded.emit()
        if path:
            self.used.emit(path)
        if opened.problem:
            self.troubled.emit(opened.problem, {"Locate the model…": self.locate_model})

    def _saved(self, path: Path, picture: Picture | None, revision: int, sha256: str) -> None:
        if picture and picture.is_same_as(self._document.subject.picture):
            self._document.mark_saved(path, revision, sha256)
        self.used.emit(path)
        self._workbench.saved.emit(path)
