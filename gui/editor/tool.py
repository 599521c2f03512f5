"""What every tool of the canvas has in common."""

from typing import ClassVar

from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from counterlens.core.segments.shapes import Point
from counterlens.gui.canvas.gesture import Gesture
from counterlens.gui.canvas.view import Canvas
from counterlens.gui.session.workbench import Workbench

CLICK_RADIUS = 4


class Tool(Gesture):
    """A gesture in the toolbox, which makes one edit of its points."""

    title: ClassVar[str]
    icon: ClassVar[str]
    shortcut: ClassVar[str]
    hint: ClassVar[str]
    needs_model: ClassVar = False

    def __init__(self, canvas: Canvas, workbench: Workbench) -> None:
        super().__init__()
        self.canvas = canvas
        self.workbench = workbench
        self.document = workbench.document
        self.options: QWidget | None = None

    def activate(self) -> None:
        """The user has picked this tool."""

    def paint(self, painter: QPainter) -> None:
        self.sketch(painter, self.points)

    def is_click(self, points: list[Point]) -> bool:
        return all(self.is_near(points[0], point) for point in points)

    def is_near(self, a: Point, b: Point, radius: float = CLICK_RADIUS) -> bool:
        return max(abs(a.x - b.x), abs(a.y - b.y)) <= radius * self.canvas.screen_pixel

    def on_screen(self, points: list[Point]) -> QPolygonF:
        return self.canvas.to_screen.map(QPolygonF([QPointF(*point) for point in points]))

    def sketch(self, painter: QPainter, points: list[Point]) -> None:
        path = QPainterPath()
        path.addPolygon(self.on_screen(points))
        draw_two_tone(painter, path)


def corners(a: Point, b: Point) -> list[Point]:
    """Around the rectangle between two points, and back to the start."""
    return [a, Point(b.x, a.y), b, Point(a.x, b.y), a]


def draw_two_tone(painter: QPainter, path: QPainterPath) -> None:
    """A light line on a dark one shows on any picture."""
    for colour, width in ((QColor(0, 0, 0, 170), 3), (QColor("white"), 1)):
        painter.strokePath(path, QPen(colour, width))
