"""The moves of the fast and the thorough search. The surrogate proposes, and only the model's own scores decide."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from counterlens.core.arrays import Coalitions, Floats, Mask
from counterlens.core.search.criteria import Removed
from counterlens.core.search.surrogate import HISTORY, Surrogate
from counterlens.core.search.trial import Trial
from counterlens.core.tasks import Task

PER_ROUND = 2
"""Sets scored together. Each tells the surrogate more, so larger rounds waste calls."""
BOLDNESS = np.linspace(0, 1.5, 24)[:, None]
"""One proposal per row, from the surrogate's best guess to ones that lean on its doubt."""
MOST_FLIPS = 7
AIMED_ROUNDS = 3
"""Fruitless rounds after which a climb no longer trusts the surrogate with the size of its steps."""
DARING = 0.1
"""How much further each fruitless round leans on the surrogate's doubt, to get out of a rut."""
SPENDABLE_MARGIN = 0.7
"""The share of an EdC's margin that dropping several segments at once is guessed to use, since guesses err."""
HOPELESS = -1.0
"""A set that is guessed to miss by more standard deviations than this is not worth a call to the fast search."""


class Place(NamedTuple):
    """A scored set, as a row over the trial's players."""

    row: Mask
    margin: float
    met: bool

    @property
    def size(self) -> int:
        return int(np.count_nonzero(self.row))


class Walker:
    def __init__(self, trial: Trial) -> None:
        self.trial = trial
        self.players = np.array(trial.players)
        self.random = np.random.default_rng(trial.seed)
        self.origin = Place(np.zeros(len(self.players), bool), trial.start, False)
        self.banned = self.origin.row
        self._surrogate = Surrogate(trial.salience()[self.players], self.origin.margin)

    def removed(self, row: Mask) -> Removed:
        return tuple(self.players[row].tolist())

    def place_of(self, removed: Removed) -> Task[Place]:
        return (yield from self.score(np.isin(self.players, removed)[None]))[0]

    def recall(self) -> Task[Place]:
        """Learn from the sets that an earlier search scored last, and return its answer."""
        sets = [removed for removed, _ in self.trial.history[1:][-HISTORY:]]
        margins = (yield from self.trial.score(sets, first_only=True)).margins
        self._surrogate.learn(np.array([np.isin(self.players, each) for each in sets]), margins)
        return (yield from self.place_of(self.trial.answer))

    def score(self, rows: Coalitions) -> Task[list[Place]]:
        _, margins, met = yield from self.trial.score([self.removed(row) for row in rows])
        self._surrogate.learn(rows, margins)
        return list(map(Place, rows, margins.tolist(), met.tolist()))

    def climb(self, patience: int) -> Task[Place]:
        """Grow a set from nothing until it meets the goal, or `patience` rounds in a row bring it no closer."""
        here, stuck = self.origin, 0
        while not here.met and stuck < patience:
            gains, doubts = self._gains(here)
            if stuck < AIMED_ROUNDS:
                reach = here.margin + np.cumsum(np.sort(gains[~here.row])[::-1].clip(0))
                step = min(int(np.searchsorted(reach, 0)) + 1, max(2, here.size // 2))
            else:
                step = int(self.random.integers(-2, 3))
            rows, _ = self._pick(self._propose(gains, doubts * (1 + stuck * DARING), here.size + step))
            best = max([here, *(yield from self.score(rows))], key=_closeness)
            here, stuck = best, stuck + 1 if best is here else 0
        return here

    def wander(self, starts: Coalitions, patience: int) -> Task[Place]:
        """From the best of `starts`, flip a few segments at a time, whatever becomes of the size."""
        here, stuck = max((yield from self.score(starts)), key=_closeness), 0
        while not here.met and stuck < patience:
            gains, doubts = self._gains(here)
            drawn = self._draw(np.where(here.row, -gains, gains), doubts * (1 + stuck * DARING))
            flips = self.random.integers(1, min(MOST_FLIPS, len(gains)) + 1, len(drawn))
            rows, _ = self._pick(here.row ^ (drawn >= np.sort(drawn)[np.arange(len(drawn)), -flips, None]))
            best = max([here, *(yield from self.score(rows))], key=_closeness)
            here, stuck = best, stuck + 1 if best is here else 0
        return here

    def shrink(self, here: Place, patience: int) -> Task[Place]:
        """Drop and swap segments of an EdC. It ends once putting back any one segment is known to lose the goal."""
        misses = 0
        while here.size > 1:
            gains, doubts = self._gains(here)
            one_back = here.row ^ (np.flatnonzero(here.row)[:, None] == np.arange(len(here.row)))
            rows = one_back[:0]
            if misses < patience + here.size and not self.trial.is_spent:
                spare = (
                    0
                    if misses
                    else int(np.searchsorted(np.cumsum(np.sort(gains[here.row])), SPENDABLE_MARGIN * here.margin))
                )
                proposals = self._propose(gains, doubts, here.size - max(1, spare))
                rows, hopes = self._pick(proposals if spare > 1 else np.concatenate([proposals, one_back]))
                rows = rows if spare > 1 or hopes.max(initial=HOPELESS) > HOPELESS else rows[:0]
            if not len(rows):
                rows, _ = self._pick(one_back)
            with self.trial.beyond_limits():
                # A set that is no longer new may have met the goal on an earlier walk, so all are looked up at the end.
                places = yield from self.score(rows if len(rows) else one_back)
            if smaller := [place for place in places if place.met]:
                here, misses = max(smaller, key=_closeness), 0
            elif len(rows):
                misses += len(rows)
            else:
                break
        return here

    def roam(self, start: Place, size: int, patience: int, allowed: Callable[[Coalitions], Mask]) -> Task[Place | None]:
        """Seek an EdC of `size` segments among the `allowed` sets, moving on to whichever came closest."""
        here, best, stuck = start, None, 0
        while stuck < patience:
            gains, doubts = self._gains(here)
            proposals = self._propose(gains, doubts * (1 + 2 * stuck * DARING), size)
            stuck += 1
            for place in (yield from self.score(self._pick(proposals[allowed(proposals)])[0])):
                if best is None or _closeness(place) > _closeness(best):
                    here, best, stuck = place, place, 0
            if best and best.met:
                return best
        return None

    def in_order_of_effect(self, place: Place) -> Removed:
        """For the animation: first the segment whose return would undo the most."""
        gains, _ = self._gains(place)
        members = np.flatnonzero(place.row)
        return tuple(self.players[members[np.argsort(-gains[members], kind="stable")]].tolist())

    def _gains(self, here: Place) -> tuple[Floats, Floats]:
        """What each segment is guessed to add to the margin around `here`, and how doubtful that is."""
        self._surrogate.focus(here.row)
        margins, doubts = self._surrogate.guess_flips()
        gains = np.where(here.row, here.margin - margins, margins - here.margin)
        gains[self.banned] = -np.inf
        return gains, doubts

    def _propose(self, gains: Floats, doubts: Floats, size: int) -> Coalitions:
        size = min(max(size, 1), int(np.count_nonzero(~self.banned)))
        drawn = self._draw(gains, doubts)
        return drawn >= np.partition(drawn, -size, axis=1)[:, -size, None]

    def _draw(self, gains: Floats, doubts: Floats) -> Floats:
        return gains + BOLDNESS * doubts * self.random.standard_normal((len(BOLDNESS), len(gains)))

    def _pick(self, rows: Coalitions) -> tuple[Coalitions, Floats]:
        """The new sets likeliest to meet the goal, and by how many standard deviations each is guessed to."""
        margins, doubts = self._surrogate.guess(rows)
        hopes = margins / doubts
        picked: dict[bytes, int] = {}
        for index in (-hopes).argsort(kind="stable").tolist():
            if (key := rows[index].tobytes()) not in picked and self.trial.is_new(self.removed(rows[index])):
                picked[key] = index
                if len(picked) == PER_ROUND:
                    break
        indices = [*picked.values()]
        return rows[indices], hopes[indices]


def _closeness(place: Place) -> tuple[bool, float]:
    return place.met, place.margin
