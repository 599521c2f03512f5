"""A picture with its parts, taken apart into what can be lent and what must stay."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from counterlens.core.arrays import Floats, Mask, Pixels

Labels = NDArray[np.uint8]

# Lengths are in 128ths of the picture's side, and differences of colour in CIELAB units.
FEATHER, RIM, FADE, GRAIN = 0.8, 1.0, 2.0, 4.0
FEWEST_PIXELS = 12
STRANGE, STRANGE_SPREADS = 32, 4
PLAIN, PLAIN_SPREADS = 6, 3


@dataclass(frozen=True, eq=False)
class Specimen:
    """`labels` hold each pixel's part by its place among the taught parts. The last of those is the `background`."""

    pixels: Pixels
    labels: Labels
    background: int

    @property
    def unit(self) -> float:
        return max(math.sqrt(self.labels.size) / 128, 0.75)

    @cached_property
    def areas(self) -> NDArray[np.intp]:
        return np.bincount(self.labels.ravel(), minlength=self.background + 1)

    @cached_property
    def parts(self) -> list[int]:
        """Those that the picture has, less the background."""
        return [part for part in range(self.background) if self.areas[part] >= FEWEST_PIXELS]

    @cached_property
    def strangers(self) -> Mask:
        """What lies on a part and is nothing like it, such as a pen mark."""
        found = np.zeros(self.labels.shape, bool)
        for part in self.parts:
            colours = self._lab[inside := self.labels == part] * np.float32(
                [0.4, 1, 1]
            )  # Grain is mostly in lightness.
            distances = np.linalg.norm(colours - np.median(colours[::3], axis=0), axis=1)
            found[inside] = distances > max(STRANGE, STRANGE_SPREADS * float(np.median(distances)))
        if not found.any():
            return found
        found &= self._is_unlike_the_rest(found)
        return grown(opened(found, self.unit), 2 * self.unit)

    @cached_property
    def plain(self) -> Floats:
        """From 0 to 1, how far each pixel is bare background, with nothing lying on it."""
        return np.clip(2 - self._from_ground, 0, 1) * self._soft(self.labels == self.background)

    @cached_property
    def things(self) -> Mask:
        """All that must neither move nor be covered: strangers, and whatever lies on the background."""
        outside = self.labels == self.background
        marked, away = outside & (self._from_ground > 1), depth(outside) / self.unit
        bodies = grown(opened(marked & (away > 2), 1.5 * self.unit), 2 * self.unit)  # Nearer lies the parts' own blur.
        return (bodies & outside) | (marked & (away > 4)) | self.strangers

    @cached_property
    def weights(self) -> dict[int, Floats]:
        """Where each part's colour shows."""
        return {part: self._soft(self.labels == part) for part in self.parts} | {self.background: self.plain}

    @cached_property
    def cores(self) -> dict[int, Floats]:
        """Where each part's texture shows. Its rim is left out, since an edge is no texture."""
        found = {}
        for part in self.parts:
            deep = depth((self.labels == part) & ~self.strangers) / self.unit
            rim = min(RIM, float(deep.max()) / 3)
            found[part] = np.clip((deep - rim) / (FADE * rim + 1e-6), 0, 1)
        return found

    @cached_property
    def colours(self) -> dict[int, Floats]:
        """The mean of each part that has any pixel of its own."""
        weights = self.cores | {self.background: self.plain}
        return {part: mean_under(self.pixels, weight) for part, weight in weights.items() if weight.any()}

    @cached_property
    def detail(self) -> Floats:
        """Each pixel of a core, less the mean of its part around it."""
        found, pixels = np.zeros(self.pixels.shape, np.float32), self.pixels.astype(np.float32)
        for core in self.cores.values():
            around = blurred(pixels * (weight := tripled(core)), GRAIN * self.unit)
            around /= tripled(blurred(core, GRAIN * self.unit) + 1e-6)
            cv2.copyTo(pixels - around, (weight > 0).view(np.uint8), found)
        return found

    @cached_property
    def _lab(self) -> Floats:
        return np.asarray(cv2.cvtColor(blurred(self.pixels.astype(np.float32), self.unit) / 255, cv2.COLOR_RGB2Lab))

    @cached_property
    def _from_ground(self) -> Floats:
        """Each pixel's distance from the background's commonest colour, where 1 is as far as bare ground strays."""
        colours = self._lab[self.labels == self.background]
        if not len(colours):
            return np.full(self.labels.shape, np.inf, np.float32)
        sample = colours[:: math.ceil(len(colours) / 200)]
        between = np.linalg.norm(sample[:, None] - sample, axis=2)
        spreads = np.quantile(between, 0.25, axis=1)
        ground = sample[between[spreads.argmin()] <= 2 * spreads.min()].mean(axis=0)
        return np.linalg.norm(self._lab - ground, axis=2) / np.float32(max(PLAIN, PLAIN_SPREADS * 2 * spreads.min()))

    def _is_unlike_the_rest(self, doubted: Mask) -> Mask:
        """A pixel with the colour of another part, or of the background, is only a slip of the outline."""
        found, colours = doubted.copy(), self._lab[doubted]
        usual = [np.median(self._lab[self.labels == part][::3], axis=0) for part in np.flatnonzero(self.areas)]
        found[doubted] = np.linalg.norm(colours[:, None] - np.array(usual), axis=2).min(axis=1) > STRANGE
        return found

    def _soft(self, mask: Mask) -> Floats:
        return blurred(mask.astype(np.float32), FEATHER * self.unit, reach=2) * ~self.strangers


def blurred(values: Floats, sigma: float, reach: float = 2.5) -> Floats:
    side = 2 * math.ceil(reach * sigma) + 1
    return np.asarray(cv2.GaussianBlur(values, (side, side), sigma))


def depth(mask: Mask) -> Floats:
    """Each pixel's distance from the nearest one outside the mask."""
    return np.minimum(cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5), sum(mask.shape))


def grown(mask: Mask, radius: float) -> Mask:
    return depth(~mask) <= radius


def opened(mask: Mask, radius: float) -> Mask:
    return grown(depth(mask) > radius, radius)


def tripled(weight: Floats) -> Floats:
    """A copy for each channel, which multiplies far quicker than a broadcast."""
    return np.asarray(cv2.merge([weight] * 3))


def mean_under(values: Pixels | Floats, weight: Floats) -> Floats:
    return weight.ravel() @ values.reshape(-1, 3).astype(np.float32, copy=False) / weight.sum()
