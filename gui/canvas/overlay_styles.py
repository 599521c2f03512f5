"""How each segment is marked on the canvas."""

from collections.abc import Iterable, Iterator

from counterlens.core.presentation.colours import CYAN, YELLOW, segment_colour
from counterlens.core.presentation.marking import EVIDENCE
from counterlens.core.presentation.viewport import CLEAR, Style
from counterlens.core.project.document import Document

OUTLINED = Style(CLEAR, "#ffffff90", "#00000060")
LOCKED = Style("#30303070", "#ffffff50", "#00000060")
CLOSEST = Style("#ffffff50", "#ffffff", "#ffffff")
SELECTED = Style(f"{YELLOW}40", YELLOW, YELLOW)
HOVERED = Style(f"{YELLOW}70", YELLOW, YELLOW)
REMOVED = Style(CLEAR, CYAN, CYAN)

Pointed = int | tuple[int, ...] | None
Styles = Iterator[tuple[Iterable[int], Style]]


def drawn_styles(document: Document) -> Styles:
    for segment_id, drawn in document.segments.drawn.items() if document.segments else ():
        colour = segment_colour(segment_id, drawn.colour)
        yield (segment_id,), LOCKED if drawn.locked else Style(f"{colour}40", colour, colour)


def marked_styles(document: Document, provisional: tuple[int, ...] | None, hovered: Pointed) -> Styles:
    """Later ones win. Selected evidence keeps its tint, inside the selection's outline."""
    explanation, selection = document.explanation, document.selection
    yield selection, SELECTED
    drawn = document.segments.drawn if document.segments else {}
    for each in selection.intersection(drawn):
        if drawn[each].name:  # Its tint says which part it is.
            yield (each,), SELECTED._replace(inside=f"{segment_colour(each, drawn[each].colour)}40")
    if provisional is not None:
        yield provisional, CLOSEST
    elif explanation and document.is_current and not document.what_if:
        style = EVIDENCE if explanation.found else CLOSEST
        yield explanation.segments, style
        yield selection.intersection(explanation.segments), SELECTED._replace(inside=style.inside)
    if hovered is not None:
        yield (hovered,) if isinstance(hovered, int) else hovered, HOVERED
    if document.what_if:
        yield document.what_if.segments, REMOVED
