"""Asks where a result should go, and has it written."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QApplication

from counterlens.core import Explanation
from counterlens.core.documents import wording
from counterlens.core.documents.export import write_folder
from counterlens.core.documents.figures import write_animation, write_figure
from counterlens.core.documents.naming import FileNames
from counterlens.core.files import unused_folder
from counterlens.core.tasks import Task
from counterlens.gui.file_dialogs import FileDialogs
from counterlens.gui.workbench import Workbench


class Exporter:
    def __init__(self, workbench: Workbench, dialogs: FileDialogs, names: FileNames) -> None:
        self._workbench = workbench
        self._document = workbench.document
        self._dialogs = dialogs
        self._names = names

    def animation(self) -> None:
        self._save("animation.gif", "Animation", write_animation)

    def figure(self) -> None:
        self._save("explanation.png", "Picture", write_figure)

    def everything(self) -> None:
        explanation, shares = self._document.explanation, self._document.contributions
        if explanation and (parent := self._dialogs.ask_for_folder("Choose where to make the folder")):
            folder = unused_folder(parent, "explanation")
            self._workbench.export(write_folder(explanation, shares, folder), folder)

    def copy_sentence(self) -> None:
        if explanation := self._document.explanation:
            QApplication.clipboard().setText("".join(wording.sentence(explanation)))

    def _save(self, ending: str, kind: str, write: Callable[[Explanation, Path], Task[None]]) -> None:
        explanation, picture = self._document.explanation, self._document.subject.picture
        if not (explanation and picture):
            return
        if path := self._dialogs.ask_to_save(self._names.for_export(picture.name, ending), kind):
            self._workbench.export(write(explanation, path), path)
