"""What a removed region looks like and where it lies, in a few bytes that can be compared across pictures.

Each pixel is a word: its colour, and how it stands out from its surroundings. No network is involved.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from counterlens.core.arrays import Floats, Indices, Mask, Pixels

LIGHTNESS_STEPS = (50, 100, 150, 195, 232)
CHROMA_STEPS = (-40, -22, -8, 8, 22, 40)
CONTRAST_STEPS = (-45, -14, 14, 45)
SURROUNDINGS = 9
WORDS = (len(LIGHTNESS_STEPS) + 1) * (len(CHROMA_STEPS) + 1) ** 2 * (len(CONTRAST_STEPS) + 1)
FEWEST_PIXELS = 3
GRID = 16


@dataclass(frozen=True, slots=True)
class Appearance:
    """`present` has a bit for each word in the whole picture. `region` and `place` describe an EdC, if there is one."""

    present: bytes
    region: bytes = b""
    place: bytes = b""


def describe(pixels: Pixels, region: Mask | None) -> Appearance:
    words = _words(pixels)
    present = np.packbits(np.bincount(words.ravel(), minlength=WORDS) >= FEWEST_PIXELS).tobytes()
    if region is None:
        return Appearance(present)
    counts = np.bincount(words[region], minlength=WORDS)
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
    lightness, green_red, blue_yellow = cv2.split(cv2.cvtColor(pixels, cv2.COLOR_RGB2LAB))
    contrast = lightness.astype(np.int16) - cv2.medianBlur(lightness, SURROUNDINGS)
    words = np.zeros(lightness.shape, np.intp)
    for values, steps, zero in (
        (lightness, LIGHTNESS_STEPS, 0),
        (green_red, CHROMA_STEPS, 128),
        (blue_yellow, CHROMA_STEPS, 128),
        (contrast + 255, CONTRAST_STEPS, 255),
    ):
        words = words * (len(steps) + 1) + np.digitize(np.arange(511) - zero, steps).take(values)
    return words
