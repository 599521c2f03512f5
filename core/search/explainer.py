"""Explains one scene with one classifier."""

import math
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from counterlens.core.arrays import Coalitions, Floats
from counterlens.core.errors import InputError
from counterlens.core.game import Game, Scorer
from counterlens.core.models.classifier import Classifier
from counterlens.core.results.goals import Goal, goal_for, target_of
from counterlens.core.results.phrases import count, score_caption
from counterlens.core.results.result import Still
from counterlens.core.results.short_names import shortened
from counterlens.core.results.traces import traces_of
from counterlens.core.search.attempts import Attempts
from counterlens.core.search.explanation import Alternative, Checks, Explanation, Preview, Status, WhatIf
from counterlens.core.search.irreducibility import Irreducible, check_single
from counterlens.core.search.settings import AUTO, AUTO_ORDER, SearchSettings
from counterlens.core.search.trial import Ending, Removed, Trial
from counterlens.core.segments.fills import FILLS, Removal, flat, mean_colour
from counterlens.core.segments.scene import Scene
from counterlens.core.shapley.values import ShapleyValues, shapley_values
from counterlens.core.tasks import Cancelled, LiveTask, Progress, Task, uninterrupted

STATUSES: dict[Ending, Status] = {
    Ending.FOUND: "found",
    Ending.EXHAUSTED: "not_found",
    Ending.OUT_OF_CALLS: "not_found",
    Ending.GAVE_UP: "not_found",
    Ending.OUT_OF_TIME: "out_of_time",
    Ending.CANCELLED: "cancelled",
}
NARROW_MARGIN = 0.1
"""In logits: the deciding class is then less than about 1.1 times as likely as its rival."""
PREVIEW_SECONDS = 0.1
"""Rendering every better picture would slow a quick search down."""


class Explainer:
    """Keeps every score, so that further questions about the scene, and the table, reuse them.

    `logits` are the original picture's, for a caller that has them. `score` stands in for calling the classifier.
    """

    def __init__(
        self, classifier: Classifier, scene: Scene, logits: Floats | None = None, score: Scorer | None = None
    ) -> None:
        self.classifier = classifier
        self.scene = scene
        self.score = score or classifier
        self.logits = classifier(scene.pixels[None])[0] if logits is None else logits
        self._games: dict[tuple[object, ...], Game] = {}

    def search(self, settings: SearchSettings | None = None) -> LiveTask[Preview | Explanation, Explanation]:
        """Find an EdC. Raises `InputError` for a question that cannot be asked.

        Progress carries a `Preview`, or a whole `Explanation` while a thorough search improves on it.
        """
        settings = settings or SearchSettings()
        started = time.perf_counter()
        goal, players = self.goal(settings.target), self.players(settings)
        provisional: Preview | Explanation | None = None
        shown, shown_at = None, -math.inf

        def conclude(ending: Ending) -> Explanation:
            return self._explanation(attempts, ending, settings, self.scene.seconds + time.perf_counter() - started)

        def report(stage: str, trial: Trial) -> Progress[Preview | Explanation]:
            nonlocal provisional, shown, shown_at
            improving = settings.search == "thorough" and trial.answers.sets
            if shown != (trial, trial.answer, bool(improving)) and time.perf_counter() - shown_at > PREVIEW_SECONDS:
                provisional = conclude(Ending.FOUND) if improving else self._preview(trial.game, trial.answer)
                shown, shown_at = (trial, trial.answer, bool(improving)), time.perf_counter()
            stage = "Improving" if improving else stage
            return Progress(stage, min(trial.calls, trial.max_calls), trial.max_calls, "model calls", provisional)

        def new_trial(fill: str, patient: bool) -> Trial:
            game = self.game(settings, fill)
            assert isinstance(game.render, Removal)
            reporter = partial(report, f"Searching: {FILLS[fill].title.lower()}")
            limits = settings.max_calls, started + (settings.time_limit or math.inf)
            search = settings.algorithm(len(players))
            patience = (
                None if patient else search.stall_calls(len(players)),
                search.may_give_up and settings.fill != AUTO,
            )
            return Trial(game, goal, players, self.scene.areas, game.render.salience, reporter, *limits, *patience)

        attempts = Attempts(new_trial, settings)
        return conclude((yield from attempts.run()))

    def switch(self, explanation: Explanation, alternative: Alternative) -> Task[Explanation]:
        """The same explanation, told with another of its EdCs."""
        yield Progress("Checking the answer")
        removed = self.scene.columns(alternative.segments)
        facts = self._describe(explanation.settings, explanation.fill, removed, explanation.all_listed)
        smallest = explanation.smallest and len(removed) == len(explanation.alternatives[0].segments)
        return replace(explanation, smallest=smallest, **facts)

    def what_if(self, segments: Collection[int], settings: SearchSettings, classes: int = 5) -> Task[WhatIf]:
        """Remove `segments`, locked or not. The automatic fill is the first that a search would try."""
        yield Progress("Scoring")
        fill = AUTO_ORDER[0] if settings.fill == AUTO else settings.fill
        game = self.game(settings, fill)
        removed = game.coalitions([self.scene.columns(segments)])
        ranking = self.classifier.ranking(game(removed)[0], classes)
        return WhatIf(frozenset(segments), fill, game.render(removed)[0], ranking)

    def contributions(self, explanation: Explanation) -> LiveTask[ShapleyValues, ShapleyValues]:
        """Share out the change in the first class's probability: one value for each of `explanation.segments`."""
        game = self.game(explanation.settings, explanation.fill)
        columns = self.scene.columns(explanation.segments)

        def probability(coalitions: Coalitions) -> Floats:
            return self.classifier.probabilities(game.among(columns, coalitions))[:, explanation.shared_trace.index]

        return (yield from shapley_values(probability, len(columns), seed=explanation.settings.seed))

    def goal(self, target: str | int | None) -> Goal:
        """Raises `InputError` for an unknown `target`, and for the model's own answer."""
        index = None if target is None else self.classifier.find_class(target, self.logits)
        goal = goal_for(self.classifier.rule, self.logits, index)
        if goal.met(self.logits[None])[0]:
            label = self.classifier.prediction(self.logits, index).label
            raise InputError(f"The model already says “{label}”; choose another class as the target.")
        return goal

    def players(self, settings: SearchSettings) -> Removed:
        """The columns that a search may remove. Raises `InputError` if there are none."""
        scene = self.scene
        if len(scene.segments) < 2:
            raise InputError("The picture has only one segment; raise the detail or choose another segmentation.")
        if players := scene.columns(scene.free(settings.only)):
            return players
        if settings.only is None:
            raise InputError("Every segment that the model sees is locked; unlock some for the search to remove.")
        raise InputError("The selection holds no unlocked segment that the model sees; select others, or search all.")

    def game(self, settings: SearchSettings, fill: str) -> Game:
        """The scores of the scene's sets with one fill."""
        key = (fill, FILLS[fill].uses_colour and settings.colour, settings.seed)
        if key not in self._games:
            removal = Removal(self.scene, fill, colour=settings.colour, seed=settings.seed)
            self._games[key] = Game(len(self.scene.segments), removal, self.score, original=self.logits)
        return self._games[key]

    def _ids(self, removed: Removed) -> tuple[int, ...]:
        return tuple(self.scene.segments[player] for player in removed)

    def _preview(self, game: Game, removed: Removed) -> Preview:
        scene, ids, rows = self.scene, self._ids(removed), game.coalitions([(), removed])
        before, after = (
            score_caption(shortened(self.classifier.prediction(row), self.classifier.record)) for row in game(rows)
        )
        tried = Still(scene.pixels, ("Parts tried", count(len(ids), "segment")), scene.mask(ids))
        best = Still(game.render(rows[1:])[0], ("Best so far", after))
        return Preview(ids, [Still(scene.pixels, ("Original", before)), tried, best])

    def _explanation(self, attempts: Attempts, ending: Ending, settings: SearchSettings, seconds: float) -> Explanation:
        trial = attempts.trials[attempts.best]
        return Explanation(
            status=STATUSES[ending],
            exhausted=ending is Ending.EXHAUSTED,
            scene=self.scene,
            model=self.classifier.record,
            settings=settings,
            fill=attempts.best,
            fills_tried=tuple(attempts.trials),
            predicted=self.classifier.prediction(self.logits),
            model_calls=sum(each.calls for each in attempts.trials.values()),
            seconds=seconds,
            alternatives=tuple(self._alternative(trial.game, trial.goal, each) for each in trial.answers.sets),
            all_listed=trial.answers.all_listed,
            smallest=trial.answers.smallest,
            **self._describe(settings, attempts.best, trial.answer, trial.answers.subsets_tried),
        )

    def _alternative(self, game: Game, goal: Goal, removed: Removed) -> Alternative:
        outcome = self.classifier.prediction(game(game.coalitions([removed]))[0], target_of(goal))
        return Alternative(self._ids(removed), self.scene.area(self._ids(removed)), outcome)

    def _describe(self, settings: SearchSettings, fill: str, removed: Removed, proved: bool) -> dict[str, Any]:
        """The fields of an explanation that depend on which set it tells of. `proved`: no subset meets the goal."""
        game, goal = self.game(settings, fill), self.goal(settings.target)
        steps = game.coalitions([removed[:step] for step in range(len(removed) + 1)])
        pictures = game.render(steps)
        with uninterrupted():  # A stopped search still shows what it has.
            logits = game(steps, pictures)
        irreducible: Irreducible | None = None
        checks = None
        if is_met := goal.met(logits)[-1]:
            with suppress(Cancelled):  # The EdC stands; it just stays unchecked.
                irreducible = "all" if proved else check_single(game, goal, removed)
                checks = self._checks(settings, fill, removed, logits[-1])
        target = target_of(goal)
        return {
            "segments": self._ids(removed),
            "pictures": pictures,
            "traces": traces_of(self.classifier, logits, target),
            "outcome": self.classifier.prediction(logits[-1], target if is_met else None),
            "target": None if target is None else self.classifier.prediction(logits[-1], target),
            "irreducible": irreducible,
            "checks": checks,
        }

    def _checks(self, settings: SearchSettings, fill: str, removed: Removed, logits: Floats) -> Checks:
        goal, pixels = self.goal(settings.target), self.scene.pixels
        others = {name: self.game(settings, name) for name in [n for n in AUTO_ORDER if n != fill][:2]}
        blank = flat(pixels, settings.colour if FILLS[fill].uses_colour else mean_colour(pixels))
        blank_class = self.classifier.prediction(self.score(blank[None])[0]).index
        return Checks(
            other_fills={name: bool(goal.met(game(game.coalitions([removed])))[0]) for name, game in others.items()},
            same_as_blank=blank_class == self.classifier.prediction(logits).index,
            narrow=bool(goal.margin(logits[None])[0] < NARROW_MARGIN),
            over_half=self.scene.area(self._ids(removed)) > 0.5,
        )
