"""Edits of a segment map. Each gives a new map, and the segments that the user would want selected after it.

Shapes come from `shapes` or `tracing`, at the map's size. An edit raises `InputError` past 10,000 segments.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from counterlens.core.segments.runs import Runs
from counterlens.core.segments.segment_map import Drawn, SegmentMap

ENCLOSED_SHARE = 0.9


class Edit(NamedTuple):
    segments: SegmentMap
    selection: Collection[int] = ()


def paint(segments: SegmentMap, shape: Runs, into: int | None = None) -> Edit:
    """Give every pixel of `shape` to the segment `into`, or to a new one."""
    if into is None:
        into = next(segments.unused_ids())
    segments = describe(segments, [into]).segments
    layer = Runs.filled(segments.size, into).within(shape).over(segments.drawn_layer())
    return Edit(segments.with_drawn(layer, {into: Drawn(), **segments.drawn}), [into])


def outline(segments: SegmentMap, shape: Runs, into: int | None = None) -> Edit:
    """Like `paint`, but drawn segments that `shape` encloses stay: a nucleus survives the outlining of its cell."""
    inside, whole = segments.ids.within(shape).areas, segments.ids.areas
    enclosed = [each for each in segments.drawn if inside.get(each, 0) >= ENCLOSED_SHARE * whole[each]]
    return paint(segments, shape.combine(segments.ids.shape_of(enclosed), np.greater), into)


def erase(segments: SegmentMap, shape: Runs) -> Edit:
    """Give the pixels of `shape` back to the automatic segments."""
    layer = segments.drawn_layer().within(shape.map(np.logical_not))
    return Edit(segments.with_drawn(layer, segments.drawn))


def dissolve(segments: SegmentMap, selection: Collection[int]) -> Edit:
    """Give these segments back to the automatic ones."""
    return erase(segments, segments.ids.shape_of(selection))


def describe(segments: SegmentMap, selection: Collection[int], **changes: Any) -> Edit:
    """Name, colour or lock segments. An automatic one becomes drawn, and so outlasts a new segmentation."""
    described = {each: replace(segments.drawn.get(each, Drawn()), **changes) for each in selection}
    drawn = {**segments.drawn, **described}
    return Edit(segments.with_drawn(segments.ids.within(segments.ids.shape_of(drawn)), drawn), selection)


def merge(segments: SegmentMap, selection: Collection[int]) -> Edit:
    """The largest named segment takes in the others, or else the largest. If any was locked, the whole is."""
    names = segments.names
    keeper = max(sorted(selection), key=lambda each: (each in names, segments.ids.areas[each]))
    merged = paint(segments, segments.ids.shape_of(selection), keeper).segments
    return describe(merged, [keeper], locked=not segments.locked.isdisjoint(selection))


def divide(segments: SegmentMap, pieces: Runs, parents: Mapping[int, Collection[int]]) -> Edit:
    """Make a segment of each of `pieces`, which has NOTHING elsewhere. `parents` says what each was cut from.

    Pieces of one part keep its name.
    """
    names, locked = segments.names, segments.locked
    new_ids = dict(zip(parents, segments.unused_ids(), strict=False))
    drawn = dict(segments.drawn)
    for piece, sources in parents.items():
        is_one_part = len({names.get(each, "").casefold() for each in sources}) == 1
        about = drawn[min(sources)] if is_one_part and min(sources) in names else Drawn()
        drawn[new_ids[piece]] = replace(about, locked=not locked.isdisjoint(sources))
    sources = {source for each in parents.values() for source in each}
    kept = describe(segments, sources).segments
    layer = pieces.renumbered(new_ids).over(kept.drawn_layer())
    return Edit(kept.with_drawn(layer, {**kept.drawn, **drawn}), [*sources, *new_ids.values()])
