"""Outlines, laid over a picture in a view."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPixmap, QTransform
from PySide6.QtWidgets import QGraphicsPixmapItem

from counterlens.core.presentation.outlines import Layer


class LayerItem(QGraphicsPixmapItem):
    """pyqtgraph's own item cannot take colours that are multiplied by their opacity."""

    def __init__(self) -> None:
        super().__init__()
        self.setShapeMode(QGraphicsPixmapItem.ShapeMode.BoundingRectShape)
        self.image: Layer = np.zeros((1, 1, 4), np.uint8)

    def show_layer(self, layer: Layer, rect: QRectF) -> None:
        if layer is not self.image:
            self.image, (height, width) = layer, layer.shape[:2]
            self.setPixmap(QPixmap(QImage(layer.data, width, height, QImage.Format.Format_RGBA8888_Premultiplied)))
            self.setTransform(QTransform(rect.width() / width, 0, 0, rect.height() / height, rect.x(), rect.y()))
