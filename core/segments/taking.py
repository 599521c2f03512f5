"""An outline as a segment, which later clicks may still amend."""

from dataclasses import dataclass, replace

import numpy as np

from counterlens.core.errors import InputError
from counterlens.core.segments import edits
from counterlens.core.segments.objects import Outline
from counterlens.core.segments.runs import Runs
from counterlens.core.segments.segment_map import Drawn, SegmentMap
from counterlens.core.segments.shapes import Point

SPARED_SHARE = 0.6
"""Less than other tools need: the edge of a thin cell often cuts across its nucleus."""
SLIVER_SHARE = 0.15


@dataclass(frozen=True, eq=False)
class Taken:
    """`base` is the map without it, so that an amended outline gives back what it no longer covers."""

    base: SegmentMap
    segment: int
    outline: Outline
    clicked: int | None = None

    @classmethod
    def new(cls, segments: SegmentMap, outline: Outline, point: Point | None = None) -> "Taken":
        """A click on an object that is outlined already takes that segment again, and makes no sliver around it."""
        clicked = segments.ids.at(*point) if point else None
        if clicked is not None and clicked in segments.drawn:
            enclosed = _covered(segments, outline.shape, edits.ENCLOSED_SHARE)
            rest = outline.shape.combine(segments.ids.shape_of(enclosed), np.greater)
            if clicked in enclosed and rest.area < SLIVER_SHARE * outline.shape.area:
                return cls(edits.dissolve(segments, [clicked]).segments, clicked, outline)
        return cls(segments, next(segments.unused_ids()), outline, clicked)

    def edit(self, present: SegmentMap, name: str | None = None) -> edits.Edit:
        """All segments stay named, coloured and locked as in `present`. Raises `InputError` if nothing is left."""
        base, shape = self.base, self.outline.shape
        spared = base.ids.shape_of(_covered(base, shape, SPARED_SHARE) - {self.clicked})
        made = edits.outline(base, shape.combine(spared, np.maximum), self.segment).segments
        if self.segment not in made.drawn:
            raise InputError("That leaves nothing to outline; click another spot, drag a box, or use the lasso.")
        drawn = {each: present.drawn.get(each, about) for each, about in made.drawn.items()}
        if name:
            drawn[self.segment] = Drawn(name, locked=drawn[self.segment].locked)
        return edits.Edit(replace(made, drawn=drawn), [self.segment])


def _covered(segments: SegmentMap, shape: Runs, share: float) -> set[int]:
    inside = segments.ids.within(shape).areas
    return {each for each in segments.drawn if inside.get(each, 0) >= share * segments.ids.areas[each]}
