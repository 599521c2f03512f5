"""Asks for files. Opening starts in the folder of the last file, and saving in that of the last one saved."""

import os
from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import QStandardPaths
from PySide6.QtWidgets import QFileDialog, QWidget

from counterlens.core.images.formats import SUFFIXES
from counterlens.gui.widgets.preferences import Preferences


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

    def ask_to_save(self, name: str, kind: str) -> Path | None:
        """The dialog adds the suffix of `name` itself, so that its question about overwriting is about that file."""
        suffix = Path(name).suffix
        documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
        folder = next(filter(os.path.isdir, (self._preferences.text("save_folder"), documents)), Path.home())
        dialog = QFileDialog(self._window, "Save", str(Path(folder, name)), f"{kind} (*{suffix})")
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(suffix)
        chosen = dialog.selectedFiles()[0] if dialog.exec() else ""
        dialog.deleteLater()
        if chosen:
            self._preferences.set("save_folder", str(Path(chosen).parent))
        return self._remember(chosen)

    @property
    def _folder(self) -> str:
        return self._preferences.text("folder")

    def _remember(self, name: str) -> Path | None:
        if name:
            self._preferences.set("folder", str(Path(name).parent))
        return Path(name) if name else None
