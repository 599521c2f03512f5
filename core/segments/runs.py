"""A value for every pixel of a picture, stored as runs of equal values in reading order.

Segments are large and smooth, so their runs are few. An edit, an undo or a redraw then costs by the length of the
outlines and not by the number of pixels, and a map is small enough to be replaced instead of changed.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from counterlens.core.arrays import Ids, Indices
from counterlens.core.images.geometry import Box, Size

NOTHING = 0xFFFF
"""Not an id: a pixel with this value lets the one below show."""

Values = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Runs:
    """`values[i]` holds from pixel number `starts[i]` to the next start. A shape is runs of 0 and 1."""

    size: Size
    starts: Indices
    values: Ids

    def __post_init__(self) -> None:
        typed = self.starts.dtype == np.int64 and self.values.dtype == np.uint16 and self.values.ndim == 1
        if not (typed and self.starts.shape == self.values.shape and self.starts[0] == 0 and self.lengths.min() > 0):
            raise ValueError("the runs do not cover the picture")

    @classmethod
    def of(cls, size: Size, starts: Indices, values: Values) -> "Runs":
        """From rising starts that begin at 0. Empty runs are dropped and equal neighbours joined."""
        filled = np.diff(starts, append=size.width * size.height) > 0
        starts, values = starts[filled], values[filled]
        first = changes(values)
        return cls(size, starts[first].astype(np.int64), values[first].astype(np.uint16))

    @classmethod
    def filled(cls, size: Size, value: int) -> "Runs":
        return cls.of(size, np.array([0]), np.array([value]))

    @classmethod
    def from_array(cls, array: Values) -> "Runs":
        starts = np.flatnonzero(changes(array.ravel()))
        return cls.of(Size(array.shape[1], array.shape[0]), starts, array.ravel()[starts])

    @classmethod
    def stretched(cls, array: Values, box: Box, size: Size, *, outside: int) -> "Runs":
        """`array` stretched over `box`, which is in whole pixels, with no array of the full size on the way."""
        left, top, right, bottom = map(int, box)
        height, width = array.shape
        padded = np.pad(array.astype(np.uint16, copy=False), ((0, 0), (0, 1)), constant_values=outside)
        first = np.ones(padded.shape, bool)
        first[:, 1:] = padded[:, 1:] != padded[:, :-1]
        rows, columns = np.nonzero(first)
        # Each row of the picture repeats the runs of the row of `array` that lies under its centre.
        sources = ((np.arange(bottom - top) + 0.5) * (height / (bottom - top))).astype(np.intp)
        offsets = np.searchsorted(rows, np.arange(height + 1))
        counts = np.diff(offsets)[sources]
        picked = spans(offsets[sources], counts)
        across = left + np.ceil(columns * ((right - left) / width) - 0.5).astype(np.int64)
        starts = np.arange(top, bottom).repeat(counts) * size.width + across[picked]
        return cls.of(size, np.append(0, starts), np.append(outside, padded[rows, columns][picked]))

    @cached_property
    def lengths(self) -> Indices:
        return np.diff(self.starts, append=self.size.width * self.size.height)

    @cached_property
    def areas(self) -> Mapping[int, int]:
        """The number of pixels of each value that occurs, by rising value."""
        counts = np.bincount(self.values, self.lengths)
        return {int(value): int(counts[value]) for value in np.flatnonzero(counts)}

    @property
    def area(self) -> int:
        """A shape's number of pixels."""
        return self.areas.get(1, 0)

    def bounds(self) -> Box:
        """The smallest box around a shape that is not empty."""
        inside = self.values > 0
        top, left = np.divmod(self.starts[inside], self.size.width)
        bottom, right = np.divmod((self.starts + self.lengths)[inside] - 1, self.size.width)
        across = (0, self.size.width - 1) if (top < bottom).any() else (left.min(), right.max())
        return Box(int(across[0]), int(top[0]), int(across[1]) + 1, int(bottom[-1]) + 1)

    def map(self, function: Callable[[Ids], Values]) -> "Runs":
        return Runs.of(self.size, self.starts, function(self.values))

    def renumbered(self, new_ids: Mapping[int, int]) -> "Runs":
        table = np.arange(NOTHING + 1)
        table[list(new_ids)] = list(new_ids.values())
        return self.map(table.take)

    def shape_of(self, values: Collection[int]) -> "Runs":
        return self.map(lambda own: np.isin(own, list(values)))

    def combine(self, other: "Runs", function: Callable[[Ids, Ids], Values]) -> "Runs":
        """`function` of the two values at each pixel."""
        starts = np.concatenate([self.starts, other.starts])
        order = starts.argsort(kind="stable")
        own = np.cumsum(order < len(self.starts))
        others = np.arange(1, len(starts) + 1) - own
        return Runs.of(self.size, starts[order], function(self.values[own - 1], other.values[others - 1]))

    def within(self, shape: "Runs") -> "Runs":
        return self.combine(shape, lambda own, inside: np.where(inside, own, NOTHING))

    def over(self, below: "Runs") -> "Runs":
        return self.combine(below, lambda own, other: np.where(own == NOTHING, other, own))

    def sample(self, box: Box, size: Size) -> Ids:
        """The values in `box` when it is shown at `size`."""
        rows, columns = box.grid(size)
        rows, repeats = np.unique(rows, return_inverse=True)
        pixels = (rows[:, None] * self.size.width + columns).ravel()
        near = self._covering(pixels[0], pixels[-1])
        counts = np.diff(np.searchsorted(pixels, self.starts[near]), append=len(pixels))
        return self.values[near].repeat(counts).reshape(len(rows), -1)[repeats]

    def to_array(self, box: Box | None = None) -> Ids:
        """Every pixel, or those in a `box` of whole pixels."""
        left, top, right, bottom = map(int, box or Box.around(self.size))
        start, stop = top * self.size.width, bottom * self.size.width
        near = self._covering(start, stop - 1)
        rows = self.values[near].repeat(np.diff(np.maximum(self.starts[near], start), append=stop))
        return rows.reshape(bottom - top, -1)[:, left:right]

    def at(self, x: float, y: float) -> int | None:
        """The value at a point, or None outside the picture."""
        if not Box.around(self.size).contains(x, y):
            return None
        pixel = int(y) * self.size.width + int(x)
        return int(self.values[self._covering(pixel, pixel)][0])

    def equals(self, other: "Runs") -> bool:
        return np.array_equal(self.starts, other.starts) and np.array_equal(self.values, other.values)

    def _covering(self, first_pixel: int, last_pixel: int) -> slice:
        start, stop = np.searchsorted(self.starts, [first_pixel, last_pixel], "right")
        return slice(start - 1, stop)


def stack(layers: Sequence[Runs]) -> Runs:
    """Later layers over earlier ones. Halving keeps thousands of layers from costing their square."""
    middle = len(layers) // 2
    return stack(layers[middle:]).over(stack(layers[:middle])) if middle else layers[0]


def spans(starts: Indices, counts: Indices) -> Indices:
    """`counts[i]` whole numbers from `starts[i]` on, for each i in turn."""
    return np.arange(counts.sum()) + (starts - (np.cumsum(counts) - counts)).repeat(counts)


def changes(values: Values) -> NDArray[np.bool_]:
    """Where a run starts."""
    differs = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=differs[1:])
    return differs
