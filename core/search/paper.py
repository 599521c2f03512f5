"""The best-first search of Vermeire et al., "Explainable image classification with evidence counterfactual"."""

import heapq
import itertools

from counterlens.core.search.criteria import Removed, set_key
from counterlens.core.search.trial import Trial
from counterlens.core.tasks import Task


def paper_search(trial: Trial) -> Task[None]:
    """Search until a round holds an EdC, or every set has been tried. The outcome is left in `trial`.

    Each round takes the most promising set not yet expanded, which may be smaller than the last, and scores it with
    each further segment. Of equally promising sets, the one scored first goes first.
    """
    seen: set[int] = set()
    arrival = itertools.count()
    candidates: list[tuple[float, int, Removed]] = [(0.0, next(arrival), ())]
    while candidates and not trial.found:
        *_, parent = heapq.heappop(candidates)  # Dropping it is the paper's pruning.
        expansions = [(*parent, player) for player in trial.players if player not in parent]
        if children := [each for each in expansions if set_key(each) not in seen]:
            seen.update(map(set_key, children))
            logits = (yield from trial.score(children)).logits
            for child, promise in zip(children, trial.goal.promise(logits).tolist(), strict=True):
                heapq.heappush(candidates, (-promise, next(arrival), child))
