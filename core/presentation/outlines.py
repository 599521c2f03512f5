"""Smooth lines along the borders of regions, which leave what is inside them as it is."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ImageColor

from counterlens.core.arrays import Ids, Indices, Pixels
from counterlens.core.images.geometry import Size
from counterlens.core.segments.runs import spans

Layer = NDArray[np.uint8]
"""RGBA pixels, with the colours multiplied by the opacity."""

SMOOTHING, REACH = 1.5, 8
"""The smoothing's width and reach along a border, in pixels' edges."""
LEEWAY = 0.34
"""The most that smoothing moves a line, in pixels. Any more, and it could pass the centre of a corner's pixel."""
STEP, DASH = 2.5, 5
"""The lengths of a line's straight pieces and of a dash."""
FRACTION_BITS = 4


class Band(NamedTuple):
    """A colour, as #rrggbb or #rrggbbaa, between two distances from the border. Those inside it are negative."""

    start: float
    end: float
    colour: str
    is_dashed: bool = False


class Style(NamedTuple):
    """Later bands lie on top. The `tint` shows only if it is asked for."""

    bands: tuple[Band, ...]
    tint: str = ""

    def thinned(self) -> "Style":
        top = self.bands[-1]
        middle = (top.start + top.end) / 2
        return Style((top._replace(start=middle, end=middle, is_dashed=False),), self.tint)


class Outlines:
    """The borders of every region of `labels` but 0, as they lie when the labels are stretched to `size`."""

    def __init__(self, labels: Ids, size: Size, density: float = 1) -> None:
        """A length of 1, such as a band's width, is `density` pixels of `size`."""
        self._size, self._density = size, density
        points, lengths, self._labels = _edges(labels)
        scale = np.divide(size, labels.shape[::-1], dtype=np.float32)
        stride = max(round(STEP * density / scale.mean()), 1)
        self._counts = np.maximum(lengths // stride, np.minimum(lengths, 8))
        self._step = stride * scale.mean()
        self._points, self._outwards = _smoothed(points, lengths, self._counts) if len(points) else (points, points)
        self._points = self._points * scale - np.float32(0.5)

    def draw(self, layer: Layer, styles: Sequence[Style], tint: float = 0) -> None:
        """Label 1 gets the first of the `styles`, and so on."""
        owners = self._labels.repeat(self._counts)
        order, bounds = owners.argsort(kind="stable"), np.bincount(owners, minlength=len(styles) + 1).cumsum()
        for label, (style, (first, last)) in enumerate(zip(styles, pairwise(bounds), strict=True), 1):
            if first < last:
                self._draw(layer, order[first:last], self._counts[self._labels == label], style, tint)

    def coverage(self) -> NDArray[np.uint8]:
        """One thin line along all the borders, from 0 to 255."""
        lines = np.zeros(self._size[::-1], np.uint8)
        cv2.polylines(lines, _loops(self._points, self._counts), True, (255,), 1, cv2.LINE_AA, FRACTION_BITS)
        return lines

    def _draw(self, layer: Layer, chosen: Indices, counts: Indices, style: Style, tint: float) -> None:
        points, outwards = self._points[chosen], self._outwards[chosen]
        if tint and style.tint:
            cv2.fillPoly(layer, _loops(points, counts), ink(style.tint, tint), cv2.LINE_8, FRACTION_BITS)
        for band in style.bands:
            # Thin lines side by side, since OpenCV's thick ones are slow and can only lie astride the border.
            strokes = max(round(abs(band.end - band.start) * self._density), 1)
            for distance in np.linspace(band.start, band.end, 2 * strokes + 1)[1::2].tolist():
                moved = points + outwards * (distance * self._density)
                # What would fall off the picture runs along its edge, so that a region is always seen to be closed.
                inset = min(abs(distance), 2) * self._density if band.end <= 2 else -np.inf
                lines = _loops(np.clip(moved, inset - 0.5, np.subtract(self._size, inset + 0.5)), counts)
                if band.is_dashed:
                    lines = list(_dashes(lines, max(round(DASH * self._density / self._step), 1)))
                cv2.polylines(layer, lines, not band.is_dashed, ink(band.colour), 1, cv2.LINE_AA, FRACTION_BITS)


def part_style(colour: str, *, is_dashed: bool = False) -> Style:
    """On the inner side, so that neighbours both show. A pale line beside it sets it off from a like colour."""
    return Style((Band(-0.5, 0.5, "#ffffffa0", is_dashed), Band(-2, 0, colour, is_dashed)), colour)


def clear_layer(size: Size) -> Layer:
    return np.zeros((size.height, size.width, 4), np.uint8)


def laid_over(pixels: Pixels, layer: Layer) -> Pixels:
    """`pixels` may be another layer."""
    channels = pixels.shape[2]
    beneath = cv2.multiply(pixels, cv2.merge([255 - layer[..., 3]] * channels), scale=1 / 255)
    return np.asarray(cv2.add(beneath, np.ascontiguousarray(layer[..., :channels])))


def _edges(labels: Ids) -> tuple[NDArray[np.float32], Indices, Indices]:
    """The middles of the pixels' edges around each region, loop after loop, and each loop's length and label."""
    left, top, width, height = cv2.boundingRect((labels > 0).view(np.uint8))
    if not width:
        return np.empty((0, 2), np.float32), np.empty(0, np.intp), np.empty(0, np.intp)
    padded = np.pad(labels[top : top + height, left : left + width], 1)
    # On a grid of half pixels the borders are walls, and OpenCV walks along each wall's two sides.
    walls = np.zeros((2 * height + 1, 2 * width + 1), bool)
    across, down = padded[:, 1:] != padded[:, :-1], padded[1:] != padded[:-1]
    walls[1::2, ::2], walls[::2, 1::2] = across[1:-1], down[:, 1:-1]
    walls[::2, ::2] = across[1:] | across[:-1] | down[:, 1:]
    loops, _ = cv2.findContours(walls.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    points, lengths = np.concatenate(loops, dtype=np.int32)[:, 0], np.fromiter(map(len, loops), np.intp)
    is_middle, starts = (points[:, 0] ^ points[:, 1]) & 1 == 1, lengths.cumsum() - lengths
    # A loop's first step from the middle of an edge tells on which side its region lies.
    first = starts + ~is_middle[starts]
    (x, y), (right, below) = points[first].T, (points[first + 1] - points[first]).T
    owners = padded[(y + right * (x & 1) + 1) // 2, (x - below * (y & 1) + 1) // 2].astype(np.intp)
    middles = points.compress(is_middle & (owners > 0).repeat(lengths), axis=0) / 2 + (left, top)
    counts = np.add.reduceat(is_middle, starts, dtype=np.intp)
    return middles.astype(np.float32), counts[owners > 0], owners[owners > 0]


def _smoothed(
    points: NDArray[np.float32], lengths: Indices, counts: Indices
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """So many points of each loop, and the direction that leads out of its region at each."""
    padded = lengths + 2 * REACH
    around = spans(np.full_like(lengths, -REACH), padded) % lengths.repeat(padded)
    chain = points.take(around + (lengths.cumsum() - lengths).repeat(padded), axis=0).T.copy()
    once = cv2.GaussianBlur(chain, (REACH + 1, 1), SMOOTHING)
    twice = cv2.GaussianBlur(once, (REACH + 1, 1), SMOOTHING)
    kept = spans(np.zeros_like(counts), counts) * lengths.repeat(counts) // counts.repeat(counts)
    kept += (padded.cumsum() - padded + REACH).repeat(counts)
    true = chain.take(kept, axis=1)
    smooth = 1.5 * once.take(kept, axis=1) - 0.5 * twice.take(kept, axis=1)  # Smoothing once would shrink a dot.
    right, down = once.take(kept + 1, axis=1) - once.take(kept - 1, axis=1)
    outwards = np.stack([down, -right], axis=1) / np.maximum(np.hypot(right, down), 1e-6)[:, None]
    shift = smooth - true
    return (true + shift * LEEWAY / np.maximum(np.hypot(*shift), LEEWAY)).T.copy(), outwards


def _loops(points: NDArray[np.float32], counts: Indices) -> list[NDArray[np.int32]]:
    fixed = np.rint(points * (1 << FRACTION_BITS)).astype(np.int32)
    return [fixed[start:end] for start, end in pairwise([0, *counts.cumsum().tolist()])]


def _dashes(loops: list[NDArray[np.int32]], steps: int) -> Iterator[NDArray[np.int32]]:
    for loop in loops:
        yield from (loop[at : at + steps + 1] for at in range(0, len(loop) - 1, 2 * steps))


@cache
def ink(colour: str, opacity: float = 1) -> tuple[int, ...]:
    """As a layer holds it."""
    *rgb, alpha = np.array(ImageColor.getcolor(colour, "RGBA")).tolist()
    return tuple(round(each * opacity * alpha / 255) for each in (*rgb, 255))
