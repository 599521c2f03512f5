"""What a model's scores mean, and how they become a decision."""

import math
from dataclasses import dataclass

import numpy as np

from counterlens.core.arrays import Floats, sigmoid
from counterlens.core.errors import InputError
from counterlens.core.models.scales import PERCENT, RAW, Scale

SCORES = {
    "logits": "One logit per class",
    "log-probabilities": "One log-probability per class",
    "probabilities": "Probabilities that add up to 100%",
    "multi-label": "An independent probability per label",
    "multi-label-logits": "An independent logit per label",
    "sigmoid": "One probability",
    "logit": "One logit",
    "score": "One score with no fixed range",
}
SINGLE = ("sigmoid", "logit", "score")
INDEPENDENT = ("multi-label", "multi-label-logits")
BOUNDED = ("probabilities", "multi-label", "sigmoid")
LOWEST_LOGIT = -1e30
"""Stands for minus infinity, with which margins could not be subtracted."""
SLACK = 0.01
"""How far 16-bit rounding may take probabilities from their bounds, or from adding up to 1."""
ROUNDING = 1e-6
"""A score that equals its threshold has reached it, even after rounding to 32 bits."""


@dataclass(frozen=True)
class Rule:
    """`scores` is a key of `SCORES`. A single score makes two classes, and a high one means class `positive`.

    A class in `thresholds` is decided on once its score reaches the threshold; of several, the one furthest past it.
    Until then the top class among the others is. Independent labels have a threshold of a half unless given another,
    and one more class after them, for a picture with no label.

    `overrides` says that the user chose `scores` although the model seems to give another kind.
    """

    scores: str = "logits"
    thresholds: tuple[tuple[int, float], ...] = ()
    positive: int = 1
    overrides: bool = False

    def __post_init__(self) -> None:
        if self.scores not in SCORES:
            raise InputError(f"“{self.scores}” is no kind of score; choose from {', '.join(SCORES)}.")
        if self.positive not in (0, 1):
            raise InputError(f"A single score stands for class 0 or 1, not {self.positive}.")
        if len(dict(self.thresholds)) < len(self.thresholds):
            raise InputError("A class has two thresholds; give it one.")
        for index, value in self.thresholds:
            if not abs(value) < -LOWEST_LOGIT or not (self.is_raw or 0 < value < 1):
                raise InputError(f"A threshold lies between 0 and 1 (or 0% and 100%), not at {value:g}.")
            if self.is_raw and index != self.positive:
                raise InputError("The threshold of a single score belongs to the class that a high score means.")

    @property
    def is_raw(self) -> bool:
        """Whether the score is on the model's own scale."""
        return self.scores == "score"

    @property
    def scale(self) -> Scale:
        return RAW if self.is_raw else PERCENT

    @property
    def is_single(self) -> bool:
        return self.scores in SINGLE

    @property
    def is_multi_label(self) -> bool:
        return self.scores in INDEPENDENT

    @property
    def is_top_class(self) -> bool:
        return not self.thresholds and not self.is_multi_label

    def limits(self, classes: int) -> dict[int, float]:
        """The threshold of each class that has one."""
        return dict.fromkeys(range(classes - 1) if self.is_multi_label else (), 0.5) | dict(self.thresholds)

    def logits(self, scores: Floats) -> Floats:
        """Rows of the model's own output as rows of logits, one column per class."""
        if self.scores == "probabilities":
            return _log(scores)
        logits = _log(scores) - _log(1 - scores) if self.scores in BOUNDED else np.maximum(scores, LOWEST_LOGIT)
        if self.is_multi_label:
            return np.hstack([logits, -logits.max(axis=1, keepdims=True)])
        if self.is_single:
            return np.hstack([-logits, logits] if self.positive else [logits, -logits]) / 2
        return logits

    def probabilities(self, logits: Floats) -> Floats:
        """The number shown for each class. Both classes of a raw score show that score."""
        logits = logits.astype(np.float64)
        if self.is_raw:
            return 2 * logits[..., [self.positive] * 2]
        if self.is_multi_label:
            return sigmoid(logits)
        weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
        return weights / weights.sum(axis=-1, keepdims=True)

    def standing(self, logits: Floats) -> Floats:
        """Numbers like logits whose highest is the decision. A class with a threshold is above 0 once it is reached."""
        if self.is_top_class:
            return logits
        limits = self.limits(logits.shape[-1])
        standing = logits.astype(np.float64)
        if others := [index for index in range(logits.shape[-1]) if index not in limits]:
            standing -= standing[..., others].max(axis=-1, keepdims=True)
        for index, threshold in limits.items():
            standing[..., index] = self._excess(logits, index, threshold) + ROUNDING
        return standing

    def _excess(self, logits: Floats, index: int, threshold: float) -> Floats:
        own = logits[..., index].astype(np.float64)
        if self.is_raw:
            return (2 * own - threshold) / (abs(threshold) or 1)
        if not self.is_multi_label:
            own -= np.logaddexp.reduce(np.delete(logits, index, axis=-1), axis=-1, dtype=np.float64)
        return own - math.log(threshold / (1 - threshold))


def read_score(text: str) -> float:
    """A number as people type it: 0.1, 0,1 or 10%."""
    number = text.strip().replace(",", ".").replace("−", "-")
    try:
        value = float(number.removesuffix("%")) / (100 if number.endswith("%") else 1)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise InputError(f"“{text}” is not a number such as 0.1 or 10%.")
    return value


def _log(probabilities: Floats) -> Floats:
    return np.log(np.maximum(probabilities, np.finfo(np.float32).tiny))
