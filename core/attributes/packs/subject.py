"""Tells a picture's subject, such as a white blood cell, from its surroundings. It is learned without any labels.

The subject is where the attributes explain the pixels. Its colours are those that are common there and rare elsewhere.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from counterlens.core.arrays import Floats, Indices, Mask, Pixels

GRID = 32
SHADES = 32
CORE, INSIDE, OUTSIDE = 0.6, 0.35, 0.12
"""Shares of the best-explained pixel's explained variance."""
SUBJECT_COLOUR = 0.6
RIM_SHARE, PLENTIFUL, RARE = 0.2, 0.004, 2e-5
NEAR = 12
"""Grey levels by which a backdrop may stray from the usual one for being e times as common."""


@dataclass(frozen=True, eq=False)
class SubjectFinder:
    """`inside` and `outside` are how common each shade is. Subjects reach the `core`, and seldom the `rim`."""

    inside: Floats
    outside: Floats
    core: Mask
    rim: Mask

    @classmethod
    def learn(cls, pictures: Pixels, logits: Floats) -> "SubjectFinder | None":
        """None if the attributes show everywhere or nowhere."""
        small = np.stack([cv2.resize(each, (GRID, GRID), interpolation=cv2.INTER_AREA) for each in pictures])
        pixels = (small - small.mean(axis=0)).reshape(len(small), -1)
        known = logits - logits.mean(axis=0)
        fitted = known @ np.linalg.lstsq(known, pixels)[0]
        explained, total = ((each**2).mean(axis=0).reshape(GRID, GRID, 3).sum(axis=2) for each in (fitted, pixels))
        share = explained / (total + 1e-6) - logits.shape[1] / len(logits)  # Less what chance alone explains.
        share = np.asarray(cv2.resize(share / max(share.max(), 1e-6), pictures.shape[2:0:-1]))
        if not (share > CORE).any() or not (share < OUTSIDE).any():
            return None
        distances = cv2.distanceTransform((share <= CORE).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)
        rim = distances >= np.quantile(distances, 1 - RIM_SHARE)
        return cls(_histogram(pictures, share > INSIDE), _histogram(pictures, share < OUTSIDE), share > CORE, rim)

    def attuned(self, pictures: Pixels) -> "SubjectFinder":
        """For pictures that may be lit or stained otherwise: the colours along their own rim are surroundings too."""
        own = _histogram(pictures, _fitted(self.rim, pictures[0])).reshape((SHADES,) * 3)
        own[own < PLENTIFUL] = 0  # A large subject may just reach the rim.
        near = own
        for axis in range(3):
            near = (2 * near + np.roll(near, 1, axis) + np.roll(near, -1, axis)) / 4
        # So are the shades next to those, unless subjects have them: pale cytoplasm is one shade from a red cell.
        return replace(self, outside=self.outside + np.where(self.inside < RARE, near.ravel(), own.ravel()))

    @cached_property
    def _chances(self) -> Floats:
        """A colour that was never seen is no part of the surroundings, so it counts as the subject's."""
        return (self.inside + 1e-9) / (self.inside + self.outside + 1e-9)

    def find(self, picture: Pixels) -> Mask:
        """The patches of the subject's colours that touch the core, with their holes filled."""
        likely = cv2.GaussianBlur(self._chances.take(_shades(picture)), (5, 5), 1) > SUBJECT_COLOUR
        patches = cv2.morphologyEx(likely.view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
        core = _fitted(self.core, picture)
        found = np.zeros(picture.shape[:2], np.uint8)
        for outline in cv2.findContours(patches, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
            patch = cv2.drawContours(np.zeros_like(found), [outline], 0, (1,), cv2.FILLED)
            if patch[core].any():
                found |= patch.astype(np.uint8)
        return found.view(bool)

    def backdrop(self, picture: Pixels, subject: Mask) -> Floats:
        """The colour of empty surroundings here: a common one, near the usual, even in a crowded picture."""
        around = ~subject if not subject.all() else subject
        shades = _shades(picture)[around]
        found, counts = np.unique(shades, return_counts=True)
        distances = np.linalg.norm(_colours(found) - _colours(np.array([self.outside.argmax()])), axis=1)
        chosen = found[np.argmax(np.log(counts) - distances / NEAR)]
        return np.median(picture[around][shades == chosen], axis=0).astype(np.float32)


def _histogram(pictures: Pixels, part: Mask) -> Floats:
    counts = sum(np.bincount(_shades(picture)[part], minlength=SHADES**3) for picture in pictures)
    return np.asarray(counts / np.sum(counts), np.float32)


def _fitted(mask: Mask, picture: Pixels) -> Mask:
    return cv2.resize(mask.view(np.uint8), picture.shape[1::-1], interpolation=cv2.INTER_NEAREST).view(bool)


def _colours(shades: Indices) -> Floats:
    return (np.column_stack(np.unravel_index(shades, (SHADES,) * 3)) + 0.5) * (256 / SHADES)


def _shades(picture: Pixels) -> Indices:
    coarse = (np.asarray(cv2.GaussianBlur(picture, (5, 5), 1)) // (256 // SHADES)).astype(np.int32)
    return (coarse[..., 0] * SHADES + coarse[..., 1]) * SHADES + coarse[..., 2]
