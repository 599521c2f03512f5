"""One run of a search: it spends the budget, watches the limits and remembers the best set."""

import bisect
import math
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np

from counterlens.core.arrays import Floats
from counterlens.core.game import BATCH
from counterlens.core.search.criteria import Criterion, Removed, Scores, set_key
from counterlens.core.segments.scene import Scene
from counterlens.core.tasks import Progress, Task

STALL_HORIZON = 5
"""A search has stalled if the boundary is still this many times its recent gain away."""


class Ending(Enum):
    FOUND = auto()
    EXHAUSTED = auto()
    OUT_OF_CALLS = auto()
    OUT_OF_TIME = auto()
    CANCELLED = auto()
    GAVE_UP = auto()


class Answers(NamedTuple):
    """A search's EdCs, in its own order, and what it has proved of the first: that its subsets were tried, that no
    EdC has fewer segments, or that no other irreducible one exists.
    """

    sets: tuple[Removed, ...] = ()
    subsets_tried: bool = False
    smallest: bool = False
    all_listed: bool = False


class LimitReached(Exception):
    def __init__(self, ending: Ending) -> None:
        self.ending = ending


@dataclass(eq=False)
class Trial:
    """The budget counts the distinct sets asked for, cached or not, so that the cache never changes an answer.

    `players` are the columns that may be removed. `salience` gives how much each column's removal alters the picture.
    `history` has each set scored, with its odds under the first test.
    A search only reads a trial, asks it to `score` sets, and tells it what to `record`.
    """

    criterion: Criterion
    scene: Scene
    players: Removed
    salience: Callable[[], Floats]
    report: Callable[["Trial"], Progress[Any]]
    max_calls: int
    deadline: float = math.inf
    seed: int = 0

    def __post_init__(self) -> None:
        self.goal, self.areas, self.answers = self.criterion.goal, self.scene.areas, Answers()
        self.best: Removed = ()
        self.found = False
        self._origin = self.criterion.judge([()])
        self.margin = self.start = float(self._origin.margins[0])
        self.history: list[tuple[Removed, float]] = [((), float(self.goal.odds(self._origin.logits)[0]))]
        self._merit: tuple[float, ...] = (False, self.margin)
        self._improvements = [(0, self.margin)]
        self._asked: set[int] = set()
        self._limited = True

    @property
    def calls(self) -> int:
        return len(self._asked)

    @property
    def is_spent(self) -> bool:
        return self.calls >= self.max_calls or time.perf_counter() >= self.deadline

    @property
    def answer(self) -> Removed:
        """The EdC, or else the closest set."""
        return self.answers.sets[0] if self.answers.sets else self.best

    def record(self, sets: Iterable[Removed], **proved: bool) -> None:
        self.answers = Answers(tuple(sets), **proved)

    def area(self, removed: Removed) -> float:
        return float(self.areas[list(removed)].sum())

    def is_new(self, removed: Removed) -> bool:
        return bool(removed) and set_key(removed) not in self._asked

    def has_stalled(self, calls: int) -> bool:
        """Whether, at the pace of the last `calls`, the boundary is still several times as many away."""
        if self.found or self.calls < calls:
            return False
        then = bisect.bisect(self._improvements, (self.calls - calls, math.inf)) - 1
        return self.margin + (self.margin - self._improvements[then][1]) * STALL_HORIZON < 0

    @contextmanager
    def beyond_limits(self) -> Iterator[None]:
        """For the few calls that make an EdC irreducible, which is promised whatever the limits."""
        limited, self._limited = self._limited, False
        try:
            yield
        finally:
            self._limited = limited

    def score(self, sets: list[Removed], *, first_only: bool = False) -> Task[Scores]:
        """Score one round of sets. Raises `LimitReached`, and then `best` holds the best set scored so far."""
        parts = []
        for start in range(0, len(sets), BATCH):
            wanted = sets[start : start + BATCH]
            if batch := self._afford(wanted):
                parts.append(self.criterion.judge(batch, first_only=first_only))
                odds = zip(batch, self.goal.odds(parts[-1].logits).tolist(), strict=True)
                self.history += [each for each in odds if self.is_new(each[0])]
                self._asked.update(map(set_key, filter(None, batch)))
                self._keep_best(batch, parts[-1])
                yield self.report(self)
            if len(batch) < len(wanted):
                raise LimitReached(Ending.OUT_OF_CALLS)
        if len(parts) > 1:
            return Scores(*map(np.concatenate, zip(*parts, strict=True)))
        return parts[0] if parts else Scores(self._origin.logits[:0], np.empty(0), np.empty(0, bool))

    def _afford(self, sets: list[Removed]) -> list[Removed]:
        if self._limited and time.perf_counter() >= self.deadline:
            raise LimitReached(Ending.OUT_OF_TIME)
        if not self._limited or self.calls + len(sets) <= self.max_calls:
            return sets
        return sets[: np.searchsorted(np.cumsum([*map(self.is_new, sets)]), self.max_calls - self.calls, "right")]

    def _keep_best(self, sets: list[Removed], scores: Scores) -> None:
        """Any EdC beats the closest miss. A smaller EdC beats a larger one, and the goal decides among equals."""
        logits, margins, mets = scores
        for removed, row, margin, met in zip(sets, logits, margins.tolist(), mets.tolist(), strict=True):
            merit = (True, -len(removed), self.goal.preference(row[None])[0]) if met else (False, margin)
            if merit > self._merit:
                self._merit, self.best, self.found, self.margin = merit, removed, met, margin
                self._improvements.append((self.calls, margin))
