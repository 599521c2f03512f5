"""Scoring a large picture tile by tile, as many real systems do."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from counterlens.core.errors import InputError
from counterlens.core.game import BATCH
from counterlens.core.images.geometry import Box, Size
from counterlens.core.images.picture import Picture
from counterlens.core.models.classifier import Classifier, Prediction
from counterlens.core.tasks import LiveTask, Progress

LARGE_REDUCTION = 4
MAX_TILES = 20_000


@dataclass(frozen=True)
class Tile:
    """`own` is the part of `box` that is nearer to this tile than to any that overlaps it."""

    box: Box
    own: Box
    prediction: Prediction


def reduction(crop: Box, input_size: Size) -> float:
    """How many of the picture's pixels span one of the model's."""
    return math.sqrt(crop.area / (input_size.width * input_size.height))


def tile_count(picture: Size, input_size: Size, scale: float) -> int:
    scale = min(scale, _coarsest(picture, input_size))
    return math.prod(_across(full, side * scale) for full, side in zip(picture, input_size, strict=True))


def useful_scales(picture: Size, input_size: Size) -> list[int]:
    """Reductions by powers of two whose tiles fit, and that give more than one tile, and not too many."""
    scales = [2**power for power in range(12) if 2**power <= max(_coarsest(picture, input_size), 1)]
    return [scale for scale in scales if 1 < tile_count(picture, input_size, scale) <= MAX_TILES]


def tile_boxes(picture: Picture, input_size: Size, scale: float) -> list[Box]:
    """Rows of tiles. The last of each row and column is moved back inside, so that it overlaps and is not padded."""
    if (count := tile_count(picture.size, input_size, scale)) > MAX_TILES:
        raise InputError(f"That scale gives {count:,} tiles; the limit is {MAX_TILES:,}, so choose a coarser one.")
    width, height = (side * min(scale, _coarsest(picture.size, input_size)) for side in input_size)
    return [
        Box(column * width, row * height, (column + 1) * width, (row + 1) * height).moved_inside(picture.box)
        for row in range(_across(picture.size.height, height))
        for column in range(_across(picture.size.width, width))
    ]


def score_tiles(picture: Picture, classifier: Classifier, scale: float) -> LiveTask[tuple[Tile, ...], tuple[Tile, ...]]:
    """The model's decision on each tile, row by row. A tile is the input size times `scale`.

    Progress carries the tiles so far. Raises `InputError` for more than 20,000 tiles.
    """
    picture = classifier.profile.adapt(picture)
    boxes = tile_boxes(picture, classifier.profile.size, scale)
    own = _own_parts(boxes)
    tiles: list[Tile] = []
    for start in range(0, len(boxes), BATCH):
        yield Progress("Scoring tiles", start, len(boxes), "tiles", tuple(tiles))
        batch = boxes[start : start + BATCH]
        logits = classifier(np.stack([classifier.profile.model_input(picture, box) for box in batch]))
        tiles += map(Tile, batch, own[start : start + BATCH], map(classifier.prediction, logits))
    return tuple(tiles)


def tile_at(tiles: tuple[Tile, ...], x: float, y: float) -> Tile | None:
    return next((tile for tile in tiles if tile.own.contains(x, y)), None)


def _own_parts(boxes: list[Box]) -> list[Box]:
    def parted(spans: list[tuple[float, float]]) -> list[tuple[float, float]]:
        middles = ((end + start) / 2 for (_, end), (start, _) in pairwise(spans))
        return list(pairwise([spans[0][0], *middles, spans[-1][1]]))

    columns = parted([(box.left, box.right) for box in boxes if math.isclose(box.top, boxes[0].top, abs_tol=1e-6)])
    rows = parted([(box.top, box.bottom) for box in boxes[:: len(columns)]])
    cells = (Box(left, top, right, bottom) for top, bottom in rows for left, right in columns)
    return list(map(Box.within, cells, boxes))


def _coarsest(picture: Size, input_size: Size) -> float:
    """The scale at which a tile just fits in the picture."""
    return min(picture.width / input_size.width, picture.height / input_size.height)


def _across(full: int, side: float) -> int:
    return math.ceil(round(full / side, 6))
