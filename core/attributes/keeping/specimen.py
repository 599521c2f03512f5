"""A picture taken apart into its parts, the empty ground and the things on it."""

from collections.abc import Sequence
from functools import cache, cached_property

import cv2
import numpy as np

from counterlens.core.arrays import Floats, Mask, Pixels
from counterlens.core.attributes.keeping.covering import Covering
from counterlens.core.attributes.packs.anatomy import Layout
from counterlens.core.attributes.planes import depth, grown, ramp, rgb, scale_of, softened

RIM = 2.5
"""The width of a part's edge, where its colour is mixed with what lies beside it."""
THING = 14
"""Grey levels by which a neighbour differs from the empty ground."""
FRINGE, SLIVER = 0.25, 0.08
"""Shares of the subject."""


class Specimen:
    """`backdrop` is the colour of the empty ground."""

    def __init__(self, picture: Pixels, layout: Layout, backdrop: Floats) -> None:
        self.pixels, self.layout, self.scale = picture.astype(np.float32), layout, scale_of(picture)
        self.subject, self.backdrop = layout.wholes[-1], backdrop
        self.depths = [depth(whole) / self.scale for whole in layout.wholes]
        self.interiors = [self._interior(part) for part in range(len(layout.wholes))]
        self.colours = [np.median(self.pixels[each], axis=0) for each in self.interiors]
        self.unmarked = 1 - np.maximum(layout.marks, softened(layout.marks, self.scale / 2))
        self.spread, self.share = cache(self._spread), cache(self._share)

    @cached_property
    def centre(self) -> Floats:
        """Across and down."""
        return np.argwhere(self.subject | ~self.subject.any()).mean(axis=0)[::-1].astype(np.float32)

    @cached_property
    def things(self) -> Floats:
        """How far each pixel belongs to a neighbour or a mark."""
        apart = np.linalg.norm(softened(self.pixels, self.scale) - self.backdrop, axis=2) > THING
        apart = grown(grown(apart & (self.depths[-1] < -RIM), -2 * self.scale), 2.2 * self.scale) & ~self.subject
        outlines = cv2.findContours(apart.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        filled = cv2.drawContours(np.zeros(apart.shape, np.uint8), outlines, -1, (1,), cv2.FILLED).view(bool)
        if (filled & self.subject).any():  # They ring the subject.
            filled = apart
        return np.maximum(ramp(softened(filled, self.scale), 0.5, 0.95), 1 - self.unmarked)

    @cached_property
    def ground(self) -> Floats:
        """The empty ground, as it would run on beneath everything."""
        empty = rgb((~grown(self.things > 0, 2 * self.scale) & (self.depths[-1] < -2 * RIM)).astype(np.float32))
        near, weight = (softened(each, 6 * self.scale) for each in (empty * self.pixels, empty))
        return np.asarray((near + 0.02 * self.backdrop) / (weight + 0.02), np.float32)

    def mean(self, part: int) -> Floats:
        return np.asarray(self.pixels[self.interiors[part]].mean(axis=0))

    def is_fringe(self, part: int, share: float = FRINGE) -> bool:
        return bool(self.interiors[part].sum() < share * self.subject.sum())

    def supply(self, part: int, covered: Sequence[int]) -> Mask:
        """Where to take a part's look from. Of a mere fringe, such as between grains, it is all that is `covered`."""
        is_fringe = part - 1 in covered and self.is_fringe(part)
        return self.interiors[part] | (self.depths[part] > RIM) if is_fringe else self.interiors[part]

    def texture(self, part: int, pixels: Floats) -> Floats:
        """One part of `pixels`, continued all over the subject. A sliver has too little grain to repeat."""
        continued = self.spread(part)(pixels)
        if not self.is_fringe(part, SLIVER):
            return continued
        mean = pixels[self.interiors[part]].mean(axis=0)
        return np.asarray(mean + (continued - mean) / 4)

    def _interior(self, part: int) -> Mask:
        """Its purest pixels: all of the picture, if it has none."""
        inside = np.minimum(self.depths[part], -self.depths[part - 1]) if part else self.depths[0]
        inside = np.where(self.layout.marks, -1, inside)
        return np.asarray(inside >= min(RIM, 0.6 * inside.max()) if inside.max() > 0 else np.ones(inside.shape, bool))

    def _spread(self, part: int) -> Covering:
        return Covering(self.interiors[part], self.depths[-1] > -RIM)

    def _share(self, part: int) -> Floats:
        """How much of each pixel is this part's: all within it, none beyond it, and on its rim as its colour says."""
        share = self._within(part, self.colours[part + 1] if part + 1 < len(self.colours) else self.backdrop)
        if part:
            share = share * (1 - self._within(part - 1, self.colours[part])) * ramp(-self.depths[part - 1], -0.5, 1)
        return np.asarray(share * self.unmarked, np.float32)

    def _within(self, part: int, around: Floats) -> Floats:
        contrast = self.colours[part] - around
        by_colour = ramp((self.pixels - around) @ contrast / (contrast @ contrast + 1), 0, 1)
        return np.maximum(by_colour * ramp(self.depths[part], -1.5, 0), ramp(self.depths[part], RIM / 2, RIM + 1))
