"""Telling labels from smear: the further values that JPEG and anti-aliasing add to a mask of two."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from counterlens.core.arrays import Mask

LEAST_CONTRAST = 32
FEW_VALUES, MANY_VALUES = 8, 32
SOLID_SHARE = 0.8
REACH = 15
"""An edge disturbs its whole JPEG block, so up to seven pixels on each side."""


def two_values(samples: NDArray[Any], *, lossy: bool) -> NDArray[np.uint8] | None:
    """The mask as 0 and 255 if it is a smeared one of two values, and None if it is anything else.

    A file that is not `lossy` may be a true label map, so each of its further values has to look like smear.
    """
    if samples.dtype != np.uint8:
        return None
    planes = [np.ascontiguousarray(plane) for plane in np.atleast_3d(samples).transpose(2, 0, 1)]
    plane = max(planes, key=lambda each: cv2.meanStdDev(each)[1].item())
    values = np.flatnonzero(_counts(plane))
    if len(values) == 1 and lossy:
        return plane
    if values[-1] - values[0] < LEAST_CONTRAST:
        return None
    middle = (values[0] + values[-1]) // 2
    # Smear lies on both sides of an edge, whereas the labels 0, 1, 2 and 255 do not.
    if not lossy and not 1 < np.count_nonzero(values > middle) < len(values) - 1:
        return None
    low, high = _median(plane, plane <= middle), _median(plane, plane > middle)
    bright = plane > (low + high) // 2
    # Among the many values of a coarse JPEG, a whole block may be slightly off.
    leeway = (high - low) / 16 if len(values) > MANY_VALUES else 0
    if not lossy and any(min(abs(each - low), abs(each - high)) > leeway for each in _solid_values(plane)):
        return None
    error = np.zeros_like(plane)
    for each in planes:
        clean = np.where(bright, np.uint8(_median(each, bright)), np.uint8(_median(each, ~bright)))
        np.maximum(error, cv2.absdiff(each, clean), out=error)
    band = 5 if len(planes) == 1 else 9  # JPEG keeps colours at half the resolution.
    return bright * np.uint8(255) if _is_smear(error, bright, high - low, band) else None


def looks_drawn(pixels: NDArray[Any]) -> bool:
    """Whether H×W values are a few, or lie in flat patches. A photograph's plain backdrop does not count."""
    values, counts = np.unique(pixels, return_counts=True)
    if len(values) <= FEW_VALUES:
        return True
    return bool(_solid(pixels)[pixels != values[counts.argmax()]].mean() > 0.5)


def _is_smear(error: NDArray[np.uint8], bright: Mask, contrast: int, band: int) -> bool:
    """Smear leaves both sides close to their own value, and strays far only along the edge, in less than a `band`."""
    if max(_median(error, side) for side in (bright, ~bright)) > contrast / 5 or _median(error, None) > contrast / 32:
        return False
    if _eroded(error > contrast / 8, band).any():
        return False
    far_off = error > contrast / 4
    by_the_edge = cv2.morphologyEx(bright.view(np.uint8), cv2.MORPH_GRADIENT, np.ones((REACH, REACH), np.uint8)) > 0
    return bool(np.count_nonzero(far_off & ~by_the_edge) <= 0.1 * np.count_nonzero(far_off))


def _solid_values(plane: NDArray[np.uint8]) -> list[int]:
    return np.flatnonzero(_counts(plane, _solid(plane)) > SOLID_SHARE * _counts(plane)).tolist()


def _solid(pixels: NDArray[Any]) -> Mask:
    """The pixels that lie in a square of 3×3 equal ones."""
    across = (pixels[:, :-2] == pixels[:, 1:-1]) & (pixels[:, 1:-1] == pixels[:, 2:])
    down = (pixels[:-2, 1:-1] == pixels[1:-1, 1:-1]) & (pixels[1:-1, 1:-1] == pixels[2:, 1:-1])
    centres = np.zeros(pixels.shape, np.uint8)
    centres[1:-1, 1:-1] = across[:-2] & across[1:-1] & across[2:] & down
    return cv2.dilate(centres, np.ones((3, 3), np.uint8)) > 0


def _eroded(mask: Mask, side: int) -> Mask:
    square = np.ones((side, side), np.uint8)
    return cv2.erode(mask.view(np.uint8), square, borderType=cv2.BORDER_CONSTANT, borderValue=0) > 0


def _counts(plane: NDArray[np.uint8], within: Mask | None = None) -> NDArray[Any]:
    return cv2.calcHist([plane], [0], None if within is None else within.view(np.uint8), [256], [0, 256]).ravel()


def _median(plane: NDArray[np.uint8], within: Mask | None) -> int:
    below = np.cumsum(_counts(plane, within), dtype=float)
    return int(np.searchsorted(below, below[-1] / 2))
