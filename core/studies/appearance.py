"""What a removed region looks like and where it lies, in a few bytes that can be compared across pictures.

Each pixel is put into words for its colour, and for how it stands out from its surroundings. Studies store the
words, so changing them means a new version of that format.
"""

import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from counterlens.core.arrays import Floats, Indices, Mask, Pixels

COLOUR = ((50, 100, 150, 195, 232), (-40, -22, -8, 8, 22, 40), (-40, -22, -8, 8, 22, 40))
"""Where one word ends and the next begins, in 8-bit L, a and b."""
CONTRAST = ((-130, -85, -45, -14, 14, 45, 85), (-14, -5, 6, 15), (-14, -5, 6, 15))
"""The same for their difference from the surroundings, which a sheer mark has on any ground."""
TEXTURE = (*COLOUR, (-45, -14, 14, 45))
"""A colour together with the difference in L."""
SIZES = [math.prod(len(edges) + 1 for edges in steps) for steps in (COLOUR, CONTRAST, TEXTURE)]
WORDS = sum(SIZES)
SURROUNDINGS = 9
FEWEST_PIXELS = 3
GRID = 16


@dataclass(frozen=True, slots=True)
class Appearance:
    """`present` has a bit for each word in the whole picture. `region` and `place` describe an EdC, if there is one."""

    present: bytes
    region: bytes = b""
    place: bytes = b""

    def __post_init__(self) -> None:
        try:
            sizes = [len(zlib.decompress(each)) for each in (self.region, self.place) if each]
        except zlib.error as error:
            raise ValueError("damaged") from error
        if len(self.present) != math.ceil(WORDS / 8) or sizes not in ([], [WORDS, GRID * GRID]):
            raise ValueError("damaged")


def describe(pixels: Pixels, region: Mask | None) -> Appearance:
    words = _words(pixels)
    present = np.packbits(np.bincount(words.ravel(), minlength=WORDS) >= FEWEST_PIXELS).tobytes()
    if region is None:
        return Appearance(present)
    counts = np.bincount(words[region].ravel(), minlength=WORDS)
    amounts = np.where(counts >= FEWEST_PIXELS, 16 * np.log1p(counts), 0).astype(np.uint8)
    place = cv2.resize(region.astype(np.uint8) * 255, (GRID, GRID), interpolation=cv2.INTER_AREA)
    return Appearance(present, zlib.compress(amounts.tobytes()), zlib.compress(place.tobytes()))


def present_words(looks: Sequence[Appearance]) -> Mask:
    """A row per picture, and a column per word."""
    packed = np.frombuffer(b"".join(each.present for each in looks), np.uint8).reshape(len(looks), -1)
    return np.unpackbits(packed, axis=1, count=WORDS).view(bool)


def region_words(looks: Sequence[Appearance]) -> Floats:
    """How much of each word each region has, on a log scale, so that a small mark counts beside a wide background."""
    return np.array([np.frombuffer(zlib.decompress(each.region), np.uint8) for each in looks], np.float32)


def coverage(looks: Sequence[Appearance]) -> Floats:
    """The share of the regions that cover each cell of a grid over the model's input."""
    total = np.zeros(GRID * GRID)
    for each in looks:
        total += np.frombuffer(zlib.decompress(each.place), np.uint8)
    return total.reshape(GRID, GRID) / (255 * max(len(looks), 1))


def _words(pixels: Pixels) -> Indices:
    """Three words for each pixel, H×W×3."""
    lab = cv2.cvtColor(pixels, cv2.COLOR_RGB2LAB)
    colour = lab.astype(np.int16) - np.array([0, 128, 128], np.int16)
    contrast = np.subtract(lab, cv2.medianBlur(lab, SURROUNDINGS), dtype=np.int16)
    words = _word(colour, COLOUR), _word(contrast, CONTRAST), _word(np.dstack([colour, contrast[..., 0]]), TEXTURE)
    return np.dstack(words) + np.cumsum([0, *SIZES[:-1]])


def _word(values: Indices, steps: Sequence[Sequence[int]]) -> Indices:
    words = np.zeros(values.shape[:2], np.intp)
    for channel, edges in enumerate(steps):
        words = words * (len(edges) + 1) + np.digitize(np.arange(-255, 256), edges).take(values[..., channel] + 255)
    return words
