"""A study's folder. docs/formats.md describes the format."""

import hashlib
import json
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any, TypeVar

import msgspec

from counterlens.core.errors import InputError, first_line
from counterlens.core.files import is_file, make_folder, read_text, reading, write_bytes, writing
from counterlens.core.stored.formats import converted
from counterlens.core.stored.study import STUDY_FORMAT
from counterlens.core.studies.appearance import Appearance
from counterlens.core.studies.plan import StudyManifest
from counterlens.core.studies.thumbnails import evidence_path, outlines_path

T = TypeVar("T")
MANIFEST, RESULTS, PICTURES = "counterlens-study.json", "results.jsonl", "pictures"
TABLE, REPORT, ATTRIBUTE_TABLE = "results.csv", "report.html", "attributes.csv"
RELIANCE_TABLE, NUMBERS, PARTS = "reliance.csv", "numbers.json", "taught-parts"
REVIEW, COLUMNS, BASELINE = "review.jsonl", "columns.json", "baseline"
KIND = "Counterlens study"
REPLACING_TRIES, SECONDS_BETWEEN_TRIES = 10, 0.5
"""Windows cannot replace a file while the study's window reads it."""


class Entry(msgspec.Struct):
    """What resuming needs of a line. `appearance` is read only to see that it is whole."""

    file: str
    stamp: str
    status: str
    mask: str | None = None
    appearance: Appearance | None = None


def readable(file: str) -> str:
    """A name that is not valid Unicode, as Linux allows, with its odd bytes spelled out."""
    return file.encode(errors="backslashreplace").decode()


class Store:
    """A result counts once its line is whole, and its picture is written first, so a kill at any moment is safe."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.results = folder / RESULTS

    @property
    def exists(self) -> bool:
        return (self.folder / MANIFEST).is_file()

    def manifest(self) -> StudyManifest:
        if not self.exists:
            raise InputError(f"{self.folder} holds no study: it has no {MANIFEST}.")
        try:
            fields = json.loads(read_text(self.folder / MANIFEST))
            stored = STUDY_FORMAT.load(fields, f"The study in {self.folder}", dec_hook=lambda path, text: path(text))
            manifest = converted(stored, StudyManifest)
        except (ValueError, LookupError, TypeError) as error:
            raise InputError(f"{self.folder / MANIFEST} is damaged ({first_line(error)}).") from error
        parts = manifest.plan.parts
        return replace(manifest, plan=replace(manifest.plan, parts=parts and self.parts_copy(parts)))

    def parts_copy(self, original: Path) -> Path:
        return self.folder / PARTS / PureWindowsPath(original).name  # The study may come from either system.

    def write_manifest(self, manifest: StudyManifest) -> None:
        """With a copy of any taught parts, which is what `manifest` then gives."""
        if parts := manifest.plan.parts:
            make_folder(self.folder / PARTS)
            with reading(parts) as file:
                content = file.read()
            write_bytes(self.parts_copy(parts), content)
        fields = STUDY_FORMAT.dump(manifest, enc_hook=str)
        write_bytes(self.folder / MANIFEST, json.dumps({"kind": KIND, **fields}, indent=2).encode())

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Keep others from writing here. The system frees the lock of a process that dies."""
        import filelock

        names = (RESULTS, NUMBERS, TABLE, REPORT, ATTRIBUTE_TABLE, PICTURES, PARTS, REVIEW, COLUMNS)
        if not self.exists and (taken := [name for name in names if (self.folder / name).exists()]):
            raise InputError(f"{self.folder} already holds {taken[0]}, which is no study's; choose another folder.")
        make_folder(self.folder)
        lock = filelock.FileLock(self.folder / ".lock", thread_local=False)
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout as error:
            raise InputError(f"The study in {self.folder} is running already.") from error
        except OSError as error:
            raise InputError(f"Cannot write in {self.folder}: {first_line(error)}.") from error
        try:
            yield
        finally:
            lock.release()

    def numbers(self) -> dict[str, int]:
        """Of every file that the study ever had. A study without this list numbers its results in their order."""
        path = self.folder / NUMBERS
        if not is_file(path):
            return {file: at for at, file in enumerate(sorted({entry.file for entry in self.read(Entry)}), start=1)}
        try:
            return msgspec.json.decode(read_text(path), type=dict[str, int])
        except ValueError as error:
            raise InputError(
                f"{path} is damaged ({first_line(error)}); delete it to number the pictures anew."
            ) from error

    def number(self, files: Sequence[str]) -> None:
        """New files get the next numbers, and none is ever given out again."""
        numbers = self.numbers()
        new = [file for file in files if file not in numbers]
        numbers |= {file: at for at, file in enumerate(new, start=max(numbers.values(), default=0) + 1)}
        write_bytes(self.folder / NUMBERS, msgspec.json.format(msgspec.json.encode(numbers), indent=1))

    def write_columns(self, columns: Mapping[str, Mapping[str, str]]) -> None:
        """The other columns of the table of true classes, each with its cells by file."""
        if columns or is_file(self.folder / COLUMNS):
            named = {title: {readable(file): cell for file, cell in cells.items()} for title, cells in columns.items()}
            write_bytes(self.folder / COLUMNS, msgspec.json.encode(named))

    def picture(self, file: str) -> Path:
        return self.folder / PICTURES / f"{hashlib.sha256(file.encode()).hexdigest()[:20]}.jpg"

    def add(self, line: dict[str, Any], strip: bytes, outlines: bytes = b"", evidence: bytes = b"") -> None:
        try:
            for path, content in zip(self._pictures(line["file"]), (strip, outlines, evidence), strict=True):
                if content:
                    make_folder(path.parent)
                    path.write_bytes(content)
            with self.results.open("ab") as file:
                file.write(msgspec.json.encode(line) + b"\n")
        except OSError as error:
            raise InputError(f"Cannot write in {self.folder}: {first_line(error)}.") from error

    def read(self, kind: type[T]) -> Iterator[T]:
        return (each for each, _ in self._lines(kind))

    def keep(self, files: Sequence[str]) -> None:
        """Rewrite the results with just the last whole line of each of `files`, in their order."""
        for _ in range(REPLACING_TRIES):
            try:
                return self._rewrite(files)
            except InputError as error:
                if not isinstance(error.__cause__, PermissionError):
                    raise
                time.sleep(SECONDS_BETWEEN_TRIES)
        return self._rewrite(files)

    def _rewrite(self, files: Sequence[str]) -> None:
        starts = {entry.file: start for entry, start in self._lines(Entry)}
        with writing(self.results) as new:
            if starts:
                with reading(self.results) as old:
                    for name in filter(starts.__contains__, files):
                        old.seek(starts.pop(name))
                        new.write(old.readline())
        for name in starts:
            for path in self._pictures(name):
                path.unlink(missing_ok=True)

    def _pictures(self, file: str) -> tuple[Path, Path, Path]:
        strip = self.picture(file)
        return strip, outlines_path(strip), evidence_path(strip)

    def _lines(self, kind: type[T]) -> Iterator[tuple[T, int]]:
        if not self.results.exists():
            return
        decoder, start = msgspec.json.Decoder(kind), 0
        with reading(self.results) as file:
            for line in file:
                try:
                    if line.endswith(b"\n"):
                        yield decoder.decode(line), start
                except ValueError:
                    pass  # Damaged, as by a power cut. Its picture is studied again.
                start += len(line)
