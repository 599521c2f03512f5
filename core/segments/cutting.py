"""Cutting segments into pieces: along a line, or by segmenting them again."""

import math
from collections.abc import Collection, Sequence

import cv2
import numpy as np

from counterlens.core.arrays import Indices, Mask
from counterlens.core.errors import InputError
from counterlens.core.images.picture import Picture
from counterlens.core.segments import shapes
from counterlens.core.segments.automatic import SEGMENTERS, Segmentation, enlarged, reduced_copy
from counterlens.core.segments.edits import Edit, divide
from counterlens.core.segments.runs import NOTHING, Runs, stack
from counterlens.core.segments.segment_map import SegmentMap

PIECES_PER_SEGMENT = 4
PIECE_SIDE = 28
"""A selection is scaled so that its pieces have about this size."""
MAX_COPY_PIXELS = 500**2
SLIVER_SHARE = 0.15
TRIES, FINER = 4, 0.7
"""A method can find one piece where it was asked for four, and is then asked for pieces of half the area."""


def split(segments: SegmentMap, line: Sequence[shapes.Point], selection: Collection[int] = ()) -> Edit:
    """Cut the segments that `line` runs right across: the selected ones if it touches any, or else all of them.

    Raises `InputError` if it cuts nothing off.
    """
    cut = shapes.stroke(segments.size, line, 0)
    touched = segments.ids.within(cut).areas.keys() - {NOTHING}
    layers: list[Runs] = []
    parents: dict[int, list[int]] = {}
    for segment_id in sorted(touched & set(selection) or touched):
        shape = segments.ids.shape_of([segment_id])
        box = shape.bounds()
        for piece in _cut_off(shape.to_array(box) > 0, cut.to_array(box) > 0):
            piece_shape = Runs.stretched(piece, box, segments.size, outside=0)
            layers.append(Runs.filled(segments.size, len(parents)).within(piece_shape))
            parents[len(parents)] = [segment_id]
    if not layers:
        raise InputError("The line cuts nothing off; draw it right across a segment, from outside to outside.")
    return divide(segments, stack(layers), parents)


def _cut_off(inside: Mask, line: Mask) -> list[Mask]:
    """Every piece but the largest, of each island that the line parts. The line's pixels go to a piece beside it."""
    islands = cv2.connectedComponents(inside.view(np.uint8), connectivity=4)[1]
    _, pieces, stats, _ = cv2.connectedComponentsWithStats((inside & ~line).view(np.uint8), connectivity=4)
    rim = cv2.dilate(line.view(np.uint8), np.ones((3, 3), np.uint8)).view(bool) & (pieces > 0)
    by_island: dict[int, list[int]] = {}
    for island, piece in sorted(set(zip(islands[rim].tolist(), pieces[rim].tolist(), strict=True))):
        by_island.setdefault(island, []).append(piece)
    # A few pixels between the line and a ragged edge are no piece that anyone meant.
    areas = stats[:, cv2.CC_STAT_AREA]
    smaller = [p for each in by_island.values() for p in sorted(each, key=lambda p: areas[p])[:-1] if areas[p] > 3]
    beside = cv2.dilate(pieces.astype(np.float32), np.ones((3, 3), np.uint8))
    pieces[line & inside] = beside[line & inside]
    return [pieces == piece for piece in smaller]


def subdivide(segments: SegmentMap, picture: Picture, selection: Collection[int], settings: Segmentation) -> Edit:
    """Segment the selection again, into about four pieces for each. Raises `InputError` if it is too small or even."""
    shape = segments.ids.shape_of(selection)
    if not shape.area:
        return Edit(segments)
    box, count = shape.bounds(), PIECES_PER_SEGMENT * len(selection)
    scale = min(PIECE_SIDE * math.sqrt(count / shape.area), math.sqrt(MAX_COPY_PIXELS / box.area))
    size = box.scaled_size(scale)
    inside = shape.sample(box, size) > 0
    spacing = max(scale * math.sqrt(shape.area / count), PIECE_SIDE / 4)
    copy, segmenter = reduced_copy(picture, box, size), SEGMENTERS[settings.method]
    for tries in range(TRIES if inside.any() else 0):
        labels = _without_slivers(segmenter.divide(copy, spacing * FINER**tries, settings.seed), inside)
        pieces = enlarged(labels, box, segments.size, smooth=segmenter.smooth).within(shape)
        if len(found := sorted(pieces.areas.keys() - {NOTHING})) > 1:
            return divide(segments, pieces, dict.fromkeys(found, selection))
    raise InputError("The selection is too small or too even to divide with that method; try squares, or split it.")


def _without_slivers(labels: Indices, inside: Mask) -> Indices:
    """Labels from 0 on. A segment that barely reaches inside gives way to the nearest that does."""
    labels = np.unique(labels, return_inverse=True)[1].reshape(labels.shape)
    areas = np.bincount(labels[inside], minlength=labels.max() + 1)
    kept = inside & (areas >= SLIVER_SHARE * np.average(areas, weights=areas))[labels]
    nearest = cv2.distanceTransformWithLabels((~kept).view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL)[1]
    return labels[kept][nearest.astype(int) - 1]
