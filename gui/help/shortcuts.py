"""The list of shortcuts, written from the menus so that it cannot go out of date."""

import re
from collections.abc import Iterator

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QWidget


def shortcuts_page(window: QMainWindow) -> str:
    """Markdown, with a table for each menu."""
    menus = {menu.menuAction(): menu for menu in window.findChildren(QMenu)}

    def rows(menu: QWidget, path: str) -> Iterator[str]:
        for action in menu.actions():
            if action in menus:
                yield from rows(menus[action], f"{path}{_name(action)} > ")
            elif action.shortcuts():
                yield f"| {path}{_name(action)} | {_keys(action)} |\n"

    tables = {_name(title): "".join(rows(menus[title], "")) for title in window.menuBar().actions()}
    parts = (f"## {title}\n\n| Action | Keys |\n| --- | --- |\n{table}" for title, table in tables.items() if table)
    return "\n".join(["# Keyboard shortcuts\n", *parts])


def _name(action: QAction) -> str:
    return action.text().replace("&", "").rstrip("…")


def _keys(action: QAction) -> str:
    # Qt also binds the Open, Paste and Undo keys that a few keyboards have, and F14 to F20.
    usual = [
        keys
        for keys in action.shortcuts()
        if not re.fullmatch(r"Open|Save|Paste|Undo|Zoom.*|Help|F1[3-9]|F20", keys.toString())
    ]
    text = " or ".join(dict.fromkeys(keys.toString(QKeySequence.SequenceFormat.NativeText) for keys in usual))
    return re.sub(r"([\[\]\\|*_`<])", r"\\\1", text)
