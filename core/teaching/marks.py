"""Between a picture's segments and the marks that teach, or that were proposed."""

from collections.abc import Callable

from counterlens.core.segments.edits import Edit
from counterlens.core.segments.masks import MaskFile
from counterlens.core.segments.named import divide_named, join_named
from counterlens.core.segments.runs import NOTHING
from counterlens.core.segments.segment_map import SegmentMap


def marks_of(segments: SegmentMap) -> MaskFile:
    """Its named segments."""
    return only(MaskFile(segments.drawn_layer(), segments.drawn), bool)


def only(marks: MaskFile, is_wanted: Callable[[str], object]) -> MaskFile:
    drawn = {each: about for each, about in marks.drawn.items() if is_wanted(about.name)}
    return MaskFile(marks.layer.renumbered(dict.fromkeys(marks.layer.areas.keys() - drawn.keys(), NOTHING)), drawn)


def with_proposal(segments: SegmentMap, proposed: MaskFile, *, divided: bool) -> Edit:
    """The proposed parts beneath whatever is drawn, which joins the part of its name."""
    new_ids = dict(zip(proposed.drawn, segments.unused_ids(), strict=False))
    drawn = {new_ids[each]: about for each, about in proposed.drawn.items()} | dict(segments.drawn)
    layer = segments.drawn_layer().over(proposed.layer.renumbered(new_ids))
    whole = join_named(segments.with_drawn(layer, drawn))
    return divide_named(whole.segments) if divided else whole
