"""Colours that stay apart for colour-blind readers, from Okabe and Ito's palette."""

from counterlens.core.parts.part import COLOUR
from counterlens.core.results.result import ShareRow
from counterlens.core.segments.named import COLOURS

BLUE, ORANGE, GREEN, PURPLE = "#0072b2", "#e69f00", "#009e73", "#cc79a7"
SKY, YELLOW, GREY = "#56b4e9", "#f0e442", "#8b9097"

INK = "#1c1c1c"
CYAN = "#00e0ff"
"""Marks evidence. It is rare in photos and stains, so it stands out."""

TRACES = (BLUE, ORANGE, GREEN, PURPLE)
"""For the first class, its rival, and any others, in every chart."""


def segment_colour(segment_id: int, chosen: str) -> str:
    """The colour that the user chose for a drawn segment, if it is one, or else one of ours.

    The usual values of a label map, 0, 128 and 255, get different ones.
    """
    return (
        chosen
        if COLOUR.fullmatch(chosen)
        else COLOURS[(segment_id + segment_id // 8 + segment_id // 64) % len(COLOURS)]
    )


def cell_colour(is_right: bool, strength: float) -> str:
    """A confusion matrix's cell: blue for right and orange for wrong, and always light enough for dark text."""
    share = 0.15 + 0.65 * strength
    return "#" + bytes(round(255 + share * (v - 255)) for v in bytes.fromhex((SKY if is_right else ORANGE)[1:])).hex()


def bar_colour(row: ShareRow) -> str:
    """Blue lowers the score, and orange raises it."""
    return GREY if row.is_total else BLUE if row.bar and row.bar[1] < 0 else ORANGE
