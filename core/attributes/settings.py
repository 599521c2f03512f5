"""The question that an attribute table answers."""

from dataclasses import dataclass
from typing import Literal

from counterlens.core.errors import InputError
from counterlens.core.shapley.values import DEFAULT_BUDGET

Direction = Literal["up", "down"]
SIGNS: dict[Direction, int] = {"up": 1, "down": -1}
EDITS = "edits"
"""Stands in the place of a pack, for plain photo edits."""
BORROWED = "borrowed"
"""Likewise, for what taught parts borrow from real pictures."""
PROBABILITY, LOG_ODDS = "probability", "log-odds"
SCORES = {PROBABILITY: "Probability", LOG_ODDS: "Log-odds"}
DEFAULT_STRENGTH = 0.3


@dataclass(frozen=True)
class AttributeChange:
    """`strength`, above 0 and up to 1, applies to photo edits alone."""

    name: str
    direction: Direction
    strength: float = DEFAULT_STRENGTH

    def __post_init__(self) -> None:
        if self.direction not in SIGNS:
            raise InputError(f"“{self.name}” can go up or down, not “{self.direction}”.")
        if not 0 < self.strength <= 1:
            raise InputError(f"The strength of “{self.name}” must be above 0 and at most 1, not {self.strength:g}.")


@dataclass(frozen=True)
class AttributeSettings:
    """Give `changes`, or a class to go `towards`, from which they are then proposed.

    `attributes` is a pack's name or path, or "edits". `scored` is the class whose score is shared out: by default the
    one to go towards, or else the one first predicted. Without `keep_rest`, a pack shifts as the paper does.
    `strengthen` raises photo edits until the class changes.

    With "borrowed", the taught `parts` borrow from the `examples`: a study, or a folder whose classes are the names of
    its folders or stand in the table `truth`. `donor` is the id or file name of the one to show.
    """

    attributes: str = EDITS
    changes: tuple[AttributeChange, ...] = ()
    towards: str | int | None = None
    scored: str | int | None = None
    score: str = PROBABILITY
    keep_rest: bool = True
    strengthen: bool = False
    budget: int = DEFAULT_BUDGET
    seed: int = 0
    examples: str | None = None
    parts: str | None = None
    truth: str | None = None
    donor: str | None = None

    def __post_init__(self) -> None:
        if self.score not in SCORES:
            raise InputError(f"“{self.score}” is no score; choose from {', '.join(SCORES)}.")
        if self.strengthen and self.attributes != EDITS:
            raise InputError("Only photo edits can be strengthened; other attributes are either present or absent.")
        if self.budget < 2:
            raise InputError(f"The limit on combinations must be 2 or more, not {self.budget}.")
        if self.seed < 0:
            raise InputError(f"The seed must be 0 or more, not {self.seed}.")


def direction_of(amount: float) -> Direction:
    return "up" if amount > 0 else "down"
