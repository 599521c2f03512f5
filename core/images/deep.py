"""Pixels of more than 8 bits, and their mapping to the 256 levels that the screen and the model get."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from counterlens.core.arrays import Pixels
from counterlens.core.errors import InputError
from counterlens.core.images.geometry import Size, strips_of

MODES = {
    "auto": "As the file says, or ask",
    "file": "The file’s window, or else its full range",
    "range": "A fixed range, the same for every picture",
    "stretch": "Stretch each picture, lowest to highest",
}
LEAST_SHARE = 1 / 16
"""A picture that fills less of its type's range, as one from a 12-bit camera does, would come out nearly flat."""


class Span(NamedTuple):
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.low:g} to {self.high:g}".replace("-", "−")


@dataclass(frozen=True)
class DeepMapping:
    """`mode` is a key of `MODES`. In a fixed range, `low` becomes black and `high` white."""

    mode: str = "auto"
    low: float = 0
    high: float = 1

    def __post_init__(self) -> None:
        if self.mode not in MODES:
            raise InputError(f"“{self.mode}” is no mapping of deep pixels; choose from {', '.join(MODES)}.")
        if not -1e38 < self.low < self.high < 1e38:
            raise InputError(f"A range runs from a lower to a higher number, not from {Span(self.low, self.high)}.")


@dataclass(frozen=True, eq=False)
class DeepPixels:
    """`values` are H×W or H×W×3, in the file's units. With `inverted`, low values are white.

    `declared` is the range that the file gives if `is_window`, and otherwise that of its type. `opacity` runs to 255.
    """

    values: NDArray[Any]
    declared: Span
    is_window: bool = False
    inverted: bool = False
    opacity: NDArray[np.uint8] | None = None

    @classmethod
    def of(cls, samples: NDArray[Any], *, bits: int = 0, inverted: bool = False, alpha: bool = False) -> "DeepPixels":
        """Samples over the range of their type, which is 0 to 1 for floats. With `alpha`, the last one is opacity."""
        declared = type_range(samples.dtype, bits)
        if not alpha:
            return cls(samples, declared, inverted=inverted)
        opacity = cls(samples[..., -1], declared).rgb(declared)[..., 0].copy()
        return cls(samples[..., 0] if samples.shape[2] == 2 else samples[..., :3], declared, False, inverted, opacity)

    @cached_property
    def extent(self) -> Span:
        """The lowest and highest value, leaving out NaN and infinity."""
        strips = (self.values[rows] for rows in strips_of(self.values.shape))
        finite = (strip[np.isfinite(strip)] if strip.dtype.kind == "f" else strip for strip in strips)
        ends = [float(end) for strip in finite if strip.size for end in (strip.min(), strip.max())]
        return Span(min(ends, default=0), max(ends, default=0))

    @property
    def needs_choice(self) -> bool:
        """Whether the file states no range, and that of its type would clip the picture or leave it nearly flat."""
        (low, high), width = self.extent, self.declared.high - self.declared.low
        is_clipped = low < self.declared.low - width / 100 or high > self.declared.high + width / 100
        return not self.is_window and (is_clipped or 0 < high - low < width * LEAST_SHARE)

    @property
    def likely_range(self) -> Span:
        """A range to offer: the file's own or, where that fails, a camera's whole number of bits."""
        if not self.needs_choice:
            return self.declared
        if self.values.dtype.kind == "f" or self.extent.low < 0:
            return self.extent
        return Span(0, 2 ** max(8, int(self.extent.high).bit_length()) - 1)

    def fits(self, size: Size) -> bool:
        """Whether these can be the pixels of a picture of `size`, as a stored file may merely claim."""
        shape, (low, high) = size[::-1], self.declared
        is_shaped = self.values.shape in (shape, (*shape, 3)) and (self.opacity is None or self.opacity.shape == shape)
        return is_shaped and self.values.dtype.kind in "uif" and low < high

    def thinned(self, side: int) -> "DeepPixels":
        """Every so many pixels, for a quick preview of at most `side` pixels a side."""
        return self.cut(np.s_[:: (step := math.ceil(max(self.values.shape[:2]) / side)), ::step])

    def cut(self, inside: tuple[slice, slice]) -> "DeepPixels":
        opacity = None if self.opacity is None else self.opacity[inside].copy()
        return replace(self, values=self.values[inside].copy(), opacity=opacity)

    def span(self, mapping: DeepMapping) -> Span:
        """The values that become the two ends of the grey scale. Until a needed choice is made, all are shown."""
        if mapping.mode == "range":
            return Span(mapping.low, mapping.high)
        is_stretched = mapping.mode == "stretch" or (mapping.mode == "auto" and self.needs_choice)
        return self.extent if is_stretched and self.extent.low < self.extent.high else self.declared

    def rgb(self, span: Span) -> Pixels:
        """Works in strips, so that a large picture needs no floating-point copy. NaN counts as the low end."""
        pixels = np.empty((*self.values.shape[:2], 3), np.uint8)
        for rows in strips_of(self.values.shape):
            with np.errstate(all="ignore"):
                levels = np.subtract(self.values[rows], span.low, dtype=np.float64) * (255 / (span.high - span.low))
            grey = np.rint(np.fmin(np.fmax(levels, 0), 255)).astype(np.uint8)
            grey = 255 - grey if self.inverted else grey
            pixels[rows] = cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB) if grey.ndim == 2 else grey
            if self.opacity is not None:
                pixels[rows] = 255 - np.rint((255 - pixels[rows]) * (self.opacity[rows, :, None] / 255))
        return pixels


def type_range(dtype: np.dtype[Any], bits: int = 0) -> Span:
    if dtype.kind in "fb":
        return Span(0, 1)
    levels = 2 ** (bits or 8 * dtype.itemsize)
    return Span(-levels // 2, levels // 2 - 1) if dtype.kind == "i" else Span(0, levels - 1)
