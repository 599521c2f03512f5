"""The true class of each picture: from the names of folders, or from a table as people save it."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath

from counterlens.core.errors import InputError
from counterlens.core.tables.labels import Labels
from counterlens.core.tables.listing import Listing, plain, read_listing
from counterlens.core.tables.separators import INDEX

TRUE_HEADING = re.compile(r"(?i).*(true|truth|actual|expected|correct|reference|gold).*|gt")
CLASS_HEADING = re.compile(r"(?i).*(label|class|categor|diagnos|species|type|target).*")
GUESS_HEADING = re.compile(r"(?i).*(pred|guess|model|output).*")
UNKNOWN = ("", "?", "-", "na", "n/a", "#n/a", "nan", "null")

Finder = Callable[[str], int | None]


@dataclass(frozen=True)
class Truth:
    """`classes` maps a picture's path within the folder to its class. `notes` say what did not match."""

    classes: dict[str, int]
    notes: tuple[str, ...] = ()


def from_folders(folder: Path, files: Sequence[str], labels: Labels) -> Truth:
    """The nearest folder above each picture that is named after a class.

    Numbers name classes only if all the folders do so and one is 0, since "1" and "2" are as likely to be batches.
    """
    find = class_finder(labels)
    parents = {str(PurePosixPath(file).parent) for file in files}
    names = {parent: [*reversed(PurePosixPath(parent).parts), folder.name] for parent in parents}
    nearest = {each[0] for each in names.values()}
    numbered = "0" in nearest and all(find(name) is not None for name in nearest)
    found = {}
    for parent, candidates in names.items():
        usable = [name for name in candidates if numbered or name in labels.names or not INDEX.fullmatch(name)]
        found[parent] = next((index for name in usable if (index := find(name)) is not None), None)
    classes = {file: index for file in files if (index := found[str(PurePosixPath(file).parent)]) is not None}
    return Truth(classes, _unlisted(len(files) - len(classes), "no folder above them names one") if classes else ())


def from_table(path: Path, files: Sequence[str], labels: Labels) -> Truth:
    """The columns are found by what they hold, so their order and any title above them do not matter."""
    find = class_finder(labels)
    listing = read_listing(path, files, lambda cell: find(cell) is not None)
    column = _class_column(path.name, listing, find)
    classes: dict[str, int] = {}
    strays = 0
    for line in listing.lines:
        where, cell = f"Line {line.number} of {path.name}", line.cells[column]
        index = find(cell)
        if line.file is None:
            strays += index is not None
        elif index is None and cell.casefold() not in UNKNOWN:
            raise InputError(f"{where} has “{cell}”, which the model lacks; {labels.suggest(cell)}.")
        elif index is not None and classes.setdefault(line.file, index) != index:
            raise InputError(f"{where} gives {line.file} a second class; keep one of the two lines.")
    notes = _unlisted(len(files) - len(classes), "the table gives none")
    if strays:
        notes += (f"Lines of the table that name no picture in the folder: {strays:,}.",)
    return Truth(classes, notes)


def _unlisted(number: int, why: str) -> tuple[str, ...]:
    return (f"Pictures without a true class, since {why}: {number:,}.",) if number else ()


def _class_column(name: str, listing: Listing, find: Finder) -> int:
    """Of the columns that hold classes, the one whose heading says so. Two that disagree are not chosen between."""
    heading, rows = listing.titles, [line.cells for line in listing.lines if line.file]
    others = [at for at, title in enumerate(heading) if not GUESS_HEADING.fullmatch(title)]
    filled = {at: [row[at] for row in rows if row[at].casefold() not in UNKNOWN] for at in others}
    fitting = [at for at in others if 2 * sum(find(cell) is not None for cell in filled[at]) > len(filled[at])]
    worded = [at for at in fitting if not all(map(INDEX.fullmatch, filled[at]))]
    titled = [at for at in others if TRUE_HEADING.fullmatch(heading[at]) or CLASS_HEADING.fullmatch(heading[at])]
    columns = (
        [at for at in worded if TRUE_HEADING.fullmatch(heading[at])]
        or [at for at in worded if at in titled]
        or worded
        or [at for at in fitting if at in titled]
        or titled[:1]
        # Numbers under no such heading could be anything, unless there is nothing else.
        or (only if len(only := [at for at in others if filled[at]]) == 1 else [])
    )
    if not columns:
        raise InputError(f"{name} has no column with the model's classes; put the heading “true class” above it.")
    for other in columns[1:]:
        if any(find(row[other]) != find(row[columns[0]]) for row in rows):
            pair = " and ".join(map(listing.column_name, (columns[0], other)))
            raise InputError(f"The columns {pair} of {name} both hold classes; call just one “true class”.")
    return columns[0]


def class_finder(labels: Labels) -> Finder:
    """Finds the class that a folder or a cell names: in any letter case, with `_` for a space, or by its index."""
    by_plain_name = {plain(name): index for index, name in enumerate(labels.names)}

    @cache
    def find(text: str) -> int | None:
        with suppress(InputError):  # It names several classes.
            index = labels.find(text)
            if index is None and (number := INDEX.fullmatch(text)):
                return labels.find(number[1])
            return by_plain_name.get(plain(text)) if index is None else index
        return None

    return find
