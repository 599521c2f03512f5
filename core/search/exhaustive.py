"""With few segments, every irreducible EdC can be listed."""

import itertools

from counterlens.core.search.criteria import Removed
from counterlens.core.search.trial import Trial
from counterlens.core.tasks import Task

MOST_PLAYERS = 10
"""Their 1,023 sets fit in the usual budget."""


def exhaustive_search(trial: Trial, *, fewest_first: bool = False) -> Task[None]:
    """Try the sets by rising size, and list the EdCs by rising area, or by their number of segments first.

    A set that holds an EdC is not irreducible.
    """
    answers: list[Removed] = []
    for size in range(1, len(trial.players) + 1):
        every = itertools.combinations(trial.players, size)
        sets = [each for each in every if not any(set(answer).issubset(each) for answer in answers)]
        if not sets:
            break
        met = (yield from trial.score(sets)).met
        answers += itertools.compress(sets, met)
        answers.sort(key=lambda each: (fewest_first and len(each), trial.area(each)))
        trial.record(answers, subsets_tried=True)
    trial.record(answers, subsets_tried=True, all_listed=True)
