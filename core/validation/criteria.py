"""Acceptance criteria. One is met or missed only if its whole 95% interval says so."""

import hashlib
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, cast

from counterlens.core.errors import InputError
from counterlens.core.models.rule import read_score
from counterlens.core.tables.labels import Labels
from counterlens.core.validation.figures import BY_CLASS, Validation
from counterlens.core.validation.rates import Rate, Z

Measure = Literal["sensitivity", "specificity", "precision", "accuracy"]
Outcome = Literal["missed", "undecided", "met"]
MEASURES = (*BY_CLASS, "accuracy")
WORST_FIRST: tuple[Outcome, ...] = ("missed", "undecided", "met")
TYPED = re.compile(rf"(?:(.+)[\s:])?\s*({'|'.join(MEASURES)})\s*(?:>?=|≥)(.+)", re.IGNORECASE)


@dataclass(frozen=True)
class Criterion:
    """At `least` this much, for class `index` or else for every class. Accuracy is about all pictures."""

    measure: Measure
    least: float
    index: int | None = None

    def __post_init__(self) -> None:
        if self.measure not in MEASURES:
            raise InputError(f"“{self.measure}” is no measure; choose from {', '.join(MEASURES)}.")
        if not 0 < self.least < 1:
            raise InputError("A criterion lies above 0% and below 100%, which no number of pictures could prove.")
        if self.measure == "accuracy" and self.index is not None:
            raise InputError("Accuracy is about all pictures; for one class, ask for its sensitivity.")


def read_criterion(text: str, labels: Labels) -> Criterion:
    """From "sensitivity=90%" or "Basophil sensitivity=0.95". Raises `InputError`."""
    if not (found := TYPED.fullmatch(text.strip())):
        raise InputError(f"“{text}” is no criterion such as sensitivity=90%; the measures are {', '.join(MEASURES)}.")
    name, measure, number = found.groups()
    least = read_score(number)
    least /= 100 if least > 1 and "%" not in number else 1
    return Criterion(cast(Measure, measure.lower()), least, labels.index_of(name.strip(" :")) if name else None)


@dataclass(frozen=True)
class Check:
    """A criterion held against one class, or against all pictures."""

    index: int | None
    rate: Rate
    least: float

    @property
    def outcome(self) -> Outcome:
        low, high = self.rate.interval
        return "met" if low >= self.least else "missed" if high < self.least else "undecided"

    @property
    def is_below(self) -> bool:
        return self.rate.hits < self.least * self.rate.total

    @property
    def pictures_needed(self) -> int | None:
        """How many in all would decide it, if the share stayed as it is."""
        gap = abs((self.rate.value or 0) - self.least)
        if not self.rate.total or self.rate.worst or gap < 1e-9:
            return None
        return math.ceil(Z**2 * self.least * (1 - self.least) / gap**2)


@dataclass(frozen=True)
class Assessment:
    criterion: Criterion
    checks: list[Check]

    @classmethod
    def of(cls, criterion: Criterion, validation: Validation) -> "Assessment":
        if criterion.measure == "accuracy":
            return cls(criterion, [Check(None, validation.accuracy, criterion.least)])
        chosen = (each for each in validation.by_class.items() if criterion.index in (None, each[0]))
        return cls(criterion, [Check(index, each.rate(criterion.measure), criterion.least) for index, each in chosen])

    @property
    def outcome(self) -> Outcome:
        return worst([each.outcome for each in self.checks])

    def having(self, outcome: Outcome) -> list[Check]:
        """The lowest share first."""
        checks = (each for each in self.checks if each.outcome == outcome)
        return sorted(checks, key=lambda each: (not each.rate.total, each.rate.value or 0))


def worst(outcomes: Sequence[Outcome]) -> Outcome:
    return min(outcomes, key=WORST_FIRST.index, default="undecided")


def basis_of(validation: Validation, criteria: Sequence[Criterion]) -> str:
    """Changes with the figures and the criteria, on which a decision rests."""
    counts = [(each.found, each.missed, each.false_alarms, each.cleared) for each in validation.by_class.values()]
    asked = [(each.measure, each.least, each.index) for each in criteria]
    return hashlib.sha256(repr((counts, asked)).encode()).hexdigest()[:16]
