"""The proposed parts on the canvas, dashed, around what the user has drawn."""

from PySide6.QtCore import QObject, QTimer

from counterlens.core.presentation.outlines import part_style
from counterlens.core.presentation.viewport import Marks
from counterlens.core.project.document import Change
from counterlens.core.segments.runs import NOTHING
from counterlens.core.teaching.review import part_colours
from counterlens.gui.canvas.view import Canvas
from counterlens.gui.parts.controller import PartsController


class Preview(QObject):
    def __init__(self, canvas: Canvas, controller: PartsController) -> None:
        super().__init__(canvas)
        self._canvas, self._controller = canvas, controller
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._show)
        controller.changed.connect(self._soon.start)
        controller.changed.connect(lambda: canvas.set_teaching(controller.is_teaching))
        controller.workbench.document.listen(Change.PALETTE | Change.SEGMENTS, self._soon.start)

    def _show(self) -> None:
        document, proposal = self._controller.workbench.document, self._controller.proposal
        segments, marks = document.segments, None
        if self._controller.is_teaching and proposal and segments and segments.size == proposal.mask.layer.size:
            free = proposal.mask.layer.within(segments.drawn_layer().shape_of([NOTHING]))
            colours = part_colours(proposal.mask, document.palette)
            marks = Marks(free, tuple((ids, part_style(colour, is_dashed=True)) for colour, ids in colours.items()))
        self._canvas.show_proposal(marks)
