"""What the empty background's tint is worth to a model. Removal cannot tell, since every fill carries that tint."""

import itertools
from typing import NamedTuple

import numpy as np

from counterlens.core.arrays import Floats, Mask, Pixels
from counterlens.core.game import Scorer
from counterlens.core.results.goals import Goal
from counterlens.core.search.criteria import NARROW_SHARE
from counterlens.core.segments.background import Colour
from counterlens.core.tasks import Progress, Task

DIRECTIONS = np.array([[1, -0.5, -0.5], [-0.5, 1, -0.5], [-0.5, -0.5, 1], [1, 1, 1]])
SHIFTS = (15, -15, 40, -40)
"""In grey levels. Much more would turn glass into a thing."""
ALIKE = 0.5
"""A model that reads the tint loses about as much in each of three ways. The least must be this share of the most."""
STAGE = "Trying other tints"


class TintWorth(NamedTuple):
    """`evidence` is in the goal's odds, and never negative. A tint `decides` if the class follows it."""

    evidence: float
    decides: bool


class Tinting(NamedTuple):
    """`ground` is the part with the empty background, of this `colour`. `logits` are the picture's and that field's."""

    pixels: Pixels
    ground: Mask
    colour: Colour
    logits: Floats
    goal: Goal
    score: Scorer

    def worth(self, *, blank_keeps_class: bool) -> Task[TintWorth]:
        """What is lost when the tint turns grey. If the empty field has the class, other tints are tried as well."""
        yield Progress(STAGE)
        own = np.array(self.colour)
        grey = np.full(3, round(own.mean()))
        evidence, decides = self._change_to(grey, self._field(grey))
        if decides or not blank_keeps_class:
            return TintWorth(evidence, decides)
        for shift, direction in itertools.product(SHIFTS, DIRECTIONS):
            yield Progress(STAGE)
            other = np.clip(own + shift * direction, 0, 255).round()
            if self.goal.met(field := self._field(other))[0]:
                lost, decides = self._change_to(other, field)
                if decides:
                    return TintWorth(max(evidence, min(lost, self._leads[1])), True)
        return TintWorth(evidence, False)

    @property
    def _leads(self) -> list[float]:
        """By how much the picture has the class, and the empty field. Past a tie, a new tint adds evidence itself."""
        return np.maximum(-self.goal.margin(self.logits), 0).tolist()

    def _field(self, colour: Floats) -> Floats:
        return self.score(np.full((1, *self.pixels.shape), colour, np.uint8))

    def _change_to(self, colour: Floats, field: Floats) -> TintWorth:
        """Only what holds three ways counts, since each alone can mislead.

        A new tint on the ground alone makes the subject look redder or bluer beside it. On the whole picture, it alters
        the subject's own colours. On an empty field, it may sway a model that a real subject would not let be swayed.
        """
        own = np.array(self.colour, np.float32)
        reach = np.minimum((self.pixels + np.float32(1)) / (own + 1), 1)  # What is darker lets less of the light pass.
        whole = np.clip(self.pixels + reach * (colour - own).astype(np.float32), 0, 255).round().astype(np.uint8)
        logits = np.vstack([self.score(np.stack([np.where(self.ground[..., None], whole, self.pixels), whole])), field])
        lost = self.goal.odds(logits) - self.goal.odds(self.logits)[[0, 0, 1]]
        is_alike = len(set(logits.argmax(axis=1).tolist())) == 1 and lost.min() >= ALIKE * lost.max()
        follows = is_alike and self.goal.met(logits).all()
        lead, blank_lead = self._leads
        costs_class = lost[:2].min() >= (1 - NARROW_SHARE) * lead
        return TintWorth(float(np.clip(lost.min(), 0, lead if costs_class else blank_lead)), bool(follows))
