"""A report's plot, in the window's colours."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from counterlens.core.presentation.colours import BLUE, INK
from counterlens.core.presentation.plots import Plot
from counterlens.core.reports.plot_shapes import FAINT, GRID, HEIGHT, WIDTH, Disc, Label, Shape, Stroke, shapes
from counterlens.gui.widgets.theme import Role

SCALE = 1.75
ROLES = {INK: Role.WindowText, FAINT: Role.PlaceholderText, GRID: Role.AlternateBase, BLUE: Role.Link}


class PlotView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setFixedSize(round(WIDTH * SCALE), round(HEIGHT * SCALE))
        self._shapes: list[Shape] = []

    def show_plot(self, plot: Plot) -> None:
        self._shapes = list(shapes(plot))
        self.setAccessibleName(f"{plot.title}. {plot.caption}")
        self.update()

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for shape in self._shapes:
                colour = self.palette().color(ROLES[shape.colour]) if shape.colour in ROLES else QColor(shape.colour)
                match shape:
                    case Stroke(points, _, width, dashed):
                        style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
                        painter.setPen(QPen(colour, width * SCALE, style))
                        painter.drawPolyline([QPointF(*each) * SCALE for each in points])
                    case Disc(centre, radius):
                        painter.setPen(Qt.PenStyle.NoPen)
                        painter.setBrush(colour)
                        painter.drawEllipse(QPointF(*centre) * SCALE, radius * SCALE, radius * SCALE)
                    case Label():
                        painter.setPen(colour)
                        self._write(painter, shape)

    def _write(self, painter: QPainter, label: Label) -> None:
        font = self.font()
        font.setPixelSize(round(label.size * SCALE))
        width = QFontMetricsF(font).horizontalAdvance(label.text)
        shrunk = min(label.room * SCALE / (width or 1), 1)
        painter.save()
        painter.setFont(font)
        painter.translate(QPointF(*label.at) * SCALE)
        painter.rotate(-90 * label.upright)
        painter.scale(shrunk, shrunk)
        painter.drawText(QPointF(-label.anchor * width, 0), label.text)
        painter.restore()
