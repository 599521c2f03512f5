"""Removes specks and holes that are far smaller than any in the lessons. The background is the last part."""

from collections.abc import Sequence

import cv2
import numpy as np

from counterlens.core.arrays import Floats, Indices, Mask
from counterlens.core.parts.grid import grown

SPECK = 0.4
"""Of the smallest island that was taught, and of the largest at hand."""
HOLE = 0.05
"""Of the largest island at hand."""
NOISE = 3
"""Pixels. No more than these are a slip of the brush."""


def smallest_taught(lessons: Sequence[Indices], background: int) -> tuple[float, float]:
    """The areas of the smallest island and the smallest hole, as shares of their pictures; 1 if there is none."""
    island, hole = (
        min((area / each.size for each in lessons for area in find(each != background)[1] if area > NOISE), default=1)
        for find in (_islands, _holes)
    )
    return float(island), float(hole)


def tidied(probabilities: Floats, smallest: tuple[float, float]) -> Floats:
    """Of parts×H×W."""
    is_part = probabilities.argmax(axis=0) != len(probabilities) - 1
    (islands, areas), (holes, hole_areas) = _islands(is_part), _holes(is_part)
    island, hole = (each * is_part.size for each in smallest)
    is_speck = ((areas > 0) & (areas < SPECK * min(island, areas.max())))[islands]
    is_hole = ((hole_areas > 0) & (hole_areas < min(SPECK * hole, HOLE * areas.max())))[holes]
    tidy = probabilities.copy()
    tidy[:-1, grown(is_speck) & (is_speck | ~is_part)] *= 1e-6
    tidy[-1, grown(is_hole)] *= 1e-6
    return tidy / tidy.sum(axis=0)


def _islands(mask: Mask) -> tuple[Indices, Indices]:
    """Each pixel's island, and the islands' areas. Number 0 is all else, and has the area 0."""
    numbers = cv2.connectedComponents(mask.view(np.uint8), connectivity=4)[1].astype(np.intp)
    return numbers, np.bincount(numbers[mask], minlength=1)


def _holes(mask: Mask) -> tuple[Indices, Indices]:
    numbers, areas = _islands(~mask)
    areas[numbers[[0, -1]]] = areas[numbers[:, [0, -1]]] = 0
    return numbers, areas
