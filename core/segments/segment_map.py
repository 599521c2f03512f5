"""Which segment each pixel of a picture belongs to."""

from dataclasses import dataclass

import numpy as np

from counterlens.core.arrays import Ids, Indices
from counterlens.core.images.geometry import Box, Size


@dataclass(frozen=True, eq=False)
class Layer:
    """Ids stretched over a box of the picture, so that a large picture needs no map of its own size."""

    box: Box
    ids: Ids

    def paint(self, onto: Ids, rows: Indices, columns: Indices) -> None:
        """Write this layer's ids into `onto`, which shows the picture's rising `rows` and `columns`."""
        down, own_rows = _locate(rows, self.box.top, self.box.bottom, self.ids.shape[0])
        across, own_columns = _locate(columns, self.box.left, self.box.right, self.ids.shape[1])
        onto[down, across] = self.ids.take(own_rows, axis=0).take(own_columns, axis=1)


def _locate(pixels: Indices, start: float, stop: float, cells: int) -> tuple[slice, Indices]:
    centres = pixels + 0.5
    covered = slice(*np.searchsorted(centres, [start, stop]))
    return covered, ((centres[covered] - start) * (cells / (stop - start))).astype(np.intp)


@dataclass(frozen=True, eq=False)
class SegmentMap:
    """The first layer covers the picture, and later ones lie on top. `origin` says in words how they were made."""

    layers: tuple[Layer, ...]
    origin: str = ""
    seconds: float = 0.0

    def sample(self, box: Box, size: Size) -> Ids:
        """The ids in `box` when it is shown at `size`."""
        rows, columns = box.grid(size)
        ids = np.zeros((len(rows), len(columns)), np.uint16)
        for layer in self.layers:
            layer.paint(ids, rows, columns)
        return ids

    def at(self, x: float, y: float) -> int:
        return int(self.sample(Box(x, y, x, y), Size(1, 1))[0, 0])
