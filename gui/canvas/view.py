"""The picture with its segments, to zoom, pan and draw on."""

import math
from collections.abc import Iterator

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
    QTransform,
)
from PySide6.QtWidgets import QGraphicsPathItem, QGraphicsView

from counterlens.core.images.geometry import Box, Size
from counterlens.core.images.picture import Picture
from counterlens.core.presentation.viewport import Borders, Marks, Overlay, changed_part, picture_view
from counterlens.core.project.document import Change, Document
from counterlens.core.segments.segment_map import SegmentMap
from counterlens.core.segments.shapes import Point
from counterlens.gui.canvas import overlay_styles as styles
from counterlens.gui.canvas.gesture import Gesture
from counterlens.gui.canvas.layer_item import LayerItem
from counterlens.gui.widgets.theme import Role, ThemeWatcher

UNSEEN = QColor(0, 0, 0, 130)
FEWEST_PIXELS_ACROSS = 4
PANS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}
LEFT = Qt.MouseButton.LeftButton


def as_rect(box: Box) -> QRectF:
    return QRectF(box.left, box.top, box.width, box.height)


class Canvas(pg.GraphicsView):
    """Only the visible part is rendered, so a large picture is as quick as a small one.

    The left button goes to `tool`. Any other button pans, and so does the left one while Space is held or
    the canvas is waiting.
    """

    hovered = Signal(object)
    teaching_changed = Signal(bool)

    def __init__(self, document: Document) -> None:
        self.tool: Gesture | None = None
        super().__init__(background=None)
        self.setAccessibleName("Picture with its segments")
        self.setMinimumSize(240, 200)
        self._document = document
        self._overlay: Overlay | None = None
        self._picture: Picture | None = None
        self._rendered: tuple[Box, Size] | None = None
        self.proposal: Marks | None = None
        self._show_outlines, self.is_teaching, self._tint = True, False, 0.0
        self._fitted = True
        self._space_held = self._waiting = False
        self._grip: Point | None = None
        self._provisional: tuple[int, ...] | None = None
        self.highlighted: styles.Pointed = None
        self.view = pg.ViewBox(lockAspect=True, invertY=True, enableMenu=False, defaultPadding=0.01)
        self.setCentralItem(self.view)
        self.picture_item, self.what_if_item = (pg.ImageItem(axisOrder="row-major") for _ in range(2))
        self.overlay_item = LayerItem()
        self._shade = QGraphicsPathItem()
        self._shade.setBrush(UNSEEN)
        self._shade.setPen(QPen(Qt.PenStyle.NoPen))
        for item in (self.picture_item, self.what_if_item, self.overlay_item, self._shade):
            self.view.addItem(item, ignoreBounds=True)
        # Several range changes in one turn of the event loop make one rendering.
        self._render_soon = QTimer(self, singleShot=True, interval=0)
        self._render_soon.timeout.connect(self._render)
        self.view.sigRangeChanged.connect(self._render_soon.start)
        self.view.sigRangeChangedManually.connect(self._leave_fit)
        self.view.sigResized.connect(self._keep_fit)
        ThemeWatcher(self, lambda: self.setBackground(self.palette().color(Role.AlternateBase)))
        document.listen(Change.PICTURE, self.fit)
        document.listen(Change.PICTURE, self._render_picture)
        document.listen(Change.PICTURE | Change.SCORES, self.shade_unseen)
        document.listen(Change.WHAT_IF, self._show_what_if)
        document.listen(Change.SEGMENTS | Change.SELECTION | Change.RESULT | Change.WHAT_IF, self._colour)

    @property
    def to_screen(self) -> QTransform:
        return self.view.childGroup.deviceTransform(self.viewportTransform())

    @property
    def screen_pixel(self) -> float:
        """How many of the picture's pixels one of the screen's spans."""
        return self.view.viewRect().width() / max(self.view.width(), 1)

    @property
    def is_zoomed_in(self) -> bool:
        """Whether some of the picture is out of view. Otherwise the arrow keys are left to the window."""
        picture, visible = self._document.subject.picture, self.visible_part()
        return bool(picture and not self._fitted and not (visible and visible[0] == picture.box))

    def set_tool(self, tool: Gesture) -> None:
        self.tool = tool
        self._hover(None)
        self._show_cursor()
        self.shade_unseen()
        self._colour()
        self.viewport().update()

    def set_waiting(self, waiting: bool) -> None:
        """Take no strokes while another picture is on its way."""
        self._waiting = waiting
        self._show_cursor()

    def fit(self) -> None:
        if picture := self._document.subject.picture:
            self.view.setLimits(minXRange=min(FEWEST_PIXELS_ACROSS, picture.size.width))
            self.look_at(picture.box)
            self._fitted = True

    def look_at(self, box: Box) -> None:
        self._leave_fit()
        self.view.setRange(as_rect(box))

    def zoom(self, factor: float) -> None:
        self._leave_fit()
        self.view.scaleBy((1 / factor, 1 / factor))

    def pan(self, across: float, down: float) -> None:
        self._leave_fit()
        self.view.translateBy((across, down))

    def set_outlines_shown(self, shown: bool) -> None:
        self._show_outlines = shown
        self._colour()

    def set_teaching(self, teaching: bool) -> None:
        """Automatic segments are hidden while parts are taught."""
        if teaching != self.is_teaching:
            self.is_teaching = teaching
            self._colour()
            self.teaching_changed.emit(teaching)

    def set_tint(self, opacity: float) -> None:
        self._tint = opacity
        self._colour()

    def highlight(self, segment_id: styles.Pointed) -> None:
        if segment_id != self.highlighted:
            self.highlighted = segment_id
            self._colour()

    def show_provisional(self, segments: tuple[int, ...] | None) -> None:
        """Mark a running search's best set, in place of the last result. None goes back to that result."""
        if segments != self._provisional:
            self._provisional = segments
            self._colour()

    def show_proposal(self, marks: Marks | None) -> None:
        if marks != self.proposal:
            self.proposal = marks
            self._colour()

    def shade_unseen(self) -> None:
        picture, view = self._document.subject.picture, self._document.subject.view
        path = QPainterPath()
        if picture and view and not (self.tool and self.tool.hides_segments):
            path.addRect(as_rect(picture.box))
            path.addRect(as_rect(view.crop))
        self._shade.setPath(path)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != LEFT or self._space_held or self._waiting:
            self._grip = self._point(event)
        elif self.tool:
            self.tool.press(self._point(event), event.modifiers())
        self.viewport().update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if not (self.tool and event.button() == LEFT and self.tool.double_click()):
            self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point, segments = self._point(event), self._document.segments
        if self._grip:
            self.pan(self._grip.x - point.x, self._grip.y - point.y)
        elif self.tool and segments:
            self.tool.move(point)
            self._hover(segments.ids.at(*point) if self.tool.points_at_segments else None)
            self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._grip = None
        if self.tool and event.button() == LEFT:
            self.tool.release()
        self.viewport().update()

    def leaveEvent(self, event: QEvent) -> None:
        QGraphicsView.leaveEvent(self, event)
        self._hover(None)
        self.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (direction := PANS.get(Qt.Key(event.key()))) and self.is_zoomed_in:
            self.pan(*(sign * self.view.viewRect().width() / 10 for sign in direction))
        elif event.key() == Qt.Key.Key_Space:
            self._hold_space(True)
        elif self.tool and self.tool.key(Qt.Key(event.key())):
            self.viewport().update()
        else:
            event.ignore()

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and not event.isAutoRepeat():
            self._hold_space(False)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self._hold_space(False)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.tool:
            with QPainter(self.viewport()) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                self.tool.paint(painter)

    def _point(self, event: QMouseEvent) -> Point:
        at: QPointF = self.to_screen.inverted()[0].map(event.position())
        return Point(at.x(), at.y())

    def _hold_space(self, held: bool) -> None:
        self._space_held = held
        self._show_cursor()

    def _show_cursor(self) -> None:
        if self._waiting:
            self.viewport().setCursor(Qt.CursorShape.BusyCursor)
        elif self.tool:
            self.viewport().setCursor(Qt.CursorShape.OpenHandCursor if self._space_held else self.tool.cursor)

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

    def visible_part(self) -> tuple[Box, Size] | None:
        """The part of the picture in view, and its size in the display's pixels."""
        picture, shown = self._document.subject.picture, self.view.viewRect()
        scale = self.devicePixelRatio() / self.screen_pixel
        if picture is None or not math.isfinite(scale):
            return None
        box = Box(shown.left(), shown.top(), shown.right(), shown.bottom()).within(picture.box)
        return (box, box.scaled_size(scale)) if box.area else None

    def _render(self) -> None:
        self._render_picture()
        self._colour()

    def _render_picture(self) -> None:
        visible, picture = self.visible_part(), self._document.subject.picture
        if picture is self._picture and visible == self._rendered:
            return
        self._overlay, self._picture, self._rendered = None, picture, visible
        if visible and picture:
            pixels = picture_view(picture, *visible, self.devicePixelRatio())
            self.picture_item.setImage(pixels, autoLevels=False, rect=as_rect(visible[0]))
            self._overlay = Overlay(picture.box, *visible, self.devicePixelRatio())

    def _show_what_if(self) -> None:
        what_if, explainer = self._document.what_if, self._document.explainer
        self.what_if_item.setVisible(what_if is not None)
        if what_if and explainer and (crop := explainer.scene.crop):
            pixels = changed_part(what_if.picture, explainer.scene.mask(what_if.segments))
            self.what_if_item.setImage(pixels, autoLevels=False, rect=as_rect(crop))

    def _colour(self) -> None:
        segments, overlay = self._document.segments, self._overlay
        self.overlay_item.setVisible(bool(segments and overlay and not (self.tool and self.tool.hides_segments)))
        if segments and overlay and self.overlay_item.isVisible():
            self.overlay_item.show_layer(overlay.drawn(list(self._steps(segments)), self._tint), as_rect(overlay.box))

    def _steps(self, segments: SegmentMap) -> Iterator[Marks | Borders]:
        """From the bottom up, which is also from what seldom changes to what often does."""
        answer = styles.answer(self._document, self._provisional)
        if self._show_outlines:
            if not self.is_teaching:
                yield Borders(segments.ids, styles.FAINTER if answer[0] else styles.FAINT)
            if self.proposal and self.proposal.ids.size == segments.size:
                yield self.proposal
            yield from styles.drawn_marks(segments)
        pointed = (self.highlighted,) if isinstance(self.highlighted, int) else self.highlighted or ()
        for ids, style in (answer, (self._document.selection, styles.SELECTED), (pointed, styles.POINTED_AT)):
            if ids:
                yield Marks(segments.ids, ((ids, style),))
