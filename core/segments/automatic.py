"""Automatic segments, found on a reduced copy of the picture and enlarged with smooth edges."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np
import skimage.segmentation

from counterlens.core.arrays import Ids, Indices, Pixels
from counterlens.core.errors import InputError
from counterlens.core.images.geometry import Box, Size, resample
from counterlens.core.images.picture import Picture
from counterlens.core.models.profile import ModelView
from counterlens.core.segments.quickshift import quickshift
from counterlens.core.segments.runs import NOTHING, Runs
from counterlens.core.segments.segment_map import SegmentMap
from counterlens.core.segments.slic import slic

PAPER_SIDE = 224
SMALLEST_SIDE = 128
"""The model's crop is segmented at its own size, kept between these: about as many segments come out at any size."""
MAX_SMOOTH_PIXELS = 2_000_000
USUAL_COUNT = 36
DETAILS = (0.1, 20.0)
USUAL_METHOD, PAPER_METHOD = "slic", "quickshift"


@dataclass(frozen=True)
class Segmentation:
    """`detail` scales the number of segments: 25 to 36 in the model's crop at 1, and more above it."""

    method: str = USUAL_METHOD
    detail: float = 1.0
    seed: int = 0

    def __post_init__(self) -> None:
        if self.method not in SEGMENTERS:
            raise InputError(f"“{self.method}” is no segmentation; choose from {', '.join(SEGMENTERS)}.")
        if not DETAILS[0] <= self.detail <= DETAILS[1]:
            raise InputError(f"The detail must be from {DETAILS[0]:g} to {DETAILS[1]:g}, not {self.detail:g}.")
        if self.seed < 0:
            raise InputError(f"The seed must be 0 or more, not {self.seed}.")

    def for_search(self, search: str | None) -> "Segmentation":
        """The paper's search goes with the paper's method, and the others with the usual one. Any third one stays."""
        method = PAPER_METHOD if search == "paper" else USUAL_METHOD
        return replace(self, method=method) if self.method in (PAPER_METHOD, USUAL_METHOD) else self


def segment(view: ModelView, settings: Segmentation, *, outside: bool = True) -> SegmentMap:
    """Segments for the whole picture. Those in the model's crop count from 1.

    The crop is segmented on its own, as in the paper. Otherwise its edge would leave slivers, each costing calls.
    Without `outside`, for a caller that shows no canvas, all that the model does not see is one segment.
    """
    started, picture = time.perf_counter(), view.picture
    side = min(max(math.sqrt(math.prod(view.size)), SMALLEST_SIDE), PAPER_SIDE)
    box = view.crop.whole_pixels()
    ids = _layer(picture, box, side, settings, first_id=1)
    if box != picture.box:
        first_id = max(ids.areas.keys() - {NOTHING}) + 1
        rest = (
            _layer(picture, picture.box, SMALLEST_SIDE, settings, first_id)
            if outside
            else Runs.filled(picture.size, first_id)
        )
        ids = ids.over(rest)
    origin = f"{settings.method}, detail {settings.detail:g}, seed {settings.seed}"
    return SegmentMap(ids, ids, {}, origin, time.perf_counter() - started)


def reduced_copy(picture: Picture, box: Box, size: Size) -> Pixels:
    return resample(*picture.reduced(box, size), size, "bicubic")


def enlarged(labels: Indices, box: Box, picture_size: Size, *, smooth: bool = True) -> Runs:
    """Labels of a reduced copy of `box`, back on the picture, with NOTHING around them."""
    ids = labels.astype(np.uint16)
    size = box.scaled_size(min(1, math.sqrt(MAX_SMOOTH_PIXELS / box.area)))
    if smooth and size.width > ids.shape[1] and size.height > ids.shape[0]:
        ids = _smooth(ids, size)
    return Runs.stretched(ids, box, picture_size, outside=NOTHING)


def _layer(picture: Picture, box: Box, side: float, settings: Segmentation, first_id: int) -> Runs:
    copy = reduced_copy(picture, box, box.scaled_size(side / math.sqrt(box.area)))
    spacing = side / math.sqrt(USUAL_COUNT * settings.detail)
    segmenter = SEGMENTERS[settings.method]
    labels = _in_reading_order(segmenter.divide(copy, spacing, settings.seed)) + first_id
    return enlarged(labels, box, picture.size, smooth=segmenter.smooth)


def _in_reading_order(labels: Indices) -> Indices:
    _, first_pixels, compact = np.unique(labels, return_index=True, return_inverse=True)
    return first_pixels.argsort().argsort()[compact].reshape(labels.shape)


def _smooth(ids: Ids, size: Size) -> Ids:
    """Each new pixel goes to the segment that covers it most once their outlines are softened."""
    across, down = size.width / ids.shape[1], size.height / ids.shape[0]
    result = np.zeros((size.height, size.width), np.uint16)
    cover = np.zeros(result.shape, np.uint8)
    for segment_id in np.unique(ids):
        mask = (ids == segment_id).view(np.uint8)
        x, y, width, height = cv2.boundingRect(mask)
        left, top = max(x - 2, 0), max(y - 2, 0)
        soft = cv2.GaussianBlur(mask[top : y + height + 2, left : x + width + 2] * 255, (3, 3), 0.6)
        rows = slice(round(top * down), round((top + soft.shape[0]) * down))
        columns = slice(round(left * across), round((left + soft.shape[1]) * across))
        soft = cv2.resize(soft, cover[rows, columns].shape[::-1], interpolation=cv2.INTER_LINEAR)
        np.copyto(result[rows, columns], segment_id, where=soft > cover[rows, columns])
        np.maximum(cover[rows, columns], soft, out=cover[rows, columns])
    return result


def _quickshift(pixels: Pixels, spacing: float, seed: int) -> Indices:
    # At the paper's size and the usual detail, this is the paper's kernel of 4.
    kernel_size = 4 * spacing * math.sqrt(USUAL_COUNT) / PAPER_SIDE
    return quickshift(pixels, kernel_size=kernel_size, ratio=0.2, seed=seed)


def _felzenszwalb(pixels: Pixels, spacing: float, _seed: int) -> Indices:
    return skimage.segmentation.felzenszwalb(pixels, scale=spacing, sigma=0.6, min_size=round(spacing**2 / 4))


def _squares(pixels: Pixels, spacing: float, _seed: int) -> Indices:
    rows, columns = (np.arange(side) * max(1, round(side / spacing)) // side for side in pixels.shape[:2])
    return rows[:, None] * (columns[-1] + 1) + columns


class Segmenter(NamedTuple):
    """`divide` labels the pixels, given the wanted width of a segment and a seed. Its edges may be made `smooth`."""

    title: str
    divide: Callable[[Pixels, float, int], Indices]
    smooth: bool = True


SEGMENTERS = {
    "slic": Segmenter("SLIC", slic),
    "quickshift": Segmenter("Quickshift", _quickshift),
    "felzenszwalb": Segmenter("Felzenszwalb", _felzenszwalb),
    "squares": Segmenter("Squares", _squares, smooth=False),
}
