"""The class scores after each change, as lines that cross."""

import math

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from counterlens.core.presentation.colours import TRACES
from counterlens.core.results.traces import Trace
from counterlens.gui.widgets.theme import Role

DASHES = (Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine, Qt.PenStyle.DashDotLine)
MOST_TICKS, HEIGHT, GAP, SAMPLE = 8, 130, 6, 24


class ScoreChart(QWidget):
    """It is drawn by hand, since a plotting widget stalls the window when it is first shown."""

    def __init__(self, steps: str) -> None:
        super().__init__(accessibleName="Class scores as the changes are made")
        self.setToolTip("Each marker is the model's score once that many changes are made")
        self._title, self._position = steps, 0.0
        self._traces: tuple[Trace, ...] = ()

    def show_traces(self, traces: tuple[Trace, ...]) -> None:
        self._traces = traces
        self.setFixedHeight(HEIGHT + len(traces) * self.fontMetrics().height())
        told = (f"{each.label} from {each.at(0).text} to {each.at(-1).text}" for each in traces)
        self.setAccessibleDescription(", ".join(told))
        self.update()

    def show_position(self, position: float) -> None:
        self._position = position
        self.update()

    def paintEvent(self, _event: QPaintEvent) -> None:
        if not (traces := self._traces):
            return
        metrics, scale, steps = self.fontMetrics(), traces[0].at(0).scale, len(traces[0].probabilities) - 1
        low, top = scale.axis([v for each in traces for v in (*each.probabilities, each.threshold) if v is not None])
        line, left = metrics.height(), max(metrics.horizontalAdvance(scale.level(end)) for end in (low, top)) + GAP
        plot = QRectF(left, line, self.width() - left - 2 * GAP, HEIGHT - 3 * line - GAP)

        def at(step: float, value: float) -> QPointF:
            return plot.bottomLeft() + QPointF(
                step / steps * plot.width(), (low - value) / (top - low or 1) * plot.height()
            )

        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(self.palette().color(Role.PlaceholderText))
            painter.drawPolyline([plot.topLeft(), plot.bottomLeft(), plot.bottomRight()])
            painter.drawLine(at(self._position, low), at(self._position, top))
            for end in (low, top):
                painter.drawText(QPointF(0, at(0, end).y() + line / 3), scale.level(end))
            for step in range(0, steps + 1, math.ceil(steps / MOST_TICKS)):
                painter.drawText(at(step, low) + QPointF(-metrics.horizontalAdvance(str(step)) / 2, line), str(step))
            painter.drawText(
                plot.adjusted(0, plot.height() + line + 2, 0, 3 * line), Qt.AlignmentFlag.AlignHCenter, self._title
            )
            for row, (trace, colour, dashes) in enumerate(zip(traces, TRACES, DASHES, strict=False)):
                key = QPointF(left, HEIGHT + (row + 0.5) * line)
                name = metrics.elidedText(trace.label, Qt.TextElideMode.ElideRight, int(plot.width()) - SAMPLE)
                painter.setPen(self.palette().color(Role.WindowText))
                painter.drawText(key + QPointF(SAMPLE + GAP, line / 3), name)
                points = [at(*each) for each in enumerate(trace.probabilities)]
                painter.setPen(QPen(QColor(colour), 2, dashes))
                painter.drawLine(key, key + QPointF(SAMPLE, 0))
                painter.drawPolyline(points)
                painter.setPen(QPen(QColor(colour), 6, c=Qt.PenCapStyle.RoundCap))
                painter.drawPoints(points)
                if trace.threshold is not None:
                    painter.setPen(QPen(QColor(colour), 1, Qt.PenStyle.DotLine))
                    painter.drawLine(at(0, trace.threshold), at(steps, trace.threshold))
