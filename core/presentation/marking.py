"""Segments and weights drawn onto the model's input, for sheets and reports."""

from collections.abc import Iterable

import cv2
import numpy as np
from PIL import Image, ImageColor

from counterlens.core.arrays import Floats, Mask, Pixels
from counterlens.core.presentation.colours import BLUE, CYAN, ORANGE
from counterlens.core.presentation.viewport import Overlay, Style
from counterlens.core.results.result import Still
from counterlens.core.segments.scene import Scene

EVIDENCE = Style(f"{CYAN}48", CYAN, CYAN)
MOST_TINT = 0.85


def marked(scene: Scene, segments: Iterable[int]) -> Pixels:
    overlay = Image.fromarray(Overlay(scene.mask(segments).astype(np.uint16)).coloured(Style(), [([1], EVIDENCE)]))
    return np.asarray(Image.alpha_composite(Image.fromarray(scene.pixels).convert("RGBA"), overlay).convert("RGB"))


def highlighted(pixels: Pixels, region: Mask, dimming: float = 0.62) -> Pixels:
    """The region as it is, outlined from outside so that nothing in it is hidden, and the rest dimmed."""
    inside = region.astype(np.uint8)
    reach = 2 * max(round(max(region.shape) / 110), 1) + 1
    rim = cv2.dilate(inside, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (reach, reach))) > inside
    shown = np.where(region[..., None], pixels, cv2.convertScaleAbs(pixels, alpha=dimming))
    shown[rim] = ImageColor.getrgb(CYAN)
    return shown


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
