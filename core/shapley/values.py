"""Contrastive Shapley values: shares of the grand coalition's value minus the empty coalition's.

After Lahiri et al., "Combining Counterfactuals With Shapley Values To Explain Image Models".
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from counterlens.core.arrays import Coalitions, Floats
from counterlens.core.game import BATCH
from counterlens.core.tasks import Progress, Task

ValueFunction = Callable[[Coalitions], Floats]
STAGE = "Sharing out the change"
DEFAULT_BUDGET = 1024
"""Coalitions to spend, which makes the values exact for up to ten players."""
FEWEST_PAIRS = 4


@dataclass(frozen=True)
class ShapleyValues:
    """`values` add up to `after − before`. `errors` are their standard errors, or None where they are exact."""

    values: tuple[float, ...]
    errors: tuple[float, ...] | None
    before: float
    after: float

    @property
    def exact(self) -> bool:
        return self.errors is None


def shapley_values(
    value: ValueFunction, players: int, *, budget: int = DEFAULT_BUDGET, seed: int = 0
) -> Task[ShapleyValues]:
    """Exact values if every coalition fits in `budget`. Otherwise estimates, which progress carries as they settle."""
    if 2**players <= budget:
        return (yield from _exact(value, players))
    return (yield from _sampled(value, players, budget, seed))


def _exact(value: ValueFunction, players: int) -> Task[ShapleyValues]:
    """Equation 1 of the paper. Bit i of a coalition's number says whether player i is in it."""
    numbers = np.arange(2**players)
    coalitions = (numbers[:, None] >> np.arange(players) & 1).astype(bool)
    worth = np.empty(len(numbers))
    for start in range(0, len(numbers), BATCH):
        yield Progress(STAGE, start, len(numbers), "combinations")
        worth[start : start + BATCH] = value(coalitions[start : start + BATCH])
    weights = np.array([1 / (players * math.comb(players - 1, size)) for size in range(players)])
    values = []
    for player in range(players):
        without = numbers[~coalitions[:, player]]
        values.append(float(weights[coalitions[without].sum(axis=1)] @ (worth[without | 1 << player] - worth[without])))
    return ShapleyValues(tuple(values), None, float(worth[0]), float(worth[-1]))


def _sampled(value: ValueFunction, players: int, budget: int, seed: int) -> Task[ShapleyValues]:
    """Mean gains over random orders of the players, each paired with its reverse. Every order adds up exactly."""
    random = np.random.default_rng(seed)
    pairs = max(FEWEST_PAIRS, (budget - 2) // (2 * (players - 1)))
    samples = []
    estimate = None
    for pair in range(pairs):
        yield Progress(STAGE, pair, pairs, "samples", estimate)
        ranks = random.permutation(players)
        gains = []
        for order in (ranks, players - 1 - ranks):
            worth = value(order < np.arange(players + 1)[:, None])
            gains.append(np.diff(worth)[order])
        samples.append(np.mean(gains, axis=0))
        if len(samples) >= FEWEST_PAIRS:
            means, errors = np.mean(samples, axis=0), np.std(samples, axis=0, ddof=1) / math.sqrt(len(samples))
            estimate = ShapleyValues(tuple(means.tolist()), tuple(errors.tolist()), float(worth[0]), float(worth[-1]))
    assert estimate is not None
    return estimate
