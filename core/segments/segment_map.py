"""Which segment each pixel of a picture belongs to."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from counterlens.core.errors import InputError
from counterlens.core.images.geometry import Size
from counterlens.core.names import plain_name
from counterlens.core.segments.runs import NOTHING, Runs

MAX_SEGMENTS = 10_000


@dataclass(frozen=True)
class Drawn:
    """What the user has said about a segment. With no `colour`, views choose one from the id."""

    name: str = ""
    colour: str = ""
    locked: bool = False


@dataclass(frozen=True, eq=False)
class SegmentMap:
    """`ids` gives every pixel exactly one segment.

    `drawn` lists the segments that the user drew, imported, named or locked. All others are the visible parts of
    `automatic`, which goes on beneath the drawn ones, under other ids, so that the eraser can bring it back.
    `origin` and `seconds` say how that was made.
    """

    ids: Runs
    automatic: Runs
    drawn: Mapping[int, Drawn] = field(default_factory=dict)
    origin: str = ""
    seconds: float = 0.0

    def __post_init__(self) -> None:
        if len(self.ids.areas) > MAX_SEGMENTS:
            raise InputError(f"That would make {len(self.ids.areas):,} segments; the limit is {MAX_SEGMENTS:,}.")

    @property
    def size(self) -> Size:
        return self.ids.size

    @property
    def names(self) -> dict[int, str]:
        return {each: drawn.name for each, drawn in self.drawn.items() if drawn.name}

    @property
    def locked(self) -> frozenset[int]:
        return frozenset(each for each, drawn in self.drawn.items() if drawn.locked)

    def find(self, text: str) -> frozenset[int]:
        """The segments with this name in any letter case, or else with this id."""
        wanted = plain_name(text).casefold()
        named = [each for each, name in self.names.items() if plain_name(name).casefold() == wanted]
        if found := frozenset(named or [each for each in self.ids.areas if str(each) == wanted]):
            return found
        names = ", ".join(list(dict.fromkeys(self.names.values()))[:20])
        raise InputError(f"There is no segment “{text}”; " + (f"the names are {names}." if names else "give an id."))

    def unused_ids(self) -> Iterator[int]:
        return (each for each in range(1, NOTHING) if each not in self.drawn and each not in self.automatic.areas)

    def with_drawn(self, layer: Runs, drawn: Mapping[int, Drawn]) -> "SegmentMap":
        """The same automatic segments under a new drawn `layer`. They give way to it in their ids too."""
        drawn = {each: about for each, about in drawn.items() if each in layer.areas}
        free = (each for each in itertools.count(1) if each not in drawn and each not in self.automatic.areas)
        clashes = dict(zip(sorted(drawn.keys() & self.automatic.areas.keys()), free, strict=False))
        automatic = self.automatic.renumbered(clashes) if clashes else self.automatic
        return replace(self, ids=layer.over(automatic), automatic=automatic, drawn=drawn)

    def drawn_layer(self) -> Runs:
        """The drawn segments, with NOTHING between them."""
        return self.ids.renumbered({each: NOTHING for each in self.ids.areas if each not in self.drawn})

    def over(self, fresh: "SegmentMap") -> "SegmentMap":
        """This map's drawn segments over the automatic ones of `fresh`."""
        return fresh.with_drawn(self.drawn_layer(), self.drawn)


def segment_name(names: Mapping[int, str], segment_id: int) -> str:
    return names.get(segment_id) or f"Segment {segment_id}"
