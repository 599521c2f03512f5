"""How a model wants a file's own values turned into 256 levels of red, green and blue."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from counterlens.core.errors import InputError
from counterlens.core.images.channels import LEFT_OUT, read_colour
from counterlens.core.images.views import read_view_name

MODES = {
    "auto": "Automatic",
    "file": "Always the file’s own range, however flat it looks",
    "range": "A fixed range, the same for every picture",
    "stretch": "Stretch each picture, lowest to highest",
}


class Span(NamedTuple):
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.low:g} to {self.high:g}".replace("-", "−")


@dataclass(frozen=True)
class DeepMapping:
    """`mode` is a key of `MODES`. In a fixed range, `low` becomes black and `high` white.

    Before that, `dicom` applies a file's "window" or "table" (the second is "window:2"), or "none". Afterwards,
    `channels` gives each channel its colour, or "none". Without `asks_view`, a window wins over a table unasked.
    """

    mode: str = "auto"
    low: float = 0
    high: float = 1
    dicom: str = ""
    channels: tuple[str, ...] = ()
    asks_view: bool = field(default=True, compare=False)  # It never changes a pixel, so studies stay comparable.

    def __post_init__(self) -> None:
        if self.mode not in MODES:
            raise InputError(f"“{self.mode}” is no mapping of deep pixels; choose from {', '.join(MODES)}.")
        if not -1e38 < self.low < self.high < 1e38:
            raise InputError(f"A range runs from a lower to a higher number, not from {Span(self.low, self.high)}.")
        object.__setattr__(self, "dicom", read_view_name(self.dicom))
        object.__setattr__(self, "channels", tuple(map(read_colour, self.channels)))
        if set(self.channels) == {LEFT_OUT}:
            raise InputError("Give at least one channel a colour.")

    def __str__(self) -> str:
        parts = [str(Span(self.low, self.high)) if self.mode == "range" else self.mode]
        parts += [f"DICOM view: {self.dicom}"] if self.dicom else []
        parts += [f"channels: {', '.join(self.channels)}"] if self.channels else []
        return "; ".join(parts)

    def over(self, base: "DeepMapping") -> "DeepMapping":
        """This mapping, with what it leaves open taken from `base`."""
        levels = base if self.mode == "auto" and (self.dicom or self.channels) else self
        return replace(levels, dicom=self.dicom or base.dicom, channels=self.channels or base.channels)
