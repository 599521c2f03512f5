"""A table with a line for each picture, as people save it: of true classes, or of attributes to train on."""

import csv
import io
import itertools
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

from counterlens.core.errors import InputError, first_line
from counterlens.core.files import read_text
from counterlens.core.images.formats import SUFFIXES
from counterlens.core.tables.locating import Locator
from counterlens.core.tables.separators import FLAG, INDEX, likely_separators, split_rows

LINES_COMPARED = 100
SCORE = re.compile(r"0[.,]\d+")

Lines = dict[int, list[str]]
"""The cells of each line that has any, by its number in the file."""


@dataclass(frozen=True)
class Line:
    """`name` is the cell that names a picture, `file` that picture if there is one, and `cells` are the others."""

    number: int
    name: str
    file: str | None
    cells: list[str]


@dataclass(frozen=True)
class Listing:
    """`titles` stand above the `cells` of `lines`, and are empty without a header. The names' column is `named`."""

    titles: list[str]
    lines: list[Line]
    named: int

    @property
    def columns(self) -> list[str]:
        """Each one's title, or else its number in the file."""
        return [title or str(at + 1 + (at >= self.named)) for at, title in enumerate(self.titles)]

    def cells_by_file(self, leaving_out: Collection[int] = ()) -> dict[str, dict[str, str]]:
        """For each column with any, by its title. Of several lines about a picture, the first with a cell counts."""
        found: dict[str, dict[str, str]] = {}
        for at, title in enumerate(self.columns):
            cells = {line.file: sys.intern(line.cells[at]) for line in self.lines[::-1] if line.file and line.cells[at]}
            if cells and at not in leaving_out:
                found[f"{title} ({at + 1 + (at >= self.named)})" if title in found else title] = cells
        return found

    def column_name(self, at: int) -> str:
        """For messages: its title, or else its number in the file."""
        return f"“{self.titles[at]}”" if self.titles[at] else self.columns[at]


def read_listing(path: Path, locate: Locator, is_value: Callable[[str], bool]) -> Listing:
    """The separator and the column of names are found by what the cells hold. Raises `InputError`.

    `is_value` tells a cell that makes sense beside a name.
    """
    text = read_text(path)
    raw = io.StringIO(text, newline="").readlines()
    if (
        sum(1 for _ in itertools.takewhile(lambda line: line.startswith("#"), raw)) > 1
    ):  # One such line may be a header.
        raw = ["\n" if line.startswith("#") else line for line in raw]
    # A space separates only where nothing else does as well, since names hold spaces too.
    readings = [_lines(raw, each, path.name) for each in (*likely_separators(raw), *likely_separators(raw, " "))]
    cells = (cell for lines in readings for row in lines.values() for cell in row)
    if text.count('"') % 2 and any(len(cell.splitlines()) > 1 for cell in cells):
        raise InputError(f"{path.name} has a quotation mark that is never closed; remove it.")
    scored = [(lines, merits) for lines in readings if (merits := _merits(lines, locate))]
    if not scored:
        raise InputError(
            f"{path.name} lists none of the pictures. It needs their file names in one column, and others beside it."
        )

    def sense(lines: Lines) -> int:
        return sum(is_value(cell) for row in list(lines.values())[:LINES_COMPARED] for cell in row)

    lines, merits = max(scored, key=lambda each: (max(each[1].values()), sense(each[0])))
    width = max(map(len, lines.values()))
    lines = {number: row + [""] * (width - len(row)) for number, row in lines.items()}
    named = _named_column(lines, merits, locate, path.name)
    found = _located(lines, named, locate, path.name)
    if (first := next((at for at, line in enumerate(found) if line.file), None)) is None:
        raise InputError(f"{path.name} lists none of the pictures, but others with the same names in another folder.")
    cells_below = [cell for line in found[first:][:LINES_COMPARED] for cell in line.cells if cell]
    has_flags = sum(bool(FLAG.fullmatch(cell) or SCORE.fullmatch(cell)) for cell in cells_below) > 0.8 * len(
        cells_below
    )
    for at in reversed(range(first)):
        line = found[at]
        is_title = not any(lines[line.number][1:])
        # Above a column per class, the titles are classes too.
        fits = FLAG.fullmatch if has_flags else is_value
        is_entry = line.name.lower().endswith(SUFFIXES) or all(map(fits, filter(None, line.cells)))
        if not is_title and not is_entry and not (width == 2 and INDEX.fullmatch(line.cells[0])):
            return Listing(line.cells, found[at + 1 :], named)
    return Listing([""] * (width - 1), found, named)


def _lines(raw: list[str], separator: str, name: str) -> Lines:
    stripped = ((at, [cell.strip() for cell in row]) for at, row in split_rows(raw, separator, skip_spaces=True))
    try:
        return {number: row for number, row in stripped if any(row)}
    except csv.Error as error:
        raise InputError(f"A line of {name} is no row of a table ({first_line(error)}).") from error


def _located(lines: Lines, named: int, locate: Locator, name: str) -> list[Line]:
    rows = [(row[named], row[:named] + row[named + 1 :]) for row in lines.values()]
    found = []
    for number, (cell, others), files in zip(lines, rows, locate.pictures(rows), strict=True):
        if len(files) > 1:
            raise InputError(
                f"Line {number} of {name} may mean {files[0]} or {files[1]}; give the path within the folder, "
                "or add a column that names the subfolder."
            )
        found.append(Line(number, cell, files[0] if files else None, others))
    return found


def _merits(lines: Lines, locate: Locator) -> dict[int, int]:
    """How many different pictures each column names. A bare number counts half: it may be a row's, or a class."""
    names = {(at, cell) for row in lines.values() if len(row) > 1 for at, cell in enumerate(row)}
    merits: dict[int, int] = defaultdict(int)
    for at, cell in names:
        if locate(cell):
            merits[at] += 1 if INDEX.fullmatch(cell) else 2
    return merits


def _named_column(lines: Lines, merits: dict[int, int], locate: Locator, name: str) -> int:
    """The first of the best. Where pictures go by number, there is no telling their numbers from those of the rows."""
    best = max(sorted(merits), key=merits.__getitem__)
    rows = [row for row in lines.values() if locate(row[best])]
    if all(INDEX.fullmatch(row[best]) for row in rows):
        for rival in sorted(merits):
            could_name = 2 * merits[rival] > merits[best] and len({row[rival] for row in rows}) == len(rows)
            if could_name and any(locate(row[rival]) != locate(row[best]) for row in rows):
                raise InputError(
                    f"The columns {best + 1} and {rival + 1} of {name} could both name the pictures; "
                    "write the names with their suffix."
                )
    return best
