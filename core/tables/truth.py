"""The true classes of each picture: from the names of folders, or from a table as people save it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import NamedTuple

from counterlens.core.errors import InputError
from counterlens.core.names import plain, plain_name
from counterlens.core.tables.class_columns import Columns, Said, are_numbers_doubtful, class_columns, names_in
from counterlens.core.tables.class_names import ANY_OTHER, ClassNames, key
from counterlens.core.tables.labels import Labels
from counterlens.core.tables.listing import Line, read_listing
from counterlens.core.tables.locating import PICTURES_FOLDER, Locator, split_of
from counterlens.core.tables.separators import INDEX


class TrueClasses(NamedTuple):
    """A picture has one class, or for a multi-label model any number; those that it is known to lack are `absent`."""

    present: tuple[int, ...]
    absent: frozenset[int] = frozenset()


class NameInData(NamedTuple):
    """A name as the data set has it, and the model's class for it. `is_open` if nobody has said which that is."""

    name: str
    pictures: int
    meaning: int | None
    is_open: bool


@dataclass(frozen=True)
class Truth:
    """`pictures` go by their path within the folder. `notes` say what did not match, and name no file or folder.

    `doubt` is a question that must be answered before the classes are used. `read` are among a table's `columns`,
    and `further` has the cells of the others, by their title and the picture.
    """

    pictures: dict[str, TrueClasses]
    names: tuple[NameInData, ...] = ()
    notes: tuple[str, ...] = ()
    doubt: str = ""
    columns: tuple[str, ...] = ()
    read: tuple[str, ...] = ()
    further: Mapping[str, Mapping[str, str]] = field(default_factory=dict)

    @property
    def classes(self) -> dict[str, int]:
        """Of the pictures that have just one. Raises `InputError` while there is a `doubt`."""
        if self.doubt:
            raise InputError(self.doubt)
        return {file: known.present[0] for file, known in self.pictures.items() if len(known.present) == 1}


def from_folders(folder: Path, files: Sequence[str], classes: Labels | ClassNames) -> Truth:
    """The nearest folder above each picture that is named after a class, or that stands beside one that is."""
    names, root = _class_names(classes), PurePosixPath(folder.name)
    parents = Counter(root / PurePosixPath(file).parent for file in files)
    above = {parent: [parent, *parent.parents][: len(parent.parts)] for parent in parents}
    telling = {
        parent: next((each for each in folders if _may_name_a_class(each.name)), parent)
        for parent, folders in above.items()
    }
    # Numbers count only among nothing but numbers and classes.
    mixed = {
        each.parent for each in telling.values() if not (INDEX.fullmatch(each.name) or names(each.name) is not None)
    }
    numbered = {each for each in telling.values() if each.parent not in mixed or names.is_given(each.name)}
    names.settle_numbers((each.name for each in numbered), are_classes=False)

    def is_class(each: PurePosixPath) -> bool:
        is_bare_number = INDEX.fullmatch(each.name) and names.named(each.name) is None
        return names.is_given(each.name) or (names(each.name) is not None and (each in numbered or not is_bare_number))

    levels = {each.parent for folders in above.values() for each in folders if is_class(each)}
    known, uses, passed = {}, Counter[str](), set()
    for parent, folders in above.items():
        own = next((each for each in folders if is_class(each) or each.parent in levels), telling[parent])
        if (index := names.meaning(own.name if is_class(own) else ANY_OTHER)) is not None:
            known[parent] = TrueClasses((index,))
        if own != root or index is not None:
            uses[own.name] += parents[parent]
            passed |= set() if is_class(own) or index is not None else {key(own.name)}
    pictures = {file: each for file in files if (each := known.get(root / PurePosixPath(file).parent))}
    listed = [
        each._replace(meaning=None, is_open=True) if key(each.name) in passed else each for each in _listed(uses, names)
    ]
    notes = _unlisted(len(files) - len(pictures), "no folder above them names one") if pictures else ()
    return Truth(pictures, tuple(listed), notes)


def from_table(
    path: Path,
    files: Sequence[str],
    classes: Labels | ClassNames,
    folder: Path | None = None,
    column: str | None = None,
) -> Truth:
    """The columns are found by what they hold, so their order and any title above them do not matter.

    `files` lie in `folder`, by default the table's own. Raises `InputError`.
    """
    names = _class_names(classes)
    is_value = cache(lambda cell: any(map(names.could_name, names_in(cell, names))))
    listing = read_listing(path, Locator((folder or path.parent).absolute(), files, path.stem), is_value)
    try:
        columns = class_columns(path.name, listing, names, column)
    except InputError as error:
        return Truth({}, doubt=str(error), columns=tuple(listing.columns))
    lines = [(line, columns.read(line.cells)) for line in listing.lines]
    names.settle_numbers(texts := columns.titles or {name for _, said in lines for name in said.names})
    if are_numbers_doubtful(listing, columns, names):
        names.settle_numbers(texts, doubted=True)
    by_file = defaultdict(list)
    for line, said in lines:
        if line.file:
            by_file[line.file].append((line, said))
    judge = cache(lambda *each: _true_classes(each, columns, names))
    pictures = {}
    for file, own in by_file.items():
        _check_repeats(path.name, own, names)
        if known := judge(*(said for _, said in own)):
            pictures[file] = known
    uses = Counter(dict.fromkeys(columns.titles, 0))
    uses.update(name for own in by_file.values() for name in {name for _, said in own for name in said.names})
    foreign = sum(file not in pictures and any(said.names for _, said in own) for file, own in by_file.items())
    notes = _unlisted(len(files) - len(pictures) - foreign, "the table gives none")
    notes += _unlisted(foreign, "the table's is not one of the model's")
    if strays := sum(not line.file and any(names(each) is not None for each in said.names) for line, said in lines):
        notes += (f"Lines of the table that name no picture in the folder: {strays:,}.",)
    if columns.titles and (rest := {at for each in pictures.values() for at in each.present} - _indices(uses, names)):
        notes += (f"{names.labels.names[min(rest)]} has no column, so it is the class of the lines with only zeros.",)
    listed = _listed(uses, names)
    # A spare column is usual beside those of the classes, but an unknown name in a column may be a slip.
    is_settled = columns.titles and foreign <= len(pictures) and any(each.meaning is not None for each in listed)
    doubt, read = "" if is_settled else _doubt(path.name, lines, names), (listing.columns[at] for at in columns.at)
    further = listing.cells_by_file(leaving_out=columns.at)
    return Truth(pictures, listed, (*names.notes, *notes), doubt, tuple(listing.columns), tuple(read), further)


def _class_names(classes: Labels | ClassNames) -> ClassNames:
    return classes if isinstance(classes, ClassNames) else ClassNames(classes)


def _may_name_a_class(folder: str) -> bool:
    return not PICTURES_FOLDER.fullmatch(plain(folder)) and not split_of([folder])


def _true_classes(lines: Sequence[Said], columns: Columns, names: ClassNames) -> TrueClasses | None:
    """What the lines about one picture come to. A name that the model lacks says nothing for it."""
    affirmed = [name for said in lines for name in said.names]
    present, every = _indices(affirmed, names), frozenset(range(len(names.labels.names)))
    denied = _indices((name for said in lines for name in said.denied or ()), names)
    if names.nothing is None:
        # As in ISIC 2017, the one class without a column is that of a line with nothing but zeros.
        is_other = any(map(names.is_given, affirmed)) if len(every) == 2 else affirmed
        rest = present if present or is_other or denied != _indices(columns.titles, names) else every - denied
        return TrueClasses(tuple(rest)) if len(rest) == 1 and (affirmed or denied) else None
    is_complete = present and (names.nothing in present or not columns.titles)
    absent = ((every if is_complete else denied) - present - {names.nothing}) - set(names.labels.unused)
    return TrueClasses(tuple(sorted(present - {names.nothing})), absent) if present or absent else None


def _indices(texts: Iterable[str], names: ClassNames) -> frozenset[int]:
    return frozenset(index for text in texts if (index := names.meaning(text)) is not None)


def _check_repeats(table: str, lines: Sequence[tuple[Line, Said]], names: ClassNames) -> None:
    """Lines about one picture add up for a multi-label model, unless they are about namesakes in other folders."""
    (first, meant), *others = [(line, _indices(said.names, names)) for line, said in lines]
    for line, other in others:
        if meant and other and other != meant:
            if len({PureWindowsPath(each.name).parent for each in (first, line)} - {PureWindowsPath()}) > 1:
                raise InputError(
                    f"Lines {first.number} and {line.number} of {table} may both mean {line.file}; "
                    "give the folder the name that it has in the table."
                )
            if names.nothing is None:
                raise InputError(
                    f"Line {line.number} of {table} gives {line.file} a second class, but the model chooses one. "
                    "Keep the right line, or if the model gives independent labels, say so in its set-up."
                )
        meant = meant or other


def _listed(uses: Mapping[str, int], names: ClassNames) -> tuple[NameInData, ...]:
    """Once for all typings of a name: first those that the model lacks, in an order that no choice changes."""
    merged: dict[str, NameInData] = {}
    for name, number in uses.items():
        entry = merged.setdefault(key(name), NameInData(name, 0, names.meaning(name), names.is_open(name)))
        merged[key(name)] = entry._replace(pictures=entry.pictures + number)
    return tuple(
        sorted(
            merged.values(),
            key=lambda each: (
                names.named(each.name) is not None,
                key(each.name).zfill(9 * bool(INDEX.fullmatch(each.name))),
            ),
        )
    )


def _doubt(table: str, lines: Sequence[tuple[Line, Said]], names: ClassNames) -> str:
    found = ((line, name) for line, said in lines if line.file for name in said.names if names.is_open(name))
    line, name = next(found, (None, ""))
    if line is None:
        return ""
    if INDEX.fullmatch(name) and names.could_name(name):
        return f"The classes in {table} are numbers that could mean more than one thing; which class is “{name}”?"
    return (
        f"Line {line.number} of {table} has “{plain_name(name)}”, which the model lacks; {names.labels.suggest(name)}."
    )


def _unlisted(number: int, why: str) -> tuple[str, ...]:
    return (f"Pictures without a true class, since {why}: {number:,}.",) if number else ()
