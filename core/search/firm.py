"""The default search: rank the segments by what their neighbourhoods do, remove the best, put back the spare ones.

Every step is a smooth function of the scores, so a picture that barely changes gets nearly the same answer.
"""

from collections.abc import Callable

import numpy as np

from counterlens.core.arrays import Floats
from counterlens.core.search.criteria import Removed
from counterlens.core.search.trial import Ending, LimitReached, Trial
from counterlens.core.segments.scene import Scene
from counterlens.core.tasks import Task

NEIGHBOURHOOD = 1 / 6
"""The share of the segments that each probe removes. One alone says little, since its neighbours stand in for it."""
MOST_PROBES = 64
COLOUR_STEP = 40.0
"""The distance in RGB that sets two segments as far apart as one segment's width does."""
GROWTH = 1.5
CLIMBS = 2


def firm_search(trial: Trial, otherwise: Callable[[Trial], Task[None]] | None) -> Task[None]:
    """`otherwise` is the search to go on with if the ranking leads nowhere.

    Without one, no more than a neighbourhood is removed. That is for a picture whose class an empty field gets too: a
    mark may have put it there, but a large cut that changes such a class does so by the new shape that it leaves.
    """
    order, size = list(trial.players), max(1, round(len(trial.players) * NEIGHBOURHOOD))
    try:
        order = yield from _ranking(trial, size)
        found = yield from _shortest_start(trial, order if otherwise else order[:size])
        if otherwise and not found:
            found = yield from _climb(trial, order)
    except LimitReached:
        if not trial.found:
            raise
        found = trial.best
    if found:
        trial.record([found])
        with trial.beyond_limits():
            yield from _put_back(trial, [each for each in order if each in found])
    elif otherwise:
        yield from otherwise(trial)
    else:
        raise LimitReached(Ending.GAVE_UP)


def _ranking(trial: Trial, size: int) -> Task[list[int]]:
    """The players, by the mean effect per area of the probes that hold them."""
    players = np.array(trial.players)
    centres = _centres(trial.scene)[players]
    probed = centres[np.linspace(0, len(players) - 1, min(len(players), MOST_PROBES)).astype(int)]
    nearest = ((probed[:, None] - centres) ** 2).sum(axis=2).argsort(axis=1, kind="stable")[:, :size]
    probes = np.unique(players[np.sort(nearest)], axis=0)
    logits = (yield from trial.score(list(map(tuple, probes.tolist())), first_only=True)).logits
    effects = (trial.goal.odds(logits) - trial.history[0][1]) / trial.areas[probes].sum(axis=1)
    sums, visits = (np.bincount(probes.ravel(), each, len(trial.areas)) for each in (effects.repeat(size), None))
    return players[np.argsort(-(sums / np.maximum(visits, 1))[players], kind="stable")].tolist()


def _centres(scene: Scene) -> Floats:
    """Each segment's place, in widths of a segment, and its colour."""
    places = np.indices(scene.ids.shape) * np.sqrt(len(scene.segments) / scene.ids.size)
    layers = [*places, *np.moveaxis(scene.pixels, 2, 0) / COLOUR_STEP]
    sums = np.column_stack([np.bincount(scene.column_map.ravel(), layer.ravel()) for layer in layers])
    return sums / (scene.areas[:, None] * scene.ids.size)


def _shortest_start(trial: Trial, order: list[int]) -> Task[Removed]:
    """The fewest of the best segments that are an answer, by growing and then halving. Empty if none are."""
    low, high = 0, 1
    while not (yield from _is_answer(trial, order[:high])):
        if high == len(order):
            return ()
        low, high = high, min(len(order), round(GROWTH * high + 0.1))
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if (yield from _is_answer(trial, order[:middle])) else (middle, high)
    return tuple(order[:high])


def _climb(trial: Trial, order: list[int]) -> Task[Removed]:
    """From the closest set so far, keep each single change that comes closer."""
    here = trial.best
    closest = float((yield from trial.score([here])).margins[0])
    for each in order * CLIMBS:
        if not trial.found:
            changed = tuple(set(here) ^ {each})
            if (margin := float((yield from trial.score([changed])).margins[0])) > closest:
                here, closest = changed, margin
    return trial.best if trial.found else ()


def _put_back(trial: Trial, answer: list[int]) -> Task[None]:
    """The least promising first, until none can be."""
    before: list[int] = []
    while answer != before:
        before = answer
        for each in reversed(before):
            if len(answer) > 1 and (yield from _is_answer(trial, rest := [other for other in answer if other != each])):
                answer = rest
            trial.record([tuple(answer)])


def _is_answer(trial: Trial, removed: list[int]) -> Task[bool]:
    return bool((yield from trial.score([tuple(removed)])).met[0])
