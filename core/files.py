"""Where the app keeps its data, and how it reads and writes any file."""

import hashlib
import io
import itertools
import json
import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

from platformdirs import user_data_path

from counterlens.core.errors import InputError, first_line

TEMPORARY = "counterlens-{}.temporary"
PARTIAL = ".{}.partial"
ANY_ID = "[0-9a-f]" * 32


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
    make_folder(path.parent)
    try:
        with _partial_file(path.parent) as partial:
            with partial.open("w+b") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {first_line(error)}.") from error


@contextmanager
def _partial_file(folder: Path) -> Iterator[Path]:
    """A note in a temporary folder says where it is, so that it is found after a kill without searching any folder."""
    partial = folder / PARTIAL.format(uuid.uuid4().hex)
    with ExitStack() as stack:
        with suppress(OSError, InputError):  # A full temporary folder must not stop a save to another disk.
            (stack.enter_context(temporary_folder()) / f"{partial.name}.note").write_bytes(bytes(folder.absolute()))
        try:
            yield partial
        finally:
            with suppress(OSError):
                partial.unlink()


@contextmanager
def temporary_folder() -> Iterator[Path]:
    """An empty folder that goes at the end or, if the process is killed, with the next `clear_leftovers`."""
    import filelock

    _clear_leftovers_once()
    with ExitStack() as stack:
        try:
            root = Path(tempfile.gettempdir(), TEMPORARY.format(uuid.uuid4().hex))
            root.mkdir(0o700)
            stack.callback(shutil.rmtree, root, ignore_errors=True)
            stack.enter_context(filelock.FileLock(root / "lock", thread_local=False))
            (root / "files").mkdir()  # Last, so that it is never there unlocked while its process lives.
        except OSError as error:
            raise InputError(f"Cannot make a temporary folder: {first_line(error)}.") from error
        yield root / "files"


def clear_leftovers() -> None:
    """Delete the temporary folders and partial files of killed processes, whose locks the system has freed."""
    with suppress(OSError):
        for files in list(Path(tempfile.gettempdir()).glob(f"{TEMPORARY.format(ANY_ID)}/files")):
            import filelock

            with suppress(OSError):  # A lock that is held raises one too.
                with filelock.FileLock(files.parent / "lock", timeout=0):
                    for note in files.glob(f"{PARTIAL.format(ANY_ID)}.note"):
                        Path(os.fsdecode(note.read_bytes()), note.stem).unlink(missing_ok=True)
                shutil.rmtree(files.parent)


_clear_leftovers_once = cache(clear_leftovers)


def write_bytes(path: Path, content: bytes) -> None:
    with writing(path) as file:
        file.write(content)


def unused_folder(parent: Path, name: str) -> Path:
    """A path in `parent` at which nothing can be overwritten."""
    return next(parent / each for each in _variants(name) if not (parent / each).exists())


def unused_file(path: Path) -> Path:
    return next(each for each in map(path.with_stem, _variants(path.stem)) if not each.exists())


def _variants(name: str) -> Iterator[str]:
    return itertools.chain([name], (f"{name} {number}" for number in itertools.count(2)))


def to_json(data: object) -> str:
    return json.dumps(data, indent=2, allow_nan=False)
