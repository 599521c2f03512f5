"""Rectangles on a picture, and scaling one to a given size."""

import math
from typing import NamedTuple

import numpy as np
from PIL import Image

from counterlens.core.arrays import Indices, Pixels


class Size(NamedTuple):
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
    # Only the box and the filter's reach around it are copied, which matters for a small region of a large picture.
    reach = 3 * int(max(box.width / size.width, box.height / size.height) + 1)
    left, top = max(0, int(box.left) - reach), max(0, int(box.top) - reach)
    near = Image.fromarray(pixels[top : int(box.bottom) + reach, left : int(box.right) + reach])
    inner = Box(box.left - left, box.top - top, box.right - left, box.bottom - top).within(Box.around(Size(*near.size)))
    return np.asarray(near.resize(size, Image.Resampling[method.upper()], inner))
