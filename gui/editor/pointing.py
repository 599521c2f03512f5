"""The tools that pick segments, the background or the model's view, and change no segment."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QToolButton

from counterlens.core.images.geometry import Box
from counterlens.core.project.document import Change
from counterlens.core.project.subject import OpenRequest
from counterlens.core.segments.background import Colour, colour_at, find_background
from counterlens.core.segments.shapes import Point, box_like
from counterlens.gui.canvas.gesture import Keys
from counterlens.gui.canvas.view import Canvas
from counterlens.gui.editor.tool import Tool, corners
from counterlens.gui.session.workbench import Workbench
from counterlens.gui.widgets.controls import configure
from counterlens.gui.widgets.images import swatch


class ClickTool(Tool):
    """A click acts, and a drag pans."""

    cursor = Qt.CursorShape.ArrowCursor
    points_at_segments = True
    _dragged = False

    def click(self, point: Point) -> None:
        raise NotImplementedError

    def press(self, point: Point, keys: Keys) -> None:
        super().press(point, keys)
        self._dragged = False

    def move(self, point: Point) -> None:
        if self.points and (self._dragged or not self.is_near(self.points[0], point)):
            self._dragged = True
            self.drag(point)

    def drag(self, point: Point) -> None:
        self.canvas.pan(self.points[0].x - point.x, self.points[0].y - point.y)

    def finish(self, points: list[Point]) -> None:
        if not self._dragged:
            self.click(points[0])

    def segment_at(self, point: Point) -> frozenset[int]:
        segment_id = self.document.segments.ids.at(*point) if self.document.segments else None
        return frozenset(() if segment_id is None else [segment_id])


class Select(ClickTool):
    title, icon, shortcut = "Select", "select", "V"
    hint = "Click a segment to select it. Hold Shift to click or sweep over more. Drag to pan, and scroll to zoom."

    @property
    def _adding(self) -> bool:
        return bool(self.keys & (Keys.ShiftModifier | Keys.ControlModifier))

    def click(self, point: Point) -> None:
        self.document.select(self.segment_at(point) ^ (self.document.selection if self._adding else frozenset()))

    def drag(self, point: Point) -> None:
        if self._adding:
            self.document.select(self.document.selection | self.segment_at(self.points[0]) | self.segment_at(point))
        else:
            super().drag(point)


class WhatIf(ClickTool):
    title, icon, shortcut = "What If", "what-if", "I"
    hint = "Click segments to remove them or put them back, and watch the scores."
    cursor = Qt.CursorShape.PointingHandCursor
    needs_model = True

    def __init__(self, canvas: Canvas, workbench: Workbench) -> None:
        super().__init__(canvas, workbench)
        self._removed: frozenset[int] = frozenset()
        self.options = configure(QToolButton(), text="Put Back", toolTip="Put all removed segments back (Esc)")
        self.options.clicked.connect(self.abandon)
        self.document.listen(Change.SCENE, self._forget)

    def click(self, point: Point) -> None:
        self._removed ^= self.segment_at(point)
        self.refresh()

    def refresh(self) -> None:
        if self._removed or self.document.what_if or self.workbench.preview.busy:
            self.workbench.what_if(self._removed)

    def abandon(self) -> bool:
        had_any = bool(self._removed)
        self._forget()
        if had_any:
            self.refresh()
        return super().abandon() or had_any

    def _forget(self) -> None:
        self._removed = frozenset()


class PickBackground(ClickTool):
    title, icon, shortcut = "Empty Background", "background", "U"
    hint = "Click an empty place. Its colour takes the place of what is removed from this picture."
    cursor = Qt.CursorShape.CrossCursor
    points_at_segments = False
    needs_model = True

    def __init__(self, canvas: Canvas, workbench: Workbench) -> None:
        super().__init__(canvas, workbench)
        self.options = self._button = configure(
            QToolButton(), text="Reset", toolTip="Press to find the colour in the picture again"
        )
        self._button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._button.clicked.connect(lambda: self._choose(None))

    def activate(self) -> None:
        view, picked = self.document.subject.view, self.document.question.background
        if view:
            self._button.setIcon(swatch(picked or find_background(view.pixels)))

    def click(self, point: Point) -> None:
        if (picture := self.document.subject.picture) and picture.box.contains(*point):
            self._choose(colour_at(picture, *point))

    def _choose(self, colour: Colour | None) -> None:
        self.document.ask(replace(self.document.question, background=colour))
        self.activate()


class Crop(Tool):
    title, icon, shortcut = "Model's View", "crop", "C"
    hint = "Drag the bright part to move what the model sees. Drag outside it, or with Shift, to pick a new region."
    needs_model = True

    def __init__(self, canvas: Canvas, workbench: Workbench) -> None:
        super().__init__(canvas, workbench)
        self.options = configure(QToolButton(), text="Reset", toolTip="Go back to the model's usual view")
        self.options.clicked.connect(lambda: workbench.open(OpenRequest(region="usual")))

    def finish(self, points: list[Point]) -> None:
        if not self.is_click(points) and (region := self._region(points[0], points[-1])):
            self.workbench.open(OpenRequest(region=region))

    def paint(self, painter: QPainter) -> None:
        if self.points and (region := self._region(self.points[0], self.pointer)):
            self.sketch(painter, corners(Point(region.left, region.top), Point(region.right, region.bottom)))

    def _region(self, start: Point, end: Point) -> Box | None:
        subject = self.document.subject
        picture, classifier, view = subject.picture, subject.classifier, subject.view
        if not (picture and classifier and view):
            return None
        crop = view.crop
        if crop != picture.box and crop.contains(*start) and not self.keys & Keys.ShiftModifier:
            return crop.moved(end.x - start.x, end.y - start.y).moved_inside(picture.box)
        return box_like(classifier.profile.size, start, end).moved_inside(picture.box)
