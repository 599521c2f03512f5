"""Saving and opening projects, and asking before unsaved work is lost."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMessageBox

from counterlens.core.project.storage import PROJECT_SUFFIX, OpenedProject, attach_model, open_project, save_project
from counterlens.core.project.subject import OpenRequest
from counterlens.gui.session.workbench import Workbench
from counterlens.gui.widgets.controls import confirm
from counterlens.gui.widgets.file_dialogs import name_filter

MODEL_FILTER = name_filter("ONNX models", [".onnx"])
Button = QMessageBox.StandardButton


class Projects(QObject):
    loaded = Signal()
    used = Signal(object)
    model_missing = Signal(str, object)

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self._workbench, self._document = workbench, workbench.document
        self._window, self._dialogs = workbench.window, workbench.dialogs

    def open(self, path: Path, *, recovered: bool = False, then: Callable[[], object] = lambda: None) -> None:
        if self.may_discard():
            self._workbench.open_instead(open_project(path), partial(self._load, None if recovered else path))
            self._workbench.then(then)

    def open_picture(self, request: OpenRequest) -> bool:
        """Returns whether the user let the open work go."""
        if allowed := self.may_discard():
            self._workbench.open(request)
        return allowed

    def save(self, *, ask: bool = False) -> None:
        document, picture = self._document, self._document.subject.picture
        if picture is None:
            return
        self._commit_typing()
        path = document.path
        if ask or path is None:
            path = self._dialogs.ask_to_save((path or Path(picture.name)).stem + PROJECT_SUFFIX, "Counterlens project")
        if path:
            task = save_project(document.to_project(), path)
            self._workbench.background.queue(task, partial(self._saved, path, picture, document.revision))

    def may_discard(self) -> bool:
        """Whether the open work is saved, or the user lets it go. A save that fails keeps it open."""
        self._commit_typing()
        self._workbench.finish_changes()
        if not self._document.is_modified:
            return True
        buttons = Button.Save | Button.Discard | Button.Cancel
        answer = confirm(self._window, "Unsaved work", "Save your segments and results first?", buttons)
        if answer == Button.Save:
            self.save()
            self._workbench.background.finish()
        return answer == Button.Discard or not self._document.is_modified

    def locate_model(self) -> None:
        stored = self._document.missing_model
        if stored and (path := self._dialogs.ask_to_open(f"Locate {stored.record.name}", MODEL_FILTER)):
            task = attach_model(self._document.subject, stored, str(path))
            self._workbench.open_instead(task, self._document.attach_model)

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
            self.model_missing.emit(opened.problem, {"Locate the model…": self.locate_model})

    def _saved(self, path: Path, picture: object, revision: int, _: None) -> None:
        if picture is self._document.subject.picture:
            self._document.mark_saved(path, revision)
        self.used.emit(path)
        self._workbench.saved.emit(path)
