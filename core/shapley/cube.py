"""Every coalition of a few players. Bit i of a coalition's number says whether player i is in it."""

import math
from functools import cached_property, reduce

import numpy as np

from counterlens.core.arrays import Floats

PLAYERS_PER_PASS = 4


class Cube:
    def __init__(self, players: int) -> None:
        self.players = players
        self.size = 2**players
        self.coalitions = (np.arange(self.size)[:, None] >> np.arange(players) & 1).astype(bool)

    def shapley(self, worth: Floats) -> Floats:
        """Equation 1 of the paper, for a value per coalition, or for several games in columns."""
        sizes, values = self.coalitions.sum(axis=1), []
        for player in range(self.players):
            pairs = worth.reshape(-1, 2, 2**player, *worth.shape[1:])  # Each coalition without and with the player.
            weights = self._weights[sizes.reshape(-1, 2, 2**player)[:, 0]]
            values.append(np.tensordot(weights, pairs[:, 1] - pairs[:, 0]))
        return np.array(values)

    @cached_property
    def influence(self) -> Floats:
        """How strongly an error in each coalition's value reaches the Shapley values."""
        sizes, weights = np.arange(self.players + 1), np.pad(self._weights, 1)
        by_size = np.sqrt(sizes * weights[:-1] ** 2 + (self.players - sizes) * weights[1:] ** 2)
        return by_size[self.coalitions.sum(axis=1)]

    def spread(self, columns: Floats, factors: Floats) -> Floats:
        """`columns` times the Kronecker product of a 2×2 factor for each player, a few players at a time."""
        spread = columns
        for first in range(0, self.players, PLAYERS_PER_PASS):
            power = reduce(np.kron, factors[::-1][first : first + PLAYERS_PER_PASS])
            spread = power @ spread.reshape(2**first, len(power), -1)
        return spread.reshape(columns.shape)

    @cached_property
    def _weights(self) -> Floats:
        return np.array([1 / (self.players * math.comb(self.players - 1, size)) for size in range(self.players)])
