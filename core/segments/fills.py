"""What takes the place of a removed segment, and the renderer that removes segments."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import cv2
import numpy as np

from counterlens.core.arrays import Coalitions, Floats, Mask, Pixels
from counterlens.core.segments.automatic import PAPER_SIDE
from counterlens.core.segments.background import Colour, find_background
from counterlens.core.segments.scene import Scene

PAPER_BLUR = 31
PAPER_INPAINT_RADIUS = 3
RIM = np.ones((5, 5), np.uint8)
CENTRE_SPREAD = 0.35
"""Of the picture's side. Subjects tend to lie near the centre, so a search tries it first."""
LEAST_SALIENCE = 0.1
"""Of the mean, so that a segment which its fill hardly alters is still tried."""


class FillOptions(NamedTuple):
    """With no `background`, it is found in the picture."""

    colour: Colour = (0, 0, 0)
    background: Colour | None = None
    seed: int = 0


USUAL_OPTIONS = FillOptions()


@dataclass(frozen=True)
class Fill:
    """`action` words the removal of some segments, which stand in for the braces. `done` follows "the evidence is"."""

    title: str
    action: str
    done: str
    uses_colour: ClassVar = False

    def paint(self, scene: Scene, options: FillOptions) -> Pixels:
        """The picture with every segment replaced."""
        raise NotImplementedError

    def remove(self, pixels: Pixels, painted: Pixels, masks: Mask) -> Pixels:
        """A picture for each mask."""
        pictures = pixels[None].repeat(len(masks), axis=0)
        for picture, mask in zip(pictures, masks, strict=True):
            cv2.copyTo(painted, mask.view(np.uint8), picture)
        return pictures


class Background(Fill):
    def paint(self, scene: Scene, options: FillOptions) -> Pixels:
        return flat(scene.pixels, options.background or find_background(scene.pixels))


class Blur(Fill):
    def paint(self, scene: Scene, options: FillOptions) -> Pixels:
        # The blur grows with large inputs, but never shrinks: a smaller one leaves small marks recognisable.
        kernel = round(PAPER_BLUR * max(1, math.sqrt(scene.ids.size) / PAPER_SIDE)) | 1
        return np.asarray(cv2.GaussianBlur(scene.pixels, (kernel, kernel), 0))


class Inpainting(Blur):
    """It paints each set of segments anew. What it takes away is most like what a blur does."""

    def remove(self, pixels: Pixels, painted: Pixels, masks: Mask) -> Pixels:
        def inpaint(mask: Mask) -> Pixels:
            if mask.all():  # With nothing left to paint from, OpenCV would return the original.
                return flat(pixels, mean_colour(pixels))
            return np.asarray(cv2.inpaint(pixels, mask.view(np.uint8), PAPER_INPAINT_RADIUS, cv2.INPAINT_NS))

        with ThreadPoolExecutor(cv2.getNumberOfCPUs()) as pool:
            return np.stack(list(pool.map(inpaint, masks)))


class Surroundings(Blur):
    """Each gap gets the median colour of its rim."""

    def remove(self, pixels: Pixels, painted: Pixels, masks: Mask) -> Pixels:
        pictures = pixels[None].repeat(len(masks), axis=0)
        for picture, mask in zip(pictures, masks, strict=True):
            count, gaps = cv2.connectedComponents(mask.view(np.uint8))
            for gap in (gaps == each for each in range(1, count)):
                rim = cv2.dilate(gap.view(np.uint8), RIM).view(bool) & ~mask
                picture[gap] = np.median(pixels[rim], axis=0) if rim.any() else mean_colour(pixels)
        return pictures


class ChosenColour(Fill):
    uses_colour = True

    def paint(self, scene: Scene, options: FillOptions) -> Pixels:
        return flat(scene.pixels, options.colour)


class Noise(Fill):
    def paint(self, scene: Scene, options: FillOptions) -> Pixels:
        return np.random.default_rng(options.seed).integers(0, 256, scene.pixels.shape, np.uint8)


@dataclass(frozen=True)
class TypicalColour(Fill):
    """A `statistic` of the whole picture or, for each segment, of the pixels that `source` gives for its own."""

    statistic: Callable[[Pixels], Pixels]
    source: Callable[[Scene, Mask], Mask] | None = None

    def paint(self, scene: Scene, options: FillOptions) -> Pixels:
        if self.source is None:
            return flat(scene.pixels, self.statistic(scene.pixels))
        painted = scene.pixels.copy()
        for own in (scene.ids == each for each in scene.segments):
            painted[own] = self.statistic(scene.pixels[self.source(scene, own)])
        return painted


def flat(like: Pixels, colour: Pixels | Colour) -> Pixels:
    return np.full(like.shape, colour, np.uint8)


def mean_colour(pixels: Pixels) -> Pixels:
    return pixels.reshape(-1, 3).mean(axis=0).round().astype(np.uint8)


def commonest_colour(pixels: Pixels) -> Pixels:
    colours = pixels.reshape(-1, 3)
    _, first, counts = np.unique(colours @ [1 << 16, 1 << 8, 1], return_index=True, return_counts=True)
    return colours[first[counts.argmax()]]


def _itself(scene: Scene, own: Mask) -> Mask:
    return own


def _neighbours(scene: Scene, own: Mask) -> Mask:
    rim = cv2.dilate(own.view(np.uint8), cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))).astype(bool) & ~own
    return scene.mask(np.unique(scene.ids[rim])) if rim.any() else own


def _filling(title: str, what: str) -> tuple[str, str, str]:
    return title, f"Filling {{}} with {what}", f"filled with {what}"


def _flattening(title: str, what: str) -> tuple[str, str, str]:
    return title, f"Flattening {{}} to {what} there", f"flattened to {what} there"


FILLS: dict[str, Fill] = {
    "background": Background(
        "Empty background", "Replacing {} with the empty background", "replaced with the empty background"
    ),
    "blur": Blur("Blur", "Blurring {}", "blurred"),
    "inpaint": Inpainting("Inpainting", "Painting out {}", "painted out"),
    "mean": TypicalColour(
        "Mean colour", "Filling {} with the image's mean colour", "filled with the mean colour", mean_colour
    ),
    "mode": TypicalColour(*_filling("Commonest colour", "the image's commonest colour"), commonest_colour),
    "segment-mean": TypicalColour(*_flattening("Segment's mean colour", "the mean colour"), mean_colour, _itself),
    "segment-mode": TypicalColour(
        *_flattening("Segment's commonest colour", "the commonest colour"), commonest_colour, _itself
    ),
    "neighbour-mean": TypicalColour(
        *_filling("Neighbours' mean colour", "the neighbours' mean colour"), mean_colour, _neighbours
    ),
    "neighbour-mode": TypicalColour(
        *_filling("Neighbours' commonest colour", "the neighbours' commonest colour"), commonest_colour, _neighbours
    ),
    "surroundings": Surroundings(*_filling("The colour around it", "the colour around it")),
    "colour": ChosenColour(*_filling("A chosen colour", "the chosen colour")),
    "random": Noise(*_filling("Random noise", "random noise")),
}


class Removal:
    """A renderer whose players are the scene's segments."""

    def __init__(self, scene: Scene, fill: str, options: FillOptions = USUAL_OPTIONS) -> None:
        self._pixels, self._columns, self._fill = np.ascontiguousarray(scene.pixels), scene.column_map, FILLS[fill]
        self._painted = self._fill.paint(scene, options)

    def __call__(self, coalitions: Coalitions) -> Pixels:
        return self._fill.remove(self._pixels, self._painted, coalitions.take(self._columns, axis=1))

    def salience(self) -> Floats:
        """How much each segment's removal alters the picture, counting the centre for more. Always above 0."""
        altered = cv2.cvtColor(cv2.absdiff(self._pixels, self._painted), cv2.COLOR_RGB2GRAY)
        down, across = (np.exp(-0.5 * (np.linspace(-0.5, 0.5, side) / CENTRE_SPREAD) ** 2) for side in altered.shape)
        sums = np.bincount(self._columns.ravel(), (altered * down[:, None] * across).ravel())
        return sums + LEAST_SALIENCE * sums.mean() + 1e-9
