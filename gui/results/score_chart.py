"""The class scores after each change, as lines that cross."""

import math

import pyqtgraph as pg
from PySide6.QtCore import Qt

from counterlens.core.presentation.colours import TRACES
from counterlens.core.results.traces import Trace
from counterlens.gui.widgets.theme import Role, ThemeWatcher

SYMBOLS = ("o", "s", "t", "d")
MOST_TICKS = 8


class ScoreChart(pg.PlotWidget):
    def __init__(self, steps: str) -> None:
        super().__init__(background=None, enableMenu=False)
        self.setAccessibleName("Class scores as the changes are made")
        self.setToolTip("Each marker is the model's score once that many changes are made")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumSize(120, 80)
        self.plotItem.setMouseEnabled(False, False)
        self.plotItem.hideButtons()
        self.plotItem.setLabel("bottom", steps)
        self.playhead = pg.InfiniteLine(pen=pg.mkPen("#8b9097", style=Qt.PenStyle.DashLine))
        ThemeWatcher(self, self._recolour)

    def show_traces(self, traces: tuple[Trace, ...]) -> None:
        plot = self.plotItem
        plot.clear()
        plot.addItem(self.playhead, ignoreBounds=True)
        for trace, colour, symbol in zip(traces, TRACES, SYMBOLS, strict=False):
            pen = pg.mkPen(colour, width=2 * self.devicePixelRatio())
            marks = {"symbol": symbol, "symbolSize": 6, "symbolBrush": colour, "symbolPen": None}
            plot.plot(list(trace.probabilities), pen=pen, antialias=True, **marks)
            if trace.threshold is not None:
                plot.addLine(y=trace.threshold, pen=pg.mkPen(colour, style=Qt.PenStyle.DotLine))
        steps = max(len(traces[0].probabilities) - 1, 1)
        values = [value for trace in traces for value in (*trace.probabilities, trace.threshold) if value is not None]
        scale = traces[0].at(0).scale
        low, top = scale.axis(values)
        span = top - low or 1
        plot.setRange(xRange=(0, steps), yRange=(low - 0.05 * span, top + 0.08 * span), padding=0.04)
        plot.getAxis("left").setTicks([[(end, scale.level(end)) for end in (low, top)]])
        plot.getAxis("bottom").setTicks([[(n, str(n)) for n in range(0, steps + 1, math.ceil(steps / MOST_TICKS))]])

    def _recolour(self) -> None:
        self.setBackground(self.palette().color(Role.Window))
        for side in ("left", "bottom"):
            self.plotItem.getAxis(side).setPen(self.palette().color(Role.PlaceholderText))
            self.plotItem.getAxis(side).setTextPen(self.palette().color(Role.PlaceholderText))
