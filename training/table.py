"""The table of pictures and their attributes, as people save it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from counterlens.core.arrays import Floats
from counterlens.core.errors import InputError
from counterlens.core.images.formats import SUFFIXES
from counterlens.core.tables.listing import read_listing
from counterlens.core.tables.locating import Locator

YES, NO = {"1", "1.0", "yes", "y", "true", "present"}, {"0", "0.0", "-1", "no", "n", "false", "absent"}
NEVER_TITLES = {"0", "1", "yes", "no", "true", "false"}
MOST_VALUES = 12


@dataclass(frozen=True)
class LabelTable:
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


def read_table(path: Path, folder: Path) -> LabelTable:
    """Pictures are named as in a study's table of true classes."""
    files = [each.relative_to(folder).as_posix() for each in folder.rglob("*") if each.suffix.lower() in SUFFIXES]
    listing = read_listing(path, Locator(folder.absolute(), files), lambda cell: cell.casefold() in NEVER_TITLES)
    if not any(listing.titles):
        raise InputError(f"{path.name} needs a row of column titles above its first picture.")
    if missing := [line.name for line in listing.lines if not line.file]:
        raise InputError(f"{folder} has no picture “{missing[0]}”; rows without a picture: {len(missing):,}.")
    columns = {title: [line.cells[at] for line in listing.lines] for at, title in enumerate(listing.titles) if title}
    return LabelTable([folder / line.file for line in listing.lines if line.file], columns)
