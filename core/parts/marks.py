"""Tells outlines from scribbles. An outline ends where its part does, and around a scribble the part goes on."""

import cv2
import numpy as np

from counterlens.core.arrays import Floats, Indices, Mask, Pixels
from counterlens.core.parts.grid import grown
from counterlens.core.parts.looks import blurred

UNMARKED, UNKNOWN = -1, -2
"""In place of a part's index. UNKNOWN is under an outline that has no name yet."""

VISIBLE_STEP = 4.0
"""In Lab."""
DEPTHS, EDGE_SHARES = (0.025, 0.05, 0.1), (0.9, 0.5, 0.0)
"""How much of a mark's border must be an edge, by its half-width as a share of the picture. No brush is very wide."""
HEMMED = 0.3
"""Other marks along this share of its border show that a mark was drawn up to them."""
GOING_ON = 0.15
"""Of a mark's own area."""


def depth_of(mark: Mask) -> Floats:
    """Each pixel's distance from the nearest one outside."""
    return cv2.distanceTransform(np.pad(mark, 1).view(np.uint8), cv2.DIST_L2, 5)[1:-1, 1:-1].astype(np.float32)


def is_outline(pixels: Pixels, labels: Indices, index: int) -> bool:
    mark, side = labels == index, labels.size**0.5
    depth = float(depth_of(mark).max())
    border = grown(mark) & ~mark
    if not border.any() or np.mean(labels[border] != UNMARKED) > HEMMED:
        return True
    lab: Floats = np.asarray(cv2.cvtColor(pixels.astype(np.float32) / 255, cv2.COLOR_RGB2Lab))
    reach = max(1, min(depth / 2, side / 64))
    inside, outside = (_mean_near(lab, each, reach)[border] for each in (mark, ~mark))
    is_edge = (np.linalg.norm(inside - outside, axis=1) > VISIBLE_STEP) | (labels[border] != UNMARKED)
    if is_edge.mean() < np.interp(depth / side, DEPTHS, EDGE_SHARES):
        return False
    return depth / side > DEPTHS[0] or not _goes_on(blurred(lab, 1), mark, labels == UNMARKED)


def _goes_on(lab: Floats, mark: Mask, unmarked: Mask) -> bool:
    """A stroke in a narrow part has edges on both sides, but its colour goes on at the ends."""
    distances = np.linalg.norm(lab - np.median(lab[mark], axis=0), axis=2)
    is_alike = distances < max(VISIBLE_STEP, np.percentile(distances[mark], 80))
    numbers = cv2.connectedComponents((mark | (is_alike & unmarked)).view(np.uint8))[1]
    return bool((np.isin(numbers, np.unique(numbers[mark])) & ~grown(mark, 2)).sum() > GOING_ON * mark.sum())


def _mean_near(lab: Floats, where: Mask, reach: float) -> Floats:
    weights = where.astype(np.float32)
    total = cv2.GaussianBlur(lab * weights[..., None], (0, 0), reach)
    return total / (cv2.GaussianBlur(weights, (0, 0), reach)[..., None] + 1e-6)


def half_width(mark: Mask, *, is_outline: bool) -> float:
    """In pixels, of the part under a typical mark. A scribble's length says more of that than its width does."""
    count, numbers, boxes, _ = cv2.connectedComponentsWithStats(mark.view(np.uint8))
    if count == 1:
        return np.inf
    widths = np.zeros(count)
    if is_outline:
        np.maximum.at(widths, numbers[mark].astype(np.intp), depth_of(mark)[mark])
    else:
        widths = boxes[:, [cv2.CC_STAT_WIDTH, cv2.CC_STAT_HEIGHT]].max(axis=1) / 2
    return float(np.average(widths[1:], weights=boxes[1:, cv2.CC_STAT_AREA]))
