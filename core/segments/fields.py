"""Small masks as fields, which are positive inside and so keep a smooth edge when they are enlarged."""

import cv2
import numpy as np

from counterlens.core.arrays import Floats, Mask

SPECK_SHARE = 0.05


def depth(mask: Mask) -> Floats:
    """How far inside each pixel lies. The frame is no edge."""
    return cv2.distanceTransform(mask.astype(np.uint8), cv2.DIST_L2, 3).clip(max=len(mask))


def deepest(mask: Mask) -> tuple[float, float]:
    """As x and y."""
    row, column = np.unravel_index(depth(mask).argmax(), mask.shape)
    return float(column) + 0.5, float(row) + 0.5


def solid(mask: Mask, *, convex: bool = False) -> Mask:
    """The largest piece, without holes."""
    pieces, _ = cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    filled = np.zeros(mask.shape, np.uint8)
    if pieces:
        largest = max(pieces, key=cv2.contourArea)
        cv2.fillPoly(filled, [cv2.convexHull(largest) if convex else largest], (1,))
    return filled > 0


def tidied(field: Floats) -> Floats:
    """Without specks and pinholes, and without the chequer that SAM draws where it is unsure."""
    is_unsure = np.abs(field) < 2
    field = np.where(is_unsure, cv2.blur(field, (2, 2)) / 2 + cv2.blur(field, (2, 2), anchor=(0, 0)) / 2, field)
    least = SPECK_SHARE * np.count_nonzero(field > 0)
    for sign, share in ((1, 1), (-1, 0.2)):
        _, pieces, stats, _ = cv2.connectedComponentsWithStats((sign * field > 0).astype(np.uint8))
        is_speck = stats[:, cv2.CC_STAT_AREA] < min(share * least, stats[1:, cv2.CC_STAT_AREA].max(initial=0))
        is_speck[0] = False
        field = np.where(is_speck[pieces.astype(np.intp)], -sign * (np.abs(field) + 1), field)
    return field


def cut_at(field: Floats, kept: Floats, spot: tuple[int, int]) -> Floats:
    """Of all that `kept` lacks, `field` loses only the piece at `spot`, a row and a column."""
    _, pieces = cv2.connectedComponents(((field > 0) & (kept <= 0)).astype(np.uint8))
    near = cv2.dilate(((pieces == pieces[spot]) & (pieces > 0)).astype(np.uint8), np.ones((3, 3), np.uint8))
    return np.where(near, np.minimum(field, kept), field)


def overlap(a: Mask, b: Mask) -> float:
    """Intersection over union."""
    return int(np.count_nonzero(a & b)) / max(int(np.count_nonzero(a | b)), 1)
