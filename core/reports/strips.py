"""Print is a pile of strips, and a page ends between two of them. Units are points, from the top left."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from counterlens.core.arrays import Pixels
from counterlens.core.reports.plot_shapes import Disc, Point, Stroke
from counterlens.core.reports.typesetting import Line, Text

INK, FAINT, WARNING, RULE, SHADE = "#1c1e21", "#5f656d", "#a84300", "#dfe2e6", "#f4f5f7"
LEADING, BASELINE = 1.4, 1.05
UNBROKEN_LINES = 10


class Words(NamedTuple):
    """`at` is the start of the baseline. An `upright` line reads from there upwards."""

    at: Point
    line: Line
    size: float
    colour: str
    upright: bool = False


class Patch(NamedTuple):
    at: Point
    size: Point
    fill: str | Pixels


class Moved(NamedTuple):
    by: Point
    marks: Sequence["Mark"]
    scale: float = 1


Mark = Words | Patch | Moved | Stroke | Disc


@dataclass(frozen=True)
class Strip:
    """One that `holds` the next stays on its page if it can. Where it starts a page, its `header` comes first."""

    height: float
    marks: Sequence[Mark] = ()
    holds: bool = False
    header: "Strip | None" = None


def written(text: Text, width: float, size: float, colour: str = INK, *, centred: bool = False) -> list[Strip]:
    """A strip for each line."""
    lines = list(text.lines(width / size))
    strips = []
    for line in lines:
        share = 0.5 if centred else line.leftwards and len(lines) > 1
        strips.append(
            Strip(LEADING * size, [Words((share * (width - line.width * size), BASELINE * size), line, size, colour)])
        )
    return strips


def piled(strips: Iterable[Strip]) -> Strip:
    height, marks = 0.0, []
    for strip in strips:
        marks.append(Moved((0, height), strip.marks))
        height += strip.height
    return Strip(height, marks)


def side_by_side(lefts: Sequence[float], columns: Sequence[Sequence[Strip]], anchor: float = 0) -> list[Strip]:
    """Long columns of lines come in slices, so that a page may end within them.

    Short ones have the share `anchor` of their spare room above them.
    """
    starts = range(0, max(1, *map(len, columns)), UNBROKEN_LINES)
    slices = []
    for start in starts:
        piles = [piled(column[start : start + UNBROKEN_LINES]) for column in columns]
        height, share = max(pile.height for pile in piles), anchor * (len(starts) == 1)
        marks = [Moved((x, share * (height - pile.height)), pile.marks) for x, pile in zip(lefts, piles, strict=True)]
        slices.append(Strip(height, marks))
    return slices


def held(strips: Iterable[Strip]) -> list[Strip]:
    return [replace(strip, holds=True) for strip in strips]


def paged(strips: Iterable[Strip], height: float) -> Iterator[Strip]:
    page: list[Strip] = []
    room = height
    for group in _groups(strips, height):
        if page and _height(group) > room:
            yield piled(page)
            page, room = [], height
        while group and not page and not group[0].marks:
            del group[0]
        if group and not page and group[0].header:
            group.insert(0, group[0].header)
        page += group
        room -= _height(group)
    if page:
        yield piled(page)


def _groups(strips: Iterable[Strip], height: float) -> Iterator[list[Strip]]:
    """What must share a page."""
    group: list[Strip] = []
    room = height
    for strip in strips:
        if group and (not group[-1].holds or strip.height > room):
            yield group
            group = []
        if not group:
            room = height - (strip.header.height if strip.header else 0)
        group.append(strip)
        room -= strip.height
    yield group


def _height(strips: Iterable[Strip]) -> float:
    return sum(strip.height for strip in strips)
