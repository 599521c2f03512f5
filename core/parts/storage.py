"""Taught parts as a file: JSON under gzip, whose checksum reveals damage. Nothing in it can run."""

import base64
import gzip
import io
import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from counterlens.core.arrays import Floats
from counterlens.core.errors import InputError, first_line
from counterlens.core.files import is_file, reading, write_bytes
from counterlens.core.names import plain_name
from counterlens.core.parts.doubt import TRAITS
from counterlens.core.parts.grid import FINEST_SIDE, USUAL_SIDE
from counterlens.core.parts.hints import AXES, patch_depth
from counterlens.core.parts.looks import CONTEXT_DEPTH, OWN_DEPTH
from counterlens.core.parts.part import BACKGROUND, COLOUR, MOST_PARTS
from counterlens.core.parts.stage import HIDDEN
from counterlens.core.parts.taught import TaughtParts
from counterlens.core.segments.runs import NOTHING
from counterlens.core.stored.formats import converted
from counterlens.core.stored.parts import PARTS_FORMAT

PARTS_SUFFIX = ".parts"
KIND = "Counterlens parts"
MOST_MEGABYTES, MOST_STAGES = 8, 4
_MOST_BYTES = MOST_MEGABYTES * 10**6
_DAMAGE = (msgspec.ValidationError, zlib.error, ValueError, LookupError, TypeError, EOFError, OSError, RecursionError)


def parts_bytes(parts: TaughtParts) -> bytes:
    """The same parts always give the same bytes."""
    fields = {"kind": KIND, **PARTS_FORMAT.dump(parts, enc_hook=_encoded)}
    return gzip.compress(json.dumps(fields).encode(), mtime=0)


def parts_from_bytes(content: bytes, name: str) -> TaughtParts:
    """Raises `InputError`, which calls the file `name`."""
    if len(content) <= _MOST_BYTES and not content.startswith(b"\x1f\x8b"):
        raise InputError(f"{name} is damaged, or is not a file of taught parts.")
    try:
        text = (
            content if len(content) > _MOST_BYTES else gzip.GzipFile(fileobj=io.BytesIO(content)).read(_MOST_BYTES + 1)
        )
        if len(text) > _MOST_BYTES:
            raise InputError(f"{name} holds more than the limit of {MOST_MEGABYTES} MB for taught parts.")
        fields = json.loads(text)
        if fields["kind"] != KIND:
            raise ValueError("it is of another kind")
        parts = converted(PARTS_FORMAT.load(fields, name, dec_hook=_decoded), TaughtParts)
        if not all(_consistency(parts)):
            raise ValueError("its pieces do not fit each other")
        return parts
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


def _consistency(taught: TaughtParts) -> Iterator[bool]:
    """What the types alone do not guarantee. Each check may rely on those before it."""
    parts, count, usual = taught.parts, len(taught.parts), taught.usual
    yield 2 <= count <= MOST_PARTS + 1 and parts[-1].key == BACKGROUND
    yield len({each.key for each in parts}) == len({each.value for each in parts}) == count
    for part in parts:
        yield part.name == plain_name(part.name) != "" and 0 <= part.value < NOTHING
        yield not part.colour or bool(COLOUR.fullmatch(part.colour))
    yield USUAL_SIDE <= taught.side <= FINEST_SIDE and all(0 <= each <= 1 for each in taught.smallest)
    yield (
        taught.hints.shape == (patch_depth(taught.uses_network), count + AXES)
        and 1 <= len(taught.stages) <= MOST_STAGES
    )
    for number, stage in enumerate(taught.stages):
        yield stage.hidden.shape == (HIDDEN, OWN_DEPTH + count + AXES + bool(number) * CONTEXT_DEPTH * count + 1)
        yield stage.output.shape == (count, HIDDEN + 1)
    yield (
        taught.pictures > 0 and usual.areas.shape == (count,) and usual.traits.shape == (taught.pictures, count, TRAITS)
    )
    yield usual.areas.min() >= 0 and usual.most_unlike > 0 and usual.most_wavering > 0


def _encoded(array: Floats) -> dict[str, Any]:
    return {"shape": array.shape, "float32": base64.b64encode(array.astype("<f4").tobytes()).decode()}


def _decoded(_: type, fields: dict[str, Any]) -> Floats:
    array = np.frombuffer(base64.b64decode(fields["float32"]), "<f4").reshape(fields["shape"])
    if not np.isfinite(array).all():
        raise ValueError("it holds a number that is not finite")
    return array
