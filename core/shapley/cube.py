"""Every coalition of a few players. Bit i of a coalition's number says whether player i is in it."""

import math
from functools import cached_property

import numpy as np

from counterlens.core.arrays import Floats


class Cube:
    def __init__(self, players: int) -> None:
        self.players = players
        self.size = 2**players
        self.coalitions = (np.arange(self.size)[:, None] >> np.arange(players) & 1).astype(bool)

    def shapley(self, worth: Floats) -> Floats:
        """Equation 1 of the paper, for a value per coalition, or for several games in columns."""
        numbers, sizes = np.arange(self.size), self.coalitions.sum(axis=1)
        outside = (numbers[~column] for column in self.coalitions.T)
        gains = (self._weights[sizes[rest]] @ (worth[rest | 1 << i] - worth[rest]) for i, rest in enumerate(outside))
        return np.array(list(gains))

    @cached_property
    def influence(self) -> Floats:
        """How strongly an error in each coalition's value reaches the Shapley values."""
        sizes, weights = np.arange(self.players + 1), np.pad(self._weights, 1)
        by_size = np.sqrt(sizes * weights[:-1] ** 2 + (self.players - sizes) * weights[1:] ** 2)
        return by_size[self.coalitions.sum(axis=1)]

    def spread(self, columns: Floats, factor: Floats) -> Floats:
        """`columns` times the Kronecker power of a 2×2 `factor`, one player at a time."""
        spread = columns
        for player in range(self.players):
            spread = factor @ spread.reshape(2**player, 2, -1)
        return spread.reshape(columns.shape)

    @cached_property
    def _weights(self) -> Floats:
        return np.array([1 / (self.players * math.comb(self.players - 1, size)) for size in range(self.players)])
