"""The row of tools above the canvas."""

from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMenu, QSlider, QToolBar, QToolButton

from counterlens.core.project.document import Change
from counterlens.gui.canvas.view import Canvas
from counterlens.gui.editor import drawing, pointing
from counterlens.gui.editor.outlining import SmartOutline
from counterlens.gui.editor.tiles import Tiles
from counterlens.gui.editor.tool import Tool
from counterlens.gui.session.workbench import Workbench
from counterlens.gui.widgets.controls import configure, label
from counterlens.gui.widgets.theme import Role, set_icon

SHAPES = (drawing.Lasso, drawing.Polygon, drawing.Rectangle, drawing.Wand, drawing.Split)
MOST_TINT = 80
TINT_TIP = "How strongly marked segments are tinted. At the far left, the picture has its true colours"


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
        self.group = QActionGroup(self)
        self.tool_actions: dict[Tool, QAction] = {}
        self._shared_buttons: dict[Tool, QToolButton] = {}
        for tool in (
            self.current,
            *(kind(canvas, workbench) for kind in (SmartOutline, drawing.Brush, drawing.Eraser)),
        ):
            self.addAction(self._action(tool))
        self._share_button([kind(canvas, workbench) for kind in SHAPES])
        self.addAction(self._action(self.what_if))
        self._share_button([pointing.Crop(canvas, workbench), self.tiles, pointing.PickBackground(canvas, workbench)])
        self._options = {tool: self.addWidget(tool.options) for tool in self.tool_actions if tool.options}
        self.addSeparator()
        self.tint = configure(QSlider(Qt.Orientation.Horizontal), maximum=MOST_TINT, singleStep=5, maximumWidth=56)
        configure(self.tint, minimumWidth=56, accessibleName="Tint of marked segments", toolTip=TINT_TIP)
        self.addWidget(configure(label("Tint ", role=Role.PlaceholderText), wordWrap=False, toolTip=TINT_TIP))
        self.addWidget(self.tint)
        self.tint.valueChanged.connect(lambda percent: canvas.set_tint(percent / 100))
        self.tint.setValue(int(kept) if (kept := workbench.preferences.text("tint")).isdecimal() else 0)
        self.tint.valueChanged.connect(partial(workbench.preferences.set, "tint"))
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

    def _share_button(self, tools: list[Tool]) -> None:
        """It shows the one that was used last, and its arrow lists them all."""
        button = configure(QToolButton(), autoRaise=True, iconSize=self.iconSize(), focusPolicy=Qt.FocusPolicy.NoFocus)
        button.setPopupMode(QToolButton.ToolButtonPopupMode.MenuButtonPopup)
        button.setMenu(menu := QMenu(button))
        menu.addActions([self._action(tool) for tool in tools])
        button.setDefaultAction(menu.actions()[0])
        self._shared_buttons |= dict.fromkeys(tools, button)
        self.addWidget(button)

    def _action(self, tool: Tool) -> QAction:
        action = self.tool_actions[tool] = self.group.addAction(tool.title)
        configure(action, checkable=True, toolTip=f"<b>{tool.title}</b> ({tool.shortcut})<br>{tool.hint}")
        action.setShortcut(tool.shortcut)
        set_icon(action, tool.icon)
        action.triggered.connect(lambda: self._use(tool))
        if isinstance(tool, SmartOutline):
            self.group.addAction(tool.step)  # So that it stands in the menu, and in the list of shortcuts.
        return action

    def _use(self, tool: Tool) -> None:
        self.current.abandon()
        self.current = tool
        self.tool_actions[tool].setChecked(True)
        if button := self._shared_buttons.get(tool):
            button.setDefaultAction(self.tool_actions[tool])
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
