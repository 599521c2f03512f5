"""A stored format as a zip archive: JSON for its fields, and a NumPy file for each array. Nothing in it can run."""

import json
import tokenize
import zipfile
import zlib
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import msgspec
import numpy as np

from counterlens.core.errors import InputError, first_line
from counterlens.core.files import reading
from counterlens.core.stored.formats import Format, converted

T = TypeVar("T")
CONTENT = "content.json"
MAX_BYTES = 4 << 30
MAX_DEFLATED_BYTES = 16 << 20
"""A larger array is a picture, which would take seconds to shrink by a little."""
DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, tokenize.TokenError, msgspec.ValidationError),
    *(ValueError, LookupError, TypeError, SyntaxError, EOFError, OSError, RuntimeError, MemoryError),
)


def write_archive(file: BinaryIO, content: object, kind: str, stored: Format, comment: str = "") -> None:
    with zipfile.ZipFile(file, "w", compresslevel=1) as archive:
        archive.comment = comment.encode()
        names: dict[int, str] = {}

        def encode(value: object) -> object:
            if isinstance(value, Path):
                return str(value)
            assert isinstance(value, np.ndarray), type(value)
            if id(value) not in names:
                names[id(value)] = f"arrays/{len(names)}.npy"
                archive.compression = zipfile.ZIP_DEFLATED if value.nbytes < MAX_DEFLATED_BYTES else zipfile.ZIP_STORED
                with archive.open(names[id(value)], "w", force_zip64=True) as member:
                    np.save(member, value, allow_pickle=False)
            return names[id(value)]

        fields = stored.dump(content, enc_hook=encode, str_keys=True)
        archive.writestr(CONTENT, json.dumps({"kind": kind, **fields}), zipfile.ZIP_DEFLATED)


def read_comment(path: Path) -> str:
    """Of an archive that `read_archive` accepts."""
    with reading(path) as file, zipfile.ZipFile(file) as archive:
        return archive.comment.decode(errors="replace")


def read_archive(path: Path, content_type: type[T], kind: str, stored: Format) -> T:
    """Raises `InputError` for a file of another kind, a damaged one, and one of a later version."""
    with reading(path) as file:
        try:
            archive = zipfile.ZipFile(file)
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise InputError(f"{path.name} unpacks to more than the limit of {MAX_BYTES >> 30} GB.")
            fields = json.loads(archive.read(CONTENT))
            if fields["kind"] != kind:
                raise InputError(f"{path.name} is not a {kind}.")

            def decode(wanted: type, value: Any) -> object:
                if wanted is Path:
                    return Path(value)
                with archive.open(value) as member:
                    array = np.lib.format.read_array(member, allow_pickle=False)
                    if member.read(1):  # Reading to the end is also what verifies the checksum.
                        raise ValueError(f"{value} is too long")
                return array

            return converted(stored.load(fields, path.name, dec_hook=decode, str_keys=True), content_type)
        except DAMAGE as error:
            raise InputError(f"{path.name} is damaged, or is not a {kind} ({first_line(error)}).") from error
