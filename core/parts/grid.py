"""The small grid on which parts are learnt, and the way from a picture to it and back."""

import math

import cv2
import numpy as np

from counterlens.core.arrays import Floats, Indices, Pixels
from counterlens.core.errors import InputError
from counterlens.core.images.geometry import Box, Size
from counterlens.core.images.picture import Picture
from counterlens.core.segments.runs import NOTHING, Runs

LEAST_SIDE = 16
SMOOTH_SIDE = 1024
"""Outlines are drawn at up to this size, and stretched from there."""


def box_in(picture: Picture, region: Box | None) -> Box:
    box = (region or picture.box).whole_pixels().within(picture.box)
    if not box.area:
        raise InputError(f"The region lies outside {picture.name}.")
    return box


def grid_size(shape: Box | Size, side: float) -> Size:
    """Of that shape, with as many pixels as a square of `side`."""
    scale = side / math.sqrt(shape.width * shape.height)
    width, height = (min(max(round(each * scale), LEAST_SIDE), round(8 * side)) for each in (shape.width, shape.height))
    return Size(width, height)


def resized(pixels: Pixels, size: Size) -> Pixels:
    shrinks = size.width * size.height < pixels.shape[0] * pixels.shape[1]
    return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC))


def reduced(picture: Picture, box: Box, side: int) -> Pixels:
    """A copy of what is in `box`, with no more pixels than a square of `side`."""
    left, top, right, bottom = map(int, box)
    return resized(picture.pixels[top:bottom, left:right], grid_size(box, min(side, math.sqrt(box.area))))


def enlarged(probabilities: Floats, values: Indices, box: Box, size: Size) -> Runs:
    """The value of the likeliest part at each pixel in `box`, and NOTHING around it, for a picture of `size`."""
    drawn = box.scaled_size(min(1, SMOOTH_SIDE / math.sqrt(box.area)))
    best, ids = np.full(drawn[::-1], -1, np.float32), np.zeros(drawn[::-1], np.uint16)
    for value, plane in zip(values, probabilities.transpose(2, 0, 1), strict=True):
        own = cv2.resize(plane, drawn, interpolation=cv2.INTER_CUBIC)
        ids[own > best] = value
        np.maximum(best, own, out=best)
    return Runs.stretched(ids, box, size, outside=NOTHING)
