"""Whether an EdC holds a segment that it does not need."""

import itertools
from typing import Literal

import numpy as np

from counterlens.core.search.criteria import Criterion, Removed
from counterlens.core.search.trial import Trial
from counterlens.core.tasks import Task

Irreducible = Literal["all", "single", "no"]
"""No proper subset meets the criterion; or putting back any one segment loses it; or some subset meets it."""


def shrink_to_smallest_subset(trial: Trial) -> Task[None]:
    """The paper's optional check: score the EdC's subsets by rising size, and keep the first that is enough."""
    whole, (_, *others) = trial.answer, trial.answers.sets or [()]
    for size in range(1, len(whole)):
        # A size that the budget cannot cover is not listed in full: there may be billions of subsets.
        subsets = list(itertools.islice(itertools.combinations(whole, size), trial.max_calls + 1))
        logits, _, met = yield from trial.score(subsets)
        if met.any():
            trial.record(
                [subsets[np.where(met, trial.goal.preference(logits), -np.inf).argmax()], *others], subsets_tried=True
            )
            return
    trial.record(trial.answers.sets, subsets_tried=True)


def check_single(criterion: Criterion, removed: Removed) -> Irreducible:
    """Put each segment back in turn. For one or two segments, that covers every proper subset."""
    one_back = list(itertools.combinations(removed, len(removed) - 1))
    if criterion.judge(one_back).met.any():
        return "no"
    return "all" if len(removed) <= 2 else "single"
