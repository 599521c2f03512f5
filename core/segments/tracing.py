"""Shapes that follow the picture's own edges: the magic wand and the smart outline.

GrabCut needs no network. With SAM installed, the window uses `objects` instead.
"""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from counterlens.core.errors import InputError
from counterlens.core.images.geometry import Box
from counterlens.core.images.picture import Picture
from counterlens.core.segments import shapes
from counterlens.core.segments.automatic import enlarged, reduced_copy
from counterlens.core.segments.objects import Outliner
from counterlens.core.segments.runs import Runs
from counterlens.core.segments.shapes import Point

PINHOLE_SHARE = 0.01
GRABCUT_SIDE = 240
GRABCUT_ROUNDS = 3
NOTHING_STANDS_OUT = "Nothing stands out from its surroundings there; leave more room around it, or use the lasso."


def wand(picture: Picture, point: Point, tolerance: int) -> Runs:
    """The connected pixels within `tolerance` of the colour at `point` in every channel, with pinholes closed."""
    width, height = picture.size
    if not picture.box.contains(*point):
        return Runs.filled(picture.size, 0)
    mask = np.zeros((height + 2, width + 2), np.uint8)
    flags = 4 | cv2.FLOODFILL_FIXED_RANGE | cv2.FLOODFILL_MASK_ONLY
    limits = (tolerance,) * 3
    *_, (x, y, w, h) = cv2.floodFill(
        picture.pixels.copy(), mask, (int(point.x), int(point.y)), 0, limits, limits, flags
    )
    found = np.pad(mask[y + 1 : y + h + 1, x + 1 : x + w + 1], 2)
    closed = cv2.morphologyEx(found, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))[2:-2, 2:-2]
    _, gaps, stats, _ = cv2.connectedComponentsWithStats(np.pad(1 - closed, 1, constant_values=1), connectivity=4)
    is_pinhole = stats[:, cv2.CC_STAT_AREA] < PINHOLE_SHARE * np.count_nonzero(closed)
    is_pinhole[int(gaps[0, 0])] = False
    closed[is_pinhole.take(gaps[1:-1, 1:-1].astype(np.int32))] = 1
    return Runs.stretched(closed, Box(x, y, x + w, y + h), picture.size, outside=0)


def outline_at(
    picture: Picture,
    point: tuple[float, float],
    *,
    add: Sequence[tuple[float, float]] = (),
    remove: Sequence[tuple[float, float]] = (),
    region: Box | None = None,
) -> Runs:
    """The shape that a click at `point`, as x and y, gives in the window, and then further clicks that add or remove.

    The network sees only `region`; give one for a small object in a large picture. Raises `InputError` for a point
    outside it, and until `counterlens networks` has been run.
    """
    seen = (region or picture.box).within(picture.box)
    if outside := [each for each in (point, *add, *remove) if not seen.contains(*each)]:
        raise InputError(f"The point {outside[0][0]:g}, {outside[0][1]:g} lies outside the picture or its region.")
    outliner = Outliner(picture, seen)
    outline = outliner.at(Point(*point))
    for points, adding in ((add, True), (remove, False)):
        for each in points:
            outline = outliner.amended(outline, Point(*each), adding=adding)
    return outline.shape


def outline_in_box(picture: Picture, box: Box) -> Runs:
    """The shape of the object inside a rough box. Raises `InputError` if nothing stands out."""
    return _grab_cut(picture, box, shapes.rectangle(picture.size, box), margin=0.25)


def outline_from_scribble(picture: Picture, points: Sequence[Point]) -> Runs:
    """The shape of the object that a scribble lies on. Raises `InputError` if nothing stands out."""
    (left, top), (right, bottom) = np.min(points, axis=0), np.max(points, axis=0)
    reach = max(right - left, bottom - top, min(picture.size) / 20)
    scribble = shapes.stroke(picture.size, points, reach / 25)
    return _grab_cut(picture, Box(left, top, right, bottom).grown(reach), scribble, margin=0, certain=True)


def _grab_cut(picture: Picture, around: Box, marked: Runs, *, margin: float, certain: bool = False) -> Runs:
    """GrabCut on a reduced copy. Either the `marked` pixels are surely the object, or all others are surely not."""
    if not marked.area:
        return marked
    box = around.grown(margin * max(around.width, around.height)).whole_pixels().within(picture.box)
    size = box.scaled_size(min(1, GRABCUT_SIDE / math.sqrt(box.area)))
    inside = marked.sample(box, size) > 0
    marks = (cv2.GC_FGD, cv2.GC_PR_BGD) if certain else (cv2.GC_PR_FGD, cv2.GC_BGD)
    labels = np.where(inside, *marks).astype(np.uint8)
    if inside.all():  # A box around the whole picture still needs some background to learn from.
        labels[[0, -1]] = labels[:, [0, -1]] = cv2.GC_BGD
    if min(np.count_nonzero(labels & 1), np.count_nonzero(~labels & 1)) < 5:
        raise InputError(NOTHING_STANDS_OUT)
    cv2.setRNGSeed(0)
    background, foreground = np.zeros((1, 65)), np.zeros((1, 65))
    copy = reduced_copy(picture, box, size)
    cv2.grabCut(copy, labels, (0, 0, 0, 0), background, foreground, GRABCUT_ROUNDS, cv2.GC_INIT_WITH_MASK)
    _, islands, stats, _ = cv2.connectedComponentsWithStats(labels & 1)
    if len(stats) < 2:
        raise InputError(NOTHING_STANDS_OUT)
    areas = stats[1:, cv2.CC_STAT_AREA]
    meant = np.unique(islands[inside]) if certain else 1 + np.flatnonzero(areas >= areas.max() / 10)
    return enlarged(np.isin(islands, meant).astype(np.uint8), box, picture.size).shape_of([1])
