"""Variations of a picture by what it borrows from one donor.

Colour moves a part's mean and leaves its detail; texture swaps the detail and leaves the
mean; size moves the edges and leaves the detail unstretched. So no player does another's work.
"""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from counterlens.core.arrays import Floats, Mask, Pixels
from counterlens.core.attributes.borrowing.records import COLOUR, RESPECTS, SIZE
from counterlens.core.attributes.borrowing.resizing import HALO, Layer, Resizer
from counterlens.core.attributes.borrowing.specimen import Labels, Specimen
from counterlens.core.attributes.borrowing.texture import woven
from counterlens.core.attributes.planes import depth, grown, mixed, ramp, rgb
from counterlens.core.attributes.variations import Inspection, Request, cache_size

Levels = NDArray[np.int16]
Sizes = tuple[int, ...]
"""The parts that take the donor's size."""


class Player(NamedTuple):
    name: str
    part: int
    respect: str


def players_of(parts: Sequence[str]) -> tuple[Player, ...]:
    """The background, which is last, has only a colour: it has no size, and its texture is other things."""
    pairs = [*((part, respect) for part in range(len(parts) - 1) for respect in RESPECTS), (len(parts) - 1, COLOUR)]
    return tuple(Player(f"{parts[p][0].upper()}{parts[p][1:]} {respect}", p, respect) for p, respect in pairs)


class Shaped(NamedTuple):
    """The picture with some parts resized. By part: where its colour shows, its core, and its own detail there."""

    levels: Levels
    labels: Labels
    weights: dict[int, Floats]
    cores: dict[int, Floats]
    details: Mapping[int, Floats]


class Recipient:
    """The user's picture, with what all its donors have in common."""

    def __init__(self, specimen: Specimen, players: Sequence[Player], seed: int) -> None:
        self.specimen, self.players, self._seed, self.resizer = specimen, players, seed, Resizer(specimen)
        cores = {part: look.core for part, look in specimen.looks.items()}
        details = {part: look.detail * rgb(look.core) for part, look in specimen.looks.items()}
        self._as_is = Shaped(specimen.pixels.astype(np.int16), specimen.labels, specimen.weights, cores, details)
        self._more_detail = cache(lambda part: self.weave(specimen, part))

    def weave(self, source: Specimen, part: int) -> Floats:
        return woven(source, part, np.random.default_rng([self._seed, part]))

    def shaped(self, layers: dict[int, Layer]) -> Shaped:
        """A part keeps its detail where it was, and gets more of the same where it is new."""
        if not layers:
            return self._as_is
        picture, weights, labels = self.resizer.stacked(layers)
        cores, details = {}, {}
        for part, look in self.specimen.looks.items():
            core = cores[part] = self.specimen.core(labels, part)
            detail = details[part] = look.detail * rgb(stays := np.minimum(core, look.core))
            if (gained := core - stays).any():
                detail += self._more_detail(part) * rgb(gained)
            picture += detail - self._as_is.details[part]
        away = -depth(_where([*layers], self.specimen.labels, labels)) / self.specimen.unit
        picture = mixed(picture, self.specimen.pixels, ramp(away, *HALO))  # type: ignore[arg-type]
        return Shaped(_rounded(picture), labels, weights, cores, details)


class Borrowed:
    """A `Variations`. Any amount but 0 borrows in full."""

    def __init__(self, recipient: Recipient, donor: Specimen) -> None:
        self._recipient, self._own, self._donor = recipient, recipient.specimen, donor
        self.names = tuple(each.name for each in recipient.players)
        self.original = self._own.pixels
        self.present: Floats | None = None
        resizer, kept = recipient.resizer, max(4, cache_size(self.original) // 512)
        self._scaled = cache(lambda part: resizer.scaled(part, resizer.wanted(part, donor)))
        self._woven = cache(lambda part: recipient.weave(donor, part))
        self._shaped = lru_cache(kept)(lambda sizes: recipient.shaped({part: self._scaled(part) for part in sizes}))
        self._change = lru_cache(8 * kept)(self._make_change)

    def render(self, request: Request) -> Pixels:
        asked, sizes = self._asked(request)
        if not (asked or sizes):
            return self.original
        picture = self._shaped(sizes).levels.copy()
        for player in asked:
            picture += self._change(sizes, player)
        return picture.clip(0, 255, out=picture).astype(np.uint8)

    def inspect(self, request: Request) -> Inspection:
        """A player is reached if both pictures have its part."""
        reached = np.array([self._applies(each) for each in self._recipient.players])
        return Inspection(reached, np.zeros_like(reached))

    def extent(self, request: Request) -> Mask:
        """The parts that are asked for, before and after, with their edges. Never a stranger."""
        asked, sizes = self._asked(request)
        parts = _where([*sizes, *(each.part for each in asked)], self._own.labels, self._shaped(sizes).labels)
        return grown(parts, HALO[1] * self._own.unit + 0.5) & ~self._own.strangers

    def factors(self, part: int, request: Request) -> tuple[float, float]:
        """The donor's area over the picture's own, and the same for the picture with all of `request`."""
        resizer = self._recipient.resizer
        return resizer.wanted(part, self._donor), resizer.got(part, self._shaped(self._asked(request)[1]).labels)

    def _asked(self, request: Request) -> tuple[list[Player], Sizes]:
        """The colours and textures, and the sizes."""
        pairs = zip(self._recipient.players, request, strict=True)
        asked = [each for each, amount in pairs if amount and self._applies(each)]
        return [p for p in asked if p.respect != SIZE], tuple(p.part for p in asked if p.respect == SIZE)

    def _applies(self, player: Player) -> bool:
        return player.part in self._own.looks and (player.respect == SIZE or player.part in self._donor.looks)

    def _make_change(self, sizes: Sizes, player: Player) -> Levels:
        part, shaped = player.part, self._shaped(sizes)
        if player.respect == COLOUR:
            return _rounded(_times(shaped.weights[part], self._donor.looks[part].colour - self._own.looks[part].colour))
        core = shaped.cores[part]
        change = self._woven(part) * rgb(core) - shaped.details[part]
        return _rounded(change - _times(core, np.array(cv2.sumElems(change)[:3], np.float32) / max(core.sum(), 1)))


def _where(parts: list[int], before: Labels, after: Labels) -> Mask:
    is_asked = np.zeros(256, np.uint8)
    is_asked[parts] = 1
    return np.logical_or(cv2.LUT(before, is_asked), cv2.LUT(after, is_asked))


def _times(weight: Floats, colour: Floats) -> Floats:
    return np.asarray(cv2.merge([weight * each for each in colour]))


def _rounded(values: Floats) -> Levels:
    return np.rint(values).astype(np.int16)
