"""What the canvas hands the left button to."""

from typing import ClassVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from counterlens.core.segments.shapes import Point

Keys = Qt.KeyboardModifier


class Gesture:
    """Gathers `points` from press to release, and then hands them to `finish`."""

    cursor: ClassVar = Qt.CursorShape.CrossCursor
    points_at_segments: ClassVar = False
    hides_segments: ClassVar = False

    def __init__(self) -> None:
        self.points: list[Point] = []
        self.pointer, self.keys = Point(0, 0), Keys.NoModifier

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

    def abandon(self) -> bool:
        """Forget the gesture under way. Returns whether there was one."""
        was_drawing, self.points = bool(self.points), []
        return was_drawing

    def paint(self, painter: QPainter) -> None:
        """Show the gesture under way."""
