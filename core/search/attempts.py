"""Runs the search with one fill after another, until one of them finds an EdC."""

from collections.abc import Callable

from counterlens.core.search.irreducibility import shrink_to_smallest_subset
from counterlens.core.search.settings import AUTO, AUTO_ORDER, SearchSettings
from counterlens.core.search.trial import Ending, LimitReached, Trial
from counterlens.core.tasks import Cancelled, Task
from counterlens.core.threads import one_thread


class Attempts:
    """`new_trial` is told the fill, and whether to be patient. `trials` holds the latest of each fill tried."""

    def __init__(self, new_trial: Callable[[str, bool], Trial], settings: SearchSettings) -> None:
        self._new_trial = new_trial
        self._settings = settings
        self.trials: dict[str, Trial] = {}

    @property
    def best(self) -> str:
        """The fill that found an EdC, or else came closest."""
        return max(self.trials, key=lambda name: (self.trials[name].found, self.trials[name].margin))

    def run(self) -> Task[Ending]:
        """The automatic fill leaves a stalled trial, and comes back to it last, so that it misses no answer."""
        automatic = self._settings.fill == AUTO
        queue = list(AUTO_ORDER) if automatic else [self._settings.fill]
        outcome = Ending.EXHAUSTED
        while queue:
            name = queue.pop(0)
            trial = self.trials[name] = self._new_trial(name, not automatic or name in self.trials)
            ending = yield from self._attempt(trial)
            if ending in (Ending.FOUND, Ending.OUT_OF_TIME, Ending.CANCELLED):
                return ending
            if ending is Ending.STALLED:
                queue.append(name)
            elif ending is not Ending.EXHAUSTED:
                outcome = ending
        return outcome

    def _attempt(self, trial: Trial) -> Task[Ending]:
        ending = Ending.EXHAUSTED
        try:
            with one_thread():
                yield from self._settings.algorithm(len(trial.players)).run(trial)
            if trial.found and self._settings.check_subsets and not trial.answers.subsets_tried:
                yield from shrink_to_smallest_subset(trial)
        except LimitReached as limit:
            ending = limit.ending
        except Cancelled:
            ending = Ending.CANCELLED
        return Ending.FOUND if trial.found else ending
