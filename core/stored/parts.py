"""A `.parts` file. docs/formats.md describes the format."""

from msgspec import Struct

from counterlens.core.stored.formats import Format
from counterlens.core.stored.results import Array


class Part(Struct):
    name: str
    colour: str
    value: int


class Stage(Struct):
    hidden: Array
    output: Array


class Usual(Struct):
    areas: Array
    traits: Array
    most_unlike: float
    most_wavering: float


class TaughtParts(Struct):
    parts: tuple[Part, ...]
    pictures: int
    uses_network: bool
    side: int
    hints: Array
    stages: tuple[Stage, ...]
    smallest: tuple[float, float]
    usual: Usual


PARTS_FORMAT = Format(TaughtParts)
