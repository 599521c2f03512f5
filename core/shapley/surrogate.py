"""Guesses at the coalitions that were not scored, from a Gaussian process over those that were.

Two coalitions are alike by `exp(−sum of the rates of the players in which they differ)`. A classifier's probability is
a steep function of something close to a sum, so values within 0..1 are modelled as log-odds.
"""

import numpy as np

from counterlens.core.arrays import Floats, Indices, sigmoid
from counterlens.core.shapley.cube import Cube

FIRST_RATES = -np.log([0.5, 0.7, 0.8, 0.88, 0.93, 0.97, 0.99])
RATE_LIMITS, RATE_STEPS, SCORES_PER_RATE = (1e-3, 1.5), 4, 4
NEARNESS = 0.2
"""How much a miss at one coalition says about the doubt one player away."""
PAIRS_OF_GUESSES = 48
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
    members, targets = cube.coalitions[known].astype(float), targets - centre
    tuned = random.permutation(len(known))[:MOST_TUNED]
    rates = _fitted_rates(members[tuned], targets[tuned])
    factors, inverse = _factors(np.exp(-rates)), np.linalg.inv(_kernel(rates, members))

    # Matheron's rule: a draw from the prior, less its own interpolation, is a draw of the posterior's error.
    prior = cube.spread(random.standard_normal((cube.size, PAIRS_OF_GUESSES)), np.linalg.cholesky(factors))
    weights = np.zeros((cube.size, 1 + PAIRS_OF_GUESSES))
    weights[known] = inverse @ np.column_stack([targets, prior[known]])
    fitted = cube.spread(weights, factors)
    doubt = (prior - fitted[:, 1:]) * _roughness(cube, known, weights[known, 0] ** 2 / np.diag(inverse))
    games = centre + fitted[:, :1] + np.hstack([doubt, -doubt])
    if bounded:
        games = sigmoid(games)
    games[scored] = worth[:, None]
    return games


def _roughness(cube: Cube, known: Indices, misses: Floats) -> Floats:
    """A game is smooth in places and rough in others, so doubt goes by how well the scores nearby were foreseen.

    `misses` are the squared errors of guessing each score from all the others, over the variance expected of them.
    """
    sums = np.zeros((cube.size, 2))
    sums[known] = np.column_stack([misses, np.ones(len(known))])
    near = cube.spread(sums, _factors(np.full(cube.players, NEARNESS)))
    freedom = max(1 - (cube.players + 1) / len(known), 0.5)  # The rates and the centre were fitted to these scores.
    return np.sqrt(np.abs(near[:, :1] / near[:, 1:]) / freedom)


def _fitted_rates(members: Floats, targets: Floats) -> Floats:
    """The likeliest rate for all players, and then with enough scores one each: some matter far more than others."""
    count, players = members.shape
    rates = min((np.full(players, each) for each in FIRST_RATES), key=lambda each: _misfit(each, members, targets))
    for _ in range(RATE_STEPS if count > SCORES_PER_RATE * players and targets.any() else 0):
        kernel = _kernel(rates, members)
        inverse = np.linalg.inv(kernel)
        weights = inverse @ targets
        pulls = np.outer(weights, weights) * count / (targets @ weights), inverse
        # The likelihood's gradient is the difference of these two, which at its peak are equal.
        seen, expected = ((((each * kernel) @ (1 - members)) * members).sum(axis=0) for each in pulls)
        ratios = np.divide(seen, expected, out=np.ones(players), where=expected != 0)
        rates = np.clip(rates * np.clip(ratios, 0.3, 3), *RATE_LIMITS)
    return rates


def _factors(likenesses: Floats) -> Floats:
    return np.array([[[1, each], [each, 1]] for each in likenesses])


def _kernel(rates: Floats, members: Floats) -> Floats:
    apart = (members * rates) @ (1 - members).T
    return np.exp(-apart - apart.T) + JITTER * np.eye(len(members))


def _misfit(rates: Floats, members: Floats, targets: Floats) -> float:
    """Minus the log likelihood, at the scale that suits `targets` best."""
    kernel = _kernel(rates, members)
    scale = float(targets @ np.linalg.solve(kernel, targets)) + 1e-300
    return float(len(targets) * np.log(scale) + np.linalg.slogdet(kernel).logabsdet)
