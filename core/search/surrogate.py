"""A cheap guess at the margin of any set, learned from the sets scored so far."""

import numpy as np

from counterlens.core.arrays import Coalitions, Floats

HISTORY, NEIGHBOURS = 400, 64
"""Of the latest scores, only those nearest to the set in hand are used, so that a guess never gets dearer."""
EXPECTED_GAIN = 1.0
"""Before any score: the share of the way to the boundary that removing everything is guessed to cover."""
ROUGHNESS = 3.0
"""How much segments are guessed to interact. Near 0, their effects would just add up."""
TREND_VARIANCE = 0.5
JITTER = 1e-4


class Surrogate:
    """A Gaussian process over sets. Two sets score alike when the segments in which they differ alter little.

    At first it expects each segment to help in proportion to its `salience`. Every score then says something about
    all the segments in the set, which is why it needs far fewer calls than trying them one at a time.
    """

    def __init__(self, salience: Floats, start: float) -> None:
        self._share = salience / salience.sum()
        self._start = start
        self._unit = max(abs(start), 1.0)
        self._sets = np.zeros((1, len(salience)), bool)
        self._margins = np.array([start])

    def learn(self, sets: Coalitions, margins: Floats) -> None:
        self._sets = np.concatenate([self._sets, sets])[-HISTORY:]
        self._margins = np.concatenate([self._margins, margins])[-HISTORY:]

    def focus(self, centre: Coalitions) -> None:
        """Prepare to guess about sets near `centre`."""
        sets, margins = self._sets, self._margins
        if len(sets) > NEIGHBOURS:
            near = np.argpartition((sets ^ centre) @ self._share, NEIGHBOURS)[:NEIGHBOURS]
            sets, margins = sets[near], margins[near]
        self._known = (sets * self._share).T
        self._known_shares = self._known.sum(axis=0)
        covariance = self._covariance(sets @ self._known, self._known_shares)
        covariance.flat[:: len(sets) + 1] += JITTER
        self._inverse = np.linalg.inv(covariance)
        surprise = margins - self._expected(self._known_shares)
        self._pull = self._inverse @ surprise
        self._variance = (surprise @ self._pull + self._unit**2) / len(sets)
        self._centre = centre

    def guess(self, sets: Coalitions) -> tuple[Floats, Floats]:
        """The mean and the standard deviation of each set's margin."""
        rows = sets.astype(float)
        return self._guess(rows @ self._known, rows @ self._share)

    def guess_flips(self) -> tuple[Floats, Floats]:
        """The same for the centre with each segment in turn taken out of it or added to it."""
        signs = np.where(self._centre, -1.0, 1.0)
        overlaps = self._centre @ self._known + signs[:, None] * self._known
        return self._guess(overlaps, self._centre @ self._share + signs * self._share)

    def _guess(self, overlaps: Floats, shares: Floats) -> tuple[Floats, Floats]:
        covariance = self._covariance(overlaps, shares)
        unexplained = 1 + TREND_VARIANCE * shares**2 - ((covariance @ self._inverse) * covariance).sum(axis=1)
        return self._expected(shares) + covariance @ self._pull, np.sqrt(self._variance * np.maximum(unexplained, 1e-9))

    def _expected(self, shares: Floats) -> Floats:
        return self._start + EXPECTED_GAIN * self._unit * shares

    def _covariance(self, overlaps: Floats, shares: Floats) -> Floats:
        """With the known sets, from each set's share of all salience and the part of it that the two have in common."""
        shares = shares[:, None]
        return (
            np.exp(ROUGHNESS * (2 * overlaps - shares - self._known_shares))
            + TREND_VARIANCE * shares * self._known_shares
        )
