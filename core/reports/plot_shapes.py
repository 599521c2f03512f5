"""A plot as strokes, discs and labels, so that both formats draw the same. Units are points, from the top left."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from counterlens.core.presentation.colours import BLUE, INK
from counterlens.core.presentation.plots import Plot

WIDTH, HEIGHT = 160, 152
LEFT, TOP, SIDE = 32, 9, 116
GRID, FAINT = "#dfe2e6", "#5f656d"
TICKS = (0, 0.25, 0.5, 0.75, 1)
LABEL_SIZE, GAP = 7, 4.5

Point = tuple[float, float]
Area = tuple[float, float, float, float]


class Stroke(NamedTuple):
    points: Sequence[Point]
    colour: str
    width: float
    dashed: bool = False


class Disc(NamedTuple):
    centre: Point
    radius: float
    colour: str


class Label(NamedTuple):
    """One line, with the share `anchor` of it before the point `at` on its baseline. It shrinks to fit its `room`."""

    at: Point
    text: str
    size: float
    anchor: float
    colour: str = INK
    upright: bool = False
    room: float = WIDTH


Shape = Stroke | Disc | Label


def shapes(plot: Plot) -> Iterator[Shape]:
    for tick in TICKS:
        yield Stroke([_at(tick, 0), _at(tick, 1)], GRID if tick else FAINT, 0.5)
        yield Stroke([_at(0, tick), _at(1, tick)], GRID if tick else FAINT, 0.5)
        x, y = _at(tick, tick)
        yield Label((x, TOP + SIDE + 10), f"{tick:.0%}", 6.5, 0.5, FAINT)
        yield Label((LEFT - 3, y + 2.3), f"{tick:.0%}", 6.5, 1, FAINT)
    yield Label((LEFT + SIDE / 2, HEIGHT - 6), plot.x_title, 7.5, 0.5, room=SIDE + 18)
    yield Label((8, TOP + SIDE / 2), plot.y_title, 7.5, 0.5, upright=True, room=SIDE + 12)
    yield Stroke([_at(0, 0), _at(1, 1)], FAINT, 0.6, dashed=True)
    if len(plot.line) > 1:
        yield Stroke(list(dict.fromkeys(_at(x, y) for x, y in plot.line)), BLUE, 1.3)
    for dot in plot.dots:
        if dot.interval:
            ends = [_at(dot.x, end) for end in dot.interval]
            yield Stroke(ends, INK, 0.7)
            yield from (Stroke([(x - 2, y), (x + 2, y)], INK, 0.7) for x, y in ends)
        yield Disc(_at(dot.x, dot.y), 2.3, INK)
    yield from _dot_labels(plot)


def _at(x: float, y: float) -> Point:
    return round(LEFT + x * SIDE, 1), round(TOP + (1 - y) * SIDE, 1)


def _dot_labels(plot: Plot) -> Iterator[Label]:
    """Each takes the first place beside its dot that covers the fewest dots, intervals and other labels."""
    taken: list[Area] = []
    for dot in plot.dots:
        (x, bottom), (_, top) = (_at(dot.x, end) for end in dot.interval or (dot.y, dot.y))
        taken.append((x - 2, top - 2, x + 2, bottom + 2))
    for dot in (each for each in plot.dots if each.label):
        x, y = _at(dot.x, dot.y)
        sides = [(0, x + GAP, WIDTH - x - GAP), (1, x - GAP, x - GAP - LEFT)]
        widest = max(room for *_, room in sides)
        width = min(0.6 * LABEL_SIZE * len(dot.label), widest)
        places = {
            (start - anchor * width, y + step - LABEL_SIZE, start + (1 - anchor) * width, y + step): Label(
                (start, y + step), dot.label, LABEL_SIZE, anchor, room=room
            )
            for step in (9, 2.5, -2, 17, -12, 25, -20)
            for anchor, start, room in sides
            if room >= width and LABEL_SIZE <= y + step < TOP + SIDE - 1
        }
        taken.append(min(places, key=lambda area: sum(_overlap(area, other) for other in taken)))
        yield places[taken[-1]]


def _overlap(a: Area, b: Area) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
