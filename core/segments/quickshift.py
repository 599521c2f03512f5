"""Quickshift (Vedaldi and Soatto, 2008), with scikit-image's segments, but several times quicker and cancellable.

The picture is padded and flattened, so that a neighbour at any offset is a plain shift of one long row.
"""

import math
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import partial

import numpy as np

from counterlens.core.arrays import Floats, Indices, Pixels
from counterlens.core.tasks import check_cancelled

SRGB_TO_XYZ = np.array([[0.412453, 0.357580, 0.180423], [0.212671, 0.715160, 0.072169], [0.019334, 0.119193, 0.950227]])
D65_WHITE = np.array([0.95047, 1.0, 1.08883])
XYZ_ROOTS_TO_LAB = np.array([[0, 116, 0], [500, -500, 0], [0, 200, -200]])
OUTSIDE = 1e4
"""A colour for the padding, so far from any other that it adds no density."""


def quickshift(pixels: Pixels, *, kernel_size: float, ratio: float, seed: int) -> Indices:
    """Label each pixel by the peak of density that it climbs to. `ratio` weighs colour against position.

    No link is cut for its length, as with the paper's `max_dist=200`, which no distance in the window reaches.
    """
    height, width = pixels.shape[:2]
    reach = math.ceil(3 * kernel_size)
    padding = ((reach, reach), (reach, reach))
    colours = np.stack([np.pad(plane, padding, constant_values=OUTSIDE).ravel() for plane in _lab(pixels) * ratio])
    inside = np.flatnonzero(np.pad(np.ones((height, width), bool), padding))
    down, across = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1)
    shifts, spans = down * (width + 2 * reach) + across, down**2 + across**2

    density = np.full(colours.shape[1], -np.inf)
    density_from = partial(_density, colours, kernel_size, inside[0], inside[-1] + 1)
    with ThreadPoolExecutor(1) as helper:  # Two halves on any machine, so that the sums round alike everywhere.
        half = helper.submit(copy_context().run, density_from, shifts[::2], spans[::2])  # The context holds Cancel.
        density[inside] = (density_from(shifts[1::2], spans[1::2]) + half.result())[inside]
    density[inside] += np.random.default_rng(seed).normal(scale=1e-5, size=len(inside))  # Breaks ties on flat ground.
    parents = _parents(colours, density, inside, shifts, spans)
    while not np.array_equal(grandparents := parents[parents], parents):
        parents = grandparents
    return parents[inside].reshape(height, width)


def _lab(pixels: Pixels) -> Floats:
    """CIELAB planes, less a constant in lightness. OpenCV's table-based conversion is too coarse to agree."""
    levels = np.arange(256) / 255
    linear = np.where(levels > 0.04045, ((levels + 0.055) / 1.055) ** 2.4, levels / 12.92)
    xyz = np.einsum("ij,hwj->ihw", SRGB_TO_XYZ / D65_WHITE[:, None], linear[pixels])
    roots = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
    return np.einsum("ij,jhw->ihw", XYZ_ROOTS_TO_LAB, roots).astype(np.float32)


def _density(colours: Floats, kernel_size: float, start: int, stop: int, shifts: Indices, spans: Indices) -> Floats:
    """The sum of Gaussian weights over each pixel's window. A pair's weight is computed once and serves both ends."""
    scaled = colours / np.float32(math.sqrt(2) * kernel_size)
    density = np.zeros(colours.shape[1], np.float32)
    weight, difference = np.empty((2, stop - start), np.float32)
    for shift, span in zip(shifts[shifts > 0], spans[shifts > 0], strict=True):
        check_cancelled()
        exponent: Floats | np.float32 = np.float32(-span / (2 * kernel_size**2))
        for plane in scaled:
            np.subtract(plane[start:stop], plane[start + shift : stop + shift], out=difference)
            difference *= difference
            exponent = np.subtract(exponent, difference, out=weight)
        np.exp(weight, out=weight)
        density[start:stop] += weight
        density[start + shift : stop + shift] += weight
    return density


def _parents(colours: Floats, density: Floats, inside: Indices, shifts: Indices, spans: Indices) -> Indices:
    """Each pixel's nearest denser neighbour, sought in rings until no farther ring can hold a nearer one."""
    parents = np.arange(len(density))
    nearest = np.full(len(density), np.inf, np.float32)
    searching = inside
    for span in np.unique(spans)[1:]:
        check_cancelled()
        searching = searching[nearest[searching] > span]
        neighbours = searching + shifts[spans == span][:, None]
        distances = np.full(neighbours.shape, span, np.float32)
        for plane in colours:
            distances += (plane.take(neighbours) - plane.take(searching)) ** 2
        distances = np.where(density.take(neighbours) > density.take(searching), distances, np.float32(np.inf))
        best = distances.argmin(axis=0), np.arange(len(searching))
        nearer = distances[best] < nearest[searching]
        parents[searching[nearer]] = neighbours[best][nearer]
        nearest[searching[nearer]] = distances[best][nearer]
    return parents
