"""Between a picture's segments and the marks that teach, or that were proposed."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from counterlens.core.images.geometry import Box
from counterlens.core.segments.edits import Edit, dissolve
from counterlens.core.segments.masks import MaskFile
from counterlens.core.segments.named import BACKGROUND, join_named, part_key
from counterlens.core.segments.runs import NOTHING
from counterlens.core.segments.segment_map import Drawn, SegmentMap

LARGE_PICTURE, TINY_SHARE = 1_000_000, 0.003


def marks_of(segments: SegmentMap) -> MaskFile:
    """Its named segments."""
    return only(MaskFile(segments.drawn_layer(), segments.drawn), bool)


def only(marks: MaskFile, is_wanted: Callable[[str], object]) -> MaskFile:
    drawn = {each: about for each, about in marks.drawn.items() if is_wanted(about.name)}
    return MaskFile(marks.layer.renumbered(dict.fromkeys(marks.layer.areas.keys() - drawn.keys(), NOTHING)), drawn)


def accepted(segments: SegmentMap, shown: MaskFile) -> Edit:
    """The `shown` parts, which hold the marks too, in place of the named segments, and beneath the other drawn ones."""
    segments = dissolve(segments, segments.names).segments
    new_ids = dict(zip(shown.drawn, segments.unused_ids(), strict=False))
    drawn = {new_ids[each]: about for each, about in shown.drawn.items()} | dict(segments.drawn)
    return join_named(segments.with_drawn(segments.drawn_layer().over(shown.layer.renumbered(new_ids)), drawn))


def unnamed_values(segments: SegmentMap) -> set[int]:
    """Only a label map covers the whole picture with drawn segments that have no names."""
    return set() if segments.ids.areas.keys() - segments.drawn.keys() else segments.drawn.keys() - segments.names.keys()


def with_names(segments: SegmentMap, values: Mapping[int, str]) -> SegmentMap:
    """A label map's values as they were named before. Its 0 is the background."""
    names = {0: BACKGROUND, **values}
    named = {each: replace(segments.drawn[each], name=names[each]) for each in unnamed_values(segments) & names.keys()}
    return replace(segments, drawn={**segments.drawn, **named}) if named else segments


def renamed(drawn: Mapping[int, Drawn], name: str, new: str) -> dict[int, Drawn]:
    return {each: replace(it, name=new) if part_key(it.name) == part_key(name) else it for each, it in drawn.items()}


def are_tiny(marks: MaskFile, region: Box | None) -> bool:
    """Whether the parts would be lost on the grid on which they are learnt."""
    area = sum(marks.layer.areas.get(each, 0) for each, it in marks.drawn.items() if part_key(it.name) != BACKGROUND)
    whole = (region or Box.around(marks.layer.size)).area
    return whole > LARGE_PICTURE and 0 < area < TINY_SHARE * whole
