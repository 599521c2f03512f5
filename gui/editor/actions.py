"""The commands that work on the selected segments, for menus and buttons alike."""

from collections.abc import Callable, Collection
from functools import partial

from PySide6.QtGui import QColor, QKeySequence
from PySide6.QtWidgets import QColorDialog, QMenu

from counterlens.core.presentation.colours import segment_colour
from counterlens.core.project.document import Change
from counterlens.core.segments import cutting, edits
from counterlens.core.segments.segment_map import Drawn, SegmentMap
from counterlens.gui.editor.drawing import Brush
from counterlens.gui.editor.toolbox import Toolbox
from counterlens.gui.session.workbench import Workbench
from counterlens.gui.widgets.controls import add_action, configure

Key = QKeySequence.StandardKey


class EditActions:
    """Fills the menus that it is given."""

    def __init__(self, workbench: Workbench, toolbox: Toolbox, edit_menu: QMenu, menu: QMenu) -> None:
        self._workbench = workbench
        self._toolbox = toolbox
        self._menu = menu
        document = self._document = workbench.document
        self.undo = add_action(edit_menu, "&Undo", self._undo, Key.Undo)
        self.redo = add_action(edit_menu, "&Redo", document.redo, "Ctrl+Shift+Z", "Ctrl+Y")
        edit_menu.addSeparator()
        add_action(edit_menu, "Select &All", lambda: document.select(self._present), Key.SelectAll)
        add_action(edit_menu, "Select &None", lambda: document.select(()), "Ctrl+Shift+A")
        add_action(edit_menu, "&Invert the Selection", self._invert, "Ctrl+I")
        add_action(edit_menu, "Select the Auto&matic Segments", self._select_automatic, "Ctrl+Shift+I")
        edit_menu.addSeparator()

        tools = menu.addMenu("&Tools")
        tools.addActions(toolbox.group.actions())
        tools.addSeparator()
        add_action(tools, "Smaller Brush", partial(toolbox.resize_brush, -1), "[")
        add_action(tools, "Larger Brush", partial(toolbox.resize_brush, 1), "]")
        menu.addSeparator()
        self.new = add_action(menu, "&New", self._paint_new, "N")
        self.rename = add_action(menu, "&Rename", lambda: None, "F2")
        self.colour = add_action(menu, "&Colour…", self._ask_colour)
        self.lock = add_action(menu, "&Lock or Unlock", self._toggle_lock, "K")
        configure(self.lock, iconText="Lock", toolTip="The search may not remove a locked segment (K)")
        self.merge = add_action(menu, "&Merge", partial(self._apply, "Merge", edits.merge), "M")
        self.merge.setToolTip("Make one segment of the selected ones (M)")
        self.divide = add_action(menu, "&Divide", self._divide, "D")
        self.divide.setToolTip("Segment the selection again, more finely (D)")
        self.dissolve = add_action(menu, "&Erase", partial(self._apply, "Erase", edits.dissolve), "Del")
        menu.addSeparator()
        document.listen(Change.SELECTION, self._enable)

    @property
    def _present(self) -> set[int]:
        return set(self._document.segments.ids.areas if self._document.segments else ())

    def _undo(self) -> None:
        if not self._toolbox.abandon():
            self._document.undo()

    def _invert(self) -> None:
        self._document.select(self._present - self._document.selection)

    def _select_automatic(self) -> None:
        if segments := self._document.segments:
            self._document.select(self._present - segments.drawn.keys())

    def _paint_new(self) -> None:
        self._document.select(())
        self._toolbox.pick(Brush)

    def _apply(self, title: str, edit: Callable[[SegmentMap, Collection[int]], edits.Edit]) -> None:
        self._workbench.edit(title, lambda segments: edit(segments, self._document.selection))

    def _toggle_lock(self) -> None:
        if segments := self._document.segments:
            locked = not self._document.selection <= segments.locked
            self._apply("Lock" if locked else "Unlock", partial(edits.describe, locked=locked))

    def _ask_colour(self) -> None:
        if segments := self._document.segments:
            first = min(self._document.selection)
            present = QColor(segment_colour(first, segments.drawn.get(first, Drawn()).colour))
            if (colour := QColorDialog.getColor(present, self._menu.window(), "Colour of the segment")).isValid():
                self._apply("Colour", partial(edits.describe, colour=colour.name()))

    def _divide(self) -> None:
        subject, selection = self._document.subject, self._document.selection
        assert subject.picture
        editing = partial(
            cutting.subdivide, picture=subject.picture, selection=selection, settings=subject.segmentation
        )
        self._workbench.edit_slowly("Divide", editing)

    def _enable(self) -> None:
        history, selected = self._document.history, len(self._document.selection)
        for action, verb, steps in ((self.undo, "&Undo", history.undos), (self.redo, "&Redo", history.redos)):
            action.setEnabled(bool(steps))
            action.setText(f"{verb} {steps[-1].title}" if steps else verb)
        for action in (self.colour, self.lock, self.divide, self.dissolve):
            action.setEnabled(selected > 0)
        is_locked = selected and self._document.segments and self._document.selection <= self._document.segments.locked
        self.lock.setIconText("Unlock" if is_locked else "Lock")
        self.new.setEnabled(self._document.segments is not None)
        self.rename.setEnabled(selected > 0)
        self.merge.setEnabled(selected > 1)
