"""The small pictures that a study keeps, so that its gallery and report need neither the model nor the folder."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageColor

from counterlens.core.arrays import Floats, Mask, Pixels
from counterlens.core.images.formats import jpeg
from counterlens.core.presentation.colours import BLUE
from counterlens.core.presentation.marking import highlighted, with_parts

SIDE = 160
VIEWS = {"highlighted": "Evidence highlighted", "replaced": "Evidence replaced", "original": "Original"}
"""The pictures of a strip, from the left."""
OUTLINES = "outlines"
"""A further view, in a file of its own beside the strip, for a picture with named parts."""


def reduced(pixels: Pixels, side: int = SIDE) -> Pixels:
    height, width = pixels.shape[:2]
    scale = min(side / max(height, width), 1)
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA))


def strip(original: Pixels, region: Mask | None, replaced: Pixels) -> bytes:
    return jpeg(np.hstack([original if region is None else highlighted(original, region), replaced, original]))


def outlined(pixels: Pixels, parts: Sequence[tuple[Mask, str]]) -> bytes:
    """Each part outlined in its colour. One that fills most of the picture needs none."""
    scale = SIDE / max(pixels.shape[:2])
    size = [max(round(side * scale), 1) for side in pixels.shape[1::-1]]
    shown = np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), np.uint8)
    smaller = [(mask, colour) for mask, colour in parts if mask.mean() <= 0.5]
    return jpeg(with_parts(shown, sorted(smaller, key=lambda part: -part[0].sum())))


def evidence(mask: Mask) -> bytes:
    return cv2.imencode(".png", mask.view(np.uint8), [cv2.IMWRITE_PNG_BILEVEL, 1])[1].tobytes()


def evidence_path(strip: Path) -> Path:
    return strip.with_suffix(".evidence.png")


def read_evidence(strip: Path) -> Mask | None:
    """At the size of the model's input. A study of version 1 has none."""
    try:
        with Image.open(evidence_path(strip), formats=["PNG"]) as image:
            return np.asarray(image.convert("L")) > 0
    except OSError:
        return None


def outlines_path(strip: Path) -> Path:
    return strip.with_suffix(f".{OUTLINES}.jpg")


def read_view(path: Path, view: str) -> Pixels:
    """Plain grey if the file is gone or damaged."""
    if view == OUTLINES and not outlines_path(path).exists():
        view = "original"
    try:
        with Image.open(outlines_path(path) if view == OUTLINES else path, formats=["JPEG"]) as image:
            pixels = np.asarray(image.convert("RGB"))
        return pixels if view == OUTLINES else np.array_split(pixels, len(VIEWS), axis=1)[list(VIEWS).index(view)]
    except OSError:
        return np.full((SIDE, SIDE, 3), 128, np.uint8)


def stacked(top: Pixels, bottom: Pixels) -> Pixels:
    return np.vstack([top, np.full_like(top[:3], 255), bottom])


def heat_map(coverage: Floats, side: int) -> Pixels:
    """From white where no EdC lies to blue where most do."""
    share = cv2.resize(coverage / (coverage.max() or 1), (side, side), interpolation=cv2.INTER_LINEAR)[..., None]
    shown = (255 + share * (np.array(ImageColor.getrgb(BLUE)) - 255)).astype(np.uint8)
    return np.asarray(cv2.rectangle(shown, (0, 0), (side - 1, side - 1), (190, 190, 190)))
