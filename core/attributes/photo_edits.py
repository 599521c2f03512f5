"""Variations of a picture by plain photo edits, which need no generator and so work for every model.

Each edit leaves alone, as far as it can, what the others change: contrast keeps the mean, warmth keeps the brightness.
An edit takes float32 RGB in 0..255, an amount from −1 to 1, and the place where it applies.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial

import cv2
import numpy as np

from counterlens.core.arrays import Floats, Mask, Pixels
from counterlens.core.attributes.edit_units import DEGREES, LEVELS, PERCENT, PIXELS, Unit
from counterlens.core.attributes.packs.manifest import find_attribute
from counterlens.core.attributes.settings import Direction
from counterlens.core.attributes.variations import Inspection, Request, cache_size
from counterlens.core.errors import InputError
from counterlens.core.images.geometry import Size

GREY = np.full((3, 3), 1 / 3)
STAINS = np.array([[0.65, 0.70, 0.29], [0.07, 0.99, 0.11], [0.27, 0.57, 0.78]])
"""Optical densities of haematoxylin, eosin and DAB, from Ruifrok and Johnston (2001)."""
LEAST_TINT = 5
BRIGHTNESS, WARMTH, NOISE = Unit(LEVELS, 128), Unit(LEVELS, 60), Unit(LEVELS, 50)
BLUR, SHARPENING = Unit(PIXELS, 1 / 32, " of blur"), Unit(PERCENT, 500)
QUARTER_TURN, MOST_ZOOM = 90, 2.5


@dataclass(frozen=True, eq=False)
class EditArea:
    region: Mask
    seed: int

    @cached_property
    def centre(self) -> tuple[float, float]:
        rows, columns = np.nonzero(self.region)
        return float(columns.mean()), float(rows.mean())

    @cached_property
    def grain(self) -> Floats:
        noise = np.random.default_rng(self.seed).standard_normal(self.region.shape, np.float32)
        return np.repeat((noise - noise[self.region].mean())[..., None], 3, axis=2)

    @property
    def side(self) -> float:
        return math.sqrt(self.region.size)


def _factor(amount: float) -> float:
    """From nothing at −1 to three times as much at 1."""
    return 1 + amount * (2 if amount > 0 else 1)


def _mixed(pixels: Floats, matrix: Floats, offset: Floats | float = 0) -> Floats:
    return np.asarray(cv2.transform(pixels, np.column_stack([matrix, np.broadcast_to(offset, 3)])))


def _brightness(pixels: Floats, amount: float, _area: EditArea) -> Floats:
    return pixels + BRIGHTNESS.full * amount


def _contrast(pixels: Floats, amount: float, area: EditArea) -> Floats:
    gain, mean = _factor(amount) - 1, sum(cv2.mean(pixels, area.region.view(np.uint8))) / 3
    return _mixed(pixels, np.eye(3) + gain * GREY, -gain * mean)


def _saturation(pixels: Floats, amount: float, _area: EditArea) -> Floats:
    return _mixed(pixels, GREY + _factor(amount) * (np.eye(3) - GREY))


def _warmth(pixels: Floats, amount: float, _area: EditArea) -> Floats:
    return _mixed(pixels, np.eye(3), WARMTH.full * amount * np.array([1.0, 0, -1]))


def _sharpness(pixels: Floats, amount: float, area: EditArea) -> Floats:
    if amount < 0:
        return np.asarray(cv2.GaussianBlur(pixels, (0, 0), -amount * area.side * BLUR.full))
    detail = pixels - np.asarray(cv2.GaussianBlur(pixels, (0, 0), max(area.side / 150, 1)))
    return pixels + SHARPENING.full / 100 * amount * detail


def _noise(pixels: Floats, amount: float, area: EditArea) -> Floats:
    if amount > 0:
        return pixels + NOISE.full * amount * area.grain
    return np.asarray(cv2.bilateralFilter(pixels, 7, -3 * NOISE.full * amount, 3))  # It adds up the three channels.


def _warped(pixels: Floats, degrees: float, scale: float, area: EditArea) -> Floats:
    """What comes into view continues the edge, since a mirror image would show the subject twice."""
    motion = cv2.getRotationMatrix2D(area.centre, degrees, scale)
    return np.asarray(cv2.warpAffine(pixels, motion, pixels.shape[1::-1], borderMode=cv2.BORDER_REPLICATE))


def _stain(stain: int, pixels: Floats, amount: float, _area: EditArea) -> Floats:
    """By Beer and Lambert's law, more of a stain adds its own share of the optical density again."""
    light = np.clip(pixels, 0, 255) + 1
    held = np.maximum(np.asarray(cv2.transform(-np.log(light / 256), np.linalg.inv(STAINS).T[[stain]])), 0)
    return light * np.exp(np.asarray(cv2.transform(held, (1 - _factor(amount)) * STAINS[[stain]].T))) - 1


@dataclass(frozen=True)
class PhotoEdit:
    apply: Callable[[Floats, float, EditArea], Floats]
    down: str
    up: str
    stage: int
    """Edits apply in the order in which light meets them: the stain, the optics, the camera, its noise."""
    units: tuple[Unit, Unit] = (Unit(PERCENT, 100), Unit(PERCENT, 200))
    """Down and up. A length is given as a share of the picture's side."""


PHOTO_EDITS = {
    "Brightness": PhotoEdit(_brightness, "darker", "brighter", 6, (BRIGHTNESS, BRIGHTNESS)),
    "Contrast": PhotoEdit(_contrast, "flatter", "harder", 3),
    "Saturation": PhotoEdit(_saturation, "greyer", "more vivid", 4),
    "Warmth": PhotoEdit(_warmth, "bluer", "more orange", 5, (WARMTH, WARMTH)),
    "Sharpness": PhotoEdit(_sharpness, "blurred", "sharpened", 2, (BLUR, SHARPENING)),
    "Noise": PhotoEdit(_noise, "smoothed", "grainier", 7, (NOISE, NOISE)),
    "Rotation": PhotoEdit(
        lambda x, amount, area: _warped(x, -QUARTER_TURN * amount, 1, area),
        "anticlockwise",
        "clockwise",
        1,
        (Unit(DEGREES, QUARTER_TURN, " anticlockwise"), Unit(DEGREES, QUARTER_TURN, " clockwise")),
    ),
    "Zoom": PhotoEdit(
        lambda x, amount, area: _warped(x, 0, MOST_ZOOM**amount, area),
        "further away",
        "closer",
        1,
        (Unit.of_scaling(1 / MOST_ZOOM), Unit.of_scaling(MOST_ZOOM)),
    ),
    "Haematoxylin": PhotoEdit(partial(_stain, 0), "less blue stain", "more blue stain", 0),
    "Eosin": PhotoEdit(partial(_stain, 1), "less pink stain", "more pink stain", 0),
}
STAIN_EDITS = ("Haematoxylin", "Eosin")


def unit_of(name: str, direction: Direction, size: Size) -> Unit:
    """For a model with this input size. Raises `InputError` if there is no such edit."""
    unit = list(PHOTO_EDITS.values())[find_attribute(name, list(PHOTO_EDITS))].units[direction == "up"]
    return replace(unit, full=unit.full * math.sqrt(size.width * size.height)) if unit.name == PIXELS else unit


def looks_stained(pixels: Pixels) -> bool:
    """Both stains absorb green most, so the darker half of a stained picture is purple or pink."""
    lightness = pixels.sum(axis=2)
    red, green, blue = pixels[lightness <= np.median(lightness)].mean(axis=0)
    return bool(min(red, blue) - green > LEAST_TINT)


class Edited:
    """Edits of `original` within `region`, by default all of it. `seed` governs the noise."""

    def __init__(self, original: Pixels, region: Mask | None = None, seed: int = 0) -> None:
        self.names = tuple(PHOTO_EDITS)
        self.original = original
        self.present: Floats | None = None
        if region is not None and (region.shape != original.shape[:2] or not region.any()):
            raise InputError("The part to edit must have the model's input size, and lie within what the model sees.")
        self._area = EditArea(np.ones(original.shape[:2], bool) if region is None else region.astype(bool), seed)
        self._rendering = lru_cache(cache_size(original))(self._render)
        self._applied = lru_cache(max(len(PHOTO_EDITS), cache_size(original) // 16))(self._apply)

    def render(self, request: Request) -> Pixels:
        return self._rendering(request)

    def inspect(self, request: Request) -> Inspection:
        """An edit is reached if it alters the picture at all: a grey one has no saturation to raise."""
        alone = (self.render(tuple(row)) for row in np.diag(request).tolist())
        reached = np.array([not np.array_equal(each, self.original) for each in alone])
        return Inspection(reached, np.zeros_like(reached))

    def cut_off(self, request: Request) -> Pixels | None:
        """The original, less only what zooming or rotating would push out of the frame. None if nothing is."""
        amounts = dict(zip(PHOTO_EDITS, request, strict=True))
        degrees, scale = -QUARTER_TURN * amounts["Rotation"], MOST_ZOOM ** amounts["Zoom"]
        if not degrees and scale <= 1:
            return None
        region, motion = self._area.region, cv2.getRotationMatrix2D(self._area.centre, degrees, scale)
        flags = cv2.WARP_INVERSE_MAP | cv2.INTER_NEAREST
        lost = region & (cv2.warpAffine(region.view(np.uint8), motion, region.shape[::-1], flags=flags) == 0)
        if not lost.any():
            return None
        return np.where(lost[..., None], np.median(self.original[lost], axis=0).astype(np.uint8), self.original)

    def _render(self, request: Request) -> Pixels:
        asked = [(edit, amount) for edit, amount in zip(PHOTO_EDITS.values(), request, strict=True) if amount]
        if not asked:
            return self.original
        pixels = self._applied(tuple(sorted(asked, key=lambda step: step[0].stage)))
        edited = np.clip(pixels + 0.5, 0, 255).astype(np.uint8)
        return np.asarray(cv2.copyTo(edited, self._area.region.view(np.uint8), self.original.copy()))

    def _apply(self, steps: tuple[tuple[PhotoEdit, float], ...]) -> Floats:
        """Coalitions share their first edits, which are also the slow ones."""
        if not steps:
            return self.original.astype(np.float32)
        edit, amount = steps[-1]
        return edit.apply(self._applied(steps[:-1]), amount, self._area)
