"""A picture with its parts, taken apart into what can be lent and what must stay."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from counterlens.core.arrays import Floats, Mask, Pixels
from counterlens.core.attributes.planes import depth, grown, ramp, rgb, scale_of, softened

Labels = NDArray[np.uint8]

# Lengths are in a specimen's `unit`, and differences of colour in CIELAB.
FEATHER, RIM, GRAIN, SNAP = 0.8, 0.8, 4.0, 4.0
FEWEST_PIXELS, SPECK = 12, 0.1
MOST_NEIGHBOURS, ALONE, THIN = 4, 0.8, 16
STRANGE, STRANGE_SPREADS = 32, 4
PLAIN, PLAIN_SPREADS = 6, 8


class Look(NamedTuple):
    """A part is its `wash`, which goes on smoothly over the whole picture, plus the `detail` in its `core`."""

    core: Floats
    colour: Floats
    wash: Floats
    detail: Floats


@dataclass(frozen=True, eq=False)
class Specimen:
    """`labels` hold each pixel's part by its place among the taught parts. The last of those is the `background`."""

    pixels: Pixels
    labels: Labels
    background: int

    @property
    def unit(self) -> float:
        return max(scale_of(self.pixels), 0.75)

    @cached_property
    def areas(self) -> NDArray[np.intp]:
        return np.bincount(self.labels.ravel(), minlength=self.background + 1)

    @cached_property
    def parts(self) -> list[int]:
        """Those that the picture has, less the background."""
        return [part for part in range(self.background) if self.areas[part] >= FEWEST_PIXELS]

    @cached_property
    def strangers(self) -> Mask:
        """What lies on or by a part and is nothing like any, such as a pen mark."""
        outside = self.labels == self.background
        found = outside & (self._from_ground > 1) & grown(~outside, 6 * self.unit)
        for part in self.parts:
            colours = self._lab[inside := self.labels == part] * np.array([0.4, 1, 1])  # Grain is mostly lightness.
            distances = np.linalg.norm(colours - np.median(colours[::3], axis=0), axis=1)
            found[inside] = distances > max(STRANGE, STRANGE_SPREADS * float(np.median(distances)))
        if not found.any():
            return found
        # A pixel with the colour of another part, or of the background, is only a slip of the outline.
        usual = np.array(
            [np.median(self._lab[self.labels == each][::3], axis=0) for each in np.flatnonzero(self.areas)]
        )
        found[found] = np.linalg.norm(self._lab[found][:, None] - usual, axis=2).min(axis=1) > STRANGE
        return grown(grown(found, -self.unit), 3 * self.unit)

    @cached_property
    def things(self) -> Mask:
        """All that must neither move nor be covered: strangers, and whatever lies on the background."""
        outside = self.labels == self.background
        marked, away = outside & (self._from_ground > 1), depth(outside) / self.unit
        bodies = grown(grown(marked & (away > 2), -1.5 * self.unit), 3.5 * self.unit)  # Nearer is the parts' own blur.
        return (bodies & outside) | grown(marked & (away > 4), self.unit) | self.strangers

    @cached_property
    def weights(self) -> dict[int, Floats]:
        """Where each part's colour shows. That of the background shows only where nothing lies on it."""
        found = {part: self.soft(self.labels == part) * ~self.strangers for part in [*self.parts, self.background]}
        found[self.background] *= np.clip(2 - self._from_ground, 0, 1)
        return found

    @cached_property
    def looks(self) -> dict[int, Look]:
        """Of each part that has any pixel of its own, and of the bare background."""
        pixels, found = self.pixels.astype(np.float32), {}
        for part in [*self.parts, self.background]:
            if (core := self.core(self.labels, part)).any():
                colour, weight = core.ravel() @ pixels.reshape(-1, 3) / core.sum(), rgb(core)
                near = rgb(softened(core, GRAIN * self.unit) + 0.01)
                wash = softened((pixels - colour) * weight, GRAIN * self.unit) / near + colour
                found[part] = Look(core, colour, wash, (pixels - wash) * (weight > 0))
        return found

    def core(self, labels: Labels, part: int) -> Floats:
        """Where a part's texture shows, if the parts lie as in `labels`. Its rim is left out: an edge is no texture."""
        rim = self._rims[part]
        return ramp(depth((labels == part) & ~self._foreign_to(part)), rim, 3.5 * rim)

    def soft(self, mask: Mask) -> Floats:
        return softened(mask, FEATHER * self.unit)

    def without_neighbours(self) -> "Specimen":
        """Beside one specimen in the middle, others that are cut off or have several parts are things of their own.

        Scattered objects have no such specimen: they are many, or thin, or share the middle.
        """
        objects = cv2.connectedComponents((self.labels != self.background).view(np.uint8))[1]
        areas, (height, width) = np.bincount(objects.ravel()), objects.shape
        middle = objects[height // 3 : height - height // 3, width // 3 : width - width // 3]
        if len(areas) < 3 or not middle.any():
            return self
        shares = np.bincount(middle[middle > 0]) / np.count_nonzero(middle)
        own = objects == (main := shares.argmax())
        is_crowded = np.count_nonzero(areas[1:] >= SPECK * areas[main]) > MOST_NEIGHBOURS + 1
        if shares[main] < ALONE or is_crowded or areas[main] > THIN * depth(own).max() ** 2:
            return self
        has = np.zeros((len(areas), self.background + 1), bool)
        has[objects, self.labels] = True
        is_neighbour = has.sum(axis=1) > 1
        is_neighbour[np.concatenate([objects[0], objects[-1], objects[:, 0], objects[:, -1]])] = True
        is_neighbour &= (has & has[main]).any(axis=1)  # An object of other parts alone is no second specimen.
        return replace(self, labels=np.where(is_neighbour[objects] & ~own, np.uint8(self.background), self.labels))

    def without_specks(self) -> "Specimen":
        """A speck beside an object of several parts, and taken for one of those, is likely a thing of its own."""
        objects = cv2.connectedComponents((self.labels != self.background).view(np.uint8))[1]
        areas = np.bincount(objects.ravel(), minlength=2)
        own = np.unique(self.labels[objects == (largest := areas[1:].argmax() + 1)])
        is_speck = (areas < SPECK * areas[largest])[objects] & np.isin(self.labels, own) & (len(own) > 1)
        return replace(self, labels=np.where(is_speck, np.uint8(self.background), self.labels))

    def snapped(self) -> "Specimen":
        """With the edges between parts moved a little, to where the colours clearly change.

        Taught outlines round off a narrow gap, which would then keep its old colour.
        """
        if len(self.parts) < 2:
            return self
        inside, scores = np.isin(self.labels, self.parts), []
        colours = self._lab[inside]
        for part in self.parts:
            own = colours[self.labels[inside] == part]
            from_middle = np.linalg.norm(own - np.median(own, axis=0), axis=1)
            own = own[from_middle <= np.quantile(from_middle, 0.85)]  # Or the slips would vouch for themselves.
            spread = np.cov(own.T) + 4 * np.eye(3)
            away = colours - np.median(own, axis=0)
            unlike = ((away @ np.linalg.inv(spread)) * away).sum(axis=1)
            near = softened(self.labels == part, SNAP * self.unit)[inside] + 0.3 * (self.labels[inside] == part)
            scores.append(np.log(near + 1e-9) - 3.5 * np.log1p(unlike / 4) - np.linalg.slogdet(spread)[1] / 2)
        labels = self.labels.copy()
        labels[inside] = np.take(self.parts, np.argmax(scores, axis=0))
        return Specimen(self.pixels, np.asarray(cv2.medianBlur(labels, 3)), self.background)

    def _foreign_to(self, part: int) -> Mask:
        return self.things if part == self.background else self.strangers

    @cached_property
    def _rims(self) -> dict[int, float]:
        """A thin part has a thinner rim, or nothing would be left of it."""
        deepest = {part: float(depth(self.labels == part).max()) for part in [*self.parts, self.background]}
        return {part: float(np.clip(each / 4, 0.1, RIM * self.unit)) for part, each in deepest.items()}

    @cached_property
    def _lab(self) -> Floats:
        return np.asarray(cv2.cvtColor(softened(self.pixels, self.unit) / 255, cv2.COLOR_RGB2Lab))

    @cached_property
    def _from_ground(self) -> Floats:
        """Each pixel's distance from the background's commonest colour, where 1 is as far as bare ground strays."""
        colours = self._lab[self.labels == self.background]
        if not len(colours):
            return np.full(self.labels.shape, np.inf, np.float32)
        sample = colours[:: math.ceil(len(colours) / 160)]
        between = np.linalg.norm(sample[:, None] - sample, axis=2)
        spreads = np.sort(between, axis=1)[:, len(sample) // 8]
        away = self._lab - sample[between[spreads.argmin()] <= 2 * spreads.min()].mean(axis=0)
        return np.sqrt(np.einsum("ijk,ijk->ij", away, away)) / np.float32(max(PLAIN, PLAIN_SPREADS * spreads.min()))


def places_in(shape: tuple[int, ...]) -> Floats:
    """Each pixel's (x, y)."""
    return np.dstack(list(np.indices(shape, np.float32)[::-1]))
