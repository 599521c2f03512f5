"""Class scores as labelled bars."""

from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QWidget

from counterlens.core.models.classifier import Prediction
from counterlens.core.presentation.colours import BLUE, ORANGE, SKY
from counterlens.gui.widgets.theme import Role

BAR_HEIGHT, GAP = 5, 4


class Bar(NamedTuple):
    """`score` is the `probability` as it is shown, and `mark` is the length at which the class's threshold lies."""

    label: str
    probability: float
    length: float
    colour: str
    score: str
    mark: float | None

    @classmethod
    def of(cls, prediction: Prediction, colour: str) -> "Bar":
        length = prediction.bar_length()
        mark = None if prediction.threshold is None else prediction.bar_length(prediction.threshold)
        return cls(prediction.label, prediction.probability, length, colour, prediction.text, mark)


def ranking_bars(ranking: list[Prediction], first: int | None = None) -> list[Bar]:
    """`first` is the original's class, if `ranking` is of a changed picture. A raw score makes just one bar."""
    shown = ranking[:1] if ranking and ranking[0].is_raw else ranking
    first = shown[0].index if shown and first is None else first
    faint = f"#80{SKY[1:]}"  # Half clear, so that it is weaker than the top class's bar in either theme.
    return [Bar.of(each, BLUE if each.index == first else faint if rank else ORANGE) for rank, each in enumerate(shown)]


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
        self.setAccessibleDescription(", ".join(f"{bar.label} {bar.score}" for bar in bars))
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit(int(event.position().y() // self.row_height))

    def paintEvent(self, _event: QPaintEvent) -> None:
        metrics, width = self.fontMetrics(), self.width()
        with QPainter(self) as painter:
            painter.setPen(self.palette().color(QPalette.ColorGroup.Active, Role.WindowText))
            for index, bar in enumerate(self.bars):
                line = QRectF(0, index * self.row_height, width, metrics.height())
                score = bar.score
                room = width - metrics.horizontalAdvance(score) - 2 * GAP
                name = metrics.elidedText(bar.label, Qt.TextElideMode.ElideRight, room)
                painter.drawText(line, Qt.AlignmentFlag.AlignLeft, name)
                painter.drawText(line, Qt.AlignmentFlag.AlignRight, score)
                painter.fillRect(QRectF(0, line.bottom(), width, BAR_HEIGHT), self.palette().alternateBase())
                painter.fillRect(QRectF(0, line.bottom(), width * bar.length, BAR_HEIGHT), QColor(bar.colour))
                if bar.mark is not None:
                    painter.fillRect(
                        QRectF(width * bar.mark - 1, line.bottom() - 2, 2, BAR_HEIGHT + 4), painter.pen().color()
                    )
