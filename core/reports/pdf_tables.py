"""A table in print: the size of its type, the widths of its columns, and its rows as strips."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from counterlens.core.arrays import Pixels
from counterlens.core.reports.blocks import Cell, Table
from counterlens.core.reports.plot_shapes import Stroke
from counterlens.core.reports.strips import (
    BASELINE,
    INK,
    LEADING,
    RULE,
    SHADE,
    WARNING,
    Mark,
    Moved,
    Patch,
    Strip,
    Words,
    held,
    piled,
    side_by_side,
    written,
)
from counterlens.core.reports.typesetting import Text
from counterlens.core.tasks import check_cancelled

PADDING, ABOVE, PICTURE, BAR_WIDTH, BAR_HEIGHT = 3.5, 2.5, 36, 110, 9
LONGEST_WORD = 14
"""In multiples of the type's size. A longer one, such as a checksum, may break before the whole table shrinks."""
UPRIGHT_LENGTH, TALLEST_HEADER, TALLEST_UNBROKEN = 13, 200, 330


class Look(NamedTuple):
    """With an `upright` header, the titles of the columns of numbers read upwards."""

    size: float
    upright: bool


LOOKS = (Look(8.5, False), Look(7.5, False), Look(8, True), Look(7, True), Look(6.5, True))


def fitted(pixels: Pixels, side: float) -> tuple[float, float]:
    height, width = pixels.shape[:2]
    scale = side / max(height / 2.1, width)  # A pair, one above the other, still fills its column.
    return width * scale, height * scale


class PrintedTable:
    def __init__(self, table: Table) -> None:
        self._text = cache(lambda text, bold: Text([text], bold))
        self._header = [Cell(each, SHADE, bold=True) for each in table.header]
        self._rows = [[Cell(cell) if isinstance(cell, str) else cell for cell in row] for row in table.rows]
        self._count = len(self._header or next(iter(self._rows), ()))
        self._first_number = self._count if table.numbers_from is None else table.numbers_from

    def strips(self, width: float) -> Iterator[Strip]:
        if self._count:
            yield from self._strips(range(self._count), width)

    def _strips(self, columns: Sequence[int], width: float) -> Iterator[Strip]:
        for look in LOOKS:
            least, whole, most = zip(*(self._needs(x, look) for x in columns), strict=True)
            if sum(least) <= width:
                break
        if sum(least) > width and len(columns) > 8:  # It goes on in a second table, which repeats the first column.
            half = (len(columns) + 1) // 2
            yield from self._strips(columns[:half], width)
            yield from self._strips([columns[0], *columns[half:]], width)
            return
        widths = [0.0] * len(columns)
        for wishes in (least, whole, most):
            widths = _topped_up(widths, wishes, width)
        placed = {x: each * width / sum(widths) for x, each in zip(columns, widths, strict=True)}
        top = self._row(self._header, placed, look) if self._header else []
        header = piled(top) if 0 < sum(each.height for each in top) < TALLEST_HEADER else None
        flat = look._replace(upright=False)
        body = [replace(strip, header=header) for row in self._rows for strip in self._row(row, placed, flat)]
        is_short = sum(strip.height for strip in body) < TALLEST_UNBROKEN
        yield from held([Strip(4), *top, *body[: None if is_short else 2]])
        yield from () if is_short else (*body[2:-1], *held(body[2:][-1:]))
        yield Strip(8)

    def _needs(self, x: int, look: Look) -> tuple[float, float, float]:
        """The widths at which a column keeps its usual words whole, all of its words, and all of its lines."""
        check_cancelled()
        cells = [row[x] for row in self._rows]
        texts = [self._text(cell.text, cell.bold) for cell in cells if cell.picture is None and not cell.bars]
        drawn: float = max(
            (BAR_WIDTH if cell.bars else PICTURE * (cell.picture is not None) for cell in cells), default=0
        )
        if self._header:
            title = self._text(self._header[x].text, True)
            if look.upright and x >= self._first_number:
                drawn = max(drawn, LEADING * len(list(title.lines(_upright_length(title)))) * look.size - PADDING)
            else:
                texts.append(title)
        word = max((each.widest_word for each in texts), default=0) * look.size
        line = max((each.width for each in texts), default=0) * look.size
        wordy = min(line / 3, 8 * look.size)  # One word to a line would be hard to read.
        least = max(min(word, LONGEST_WORD * look.size), wordy, min(drawn, BAR_WIDTH / 2))
        return least + 2 * PADDING, max(least, word, drawn) + 2 * PADDING, max(line, drawn) + 2 * PADDING

    def _row(self, row: Sequence[Cell], widths: dict[int, float], look: Look) -> list[Strip]:
        check_cancelled()
        *lefts, right = accumulate(widths.values(), initial=0.0)
        columns = [
            self._cell(row[x], width - 2 * PADDING, look, x >= self._first_number) for x, width in widths.items()
        ]
        slices = side_by_side([left + PADDING for left in lefts], columns, 1 if row is self._header else 0.5)
        strips = []
        for at, each in enumerate(slices):
            above, is_last = ABOVE * (at == 0), at == len(slices) - 1
            height = above + each.height + ABOVE * is_last
            marks: list[Mark] = [
                Patch((left, 0), (width, height), row[x].colour)
                for left, (x, width) in zip(lefts, widths.items(), strict=True)
                if row[x].colour
            ]
            rule = [Stroke([(0, height - 0.25), (right, height - 0.25)], RULE, 0.5)] * is_last
            strips.append(Strip(height, [*marks, Moved((0, above), each.marks), *rule]))
        return strips

    def _cell(self, cell: Cell, width: float, look: Look, is_number: bool) -> list[Strip]:
        if cell.bars:
            return [_bars(cell, width)]
        if cell.picture is not None:
            size = fitted(cell.picture, min(PICTURE, width))
            return [Strip(size[1], [Patch(((width - size[0]) / 2, 0), size, cell.picture)])]
        text = self._text(cell.text, cell.bold)
        if look.upright and is_number:
            return [_upright(text, width, look.size)]
        return written(text, max(width, look.size), look.size, WARNING if cell.warning else INK, centred=is_number)


def _topped_up(widths: Sequence[float], wishes: Sequence[float], total: float) -> list[float]:
    """Shares out what is left of `total` evenly, but gives no column more than it wishes."""
    result, spare = list(widths), total - sum(widths)
    for done, x in enumerate(sorted(range(len(widths)), key=lambda x: wishes[x] - widths[x])):
        gift = max(0, min(wishes[x] - widths[x], spare / (len(widths) - done)))
        result[x] += gift
        spare -= gift
    return result


def _upright_length(text: Text) -> float:
    return max(UPRIGHT_LENGTH, min(text.widest_word, 1.5 * UPRIGHT_LENGTH))


def _upright(text: Text, width: float, size: float) -> Strip:
    lines = list(text.lines(_upright_length(text)))
    height, left = size * max(line.width for line in lines) + 2, (width - len(lines) * LEADING * size) / 2
    starts = ((left + (at * LEADING + BASELINE) * size, height - 1) for at in range(len(lines)))
    return Strip(
        height, [Words(start, line, size, INK, upright=True) for start, line in zip(starts, lines, strict=True)]
    )


def _bars(cell: Cell, width: float) -> Strip:
    marks: list[Mark] = [Patch((start * width, 0), (size * width, BAR_HEIGHT), fill) for start, size, fill in cell.bars]
    if cell.interval:
        ends = [end * width for end in cell.interval]
        marks.append(Stroke([(x, BAR_HEIGHT / 2) for x in ends], INK, 1))
        marks += [Stroke([(x, 2), (x, BAR_HEIGHT - 2)], INK, 0.7) for x in ends]
    return Strip(BAR_HEIGHT, marks)
