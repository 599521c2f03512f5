"""A picture's segments from taught parts."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import compress

from counterlens.core.errors import InputError
from counterlens.core.images.geometry import Box
from counterlens.core.images.picture import Picture
from counterlens.core.models.profile import ModelView, Profile
from counterlens.core.parts.lessons import Lesson
from counterlens.core.parts.part import BACKGROUND
from counterlens.core.parts.taught import TaughtParts
from counterlens.core.segments.automatic import Segmentation, segment
from counterlens.core.segments.masks import MaskFile
from counterlens.core.segments.named import divide_named, join_named, part_key
from counterlens.core.segments.runs import NOTHING
from counterlens.core.segments.scene import Scene, with_own_segments
from counterlens.core.segments.segment_map import Drawn, SegmentMap


@dataclass(frozen=True)
class Outlines:
    """Where the taught `parts` lie in one picture."""

    parts: TaughtParts
    mask: MaskFile
    is_doubtful: bool

    @classmethod
    def of(cls, parts: TaughtParts, picture: Picture, crop: Box | None, own: MaskFile | None = None) -> "Outlines":
        """What the picture's `own` mask names wins. The taught parts complete its scribbles, and add what it lacks."""
        proposal = parts.apply(picture, crop)
        if not (own and (named := {each: about for each, about in own.drawn.items() if about.name})):
            return cls(parts, proposal.mask, proposal.is_doubtful)
        layer = own.layer.within(own.layer.shape_of(named))
        marks = Lesson.of(picture, MaskFile(layer, named), crop)
        outlined = {BACKGROUND, *(each.key for each in compress(marks.parts, marks.outlined))}
        free = (each for each in range(NOTHING) if each not in named)
        ids = {each.key: next(free) for each in parts.parts}
        ids.setdefault(BACKGROUND, next(free))
        drawn = {ids[BACKGROUND]: Drawn(BACKGROUND)} | {ids[p.key]: Drawn(p.name, p.colour) for p in parts.parts}
        new_ids = {each.value: ids[BACKGROUND if each.key in outlined else each.key] for each in parts.parts}
        is_whole = NOTHING not in layer.areas or outlined >= ids.keys()
        mask = MaskFile(layer.over(proposal.mask.layer.renumbered(new_ids)), named | drawn)
        return cls(parts, mask, proposal.is_doubtful and not is_whole)

    def subject(self) -> list[str]:
        """The names of the parts found, less the background. Raises `InputError` if there are none."""
        found = (about.name for each, about in self.mask.drawn.items() if each in self.mask.layer.areas)
        if names := [name for name in found if part_key(name) != BACKGROUND]:
            return names
        raise InputError("The taught parts find only background in this picture.")

    def segments(self, view: ModelView, how: Segmentation, locked: Iterable[str], *, whole: bool) -> SegmentMap:
        """A part that is locked need not be in every picture."""
        segments = self.mask.over(segment(view, how))
        absent = {each.key for each in self.parts.parts} - set(map(part_key, segments.names.values()))
        segments = (join_named if whole else divide_named)(segments).segments
        return with_own_segments(segments, None, (each for each in locked if part_key(each) not in absent))


def make_taught_scene(
    picture: Picture,
    profile: Profile,
    parts: TaughtParts,
    segmentation: Segmentation | None = None,
    *,
    whole: bool = False,
    locked: Iterable[str] = (),
    crop: Box | None = None,
) -> Scene:
    """Like `make_scene`, with each part cut along the automatic segments, unless it is to stay `whole`."""
    view, outlines = profile.view(picture, crop), Outlines.of(parts, picture, crop)
    segments = outlines.segments(view, segmentation or Segmentation(), locked, whole=whole)
    return replace(Scene.of(view, segments), doubtful=outlines.is_doubtful)
