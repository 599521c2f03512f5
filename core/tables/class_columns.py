"""Where a table keeps its classes: in one column, in several, or as a column per class."""

import os
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from counterlens.core.errors import InputError
from counterlens.core.names import plain, plain_name
from counterlens.core.tables.class_names import ClassNames
from counterlens.core.tables.listing import Listing
from counterlens.core.tables.separators import FLAG, INDEX

TRUE_HEADING = re.compile(r"(?i).*(true|truth|actual|expected|correct|reference|gold).*|gt")
CLASS_HEADING = re.compile(r"(?i).*(label|class|categor|diagnos|species|type|target|finding|tags).*|dx|y")
GUESS_HEADING = re.compile(r"(?i).*(pred|guess|model|output).*")
IS_OR_HAS = re.compile(r"(?i)(?:is|has)[ _-](.+)")
NEGATION = re.compile(r"(?i)(not?|non|without)[ _-].*")
HARMLESS = re.compile(r"(?i)benign|normal|negative|healthy|ok|good|clean")
UNKNOWN = ("", "?", "-", "na", "n/a", "#n/a", "nan", "null")


@dataclass(frozen=True)
class Said:
    """The names that a line affirms, and those that it denies. With None, it denies all others."""

    names: tuple[str, ...]
    denied: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Columns:
    """`read` takes a line's cells. With `titles`, each class has a column. `at` are the columns that are read."""

    read: Callable[[list[str]], Said]
    at: tuple[int, ...]
    titles: tuple[str, ...] = ()


def class_columns(table: str, listing: Listing, names: ClassNames, chosen: str | None = None) -> Columns:
    """The `chosen` one, by its title or number. Otherwise found by what they hold and what their headings say.

    Raises `InputError` where that leaves none, or two that disagree.
    """
    heading, rows = listing.titles, [line.cells for line in listing.lines if line.file]
    split = cache(lambda cell: names_in(cell, names))
    others = [at for at, title in enumerate(heading) if names(title) is not None or not GUESS_HEADING.fullmatch(title)]
    if chosen is not None:
        others = [at for at, title in enumerate(listing.columns) if plain(chosen) == plain(title)][:1]
        if not others:
            raise InputError(f"{table} has no column “{chosen}”, but {', '.join(listing.columns)}.")
    heading = [found[1] if (found := IS_OR_HAS.fullmatch(title)) else title for title in heading]
    filled = {at: [split(row[at]) for row in rows if split(row[at])] for at in others}
    fitting = [
        at for at in others if 2 * sum(any(map(names.could_name, each)) for each in filled[at]) > len(filled[at])
    ]
    flags = [at for at in others if heading[at] and all(FLAG.fullmatch(row[at]) for row in rows)]
    own = [at for at in flags if names.named(heading[at]) is not None or names.is_given(heading[at])]
    worded = [at for at in fitting if at not in own and any(_has_a_name(each, names) for each in filled[at])]
    titled = [at for at in others if TRUE_HEADING.fullmatch(heading[at]) or CLASS_HEADING.fullmatch(heading[at])]
    is_lone_flag = len(others) == len(flags) == 1 and heading[flags[0]] != listing.titles[flags[0]]
    if not worded:
        _check_flags(table, listing, others, names)
    if not worded and (own or is_lone_flag or _are_classes(flags, titled, heading, rows)):
        return _one_hot({at: heading[at] for at in flags}, rows, names)
    columns = (
        [at for at in worded if TRUE_HEADING.fullmatch(heading[at])]
        or [at for at in worded if at in titled]
        or worded
        or [at for at in fitting if at in titled]
        or titled[:1]
        or (others if chosen else [])
        # Numbers under no such heading could be anything, unless there is nothing else.
        or (only if len(only := [at for at in others if filled[at]]) == 1 else [])
    )
    if not columns:
        raise InputError(
            f"{table} has no column with the model's classes. It needs one with each picture's class, headed "
            "“true class”, or one for each class, headed by its name and holding 1 or 0."
        )
    first = columns[0]
    if names.nothing is not None and len({heading[at].rstrip("0123456789") for at in columns} - {""}) < 2:
        return Columns(lambda cells: Said(tuple(name for at in columns for name in split(cells[at]))), tuple(columns))
    for other in columns[1:]:
        if any({*map(names, split(row[other]))} != {*map(names, split(row[first]))} for row in rows):
            pair = " and ".join(map(listing.column_name, (first, other)))
            way = "" if names.nothing is None else " If they add up, call them “label 1”, “label 2” and so on."
            raise InputError(f"The columns {pair} of {table} both hold classes, and differ.{way}")
    return Columns(lambda cells: Said(split(cells[first])), (first,))


def are_numbers_doubtful(listing: Listing, columns: Columns, names: ClassNames) -> bool:
    """Whether other cells contradict the numbers, or a 1 that may mean "yes" would be the harmless class."""
    if columns.titles or names.nothing is not None:
        return False
    (at,), votes = columns.at, Counter[bool]()
    others = [each for each, title in enumerate(listing.titles) if each != at and not GUESS_HEADING.fullmatch(title)]
    for line in listing.lines:
        if INDEX.fullmatch(line.cells[at]) and (meant := names(line.cells[at])) is not None:
            cells = (line.cells[each] for each in others if not INDEX.fullmatch(line.cells[each]))
            votes.update(index == meant for cell in cells if (index := names.named(cell)) is not None)
    if votes:
        return votes[False] > votes[True] / 4
    _, *rest = names.labels.names
    is_target = "target" in listing.titles[at].casefold()
    return len(rest) == 1 and bool(NEGATION.fullmatch(rest[0]) or (is_target and HARMLESS.fullmatch(rest[0])))


def names_in(cell: str, names: ClassNames) -> tuple[str, ...]:
    """A cell may list several: `Effusion|Mass`, `['cat', 'dog']`, or for a multi-label model `haze road`."""
    if names.could_name(cell) or names.is_given(cell):
        return (cell,)
    pieces = [piece.strip(" '\"") for piece in re.split(r"[|;,]", cell.strip("[]"))]
    if names.nothing is None and not (len(pieces) > 1 and all(map(names.could_name, pieces))):
        pieces = pieces if len(pieces) == 1 and names.could_name(pieces[0]) else [cell]
    elif len(pieces) == 1 and not names.could_name(pieces[0]):
        words = re.split(r"[\s/+&]+", pieces[0])
        pieces = words if all(names.could_name(word) or names.is_given(word) for word in words) else pieces
    return tuple(piece for piece in pieces if piece.casefold() not in UNKNOWN)


def _check_flags(table: str, listing: Listing, among: list[int], names: ClassNames) -> None:
    """A class's own column must not be passed over for one odd cell, nor its scores be read as classes."""
    for at, title in enumerate(listing.titles):
        if at in among and title and names.named(title) is not None:
            for line in listing.lines:
                if line.file and not FLAG.fullmatch(line.cells[at]):
                    odd = plain_name(line.cells[at])
                    raise InputError(f"Line {line.number} of {table} has “{odd}” under “{title}”; it needs 1 or 0.")


def _has_a_name(cell: tuple[str, ...], names: ClassNames) -> bool:
    return any(names.could_name(each) and not INDEX.fullmatch(each) for each in cell)


def _are_classes(flags: list[int], titled: list[int], heading: list[str], rows: list[list[str]]) -> bool:
    """Whether columns whose titles the model lacks are still one per class: `MEL, NV`, or `label_a, label_b`."""
    if len(flags) < 2 or not (set(titled) >= set(flags) or not titled) or any(map(TRUE_HEADING.fullmatch, heading)):
        return False
    if any(plain(heading[at]) in ("label", "class", "target", "y") for at in flags):
        return False
    return 2 * sum(any(_flag(row[at]) for at in flags) for row in rows) > len(rows)


def _one_hot(titles: dict[int, str], rows: list[list[str]], names: ClassNames) -> Columns:
    """Where a table never says no, an empty cell does. Otherwise that is left open, as is CheXpert's −1."""
    prefix = re.sub(r"[^\W_]*$", "", os.path.commonprefix(list(titles.values())))  # noqa: RUF071 (no paths)
    titles = {at: title.removeprefix(prefix) if names(title) is None else title for at, title in titles.items()}
    is_terse = not any(_flag(row[at]) is False for row in rows for at in titles)

    def read(cells: list[str]) -> Said:
        flags = {title: False if is_terse and not cells[at] else _flag(cells[at]) for at, title in titles.items()}
        affirmed, denied = (tuple(title for title, flag in flags.items() if flag is each) for each in (True, False))
        return Said(affirmed, denied)

    return Columns(read, tuple(titles), tuple(titles.values()))


@cache
def _flag(cell: str) -> bool | None:
    found = FLAG.fullmatch(cell)
    return None if not found or not (found["yes"] or found["no"]) else bool(found["yes"])
