"""Runs the search with one replacement after another, until one of them finds an EdC."""

from collections.abc import Callable

from counterlens.core.search.irreducibility import shrink_to_smallest_subset
from counterlens.core.search.settings import AUTO, AUTO_ORDER, SearchSettings
from counterlens.core.search.trial import Ending, LimitReached, Trial
from counterlens.core.tasks import Cancelled, Task
from counterlens.core.threads import one_thread


class Attempts:
    """`trials` holds the latest trial of each replacement tried."""

    def __init__(self, new_trial: Callable[[str], Trial], settings: SearchSettings) -> None:
        self._new_trial = new_trial
        self._settings = settings
        self.trials: dict[str, Trial] = {}

    @property
    def best(self) -> str:
        """The replacement that found an EdC, or else came closest."""
        return max(self.trials, key=lambda name: (self.trials[name].found, self.trials[name].margin))

    def run(self) -> Task[Ending]:
        """Automatic replacement leaves a stalled trial, and comes back to it last, so that it misses no answer."""
        automatic = self._settings.replacement == AUTO
        queue = list(AUTO_ORDER) if automatic else [self._settings.replacement]
        outcome = Ending.EXHAUSTED
        while queue:
            name = queue.pop(0)
            trial = self._new_trial(name)
            trial.patient, trial.may_give_up = not automatic or name in self.trials, not automatic
            self.trials[name] = trial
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
                yield from self._settings.algorithm(len(trial.players))(trial)
            if trial.found and self._settings.check_subsets and not trial.subsets_tried:
                yield from shrink_to_smallest_subset(trial)
        except LimitReached as limit:
            ending = limit.ending
        except Cancelled:
            ending = Ending.CANCELLED
        return Ending.FOUND if trial.found else ending
