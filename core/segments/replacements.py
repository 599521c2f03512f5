"""What takes the place of a removed segment, and the renderer that removes segments."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np

from counterlens.core.arrays import Coalitions, Floats, Mask, Pixels
from counterlens.core.segments.automatic import PAPER_SIDE
from counterlens.core.segments.scene import Scene

Colour = tuple[int, int, int]
Statistic = Callable[[Pixels], Pixels]
PAPER_BLUR = 31
PAPER_INPAINT_RADIUS = 3
CENTRE_SPREAD = 0.35


class Replacement(NamedTuple):
    """`action` words the removal of some segments, which stand in for the braces."""

    title: str
    action: str


REPLACEMENTS = {
    "blur": Replacement("Blur", "Blurring {}"),
    "inpaint": Replacement("Inpainting", "Painting out {}"),
    "mean": Replacement("Mean colour", "Filling {} with the image's mean colour"),
    "mode": Replacement("Commonest colour", "Filling {} with the image's commonest colour"),
    "segment-mean": Replacement("Segment's mean colour", "Flattening {} to the mean colour there"),
    "segment-mode": Replacement("Segment's commonest colour", "Flattening {} to the commonest colour there"),
    "neighbour-mean": Replacement("Neighbours' mean colour", "Filling {} with the neighbours' mean colour"),
    "neighbour-mode": Replacement("Neighbours' commonest colour", "Filling {} with the neighbours' commonest colour"),
    "colour": Replacement("A chosen colour", "Filling {} with the chosen colour"),
    "random": Replacement("Random noise", "Filling {} with random noise"),
}


class Removal:
    """A renderer whose players are the scene's segments."""

    def __init__(self, scene: Scene, replacement: str, *, colour: Colour = (0, 0, 0), seed: int = 0) -> None:
        self._pixels = np.ascontiguousarray(scene.pixels)
        self._inpaints = replacement == "inpaint"
        # Inpainting has no fill of its own. What it takes away is most like what a blur does.
        self._fill = _fill(scene, "blur" if self._inpaints else replacement, colour, seed)
        self._columns = scene.column_map

    def __call__(self, coalitions: Coalitions) -> Pixels:
        masks = coalitions.take(self._columns, axis=1)
        if self._inpaints:
            with ThreadPoolExecutor(cv2.getNumberOfCPUs()) as pool:
                return np.stack(list(pool.map(self._inpaint, masks)))
        pictures = self._pixels[None].repeat(len(masks), axis=0)
        for picture, mask in zip(pictures, masks, strict=True):
            cv2.copyTo(self._fill, mask.view(np.uint8), picture)
        return pictures

    def salience(self) -> Floats:
        """How much each segment's removal alters the picture, counting the centre for more. Always above 0."""
        altered = cv2.cvtColor(cv2.absdiff(self._pixels, self._fill), cv2.COLOR_RGB2GRAY)
        down, across = (np.exp(-0.5 * (np.linspace(-0.5, 0.5, side) / CENTRE_SPREAD) ** 2) for side in altered.shape)
        sums = np.bincount(self._columns.ravel(), (altered * down[:, None] * across).ravel())
        return sums + 0.1 * sums.mean() + 1e-9

    def _inpaint(self, mask: Mask) -> Pixels:
        if mask.all():  # With nothing left to paint from, OpenCV would return the original.
            return flat(self._pixels, mean_colour(self._pixels))
        return np.asarray(cv2.inpaint(self._pixels, mask.view(np.uint8), PAPER_INPAINT_RADIUS, cv2.INPAINT_NS))


def flat(like: Pixels, colour: Pixels | Colour) -> Pixels:
    return np.full(like.shape, colour, np.uint8)


def mean_colour(pixels: Pixels) -> Pixels:
    return pixels.reshape(-1, 3).mean(axis=0).round().astype(np.uint8)


def commonest_colour(pixels: Pixels) -> Pixels:
    colours = pixels.reshape(-1, 3)
    _, first, counts = np.unique(colours @ [1 << 16, 1 << 8, 1], return_index=True, return_counts=True)
    return colours[first[counts.argmax()]]


def _fill(scene: Scene, replacement: str, colour: Colour, seed: int) -> Pixels:
    """The picture with every segment replaced."""
    pixels = scene.pixels
    match replacement.split("-"):
        case ["blur"]:
            # The blur grows with large inputs, but never shrinks: a smaller one leaves small marks recognisable.
            kernel = round(PAPER_BLUR * max(1, math.sqrt(scene.ids.size) / PAPER_SIDE)) | 1
            return np.asarray(cv2.GaussianBlur(pixels, (kernel, kernel), 0))
        case ["colour"]:
            return flat(pixels, colour)
        case ["random"]:
            return np.random.default_rng(seed).integers(0, 256, pixels.shape, np.uint8)
        case [statistic]:
            return flat(pixels, STATISTICS[statistic](pixels))
        case [source, statistic]:
            return _fill_each(scene, partial(SOURCES[source], scene), STATISTICS[statistic])
    raise KeyError(replacement)


def _fill_each(scene: Scene, source: Callable[[Mask], Mask], statistic: Statistic) -> Pixels:
    filled = scene.pixels.copy()
    for segment_id in scene.segments:
        own = scene.ids == segment_id
        filled[own] = statistic(scene.pixels[source(own)])
    return filled


def _neighbours(scene: Scene, own: Mask) -> Mask:
    rim = cv2.dilate(own.view(np.uint8), cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))).astype(bool) & ~own
    return scene.mask(np.unique(scene.ids[rim])) if rim.any() else own


STATISTICS: dict[str, Statistic] = {"mean": mean_colour, "mode": commonest_colour}
SOURCES: dict[str, Callable[[Scene, Mask], Mask]] = {"segment": lambda _, own: own, "neighbour": _neighbours}
