"""Class scores as labelled bars."""

from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QWidget

from counterlens.core.documents.wording import percent
from counterlens.gui.theme import Role

BAR_HEIGHT, GAP = 5, 4


class Bar(NamedTuple):
    """`length` may glide between two scores, while `probability` is always one that the model gave."""

    label: str
    probability: float
    length: float
    colour: str


class ClassBars(QWidget):
    clicked = Signal(int)

    def __init__(self, name: str) -> None:
        super().__init__(accessibleName=name)
        self.bars: list[Bar] = []

    @property
    def row_height(self) -> int:
        return self.fontMetrics().height() + BAR_HEIGHT + GAP

    def show_bars(self, bars: list[Bar]) -> None:
        self.bars = bars
        self.setFixedHeight(len(bars) * self.row_height)
        self.setAccessibleDescription(", ".join(f"{bar.label} {percent(bar.probability)}" for bar in bars))
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit(int(event.position().y() // self.row_height))

    def paintEvent(self, _event: QPaintEvent) -> None:
        metrics, width = self.fontMetrics(), self.width()
        with QPainter(self) as painter:
            painter.setPen(self.palette().color(QPalette.ColorGroup.Active, Role.WindowText))
            for index, bar in enumerate(self.bars):
                line = QRectF(0, index * self.row_height, width, metrics.height())
                score = percent(bar.probability)
                room = width - metrics.horizontalAdvance(score) - 2 * GAP
                name = metrics.elidedText(bar.label, Qt.TextElideMode.ElideRight, room)
                painter.drawText(line, Qt.AlignmentFlag.AlignLeft, name)
                painter.drawText(line, Qt.AlignmentFlag.AlignRight, score)
                painter.fillRect(QRectF(0, line.bottom(), width, BAR_HEIGHT), self.palette().alternateBase())
                painter.fillRect(QRectF(0, line.bottom(), width * bar.length, BAR_HEIGHT), QColor(bar.colour))
