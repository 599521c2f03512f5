"""The usual segments: SLIC, set to hold still when a picture is saved again, with small marks set apart."""

import cv2
import numpy as np
import skimage.segmentation

from counterlens.core.arrays import Indices, Pixels

SIDES, SHARES = (128, 224), (25 / 36, 32 / 36)
"""The share of the usual number of segments, by the picture's side. Fewer are steadier, but make larger answers."""
SMOOTHING = 0.0703
"""Of the spacing. On a copy that is blurred so much, outlines hardly move with the noise."""
COMPACTNESS, ROUNDS = 30, 5
"""Further rounds would let outlines drift."""
MARK_CONTRAST = 40
"""In CIELAB, from the mean of the segment. A pen mark on a slide has about twice as much."""
MARK_BLUR, MARK_RADIUS, MARK_RIM = 1 / 30, 1 / 8, 1 / 10
"""Of the spacing. Anything thinner is an edge or texture. The rim takes in a mark's soft outline."""


def slic(pixels: Pixels, spacing: float, _seed: int) -> Indices:
    area = pixels.shape[0] * pixels.shape[1]
    count = max(2, round(np.interp(area**0.5, SIDES, SHARES) * area / spacing**2))
    labels = skimage.segmentation.slic(pixels, count, COMPACTNESS, ROUNDS, SMOOTHING * spacing)
    marks = _marks(pixels, labels, spacing)
    return np.where(marks > 0, marks + labels.max(), labels)


def _marks(pixels: Pixels, labels: Indices, spacing: float) -> Indices:
    """Small things that are quite unlike their segment, numbered from 1. SLIC itself would swallow them."""
    soft = cv2.GaussianBlur(pixels, (0, 0), MARK_BLUR * spacing)
    colours = cv2.cvtColor(soft.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)
    sums = np.column_stack([np.bincount(labels.ravel(), layer.ravel()) for layer in np.moveaxis(colours, 2, 0)])
    means = sums / np.maximum(np.bincount(labels.ravel()), 1)[:, None]
    unlike = (np.linalg.norm(colours - means[labels], axis=2) > MARK_CONTRAST).view(np.uint8)
    cores = cv2.erode(unlike, _disc(MARK_RADIUS * spacing))
    return cv2.connectedComponents(cv2.dilate(cores, _disc((MARK_RADIUS + MARK_RIM) * spacing)))[1].astype(np.intp)


def _disc(radius: float) -> cv2.typing.MatLike:
    side = 2 * max(1, round(radius)) + 1
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side))
