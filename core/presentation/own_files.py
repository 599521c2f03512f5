"""A result's folder remembers what was written to it, so that no other file is ever replaced."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from counterlens.core.errors import InputError
from counterlens.core.files import is_file, read_text, sha256_of, temporary_folder, write_bytes

LEDGER = ".counterlens-files"
"""One line per file, as `sha256sum` writes them."""


def check_own(folder: Path, names: Collection[str]) -> None:
    """Raise `InputError` if one of these files is the user's, or was changed by them."""
    written = _read_ledger(folder)
    for name in names:
        if is_file(folder / name) and _entry(folder, name) not in written:
            raise InputError(f"{folder / name} may be your own work, so it stays; choose another folder.")


@contextmanager
def replacing_own(folder: Path, names: Collection[str]) -> Iterator[None]:
    """For writing or deleting these files. Raises `InputError` first if one is the user's, or was changed by them."""
    check_own(folder, names)
    try:
        yield
    finally:
        if entries := _entries(folder, names):
            others = {line for line in _read_ledger(folder) if line.partition("  ")[2] not in names}
            _write_ledger(folder, entries | others)


@contextmanager
def drafting_own(folder: Path, names: Collection[str]) -> Iterator[Path]:
    """A place to write these files, which then replace those in `folder`. One that is not written is deleted there.

    The ledger learns of the files before they arrive, so that they are still known after a kill.
    """
    check_own(folder, names)
    with temporary_folder() as drafts:
        yield drafts
        with replacing_own(folder, names):
            _write_ledger(folder, _read_ledger(folder) | _entries(drafts, names))
            for name in names:
                if is_file(drafts / name):
                    write_bytes(folder / name, (drafts / name).read_bytes())
                elif is_file(folder / name):
                    (folder / name).unlink()


def own_names(folder: Path) -> set[str]:
    """Of the files in it that are as they were written."""
    written = _read_ledger(folder)
    return {name for name in (line.partition("  ")[2] for line in written) if _entries(folder, [name]) & written}


def _read_ledger(folder: Path) -> set[str]:
    return set(read_text(folder / LEDGER).splitlines()) if is_file(folder / LEDGER) else set()


def _write_ledger(folder: Path, entries: set[str]) -> None:
    write_bytes(folder / LEDGER, "".join(f"{line}\n" for line in sorted(entries)).encode())


def _entries(folder: Path, names: Collection[str]) -> set[str]:
    return {_entry(folder, name) for name in names if is_file(folder / name)}


def _entry(folder: Path, name: str) -> str:
    return f"{sha256_of(folder / name)}  {name}"
