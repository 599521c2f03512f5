"""The small pictures that a study keeps, so that its gallery and report need neither the model nor the folder."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageColor

from counterlens.core.arrays import Floats, Mask, Pixels
from counterlens.core.images.formats import jpeg
from counterlens.core.presentation.colours import BLUE
from counterlens.core.presentation.marking import highlighted

SIDE = 160
VIEWS = {"highlighted": "Evidence highlighted", "replaced": "Evidence replaced", "original": "Original"}
"""The pictures of a strip, from the left."""


def reduced(pixels: Pixels, side: int = SIDE) -> Pixels:
    height, width = pixels.shape[:2]
    scale = min(side / max(height, width), 1)
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA))


def strip(original: Pixels, region: Mask | None, replaced: Pixels) -> bytes:
    return jpeg(np.hstack([original if region is None else highlighted(original, region), replaced, original]))


def read_view(path: Path, view: str) -> Pixels:
    """Plain grey if the file is gone or damaged."""
    try:
        with Image.open(path, formats=["JPEG"]) as image:
            return np.array_split(np.asarray(image.convert("RGB")), len(VIEWS), axis=1)[list(VIEWS).index(view)]
    except OSError:
        return np.full((SIDE, SIDE, 3), 128, np.uint8)


def stacked(top: Pixels, bottom: Pixels) -> Pixels:
    return np.vstack([top, np.full_like(top[:3], 255), bottom])


def heat_map(coverage: Floats, side: int) -> Pixels:
    """From white where no EdC lies to blue where most do."""
    share = cv2.resize(coverage / (coverage.max() or 1), (side, side), interpolation=cv2.INTER_LINEAR)[..., None]
    shown = (255 + share * (np.array(ImageColor.getrgb(BLUE)) - 255)).astype(np.uint8)
    return np.asarray(cv2.rectangle(shown, (0, 0), (side - 1, side - 1), (190, 190, 190)))
