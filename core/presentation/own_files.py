"""A result's folder remembers what was written to it, so that no other file is ever replaced."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from counterlens.core.errors import InputError
from counterlens.core.files import is_file, read_text, sha256_of, write_bytes

LEDGER = ".counterlens-files"
"""One line per file, as `sha256sum` writes them."""


@contextmanager
def replacing_own(folder: Path, names: Collection[str]) -> Iterator[None]:
    """For writing or deleting these files. Raises `InputError` first if one is the user's, or was changed by them."""
    ledger = folder / LEDGER
    written = set(read_text(ledger).splitlines()) if is_file(ledger) else set()
    for name in names:
        if is_file(folder / name) and _entry(folder, name) not in written:
            raise InputError(f"{folder / name} may be your own work, so it stays; choose another folder.")
    try:
        yield
    finally:
        if entries := {_entry(folder, name) for name in names if is_file(folder / name)}:
            others = {line for line in written if line.partition("  ")[2] not in names}
            write_bytes(ledger, "".join(f"{line}\n" for line in sorted(entries | others)).encode())


def _entry(folder: Path, name: str) -> str:
    return f"{sha256_of(folder / name)}  {name}"
