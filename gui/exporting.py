"""Asks where a result should go, and has it written."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from counterlens.core import Explanation
from counterlens.core.documents import wording
from counterlens.core.documents.export import write_folder
from counterlens.core.documents.figures import write_animation, write_figure
from counterlens.core.files import unused_folder
from counterlens.core.tasks import Task
from counterlens.gui.preferences import Preferences
from counterlens.gui.workbench import Workbench


def ask_where_to_save(window: QWidget, preferences: Preferences, name: str, kind: str) -> Path | None:
    """The dialog adds the suffix of `name` itself, so that its question about overwriting is about the right file."""
    suffix = Path(name).suffix
    dialog = QFileDialog(window, "Save", str(Path(preferences.text("saves"), name)), f"{kind} (*{suffix})")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suffix)
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    if path:
        preferences.set("saves", str(path.parent))
    return path


class Exporter:
    def __init__(self, window: QWidget, workbench: Workbench, preferences: Preferences) -> None:
        self._window = window
        self._workbench = workbench
        self._document = workbench.document
        self._preferences = preferences

    def animation(self) -> None:
        self._save("animation.gif", "Animation", write_animation)

    def figure(self) -> None:
        self._save("explanation.png", "Picture", write_figure)

    def everything(self) -> None:
        explanation, shares = self._document.explanation, self._document.contributions
        title = "Choose where to make the folder"
        parent = QFileDialog.getExistingDirectory(self._window, title, self._preferences.text("saves"))
        if explanation and parent:
            folder = unused_folder(Path(parent), "explanation")
            self._workbench.export(write_folder(explanation, shares, folder), folder)

    def copy_sentence(self) -> None:
        if explanation := self._document.explanation:
            QApplication.clipboard().setText("".join(wording.sentence(explanation)))

    def _save(self, name: str, kind: str, write: Callable[[Explanation, Path], Task[None]]) -> None:
        explanation = self._document.explanation
        if explanation and (path := ask_where_to_save(self._window, self._preferences, name, kind)):
            self._workbench.export(write(explanation, path), path)
