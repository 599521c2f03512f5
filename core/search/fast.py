"""The default search: climb to any EdC in a few large steps, then shrink it."""

from counterlens.core.search.paper import paper_search
from counterlens.core.search.trial import LimitReached, Trial
from counterlens.core.search.walker import Place, Walker
from counterlens.core.tasks import Task

CLIMB_PATIENCE = 12
SHRINK_PATIENCE = 4
CLIMBING_SHARE = 0.6
"""Of the budget. The paper's search gets the rest: it solves other cases, and can tell when every set was tried."""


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
    trial = walker.trial
    while trial.calls < CLIMBING_SHARE * trial.max_calls:
        before = trial.calls
        if (yield from walker.climb(CLIMB_PATIENCE + before // 20)).met:
            return
        if trial.calls == before:
            break
        walker.forget()
    yield from paper_search(trial)
