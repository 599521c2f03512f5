"""The row of tools above the canvas."""

from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QToolBar

from counterlens.core.project.document import Change
from counterlens.gui.canvas.view import Canvas
from counterlens.gui.editor import drawing, pointing
from counterlens.gui.editor.outlining import SmartOutline
from counterlens.gui.editor.tiles import Tiles
from counterlens.gui.editor.tool import Tool
from counterlens.gui.session.workbench import Workbench
from counterlens.gui.widgets.controls import configure
from counterlens.gui.widgets.theme import set_icon

DRAWING_TOOLS = (
    SmartOutline,
    *(drawing.Brush, drawing.Eraser, drawing.Polygon, drawing.Lasso, drawing.Rectangle),
    *(drawing.Wand, drawing.Split),
)


class Toolbox(QToolBar):
    hint_changed = Signal(str)

    def __init__(self, canvas: Canvas, workbench: Workbench) -> None:
        super().__init__("Tools")
        self.setIconSize(QSize(20, 20))
        self._canvas = canvas
        self._document = workbench.document
        self.what_if = pointing.WhatIf(canvas, workbench)
        self.tiles = Tiles(canvas, workbench, self.pick)
        self.current: Tool = pointing.Select(canvas, workbench)
        drawing_tools = [kind(canvas, workbench) for kind in DRAWING_TOOLS]
        self.group = QActionGroup(self)
        self.tool_actions: dict[Tool, QAction] = {}
        asking_tools = [self.what_if, pointing.PickBackground(canvas, workbench), pointing.Crop(canvas, workbench)]
        for tools in ([self.current], drawing_tools, [*asking_tools, self.tiles]):
            for tool in tools:
                self._add(tool)
            self.addSeparator()
        self._options = {tool: self.addWidget(tool.options) for tool in self.tool_actions if tool.options}
        self._document.listen(Change.PICTURE | Change.MODEL, self._start_over)
        workbench.replacing_changed.connect(canvas.set_waiting)

    def pick(self, kind: type) -> None:
        """Make the tool of this type the current one."""
        self._use(next(tool for tool in self.tool_actions if type(tool) is kind))

    def resize_brush(self, direction: int) -> None:
        if isinstance(self.current, drawing.Brush):
            self.current.resize(direction)

    def abandon(self) -> bool:
        self._canvas.viewport().update()
        return self.current.abandon()

    def _add(self, tool: Tool) -> None:
        action = self.tool_actions[tool] = self.group.addAction(self.addAction(tool.title))
        configure(action, checkable=True, toolTip=f"<b>{tool.title}</b> ({tool.shortcut})<br>{tool.hint}")
        action.setShortcut(tool.shortcut)
        set_icon(action, tool.icon)
        action.triggered.connect(lambda: self._use(tool))
        if isinstance(tool, SmartOutline):
            self.group.addAction(tool.step)  # So that it stands in the menu, and in the list of shortcuts.

    def _use(self, tool: Tool) -> None:
        self.current.abandon()
        self.current = tool
        self.tool_actions[tool].setChecked(True)
        for owner, options in self._options.items():
            options.setVisible(owner is tool)
        self._canvas.set_tool(tool)
        self._canvas.setFocus()
        self.hint_changed.emit(tool.hint if self._document.segments else "")
        tool.activate()

    def _start_over(self) -> None:
        subject = self._document.subject
        for tool, action in self.tool_actions.items():
            action.setEnabled((subject.view if tool.needs_model else subject.picture) is not None)
        self.pick(pointing.Select)
