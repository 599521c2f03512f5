"""Parts that were taught, and what they propose for a picture."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from counterlens.core.arrays import Floats
from counterlens.core.errors import InputError
from counterlens.core.images.geometry import Box
from counterlens.core.images.picture import Picture
from counterlens.core.networks.catalog import FEATURES
from counterlens.core.parts.doubt import Usual
from counterlens.core.parts.grid import box_in, enlarged, on_grid, reduced, size_of
from counterlens.core.parts.hints import hints_from, patches_of, seen_by_network
from counterlens.core.parts.looks import Looks, blurred
from counterlens.core.parts.part import Part
from counterlens.core.parts.stage import Stage
from counterlens.core.parts.tidying import tidied
from counterlens.core.segments.masks import MaskFile
from counterlens.core.segments.segment_map import Drawn
from counterlens.core.threads import one_thread

SMOOTHING = 0.8


@dataclass(frozen=True)
class Proposal:
    """`mask` has the parts' values as ids, and NOTHING outside the region. The more `doubt`, the less sure it is."""

    mask: MaskFile
    doubt: float

    @property
    def is_doubtful(self) -> bool:
        """The outlines are unsure, the picture is unlike the lessons, or a part that they all had is missing."""
        return self.doubt >= 1


@dataclass(frozen=True, eq=False)
class TaughtParts:
    """The background is the last of the `parts`. `pictures` counts the lessons. Any number of threads may use one."""

    parts: tuple[Part, ...]
    pictures: int
    uses_network: bool
    side: int
    hints: Floats
    stages: tuple[Stage, ...]
    smallest: tuple[float, float]
    usual: Usual

    def check_usable(self) -> None:
        """Raise `InputError` if these parts need the network, and it is not installed."""
        if self.uses_network and not FEATURES.is_ready:
            raise InputError(
                f"These parts were taught with the network {FEATURES.title}, which is not installed here; "
                "run “counterlens networks” once."
            )

    def apply(self, picture: Picture, region: Box | None = None) -> Proposal:
        """The parts in the picture, or in its `region`. Raises `InputError`."""
        self.check_usable()
        box = box_in(picture, region)
        pixels = reduced(picture, box)
        rgb, patches = (
            on_grid(pixels, self.side),
            patches_of(pixels, seen_by_network(pixels) if self.uses_network else None),
        )
        with one_thread():
            guesses = guesses_of(self.stages, Looks.of(rgb, hints_from(patches, self.hints, size_of(rgb))))
            guesses.append(finished(guesses[-1], self.smallest))
        layer = enlarged(guesses[-1], [each.value for each in self.parts], box, picture.size)
        drawn = {each.value: Drawn(each.name, each.colour) for each in self.parts if each.value in layer.areas}
        return Proposal(MaskFile(layer, drawn), self.usual.doubt(rgb, guesses))


def guesses_of(stages: Sequence[Stage], looks: Looks) -> list[Floats]:
    """Each stage improves on the guess of the one before."""
    guesses: list[Floats] = []
    for stage in stages:
        guesses.append(stage(looks.given(guesses[-1] if guesses else None)))
    return guesses


def finished(guess: Floats, smallest: tuple[float, float]) -> Floats:
    return tidied(np.stack([blurred(each, SMOOTHING) for each in guess]), smallest)
