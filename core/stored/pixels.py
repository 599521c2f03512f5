"""How a file's own values become red, green and blue, as profiles and questions state it."""

from msgspec import Struct


class DeepMapping(Struct):
    mode: str = "auto"
    low: float = 0
    high: float = 1
    dicom: str = ""
    channels: tuple[str, ...] = ()
    asks_view: bool = False  # Where this is missing, a DICOM's window has always won over its table.
