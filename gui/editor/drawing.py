"""The tools that make and change segments."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen, QTransform
from PySide6.QtWidgets import QSlider, QSpinBox

from counterlens.core import Picture, SegmentMap, Size
from counterlens.core.presentation.colours import YELLOW
from counterlens.core.project.document import Change
from counterlens.core.segments import cutting, edits, shapes, tracing
from counterlens.core.segments.runs import Runs
from counterlens.core.segments.shapes import Point
from counterlens.gui.canvas.gesture import Keys
from counterlens.gui.canvas.view import Canvas
from counterlens.gui.editor.tool import Tool, corners, draw_two_tone
from counterlens.gui.session.workbench import Workbench
from counterlens.gui.widgets.controls import configure

SHAPE_KEYS = "Shift adds to the selected segment, Ctrl erases."
BRUSHES_ACROSS = 25


class DrawingTool(Tool):
    @property
    def selected(self) -> int | None:
        """The segment to add to, if exactly one is selected."""
        return min(self.document.selection) if len(self.document.selection) == 1 else None

    def add_shape(self, shape: Callable[[Picture], Runs], *, slow: bool = False) -> None:
        picture = self.document.subject.picture
        assert picture
        into = self.selected if self.keys & Keys.ShiftModifier else None
        name = None if into is not None else self.document.palette.active

        def outline(segments: SegmentMap, shape: Runs) -> edits.Edit:
            return edits.outline(self.document.before_outlining(segments, shape, name), shape, into)

        apply = edits.erase if self.keys & Keys.ControlModifier else outline
        edit = self.workbench.edit_slowly if slow else self.workbench.edit
        edit(self.title, lambda segments: apply(segments, shape(picture)))


class Brush(DrawingTool):
    title, icon, shortcut = "Brush", "brush", "B"
    hint = "Paint into the selected segment, or into a new one if none is selected (N). [ and ] change the size."
    colour: ClassVar = YELLOW

    def __init__(self, canvas: Canvas, workbench: Workbench) -> None:
        super().__init__(canvas, workbench)
        self.size = self.options = configure(QSpinBox(), minimum=1, maximum=999, suffix=" px", toolTip="Size")
        self.size.setAccessibleName(f"{self.title} size")
        self.size.valueChanged.connect(lambda _: canvas.viewport().update())
        self._wet = QImage()
        self._wet_under, self._wet_points = QTransform(), 0
        self.document.listen(Change.PICTURE, self._suit_picture)

    def resize(self, direction: int) -> None:
        self.size.setValue(self.size.value() + direction * max(1, self.size.value() // 5))

    def press(self, point: Point, keys: Keys) -> None:
        super().press(point, keys)
        self._wet_points = 0

    def finish(self, points: list[Point]) -> None:
        self.workbench.edit(self.title, lambda old: edits.paint(old, self.stroke(old.size, points), self.selected))

    def stroke(self, size: Size, points: list[Point]) -> Runs:
        return shapes.stroke(size, points, self.size.value())

    def paint(self, painter: QPainter) -> None:
        width = self.size.value() / self.canvas.screen_pixel
        if self.points:
            self._extend_wet_paint(width)
            painter.setOpacity(0.45)
            painter.drawImage(0, 0, self._wet)
            painter.setOpacity(1)
        if self.canvas.underMouse():
            tip = QPainterPath()
            tip.addEllipse(self.on_screen([self.pointer]).first(), width / 2, width / 2)
            draw_two_tone(painter, tip)

    def _extend_wet_paint(self, width: float) -> None:
        """Only the newest part of the stroke is drawn, so that a long one is as quick as a short one."""
        if not self._wet_points or self._wet_under != self.canvas.to_screen:
            self._wet = QImage(self.canvas.viewport().size(), QImage.Format.Format_ARGB32_Premultiplied)
            self._wet.fill(Qt.GlobalColor.transparent)
            self._wet_under, self._wet_points = self.canvas.to_screen, 1
        fresh = self.on_screen(self.points[self._wet_points - 1 :])
        with QPainter(self._wet) as painter:
            painter.setPen(QPen(QColor(self.colour), width, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin))
            painter.drawPoint(fresh.first())
            painter.drawPolyline(fresh)
        self._wet_points = len(self.points)

    def _suit_picture(self) -> None:
        if picture := self.document.subject.picture:
            self.size.setValue(min(picture.size) // BRUSHES_ACROSS)


class Eraser(Brush):
    title, icon, shortcut = "Eraser", "eraser", "E"
    hint = "Give pixels back to the automatic segments. [ and ] change the size."
    colour = "white"

    def finish(self, points: list[Point]) -> None:
        self.workbench.edit(self.title, lambda old: edits.erase(old, self.stroke(old.size, points)))


class Lasso(DrawingTool):
    title, icon, shortcut = "Lasso", "lasso", "L"
    hint = f"Drag around a part to make it a segment. {SHAPE_KEYS}"

    def finish(self, points: list[Point]) -> None:
        self.add_shape(lambda picture: shapes.polygon(picture.size, points))


class Polygon(Lasso):
    title, icon, shortcut = "Polygon", "polygon", "P"
    hint = f"Click the corners; end on the first, or with Enter. Backspace takes one back. {SHAPE_KEYS}"

    def press(self, point: Point, keys: Keys) -> None:
        if not self.points:
            super().press(point, keys)
        elif len(self.points) > 2 and self.is_near(point, self.points[0], radius=8):
            self._close()
        else:
            self.points.append(point)

    def move(self, point: Point) -> None:
        self.pointer = point

    def release(self) -> None:
        pass

    def double_click(self) -> bool:
        self._close()
        return True

    def key(self, key: Qt.Key) -> bool:
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._close()
        elif key == Qt.Key.Key_Backspace:
            del self.points[-1:]
        return key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Backspace)

    def paint(self, painter: QPainter) -> None:
        if self.points:
            self.sketch(painter, [*self.points, self.pointer])
            handles = QPainterPath()
            for corner in self.on_screen(self.points).toList():
                handles.addRect(QRectF(corner - QPointF(2, 2), corner + QPointF(2, 2)))
            draw_two_tone(painter, handles)

    def _close(self) -> None:
        if len(self.points) > 2:
            super().release()


class Rectangle(DrawingTool):
    title, icon, shortcut = "Rectangle", "rectangle", "R"
    hint = f"Drag a rectangle to make it a segment. {SHAPE_KEYS}"

    def finish(self, points: list[Point]) -> None:
        self.add_shape(lambda picture: shapes.rectangle(picture.size, shapes.box_between(points[0], points[-1])))

    def paint(self, painter: QPainter) -> None:
        if self.points:
            self.sketch(painter, corners(self.points[0], self.pointer))


class Wand(DrawingTool):
    title, icon, shortcut = "Magic Wand", "wand", "W"
    hint = f"Click to take the connected area of a like colour; the slider says how like. {SHAPE_KEYS}"

    def __init__(self, canvas: Canvas, workbench: Workbench) -> None:
        super().__init__(canvas, workbench)
        self.tolerance = configure(QSlider(Qt.Orientation.Horizontal), maximum=128, value=32, maximumWidth=64)
        self.options = configure(self.tolerance, toolTip="Tolerance", accessibleName="Tolerance of the wand")

    def finish(self, points: list[Point]) -> None:
        self.add_shape(partial(tracing.wand, point=points[0], tolerance=self.tolerance.value()), slow=True)


class Split(Tool):
    title, icon, shortcut = "Split", "split", "X"
    hint = "Draw a line right across a segment to cut it in two. Select it first to spare its neighbours."

    def finish(self, points: list[Point]) -> None:
        self.workbench.edit_slowly(self.title, partial(cutting.split, line=points, selection=self.document.selection))
