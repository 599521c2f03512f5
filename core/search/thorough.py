"""Goes on from another search's answer to fewer segments, then less area, and collects a few different EdCs."""

import itertools
import math
from collections.abc import Callable

import numpy as np

from counterlens.core.arrays import Coalitions, Mask
from counterlens.core.game import BATCH
from counterlens.core.search.fast import SHRINK_PATIENCE
from counterlens.core.search.trial import LimitReached, Trial
from counterlens.core.search.walker import Place, Walker
from counterlens.core.tasks import Task

MOST_ANSWERS = 5
ROAM_PATIENCE, CLIMB_PATIENCE = 15, 6
"""Rounds without a gain. They are more than the fast search's, since the user has asked for the time."""
WALKS_BEFORE_PROOF = 4
"""Walks come first, because each smaller answer that they find makes the proof far cheaper."""
WALKING_SHARE = 0.85
"""Of the budget. The rest goes to less area."""
MOST_OVERLAP = 0.6
"""Two EdCs count as different if they share at most this much of their segments."""


def thorough_search(trial: Trial, first_search: Callable[[Trial], Task[None]]) -> Task[None]:
    yield from first_search(trial)
    if trial.found:
        walker = Walker(trial)
        with trial.beyond_limits():
            search = _Thorough(walker, (yield from walker.recall()))
        try:
            yield from search.fewer_segments()
            yield from search.less_area()
        except LimitReached:
            with trial.beyond_limits():  # A round that was cut short may have held a smaller EdC.
                yield from search.keep((yield from walker.place_of(trial.best)))
            raise


class _Thorough:
    def __init__(self, walker: Walker, first: Place) -> None:
        self._walker = walker
        self._trial = walker.trial
        self._areas = self._trial.areas[walker.players]
        self._kept, self._proved = [first], False

    @property
    def _best(self) -> Place:
        return self._kept[0]

    def keep(self, place: Place | None) -> Task[None]:
        if place and place.met:
            place = yield from self._walker.shrink(place, SHRINK_PATIENCE)
            ranked = sorted([*self._kept, place], key=lambda each: (each.size, self._areas @ each.row))
            self._kept = []
            for each in ranked:
                if len(self._kept) < MOST_ANSWERS and all(_differ(each, other) for other in self._kept):
                    self._kept.append(each)
            known = {frozenset(answer): answer for answer in self._trial.answers.sets}
            self._trial.record(
                (
                    known.get(frozenset(self._walker.removed(each.row))) or self._walker.in_order_of_effect(each)
                    for each in self._kept
                ),
                smallest=self._proved,
                subsets_tried=self._proved,
            )

    def fewer_segments(self) -> Task[None]:
        """Alternately aim for one segment less, and walk anew without one that the answers use."""
        walker, trial = self._walker, self._trial
        for walk in itertools.count():
            before = trial.calls
            while (size := self._best.size) > 1:
                yield from self.keep((yield from walker.roam(self._best, size - 1, ROAM_PATIENCE, _any_set)))
                if self._best.size == size:
                    break
            yield from self._walk_elsewhere()
            if walk + 1 >= WALKS_BEFORE_PROOF and self._can_prove():
                yield from self._prove()
                return
            if trial.calls == before or trial.calls > WALKING_SHARE * trial.max_calls:
                return

    def less_area(self) -> Task[None]:
        """Every smaller set of as many segments, if the budget allows, and otherwise the likely ones."""
        walker, trial, best = self._walker, self._trial, None
        if math.comb(len(self._areas), self._best.size) <= trial.max_calls - trial.calls:
            rows = self._every_set(self._best.size)
            rows = rows[self._is_smaller(rows)]
            yield from self._first_met(rows[np.argsort(rows @ self._areas, kind="stable")])
        while best is not self._best:
            best = self._best
            yield from self.keep((yield from walker.roam(best, best.size, 4 * ROAM_PATIENCE, self._is_smaller)))

    def _walk_elsewhere(self) -> Task[None]:
        walker = self._walker
        banned = np.zeros(len(self._areas), bool)
        banned[[walker.random.choice(np.flatnonzero(each.row)) for each in self._kept]] = True
        if not banned.all():
            walker.banned = banned
            try:
                place = yield from walker.climb(CLIMB_PATIENCE)
                place = (yield from walker.shrink(place, SHRINK_PATIENCE)) if place.met else place
            finally:
                walker.banned = walker.origin.row
            yield from self.keep(place)

    def _can_prove(self) -> bool:
        sets = sum(math.comb(len(self._areas), size) for size in range(1, self._best.size))
        return sets <= self._trial.max_calls - self._trial.calls

    def _prove(self) -> Task[None]:
        """Try every set of fewer segments."""
        size = 1
        while size < self._best.size:
            yield from self._first_met(self._every_set(size))
            size += 1
        self._proved = True
        self._trial.record(self._trial.answers.sets, smallest=True, subsets_tried=True)

    def _first_met(self, rows: Coalitions) -> Task[None]:
        for start in range(0, len(rows), BATCH):
            if met := [place for place in (yield from self._walker.score(rows[start : start + BATCH])) if place.met]:
                yield from self.keep(met[0])
                return

    def _every_set(self, size: int) -> Coalitions:
        members = np.array(list(itertools.combinations(range(len(self._areas)), size)))
        rows = np.zeros((len(members), len(self._areas)), bool)
        np.put_along_axis(rows, members, True, axis=1)
        return rows

    def _is_smaller(self, rows: Coalitions) -> Mask:
        return rows @ self._areas < self._best.row @ self._areas - 1e-12


def _any_set(rows: Coalitions) -> Mask:
    return np.ones(len(rows), bool)


def _differ(a: Place, b: Place) -> bool:
    return bool(np.count_nonzero(a.row & b.row) <= MOST_OVERLAP * np.count_nonzero(a.row | b.row))
