"""A coarse first opinion on each part, from where a patch lies and, with the network, from what it shows."""

from collections.abc import Sequence

import cv2
import numpy as np

from counterlens.core.arrays import Floats, Mask, Pixels
from counterlens.core.images.geometry import Size
from counterlens.core.networks.features import DEPTH, PATCH, PatchFeatures
from counterlens.core.parts.grid import grid_size, resized, size_of
from counterlens.core.tasks import check_cancelled

PATCHES_ACROSS = 16
PLACE_DEPTH = 6
PLACE_WEIGHT = 20
"""Lets the few terms of the place count beside the network's many."""
RIDGE = 3
FOLDS = 5
AXES, LESSONS_FOR_PLACE = 2, 3
"""After the hints for the parts come x and y, which tell left from right once there are enough lessons."""


def patch_depth(uses_network: bool) -> int:
    return PLACE_DEPTH + DEPTH * uses_network


def seen_by_network(pixels: Pixels) -> Floats:
    """Rows×columns×DEPTH. Raises `InputError` if the network is not installed."""
    columns, rows = _patch_grid(pixels)
    return PatchFeatures()(resized(pixels, Size(columns * PATCH, rows * PATCH))).astype(np.float16)


def patches_of(pixels: Pixels, seen: Floats | None) -> Floats:
    """For each patch, the terms of a quadratic in its place, and then what was `seen` there."""
    columns, rows = _patch_grid(pixels)
    x, y = np.meshgrid(np.linspace(-1, 1, columns), np.linspace(-1, 1, rows))
    place = PLACE_WEIGHT * np.dstack([np.ones_like(x), x, y, x * y, x * x, y * y])
    return np.concatenate([place] if seen is None else [place, seen], axis=2, dtype=np.float32)


def hints_from(patches: Floats, weights: Floats, size: Size) -> Floats:
    """A plane for each part, mostly from 0 to 1, and then one for each axis."""
    planes = np.ascontiguousarray((patches @ weights).transpose(2, 0, 1))
    return np.stack([cv2.resize(each, size, interpolation=cv2.INTER_CUBIC) for each in planes])


def learn_hints(patches: Sequence[Sequence[Floats]], known: Sequence[Mask]) -> tuple[Floats, list[Floats]]:
    """By ridge regression, from each lesson's versions of its `patches` and its parts×H×W that are `known` to be there.

    Returns the weights, and for each lesson those learnt without it. Hints from the latter are as fallible as they
    will be on a new picture, so the later stages learn how far to trust them.
    """
    folds, depth = min(FOLDS, len(known)), patches[0][0].shape[2]
    grams, sums = np.zeros((folds, depth, depth)), np.zeros((folds, depth, len(known[0])))
    for number, (versions, planes) in enumerate(zip(patches, known, strict=True)):
        check_cancelled()
        size = size_of(versions[0])
        small = [cv2.resize(each, size, interpolation=cv2.INTER_AREA) for each in planes.astype(np.float32)]
        shares = np.stack(small, axis=2).reshape(-1, len(planes))
        covered = shares.sum(axis=1, keepdims=True)
        say = np.minimum(1, 4 * covered)  # A scribble speaks for the patch that it crosses.
        for version in versions:
            rows = version.reshape(-1, depth)
            grams[number % folds] += rows.T @ (rows * say)
            sums[number % folds] += rows.T @ (shares * say / np.maximum(covered, 1e-6))
    gram, total = grams.sum(axis=0), sums.sum(axis=0)
    penalty = np.full(depth, RIDGE * gram[0, 0] / PLACE_WEIGHT**2 + 1e-6)
    if folds == 1:
        penalty[1:PLACE_DEPTH] *= 1e6  # One picture cannot show that a part keeps its place.
    weights = np.linalg.solve(gram + np.diag(penalty), total).astype(np.float32)
    without = []
    for own_gram, own_sum in zip(grams, sums, strict=True):
        others = np.linalg.solve(gram - own_gram + np.diag(penalty), total - own_sum).astype(np.float32)
        without.append(np.where((total - own_sum)[0] > 1e-3, others, weights))  # For parts that no other lesson has.
    place = np.eye(depth, AXES, -1, np.float32) * (len(known) >= LESSONS_FOR_PLACE) / PLACE_WEIGHT
    return np.hstack([weights, place]), [np.hstack([without[number % folds], place]) for number in range(len(known))]


def _patch_grid(pixels: Pixels) -> Size:
    return grid_size(size_of(pixels), PATCHES_ACROSS, least=2)
