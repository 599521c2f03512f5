"""What floats over the stage: the captions, and the edge of the wipe."""

from PySide6.QtCore import QPoint, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QFont, QFontMetrics, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractSlider, QWidget

from counterlens.core.presentation.exhibit import Caption
from counterlens.gui.widgets.controls import configure
from counterlens.gui.widgets.theme import Role

PADDING, KNOB = 8, 26


class Card(QWidget):
    """A rounded ground, on which text can be read over any picture."""

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(self.palette().window())
            painter.drawRoundedRect(self.rect(), 6, 6)


class CaptionCard(Card):
    """The title and the scores, with any remark below. A long name gives way before the score that follows it."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.caption, self._warns = Caption(""), False
        self._bold = QFont(self.font())
        self._bold.setBold(True)
        self.hide()

    def show_caption(self, caption: Caption | None, *, warns: bool = False) -> None:
        self.caption, self._warns = caption or Caption(""), warns
        self.setAccessibleName(", ".join(filter(None, self.caption)))
        self.setVisible(caption is not None)
        self.update()

    def sizeHint(self) -> QSize:
        metrics, (_, scores, remark) = self.fontMetrics(), self.caption
        first = self._title_width + (PADDING + metrics.horizontalAdvance(scores)) * bool(scores)
        width = max(first, metrics.horizontalAdvance(remark)) + 2 * PADDING + 2
        return QSize(width, metrics.height() * (1 + bool(remark)) + PADDING)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        metrics, (title, scores, remark), middle = self.fontMetrics(), self.caption, Qt.TextElideMode.ElideMiddle
        width, start = self.width() - 2 * PADDING, QPoint(PADDING, PADDING // 2 + metrics.ascent())
        room = width - min(metrics.horizontalAdvance(scores) + PADDING, width // 2) * bool(scores)
        indent = min(self._title_width, room) + PADDING
        with QPainter(self) as painter:
            painter.drawText(start + QPoint(indent, 0), metrics.elidedText(scores, middle, width - indent))
            painter.setPen(self.palette().color(Role.BrightText if self._warns else Role.PlaceholderText))
            painter.drawText(start + QPoint(0, metrics.height()), metrics.elidedText(remark, middle, width))
            painter.setPen(self.palette().color(Role.BrightText if self._warns else Role.WindowText))
            painter.setFont(self._bold)
            painter.drawText(start, QFontMetrics(self._bold).elidedText(title, middle, room))

    @property
    def _title_width(self) -> int:
        return QFontMetrics(self._bold).horizontalAdvance(self.caption.title)


class WipeEdge(QAbstractSlider):
    """Its value is how far across its parent it lies. It can be dragged, and takes the arrow keys."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        configure(self, minimum=20, maximum=980, value=500, singleStep=20, pageStep=100)
        configure(self, accessibleName="Edge of the wipe", toolTip="Drag to wipe between the two pictures")
        self.setOrientation(Qt.Orientation.Horizontal)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.SplitHCursor)
        self.setFixedWidth(KNOB + 2)
        self.hide()

    @property
    def share(self) -> float:
        return self.value() / 1000

    def mousePressEvent(self, event: QMouseEvent) -> None:
        event.accept()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if parent := self.parentWidget():
            self.setValue(round(1000 * self.mapToParent(event.position()).x() / parent.width()))

    def paintEvent(self, _event: QPaintEvent) -> None:
        palette, centre = self.palette(), QRectF(self.rect()).center()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(QRectF(centre.x() - 1, 0, 2, self.height()), palette.window())
            painter.setBrush(palette.window())
            painter.setPen(QPen(palette.highlight() if self.hasFocus() else palette.placeholderText(), 1.5))
            painter.drawEllipse(centre, KNOB / 2, KNOB / 2)
            for side in (-1, 1):
                painter.drawPolyline([centre + QPointF(side * x, y) for x, y in ((3, -4), (7, 0), (3, 4))])
