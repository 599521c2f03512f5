"""The Help menu's entries. The manual is read only when it is first asked for."""

from functools import cached_property
from typing import TYPE_CHECKING

from counterlens.gui.help.manual import LICENCES, SHORTCUTS, Manual
from counterlens.gui.help.page import DOCS
from counterlens.gui.help.tour import Tour
from counterlens.gui.widgets import add_action

if TYPE_CHECKING:
    from counterlens.gui.window import MainWindow


class Help:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window
        self.tour = Tour(window)
        menu = window.menus["Help"]
        add_action(menu, "&Manual", lambda: self.manual.open_page(), "F1")
        add_action(menu, "&Keyboard Shortcuts", lambda: self.manual.open_page(SHORTCUTS), "Ctrl+/")
        add_action(menu, "Guided &Tour", self.tour.begin)
        menu.addSeparator()
        if (DOCS / LICENCES).exists():
            add_action(menu, "&Licences", lambda: self.manual.open_page(LICENCES))

    @cached_property
    def manual(self) -> Manual:
        return Manual(self._window)
