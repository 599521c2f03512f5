"""Guesses at the coalitions that were not scored, from a Gaussian process over those that were.

Two coalitions are taken to be alike by `likeness ** (players in which they differ)`. A classifier's probability is a
steep function of something close to a sum, so values within 0..1 are modelled as log-odds.
"""

import numpy as np

from counterlens.core.arrays import Floats, Indices, sigmoid
from counterlens.core.shapley.cube import Cube

LIKENESSES = (0.5, 0.7, 0.8, 0.88, 0.93, 0.97, 0.99)
PAIRS_OF_GUESSES = 16
MOST_FITTED, MOST_TUNED = 2048, 300
JITTER = 1e-9
LEAST_PROBABILITY = 1e-7


def plausible_games(cube: Cube, scored: Indices, worth: Floats, random: np.random.Generator) -> Floats:
    """Whole games, one per column, that agree with `worth` on the `scored` coalitions and differ as doubt allows."""
    bounded = worth.min() >= 0 and worth.max() <= 1
    known, targets = scored[:MOST_FITTED], worth[:MOST_FITTED]
    if bounded:
        targets = np.log(targets + LEAST_PROBABILITY) - np.log(1 - targets + LEAST_PROBABILITY)
    centre = targets.mean()
    targets = targets - centre
    distances = np.bitwise_count(known[:, None] ^ known)
    tuned = distances[:MOST_TUNED, :MOST_TUNED], targets[:MOST_TUNED]
    likeness = min(LIKENESSES, key=lambda each: _misfit(each, *tuned))
    factor = np.array([[1, likeness], [likeness, 1]])

    # Matheron's rule: a draw from the prior, less its own interpolation, is a draw of the posterior's error.
    prior = cube.spread(random.standard_normal((cube.size, PAIRS_OF_GUESSES)), np.linalg.cholesky(factor))
    weights = np.zeros((cube.size, 1 + PAIRS_OF_GUESSES))
    weights[known] = np.linalg.solve(_kernel(likeness, distances), np.column_stack([targets, prior[known]]))
    fitted = cube.spread(weights, factor)
    doubt = (prior - fitted[:, 1:]) * np.sqrt(max(targets @ weights[known, 0], 0) / len(known))
    games = centre + fitted[:, :1] + np.hstack([doubt, -doubt])
    if bounded:
        games = sigmoid(games)
    games[scored] = worth[:, None]
    return games


def _kernel(likeness: float, distances: Indices) -> Floats:
    return (likeness ** np.arange(distances.max() + 1))[distances] + JITTER * np.eye(len(distances))


def _misfit(likeness: float, distances: Indices, targets: Floats) -> float:
    """Minus the log likelihood, at the scale that suits `targets` best."""
    kernel = _kernel(likeness, distances)
    scale = float(targets @ np.linalg.solve(kernel, targets)) + 1e-300
    return float(len(targets) * np.log(scale) + np.linalg.slogdet(kernel).logabsdet)
