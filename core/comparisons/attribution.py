"""The methods that rank segments: occlusion, LIME and Kernel SHAP.

Each takes a function from rows of removed segments to a score, and gives every segment a weight. A segment that
supports the score has a positive one.
"""

import numpy as np

from counterlens.core.arrays import Coalitions, Floats
from counterlens.core.game import BATCH
from counterlens.core.shapley.values import ValueFunction, shapley_values
from counterlens.core.tasks import Progress, Task

LIME_KERNEL_WIDTH = 0.25
LIME_RIDGE = 1.0


def occlusion(value: ValueFunction, players: int, _samples: int, _seed: int) -> Task[Floats]:
    """What the score loses when each segment alone is removed."""
    scores = yield from _score(value, np.eye(players + 1, players, -1, bool), "Occlusion")
    return scores[0] - scores[1:]


def lime(value: ValueFunction, players: int, samples: int, seed: int) -> Task[Floats]:
    """Ribeiro et al., 2016, with the settings of the `lime` package for images."""
    removed = np.random.default_rng(seed).random((samples, players)) < 0.5
    removed[0] = False
    return fit_lime(removed, (yield from _score(value, removed, "LIME")))


def fit_lime(removed: Coalitions, scores: Floats) -> Floats:
    """Ridge regression on the segments that are kept, with samples weighed by their likeness to the original."""
    kept = (~removed).astype(float)
    cosine_distance = 1 - np.sqrt(kept.mean(axis=1))
    weights = np.exp(-0.5 * (cosine_distance / LIME_KERNEL_WIDTH) ** 2)
    centred = kept - np.average(kept, axis=0, weights=weights)
    weighted = centred.T * weights
    return np.linalg.solve(weighted @ centred + LIME_RIDGE * np.eye(kept.shape[1]), weighted @ scores)


def kernel_shap(value: ValueFunction, players: int, samples: int, seed: int) -> Task[Floats]:
    """Lundberg and Lee, 2017. The heaviest sets, of one segment and of all but one, are all scored if they fit."""
    if 2**players <= samples:
        return -np.array((yield from shapley_values(value, players, budget=samples)).values)
    random = np.random.default_rng(seed)
    sizes = np.arange(1, players)
    mass = 1 / (sizes * (players - sizes))
    listed = np.eye(players if 4 * players <= samples else 0, players, dtype=bool)
    weights = [mass[0] / players] * len(listed)
    if len(listed):
        sizes, mass = sizes[1:-1], mass[1:-1]
    count = max(samples // 2 - 1 - len(listed), 1)
    drawn = random.random((count, players)).argsort(axis=1) < random.choice(sizes, (count, 1), p=mass / mass.sum())
    weights += [mass.sum() / (2 * count)] * count
    half = np.concatenate([np.zeros((1, players), bool), listed, drawn])
    scores = yield from _score(value, np.concatenate([half, ~half]), "Kernel SHAP")
    original, blank = scores[0], scores[len(half)]
    # Each set and its complement make one equation, in which the intercept cancels and the total is already fixed.
    gains = (scores[len(half) + 1 :] - scores[1 : len(half)]) / 2
    signs = half[1:] - 0.5
    root = np.sqrt(weights)
    even = (original - blank) / players
    design = (signs - signs.mean(axis=1, keepdims=True)) * root[:, None]
    return even + np.linalg.lstsq(design, (gains - even * signs.sum(axis=1)) * root, rcond=1e-10)[0]


def _score(value: ValueFunction, removed: Coalitions, stage: str) -> Task[Floats]:
    scores = np.empty(len(removed))
    for start in range(0, len(removed), BATCH):
        yield Progress(stage, start, len(removed), "model calls")
        scores[start : start + BATCH] = value(removed[start : start + BATCH])
    return scores
