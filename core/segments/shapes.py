"""Shapes from points. A pixel belongs to a shape if its centre does."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from counterlens.core.arrays import Floats
from counterlens.core.images.geometry import Box, Size
from counterlens.core.segments.runs import Runs, spans

HALF_CIRCLE = np.linspace(-np.pi / 2, np.pi / 2, 17)
THINNEST_STROKE = 1.5
"""Wide enough that a line at any angle leaves no gap."""


class Point(NamedTuple):
    x: float
    y: float


def box_between(a: Point, b: Point) -> Box:
    """The box with these opposite corners."""
    return Box(min(a.x, b.x), min(a.y, b.y), max(a.x, b.x), max(a.y, b.y))


def box_like(size: Size, corner: Point, towards: Point) -> Box:
    """A box with the proportions of `size`, from `corner` to at least `towards`, so that a model gets no distortion."""
    across, down = towards.x - corner.x, towards.y - corner.y
    scale = max(abs(across) / size.width, abs(down) / size.height, 2 / min(size))
    opposite = corner.x + math.copysign(scale * size.width, across), corner.y + math.copysign(scale * size.height, down)
    return box_between(corner, Point(*opposite))


def rectangle(size: Size, box: Box) -> Runs:
    """The shape of `box` on a picture of `size`."""
    return polygon(size, [(box.left, box.top), (box.right, box.top), (box.right, box.bottom), (box.left, box.bottom)])


def polygon(size: Size, outline: ArrayLike, holes: Sequence[ArrayLike] = ()) -> Runs:
    """The shape inside `outline`, N×2 as x and y. One that crosses itself, as a lasso does, keeps all it surrounds."""
    shape = _fill(size, np.asarray(outline, float)[None])
    for hole in holes:
        shape = shape.combine(polygon(size, hole), np.greater)
    return shape


def stroke(size: Size, points: ArrayLike, width: float) -> Runs:
    """What a round brush covers along `points`, N×2 as x and y."""
    path = np.asarray(points, float) @ [1, 1j]
    starts, ends = np.append(path[0], path[:-1]), path
    tips = max(width, THINNEST_STROKE) / 2 * np.exp(1j * (np.angle(ends - starts)[:, None] + HALF_CIRCLE))
    capsules = np.concatenate([ends[:, None] + tips, starts[:, None] - tips], axis=1)
    return _fill(size, np.stack([capsules.real, capsules.imag], axis=-1))


def union(shapes: Sequence[Runs]) -> Runs:
    """The pixels in any of `shapes`, of which there is at least one."""
    middle = len(shapes) // 2
    return union(shapes[:middle]).combine(union(shapes[middle:]), np.maximum) if middle else shapes[0]


def _fill(size: Size, rings: Floats) -> Runs:
    """The pixels that the rings (rings × corners × 2) wind around, from where their edges cross each row's centre."""
    (x0, y0), (x1, y1) = rings.reshape(-1, 2).T, np.roll(rings, -1, axis=1).reshape(-1, 2).T
    first, last = (np.floor(y + 0.5).clip(0, size.height).astype(np.int64) for y in (y0, y1))
    counts = np.abs(last - first)
    edges, rows = np.arange(len(counts)).repeat(counts), spans(np.minimum(first, last), counts)
    crossings = x0[edges] + (rows + 0.5 - y0[edges]) * (x1 - x0)[edges] / (y1 - y0)[edges]
    pixels = rows * size.width + np.floor(crossings + 0.5).clip(0, size.width).astype(np.int64)
    order = pixels.argsort()
    winding = np.cumsum(np.sign(last - first)[edges[order]])
    return Runs.of(size, np.append(0, pixels[order]), np.append(False, winding != 0))
