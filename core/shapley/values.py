"""Contrastive Shapley values: shares of the grand coalition's value minus the empty coalition's.

After Lahiri et al., "Combining Counterfactuals With Shapley Values To Explain Image Models".
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from counterlens.core.arrays import Coalitions, Floats
from counterlens.core.game import BATCH
from counterlens.core.shapley.cube import Cube
from counterlens.core.shapley.surrogate import plausible_games
from counterlens.core.tasks import LiveTask, Progress
from counterlens.core.threads import one_thread

ValueFunction = Callable[[Coalitions], Floats]
STAGE = "Sharing out the change"
DEFAULT_BUDGET = 1024
"""Coalitions to spend, which makes the values exact for up to ten players."""
MOST_MODELLED = 16
"""Up to this many players, guessing at every coalition is quicker than scoring a few hundred."""
LEAST_GAIN = 0.5
"""The share of its variance that a round is taken to remove, at the least."""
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
) -> LiveTask[ShapleyValues, ShapleyValues]:
    """Exact values if every coalition fits in `budget`, and otherwise estimates. Progress carries rough values."""
    if players == 0:
        worth = float(value(np.zeros((1, 0), bool))[0])
        return ShapleyValues((), None, worth, worth)
    if players <= MOST_MODELLED or 2**players <= budget:
        return (yield from _in_rounds(value, Cube(players), budget, seed))
    return (yield from _sampled(value, players, budget, seed))


def _in_rounds(value: ValueFunction, cube: Cube, budget: int, seed: int) -> LiveTask[ShapleyValues, ShapleyValues]:
    """Each round scores the coalitions whose doubt matters most, and then guesses again at all the others."""
    random = np.random.default_rng(seed)
    first = 2 * cube.players + 2  # Nobody, everybody, each player alone, and all but each.
    total = min(cube.size, max(budget, first))
    exact = total == cube.size
    scored, worth = np.empty(0, int), np.empty(0)
    urgency, estimate = cube.influence, None
    modelled: ShapleyValues | None = None
    while len(scored) < total:
        count = min(max(first, len(scored) * 2 if exact else len(scored) // 2), total - len(scored))
        waiting = np.setdiff1d(np.arange(cube.size), scored)
        chosen = waiting[np.argsort(-urgency[waiting], kind="stable")[:count]]
        for start in range(0, count, BATCH):
            yield Progress(STAGE, len(worth), total, "combinations", estimate)
            worth = np.append(worth, value(cube.coalitions[chosen[start : start + BATCH]]))
        scored = np.append(scored, chosen)
        if len(scored) < cube.size:
            with one_thread():
                games = plausible_games(cube, scored, worth, random)
                earlier, modelled = modelled, _values_of(cube, games)
            estimate = _checked(modelled, earlier)
            # Chance keeps a round from crowding into one corner, where a few scores would have told as much.
            urgency = cube.influence * (games.std(axis=1) + 1e-12) / random.exponential(size=cube.size) ** 0.5
    return _values_of(cube, worth[np.argsort(scored), None]) if exact or not estimate else estimate


def _values_of(cube: Cube, games: Floats) -> ShapleyValues:
    """From the one true game, or from several plausible ones, which all share the first and the last value."""
    values = cube.shapley(games)
    errors = tuple(values.std(axis=1).tolist()) if games.shape[1] > 1 else None
    return ShapleyValues(tuple(values.mean(axis=1).tolist()), errors, float(games[0, 0]), float(games[-1, 0]))


def _checked(estimate: ShapleyValues, earlier: ShapleyValues | None) -> ShapleyValues:
    """If the last round moved the values further than its gain in certainty allows, the errors widen to match."""
    if not (earlier and earlier.errors and estimate.errors):
        return estimate
    before, now = np.square(earlier.errors), np.square(estimate.errors)
    allowed = np.maximum(before - now, LEAST_GAIN * before) + 1e-30
    surprise = np.mean(np.subtract(estimate.values, earlier.values) ** 2 / allowed)
    return replace(estimate, errors=tuple((np.sqrt(now * max(surprise, 1)) * _student(len(now))).tolist()))


def _student(count: int) -> float:
    """A spread judged from `count` numbers is itself unsure. This is Student's t for 95% over the normal's, nearly."""
    return 1 / (1 - 1.2 / max(count - 1, 3))


def _sampled(value: ValueFunction, players: int, budget: int, seed: int) -> LiveTask[ShapleyValues, ShapleyValues]:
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
            errors *= _student(len(samples))
            estimate = ShapleyValues(tuple(means.tolist()), tuple(errors.tolist()), float(worth[0]), float(worth[-1]))
    assert estimate is not None
    return estimate
