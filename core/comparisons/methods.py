"""SEDC beside LIME, Kernel SHAP and occlusion, by the protocol of section 4.3.2 of the SEDC paper."""

import math
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Never, TypeVar

import numpy as np

from counterlens.core.arrays import Coalitions, Floats
from counterlens.core.comparisons.attribution import kernel_shap, lime, occlusion
from counterlens.core.errors import InputError
from counterlens.core.search.explainer import Explainer
from counterlens.core.search.explanation import Explanation
from counterlens.core.search.settings import SearchSettings
from counterlens.core.shapley.values import ValueFunction
from counterlens.core.tasks import LiveTask, Progress, Task, check_cancelled, relayed

T = TypeVar("T")
SEDC = "SEDC"
RANKERS: dict[str, Callable[[ValueFunction, int, int, int], Task[Floats]]] = {
    "Occlusion": occlusion,
    "LIME": lime,
    "Kernel SHAP": kernel_shap,
}
SAMPLES, REPEATS = 1000, 3


@dataclass(frozen=True)
class MethodResult:
    """`weights` (by segment id), `top` and `changes_class` are the first run's; the rest cover all repeats.

    `top` has as many segments as the EdC. `stability` is the share of all segments ever on top that always were.
    """

    name: str
    weights: dict[int, float]
    top: tuple[int, ...]
    changes_class: bool
    share_changing_class: float
    stability: float
    seconds: float


@dataclass(frozen=True, eq=False)
class MethodComparison:
    explanation: Explanation
    methods: tuple[MethodResult, ...]
    repeats: int


def compare_methods(
    explainer: Explainer, settings: SearchSettings, *, samples: int = SAMPLES, repeats: int = REPEATS
) -> LiveTask[MethodComparison, MethodComparison]:
    """SEDC, occlusion, LIME and Kernel SHAP on the same segments, with the fill that SEDC settles on.

    Progress carries the methods so far. Raises `InputError` for fewer than 20 `samples` or 2 `repeats`.
    """
    if samples < 20 or repeats < 2:
        raise InputError("A comparison needs at least 20 samples, and 2 repeats to tell how stable a method is.")
    explanation = yield from _quietly(explainer.search(settings))
    check_cancelled()
    comparison = MethodComparison(explanation, (), repeats)
    for name in (SEDC, *RANKERS):
        runs = []
        for seed in range(settings.seed, settings.seed + repeats):
            # Each run starts with no scores, or the later ones would seem quicker than they are.
            fresh = Explainer(explainer.classifier, explainer.scene, explainer.logits)
            started = time.perf_counter()
            top, weights = yield from _quietly(_run(name, fresh, explanation, settings, samples, seed))
            runs.append((top, weights, time.perf_counter() - started))
        tops = [top for top, *_ in runs]
        game = explainer.game(settings, settings.shown_fill)
        changes = explainer.goal(settings.target).met(game(game.coalitions([*map(explainer.scene.columns, tops)])))
        weights = runs[0][1] or (yield from _quietly(_shares(explainer, explanation)))
        seconds = float(np.mean([run[2] for run in runs]))
        result = MethodResult(name, weights, tops[0], bool(changes[0]), float(changes.mean()), stability(tops), seconds)
        comparison = replace(comparison, methods=(*comparison.methods, result))
        yield Progress(f"Compared {name}", provisional=comparison)
    return comparison


def stability(tops: Iterable[Iterable[int]]) -> float:
    sets = [set(top) for top in tops]
    return len(set.intersection(*sets)) / len(ever) if (ever := set.union(*sets)) else 1.0


def _quietly(task: Task[T]) -> LiveTask[Never, T]:
    return relayed(task, lambda progress: progress.carrying(None))


def _run(
    name: str, explainer: Explainer, explanation: Explanation, settings: SearchSettings, samples: int, seed: int
) -> Task[tuple[tuple[int, ...], dict[int, float]]]:
    if name == SEDC:
        return (yield from explainer.search(replace(settings, seed=seed))).segments, {}
    game, players = explainer.game(settings, settings.shown_fill), explainer.players(settings)

    def support(rows: Coalitions) -> Floats:
        """The predicted class's score, less the target's if there is one."""
        logits, target = game.among(players, rows), explanation.target
        if explanation.predicted.is_raw or explainer.classifier.rule.is_multi_label:  # No class gives way to another.
            return -explainer.goal(settings.target).margin(logits)
        scores = explainer.classifier.probabilities(logits)
        return scores[:, explanation.predicted.index] - (scores[:, target.index] if target else 0)

    ranking = yield from RANKERS[name](support, len(players), samples, seed)
    weights = {explainer.scene.segments[column]: float(weight) for column, weight in zip(players, ranking, strict=True)}
    return tuple(sorted(weights, key=lambda each: -weights[each])[: max(len(explanation.segments), 1)]), weights


def _shares(explainer: Explainer, explanation: Explanation) -> Task[dict[int, float]]:
    """An EdC's weights are its segments' Shapley values."""
    if not explanation.found:
        return {}
    shares = yield from explainer.contributions(explanation)
    towards = math.copysign(1, shares.after - shares.before)
    return {segment: towards * value for segment, value in zip(explanation.segments, shares.values, strict=True)}
