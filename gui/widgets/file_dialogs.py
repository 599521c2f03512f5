"""Asks for files. Opening starts in the folder of the last file, and saving in that of the last one saved."""

import os
from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import QStandardPaths
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from counterlens.core.files import is_file
from counterlens.core.images.formats import SUFFIXES
from counterlens.gui.widgets.controls import confirm
from counterlens.gui.widgets.preferences import Preferences

Button = QMessageBox.StandardButton


def name_filter(kind: str, suffixes: Iterable[str]) -> str:
    return f"{kind} ({' '.join(f'*{suffix} *{suffix.upper()}' for suffix in suffixes)});;All files (*)"


PICTURES = name_filter("Pictures", SUFFIXES)


class FileDialogs:
    def __init__(self, window: QWidget, preferences: Preferences) -> None:
        self._window = window
        self._preferences = preferences

    def over(self, window: QWidget) -> "FileDialogs":
        """The same dialogs, for another window."""
        return FileDialogs(window, self._preferences)

    def ask_to_open(self, title: str, kinds: str, *, beside: Path | None = None) -> Path | None:
        folder, options = str(beside.parent) if beside else self._folder, QFileDialog.Option.HideNameFilterDetails
        return self._remember(QFileDialog.getOpenFileName(self._window, title, folder, kinds, options=options)[0])

    def ask_to_open_several(self, title: str, kinds: str) -> list[Path]:
        options = QFileDialog.Option.HideNameFilterDetails
        names = QFileDialog.getOpenFileNames(self._window, title, self._folder, kinds, options=options)[0]
        return [path for name in names if (path := self._remember(name))]

    def ask_for_folder(self, title: str) -> Path | None:
        return self._remember(QFileDialog.getExistingDirectory(self._window, title, self._folder))

    def ask_to_save(self, name: str | Path, kind: str) -> Path | None:
        """A file that is new, or that the user has agreed to replace. One without a suffix gets that of `name`."""
        suffix = Path(name).suffix
        documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
        folder = next(filter(os.path.isdir, (self._preferences.text("save_folder"), documents)), Path.home())
        dialog = QFileDialog(self._window, "Save", str(Path(folder, name)), f"{kind} (*{suffix})")
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        chosen = dialog.selectedFiles()[0] if dialog.exec() else ""
        dialog.deleteLater()
        # Qt would add it too, but with some systems' dialogs only after they have asked about replacing.
        if chosen and not Path(chosen).suffix[1:].isalpha():
            chosen += suffix
            if is_file(Path(chosen)) and not self._may_replace(Path(chosen)):
                return None
        if chosen:
            self._preferences.set("save_folder", str(Path(chosen).parent))
        return self._remember(chosen)

    def _may_replace(self, path: Path) -> bool:
        question = f"{path.name} already exists. Replace it?"
        return confirm(self._window, "Save", question, Button.Yes | Button.Cancel) == Button.Yes

    @property
    def _folder(self) -> str:
        return self._preferences.text("folder")

    def _remember(self, name: str) -> Path | None:
        if name:
            self._preferences.set("folder", str(Path(name).parent))
        return Path(name) if name else None
