"""The small grid on which parts are learnt, and the way from a picture to it and back."""

import math
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from counterlens.core.arrays import Floats, Indices, Mask, Pixels
from counterlens.core.errors import InputError
from counterlens.core.images.geometry import Box, Size
from counterlens.core.images.picture import Picture
from counterlens.core.segments.runs import NOTHING, Runs

USUAL_SIDE, FINEST_SIDE = 112, 384
"""A grid has as many pixels as a square of its side."""
KEPT_SIDE, DRAWN_SIDE = 448, 2048
"""The most that is kept of a picture, and the most at which outlines are read and drawn."""


def size_of(array: NDArray[Any]) -> Size:
    return Size(array.shape[1], len(array))


def box_in(picture: Picture, region: Box | None) -> Box:
    box = (region or picture.box).whole_pixels().within(picture.box)
    if not box.area:
        raise InputError(f"The region lies outside {picture.name}.")
    return box


def grid_size(shape: Box | Size, side: float, least: int = 16) -> Size:
    """Of that shape, unless it is extremely narrow."""
    scale = side / math.sqrt(shape.width * shape.height)
    width, height = (max(min(round(each * scale), round(8 * side)), least) for each in (shape.width, shape.height))
    return Size(width, height)


def resized(pixels: Pixels, size: Size) -> Pixels:
    shrinks = size.width * size.height < pixels.shape[0] * pixels.shape[1]
    return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC))


def reduced(picture: Picture, box: Box) -> Pixels:
    """A copy of what is in `box`."""
    left, top, right, bottom = map(int, box)
    return resized(picture.pixels[top:bottom, left:right], grid_size(box, min(KEPT_SIDE, math.sqrt(box.area))))


def on_grid(pixels: Pixels, side: int) -> Floats:
    """With values from 0 to 1."""
    return resized(pixels, grid_size(size_of(pixels), side)).astype(np.float32) / 255


def grown(mask: Mask, by: int = 1) -> Mask:
    return cv2.dilate(mask.view(np.uint8), np.ones((2 * by + 1,) * 2, np.uint8)) > 0


def labels_at(labels: Indices, size: Size) -> Indices:
    """A stroke that is thinner than the new pixels is kept, where it takes the place of negative labels."""
    small: Indices = np.asarray(cv2.resize(labels, size, interpolation=cv2.INTER_NEAREST_EXACT))
    for each in range(labels.max() + 1 if small.size < labels.size else 0):
        touched = cv2.resize((labels == each) * np.uint8(255), size, interpolation=cv2.INTER_AREA) > 0
        small[touched & (small < 0) & ~grown(small == each)] = each
    return small


def enlarged(probabilities: Floats, values: Sequence[int], box: Box, size: Size) -> Runs:
    """The value of the likeliest part at each pixel in `box`, and NOTHING around it, for a picture of `size`."""
    drawn = box.scaled_size(min(1, DRAWN_SIDE / math.sqrt(box.area)))
    best, ids = np.full(drawn[::-1], -1, np.float32), np.zeros(drawn[::-1], np.uint16)
    for part in np.unique(probabilities.argmax(axis=0)):
        own = cv2.resize(probabilities[part], drawn, interpolation=cv2.INTER_CUBIC)
        ids[own > best] = values[part]
        np.maximum(best, own, out=best)
    return Runs.stretched(ids, box, size, outside=NOTHING)
