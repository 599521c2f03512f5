"""Variations of a picture by what it borrows from one donor.

A picture is a sum of layers. Colour moves a part's mean and leaves its detail; texture swaps the detail and leaves the
mean; size moves the edges and leaves the detail unstretched. So no player does another's work.
"""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from counterlens.core.arrays import Floats, Pixels
from counterlens.core.attributes.borrowing.records import COLOUR, RESPECTS, SIZE
from counterlens.core.attributes.borrowing.resizing import Resizer, Warp
from counterlens.core.attributes.borrowing.specimen import Specimen, mean_under, tripled
from counterlens.core.attributes.borrowing.texture import woven
from counterlens.core.attributes.variations import Inspection, Request, cache_size

Layer = NDArray[np.int16]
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


class Recipient:
    """The user's picture, with what all its donors have in common."""

    def __init__(self, specimen: Specimen, players: Sequence[Player], seed: int) -> None:
        self.specimen, self.players, self.seed, self.resizer = specimen, players, seed, Resizer(specimen)
        self.more_detail = lru_cache(None)(lambda part: self.weave(specimen, part))

    @cached_property
    def bare(self) -> Floats:
        """Without the detail of any part."""
        return self.specimen.pixels - self.specimen.detail * tripled(sum(self.specimen.cores.values()))  # type: ignore[arg-type]

    def weave(self, source: Specimen, part: int) -> Floats:
        return woven(source, part, np.random.default_rng([self.seed, part]))


class Borrowed:
    """A `Variations`. Any amount but 0 borrows in full."""

    def __init__(self, recipient: Recipient, donor: Specimen) -> None:
        self._recipient, self._own, self._donor = recipient, recipient.specimen, donor
        self.names = tuple(each.name for each in recipient.players)
        self.original = self._own.pixels
        self.present: Floats | None = None
        kept = lru_cache(max(16, cache_size(self.original) // 128))
        self._warp, self._base, self._kept = kept(self._make_warp), kept(self._make_base), kept(self._make_kept)
        self._layer, self._woven = kept(self._make_layer), lru_cache(None)(lambda part: recipient.weave(donor, part))

    def render(self, request: Request) -> Pixels:
        asked = [each for each, amount in zip(self._recipient.players, request, strict=True) if amount]
        if not (asked := list(filter(self._applies, asked))):
            return self.original
        sizes = self._in_order([each.part for each in asked if each.respect == SIZE])
        picture = self._base(sizes).copy()
        for player in asked:
            if player.respect != SIZE:
                picture += self._layer(sizes, player)
        return picture.clip(0, 255, out=picture).astype(np.uint8)

    def inspect(self, request: Request) -> Inspection:
        """A player is reached if both pictures have its part."""
        reached = np.array([self._applies(each) for each in self._recipient.players])
        return Inspection(reached, np.zeros_like(reached))

    def factors(self, part: int, request: Request) -> tuple[float, float]:
        """The donor's area over the picture's own, and the same for the picture with all of `request`."""
        asked = (each for each, amount in zip(self._recipient.players, request, strict=True) if amount)
        sizes = self._in_order([each.part for each in asked if each.respect == SIZE and self._applies(each)])
        resizer = self._recipient.resizer
        return resizer.wanted(part, self._donor), resizer.got(part, self._warp(sizes))

    def _applies(self, player: Player) -> bool:
        return player.part in self._own.colours and (player.respect == SIZE or player.part in self._donor.colours)

    def _in_order(self, parts: list[int]) -> Sizes:
        """Each makes room for the next: what shrinks goes from the inside out, and then what grows from the outside."""
        return tuple(sorted(parts, key=self._turns.__getitem__))

    @cached_property
    def _turns(self) -> dict[int, tuple[bool, int]]:
        resizer = self._recipient.resizer
        grows = {part: resizer.wanted(part, self._donor) > 1 for part in resizer.bodies}
        return {part: (grows[part], -len(body) if grows[part] else len(body)) for part, body in resizer.bodies.items()}

    def _make_warp(self, sizes: Sizes) -> Warp:
        resizer = self._recipient.resizer
        if not sizes:
            return resizer.rest
        return resizer.resized(self._warp(sizes[:-1]), sizes[-1], resizer.wanted(sizes[-1], self._donor))

    def _make_base(self, sizes: Sizes) -> Layer:
        if not sizes:
            return self.original.astype(np.int16)
        bare = self._warp(sizes)(self._recipient.bare, cv2.INTER_CUBIC)
        return _rounded(sum((self._kept(sizes, part)[1] for part in self._own.cores), bare))

    def _make_kept(self, sizes: Sizes, part: int) -> tuple[Floats, Floats]:
        """The part's core, and its own detail there. What is new of the core gets more of the same."""
        old = self._own.cores[part]
        core = self._warp(sizes)(old) if sizes else old
        detail = self._own.detail * tripled(stays := np.minimum(core, old))
        if (gained := core - stays).any():
            detail += self._recipient.more_detail(part) * tripled(gained)
        return core, detail

    def _make_layer(self, sizes: Sizes, player: Player) -> Layer:
        part = player.part
        if player.respect == COLOUR:
            weight, shift = self._own.weights[part], self._donor.colours[part] - self._own.colours[part]
            return _rounded(_times(self._warp(sizes)(weight) if sizes else weight, shift))
        core, own = self._kept(sizes, part)
        if not core.any():
            return _rounded(own)
        change = self._woven(part) * tripled(core) - own
        return _rounded(change - _times(core, mean_under(change, np.ones_like(core)) / core.mean()))


def _times(weight: Floats, colour: Floats) -> Floats:
    return np.asarray(cv2.merge([weight * each for each in colour]))


def _rounded(values: Floats) -> Layer:
    return np.rint(values).astype(np.int16)
