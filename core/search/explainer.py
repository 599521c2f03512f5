"""Explains one scene with one classifier."""

import math
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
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
from counterlens.core.search.criteria import (
    FIRM_FILLS,
    GAP_FILL,
    NARROW_SHARE,
    UNMOVED_SHARE,
    Criterion,
    Games,
    Removed,
    Test,
    firm_margin,
)
from counterlens.core.search.evidence import map_evidence
from counterlens.core.search.explanation import (
    EMPTY_FIELD_FINDINGS,
    Alternative,
    Checks,
    Explanation,
    Finding,
    Preview,
    Status,
    WhatIf,
)
from counterlens.core.search.irreducibility import Irreducible, check_single, shrink_to_smallest_subset
from counterlens.core.search.reliance import Reliance, measure_reliance, parts_of
from counterlens.core.search.settings import SearchSettings
from counterlens.core.search.trial import Ending, LimitReached, Trial
from counterlens.core.segments.background import find_background
from counterlens.core.segments.fills import FILLS, FillOptions, Removal
from counterlens.core.segments.scene import Scene
from counterlens.core.shapley.values import ShapleyValues, shapley_values
from counterlens.core.tasks import Cancelled, LiveTask, Progress, Task, relayed, uninterrupted
from counterlens.core.threads import one_thread

STATUSES: dict[Ending, Status] = {
    Ending.FOUND: "found",
    Ending.EXHAUSTED: "not_found",
    Ending.OUT_OF_CALLS: "not_found",
    Ending.GAVE_UP: "not_found",
    Ending.OUT_OF_TIME: "out_of_time",
    Ending.CANCELLED: "cancelled",
}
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
        self._games = Games(scene, self.score, self.logits)
        self._reliance: dict[FillOptions, Reliance] = {}

    def search(
        self, settings: SearchSettings | None = None, *, with_reliance: bool = True
    ) -> LiveTask[Preview | Explanation, Explanation]:
        """Find an EdC, and then weigh any named parts. Raises `InputError` for a question that cannot be asked.

        Progress carries a `Preview`, or a whole `Explanation` while a thorough search improves on it.
        """
        settings = settings or SearchSettings()
        started = time.perf_counter()
        criterion, players = self._criterion(settings), self.players(settings)
        provisional: Preview | Explanation | None = None
        shown, shown_at = None, -math.inf

        def conclude(ending: Ending) -> Explanation:
            return self._explanation(trial, ending, settings, self.scene.seconds + time.perf_counter() - started)

        def report(trial: Trial) -> Progress[Preview | Explanation]:
            nonlocal provisional, shown, shown_at
            improving = settings.search == "thorough" and trial.answers.sets
            if shown != (trial.answer, bool(improving)) and time.perf_counter() - shown_at > PREVIEW_SECONDS:
                provisional = conclude(Ending.FOUND) if improving else self._preview(trial.criterion.game, trial.answer)
                shown, shown_at = (trial.answer, bool(improving)), time.perf_counter()
            stage = "Improving" if improving else "Searching"
            return Progress(stage, min(trial.calls, trial.max_calls), trial.max_calls, "sets tried", provisional)

        removal = criterion.game.render
        assert isinstance(removal, Removal)
        limits = settings.max_calls, started + (settings.time_limit or math.inf)
        trial = Trial(criterion, self.scene, players, removal.salience, report, *limits, settings.seed)
        ending = yield from self._run(trial, settings)
        if with_reliance and ending is not Ending.CANCELLED:
            with suppress(Cancelled):
                yield from relayed(self.reliance(settings), lambda progress: progress.carrying(provisional))
        return conclude(ending)

    def reliance(self, settings: SearchSettings | None = None) -> Task[Reliance | None]:
        """Each named part's share of the evidence for the model's class, locked or not. None without two parts.

        Of the `settings`, only the empty background and the seed count.
        """
        settings, scene = settings or SearchSettings(), self.scene
        if (reliance := self._known_reliance(settings)) or not parts_of(scene):
            return reliance
        options, predicted = settings.fill_options, self.classifier.prediction(self.logits)
        self._reliance[options] = yield from measure_reliance(self._games, scene, self.goal(None), predicted, options)
        return self._reliance[options]

    def switch(self, explanation: Explanation, alternative: Alternative) -> Task[Explanation]:
        """The same explanation, told with another of its EdCs."""
        yield Progress("Checking the answer")
        removed = self.scene.columns(alternative.segments)
        facts = self._describe(explanation.question, removed, explanation.all_listed)
        smallest = explanation.smallest and len(removed) == len(explanation.alternatives[0].segments)
        return replace(explanation, smallest=smallest, **facts)

    def what_if(self, segments: Collection[int], settings: SearchSettings, classes: int = 5) -> Task[WhatIf]:
        """Remove `segments`, locked or not. The fill is that of a search with these `settings`."""
        yield Progress("Scoring")
        fill = settings.shown_fill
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
        return self._games.of(fill, settings.fill_options)

    def is_firm(self, settings: SearchSettings, removed: Removed) -> bool:
        """Whether removing these columns is a firm answer, and holds by the same margin with the fill shown."""
        margin = self._margin(settings)
        tests = [Test(self.game(settings, settings.shown_fill), margin)]
        tests += self._games.firm_tests(settings.fill_options, margin)
        return bool(Criterion(self.goal(settings.target), tests).judge([removed]).met[0])

    def _known_reliance(self, settings: SearchSettings) -> Reliance | None:
        known = self._reliance.get(settings.fill_options)
        return known if known and known.fits(self.scene) else None

    def _blank(self, settings: SearchSettings) -> Floats:
        with uninterrupted():  # A stopped search still words its result.
            return self._games.blank(FIRM_FILLS[0], settings.fill_options)

    def _margin(self, settings: SearchSettings) -> float:
        return firm_margin(self.goal(settings.target), self.classifier.rule.scale, self.logits, self._blank(settings))

    def _criterion(self, settings: SearchSettings) -> Criterion:
        goal = self.goal(settings.target)
        if settings.seeks_firm:
            return Criterion(goal, self._games.firm_tests(settings.fill_options, self._margin(settings)))
        return Criterion(goal, [Test(self.game(settings, settings.shown_fill))])

    def _blank_keeps_class(self, settings: SearchSettings) -> bool:
        asks_why = settings.seeks_firm and settings.target is None
        return asks_why and not self.goal(None).met(self._blank(settings)[None])[0]

    def _run(self, trial: Trial, settings: SearchSettings) -> Task[Ending]:
        ending = Ending.EXHAUSTED
        search = settings.algorithm(len(trial.players), blank_keeps_class=self._blank_keeps_class(settings))
        try:
            with one_thread():
                yield from search(trial)
            if trial.found and settings.check_subsets and not trial.answers.subsets_tried:
                yield from shrink_to_smallest_subset(trial)
        except LimitReached as limit:
            ending = limit.ending
        except Cancelled:
            ending = Ending.CANCELLED
        return Ending.FOUND if trial.found else ending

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

    def _explanation(self, trial: Trial, ending: Ending, settings: SearchSettings, seconds: float) -> Explanation:
        game, answers, calls = trial.criterion.game, trial.answers, trial.criterion.calls
        finding = self._finding(trial, settings) if ending in (Ending.EXHAUSTED, Ending.GAVE_UP) else None
        removed = () if finding in EMPTY_FIELD_FINDINGS else trial.answer
        facts, alternatives = self._describe(settings, removed, answers.subsets_tried, found=trial.found), []
        with one_thread():  # A weak answer may be an artefact, which a map would only dress up.
            evidence_map = map_evidence(trial) if facts["firm"] else None
        for each in answers.sets:
            outcome = self.classifier.prediction(game(game.coalitions([each]))[0], target_of(trial.goal))
            alternatives.append(Alternative(self._ids(each), trial.area(each), outcome))
        return Explanation(
            status=STATUSES[ending],
            exhausted=ending is Ending.EXHAUSTED,
            scene=self.scene,
            model=self.classifier.record,
            settings=settings,
            fill=settings.shown_fill,
            fills_tried=FIRM_FILLS if settings.seeks_firm else (settings.shown_fill,),
            predicted=(predicted := self.classifier.prediction(self.logits)),
            model_calls=calls,
            seconds=seconds,
            alternatives=tuple(alternatives),
            all_listed=answers.all_listed,
            smallest=answers.smallest,
            finding=finding,
            background=settings.background or find_background(self.scene.pixels),
            blank=self.classifier.prediction(self._blank(settings), predicted.index if finding == "blank" else None),
            evidence_map=evidence_map,
            reliance=self._known_reliance(settings),
            **facts,
        )

    def _finding(self, trial: Trial, settings: SearchSettings) -> Finding | None:
        """What a search that ran its course without an answer has shown."""
        game, goal = trial.criterion.game, trial.goal
        odds = [*(value for _, value in trial.history), *goal.odds(self._blank(settings)[None]).tolist()]
        if max(odds) - min(odds) <= UNMOVED_SHARE * self._margin(settings):
            return "unmoved"
        if self._blank_keeps_class(settings):
            return "blank"
        return "weak" if goal.met(game(game.coalitions([trial.best])))[0] else None

    def _describe(
        self, settings: SearchSettings, removed: Removed, proved: bool, *, found: bool = True
    ) -> dict[str, Any]:
        """The fields of an explanation that depend on which set it tells of. `proved`: no subset is an answer."""
        criterion = self._criterion(settings)
        game, target = criterion.game, target_of(criterion.goal)
        steps = game.coalitions([removed[:step] for step in range(len(removed) + 1)])
        pictures = game.render(steps)
        irreducible: Irreducible | None = None
        with uninterrupted():  # A stopped search still shows what it has, and whether that is firm.
            logits = game(steps, pictures)
            firm, checks = self._check(settings, removed, logits[-1]) if found else (None, None)
        with suppress(Cancelled):
            irreducible = None if not found else "all" if proved else check_single(criterion, removed)
        return {
            "segments": self._ids(removed),
            "pictures": pictures,
            "traces": traces_of(self.classifier, logits, target),
            "outcome": self.classifier.prediction(logits[-1], target if found else None),
            "target": None if target is None else self.classifier.prediction(logits[-1], target),
            "irreducible": irreducible,
            "firm": firm,
            "checks": checks,
        }

    def _check(self, settings: SearchSettings, removed: Removed, logits: Floats) -> tuple[bool, Checks]:
        """Whether an EdC is firm, however it was found, and what else speaks for or against it."""
        goal, margin = self.goal(settings.target), self._margin(settings)
        fill, options = settings.shown_fill, settings.fill_options
        own = self.game(settings, fill)
        rows = own.coalitions([removed])
        others = {name: self.game(settings, name)(rows) for name in (*FIRM_FILLS, GAP_FILL) if name != fill}
        blank = self._games.blank(fill, options) if FILLS[fill].uses_colour else self._blank(settings)
        return self.is_firm(settings, removed), Checks(
            other_fills={name: bool(goal.met(row)[0]) for name, row in others.items()},
            same_as_blank=self.classifier.prediction(blank).index == self.classifier.prediction(logits).index,
            narrow=bool(goal.margin(logits[None])[0] < NARROW_SHARE * margin),
            over_half=self.scene.area(self._ids(removed)) > 0.5,
            outcomes={name: self.classifier.prediction(row[0]) for name, row in others.items() if name in FIRM_FILLS},
        )
