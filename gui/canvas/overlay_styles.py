"""How each segment is marked on the canvas: by lines alone, so that the specimen keeps its colours."""

from collections.abc import Collection
from functools import lru_cache

from counterlens.core.presentation.colours import CYAN, INK, YELLOW, segment_colour
from counterlens.core.presentation.outlines import Band, Style, part_style
from counterlens.core.presentation.viewport import Marks
from counterlens.core.project.document import Document
from counterlens.core.segments.segment_map import SegmentMap

FAINT, FAINTER = 0.3, 0.12
"""The opacity of automatic segments' borders, before and after an answer."""
WHITE = "#ffffff"
SHADOW = tuple(Band(at, at + 1, f"{INK}{alpha:02x}") for at, alpha in ((5, 14), (4, 36), (3, 76), (2, 170)))
"""It falls outwards, which tells an answer's inside from its outside."""
EVIDENCE = Style((*SHADOW, Band(0, 2, CYAN)), CYAN)
CLOSEST = Style((*SHADOW, Band(0, 2, WHITE)), WHITE)
REMOVED = Style((Band(0, 2, INK), Band(0, 2, CYAN, is_dashed=True)))
LOCKED = Style((Band(-4, -2, WHITE), Band(-4, -2, INK, is_dashed=True)))
SELECTED = Style((Band(2, 3, INK), Band(0, 2, YELLOW)), YELLOW)
"""Outside the border, so that a selected part still shows its colour."""
POINTED_AT = Style((Band(2, 3, INK), Band(-2, -1, INK), Band(-1, 2, WHITE)), WHITE)

Pointed = int | tuple[int, ...] | None


@lru_cache(maxsize=1)
def drawn_marks(segments: SegmentMap) -> list[Marks]:
    """The pieces of a part have one outline. A lock's line runs inside it."""
    colours: dict[str, list[int]] = {}
    for each, drawn in segments.drawn.items():
        colours.setdefault(segment_colour(each, drawn.colour), []).append(each)
    parts = tuple((ids, part_style(colour)) for colour, ids in colours.items())
    locks = ((segments.locked, LOCKED),) if segments.locked else ()
    return [Marks(segments.ids, groups) for groups in (parts, locks) if groups]


def answer(document: Document, provisional: tuple[int, ...] | None) -> tuple[Collection[int], Style]:
    if document.what_if:
        return document.what_if.segments, REMOVED
    if provisional is None and (explanation := document.explanation) and document.is_current:
        return explanation.segments, EVIDENCE if explanation.found else CLOSEST
    return provisional or (), CLOSEST
