"""One attempt with one replacement: it spends the budget, watches the limits and remembers the best set."""

import math
import time
from collections.abc import Callable
from enum import Enum, auto

import numpy as np

from counterlens.core.arrays import Floats
from counterlens.core.game import BATCH, Game
from counterlens.core.search.goals import Goal
from counterlens.core.tasks import Progress, Task

Removed = tuple[int, ...]
"""Player numbers, in the order in which the search removed them."""

STALL_ROUNDS = 6
STALL_HORIZON = 30


class Ending(Enum):
    FOUND = auto()
    EXHAUSTED = auto()
    OUT_OF_CALLS = auto()
    OUT_OF_TIME = auto()
    CANCELLED = auto()
    STALLED = auto()


class LimitReached(Exception):
    def __init__(self, ending: Ending) -> None:
        self.ending = ending


class Trial:
    """The budget counts the distinct sets asked for, cached or not, so that the cache never changes an answer.

    `players` are the columns that may be removed, and `areas` each column's share of the picture. An impatient trial
    gives up when it is getting nowhere. `report` words its progress.

    A search that has its own order of EdCs lists them in `answers`, and says what it has proved: that every proper
    subset of the first was tried, or that there is no other irreducible EdC.
    """

    def __init__(
        self,
        game: Game,
        goal: Goal,
        *,
        players: Removed,
        areas: Floats,
        max_calls: int,
        deadline: float = math.inf,
        report: Callable[["Trial"], Progress] = lambda trial: Progress("Searching", trial.calls, trial.max_calls),
    ) -> None:
        self.game = game
        self.goal = goal
        self.players = players
        self.areas = areas
        self.answers: list[Removed] = []
        self.subsets_tried = False
        self.all_listed = False
        self.max_calls: int = max_calls
        self.patient = True
        self._deadline = deadline
        self._report = report
        self._asked: set[frozenset[int]] = set()
        self._margins: list[float] = []
        self.best: Removed = ()
        self.margin = float(goal.margin(game(game.coalitions([()])))[0])
        self.found = False
        self._merit: tuple[float, ...] = (False, self.margin)

    @property
    def calls(self) -> int:
        return len(self._asked)

    @property
    def answer(self) -> Removed:
        """The EdC, or else the closest set."""
        return self.answers[0] if self.answers else self.best

    def area(self, removed: Removed) -> float:
        return float(self.areas[list(removed)].sum())

    def is_new(self, removed: Removed) -> bool:
        return frozenset(removed) not in self._asked

    def score(self, sets: list[Removed]) -> Task[Floats]:
        """Logits for one round of sets. Raises `LimitReached`, and then `best` holds the best set scored so far."""
        self._check_progress()
        affordable = int(np.searchsorted(np.cumsum([*map(self.is_new, sets)]), self.max_calls - self.calls, "right"))
        rows = []
        for start in range(0, affordable, BATCH):
            if time.perf_counter() >= self._deadline:
                raise LimitReached(Ending.OUT_OF_TIME)
            batch = sets[start : min(start + BATCH, affordable)]
            rows.append(self.game(self.game.coalitions(batch)))
            self._asked.update(map(frozenset, batch))
            self._keep_best(batch, rows[-1])
            yield self._report(self)
        if affordable < len(sets):
            raise LimitReached(Ending.OUT_OF_CALLS)
        return np.concatenate(rows)

    def _keep_best(self, sets: list[Removed], logits: Floats) -> None:
        """Any EdC beats the closest miss. A smaller EdC beats a larger one, and the goal decides among equals."""
        goal = self.goal
        verdicts = zip(goal.met(logits), goal.margin(logits), goal.preference(logits), strict=True)
        for removed, (met, margin, preference) in zip(sets, verdicts, strict=True):
            merit = (True, -len(removed), preference) if met else (False, margin)
            if merit > self._merit:
                self._merit, self.best = merit, removed
                self.found, self.margin = bool(met), float(margin)

    def _check_progress(self) -> None:
        """Give up if, at the pace of the last few rounds, the boundary is still many rounds away."""
        self._margins.append(self.margin)
        if not self.patient and not self.found and len(self._margins) > STALL_ROUNDS:
            pace = (self.margin - self._margins[-1 - STALL_ROUNDS]) / STALL_ROUNDS
            if self.margin + pace * STALL_HORIZON < 0:
                raise LimitReached(Ending.STALLED)
