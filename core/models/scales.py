"""How the scores of each scale are written and drawn. Only a probability is ever shown as a percentage."""

import math
from collections.abc import Sequence


def percent(share: float) -> str:
    """Never rounds to "0%" or "100%" what is not."""
    if 0 < share < 0.001:
        return "<0.1%"
    if 0.999 < share < 1:
        return ">99.9%"
    return f"{share:.1%}" if 0 < share < 0.0095 or 0.9905 < share < 1 else f"{share:.0%}"


class Scale:
    """Probabilities. `name` is what the JSON calls the scale, and `unit` heads a column of changes."""

    name, unit, prefix = "probability", "Points", ""

    def level(self, value: float, threshold: float | None = None) -> str:
        """With further digits where rounding would hide on which side of its `threshold` the score is."""
        if threshold is None or value == threshold:
            return percent(value)
        digits = next((n for n in range(4) if f"{value:.{n}%}" != f"{threshold:.{n}%}"), 4)
        return f"{value:.{digits}%}" if digits else percent(value)

    def precisely(self, value: float) -> str:
        return f"{value:.2%}"

    def threshold(self, value: float) -> str:
        """In full, so that it reads back as the same number."""
        return f"{100 * value:.12g}%"

    def change(self, value: float, error: float | None = None) -> str:
        return _signed(100 * value, error and 100 * error, ".1f")

    def change_title(self, label: str) -> str:
        return f"Change in the score of {label}"

    def bar_length(self, value: float, threshold: float | None) -> float:
        """From 0 to 1."""
        return value

    def axis(self, values: Sequence[float]) -> tuple[float, float]:
        return 0, math.ceil(10 * max(values)) / 10

    def least_span(self, start: float) -> float:
        """Of a waterfall that begins at `start`, so that a change of next to nothing does not fill it."""
        return 0.1


class LogOdds(Scale):
    name, unit = "log-odds", "Log-odds"

    def level(self, value: float, threshold: float | None = None) -> str:
        return self.change(value)

    def change(self, value: float, error: float | None = None) -> str:
        return _signed(value, error, ".2f")

    def change_title(self, label: str) -> str:
        return f"Change in the log-odds of {label}"

    def least_span(self, start: float) -> float:
        return 1


class RawScale(Scale):
    """A model's own, with no fixed range."""

    name, unit, prefix = "raw", "Score", "score "

    def level(self, value: float, threshold: float | None = None) -> str:
        differing = (n for n in range(4, 8) if threshold in (None, value) or f"{value:.{n}g}" != f"{threshold:.{n}g}")
        return f"{value:z.{next(differing, 8)}g}".replace("-", "−")

    def precisely(self, value: float) -> str:
        return self.level(value)

    def threshold(self, value: float) -> str:
        return f"{value:.12g}"

    def change(self, value: float, error: float | None = None) -> str:
        return _signed(value, error, ".3g")

    def change_title(self, label: str) -> str:
        return "Change in the model's score"

    def bar_length(self, value: float, threshold: float | None) -> float:
        """Half full at the threshold, and then ever more slowly fuller."""
        return value if threshold is None else (1 + math.tanh((value - threshold) / (abs(threshold) or 1))) / 2

    def axis(self, values: Sequence[float]) -> tuple[float, float]:
        return min(values), max(values)

    def least_span(self, start: float) -> float:
        return abs(start) / 10


PERCENT, RAW = Scale(), RawScale()
SCALES = {scale.name: scale for scale in (PERCENT, LogOdds(), RAW)}


def _signed(value: float, error: float | None, digits: str) -> str:
    return f"{value:+z{digits}}".replace("-", "−") + ("" if error is None else f" ± {error:{digits}}")
