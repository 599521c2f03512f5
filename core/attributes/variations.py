"""The seam between an attribute table and the two ways of changing a picture: a generator, and photo edits."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from counterlens.core.arrays import Floats, Mask, Pixels
from counterlens.core.attributes.packs.manifest import find_attribute
from counterlens.core.attributes.settings import SIGNS, AttributeChange
from counterlens.core.errors import InputError

Request = tuple[float, ...]
"""For each attribute, how far up or down it should go, from −1 to 1. 0 leaves it alone."""

CACHE_BYTES = 256 * 2**20


@dataclass(frozen=True, eq=False)
class Inspection:
    """What became of a request, per attribute. `logits` are the attribute classifier's, where there is one."""

    reached: Mask
    moved: Mask
    logits: Floats | None = None
    declared: Mask | None = None
    """Which attributes the pack allows to follow the request."""
    out_of_range: bool = False


class Variations(Protocol):
    """One picture and all its changed versions, at the model's input size. `present` has its attributes' logits."""

    names: tuple[str, ...]
    original: Pixels
    present: Floats | None

    def render(self, request: Request) -> Pixels:
        """A pure function. A request for nothing new gives `original`."""

    def inspect(self, request: Request) -> Inspection: ...


def request_for(changes: Sequence[AttributeChange], variations: Variations) -> Request:
    amounts = np.zeros(len(variations.names))
    for index, change in by_attribute(changes, variations.names).items():
        amounts[index] = SIGNS[change.direction] * (change.strength if variations.present is None else 1)
    return tuple(amounts.tolist())


def by_attribute(changes: Sequence[AttributeChange], names: Sequence[str]) -> dict[int, AttributeChange]:
    """Each change under its attribute's place in `names`. Raises `InputError`."""
    found: dict[int, AttributeChange] = {}
    for change in changes:
        index = find_attribute(change.name, names)
        if index in found:
            raise InputError(f"“{names[index]}” is asked to change twice; give it one direction.")
        found[index] = change
    return found


def cache_size(*pictures: Pixels) -> int:
    """How many renderings of such pictures may be kept."""
    return max(4, CACHE_BYTES // sum(each.nbytes for each in pictures))
