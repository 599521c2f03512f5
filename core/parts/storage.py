"""Taught parts as a file: JSON under gzip, whose checksum reveals damage. Nothing in it can run."""

import base64
import gzip
import io
import json
import zlib
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from counterlens.core.arrays import Floats
from counterlens.core.errors import InputError, first_line
from counterlens.core.files import is_file, reading, write_bytes
from counterlens.core.parts.taught import TaughtParts
from counterlens.core.stored.formats import converted
from counterlens.core.stored.parts import PARTS_FORMAT

PARTS_SUFFIX = ".parts"
KIND = "Counterlens parts"
MOST_MEGABYTES = 8
_MOST_BYTES = MOST_MEGABYTES * 10**6
_DAMAGE = (msgspec.ValidationError, zlib.error, ValueError, LookupError, TypeError, EOFError, OSError, RecursionError)


def parts_bytes(parts: TaughtParts) -> bytes:
    """The same parts always give the same bytes."""
    fields = {"kind": KIND, **PARTS_FORMAT.dump(parts, enc_hook=_encoded)}
    return gzip.compress(json.dumps(fields).encode(), mtime=0)


def parts_from_bytes(content: bytes, name: str) -> TaughtParts:
    """Raises `InputError`, which calls the file `name`."""
    try:
        text = (
            content if len(content) > _MOST_BYTES else gzip.GzipFile(fileobj=io.BytesIO(content)).read(_MOST_BYTES + 1)
        )
        if len(text) > _MOST_BYTES:
            raise InputError(f"{name} holds more than the limit of {MOST_MEGABYTES} MB for taught parts.")
        fields = json.loads(text)
        if fields["kind"] != KIND:
            raise ValueError("it is of another kind")
        return converted(PARTS_FORMAT.load(fields, name, dec_hook=_decoded), TaughtParts)
    except _DAMAGE as error:
        raise InputError(f"{name} is damaged, or is not a file of taught parts ({first_line(error)}).") from error


def read_parts(path: str | Path) -> TaughtParts:
    """Raises `InputError` for a file of another kind, a damaged one, and one of a later version."""
    with reading(Path(path)) as file:
        return parts_from_bytes(file.read(_MOST_BYTES + 1), Path(path).name)


def write_parts(parts: TaughtParts, path: str | Path) -> None:
    """Whole or not at all. Raises `InputError` rather than replace anything but taught parts."""
    check_replaceable(Path(path))
    write_bytes(Path(path), parts_bytes(parts))


def check_replaceable(path: Path) -> None:
    if is_file(path) and path.stat().st_size:
        try:
            read_parts(path)
        except InputError as error:
            raise InputError(f"{error} It was left as it is; choose another name.") from error


def _encoded(array: Floats) -> dict[str, Any]:
    return {"shape": array.shape, "float32": base64.b64encode(array.astype("<f4").tobytes()).decode()}


def _decoded(_: type, fields: dict[str, Any]) -> Floats:
    array = np.frombuffer(base64.b64decode(fields["float32"]), "<f4").reshape(fields["shape"])
    if not np.isfinite(array).all():
        raise ValueError("it holds a number that is not finite")
    return array
