"""What a search is after. SEDC and SEDC-T are one search with different goals.

Every method takes rows of logits and gives one number per row, where higher is better.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from counterlens.core.arrays import Floats, Mask
from counterlens.core.models.rule import Rule

TOP_CLASS = Rule()


class Goal(Protocol):
    def met(self, logits: Floats) -> Mask: ...

    def margin(self, logits: Floats) -> Floats:
        """How far past the decision boundary a row is; negative before it."""

    def odds(self, logits: Floats) -> Floats:
        """Like the margin, but smooth: it does not depend on which rival happens to lead."""

    def promise(self, logits: Floats) -> Floats:
        """The paper's order of expansion."""

    def preference(self, logits: Floats) -> Floats:
        """The paper's choice among several EdCs."""


@dataclass(frozen=True)
class LeaveClass:
    """SEDC: any class but the predicted one."""

    predicted: int
    rule: Rule = TOP_CLASS

    def met(self, logits: Floats) -> Mask:
        return self.rule.standing(logits).argmax(axis=1) != self.predicted

    def margin(self, logits: Floats) -> Floats:
        return -_lead(self.rule.standing(logits), self.predicted)

    def odds(self, logits: Floats) -> Floats:
        standing = self.rule.standing(logits)
        return np.logaddexp.reduce(np.delete(standing, self.predicted, axis=1), axis=1) - standing[:, self.predicted]

    def promise(self, logits: Floats) -> Floats:
        if not self.rule.is_top_class:
            return self.margin(logits)
        if self.rule.scores in ("probabilities", "log-probabilities"):
            # The odds against the class give the paper's order, and still differ where its probability rounds to 1.
            return self.odds(logits)
        return -logits[:, self.predicted]

    preference = promise


@dataclass(frozen=True)
class ReachClass:
    """SEDC-T: the target class decided on."""

    predicted: int
    target: int
    rule: Rule = TOP_CLASS

    def met(self, logits: Floats) -> Mask:
        return self.rule.standing(logits).argmax(axis=1) == self.target

    def margin(self, logits: Floats) -> Floats:
        return _lead(self.rule.standing(logits), self.target)

    def promise(self, logits: Floats) -> Floats:
        return logits[:, self.target] - logits[:, self.predicted] if self.rule.is_top_class else self.margin(logits)

    odds = promise

    def preference(self, logits: Floats) -> Floats:
        return logits[:, self.target] if self.rule.is_top_class else self.margin(logits)


@dataclass(frozen=True)
class CrossThreshold:
    """One label of a multi-label model switched on or off, whatever becomes of the others."""

    label: int
    upwards: bool
    rule: Rule

    def met(self, logits: Floats) -> Mask:
        return self.margin(logits) > 0

    def margin(self, logits: Floats) -> Floats:
        return self.rule.standing(logits)[:, self.label] * (1 if self.upwards else -1)

    odds = promise = preference = margin


def goal_for(rule: Rule, logits: Floats, target: int | None) -> Goal:
    """The goal for a picture that has the one row `logits`: to reach `target`, or with None to leave its class."""
    predicted = int(rule.standing(logits).argmax())
    label = predicted if target is None else target
    if rule.is_multi_label and label < len(logits) - 1:
        return CrossThreshold(label, target is not None, rule)
    return LeaveClass(predicted, rule) if target is None else ReachClass(predicted, target, rule)


def target_of(goal: Goal) -> int | None:
    if isinstance(goal, CrossThreshold):
        return goal.label if goal.upwards else None
    return goal.target if isinstance(goal, ReachClass) else None


def _lead(logits: Floats, index: int) -> Floats:
    rivals = logits.copy()
    rivals[:, index] = -np.inf
    return logits[:, index] - rivals.max(axis=1)
