"""The picture with its segments, to zoom and pan."""

import math

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainterPath, QPen
from PySide6.QtWidgets import QGraphicsPathItem

from counterlens.core.documents.colours import CYAN, YELLOW
from counterlens.core.documents.document import Change, Document
from counterlens.core.documents.viewport import Overlay, Style, picture_view
from counterlens.core.images.geometry import Box
from counterlens.gui.theme import Role, ThemeWatcher

OUTLINED = Style(before_border="#ffffff90", after_border="#00000060")
EVIDENCE = Style(f"{CYAN}48", CYAN, CYAN)
CLOSEST = Style("#ffffff50", "#ffffffff", "#ffffffff")
HOVERED = Style(f"{YELLOW}60", YELLOW, YELLOW)
UNSEEN = QColor(0, 0, 0, 130)
FEWEST_PIXELS_ACROSS = 4
PANS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}


def as_rect(box: Box) -> QRectF:
    return QRectF(box.left, box.top, box.width, box.height)


class Canvas(pg.GraphicsView):
    """Only the visible part is rendered, so a large picture is as quick as a small one."""

    hovered = Signal(object)

    def __init__(self, document: Document) -> None:
        super().__init__(background=None)
        self.setAccessibleName("Picture with its segments")
        self.setMinimumSize(240, 200)
        self._document = document
        self._overlay: Overlay | None = None
        self._show_outlines = True
        self._fitted = True
        self._provisional: tuple[int, ...] | None = None
        self.highlighted: int | None = None
        self.view = pg.ViewBox(lockAspect=True, invertY=True, enableMenu=False, defaultPadding=0.01)
        self.setCentralItem(self.view)
        self.picture_item, self.overlay_item = (pg.ImageItem(axisOrder="row-major") for _ in range(2))
        self._shade = QGraphicsPathItem()
        self._shade.setBrush(UNSEEN)
        self._shade.setPen(QPen(Qt.PenStyle.NoPen))
        self._shade.setToolTip("The model does not see the shaded part")
        for item in (self.picture_item, self.overlay_item, self._shade):
            self.view.addItem(item, ignoreBounds=True)
        # Several range changes in one turn of the event loop make one rendering.
        self._render_soon = QTimer(self, singleShot=True, interval=0)
        self._render_soon.timeout.connect(self._render)
        self.view.sigRangeChanged.connect(self._render_soon.start)
        self.view.sigRangeChangedManually.connect(self._leave_fit)
        self.view.sigResized.connect(self._keep_fit)
        ThemeWatcher(self, lambda: self.setBackground(self.palette().color(Role.AlternateBase)))
        document.listen(Change.PICTURE, self.fit)
        document.listen(Change.SCORES, self._shade_unseen)
        document.listen(Change.SEGMENTS, self._render)
        document.listen(Change.RESULT, self._colour)

    def fit(self) -> None:
        if picture := self._document.subject.picture:
            self._fitted = True
            self.view.setLimits(minXRange=min(FEWEST_PIXELS_ACROSS, picture.size.width))
            self.view.setRange(as_rect(picture.box))

    def zoom(self, factor: float) -> None:
        self._leave_fit()
        self.view.scaleBy((1 / factor, 1 / factor))

    def set_outlines_shown(self, shown: bool) -> None:
        self._show_outlines = shown
        self._colour()

    def highlight(self, segment_id: int | None) -> None:
        if segment_id != self.highlighted:
            self.highlighted = segment_id
            self._colour()

    def show_provisional(self, segments: tuple[int, ...] | None) -> None:
        """Mark a running search's best set, in place of the last result. None goes back to that result."""
        if segments != self._provisional:
            self._provisional = segments
            self._colour()

    def to_picture(self, position: QPointF) -> QPointF:
        return self.view.mapSceneToView(self.viewportTransform().inverted()[0].map(position))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        picture, segments = self._document.subject.picture, self._document.subject.segments
        point = self.to_picture(event.position())
        inside = picture and 0 <= point.x() < picture.size.width and 0 <= point.y() < picture.size.height
        self._hover(segments.at(point.x(), point.y()) if segments and inside else None)

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self._hover(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if direction := PANS.get(Qt.Key(event.key())):
            self._leave_fit()
            self.view.translateBy([sign * self.view.viewRect().width() / 10 for sign in direction])
        else:
            event.ignore()

    def _hover(self, segment_id: int | None) -> None:
        if segment_id != self.highlighted:
            self.highlight(segment_id)
            self.hovered.emit(segment_id)

    def _leave_fit(self) -> None:
        self._fitted = False

    def _keep_fit(self) -> None:
        if self._fitted:
            self.fit()
        self._render_soon.start()

    def _shade_unseen(self) -> None:
        picture, sight = self._document.subject.picture, self._document.subject.sight
        path = QPainterPath()
        if picture and sight:
            path.addRect(as_rect(picture.box))
            path.addRect(as_rect(sight.crop))
        self._shade.setPath(path)

    def _render(self) -> None:
        picture, segments = self._document.subject.picture, self._document.subject.segments
        if picture is None or segments is None:
            return
        shown = self.view.viewRect()
        box = Box(shown.left(), shown.top(), shown.right(), shown.bottom()).within(picture.box)
        scale = self.view.width() * self.devicePixelRatio() / shown.width()
        if not (box.area and math.isfinite(scale)):
            return
        size = box.scaled_size(scale)
        self.picture_item.setImage(picture_view(picture, box, size), autoLevels=False, rect=as_rect(box))
        self._overlay = Overlay(segments.sample(box, size))
        self._colour()
        self.overlay_item.setRect(as_rect(box))

    def _colour(self) -> None:
        if self._overlay is None:
            return
        explanation = self._document.explanation
        styles = []
        if self._provisional is not None:
            styles.append((self._provisional, CLOSEST))
        elif explanation and self._document.is_current:
            styles.append((explanation.segments, EVIDENCE if explanation.found else CLOSEST))
        if self.highlighted is not None:
            styles.append(((self.highlighted,), HOVERED))
        default = OUTLINED if self._show_outlines else Style()
        self.overlay_item.setImage(self._overlay.coloured(default, styles), autoLevels=False)
