"""How a file's own values become red, green and blue, as profiles and questions state it."""

from msgspec import Struct


class DeepMapping(Struct):
    mode: str = "auto"
    low: float = 0
    high: float = 1
