"""A `.parts` file. docs/teaching.md describes the format."""

from msgspec import Struct

from counterlens.core.stored.formats import Format
from counterlens.core.stored.results import Array


class Part(Struct):
    name: str
    colour: str
    value: int


class TaughtParts(Struct):
    parts: tuple[Part, ...]
    pictures: int
    layers: tuple[Array, ...]


PARTS_FORMAT = Format(TaughtParts)
