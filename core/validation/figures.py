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

    A class that is neither `present` nor `absent` is open. None stands for all the others.
    """

    present: Collection[int]
    absent: Collection[int] | None
    said: Collection[int]
    is_right: bool

    def is_open(self, index: int) -> bool:
        return index not in self.present and not self.lacks(index)

    def lacks(self, index: int) -> bool:
        return index not in self.present if self.absent is None else index in self.absent


@dataclass(frozen=True)
class ClassFigures:
    found: int
    missed: int
    false_alarms: int
    cleared: int
    unchecked: int = 0
    """The pictures that are given the class, and are not known to have or lack it."""

    @property
    def pictures(self) -> int:
        return self.found + self.missed

    @property
    def occurs(self) -> bool:
        return bool(self.pictures or self.false_alarms)

    def rate(self, measure: str) -> Rate:
        """For one of `BY_CLASS`."""
        if measure == "precision" and self.unchecked:
            given = self.found + self.false_alarms
            worst = Rate(self.found, given + self.unchecked)
            return Rate(self.found, given, worst) if self.cleared or self.false_alarms else Rate(0, 0)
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
        open_labels = [[index for index in each.said if each.is_open(index)] for each in answers]
        unchecked = Counter(index for each in open_labels for index in each if index in classes)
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
                unchecked[at],
            )
            for at in classes
        }
        doubts = [
            any(index in unchecked for index in own)
            for each, own in zip(answers, open_labels, strict=True)
            if each.is_right
        ]
        worst = Rate(doubts.count(False), len(answers)) if any(doubts) else None
        return cls(Rate(len(doubts), len(answers), worst), by_class)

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
