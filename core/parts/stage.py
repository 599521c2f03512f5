"""A classifier of pixels."""

from dataclasses import dataclass

import numpy as np

from counterlens.core.arrays import Floats, Indices, Mask
from counterlens.core.parts.mlp import LEAK, Mlp, schedule
from counterlens.core.tasks import check_cancelled

HIDDEN, BATCH, RATE, DECAY = 48, 256, 0.015, 0.05
LEAST_SPREAD = 0.05
"""A feature that never varied in the lessons, as colour in grey ones, must not be magnified."""


@dataclass(frozen=True, eq=False)
class Stage:
    """One hidden layer. Weights are outputs×inputs, with the biases as their last column."""

    hidden: Floats
    output: Floats

    def __call__(self, features: Floats) -> Floats:
        """From features×H×W to parts×H×W probabilities."""
        hidden = self.hidden[:, :-1] @ features.reshape(len(features), -1)
        hidden += self.hidden[:, -1:]
        np.maximum(hidden, LEAK * hidden, out=hidden)
        return _softmax(self.output[:, :-1] @ hidden + self.output[:, -1:]).reshape(-1, *features.shape[1:])

    @classmethod
    def learnt(cls, rows: Floats, allowed: Mask, steps: int, random: np.random.Generator) -> "Stage":
        """From pixels×features, and pixels×parts that says which parts each pixel may be."""
        mean, spread = rows.mean(axis=0), np.maximum(rows.std(axis=0), LEAST_SPREAD)
        rows = (rows - mean) / spread
        network = Mlp((rows.shape[1], HIDDEN, allowed.shape[1]), random, last_gain=0.3)
        barred = np.where(allowed, 0, -1e4).astype(np.float32)
        for rate in schedule(steps, RATE):
            check_cancelled()
            batch = random.integers(len(rows), size=BATCH)
            logits, tape = network.forward(rows[batch])
            network.learn(tape, (_softmax(logits.T) - _softmax((logits + barred[batch]).T)).T, rate, DECAY)
        (first, last), (first_bias, last_bias) = network.weights, network.biases
        first = first / spread[:, None]
        return cls(np.column_stack([first.T, first_bias - mean @ first]), np.column_stack([last.T, last_bias]))


def examples(groups: Indices, count: int, random: np.random.Generator) -> Indices:
    """Pixels to learn from, by their numbers. Small `groups` get more than their share, and negative ones none."""
    candidates = np.flatnonzero(groups >= 0)
    if not len(candidates):
        return candidates
    own = groups.ravel()[candidates]
    chances = 1 / np.sqrt(np.bincount(own)[own])
    return random.choice(candidates, count, p=chances / chances.sum())


def _softmax(logits: Floats) -> Floats:
    logits = np.ascontiguousarray(logits)
    odds = np.exp(np.maximum(logits - logits.max(axis=0), -30))  # Keeps clear of subnormal numbers, which are slow.
    return odds / odds.sum(axis=0)
