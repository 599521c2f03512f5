"""A picture, as a project keeps it."""

from msgspec import Struct, field

from counterlens.core.stored.pixels import DeepMapping
from counterlens.core.stored.results import Array


class Header(Struct):
    format: str
    size: tuple[int, int]
    mode: str
    pages: int
    is_slide: bool
    is_model_input: bool
    depth: int | None = None
    times_first: bool = False


class Part(Struct):
    page: int = 0
    region: tuple[int, int, int, int] | None = None


class View(Struct):
    low: float
    high: float
    is_sigmoid: bool
    table: Array | None
    first: int


class Channel(Struct):
    name: str
    colour: str


class DeepPixels(Struct):
    values: Array
    declared: tuple[float, float] = field(name="stated")
    is_window: bool
    inverted: bool
    opacity: Array | None
    views: tuple[View, ...] = ()
    channels: tuple[Channel, ...] = ()
    is_8_bit: bool = False


class Picture(Struct):
    pixels: Array
    name: str
    is_model_input: bool
    header: Header | None = None
    part: Part = field(default_factory=Part)
    deep: DeepPixels | None = None
    span: tuple[float, float] | None = None
    mapping: DeepMapping = field(default_factory=DeepMapping)
