"""What every tool of the canvas has in common."""

from typing import ClassVar

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from counterlens.core.segments.shapes import Point
from counterlens.gui.canvas import Canvas
from counterlens.gui.workbench import Workbench

Keys = Qt.KeyboardModifier
CLICK_RADIUS = 4


class Tool:
    """A gesture gathers `points` from press to release, and then `finish` makes one edit of them."""

    title: ClassVar[str]
    icon: ClassVar[str]
    shortcut: ClassVar[str]
    hint: ClassVar[str]
    cursor: ClassVar = Qt.CursorShape.CrossCursor
    points_at_segments: ClassVar = False
    hides_segments: ClassVar = False
    needs_model: ClassVar = False

    def __init__(self, canvas: Canvas, workbench: Workbench) -> None:
        self.canvas = canvas
        self.workbench = workbench
        self.document = workbench.document
        self.options: QWidget | None = None
        self.points: list[Point] = []
        self.pointer = Point(0, 0)
        self.keys = Keys.NoModifier

    def activate(self) -> None:
        """The user has picked this tool."""

    def abandon(self) -> bool:
        """Forget the gesture under way. Returns whether there was one."""
        was_drawing, self.points = bool(self.points), []
        return was_drawing

    def press(self, point: Point, keys: Keys) -> None:
        self.points, self.pointer, self.keys = [point], point, keys

    def move(self, point: Point) -> None:
        self.pointer = point
        if self.points:
            self.points.append(point)

    def release(self) -> None:
        points, self.points = self.points, []
        if points:
            self.finish(points)

    def finish(self, points: list[Point]) -> None:
        """Act on a whole gesture."""

    def double_click(self) -> bool:
        """Returns whether the tool made use of it. Otherwise it counts as a press."""
        return False

    def key(self, _key: Qt.Key) -> bool:
        return False

    def paint(self, painter: QPainter) -> None:
        """Show the gesture under way."""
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
