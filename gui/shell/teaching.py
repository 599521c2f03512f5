"""Joins the teaching of parts to the editor's tools, the tabs, the studies and borrowing."""

from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeySequence, QShortcut

from counterlens.core.networks.catalog import FEATURES, OUTLINER
from counterlens.core.project.document import Change
from counterlens.core.teaching.marks import unnamed_values
from counterlens.gui.editor import drawing
from counterlens.gui.editor.outlining import SmartOutline
from counterlens.gui.editor.pointing import Select
from counterlens.gui.parts.preview import Preview
from counterlens.gui.session.networks import with_networks
from counterlens.gui.shell.modes import PARTS
from counterlens.gui.widgets.controls import button, configure

if TYPE_CHECKING:
    from counterlens.gui.shell.window import MainWindow


class Teaching:
    def __init__(self, window: "MainWindow") -> None:
        self._window, self._document = window, window.workbench.document
        actions = self._actions = window.part_actions
        self._controller = actions.controller
        self._tool: type | None = None
        self._has_asked = False
        self.preview = Preview(window.canvas, self._controller)
        keys = [QKeySequence(Qt.Key.Key_Return), QKeySequence(Qt.Key.Key_Enter)]
        self._return = configure(QShortcut(window.canvas), context=Qt.ShortcutContext.WidgetShortcut, enabled=False)
        self._return.setKeys(keys)
        self._return.activated.connect(self._finish)
        window.modes.currentChanged.connect(self._follow_tab)
        window.toolbox.group.triggered.connect(lambda: QTimer.singleShot(0, window, self._remember_tool))
        window.part_bar.renaming_wanted.connect(self._controller.rename)
        window.welcome.teaching_wanted.connect(actions.teach.trigger)
        window.opener.parts_dropped.connect(self._controller.load)
        self._offer = button("Explain with Your Parts", actions.explain.trigger)
        window.question.add_offer(self._offer)
        self._controller.taught.connect(self._offer_parts)
        self._document.listen(Change.SEGMENTS, self._offer_parts)
        actions.course.started.connect(lambda: window.modes.setCurrentIndex(PARTS))
        actions.study_wanted.connect(window.studies.ask)
        actions.explanation_wanted.connect(self.explain)
        self._controller.picture_ready.connect(self._get_ready)
        borrowing = self._borrowing = window.attributes.changes.borrowing
        borrowing.parts_wanted.connect(self._lend_parts)
        borrowing.teaching_wanted.connect(actions.teach.trigger)
        self._controller.taught.connect(borrowing.forget_parts)

    def explain(self) -> None:
        self._window.modes.setCurrentIndex(0)
        self._controller.find_parts()
        self._window.workbench.then(self._window.explain)

    def _offer_parts(self) -> None:
        segments = self._document.segments
        self._offer.setVisible(bool(self._controller.learnt.parts and segments and not segments.names))

    def _lend_parts(self) -> None:
        """Parts that are still being recalled or learnt say so when they are ready."""
        controller = self._controller
        if controller.learnt.parts:
            controller.save(None, lambda file: self._borrowing.take_parts(file, controller.cover.pictures))
        else:
            self._borrowing.take_parts(None)

    def _follow_tab(self) -> None:
        teaches = self._window.modes.teaches
        if teaches != self._controller.is_teaching:
            self._controller.set_teaching(teaches)
            self._actions.course.look_through()
            self._return.setEnabled(teaches)
            self._get_ready()
        if teaches and not self._has_asked:  # Without the networks, teaching goes by brush and by colour.
            self._has_asked = True
            with_networks(self._window.workbench, [OUTLINER, FEATURES], self._get_ready)

    def _remember_tool(self) -> None:
        if self._controller.is_teaching and isinstance(tool := self._window.toolbox.current, drawing.DrawingTool):
            self._tool = type(tool)

    def _get_ready(self) -> None:
        """Each picture starts with the first part and the last tool, so that a click is all that it takes."""
        if self._controller.is_teaching and self._document.segments:
            palette = self._document.palette
            first = next(iter(list(palette.colours)[1:]), None)
            self._document.set_palette(replace(palette, active=first))
            self._document.select(())
            tool = self._tool or (SmartOutline if OUTLINER.is_ready else drawing.Brush)
            self._window.toolbox.pick(Select if unnamed_values(self._document.segments) else tool)
            if first is None:
                self._window.part_bar.new.setFocus()

    def _finish(self) -> None:
        """Return also closes a polygon."""
        if (tool := self._window.toolbox.current).points:
            tool.key(Qt.Key.Key_Return)
        else:
            self._actions.accept.trigger()
