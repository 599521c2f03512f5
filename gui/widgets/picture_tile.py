"""A square picture with a caption."""

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from counterlens.core.arrays import Pixels
from counterlens.core.presentation.marking import picture_of
from counterlens.core.results.result import Still
from counterlens.gui.widgets.controls import as_tooltip
from counterlens.gui.widgets.images import to_image
from counterlens.gui.widgets.theme import Role


class PictureTile(QWidget):
    def __init__(self, caption_lines: int = 2) -> None:
        super().__init__(minimumSize=QSize(90, 110))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.image = QImage()
        self.captions: tuple[str, ...] = ()
        self._caption_lines = caption_lines

    def show_picture(self, pixels: Pixels, *captions: str) -> None:
        self.image, self.captions = to_image(pixels), captions
        self.setAccessibleName(", ".join(captions))
        self.setToolTip(as_tooltip(", ".join(captions)) if captions else "")
        self.update()

    def show_still(self, still: Still) -> None:
        self.show_picture(picture_of(still), *still.captions)
        if still.remark:
            self.setToolTip(as_tooltip(still.remark))

    def clear(self) -> None:
        self.image, self.captions = QImage(), ()
        self.update()

    def paintEvent(self, _event: QPaintEvent) -> None:
        metrics = self.fontMetrics()
        room = QSize(self.width(), self.height() - self._caption_lines * (metrics.height() + 1))
        size = self.image.size().scaled(room, Qt.AspectRatioMode.KeepAspectRatio)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(QRectF((self.width() - size.width()) // 2, 0, size.width(), size.height()), self.image)
            for index, caption in enumerate(self.captions):
                line = QRectF(0, size.height() + 2 + index * metrics.height(), self.width(), metrics.height())
                painter.setPen(self.palette().color(Role.PlaceholderText if index else Role.WindowText))
                painter.drawText(line, Qt.AlignmentFlag.AlignHCenter, self.fitted(caption))

    def fitted(self, caption: str) -> str:
        """A long name gives way before the score that follows it, and a file's name keeps both its ends."""
        metrics, (name, space, last) = self.fontMetrics(), caption.rpartition(" ")
        if metrics.horizontalAdvance(caption) <= self.width():
            return caption
        if space and (room := self.width() - metrics.horizontalAdvance(f" {last}")) > self.width() // 2:
            return f"{metrics.elidedText(name, Qt.TextElideMode.ElideRight, room)} {last}"
        return metrics.elidedText(caption, Qt.TextElideMode.ElideMiddle, self.width())
