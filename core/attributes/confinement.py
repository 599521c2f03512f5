"""How much of a change lies outside the parts that its attributes concern, and the picture without that."""

from typing import Protocol, runtime_checkable

import cv2
import numpy as np

from counterlens.core.arrays import Mask, Pixels
from counterlens.core.attributes.planes import mixed, ramp, scale_of, softened
from counterlens.core.attributes.variations import Request, Variations


@runtime_checkable
class HasParts(Protocol):
    """`Variations` that declare parts have this method too."""

    def extent(self, request: Request) -> Mask | None:
        """Where the request's picture may differ from the original. None if that is not known."""


def share_outside(variations: Variations, request: Request) -> float | None:
    """Of the summed change in all pixels. None for a source without parts."""
    if (extent := _extent(variations, request)) is None:
        return None
    change = cv2.absdiff(variations.render(request), variations.original)
    return float(change[~extent].sum() / max(1, change.sum()))


def confined(variations: Variations, request: Request) -> Pixels:
    """The request's picture within its parts, and the original elsewhere."""
    changed, original = variations.render(request), variations.original
    if (extent := _extent(variations, request)) is None:
        return changed
    weight = np.where(extent, ramp(softened(extent, scale_of(extent)), 0.5, 1), 0)
    return np.rint(mixed(original.astype(np.float32), changed.astype(np.float32), weight)).astype(np.uint8)


def _extent(variations: Variations, request: Request) -> Mask | None:
    return variations.extent(request) if isinstance(variations, HasParts) else None
