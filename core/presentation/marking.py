"""Segments and weights drawn onto the model's input, for sheets and reports."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np
from PIL import ImageColor

from counterlens.core.arrays import Floats, Mask, Pixels
from counterlens.core.images.geometry import Size
from counterlens.core.presentation.colours import BLUE, CYAN, INK, ORANGE
from counterlens.core.presentation.outlines import Band, Outlines, Style, clear_layer, laid_over, part_style
from counterlens.core.results.result import Still
from counterlens.core.segments.scene import Scene

EVIDENCE = Style((Band(1.8, 2.8, f"{INK}d0"), Band(0.2, 2, CYAN)))
"""Outside the border, so that it hides nothing of the evidence."""
VEIL = 205
MOST_TINT = 0.85


def marked(scene: Scene, segments: Iterable[int]) -> Pixels:
    return highlighted(scene.pixels, scene.mask(segments))


def highlighted(pixels: Pixels, region: Mask, dimming: float = 0.62) -> Pixels:
    """The region in its true colours, outlined from outside. The rest shows by `dimming` through a pale grey veil.

    The region may be coarser than the pixels.
    """
    size = Size(pixels.shape[1], pixels.shape[0])
    inside = cv2.resize(region.astype(np.float32), size, interpolation=cv2.INTER_LINEAR)
    veiled = cv2.convertScaleAbs(pixels, alpha=dimming, beta=(1 - dimming) * VEIL)
    shown = np.asarray(cv2.blendLinear(np.ascontiguousarray(pixels), veiled, inside, 1 - inside), np.uint8)
    return _with_outlines(shown, [(region, EVIDENCE)])


def with_parts(pixels: Pixels, parts: Sequence[tuple[Mask, str]]) -> Pixels:
    """Each part outlined in its colour, later ones on top."""
    return _with_outlines(pixels, [(mask, part_style(colour)) for mask, colour in parts])


def _with_outlines(pixels: Pixels, regions: Sequence[tuple[Mask, Style]]) -> Pixels:
    """Lines grow with the picture, but more slowly. A small one is drawn on at a multiple of its size."""
    size = Size(pixels.shape[1], pixels.shape[0])
    times = 3 if max(size) < 400 else 1
    large = Size(size.width * times, size.height * times)
    layer = clear_layer(large)
    for mask, style in regions:
        Outlines(mask.astype(np.uint16), large, times * (max(size) / 200) ** 0.5).draw(layer, [style])
    return laid_over(pixels, np.asarray(cv2.resize(layer, size, interpolation=cv2.INTER_AREA), np.uint8))


def heat_map(pixels: Pixels, weights: Floats, *, full_at: float | None = None) -> Pixels:
    """The picture in grey, tinted orange for a positive weight and blue for a negative one."""
    tint = MOST_TINT * np.abs(weights)[..., None] / (full_at or np.abs(weights).max() or 1)
    colour = np.where(weights[..., None] > 0, ImageColor.getrgb(ORANGE), ImageColor.getrgb(BLUE))
    return (pixels.mean(axis=2, keepdims=True) * (1 - tint) + colour * tint).astype(np.uint8)


def picture_of(still: Still) -> Pixels:
    if still.weights is None:
        return still.picture if still.evidence is None else highlighted(still.picture, still.evidence)
    mapped = heat_map(
        still.picture // 2 + 112, still.weights, full_at=1
    )  # Paler, so that the tint shows on dark parts.
    return mapped if still.evidence is None else highlighted(mapped, still.evidence, dimming=1)
