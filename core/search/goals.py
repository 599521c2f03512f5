"""What a search is after. SEDC and SEDC-T are one search with different goals.

Every method takes rows of logits and gives one number per row, where higher is better.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from counterlens.core.arrays import Floats, Mask


class Goal(Protocol):
    def met(self, logits: Floats) -> Mask: ...

    def margin(self, logits: Floats) -> Floats:
        """How far past the decision boundary a row is; negative before it."""

    def promise(self, logits: Floats) -> Floats:
        """The paper's order of expansion."""

    def preference(self, logits: Floats) -> Floats:
        """The paper's choice among several EdCs."""


@dataclass(frozen=True)
class LeaveClass:
    """SEDC: any class but the predicted one."""

    predicted: int

    def met(self, logits: Floats) -> Mask:
        return logits.argmax(axis=1) != self.predicted

    def margin(self, logits: Floats) -> Floats:
        return -_lead(logits, self.predicted)

    def promise(self, logits: Floats) -> Floats:
        return -logits[:, self.predicted]

    preference = promise


@dataclass(frozen=True)
class ReachClass:
    """SEDC-T: the target class on top."""

    predicted: int
    target: int

    def met(self, logits: Floats) -> Mask:
        return logits.argmax(axis=1) == self.target

    def margin(self, logits: Floats) -> Floats:
        return _lead(logits, self.target)

    def promise(self, logits: Floats) -> Floats:
        return logits[:, self.target] - logits[:, self.predicted]

    def preference(self, logits: Floats) -> Floats:
        return logits[:, self.target]


def _lead(logits: Floats, index: int) -> Floats:
    return logits[:, index] - np.delete(logits, index, axis=1).max(axis=1)
