"""Which picture a line of a table means."""

import filecmp
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path, PurePosixPath

from counterlens.core.files import is_file
from counterlens.core.images.formats import SUFFIXES
from counterlens.core.names import plain
from counterlens.core.tables.separators import INDEX

SPLIT = re.compile(
    r"(?:.*[ -])?(train|val|test)(?:ing|id|idation)?[ -]?"
    r"(?:\d*|set|data|input|im(?:age|g)s?|masks?|labels?|gt|ground ?truth)"
)
PICTURES_FOLDER = re.compile(r"(.*[ -])?(im(age|g)s?|jpegimages|pictures?|photos?|pics?|input|originals?|frames|data)")
FOLDERS_ABOVE = 3
"""How much of the path above the pictures may say which split they are, as in `test/images/cats`."""


def split_of(names: Iterable[str]) -> str | None:
    """Which of train, val and test the last of these folders or cells says, if any does."""
    return next((found[1] for name in reversed(list(names)) if (found := SPLIT.fullmatch(plain(name)))), None)


def clash(split: str | None, other: str | None) -> bool:
    return bool(split and other and split != other)


class Locator:
    """`files` are paths within `folder`, with forward slashes. The `table`'s name may say which split it is for."""

    def __init__(self, folder: Path, files: Sequence[str], table: str = "") -> None:
        self._folder, self._table_split = folder, split_of([table])
        self._namesake_folders = cache(self._folders_called)
        self._above, self._exact = [plain(part) for part in folder.parts], set(files)
        self._whole: dict[str, list[str]] = defaultdict(list)
        self._ends: dict[str, list[str]] = defaultdict(list)
        self._numbered: dict[int, list[str]] = defaultdict(list)
        for file in files:
            for spelling in {plain(file), plain(str(PurePosixPath(file).with_suffix("")))}:
                self._whole[spelling].append(file)
                for _, end in _cuts(spelling):
                    self._ends[end].append(file)
            if number := INDEX.fullmatch(PurePosixPath(file).stem):  # Spreadsheets drop the zeros of 0012.
                self._numbered[int(number[1])].append(file)

    def __call__(self, cell: str) -> list[str]:
        """The pictures that a cell may mean: a path, the end of one or a longer one, with or without the suffix."""
        return self._found(cell)[1]

    def pictures(self, rows: Sequence[tuple[str, Sequence[str]]]) -> list[list[str]]:
        """For each name with its line's other cells. One table may serve folders whose files have the same names."""
        starts, found = zip(*(self._found(name) for name, _ in rows), strict=True)
        depths = {start: self._shared_depth(start) for start in set(starts) if start}
        deepest = max(depths.values(), default=0)
        narrowed = [
            self._meant(files, start, cells) if not start or depths[start] == deepest else []
            for start, files, (_, cells) in zip(starts, found, rows, strict=True)
        ]
        is_foreign = [
            len(files) == 1 and clash(split_of(cells), self._split(files[0]))
            for files, (_, cells) in zip(narrowed, rows, strict=True)
        ]
        own = {file for files, foreign in zip(narrowed, is_foreign, strict=True) for file in files if not foreign}
        # Where no name stands twice, a column of splits is only a remark.
        if not own or any(files[0] in own for files, foreign in zip(narrowed, is_foreign, strict=True) if foreign):
            return [[] if foreign else files for files, foreign in zip(narrowed, is_foreign, strict=True)]
        return narrowed

    def _found(self, cell: str) -> tuple[str, list[str]]:
        """What a longer path has before the folder's own part, and the pictures."""
        if cell in self._exact:
            return "", [cell]
        path = plain(cell.replace("\\", "/")).removeprefix("./")
        if files := self._whole.get(path) or self._ends.get(path):
            return "", files
        if number := INDEX.fullmatch(cell):
            return "", self._numbered.get(int(number[1]), [])
        start, end = next(((start, end) for start, end in _cuts(path) if end in self._whole), ("", ""))
        if not end and path.endswith(SUFFIXES):  # The pictures were converted.
            return self._found(path.rpartition(".")[0])
        split = split_of(path.split("/")[:-1][-FOLDERS_ABOVE:])
        return start, [file for file in self._whole.get(end, []) if not clash(split, self._split(file))]

    def _meant(self, files: list[str], start: str, cells: Sequence[str]) -> list[str]:
        """Less any picture that has a different namesake in a folder that the line, or else the table, is for."""
        split = split_of([*start.split("/"), *cells]) or self._table_split
        hints = frozenset({*start.split("/")[-FOLDERS_ABOVE:], split or ""} - {""})
        files = _narrowed(files, [*cells, split or ""])
        return [file for file in files if not (hints and self._has_namesake(self._folder / file, hints))]

    def _has_namesake(self, path: Path, hints: frozenset[str]) -> bool:
        others = (folder / path.name for folder in self._namesake_folders(path.parent, hints))
        return any(is_file(other) and not filecmp.cmp(other, path, shallow=False) for other in others)

    def _folders_called(self, folder: Path, hints: frozenset[str]) -> list[Path]:
        """Where `folder` would be, had one of the last names on its path been among the `hints`."""
        found = []
        for branch in [folder, *folder.parents][:FOLDERS_ABOVE]:
            if hints.isdisjoint({plain(branch.name), split_of([branch.name])}):
                _, siblings, _ = next(os.walk(branch.parent), ("", [], []))
                called = (name for name in siblings if not hints.isdisjoint({plain(name), split_of([name])}))
                found += [branch.parent / name / folder.relative_to(branch) for name in called]
        return found

    def _split(self, file: str) -> str | None:
        return split_of([*self._above[-FOLDERS_ABOVE:], *file.split("/")[:-1]])

    def _shared_depth(self, start: str) -> int:
        """How many of the folders above the pictures `start` ends with."""
        pairs = list(zip(reversed(start.split("/")), reversed(self._above), strict=False))
        return next((depth for depth, (theirs, ours) in enumerate(pairs) if theirs != ours), len(pairs))


def _narrowed(files: list[str], cells: Sequence[str]) -> list[str]:
    """Of several pictures with one name, those whose folders the line mentions most."""
    if len(files) < 2:
        return files
    said = {*map(plain, cells), split_of(cells)} - {None}
    folders = [plain(file).split("/")[:-1] for file in files]
    mentions = [len(said & {*each, split_of(each)}) for each in folders]
    return [file for file, number in zip(files, mentions, strict=True) if number == max(mentions)]


def _cuts(path: str) -> list[tuple[str, str]]:
    return [(path[: found.start()], path[found.end() :]) for found in re.finditer("/", path)]
