"""What a model's scores are worth: its calibration, and what other thresholds would give."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from counterlens.core.arrays import Floats, Mask
from counterlens.core.validation.rates import Rate

BANDS = 10


class Band(NamedTuple):
    """The mean `score` of the answers in one tenth of the scale, and how many of them are `true`."""

    score: float
    true: Rate


@dataclass(frozen=True)
class Calibration:
    bands: list[Band]

    @classmethod
    def of(cls, scores: Floats, is_true: Mask) -> "Calibration":
        band = np.searchsorted(np.linspace(0, 1, BANDS + 1)[1:-1], scores)
        members = (band == each for each in np.unique(band))
        return cls([Band(float(scores[at].mean()), Rate(int(is_true[at].sum()), int(at.sum()))) for at in members])

    @property
    def overall(self) -> Band:
        total = sum(each.true.total for each in self.bands)
        score = sum(each.score * each.true.total for each in self.bands) / total
        return Band(score, Rate(sum(each.true.hits for each in self.bands), total))

    @property
    def error(self) -> float:
        """The mean distance between the score and the share that is true: the expected calibration error."""
        gaps = (abs(each.score * each.true.total - each.true.hits) for each in self.bands)
        return sum(gaps) / self.overall.true.total


@dataclass(frozen=True, eq=False)
class Curve:
    """The ROC curve: the shares of `false_alarms` and of true pictures `found`, as the threshold falls."""

    false_alarms: Floats
    found: Floats

    @classmethod
    def of(cls, scores: Floats, is_true: Mask) -> "Curve | None":
        """None unless there are pictures with and without the class."""
        if is_true.all() or not is_true.any():
            return None
        order = np.argsort(-scores, kind="stable")
        ends = np.r_[np.flatnonzero(np.diff(scores[order])), len(order) - 1]
        alarms, found = (np.r_[0, np.cumsum(each[order])[ends]] / each.sum() for each in (~is_true, is_true))
        return cls(alarms, found)

    @property
    def area(self) -> float:
        return float(np.trapezoid(self.found, self.false_alarms))
