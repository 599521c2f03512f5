"""A large picture as a grid of tiles with their scores."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QDialog, QRadioButton, QToolButton, QWidget

from counterlens.core import Classifier, Picture
from counterlens.core.images.geometry import Box
from counterlens.core.models import tiles
from counterlens.core.models.catalog import BUILT_IN
from counterlens.core.project.document import Change
from counterlens.core.project.subject import OpenRequest
from counterlens.core.results.phrases import count
from counterlens.core.segments.named import COLOURS
from counterlens.core.segments.shapes import Point
from counterlens.gui.canvas.view import Canvas, as_rect
from counterlens.gui.editor.pointing import ClickTool, Select
from counterlens.gui.editor.tool import corners
from counterlens.gui.session.workbench import Workbench
from counterlens.gui.tasks.lanes import Lane
from counterlens.gui.widgets.controls import as_tooltip, choice, configure, label, lay_out_dialog, row

WHOLE = "whole"
GRID, PLATE = QColor(0, 0, 0, 110), QColor(0, 0, 0, 150)
OTHERS = "#9aa0a8"
CENTRE = Qt.AlignmentFlag.AlignCenter


class KeyRow(NamedTuple):
    colour: str
    name: str
    tiles: int


class ScaleDialog(QDialog):
    def __init__(self, parent: QWidget, picture: Picture, classifier: Classifier, scale: str) -> None:
        super().__init__(parent)
        size = classifier.profile.size
        self.whole, self.tiled = QRadioButton("The whole picture, reduced"), QRadioButton("Tiles")
        self.scale = choice("Scale of the tiles", {})
        for each in tiles.useful_scales(picture.size, size):
            how = f"reduced {each} times" if each > 1 else "at full resolution"
            number = count(tiles.tile_count(picture.size, size, each), "tile")
            self.scale.addItem(f"of {size.width * each}×{size.height * each} pixels, {how} ({number})", str(each))
        self.scale.setCurrentIndex(max(self.scale.findData(scale), 0))
        self.scale.activated.connect(lambda _: self.tiled.setChecked(True))
        self.tiled.setEnabled(self.scale.count() > 0)
        (self.tiled if scale != WHOLE and self.tiled.isEnabled() else self.whole).setChecked(True)
        question = (
            f"{classifier.record.name} sees {size.width}×{size.height} pixels, and this picture has "
            f"{picture.size.width:,}×{picture.size.height:,}. Reducing it loses small things. "
            "What does your own system give this model? The answer is remembered; the Tiles tool can change it."
        )
        tiled = row(self.tiled, self.scale)
        tiled.setStretch(1, 1)
        lay_out_dialog(self, "Whole picture, or tiles?", label(question), self.whole, tiled)

    @property
    def answer(self) -> str:
        return self.scale.currentData() if self.tiled.isChecked() else WHOLE


class Tiles(ClickTool):
    title, icon, shortcut = "Tiles", "tiles", "T"
    hint = "Each tile shows the model's class for it. Click one to explain it."
    cursor = Qt.CursorShape.PointingHandCursor
    points_at_segments, hides_segments, needs_model = False, True, True

    def __init__(self, canvas: Canvas, workbench: Workbench, pick: Callable[[type], None]) -> None:
        """`pick` makes the tool of a given type the current one."""
        super().__init__(canvas, workbench)
        self._preferences = workbench.preferences
        self._pick = pick
        self.on_chosen: Callable[[], None] = lambda: None
        self.tiles: tuple[tiles.Tile, ...] = ()
        self._complete = False
        self._pointed_at: Box | None = None
        # A lane of its own, so that the user can explain a tile while the others are being scored.
        self.lane = Lane(workbench)
        self.lane.failed.connect(workbench.failed)
        self.options = configure(QToolButton(), text="Scale…")
        self.options.clicked.connect(lambda: self._ask(self._scale or "1"))
        self.document.listen(Change.PICTURE | Change.MODEL, self._forget)
        workbench.opened.connect(self._offer)

    @property
    def _key(self) -> str:
        classifier = self.document.subject.classifier
        return f"tiles/{classifier.record.sha256 if classifier else ''}"

    @property
    def _scale(self) -> str:
        return self._preferences.text(self._key)

    def activate(self) -> None:
        picture, classifier = self.document.subject.picture, self.document.subject.classifier
        self.canvas.fit()
        if not self._scale.isdecimal():
            self._ask("1")
        elif picture and classifier and not (self._complete or self.lane.busy):
            self.lane.start(
                tiles.score_tiles(picture, classifier, int(self._scale)),
                partial(self._show, True),
                partial(self._show, False),
            )

    def click(self, point: Point) -> None:
        if tile := tiles.tile_at(self.tiles, *point):
            self.workbench.open(OpenRequest(region=tile.box))
            self.canvas.look_at(tile.box.grown(tile.box.width / 8))
            self._pick(Select)
            self.on_chosen()

    def move(self, point: Point) -> None:
        super().move(point)
        tile = tiles.tile_at(self.tiles, *point)
        self._pointed_at = tile.box if tile else None
        self.canvas.setToolTip(as_tooltip(f"{tile.prediction.label} {tile.prediction.text}") if tile else "")

    def abandon(self) -> bool:
        self._pointed_at = None
        self.canvas.setToolTip("")
        return super().abandon()

    def paint(self, painter: QPainter) -> None:
        """Tiles of one class share a colour, which is the stronger the surer the model is."""
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        to_screen, visible = self.canvas.to_screen, painter.viewport().toRectF()
        key = self.colour_key()
        for tile in self.tiles:
            if (rect := to_screen.mapRect(as_rect(tile.own))).intersects(visible):
                colour = QColor((key.get(tile.prediction.index) or key[None]).colour)
                colour.setAlphaF(0.25 + 0.35 * tile.prediction.bar_length())
                painter.fillRect(rect, colour)
                painter.setPen(GRID)
                painter.drawRect(rect)
                _paint_caption(painter, rect, tile)
        for box in filter(None, (self._pointed_at, self.document.subject.region)):
            self.sketch(painter, corners(Point(box.left, box.top), Point(box.right, box.bottom)))
        _paint_key(painter, key.values())

    def colour_key(self) -> dict[int | None, KeyRow]:
        """The commonest classes have a colour each. The rest share one, under None."""
        ranked = Counter((tile.prediction.index, tile.prediction.label) for tile in self.tiles).most_common()
        key: dict[int | None, KeyRow] = {
            index: KeyRow(colour, name, number)
            for colour, ((index, name), number) in zip(COLOURS, ranked, strict=False)
        }
        if rest := ranked[len(COLOURS) :]:
            key[None] = KeyRow(OTHERS, "Other classes", sum(number for _, number in rest))
        return key

    def _offer(self, request: OpenRequest) -> None:
        """A built-in model is known to take whole pictures. Of any other, the user is asked once."""
        subject = self.document.subject
        if not ((request.picture or request.model) and subject.view and subject.classifier and subject.model):
            return
        if tiles.reduction(subject.view.crop, subject.classifier.profile.size) > tiles.LARGE_REDUCTION:
            if self._scale.isdecimal():
                self._pick(Tiles)
            elif not self._scale and subject.model.source not in BUILT_IN:
                self._ask(WHOLE)

    def _ask(self, suggestion: str) -> None:
        picture, classifier = self.document.subject.picture, self.document.subject.classifier
        if picture and classifier:
            dialog = ScaleDialog(self.canvas, picture, classifier, suggestion)
            dialog.finished.connect(lambda accepted: self._answer(dialog.answer if accepted else self._scale))
            dialog.open()

    def _answer(self, scale: str) -> None:
        if scale != self._scale:
            self._preferences.set(self._key, scale)
            self._forget()
        self._pick(Tiles if scale.isdecimal() else Select)

    def _forget(self) -> None:
        self.lane.drop()
        self.tiles, self._complete = (), False

    def _show(self, complete: bool, scored: tuple[tiles.Tile, ...]) -> None:
        self.tiles, self._complete = scored, complete
        self.canvas.viewport().update()


def _paint_caption(painter: QPainter, rect: QRectF, tile: tiles.Tile) -> None:
    metrics = painter.fontMetrics()
    if rect.width() > 3.5 * metrics.height() and rect.height() > 2.2 * metrics.height():
        name = metrics.elidedText(tile.prediction.label, Qt.TextElideMode.ElideRight, int(rect.width()) - 8)
        text = f"{name}\n{tile.prediction.text}"
        _paint_plate(painter, painter.boundingRect(rect, CENTRE, text).adjusted(-3, 0, 3, 0), text)


def _paint_key(painter: QPainter, rows: Iterable[KeyRow]) -> None:
    metrics = painter.fontMetrics()
    line = metrics.height() + 2
    for place, (colour, name, number) in enumerate(rows):
        text = f" {metrics.elidedText(name, Qt.TextElideMode.ElideRight, 7 * line)}: {number:,} "
        swatch = QRectF(6, 6 + place * line, line, line)
        painter.fillRect(swatch, QColor(colour))
        _paint_plate(painter, swatch.adjusted(line, 0, metrics.horizontalAdvance(text), 0), text)


def _paint_plate(painter: QPainter, plate: QRectF, text: str) -> None:
    painter.fillRect(plate, PLATE)
    painter.setPen(Qt.GlobalColor.white)
    painter.drawText(plate, CENTRE, text)
