"""A picture beside the canvas or over it, which zooms and pans with it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import (
    QImage,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QRegion,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QWidget

from counterlens.core.images.geometry import Box
from counterlens.core.presentation.exhibit import paled
from counterlens.core.presentation.viewport import BLOCKY, Marks, Overlay
from counterlens.core.project.document import Document
from counterlens.gui.canvas.overlay_styles import EVIDENCE
from counterlens.gui.canvas.view import UNSEEN, Canvas, as_rect
from counterlens.gui.widgets.theme import Role

FORMATS = {3: QImage.Format.Format_RGB888, 4: QImage.Format.Format_RGBA8888}
SHARP_FROM = 1.5
VEIL = 170


class Layer(NamedTuple):
    """`pixels` lie on the open picture's `crop`. If they are RGBA, that picture shows through, perhaps `pale`.

    With no `crop`, they just fill the pane. `sharp` ones are not smoothed, and `veiled` ones are out of date.
    """

    pixels: NDArray[np.uint8]
    crop: Box | None
    sharp: bool = False
    veiled: bool = False
    pale: bool = False
    outlined: tuple[int, ...] = ()


class Pane(QWidget):
    """It draws in the canvas's coordinates, less the `cut` that is missing on its left."""

    def __init__(self, canvas: Canvas, document: Document, parent: QWidget) -> None:
        super().__init__(parent)
        self._canvas, self._document = canvas, document
        self.layer: Layer | None = None
        self.cut = 0
        self._image = QImage()
        self._backdrop: tuple[object, bool, QImage] = (None, False, QImage())
        self._grip: QPointF | None = None
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        for moved in (canvas.view.sigRangeChanged, canvas.picture_item.sigImageChanged):
            moved.connect(lambda *_: self.update())
        self.hide()

    def show_layer(self, layer: Layer | None) -> None:
        self.layer = layer
        if layer:
            self._image = _as_image(layer.pixels)
        else:
            self._backdrop = (None, False, QImage())
        self.setVisible(layer is not None)
        self.update()

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), ground := self.palette().color(Role.AlternateBase))
            if not (layer := self.layer):
                return
            self._canvas.view.prepareForPaint()  # It updates its transform only when it is painted itself.
            painter.translate(-self.cut, 0)
            place = self._canvas.to_screen.mapRect(as_rect(layer.crop)) if layer.crop else self._fitted()
            if layer.pixels.shape[2] == 4:
                self._paint_picture(painter, place, pale=layer.pale)
            zoom = place.width() / self._image.width()
            is_close = layer.crop and self._canvas.screen_pixel * BLOCKY <= 1  # The canvas shows its pixels too.
            if not (zoom > SHARP_FROM if layer.sharp else is_close):
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(place, self._image)
            if layer.outlined:
                self._paint_outline(painter, layer.outlined)
            if layer.veiled:
                ground.setAlpha(VEIL)
                painter.fillRect(place, ground)

    def wheelEvent(self, event: QWheelEvent) -> None:
        canvas, at = self._canvas.viewport(), event.position() + QPointF(self.cut, 0)
        turn = (event.pixelDelta(), event.angleDelta(), event.buttons(), event.modifiers(), event.phase())
        QApplication.sendEvent(canvas, QWheelEvent(at, canvas.mapToGlobal(at), *turn, event.inverted()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grip = event.position()
        self._canvas.setFocus()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grip is not None:
            way, self._grip = (self._grip - event.position()) * self._canvas.screen_pixel, event.position()
            self._canvas.pan(way.x(), way.y())

    def _fitted(self) -> QRectF:
        room = QRectF(0, 0, self.cut + self.width(), self.height())
        size = self._image.size().toSizeF().scaled(room.size() * 0.98, Qt.AspectRatioMode.KeepAspectRatio)
        return QRectF(room.center() - QPointF(size.width(), size.height()) / 2, size)

    def _paint_picture(self, painter: QPainter, seen: QRectF, *, pale: bool) -> None:
        """The canvas's own rendering of it. What the model does not see is shaded, as it is there."""
        item = self._canvas.picture_item
        if item.image is None:
            return
        if self._backdrop[0] is not item.image or self._backdrop[1] != pale:
            self._backdrop = item.image, pale, _as_image(paled(item.image) if pale else item.image)
        place = self._canvas.to_screen.mapRect(item.mapRectToParent(item.boundingRect()))
        painter.drawImage(place, self._backdrop[2])
        painter.save()
        painter.setClipRegion(QRegion(place.toRect()) - QRegion(seen.intersected(place).toRect()))
        painter.fillRect(place, UNSEEN)
        painter.restore()

    def _paint_outline(self, painter: QPainter, outlined: tuple[int, ...]) -> None:
        picture, segments, visible = (
            self._document.subject.picture,
            self._document.segments,
            self._canvas.visible_part(),
        )
        if picture and segments and visible:
            overlay = Overlay(picture.box, *visible, self.devicePixelRatio())
            lines = overlay.drawn([Marks(segments.ids, ((outlined, EVIDENCE),))])
            image = QImage(lines.data, lines.shape[1], len(lines), QImage.Format.Format_RGBA8888_Premultiplied)
            painter.drawImage(self._canvas.to_screen.mapRect(as_rect(overlay.box)), image)


def _as_image(pixels: NDArray[np.uint8]) -> QImage:
    height, width, channels = pixels.shape
    pixels = np.ascontiguousarray(pixels)
    image = QImage(pixels.data, width, height, channels * width, FORMATS[channels])
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)  # A copy, and the quickest to draw.
