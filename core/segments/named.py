"""Segments that share a name, in any letter case, make one part."""

import zlib
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

import numpy as np

from counterlens.core.arrays import Floats, Ids, Indices
from counterlens.core.names import plain_name
from counterlens.core.segments.edits import Edit
from counterlens.core.segments.runs import NOTHING, Runs
from counterlens.core.segments.segment_map import SegmentMap

COLOURS = ("#e69f00", "#009e73", "#cc79a7", "#0072b2", "#d55e00", "#56b4e9", "#882255", "#999933")
"""Mostly Okabe and Ito's, which stay apart for colour-blind readers."""
BACKGROUND, GREY = "background", "#8b9097"
SLIVER_SHARE = 0.25
"""Of a usual piece. Where a part's edge nearly follows an automatic one, thinner pieces arise that nobody means."""


@lru_cache(maxsize=4096)
def part_key(name: str) -> str:
    return plain_name(name).casefold()


def part_colour(name: str) -> str:
    """For a name that has no colour of its own: the same wherever it is shown."""
    key = part_key(name)
    return GREY if key == BACKGROUND else COLOURS[zlib.adler32(key.encode()) % len(COLOURS)]


def by_part(names: Mapping[int, str]) -> dict[str, list[int]]:
    """The segments of each part, under the first spelling of its name."""
    spellings: dict[str, str] = {}
    parts: dict[str, list[int]] = {}
    for each, name in names.items():
        parts.setdefault(spellings.setdefault(part_key(name), name), []).append(each)
    return parts


def join_named(segments: SegmentMap) -> Edit:
    """Make one segment of each part. If any of its segments was locked, the whole is."""
    new_ids, drawn, locked = dict[int, int](), dict(segments.drawn), segments.locked
    for members in by_part(segments.names).values():
        new_ids |= dict.fromkeys(members, keeper := min(members))
        drawn[keeper] = replace(drawn[keeper], locked=not locked.isdisjoint(members))
    return Edit(segments.with_drawn(segments.drawn_layer().renumbered(new_ids), drawn))


def divide_named(segments: SegmentMap) -> Edit:
    """Cut each named segment along the automatic ones beneath it. The pieces keep its name, colour and lock."""
    if not (names := segments.names):
        return Edit(segments)
    named = segments.ids.within(segments.ids.shape_of(names))
    owners = np.empty(0, np.intp)

    def number_pairs(own: Ids, automatic: Ids) -> Indices:
        nonlocal owners
        pairs, numbers = np.unique(own.astype(np.int64) << 16 | automatic * (own != NOTHING), return_inverse=True)
        owners = pairs >> 16
        return numbers

    pieces = named.combine(segments.automatic, number_pairs)
    areas, centres = _areas_and_centres(pieces, len(owners))
    new_ids, drawn, unused = dict.fromkeys(range(len(owners)), NOTHING), dict(segments.drawn), segments.unused_ids()
    for owner in names:
        own = np.flatnonzero((owners == owner) & (areas > 0))
        own = own[np.argsort(-areas[own], kind="stable")]
        kept = own[areas[own] >= SLIVER_SHARE * np.average(areas[own], weights=areas[own])]
        ids = [owner, *(next(unused) for _ in kept[1:])]
        drawn |= dict.fromkeys(ids, drawn[owner])
        nearest = np.linalg.norm(centres[own, None] - centres[kept], axis=2).argmin(axis=1)
        new_ids |= {int(piece): ids[at] for piece, at in zip(own, nearest, strict=True)}
    return Edit(segments.with_drawn(pieces.renumbered(new_ids).over(segments.drawn_layer()), drawn))


def _areas_and_centres(pieces: Runs, count: int) -> tuple[Indices, Floats]:
    rows, columns = np.divmod(pieces.starts + pieces.lengths // 2, pieces.size.width)
    areas, *sums = (np.bincount(pieces.values, pieces.lengths * each, count) for each in (1, rows, columns))
    return areas, np.stack(sums, axis=1) / np.maximum(areas, 1)[:, None]
