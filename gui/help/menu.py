"""The Help menu's entries. The manual is read only when it is first asked for."""

from functools import cached_property

from PySide6.QtWidgets import QMainWindow, QMenu

from counterlens.gui.help.manual import LICENCES, SHORTCUTS, Manual
from counterlens.gui.help.page import DOCS
from counterlens.gui.help.tour import Tour
from counterlens.gui.widgets.controls import add_action


class Help:
    def __init__(self, window: QMainWindow, menu: QMenu, tour: Tour) -> None:
        self._window, self.tour = window, tour
        add_action(menu, "&Manual", lambda: self.manual.open_page(), "F1")
        add_action(menu, "&Keyboard Shortcuts", lambda: self.manual.open_page(SHORTCUTS), "Ctrl+/")
        add_action(menu, "Guided &Tour", self.tour.begin)
        menu.addSeparator()
        if (DOCS / LICENCES).exists():
            add_action(menu, "&Licences", lambda: self.manual.open_page(LICENCES))

    @cached_property
    def manual(self) -> Manual:
        return Manual(self._window)
