"""A file's own values, where they must first become the 256 levels and three colours that screen and model get."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from counterlens.core.arrays import Pixels
from counterlens.core.images.channels import LEFT_OUT, RGB, Channel, levels_of, own_colours, read_colour
from counterlens.core.images.geometry import Size, strips_of
from counterlens.core.images.mapping import DeepMapping, Span
from counterlens.core.images.views import View, by_name, find_view

__all__ = ["AS_STATED", "DeepMapping", "DeepPixels", "Question", "Span", "type_range"]

AS_STATED = DeepMapping("file")
LEAST_SHARE = 1 / 16
"""A picture that fills less of its type's range, as one from a 12-bit camera does, would come out nearly flat."""


class Question(NamedTuple):
    """What only the user can say. `cause` follows the file's name, and `options` answer it on the command line."""

    subject: str
    cause: str
    options: str


class Selection(NamedTuple):
    """The view that changes the values, and the colour of each channel."""

    view: View | None
    colours: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class DeepPixels:
    """`values` are H×W, H×W×3, or H×W×`channels`, in the file's units. With `inverted`, low values are white.

    `declared` is the range without any of the `views`: a fixed one if `is_window`, and otherwise that of the type.
    `opacity` runs to 255. No other range applies to a picture that `is_8_bit`.
    """

    values: NDArray[Any]
    declared: Span
    is_window: bool = False
    inverted: bool = False
    opacity: NDArray[np.uint8] | None = None
    views: tuple[View, ...] = ()
    channels: tuple[Channel, ...] = ()
    is_8_bit: bool = False

    @classmethod
    def of(cls, samples: NDArray[Any], *, bits: int = 0, inverted: bool = False, alpha: bool = False) -> "DeepPixels":
        """Samples over the range of their type, which is 0 to 1 for floats. With `alpha`, the last one is opacity."""
        declared = type_range(samples.dtype, bits)
        if not alpha:
            return cls(samples, declared, inverted=inverted)
        opacity = cls(samples[..., -1], declared).rgb(AS_STATED)[..., 0].copy()
        return cls(samples[..., 0] if samples.shape[2] == 2 else samples[..., :3], declared, False, inverted, opacity)

    @property
    def extent(self) -> Span:
        """The lowest and highest value, leaving out NaN and infinity."""
        return self._extent(Selection(None, ()))

    def question(self, mapping: DeepMapping) -> Question | None:
        count, named = len(self.channels), by_name(self.views)
        if count and len(mapping.channels or own_colours(self.channels)) != count:
            given = f"the model's profile has colours for {len(mapping.channels)}"
            cause = f"has {count} channels, and {given if mapping.channels else 'gives them no colours'}"
            return Question("channels", cause, f"--channels with a colour or {LEFT_OUT} for each,")
        if named and ":" in mapping.dicom and mapping.dicom not in named:
            return Question("view", f"has no {mapping.dicom}", f"--dicom {' or '.join(named)}")
        if mapping.mode != "auto":
            return None
        if mapping.asks_view and not mapping.dicom and {"window", "table"} <= named.keys():
            options = "--dicom table (which pydicom's apply_voi_lut takes) or --dicom window"
            return Question("view", "has both a window and a table (VOI LUT)", options)
        if self.lacks_range(mapping):
            cause = f"has values from {self.extent} and does not say which are black and white"
            return Question("range", cause, "--deep-pixels LOW..HIGH or --deep-pixels stretch,")
        return None

    def selection(self, mapping: DeepMapping) -> Selection:
        """Until their colours are chosen, the first three channels are shown."""
        view, count = find_view(self.views, mapping.dicom), len(self.channels)
        if view and view.is_linear and not (mapping.dicom and mapping.mode in ("range", "stretch")):
            view = None  # The span alone does its work. An own range takes its place, unless it was asked for.
        offers = (mapping.channels, own_colours(self.channels), (RGB + (LEFT_OUT,) * count)[:count])
        return Selection(view, next(each for each in offers if len(each) == count))

    def span(self, mapping: DeepMapping) -> Span:
        """The values that become the two ends of the grey scale. Until a needed range is chosen, all are shown."""
        mode = "file" if self.is_8_bit else mapping.mode
        if mode == "range":
            return Span(mapping.low, mapping.high)
        if mode == "stretch" or (mode == "auto" and self.lacks_range(mapping)):
            extent = self._extent(self.selection(mapping))
            if extent.low < extent.high:
                return extent
        view = find_view(self.views, mapping.dicom)
        return Span(view.low, view.high) if view else self.declared

    def likely_range(self, mapping: DeepMapping) -> Span:
        """A range to offer: the file's own or, where that fails, a camera's whole number of bits."""
        if not self.lacks_range(mapping):
            return self.span(replace(mapping, mode="file"))
        if self.values.dtype.kind == "f" or self.extent.low < 0:
            return self.extent
        return Span(0, 2 ** max(8, int(self.extent.high).bit_length()) - 1)

    def rgb(self, mapping: DeepMapping, span: Span | None = None) -> Pixels:
        """Works in strips, so that a large picture needs no floating-point copy. NaN counts as the low end."""
        (low, high), selection = span or self.span(mapping), self.selection(mapping)
        tints = np.array([levels_of(each) for each in selection.colours if each != LEFT_OUT], np.float32) / 255
        pixels = np.empty((*self.values.shape[:2], 3), np.uint8)
        for rows, strip in self._strips(selection):
            with np.errstate(all="ignore"):
                levels = np.subtract(strip, low, dtype=np.float64) * (255 / (high - low))
            grey = np.rint(np.fmin(np.fmax(levels, 0), 255)).astype(np.uint8)
            grey = 255 - grey if self.inverted else grey
            if self.channels:  # They add up, as lights do.
                grey = np.minimum(np.rint(grey @ tints), 255).astype(np.uint8)
            pixels[rows] = cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB) if grey.ndim == 2 else grey
            if self.opacity is not None:
                pixels[rows] = 255 - np.rint((255 - pixels[rows]) * (self.opacity[rows, :, None] / 255))
        return pixels

    def fits(self, size: Size) -> bool:
        """Whether these can be the pixels of a picture of `size`, as a stored file may merely claim."""
        shape, (low, high) = size[::-1], self.declared
        shapes = [(*shape, len(self.channels))] if self.channels else [shape, (*shape, 3)]
        return (
            self.values.shape in shapes
            and (self.opacity is None or self.opacity.shape == shape)
            and self.values.dtype.kind in "uif"
            and low < high
            and all(view.is_valid for view in self.views)
            and all(each.colour == read_colour(each.colour) for each in self.channels if each.colour)
        )

    def thinned(self, side: int) -> "DeepPixels":
        """Every so many pixels, for a quick preview of at most `side` pixels a side."""
        return self.cut(np.s_[:: (step := math.ceil(max(self.values.shape[:2]) / side)), ::step])

    def cut(self, inside: tuple[slice, slice]) -> "DeepPixels":
        opacity = None if self.opacity is None else self.opacity[inside].copy()
        return replace(self, values=self.values[inside].copy(), opacity=opacity)

    def lacks_range(self, mapping: DeepMapping) -> bool:
        """Whether the file states no range, and that of its type would clip the picture or leave it nearly flat."""
        if self.is_window or self.is_8_bit or find_view(self.views, mapping.dicom):
            return False
        (low, high), width = self._extent(self.selection(mapping)), self.declared.high - self.declared.low
        is_clipped = low < self.declared.low - width / 100 or high > self.declared.high + width / 100
        return is_clipped or 0 < high - low < width * LEAST_SHARE

    def _strips(self, selection: Selection) -> Iterator[tuple[slice, NDArray[Any]]]:
        view, colours = selection
        for rows in strips_of(self.values.shape):
            strip = self.values[rows]
            if LEFT_OUT in colours:
                strip = strip[..., [each != LEFT_OUT for each in colours]]
            yield rows, view.apply(strip) if view else strip

    def _extent(self, selection: Selection) -> Span:
        if selection not in self._extents:
            strips = (strip for _, strip in self._strips(selection))
            finite = (strip[np.isfinite(strip)] if strip.dtype.kind == "f" else strip for strip in strips)
            ends = [float(end) for strip in finite if strip.size for end in (strip.min(), strip.max())]
            self._extents[selection] = Span(min(ends, default=0), max(ends, default=0))
        return self._extents[selection]

    @cached_property
    def _extents(self) -> dict[Selection, Span]:
        return {}


def type_range(dtype: np.dtype[Any], bits: int = 0) -> Span:
    if dtype.kind in "fb":
        return Span(0, 1)
    levels = 2 ** (bits or 8 * dtype.itemsize)
    return Span(-levels // 2, levels // 2 - 1) if dtype.kind == "i" else Span(0, levels - 1)
