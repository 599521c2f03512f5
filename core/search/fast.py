"""The default search: climb to any EdC in a few large steps, then shrink it."""

import itertools
from collections.abc import Iterator

import numpy as np

from counterlens.core.arrays import Coalitions
from counterlens.core.search.paper import paper_search
from counterlens.core.search.trial import Ending, LimitReached, Trial
from counterlens.core.search.walker import Place, Walker
from counterlens.core.tasks import Task

CLIMB_PATIENCE = 4
WANDER_PATIENCE = 10
SHRINK_PATIENCE = 4
FRUITLESS_SHARE = 0.2
"""Of the budget. Walks from everywhere that get no closer for so long have nearly always found the best there is."""
PERSISTENT_SHARE = 0.5
"""The same for a search that may not give up, and hands over to the paper's instead."""


def fast_search(trial: Trial) -> Task[None]:
    yield from first_answer(Walker(trial))


def first_answer(walker: Walker) -> Task[Place | None]:
    """An EdC from which no single segment can be put back. It becomes the trial's answer."""
    trial = walker.trial
    trial.stall_calls = max(3 * len(trial.players), 60)
    try:
        yield from _find_any(walker)
    except LimitReached:
        if not trial.found:
            raise
    if not trial.found:
        return None
    with trial.beyond_limits():
        found = yield from walker.place_of(trial.best)
    answer = yield from walker.shrink(found, SHRINK_PATIENCE)
    trial.answers = [walker.in_order_of_effect(answer)]
    return answer


def _find_any(walker: Walker) -> Task[None]:
    trial, players = walker.trial, len(walker.players)
    share = FRUITLESS_SHARE if trial.may_give_up else PERSISTENT_SHARE
    fruitless = max(int(share * min(trial.max_calls, 2**players)), 8 * players)
    yield from walker.climb(CLIMB_PATIENCE)
    for rows in _starts(walker):
        before = trial.calls
        if not trial.found:
            yield from walker.wander(rows, WANDER_PATIENCE)
        if trial.found:
            return
        if trial.calls == before or trial.has_stalled(fruitless):
            break
    if trial.may_give_up and 2**players > trial.max_calls:
        raise LimitReached(Ending.GAVE_UP)
    yield from paper_search(trial)  # It walks another way, and can tell when every set was tried.


def _starts(walker: Walker) -> Iterator[Coalitions]:
    """Removing a little often makes a model surer, so that a hard EdC lies beyond a valley, among the large sets."""
    players = len(walker.players)
    for turn in itertools.count():
        yield walker.random.random((1, players)) < 0.85
        yield walker.random.random((1, players)) < 0.5
        yield np.isin(walker.players, walker.trial.best)[None]
        yield walker.random.random((1, players)) < 0.15 if turn else np.eye(players, dtype=bool)
