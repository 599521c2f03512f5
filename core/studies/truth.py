"""The true class of each picture: from the names of folders, or from a table as people save it."""

import csv
import io
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath

from counterlens.core.errors import InputError, first_line
from counterlens.core.files import read_text
from counterlens.core.models.label_tables import INDEX, SEPARATORS
from counterlens.core.models.labels import Labels

TRUE_HEADING = re.compile(r"(?i).*(true|truth|actual|expected|correct|reference|gold).*|gt")
CLASS_HEADING = re.compile(r"(?i).*(label|class|categor|diagnos|species|type|target).*")
GUESS_HEADING = re.compile(r"(?i).*(pred|guess|model|output).*")
UNKNOWN = ("", "?", "-", "na", "n/a", "#n/a", "nan", "null")

Line = tuple[int, list[str]]


@dataclass(frozen=True)
class Truth:
    """`classes` maps a picture's path within the folder to its class. `notes` say what did not match."""

    classes: dict[str, int]
    notes: tuple[str, ...] = ()


def from_folders(folder: Path, files: Sequence[str], labels: Labels) -> Truth:
    """The nearest folder above each picture that is named after a class.

    Numbers name classes only if all the folders do so and one is 0, since "1" and "2" are as likely to be batches.
    """
    find = _finder(labels)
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
    text, locate, find = read_text(path), _locator(files), _finder(labels)
    if '"' in text and text.count('"') % 2 and not any('"' in name for name in (*files, *labels.names)):
        raise InputError(f"{path.name} has a quotation mark that is never closed; remove it.")
    readings = [_lines(text, separator, path.name) for separator in f"{SEPARATORS} " if separator in text]
    counts = [
        Counter(at for _, row in lines if len(row) > 1 for at, cell in enumerate(row) if locate(cell))
        for lines in readings
    ]
    if not any(counts):
        raise InputError(f"{path.name} lists none of the pictures; it needs a column of file names and one of classes.")
    merits = [
        (max(count.values(), default=0), sum(find(cell) is not None for _, row in lines[:100] for cell in row))
        for lines, count in zip(readings, counts, strict=True)
    ]
    lines, count = readings[best := merits.index(max(merits))], counts[best]
    width = max(len(row) for _, row in lines)
    lines = [(number, row + [""] * (width - len(row))) for number, row in lines]
    # A column of row numbers may match "1.png" too, so a column that spells the names out wins a tie.
    named = max(count, key=lambda at: (count[at], not all(INDEX.fullmatch(row[at]) for _, row in lines[-3:])))
    body = [line for line in lines if locate(line[1][named])]
    above = [row for number, row in lines if number < body[0][0] and row[named] and "." not in row[named]]
    heading = next((row for row in reversed(above) if sum(map(bool, row)) > 1), [""] * width)
    column = _class_column(path.name, heading, [row for _, row in body], named, find)
    classes: dict[str, int] = {}
    for number, row in body:
        where, (file, *others), index = f"Line {number} of {path.name}", locate(row[named]), find(row[column])
        if others:
            raise InputError(f"{where} may mean {file} or {others[0]}; give the path within the folder.")
        if index is None and row[column].casefold() not in UNKNOWN:
            raise InputError(f"{where} has “{row[column]}”, which the model lacks; {labels.suggest(row[column])}.")
        if index is not None and classes.setdefault(file, index) != index:
            raise InputError(f"{where} gives {file} a second class; keep one of the two lines.")
    strays = [row[named] for _, row in lines if not locate(row[named]) and find(row[column]) is not None]
    notes = _unlisted(len(files) - len(classes), "the table gives none")
    if strays:
        notes += (f"Lines of the table that name no picture in the folder: {len(strays):,}.",)
    return Truth(classes, notes)


def _unlisted(number: int, why: str) -> tuple[str, ...]:
    return (f"Pictures without a true class, since {why}: {number:,}.",) if number else ()


def _lines(text: str, separator: str, name: str) -> list[Line]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        return [(reader.line_num, [cell.strip() for cell in row]) for row in reader if any(row)]
    except csv.Error as error:
        raise InputError(f"Line {reader.line_num} of {name} is no row of a table ({first_line(error)}).") from error


def _class_column(name: str, heading: list[str], rows: list[list[str]], named: int, find: "Finder") -> int:
    """Of the columns that hold classes, the one whose heading says so. Two that disagree are not chosen between."""
    others = [at for at in range(len(heading)) if at != named and not GUESS_HEADING.fullmatch(heading[at])]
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
            pair = " and ".join(f"“{heading[at]}”" if heading[at] else str(at + 1) for at in (columns[0], other))
            raise InputError(f"The columns {pair} of {name} both hold classes; call just one “true class”.")
    return columns[0]


Finder = Callable[[str], int | None]


def _finder(labels: Labels) -> Finder:
    by_plain_name = {_plain(name): index for index, name in enumerate(labels.names)}

    @cache
    def find(text: str) -> int | None:
        with suppress(InputError):  # It names several classes.
            index = labels.find(text)
            if index is None and (number := INDEX.fullmatch(text)):
                return labels.find(number[1])
            return by_plain_name.get(_plain(text)) if index is None else index
        return None

    return find


def _locator(files: Sequence[str]) -> Callable[[str], list[str]]:
    """Finds the pictures that a cell may mean: a path, the end of one or a longer one, with or without the suffix."""
    whole: dict[str, list[str]] = defaultdict(list)
    ends: dict[str, list[str]] = defaultdict(list)
    for file in files:
        for spelling in {_plain(file), _plain(str(PurePosixPath(file).with_suffix("")))}:
            whole[spelling].append(file)
            for end in _ends(spelling):
                ends[end].append(file)
    exact = set(files)

    def locate(cell: str) -> list[str]:
        if cell in exact:
            return [cell]
        path = _plain(cell.replace("\\", "/"))
        longer = next((whole[end] for end in _ends(path) if end in whole), [])
        return whole.get(path) or ends.get(path) or longer

    return locate


def _ends(path: str) -> list[str]:
    return [path[found.end() :] for found in re.finditer("/", path)]


def _plain(text: str) -> str:
    """Without what differs between typings of one name. An apostrophe is how spreadsheets mark text."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().replace("_", " ").lstrip("'").split())
