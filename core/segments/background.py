"""The colour of a picture's empty background."""

import cv2
import numpy as np

from counterlens.core.arrays import Floats, Pixels
from counterlens.core.images.picture import Picture

Colour = tuple[int, int, int]

GRID = 32
SAME_COLOUR = 8.0
"""Grey levels within which two colours count as one, and a place as flat."""
SHARPNESS = 4
"""How strongly the commonest colour outvotes the next. A plain winner would jump when the picture barely changes."""
PICK_RADIUS = 2


def find_background(pixels: Pixels) -> Colour:
    """The commonest colour of flat places, above all towards the rim. On a slide, that is the glass between cells."""
    small = cv2.resize(pixels, (GRID, GRID), interpolation=cv2.INTER_AREA).astype(np.float32)
    offsets = np.abs(np.linspace(-1, 1, GRID))
    relief = cv2.morphologyEx(small, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)).mean(axis=2)
    votes = (np.maximum(offsets[:, None], offsets) ** 2 / (1 + (relief / SAME_COLOUR) ** 2)).ravel()
    colours = small.reshape(-1, 3)
    squares = (colours**2).sum(axis=1)
    density = np.exp((2 * colours @ colours.T - squares[:, None] - squares) / (2 * SAME_COLOUR**2)) @ votes
    return _rounded(np.average(colours, axis=0, weights=votes * (density / density.max()) ** SHARPNESS))


def colour_at(picture: Picture, x: float, y: float) -> Colour:
    """The median around a point of the picture, so that one speck does not decide."""
    rows, columns = (slice(max(int(at) - PICK_RADIUS, 0), int(at) + PICK_RADIUS + 1) for at in (y, x))
    return _rounded(np.median(picture.pixels[rows, columns], axis=(0, 1)))


def _rounded(colour: Floats) -> Colour:
    red, green, blue = map(round, colour.tolist())
    return red, green, blue
