"""Where the app keeps its data, and how it reads and writes any file."""

import hashlib
import io
import itertools
import json
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_data_path

from counterlens.core.errors import InputError, first_line


def data_folder() -> Path:
    """The user's folder for downloaded models and the window's settings."""
    return Path(os.environ.get("COUNTERLENS_DATA") or user_data_path("Counterlens", appauthor=False))


def is_file(path: Path) -> bool:
    """Unlike `Path.is_file`, this never raises, not even for a path in another user's folder."""
    return os.path.isfile(path)  # noqa: PTH113


@contextmanager
def reading(path: Path) -> Iterator[io.BufferedReader]:
    """Open `path`, or say why that is not possible."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"Cannot open {path}: {first_line(error)}.") from error
    with file:
        yield file


def read_text(path: Path, *, most_megabytes: int = 256) -> str:
    """Text in UTF-8, or in the UTF-16 that PowerShell and Excel write."""
    with reading(path) as file:
        if os.fstat(file.fileno()).st_size > most_megabytes * 10**6:
            raise InputError(f"{path.name} is larger than the limit of {most_megabytes} MB for such a file.")
        content = file.read()
        try:
            return content.decode(json.detect_encoding(content))
        except UnicodeDecodeError as error:
            raise InputError(f"{path.name} is not UTF-8 text; save it as UTF-8 and try again.") from error


def sha256_of(path: Path) -> str:
    with reading(path) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {path}: {first_line(error)}.") from error


@contextmanager
def writing(path: Path) -> Iterator[io.BufferedRandom]:
    """A file that takes the place of `path` only once it is complete, so that a crash or a full disk loses nothing."""
    partial = path.parent / f".{uuid.uuid4().hex}.partial"
    make_folder(path.parent)
    try:
        with partial.open("w+b") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {first_line(error)}.") from error
    finally:
        with suppress(OSError):
            partial.unlink()


def write_bytes(path: Path, content: bytes) -> None:
    with writing(path) as file:
        file.write(content)


def unused_folder(parent: Path, name: str) -> Path:
    """A path in `parent` at which nothing can be overwritten."""
    names = itertools.chain([name], (f"{name} {number}" for number in itertools.count(2)))
    return next(parent / each for each in names if not (parent / each).exists())


def to_json(data: object) -> str:
    return json.dumps(data, indent=2, allow_nan=False)
