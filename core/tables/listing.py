"""A table with a line for each picture, as people save it: of true classes, or of attributes to train on."""

import csv
import io
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from counterlens.core.errors import InputError, first_line
from counterlens.core.files import read_text
from counterlens.core.images.formats import SUFFIXES
from counterlens.core.tables.separators import INDEX, likely_separators, split_rows

LINES_COMPARED = 100

Lines = dict[int, list[str]]
"""The cells of each line that has any, by its number in the file."""

Locator = Callable[[str], list[str]]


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

    def column_name(self, at: int) -> str:
        """For messages: its title, or else its number in the file."""
        return f"“{self.titles[at]}”" if self.titles[at] else str(at + 1 + (at >= self.named))


def read_listing(path: Path, files: Sequence[str], is_value: Callable[[str], bool]) -> Listing:
    """The separator and the column of names are found by what the cells hold. Raises `InputError`.

    `files` are paths with forward slashes. `is_value` tells a cell that makes sense beside a name.
    """
    text, locate = read_text(path), _locator(files)
    raw = io.StringIO(text, newline="").readlines()
    # A space separates only where nothing else does as well, since names hold spaces too.
    readings = [_lines(raw, each, path.name) for each in (*likely_separators(raw), *likely_separators(raw, " "))]
    cells = (cell for lines in readings for row in lines.values() for cell in row)
    if text.count('"') % 2 and any(len(cell.splitlines()) > 1 for cell in cells):
        raise InputError(f"{path.name} has a quotation mark that is never closed; remove it.")
    scored = [(lines, merits) for lines in readings if (merits := _merits(lines, locate))]
    if not scored:
        raise InputError(f"{path.name} lists none of the pictures; it needs a column of file names beside the others.")

    def sense(lines: Lines) -> int:
        return sum(is_value(cell) for row in list(lines.values())[:LINES_COMPARED] for cell in row)

    lines, merits = max(scored, key=lambda each: (max(each[1].values()), sense(each[0])))
    width = max(map(len, lines.values()))
    lines = {number: row + [""] * (width - len(row)) for number, row in lines.items()}
    named = _named_column(lines, merits, locate, path.name)
    found = [_line(number, row, named, locate, path.name) for number, row in lines.items()]
    first = next(at for at, line in enumerate(found) if line.file)
    for at in reversed(range(first)):
        line = found[at]
        is_title = not any(lines[line.number][1:])
        is_entry = line.name.lower().endswith(SUFFIXES) or all(map(is_value, filter(None, line.cells)))
        if not is_title and not is_entry:
            return Listing(line.cells, found[at + 1 :], named)
    return Listing([""] * (width - 1), found, named)


def plain(text: str) -> str:
    """Without what differs between typings of one name. An apostrophe is how spreadsheets mark text."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().replace("_", " ").lstrip("'").split())


def _lines(raw: list[str], separator: str, name: str) -> Lines:
    stripped = ((at, [cell.strip() for cell in row]) for at, row in split_rows(raw, separator, skip_spaces=True))
    try:
        return {number: row for number, row in stripped if any(row)}
    except csv.Error as error:
        raise InputError(f"A line of {name} is no row of a table ({first_line(error)}).") from error


def _line(number: int, row: list[str], named: int, locate: Locator, name: str) -> Line:
    file, *others = locate(row[named]) or [""]
    if others:
        raise InputError(f"Line {number} of {name} may mean {file} or {others[0]}; give the path within the folder.")
    return Line(number, row[named], file or None, row[:named] + row[named + 1 :])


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


def _locator(files: Sequence[str]) -> Locator:
    """Finds the pictures that a cell may mean: a path, the end of one or a longer one, with or without the suffix."""
    whole: dict[str, list[str]] = defaultdict(list)
    ends: dict[str, list[str]] = defaultdict(list)
    for file in files:
        for spelling in {plain(file), plain(str(PurePosixPath(file).with_suffix("")))}:
            whole[spelling].append(file)
            for end in _ends(spelling):
                ends[end].append(file)
    exact = set(files)

    def locate(cell: str) -> list[str]:
        if cell in exact:
            return [cell]
        path = plain(cell.replace("\\", "/"))
        longer = next((whole[end] for end in _ends(path) if end in whole), [])
        return whole.get(path) or ends.get(path) or longer

    return locate


def _ends(path: str) -> list[str]:
    return [path[found.end() :] for found in re.finditer("/", path)]
