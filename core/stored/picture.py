"""A picture, as a project keeps it."""

from msgspec import Struct, field

from counterlens.core.stored.results import Array


class Header(Struct):
    format: str
    size: tuple[int, int]
    mode: str
    pages: int
    is_slide: bool
    is_model_input: bool


class Part(Struct):
    page: int = 0
    region: tuple[int, int, int, int] | None = None


class DeepPixels(Struct):
    values: Array
    declared: tuple[float, float] = field(name="stated")
    is_window: bool
    inverted: bool
    opacity: Array | None


class Picture(Struct):
    pixels: Array
    name: str
    is_model_input: bool
    header: Header | None = None
    part: Part = field(default_factory=Part)
    deep: DeepPixels | None = None
    span: tuple[float, float] | None = None
