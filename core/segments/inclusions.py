"""A part that stands out by its colour within a whole, perhaps in several pieces, as a lobed nucleus does.

SAM gives one lobe or the whole cell, and seldom all the lobes.
"""

import cv2
import numpy as np

from counterlens.core.arrays import Floats, Mask
from counterlens.core.images.geometry import Box
from counterlens.core.segments.fields import depth

FEWEST_PIXELS = 30
ROUNDS = 4
LEAST_CONTRAST = 22
"""Between the two mean colours, in CIELAB."""
LEAST_SEPARATION = 2.5
"""The same, in standard deviations."""
LEAST_SHARPNESS = 0.14
"""The share of that contrast that one pixel of the edge spans. Mere shading has less."""
MOST_OF_RIM = 0.45
LONGEST_EDGE = 8
"""In roots of the area. A disc has 3, and the pattern on an object far more."""
THINNEST_PIECE = 0.45
"""Beside the clicked piece. Granules and the dark edge of a cell are thinner."""
LEAST_OF_BOX = 0.65
LOGITS_PER_CONTRAST = 20


def find_inclusion(lab: Floats, whole: Mask, row: int, column: int) -> Floats | None:
    """As a field, if the pixel lies in one. The colours of `whole` split in two, from the pixel's and the rim's."""
    inwards = depth(whole)
    body = inwards > 1
    rim = body & (inwards <= 1 + max(1.5, inwards.max() / 10))
    if not whole[row, column] or np.count_nonzero(body) < FEWEST_PIXELS or not rim.any():
        return None
    colours = lab[body]
    own, other = lab[max(row - 2, 0) : row + 3, max(column - 2, 0) : column + 3].mean((0, 1)), lab[rim].mean(0)
    for _ in range(ROUNDS):
        is_own = (colours - (own + other) / 2) @ (own - other) > 0
        if is_own.all() or not is_own.any():
            return None
        own, other = colours[is_own].mean(0), colours[~is_own].mean(0)
    contrast = np.linalg.norm(own - other)
    if contrast < LEAST_CONTRAST:
        return None
    likeness = cv2.GaussianBlur((lab - (own + other) / 2) @ ((own - other) / contrast**2), (0, 0), 1)
    field = np.minimum(likeness - 0.03, (inwards - 0.5) / 2)
    count, pieces = cv2.connectedComponents((field > 0).astype(np.uint8))
    if not pieces[row, column]:
        return None
    thickness = np.zeros(count, np.float32)
    np.maximum.at(thickness, pieces, depth(field > 0))
    part = (thickness >= THINNEST_PIECE * thickness[pieces[row, column]])[pieces]
    spread = np.sqrt(np.mean((likeness[body] - (is_own - 0.5)) ** 2))
    edge = part & (depth(part) < 1.2)
    if np.count_nonzero(edge) > LONGEST_EDGE * np.sqrt(np.count_nonzero(part)):
        return None
    edge &= inwards > 2
    sharpness = np.median(np.hypot(*np.gradient(likeness))[edge]) if edge.any() else 0
    if spread * LEAST_SEPARATION > 1 or sharpness < LEAST_SHARPNESS or part[rim].mean() > MOST_OF_RIM:
        return None
    return LOGITS_PER_CONTRAST * np.where(part, field, -np.abs(field))


def inclusion_filling(lab: Floats, box: Box) -> Floats | None:
    """The part least like the edge of a rough `box`, if it spans most of that."""
    rows, columns = np.indices(lab.shape[:2]) + 0.5
    left, top, right, bottom = box.grown(2.5)
    frame = (left < columns) & (columns < right) & (top < rows) & (rows < bottom)
    inwards = depth(frame)
    if not (edge := frame & (inwards < 2)).any():
        return None
    unlike = cv2.blur(np.linalg.norm(lab - lab[edge].mean(0), axis=2), (7, 7))
    part = find_inclusion(lab, frame, *divmod(int(np.where(inwards > 4, unlike, -1).argmax()), len(lab)))
    if part is None:
        return None
    *_, width, height = cv2.boundingRect((part > 0).astype(np.uint8))
    return part if width * height > LEAST_OF_BOX * box.area else None
