"""A single file carries its own checksum, so that it is known for ours and unchanged with no record beside it."""

import hashlib
import re
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from counterlens.core.errors import InputError
from counterlens.core.files import is_file, reading

SEAL = re.compile(rb"counterlens-sha256:[0-9a-f]{64}")


class Place(NamedTuple):
    """In a file that `starts` so, the seal goes `before` the last of these bytes, `wrapped` so that readers skip it."""

    starts: bytes
    before: bytes
    wrapped: Callable[[bytes], bytes]


def _png_text(seal: bytes) -> bytes:
    chunk = b"tEXtSeal\0" + seal
    return (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4)


PLACES = (
    Place(b"<", b"</html>", lambda seal: b"<!-- %b -->\n" % seal),
    Place(b"%PDF", b"startxref", lambda seal: b"%% %b\n" % seal),
    Place(b"{", b"}", lambda seal: b', "seal": "%b"' % seal),
    Place(b"\x89PNG", b"\0\0\0\0IEND", _png_text),
)


def sealed(content: bytes) -> bytes:
    """For a web page, a PDF, a JSON object or a PNG."""
    place = next(each for each in PLACES if content.startswith(each.starts))
    at = content.rindex(place.before)
    return content[:at] + place.wrapped(_seal(content)) + content[at:]


def check_replaceable(path: Path) -> None:
    """Raise `InputError` unless there is nothing to lose at `path`: no file, an empty one, or one still as `sealed`."""
    if is_file(path) and not _is_sealed_or_empty(path):
        raise InputError(f"{path} may be your own work, so it stays; choose another name.")


def _is_sealed_or_empty(path: Path) -> bool:
    with reading(path) as file:
        content = file.read(4)
        place = next((each for each in PLACES if content.startswith(each.starts)), None)
        if place is None:
            return not content
        content += file.read()
    return any(_seal(content.replace(place.wrapped(seal), b"", 1)) == seal for seal in SEAL.findall(content)[-1:])


def _seal(content: bytes) -> bytes:
    return f"counterlens-sha256:{hashlib.sha256(content).hexdigest()}".encode()
