"""Between Qt's images and the arrays of `core`."""

import numpy as np
from PySide6.QtCore import QBuffer, Qt
from PySide6.QtGui import QColor, QIcon, QImage, QImageWriter, QPainter, QPixmap

from counterlens.core import Picture, Size
from counterlens.core.arrays import Pixels
from counterlens.core.images.header import check_size


def to_image(pixels: Pixels) -> QImage:
    height, width = pixels.shape[:2]
    return QImage(pixels.tobytes(), width, height, 3 * width, QImage.Format.Format_RGB888).copy()


def to_picture(image: QImage, name: str) -> Picture:
    """Clear parts go on white, as they do for a file, and the same limit holds."""
    check_size(name, Size(image.width(), image.height()))
    opaque = QImage(image.size(), QImage.Format.Format_RGBX8888)
    opaque.fill(Qt.GlobalColor.white)
    with QPainter(opaque) as painter:
        painter.drawImage(opaque.rect(), image)
    pixels = np.frombuffer(opaque.constBits(), np.uint8).reshape(image.height(), image.width(), 4)
    return Picture(pixels[..., :3].copy(), name)


def to_png(image: QImage) -> bytes:
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(image)
    return bytes(buffer.data().data())


def swatch(colour: tuple[int, int, int]) -> QIcon:
    pixmap = QPixmap(16, 16)
    pixmap.fill(QColor(*colour))
    return QIcon(pixmap)
