"""Rectangles on a picture, and scaling one to a given size."""

import math
from typing import NamedTuple

import numpy as np
from PIL import Image

from counterlens.core.arrays import Indices, Pixels

PIXELS_PER_STRIP = 1 << 18


class Size(NamedTuple):
    """In pixels."""

    width: int
    height: int


class Box(NamedTuple):
    """A rectangle in picture coordinates, where the first pixel spans 0 to 1."""

    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, size: Size) -> "Box":
        return cls(0, 0, size.width, size.height)

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def area(self) -> float:
        return self.width * self.height

    def within(self, other: "Box") -> "Box":
        """The part that lies inside `other`, which has no area if there is none."""
        left, right = (min(max(x, other.left), other.right) for x in (self.left, self.right))
        top, bottom = (min(max(y, other.top), other.bottom) for y in (self.top, self.bottom))
        return Box(left, top, right, bottom)

    def lies_in(self, other: "Box") -> bool:
        """Whether this covers at least a pixel, all of it inside `other`."""
        return self.width >= 1 and self.height >= 1 and self.within(other) == self

    def contains(self, x: float, y: float) -> bool:
        return self.left <= x < self.right and self.top <= y < self.bottom

    def moved(self, across: float, down: float) -> "Box":
        return Box(self.left + across, self.top + down, self.right + across, self.bottom + down)

    def grown(self, margin: float) -> "Box":
        return Box(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def moved_inside(self, other: "Box") -> "Box":
        """The nearest box of this shape that lies inside `other`, shrunk if it has to be."""
        scale = min(1, other.width / self.width, other.height / self.height)
        width, height = self.width * scale, self.height * scale
        left = min(max(self.left, other.left), other.right - width)
        top = min(max(self.top, other.top), other.bottom - height)
        return Box(left, top, left + width, top + height).within(other)

    def whole_pixels(self) -> "Box":
        """The smallest box of whole pixels that holds this one."""
        return Box(math.floor(self.left), math.floor(self.top), math.ceil(self.right), math.ceil(self.bottom))

    def scaled_size(self, scale: float) -> Size:
        return Size(max(1, round(self.width * scale)), max(1, round(self.height * scale)))

    def grid(self, size: Size) -> tuple[Indices, Indices]:
        """The picture's rows and columns under the pixel centres of this box, when it is shown at `size`."""
        rows = self.top + (np.arange(size.height) + 0.5) * (self.height / size.height)
        columns = self.left + (np.arange(size.width) + 0.5) * (self.width / size.width)
        return rows.astype(np.intp), columns.astype(np.intp)


def resample(pixels: Pixels, box: Box, size: Size, method: str = "bilinear") -> Pixels:
    """The part of a picture in `box`, scaled to `size` with Pillow's filters, which most models were trained with."""
    if box == Box.around(size) and pixels.shape[:2] == (size.height, size.width):
        return pixels.copy()
    # Only the box and the filter's reach around it are copied, which matters for a small region of a large picture.
    reach = 3 * int(max(box.width / size.width, box.height / size.height) + 1)
    left, top = max(0, int(box.left) - reach), max(0, int(box.top) - reach)
    near = pixels[top : int(box.bottom) + reach, left : int(box.right) + reach]
    inner = Box(box.left - left, box.top - top, box.right - left, box.bottom - top)
    inner, how = inner.within(Box(0, 0, near.shape[1], len(near))), Image.Resampling[method.upper()]
    # Pillow scales across and then down. Going across strip by strip gives the same, without a copy of the whole.
    narrow = Image.new("RGB" if near.ndim == 3 else "L", (size.width, len(near)))
    for rows in strips_of(near.shape):
        strip = Image.fromarray(near[rows])
        narrow.paste(
            strip.resize((size.width, strip.height), how, (inner.left, 0, inner.right, strip.height)), (0, rows.start)
        )
    return np.asarray(narrow.resize(size, how, (0, inner.top, size.width, inner.bottom)))


def strips_of(shape: tuple[int, ...]) -> list[slice]:
    """Runs of rows that are small enough to copy and convert."""
    step = math.ceil(PIXELS_PER_STRIP / shape[1])
    return [slice(top, min(top + step, shape[0])) for top in range(0, shape[0], step)]
