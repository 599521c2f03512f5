"""Runs the search with one replacement after another, until one of them finds an EdC."""

import math
import time
from collections.abc import Callable

from counterlens.core.game import Game
from counterlens.core.search.goals import Goal
from counterlens.core.search.irreducibility import shrink_to_smallest_subset
from counterlens.core.search.settings import AUTO, AUTO_ORDER, SEARCHES, SearchSettings
from counterlens.core.search.trial import Ending, LimitReached, Trial
from counterlens.core.tasks import Cancelled, Progress, Task


class Attempts:
    """`trials` holds the latest trial of each replacement tried, and `endings` how each of them ended."""

    def __init__(
        self,
        game_for: Callable[[str], Game],
        goal: Goal,
        settings: SearchSettings,
        report: Callable[[str, Trial], Progress],
    ) -> None:
        self._game_for = game_for
        self._goal = goal
        self._settings = settings
        self._report = report
        self._deadline = time.perf_counter() + (settings.time_limit or math.inf)
        self.trials: dict[str, Trial] = {}
        self.endings: dict[str, Ending] = {}
        self.subsets_checked = False

    @property
    def best(self) -> str:
        """The replacement that found an EdC, or else came closest."""
        return max(self.trials, key=lambda name: (self.trials[name].found, self.trials[name].margin))

    def run(self) -> Task[Ending]:
        """Automatic replacement leaves a stalled trial, and comes back to it last, so that it misses no answer."""
        automatic = self._settings.replacement == AUTO
        queue = list(AUTO_ORDER) if automatic else [self._settings.replacement]
        while queue:
            name = queue.pop(0)
            ending = yield from self._attempt(name, patient=not automatic or name in self.trials)
            if ending in (Ending.FOUND, Ending.OUT_OF_TIME, Ending.CANCELLED):
                return ending
            if ending is Ending.STALLED:
                queue.append(name)
            self.endings[name] = ending
        return Ending.OUT_OF_CALLS if Ending.OUT_OF_CALLS in self.endings.values() else Ending.EXHAUSTED

    def _attempt(self, name: str, *, patient: bool) -> Task[Ending]:
        trial = self.trials[name] = Trial(
            self._game_for(name),
            self._goal,
            max_calls=self._settings.max_calls,
            deadline=self._deadline,
            patient=patient,
            report=lambda trial: self._report(name, trial),
        )
        ending = Ending.EXHAUSTED
        try:
            yield from SEARCHES[self._settings.search](trial)
            if trial.found and self._settings.check_subsets:
                yield from shrink_to_smallest_subset(trial)
                self.subsets_checked = True
        except LimitReached as limit:
            ending = limit.ending
        except Cancelled:
            ending = Ending.CANCELLED
        return Ending.FOUND if trial.found else ending
