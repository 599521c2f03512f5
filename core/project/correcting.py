"""An outline that corrects one part leaves the others as they are."""

import numpy as np

from counterlens.core.project.palette import Palette
from counterlens.core.segments import edits
from counterlens.core.segments.masks import MaskFile
from counterlens.core.segments.named import BACKGROUND, part_key
from counterlens.core.segments.runs import NOTHING, Runs
from counterlens.core.segments.segment_map import SegmentMap

ENCLOSED_SHARE, SAME_OBJECT = 0.6, 0.85


def before_outlining(segments: SegmentMap, shape: Runs, name: str, proposed: MaskFile | None) -> SegmentMap:
    """Proposed parts that `shape` encloses become drawn, so that it spares them. The outline that it redraws goes."""
    drawn = {BACKGROUND, part_key(name), *map(part_key, segments.names.values())}
    proposed = proposed or MaskFile(Runs.filled(segments.size, NOTHING), {})
    inside = proposed.layer.within(shape).areas
    for each, about in proposed.drawn.items():
        area = inside.get(each, 0)
        if (
            part_key(about.name) not in drawn
            and ENCLOSED_SHARE * proposed.layer.areas.get(each, 1) <= area < SAME_OBJECT * shape.area
        ):
            part = proposed.layer.shape_of([each]).combine(shape, np.minimum)
            segments = edits.describe(*edits.paint(segments, part), name=about.name).segments
    covered, own = (
        segments.ids.within(shape).areas,
        [each for each, it in segments.names.items() if part_key(it) == part_key(name)],
    )
    redrawn = [each for each in own if covered.get(each, 0) >= ENCLOSED_SHARE * segments.ids.areas[each]]
    return edits.dissolve(segments, redrawn).segments


def with_inner_parts(segments: SegmentMap, palette: Palette, name: str | None, proposed: MaskFile | None) -> SegmentMap:
    """As if the proposed parts that come before `name` were drawn, so that a click beside them gives the whole."""
    order = list(palette.colours)
    inner = set(order[1 : order.index(name)] if name in order else ()) - set(map(palette.find, segments.names.values()))
    for each, about in proposed.drawn.items() if proposed else ():
        if proposed and palette.find(about.name) in inner:
            segments = edits.paint(segments, proposed.layer.shape_of([each])).segments
    return segments
