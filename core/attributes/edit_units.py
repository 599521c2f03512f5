"""A photo edit's strength, from 0 to 1, in the unit in which people know that edit."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from counterlens.core.errors import InputError

DEGREES, PERCENT, LEVELS, PIXELS = "degrees", "percent", "grey levels", "pixels"
SYMBOLS = {DEGREES: "°", PERCENT: "%", LEVELS: " grey levels", PIXELS: " px"}
SPELLINGS = {
    DEGREES: ("deg", "°", "º", "degree", "degrees"),
    PERCENT: ("%", "percent"),
    LEVELS: ("levels", "level", "grey levels", "grey level", "gray levels", "gray level"),
    PIXELS: ("px", "pixel", "pixels"),
}
ROUNDING = 1.005
"""The largest amount is shown with three digits, and can be typed as it is shown."""


@dataclass(frozen=True)
class Unit:
    """An amount of `full` is strength 1. `suffix` says what the number alone would not."""

    name: str
    full: float
    suffix: str = ""
    curve: Callable[[float], float] = float
    """The share of `full` at a strength."""
    inverse: Callable[[float], float] = float

    @classmethod
    def of_scaling(cls, factor: float) -> "Unit":
        """The percent by which something grows or shrinks that is `factor ** strength` times its size."""
        return cls(
            PERCENT,
            100 * abs(factor - 1),
            " in size",
            lambda strength: (factor**strength - 1) / (factor - 1),
            lambda share: math.log(1 + share * (factor - 1), factor),
        )

    def amount(self, strength: float) -> float:
        return round(self.full * self.curve(strength), 6)

    def strength(self, amount: float) -> float:
        return self.inverse(min(amount / self.full, 1))

    def brief(self, strength: float) -> str:
        return f"{self.amount(strength):.3g}{SYMBOLS[self.name]}"

    def text(self, strength: float) -> str:
        return self.brief(strength) + self.suffix

    def read(self, amount: float, spelling: str, change: str) -> float:
        """The strength of an amount that the user typed for `change`. Raises `InputError`."""
        spellings = SPELLINGS[self.name]
        if " ".join(spelling.lower().split()) not in spellings:
            raise InputError(f"{change} is in {self.name}, not in “{spelling}”; write {amount:g}{spellings[0]}.")
        if not 0 < amount <= self.full * ROUNDING:
            raise InputError(f"{change} must be above 0 and at most {self.text(1)}, not {amount:g}.")
        return self.strength(amount)
