"""What the window remembers between starts."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QByteArray, QSettings

from counterlens.core.files import data_folder

RECENT_COUNT = 10


class Preferences:
    def __init__(self) -> None:
        self._settings = QSettings(str(data_folder() / "window.ini"), QSettings.Format.IniFormat)

    def text(self, key: str, default: str = "") -> str:
        return str(self._settings.value(key, default))

    def state(self, key: str) -> QByteArray:
        value = self._settings.value(key)
        return value if isinstance(value, QByteArray) else QByteArray()

    def set(self, key: str, value: Any) -> None:
        self._settings.setValue(key, value)

    @property
    def recent_files(self) -> list[Path]:
        return self.paths("recent")

    def paths(self, key: str) -> list[Path]:
        return [Path(name) for name in json.loads(self.text(key, "[]"))]

    def set_paths(self, key: str, paths: Iterable[Path]) -> None:
        self.set(key, json.dumps([str(path) for path in dict.fromkeys(paths)]))
        self._settings.sync()  # A restart after a kill should carry on too.

    def set_recent_files(self, paths: list[Path]) -> None:
        self.set_paths("recent", list(dict.fromkeys(paths))[:RECENT_COUNT])
