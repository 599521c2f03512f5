"""Makes a part larger or smaller by moving its edge, while all that lies beside it stays where it is."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from counterlens.core.arrays import Floats, Mask
from counterlens.core.attributes.borrowing.specimen import Labels, Specimen, blurred, depth

LEAST_FACTOR, MOST_FACTOR = 1 / 3, 3
REACH = 0.9
"""A pixel comes from at most this share of its distance to anything fixed, so nothing fixed is moved or copied."""


@dataclass(frozen=True, eq=False)
class Warp:
    """`sources` has the (x, y) that each pixel comes from, and `labels` are the parts afterwards."""

    sources: Floats
    labels: Labels

    @classmethod
    def none(cls, labels: Labels) -> "Warp":
        return cls(np.dstack(np.indices(labels.shape, np.float32)[::-1]), labels)

    def __call__(self, values: Floats, interpolation: int = cv2.INTER_LINEAR) -> Floats:
        return np.asarray(cv2.remap(values, self.sources, None, interpolation, borderMode=cv2.BORDER_REPLICATE))  # type: ignore[call-overload]


class Resizer:
    """A part's size is that of its body: itself with the parts that it holds, as a shell holds a kernel."""

    def __init__(self, specimen: Specimen) -> None:
        self._specimen = specimen
        self.rest = Warp.none(specimen.labels)

    @cached_property
    def bodies(self) -> dict[int, list[int]]:
        specimen = self._specimen
        hulls = {part: _hulls(specimen.labels == part) for part in specimen.parts}
        within = {
            (inner, outer): np.count_nonzero(hull & (specimen.labels == inner)) / specimen.areas[inner]
            for inner in specimen.parts
            for outer, hull in hulls.items()
        }
        return {
            outer: [outer, *(each for each in hulls if within[each, outer] > max(0.5, within[outer, each]))]
            for outer in hulls
        }

    def wanted(self, part: int, donor: Specimen) -> float:
        """The donor's area over the specimen's."""
        return float(donor.areas[self.bodies[part]].sum() / self._specimen.areas[self.bodies[part]].sum())

    def got(self, part: int, warp: Warp) -> float:
        return float(self._body(part, warp.labels).sum() / self._specimen.areas[self.bodies[part]].sum())

    def resized(self, before: Warp, part: int, factor: float) -> Warp:
        """`before`, and then the part's body at `factor` times its first area, as far as there is room."""
        specimen, labels = self._specimen, before.labels
        body = self._body(part, labels)
        if body.all() or not body.any():
            return before
        holders = [each for each, held in self.bodies.items() if part in held[1:]]
        yielding = min(holders, key=lambda each: len(self.bodies[each]), default=specimen.background)
        room = REACH * depth(((labels == part) | (labels == yielding)) & ~specimen.things) + 1e-6
        outside = depth(~body) - depth(body)
        outside = blurred(outside - np.sign(outside) / 2, specimen.unit)
        area = np.clip(factor, LEAST_FACTOR, MOST_FACTOR) * specimen.areas[self.bodies[part]].sum()
        rank = min(round(area), outside.size - 1)
        step = float(np.partition(outside.ravel(), rank)[rank])
        smooth = blurred(outside, max(1.5 * specimen.unit, abs(step) / 2))
        normals = np.dstack([cv2.Sobel(smooth, cv2.CV_32F, x, 1 - x, scale=1 / 8) for x in (1, 0)])
        near = np.clip(1 - ((outside - step) / (3 * abs(step) + 4 * specimen.unit)) ** 2, 0, 1) ** 2
        length = room * np.tanh(step * near / room)
        move = Warp(self.rest.sources - normals * cv2.merge([length, length]), labels)
        return Warp(move(before.sources), move(labels, cv2.INTER_NEAREST))  # type: ignore[arg-type]

    def _body(self, part: int, labels: Labels) -> Mask:
        return np.logical_or.reduce([labels == each for each in self.bodies[part]])


def _hulls(mask: Mask) -> Mask:
    """Of each piece on its own, since scattered specks hold nothing."""
    filled = np.zeros(mask.shape, np.uint8)
    for line in cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        cv2.fillConvexPoly(filled, cv2.convexHull(line), (1,))
    return filled > 0
