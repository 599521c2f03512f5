"""The search for the paper's criterion with a chosen fill: climb to any EdC in a few large steps, then shrink it."""

import itertools
from collections.abc import Iterator

import numpy as np

from counterlens.core.arrays import Coalitions
from counterlens.core.search.paper import paper_search
from counterlens.core.search.trial import Ending, LimitReached, Trial
from counterlens.core.search.walker import Walker
from counterlens.core.tasks import Task

CLIMB_PATIENCE, WANDER_PATIENCE, SHRINK_PATIENCE = 4, 10, 4
"""Rounds without a gain after which each move ends. More cost calls on every picture, and seldom find more."""
MOST, HALF, FEW = 0.85, 0.5, 0.15
"""The shares of all segments from which walks start."""
FRUITLESS_PER_SEGMENT = 8
"""Calls that even a small budget spends before giving up, since every segment deserves a few."""
FRUITLESS_SHARE = 0.2
"""Of the budget. Walks from everywhere that get no closer for so long have nearly always found the best there is."""
PERSISTENT_SHARE = 0.5
"""The same for a search that may not give up, and hands over to the paper's instead."""


def fast_search(trial: Trial, *, may_give_up: bool = True) -> Task[None]:
    """Records an EdC from which no single segment can be put back."""
    walker = Walker(trial)
    try:
        yield from _find_any(walker, may_give_up)
    except LimitReached:
        if not trial.found:
            raise
    if trial.found:
        with trial.beyond_limits():
            found = yield from walker.place_of(trial.best)
        trial.record([walker.in_order_of_effect((yield from walker.shrink(found, SHRINK_PATIENCE)))])


def _find_any(walker: Walker, may_give_up: bool) -> Task[None]:
    trial, players = walker.trial, len(walker.players)
    share = FRUITLESS_SHARE if may_give_up else PERSISTENT_SHARE
    fruitless = max(int(share * min(trial.max_calls, 2**players)), FRUITLESS_PER_SEGMENT * players)
    yield from walker.climb(CLIMB_PATIENCE)
    for rows in _starts(walker):
        before = trial.calls
        if not trial.found:
            yield from walker.wander(rows, WANDER_PATIENCE)
        if trial.found:
            return
        if trial.calls == before or trial.has_stalled(fruitless):
            break
    if may_give_up and 2**players > trial.max_calls:
        raise LimitReached(Ending.GAVE_UP)
    yield from paper_search(trial)  # It walks another way, and can tell when every set was tried.


def _starts(walker: Walker) -> Iterator[Coalitions]:
    """Removing a little often makes a model surer, so that a hard EdC lies beyond a valley, among the large sets."""
    players = len(walker.players)
    for turn in itertools.count():
        yield walker.random.random((1, players)) < MOST
        yield walker.random.random((1, players)) < HALF
        yield np.isin(walker.players, walker.trial.best)[None]
        yield walker.random.random((1, players)) < FEW if turn else np.eye(players, dtype=bool)
