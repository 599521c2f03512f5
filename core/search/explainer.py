"""Explains one scene with one classifier."""

import time
from contextlib import suppress
from functools import lru_cache, partial

import numpy as np

from counterlens.core.arrays import Coalitions, Floats
from counterlens.core.errors import InputError
from counterlens.core.game import Game
from counterlens.core.models.classifier import Classifier
from counterlens.core.search.attempts import Attempts
from counterlens.core.search.explanation import Checks, Explanation, Preview, Status, Trace
from counterlens.core.search.goals import Goal, LeaveClass, ReachClass
from counterlens.core.search.irreducibility import Irreducible, check_single
from counterlens.core.search.settings import AUTO_ORDER, SearchSettings
from counterlens.core.search.trial import Ending, Removed, Trial
from counterlens.core.segments.replacements import REPLACEMENTS, Removal, flat, mean_colour
from counterlens.core.segments.scene import Scene
from counterlens.core.shapley.values import ShapleyValues, shapley_values
from counterlens.core.tasks import Cancelled, Progress, Task

STATUSES: dict[Ending, Status] = {
    Ending.FOUND: "found",
    Ending.EXHAUSTED: "not_found",
    Ending.OUT_OF_CALLS: "not_found",
    Ending.OUT_OF_TIME: "out_of_time",
    Ending.CANCELLED: "cancelled",
}
NARROW_MARGIN = 0.1
"""In logits: the deciding class is then less than about 1.1 times as likely as its rival."""
MAX_TRACES = 4


class Explainer:
    """Keeps every score, so that further questions about the scene, and the table, reuse them.

    `logits` are the original picture's, for a caller that has them already.
    """

    def __init__(self, classifier: Classifier, scene: Scene, logits: Floats | None = None) -> None:
        self.classifier = classifier
        self.scene = scene
        self.logits = classifier(scene.pixels[None])[0] if logits is None else logits
        self._games: dict[tuple[object, ...], Game] = {}

    def search(self, settings: SearchSettings | None = None) -> Task[Explanation]:
        """Find an EdC. Progress carries a `Preview`. Raises `InputError` for a question that cannot be asked."""
        settings = settings or SearchSettings()
        started = time.perf_counter()
        goal = self.goal(settings.target)
        if len(self.scene.removable) < 2:
            raise InputError("The picture has only one segment; raise the detail or choose another segmentation.")
        preview = lru_cache(maxsize=1)(self._preview)

        def report(replacement: str, trial: Trial) -> Progress:
            stage = f"Searching: {REPLACEMENTS[replacement].title.lower()}"
            return Progress(stage, trial.calls, trial.max_calls, "model calls", preview(trial.game, trial.best))

        attempts = Attempts(partial(self._game, settings), goal, settings, report)
        ending = yield from attempts.run()
        seconds = self.scene.seconds + time.perf_counter() - started
        return self._explanation(attempts, ending, settings, seconds)

    def contributions(self, explanation: Explanation) -> Task[ShapleyValues]:
        """Share out the change in the first class's probability among `explanation.segments`, in their order."""
        game = self._game(explanation.settings, explanation.replacement)
        columns = [self.scene.removable.index(segment_id) for segment_id in explanation.segments]

        def probability(coalitions: Coalitions) -> Floats:
            removed = np.zeros((len(coalitions), game.players), bool)
            removed[:, columns] = coalitions
            return self.classifier.probabilities(game(removed))[:, explanation.predicted.index]

        return (yield from shapley_values(probability, len(columns), seed=explanation.settings.seed))

    def goal(self, target: str | int | None) -> Goal:
        predicted = self.classifier.prediction(self.logits)
        if target is None:
            return LeaveClass(predicted.index)
        index = self.classifier.find_class(target, self.logits)
        if index == predicted.index:
            raise InputError(f"The model already says “{predicted.label}”; choose another class as the target.")
        return ReachClass(predicted.index, index)

    def _game(self, settings: SearchSettings, replacement: str) -> Game:
        key = (replacement, replacement == "colour" and settings.colour, replacement == "random" and settings.seed)
        if key not in self._games:
            removal = Removal(self.scene, replacement, colour=settings.colour, seed=settings.seed)
            self._games[key] = Game(len(self.scene.removable), removal, self.classifier, original=self.logits)
        return self._games[key]

    def _ids(self, removed: Removed) -> tuple[int, ...]:
        return tuple(self.scene.removable[player] for player in removed)

    def _preview(self, game: Game, removed: Removed) -> Preview:
        coalition = game.coalitions([removed])
        return Preview(game.render(coalition)[0], self._ids(removed), self.classifier.prediction(game(coalition)[0]))

    def _explanation(self, attempts: Attempts, ending: Ending, settings: SearchSettings, seconds: float) -> Explanation:
        replacement, trial = attempts.best, attempts.trials[attempts.best]
        game, goal, removed = trial.game, trial.goal, trial.best
        irreducible: Irreducible | None = None
        checks = None
        if trial.found:
            with suppress(Cancelled):  # The EdC stands; it just stays unchecked.
                irreducible = "all" if attempts.subsets_checked else check_single(game, goal, removed)
                checks = self._checks(trial, replacement, settings)
        steps = game.coalitions([removed[:count] for count in range(len(removed) + 1)])
        target = goal.target if isinstance(goal, ReachClass) else None
        return Explanation(
            status=STATUSES[ending],
            exhausted=ending is Ending.EXHAUSTED,
            scene=self.scene,
            model=self.classifier.record,
            settings=settings,
            replacement=replacement,
            replacements_tried=tuple(attempts.trials),
            segments=self._ids(removed),
            pictures=game.render(steps),
            traces=self._traces(game(steps), target),
            predicted=self.classifier.prediction(self.logits),
            outcome=self.classifier.prediction(trial.logits),
            target=None if target is None else self.classifier.prediction(trial.logits, target),
            irreducible=irreducible,
            checks=checks,
            model_calls=sum(each.calls for each in attempts.trials.values()),
            seconds=seconds,
        )

    def _checks(self, trial: Trial, replacement: str, settings: SearchSettings) -> Checks:
        removed = trial.game.coalitions([trial.best])
        others = [name for name in AUTO_ORDER if name != replacement][:2]
        pixels = self.scene.pixels
        blank = flat(pixels, settings.colour if replacement == "colour" else mean_colour(pixels))
        blank_class = self.classifier.prediction(self.classifier(blank[None])[0]).index
        return Checks(
            other_fills={name: bool(trial.goal.met(self._game(settings, name)(removed))[0]) for name in others},
            same_as_blank=blank_class == self.classifier.prediction(trial.logits).index,
            narrow=trial.margin < NARROW_MARGIN,
            over_half=self.scene.area(self._ids(trial.best)) > 0.5,
        )

    def _traces(self, logits: Floats, target: int | None) -> tuple[Trace, ...]:
        """The first class, the class it gives way to (or might), and any other that leads on the way."""
        leaders = [self.classifier.prediction(row).index for row in logits]
        rival = next(each.index for each in self.classifier.ranking(logits[-1], 2) if each.index != leaders[0])
        classes = list(dict.fromkeys([leaders[0], rival if target is None else target, *reversed(leaders)]))
        probabilities = self.classifier.probabilities(logits)
        names = self.classifier.labels.names
        return tuple(Trace(i, names[i], tuple(probabilities[:, i].tolist())) for i in classes[:MAX_TRACES])
