"""Sensitivity, specificity and precision by true class, and the confusion matrix."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from counterlens.core.validation.rates import Rate

BY_CLASS = ("sensitivity", "specificity", "precision")


class Answer(NamedTuple):
    """What is true of a picture, and the classes that the model `said`.

    A class that is neither `present` nor `absent` is open, and counts nowhere. None stands for all the others.
    """

    present: Collection[int]
    absent: Collection[int] | None
    said: Collection[int]
    is_right: bool

    def lacks(self, index: int) -> bool:
        return index not in self.present if self.absent is None else index in self.absent


@dataclass(frozen=True)
class ClassFigures:
    found: int
    missed: int
    false_alarms: int
    cleared: int
    open: int = 0

    @property
    def pictures(self) -> int:
        return self.found + self.missed

    @property
    def occurs(self) -> bool:
        return bool(self.pictures or self.false_alarms)

    def rate(self, measure: str) -> Rate:
        """For one of `BY_CLASS`. If no picture is known to lack the class, but some may, precision cannot be told."""
        if measure == "precision" and self.open and not (self.cleared or self.false_alarms):
            return Rate(0, 0)
        hits, misses = {
            "sensitivity": (self.found, self.missed),
            "specificity": (self.cleared, self.false_alarms),
            "precision": (self.found, self.false_alarms),
        }[measure]
        return Rate(hits, hits + misses)


@dataclass(frozen=True)
class Validation:
    """`by_class` has the empty classes too."""

    accuracy: Rate
    by_class: dict[int, ClassFigures]

    @classmethod
    def of(cls, answers: Sequence[Answer], classes: Sequence[int]) -> "Validation":
        present = Counter(index for each in answers for index in each.present)
        found = Counter(index for each in answers for index in each.present if index in each.said)
        false_alarms = Counter(index for each in answers for index in each.said if each.lacks(index))
        complete = [each for each in answers if each.absent is None]
        absent = Counter(dict.fromkeys(classes, len(complete)))
        absent.subtract(index for each in complete for index in each.present)
        absent.update(index for each in answers for index in each.absent or ())
        by_class = {
            at: ClassFigures(
                found[at],
                present[at] - found[at],
                false_alarms[at],
                absent[at] - false_alarms[at],
                len(answers) - present[at] - absent[at],
            )
            for at in classes
        }
        return cls(Rate(sum(each.is_right for each in answers), len(answers)), by_class)

    @property
    def occurring(self) -> list[int]:
        """The classes that some picture has, or is given."""
        return [index for index, each in self.by_class.items() if each.occurs]


@dataclass(frozen=True)
class Confusion:
    """`counts` are by true and predicted class."""

    counts: Counter[tuple[int, int]]

    @cached_property
    def classes(self) -> list[int]:
        return sorted({index for pair in self.counts for index in pair})

    @cached_property
    def _largest(self) -> dict[bool, int]:
        return {true == said: number for (true, said), number in reversed(self.counts.most_common())}

    def strength(self, truth: int, predicted: int) -> float:
        """From 0 to 1, to shade a cell. Mistakes have a scale of their own, or the right answers would drown them."""
        return (self.counts[truth, predicted] / self._largest.get(truth == predicted, 1)) ** 0.5
