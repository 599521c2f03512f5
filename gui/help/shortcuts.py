"""The list of shortcuts, written from the menus so that it cannot go out of date."""

import re
from collections.abc import Iterator

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QWidget


def shortcuts_page(window: QMainWindow) -> str:
    """Markdown, as one table in the order of the menus."""
    menus = {menu.menuAction(): menu for menu in window.findChildren(QMenu)}

    def rows(menu: QWidget, path: str) -> Iterator[str]:
        for action in menu.actions():
            if action in menus:
                yield from rows(menus[action], f"{path}{_name(action)} > ")
            elif action.shortcuts():
                yield f"| {path}{_name(action)} | {_keys(action)} |\n"

    lines = [
        f"| {'' if place else f'**{_name(title)}**'} {line}"
        for title in window.menuBar().actions()
        for place, line in enumerate(rows(menus[title], ""))
    ]
    return "".join(["# Keyboard shortcuts\n\n| Menu | Action | Keys |\n| --- | --- | --- |\n", *lines])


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
