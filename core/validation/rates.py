"""A share of pictures, with its 95% interval."""

import math
from dataclasses import dataclass

from counterlens.core.models.scales import percent

Z = 1.959963984540054


def wilson(share: float, trials: float) -> tuple[float, float]:
    """Wilson's score interval, which stays honest at 0% and 100% and for few pictures."""
    centre = (trials * share + Z**2 / 2) / (trials + Z**2)
    reach = Z * math.sqrt(max(trials * share * (1 - share), 0) + Z**2 / 4) / (trials + Z**2)
    return max(min(centre - reach, share), 0), min(max(centre + reach, share), 1)


@dataclass(frozen=True)
class Rate:
    """With a `total` of 0 there is no `value`, and the interval rules nothing out.

    Where the truth of some labels is open, the interval reaches down to that of the `worst` case.
    """

    hits: int
    total: int
    worst: "Rate | None" = None

    @property
    def value(self) -> float | None:
        return self.hits / self.total if self.total else None

    @property
    def interval(self) -> tuple[float, float]:
        low, high = wilson(self.hits / self.total, self.total) if self.total else (0, 1)
        return min(low, self.worst.interval[0]) if self.worst else low, high

    @property
    def range_text(self) -> str:
        return " to ".join(map(percent, self.interval))

    @property
    def text(self) -> str:
        """Such as "83% (66% to 93%)"."""
        return f"{percent(self.hits / self.total)} ({self.range_text})" if self.total else "–"

    def as_data(self) -> dict[str, float | None]:
        low, high = self.interval if self.total else (None, None)
        return {"value": self.value, "low": low, "high": high}
