"""The table of pictures and their attributes, as people save it."""

import csv
import io
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from counterlens.core.arrays import Floats
from counterlens.core.errors import InputError
from counterlens.core.files import read_text
from counterlens.core.images.formats import SUFFIXES

YES, NO = {"1", "1.0", "yes", "y", "true", "present"}, {"0", "0.0", "-1", "no", "n", "false", "absent"}
MOST_VALUES = 12


@dataclass(frozen=True)
class Table:
    """`columns` maps each other column's title to its cells, in the order of `files`."""

    files: list[Path]
    columns: dict[str, list[str]]

    def column(self, title: str) -> list[str]:
        for own, cells in self.columns.items():
            if own.casefold() == title.strip().casefold():
                return cells
        raise InputError(f"The table has no column “{title}”; its columns are {', '.join(self.columns)}.")

    def flags(self, title: str, present: set[str]) -> Floats:
        """1 where the cell is one of `present`, 0 where it is another value, and NaN where it is empty."""
        cells = [cell.casefold() for cell in self.column(title)]
        flags = np.array([cell in present if cell else np.nan for cell in cells], np.float32)
        if not {0, 1} <= set(flags.tolist()):
            found = ", ".join(sorted(set(cells) - {""})[:MOST_VALUES]) or "nothing"
            raise InputError(f"“{title}” needs pictures with the attribute and without it, but holds {found}.")
        return flags

    def attributes(self, definitions: list[str], skipped: str | None = None) -> dict[str, Floats]:
        """From definitions such as "Large cell=size:big,huge" or, with none, from every column but `skipped`."""
        found = {}
        for text in definitions:
            name, _, source = text.partition("=")
            title, _, values = (source or name).partition(":")
            found[name.strip()] = self.flags(
                title, {v.strip().casefold() for v in values.split(",")} if values else YES
            )
        for title, cells in () if definitions else self.columns.items():
            kinds = sorted({cell.casefold() for cell in cells} - {""})
            if title.casefold() == (skipped or "").strip().casefold():
                continue
            if set(kinds) <= YES | NO:
                found[title] = self.flags(title, YES)
            elif len(kinds) <= MOST_VALUES:
                found |= {
                    f"{title}: {kind}": self.flags(title, {kind}) for kind in kinds[: 1 if len(kinds) == 2 else None]
                }
            else:
                raise InputError(f"“{title}” has {len(kinds)} different values; name the attributes with --attribute.")
        if not found:
            raise InputError("The table has no column of attributes.")
        return found


def read_table(path: Path, folder: Path) -> Table:
    """Pictures are named by their path within `folder`, or by a name that only one of them has."""
    pictures, text = _pictures_by_name(folder), read_text(path)
    readings = (csv.reader(io.StringIO(text, newline=""), delimiter=each) for each in ",;\t")
    tables = [[[cell.strip() for cell in row] for row in rows if "".join(row).strip()] for rows in readings]
    hits = Counter(
        (reading, place)
        for reading, rows in enumerate(tables)
        for row in rows
        for place, cell in enumerate(row)
        if _key(cell) in pictures
    )
    if not hits:
        raise InputError(f"No column of {path.name} names pictures in {folder}.")
    reading, place = hits.most_common(1)[0][0]
    rows = [row + [""] * (place + 1 - len(row)) for row in tables[reading]]
    first = next(i for i, row in enumerate(rows) if _key(row[place]) in pictures or _key(row[place]).endswith(SUFFIXES))
    if first == 0:
        raise InputError(f"{path.name} needs a row of column titles above its first picture.")
    titles, rows = rows[first - 1], rows[first:]
    if missing := [row[place] for row in rows if _key(row[place]) not in pictures]:
        raise InputError(f"{folder} has no picture “{missing[0]}”, or several; {len(missing)} rows have that problem.")
    columns = {
        title: [row[index] if index < len(row) else "" for row in rows]
        for index, title in enumerate(titles)
        if title and index != place
    }
    return Table([pictures[_key(row[place])] for row in rows], columns)


def _pictures_by_name(folder: Path) -> dict[str, Path]:
    files = [path for path in folder.rglob("*") if path.suffix.lower() in SUFFIXES]
    named = [(_key(name), path) for path in files for name in {path.name, path.stem, str(path.relative_to(folder))}]
    uses = Counter(name for name, _ in named)
    return {name: path for name, path in named if uses[name] == 1}


def _key(name: str) -> str:
    return name.replace("\\", "/").removeprefix("./").casefold()
