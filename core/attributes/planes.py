"""Small operations on masks and pictures. Lengths are in pixels."""

import cv2
import numpy as np

from counterlens.core.arrays import Floats, Mask, Pixels

REFERENCE_SIDE = 128
"""The size of picture for which the lengths in this package are given."""


def scale_of(picture: Pixels | Floats | Mask) -> float:
    return min(picture.shape[:2]) / REFERENCE_SIDE


def softened(plane: Pixels | Floats | Mask, sigma: float) -> Floats:
    return np.asarray(cv2.GaussianBlur(plane.astype(np.float32), (0, 0), sigma))


def depth(mask: Mask) -> Floats:
    """The distance from the outline: positive inside, and negative outside."""
    inside, outside = (cv2.distanceTransform(each.view(np.uint8), cv2.DIST_L2, 5) for each in (mask, ~mask))
    return np.clip(inside - outside + 0.5 - mask.astype(np.float32), -max(mask.shape), max(mask.shape))


def grown(mask: Mask, margin: float) -> Mask:
    """A negative `margin` shrinks it."""
    if margin < 0:
        return ~grown(~mask, -margin)
    return np.asarray(cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 5) <= margin)


def ramp(values: Floats, low: float, high: float) -> Floats:
    return np.clip((values - low) / (high - low), 0, 1)


def rgb(plane: Floats) -> Floats:
    """NumPy is slow to broadcast over a last axis of three."""
    return np.asarray(cv2.cvtColor(plane, cv2.COLOR_GRAY2RGB))


def mixed(under: Floats, over: Floats, weight: Floats) -> Floats:
    return np.asarray(under + rgb(weight) * (over - under))
