"""The proposed parts on the canvas, beneath what the user has drawn."""

import pyqtgraph as pg
from PySide6.QtCore import QObject, QTimer

from counterlens.core.project.document import Change
from counterlens.core.teaching.review import drawn_parts
from counterlens.gui.canvas.view import Canvas, as_rect
from counterlens.gui.parts.controller import PartsController

THICKNESS = 2


class Preview(QObject):
    def __init__(self, canvas: Canvas, controller: PartsController) -> None:
        super().__init__(canvas)
        self._canvas, self._controller = canvas, controller
        self.item = pg.ImageItem(axisOrder="row-major")
        canvas.view.addItem(self.item, ignoreBounds=True)
        self.item.stackBefore(canvas.overlay_item)
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._render)
        for changed in (canvas.view.sigRangeChanged, controller.changed):
            changed.connect(lambda *_: self._soon.start())
        controller.changed.connect(lambda: canvas.set_teaching(controller.is_teaching))
        controller.workbench.document.listen(Change.PALETTE | Change.SEGMENTS, self._soon.start)

    def _render(self) -> None:
        controller, visible = (
            self._controller,
            self._canvas.visible_part(round(THICKNESS * self._canvas.devicePixelRatio())),
        )
        proposal = controller.proposal if controller.is_teaching else None
        self.item.setVisible(bool(proposal and visible))
        if proposal and visible:
            document = controller.workbench.document
            pixels = drawn_parts(proposal.mask, document.palette, *visible, beneath=document.segments)
            self.item.setImage(pixels, autoLevels=False, rect=as_rect(visible[0]))
