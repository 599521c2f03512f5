"""What a report is made of. Blocks hold plain text, which each format escapes as it writes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from counterlens.core.arrays import Pixels
from counterlens.core.presentation.plots import Plot
from counterlens.core.results.phrases import Sentence

Tone = Literal["plain", "lead", "faint", "warning"]


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    """One that `introduces` the next block stays on its page."""

    pieces: Sentence
    tone: Tone = "plain"
    introduces: bool = False


@dataclass(frozen=True, eq=False)
class Cell:
    """A table's cell with a background colour, or a small picture that `text` describes.

    `bars` stand in for the text: each a start and a length, as shares of the width, and a colour. An `interval` is
    drawn over them. A `warning` has its text in the warning colour.
    """

    text: str
    colour: str = ""
    picture: Pixels | None = None
    bars: Sequence[tuple[float, float, str]] = ()
    interval: tuple[float, float] | None = None
    bold: bool = False
    warning: bool = False


@dataclass(frozen=True)
class Table:
    """Columns from `numbers_from` on are centred. With no `header`, it is a list of names and values."""

    header: Sequence[str]
    rows: Sequence[Sequence[str | Cell]]
    numbers_from: int | None = None


@dataclass(frozen=True, eq=False)
class Figure:
    picture: Pixels
    caption: Sequence[str]


@dataclass(frozen=True)
class Gallery:
    figures: Sequence[Figure]
    columns: int
    introduces: bool = False


@dataclass(frozen=True)
class Plots:
    """Side by side, three to a row."""

    plots: Sequence[Plot]


@dataclass(frozen=True)
class Signature:
    """Lines to write on, side by side: each a title, and any text that already stands on it."""

    lines: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class FirstPage:
    """In print, its `blocks` share one page with the report's title, and nothing else does."""

    blocks: Sequence["Block"]


Block = Heading | Paragraph | Table | Gallery | Plots | Signature | FirstPage


@dataclass(frozen=True)
class Report:
    title: str
    subtitle: str
    blocks: Sequence[Block]
