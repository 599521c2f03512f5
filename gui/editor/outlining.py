"""The tool that outlines an object at a click."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction, QColor, QGuiApplication, QPainter, QPainterPath
from PySide6.QtWidgets import QToolButton

from counterlens.core.networks.catalog import OUTLINER
from counterlens.core.project.correcting import with_inner_parts
from counterlens.core.project.document import Change
from counterlens.core.segments import edits, shapes, tracing
from counterlens.core.segments.objects import Outline, Outliner, Preparation
from counterlens.core.segments.runs import Runs
from counterlens.core.segments.segment_map import SegmentMap
from counterlens.core.segments.shapes import Point
from counterlens.core.segments.taking import Taken
from counterlens.core.tasks import as_task
from counterlens.gui.canvas.gesture import Keys
from counterlens.gui.canvas.view import Canvas
from counterlens.gui.editor.drawing import DrawingTool
from counterlens.gui.editor.tool import corners, draw_two_tone
from counterlens.gui.session.networks import with_networks
from counterlens.gui.session.workbench import Workbench
from counterlens.gui.tasks.lanes import Lane
from counterlens.gui.widgets.controls import configure

STILL_MILLISECONDS = 150
AMENDING = Keys.ShiftModifier | Keys.ControlModifier
PREVIEW_TINT = QColor(255, 255, 255, 50)


@dataclass(frozen=True)
class _Last:
    """The latest outline. It can be amended for as long as the map has these `ids`."""

    taken: Taken
    ids: Runs
    gesture: object


@dataclass(frozen=True)
class _Preview:
    point: Point
    outline: Outline


class SmartOutline(DrawingTool):
    """The network looks at what is visible whenever the view has come to rest. Clicks before then wait their turn."""

    title, icon, shortcut = "Smart Outline", "smart", "G"
    hint = (
        "Click an object, or drag a box around it. Then Shift-click adds, Ctrl-click takes away, and S steps in size."
    )

    def __init__(self, canvas: Canvas, workbench: Workbench) -> None:
        super().__init__(canvas, workbench)
        self._preparation: Preparation | None = None
        self._last: _Last | None = None
        self.preview: _Preview | None = None
        self._looking, self._following = Lane(workbench), Lane(workbench)
        self._looking.failed.connect(workbench.failed)
        self._still = QTimer(workbench, singleShot=True, interval=STILL_MILLISECONDS)
        self._still.timeout.connect(self.activate)
        canvas.view.sigRangeChanged.connect(lambda *_: self._still.start())
        self.options = button = QToolButton()
        self.step = configure(QAction("Part or Whole", button), toolTip="Step the last outline to another size (S)")
        self.step.setIconText("Size")
        self.step.setShortcut("S")
        self.step.triggered.connect(lambda: workbench.then(self._step))
        button.setDefaultAction(self.step)
        self.document.listen(Change.SEGMENTS | Change.PALETTE, self._forget)

    def activate(self) -> None:
        if self.canvas.tool is self and OUTLINER.is_ready:
            self._prepared()

    def move(self, point: Point) -> None:
        super().move(point)
        self._follow()

    def finish(self, points: list[Point]) -> None:
        if self.is_click(points):
            with_networks(self.workbench, [OUTLINER], self._when_ready(self._click, points[0]))
        elif OUTLINER.is_ready:
            self._when_ready(self._box, points[0], points[-1])()
        else:
            self.add_shape(partial(tracing.outline_in_box, box=shapes.box_between(points[0], points[-1])), slow=True)

    def paint(self, painter: QPainter) -> None:
        if self.points and not self.is_click(self.points):
            self.sketch(painter, corners(self.points[0], self.pointer))
        elif self.preview and self.canvas.underMouse() and not QGuiApplication.keyboardModifiers() & AMENDING:
            path = QPainterPath()
            for edge in self.preview.outline.edges:
                path.addPolygon(self.on_screen(edge))
                path.closeSubpath()
            painter.fillPath(path, PREVIEW_TINT)
            draw_two_tone(painter, path)

    def _prepared(self) -> Preparation | None:
        """For the present view. It may still be under way."""
        if not ((visible := self.canvas.visible_part()) and (picture := self.document.subject.picture)):
            return None
        if not (self._preparation and self._preparation.suits(picture, visible[0])):
            self._preparation, self.preview = Preparation(picture, visible[0].whole_pixels()), None
            self._following.drop()
            self._looking.start(self._preparation.finished(), lambda _: self._follow())
        return self._preparation

    def _when_ready(self, act: Callable[..., None], *points: Point) -> Callable[[], None]:
        """The keys and the part count as they were at the click."""
        picture, keys, name = self.document.subject.picture, self.keys, self.document.palette.active

        def arrive(outliner: Outliner) -> None:
            if self.document.subject.picture is picture and self.document.segments:
                act(outliner, self.document.segments, keys, name, *points)

        def begin() -> None:
            if preparation := self._prepared():
                if preparation.outliner and not self.workbench.preview.busy:
                    arrive(preparation.outliner)
                else:
                    self.workbench.preview.queue(preparation.finished(), arrive)

        return begin

    def _follow(self) -> None:
        """One answer at a time, and then one for wherever the pointer has got to."""
        outliner, segments, point = (
            self._preparation and self._preparation.outliner,
            self.document.segments,
            self.pointer,
        )
        if not (outliner and segments and self.canvas.tool is self) or self.points or self._following.busy:
            return
        if not outliner.region.contains(*point):
            self.preview = None
        elif not (self.preview and self.preview.point == point):
            known = self._known(segments, self.document.palette.active)
            task = as_task(self.title, lambda: _Preview(point, outliner.at(point, known())))
            self._following.start(task, self._show_preview)

    def _known(self, segments: SegmentMap, name: str | None) -> Callable[[], SegmentMap]:
        return partial(with_inner_parts, segments, self.document.palette, name, self.document.proposed)

    def _show_preview(self, preview: _Preview) -> None:
        self.preview = preview
        self.canvas.viewport().update()
        if preview.point != self.pointer:
            QTimer.singleShot(0, self._following, self._follow)

    def _click(self, outliner: Outliner, segments: SegmentMap, keys: Keys, name: str | None, point: Point) -> None:
        if not outliner.region.contains(*point):
            return
        last, shown = self._last, self.preview
        is_amending = last and keys & AMENDING and self.document.selection <= {last.taken.segment}
        if last and is_amending and last.taken.outline.region == outliner.region:
            self._amend(last, outliner.amended(last.taken.outline, point, adding=not keys & Keys.ControlModifier))
        elif keys & AMENDING:
            self._take(segments, outliner.at(point), keys, name)
        else:
            is_shown = shown and self.is_near(shown.point, point, 1)
            outline = shown.outline if shown and is_shown else outliner.at(point, self._known(segments, name)())
            self._take(segments, outline, keys, name, point)

    def _box(self, outliner: Outliner, segments: SegmentMap, keys: Keys, name: str | None, a: Point, b: Point) -> None:
        if (box := shapes.box_between(a, b).within(outliner.region)).area:
            self._take(segments, outliner.in_box(box), keys, name)

    def _take(
        self, segments: SegmentMap, outline: Outline, keys: Keys, name: str | None, at: Point | None = None
    ) -> None:
        if keys & Keys.ControlModifier:
            self.workbench.edit(self.title, partial(edits.erase, shape=outline.shape))
        elif keys & Keys.ShiftModifier and self.selected is not None:
            self.workbench.edit(self.title, partial(edits.outline, shape=outline.shape, into=self.selected))
        else:
            base = self.document.before_outlining(segments, outline.shape, name)
            self._commit(Taken.new(base, outline, at), object(), name)

    def _step(self) -> None:
        if last := self._last:
            self._amend(last, last.taken.outline.stepped())

    def _amend(self, last: _Last, outline: Outline) -> None:
        self._commit(replace(last.taken, outline=outline), last.gesture)

    def _commit(self, taken: Taken, gesture: object, name: str | None = None) -> None:
        self.workbench.edit(self.title, partial(taken.edit, name=name), gesture)
        if (segments := self.document.segments) and taken.segment in segments.drawn:
            self._last = _Last(taken, segments.ids, gesture)

    def _forget(self) -> None:
        segments = self.document.segments
        self._following.drop()
        self.preview = None
        if self._last and not (segments and segments.ids.equals(self._last.ids)):
            self._last = None
        if self._preparation and self._preparation.picture is not self.document.subject.picture:
            self._preparation = self._last = None
            self._looking.drop()
