"""A renderer and a classifier joined into a game: coalitions in, logits out."""

from collections.abc import Callable

import numpy as np

from counterlens.core.arrays import Coalitions, Floats, Pixels

Renderer = Callable[[Coalitions], Pixels]
"""A pure function from coalitions to pictures. The empty coalition is the original."""

Scorer = Callable[[Pixels], Floats]
"""A function from pictures to one row of logits each."""

BATCH = 8
"""Pictures rendered and scored at a time. Larger batches are no quicker, and report progress less often."""


class Game:
    """Scores coalitions, each at most once. `calls` counts the pictures that reached the classifier.

    `original` gives the empty coalition's logits, where they are known already.
    """

    def __init__(self, players: int, render: Renderer, score: Scorer, *, original: Floats | None = None) -> None:
        self.players = players
        self.render = render
        self.calls = 0
        self._score = score
        self._logits: dict[bytes, Floats] = {} if original is None else {_keys(self.coalitions([()]))[0]: original}

    def __call__(self, coalitions: Coalitions, pictures: Pixels | None = None) -> Floats:
        """`pictures` spares the rendering, for a caller that has done it already."""
        keys = _keys(coalitions)
        unseen = list({key: row for row, key in enumerate(keys) if key not in self._logits}.values())
        for start in range(0, len(unseen), BATCH):
            rows = unseen[start : start + BATCH]
            logits = self._score(self.render(coalitions[rows]) if pictures is None else pictures[rows])
            self._logits.update(zip((keys[row] for row in rows), logits, strict=True))
            self.calls += len(rows)
        return np.array([self._logits[key] for key in keys])

    def among(self, columns: tuple[int, ...], coalitions: Coalitions) -> Floats:
        """Logits for coalitions of only the players in `columns`; the others stay out."""
        rows = np.zeros((len(coalitions), self.players), bool)
        rows[:, columns] = coalitions
        return self(rows)

    def coalitions(self, sets: list[tuple[int, ...]]) -> Coalitions:
        """Sets of player numbers as boolean rows."""
        rows = np.zeros((len(sets), self.players), bool)
        for row, members in zip(rows, sets, strict=True):
            row[list(members)] = True
        return rows


def _keys(coalitions: Coalitions) -> list[bytes]:
    return [row.tobytes() for row in np.packbits(coalitions, axis=1)]
