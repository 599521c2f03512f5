"""What the window remembers between starts."""

import json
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
        return [Path(name) for name in json.loads(self.text("recent", "[]"))]

    def set_recent_files(self, paths: list[Path]) -> None:
        self.set("recent", json.dumps([str(path) for path in dict.fromkeys(paths)][:RECENT_COUNT]))
