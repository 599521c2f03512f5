"""The parts' names under the canvas, each with its colour and number key."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PIL import ImageColor
from PySide6.QtCore import QPoint, QSize, Qt, Signal
from PySide6.QtGui import QAction, QColor
from PySide6.QtWidgets import QColorDialog, QInputDialog, QLineEdit, QMenu, QToolBar

from counterlens.core.names import plain_name
from counterlens.core.presentation.colours import segment_colour
from counterlens.core.project.document import Change
from counterlens.core.project.palette import MOST_PARTS
from counterlens.core.segments import edits
from counterlens.core.segments.named import BACKGROUND
from counterlens.gui.canvas.view import Canvas
from counterlens.gui.session.workbench import Workbench
from counterlens.gui.widgets.controls import add_action, as_caption, as_tooltip, configure
from counterlens.gui.widgets.images import swatch

KEYS = 10
TIP = "Name the selected segments “{}”, or else all that you draw next. Right-click for more"


class PartBar(QToolBar):
    """`renames` says whether a part is also given to selected segments that have a name already."""

    renaming_wanted = Signal(str, str)

    def __init__(self, workbench: Workbench, renames: Callable[[], bool], canvas: Canvas, menu: QMenu) -> None:
        super().__init__("Parts")
        configure(self, iconSize=QSize(12, 12), toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._workbench, self._document, self._renames, self._canvas = workbench, workbench.document, renames, canvas
        self._menu = menu.addMenu("Part to &Draw")
        self.parts: dict[str, QAction] = {}
        self.new = configure(QLineEdit(), accessibleName="New parts")
        configure(self.new, minimumWidth=110, maxLength=400, toolTip="Type one name or several, and press Return")
        self.new.returnPressed.connect(self._add)
        self._last = self.addWidget(self.new)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._show_menu)
        self._document.listen(Change.PALETTE, self._show)
        self._document.listen(Change.PALETTE | Change.SEGMENTS, self._show_if_needed)
        canvas.teaching_changed.connect(lambda _: self._show_if_needed())

    def choose(self, name: str) -> None:
        """A selected outline gets the name. With none, the part becomes the one to draw, or stops being so."""
        document, segments = self._document, self._document.segments
        selection, palette = document.selection, document.palette
        if segments and selection and (self._renames() or selection.isdisjoint(segments.names)):
            self._workbench.edit("Rename", partial(edits.describe, selection=selection, name=name))
            self._show()
        else:
            document.set_palette(replace(palette, active=None if palette.active == name else name))
        document.select(())  # Or the next stroke would join it.
        self._canvas.setFocus()

    def _add(self) -> None:
        palette, names = self._document.palette, self.new.text().split(",")
        for name in names:
            palette = palette.adding(name)
        if any(name.strip() and not palette.find(name) for name in names):
            self._workbench.failed.emit(f"There can be {MOST_PARTS} parts; right-click one to remove it.")
        self._document.set_palette(replace(palette, active=None))
        self.new.clear()
        if first := next(filter(None, map(palette.find, names)), None):
            self.choose(first)

    def _show_if_needed(self) -> None:
        segments = self._document.segments
        is_needed = bool(self._canvas.is_teaching or self._document.palette.active or (segments and segments.names))
        if self.parent() or not is_needed:  # With no parent yet, it would open as a window.
            self.setVisible(is_needed)

    def _show(self) -> None:
        palette = self._document.palette
        for name in self.parts.keys() - palette.colours.keys():
            self.removeAction(gone := self.parts.pop(name))
            self._menu.removeAction(gone)
            gone.deleteLater()
        for key, (name, colour) in enumerate(palette.colours.items()):
            if name not in self.parts:
                self.parts[name] = configure(QAction(self), checkable=True, toolTip=as_tooltip(TIP.format(name)))
                self.parts[name].triggered.connect(lambda _=False, name=name: self.choose(name))
                self.insertAction(self._last, self.parts[name])
                self._menu.addAction(self.parts[name])
            action = self.parts[name]
            action.setText(as_caption(f"{key} {name}" if key < KEYS else name))
            action.setIconText(action.text())
            action.setShortcut(str(key) if key < KEYS else "")
            action.setIcon(swatch(ImageColor.getrgb(segment_colour(key, colour))[:3]))
            action.setChecked(name == palette.active)
        self.new.setPlaceholderText("New parts, such as: nucleus, cytoplasm" if len(self.parts) < 2 else "New part")

    def _show_menu(self, at: QPoint) -> None:
        if name := next((name for name, action in self.parts.items() if action is self.actionAt(at)), None):
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            add_action(menu, "&Colour…", partial(self._ask_colour, name))
            remove = add_action(
                menu, "&Remove", lambda: self._document.set_palette(self._document.palette.without(name))
            )
            for action in (add_action(menu, "Re&name…", partial(self._ask_name, name)), remove):
                action.setEnabled(name != BACKGROUND)
            menu.popup(self.mapToGlobal(at))

    def _ask_name(self, name: str) -> None:
        new, is_given = QInputDialog.getText(self, "Rename the part", "Its name on every picture:", text=name)
        if is_given and (new := plain_name(new)) and new != name:
            self.renaming_wanted.emit(name, new)

    def _ask_colour(self, name: str) -> None:
        palette = self._document.palette
        if (colour := QColorDialog.getColor(QColor(palette.colours[name]), self, "Colour of the part")).isValid():
            self._document.set_palette(palette.recolouring(name, colour.name()))
