"""SEDC beside LIME, Kernel SHAP and occlusion, by the protocol of section 4.3.2 of the SEDC paper."""

import math
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple, Never, TypeVar

import numpy as np

from counterlens.core.arrays import Coalitions, Floats
from counterlens.core.comparisons.attribution import kernel_shap, lime, occlusion
from counterlens.core.errors import InputError
from counterlens.core.images.formats import after_jpeg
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
RESAVED_QUALITY = 95


@dataclass(frozen=True)
class MethodResult:
    """`weights` (by segment id), `top`, `changes_class` and `firm` are the first run's; the rest cover all repeats.

    `top` has at most as many segments as the EdC, and none if the method found nothing. `stability` is the share of
    all segments ever on top that always were, over the seeds. `resaved_stability` is the same over the picture and
    its JPEG, with the first seed. Each is None where there is nothing to compare.
    """

    name: str
    weights: dict[int, float]
    top: tuple[int, ...]
    changes_class: bool
    share_changing_class: float
    stability: float | None
    seconds: float
    resaved_stability: float | None
    firm: bool
    share_firm: float


@dataclass(frozen=True, eq=False)
class MethodComparison:
    """Unless the picture `keeps_class_resaved`, its JPEG poses another question, and no method is run on it."""

    explanation: Explanation
    methods: tuple[MethodResult, ...]
    repeats: int
    keeps_class_resaved: bool


class Run(NamedTuple):
    top: tuple[int, ...]
    weights: dict[int, float]
    seconds: float


def compare_methods(
    explainer: Explainer, settings: SearchSettings, *, samples: int = SAMPLES, repeats: int = REPEATS
) -> LiveTask[MethodComparison, MethodComparison]:
    """SEDC, occlusion, LIME and Kernel SHAP with the same segments, fill and seeds, and put to the same tests.

    Progress carries the methods so far. Raises `InputError` for fewer than 20 `samples` or 2 `repeats`.
    """
    if samples < 20 or repeats < 2:
        raise InputError("A comparison needs at least 20 samples, and 2 repeats to tell how stable a method is.")
    explanation = yield from _quietly(explainer.search(settings))
    check_cancelled()
    if explanation.target:  # The JPEG may have another runner-up.
        settings = replace(settings, target=explanation.target.index)
    seeded = [replace(settings, seed=settings.seed + repeat) for repeat in range(repeats)]
    resaved = _resaved(explainer, settings)
    comparison = MethodComparison(explanation, (), repeats, resaved is not None)
    for name in (SEDC, *RANKERS):
        runs = []
        for each in seeded:
            runs.append((yield from _quietly(_run(name, explainer, explanation, each, samples))))
        first, again = runs[0], resaved and (yield from _quietly(_run(name, resaved, explanation, settings, samples)))
        changes, firm = np.transpose([_judge(explainer, each, run.top) for each, run in zip(seeded, runs, strict=True)])
        result = MethodResult(
            name=name,
            weights=first.weights or (yield from _quietly(_shares(explainer, explanation))),
            top=first.top,
            changes_class=bool(changes[0]),
            share_changing_class=float(changes.mean()),
            stability=stability(run.top for run in runs),
            seconds=float(np.mean([run.seconds for run in runs])),
            resaved_stability=stability([first.top, again.top]) if again else None,
            firm=bool(firm[0]),
            share_firm=float(firm.mean()),
        )
        comparison = replace(comparison, methods=(*comparison.methods, result))
        yield Progress(f"Compared {name}", provisional=comparison)
    return comparison


def stability(tops: Iterable[Iterable[int]]) -> float | None:
    """None if no run found anything: to agree on nothing is not to be stable."""
    sets = [set(top) for top in tops]
    return len(set.intersection(*sets)) / len(ever) if (ever := set.union(*sets)) else None


def _quietly(task: Task[T]) -> LiveTask[Never, T]:
    return relayed(task, lambda progress: progress.carrying(None))


def _resaved(explainer: Explainer, settings: SearchSettings) -> Explainer | None:
    """The same segments on the picture saved as a JPEG, unless that alone changes the model's answer."""
    classifier, scene = explainer.classifier, explainer.scene
    resaved = Explainer(classifier, replace(scene, pixels=after_jpeg(scene.pixels, RESAVED_QUALITY)))
    before, after = (classifier.prediction(each.logits).index for each in (explainer, resaved))
    return resaved if before == after and not explainer.goal(settings.target).met(resaved.logits[None])[0] else None


def _run(
    name: str, explainer: Explainer, explanation: Explanation, settings: SearchSettings, samples: int
) -> Task[Run]:
    # Each run starts with no scores, or the later ones would seem quicker than they are.
    explainer, started = Explainer(explainer.classifier, explainer.scene, explainer.logits), time.perf_counter()
    if name == SEDC:
        result = yield from explainer.search(settings, with_reliance=False)
        return Run(result.segments if result.found else (), {}, time.perf_counter() - started)
    game, players = explainer.game(settings, settings.shown_fill), explainer.players(settings)

    def support(logits: Floats) -> Floats:
        """The predicted class's score, less the target's if there is one."""
        if explanation.predicted.is_raw or explainer.classifier.rule.is_multi_label:  # No class gives way to another.
            return -explainer.goal(settings.target).margin(logits)
        scores, target = explainer.classifier.probabilities(logits), explanation.target
        return scores[:, explanation.predicted.index] - (scores[:, target.index] if target else 0)

    def gain(rows: Coalitions) -> Floats:
        """Counted from the original, so that scores which never move give weights of exactly 0."""
        return support(game.among(players, rows)) - support(explainer.logits[None])

    ranking = yield from RANKERS[name](gain, len(players), samples, settings.seed)
    weights = {explainer.scene.segments[column]: float(weight) for column, weight in zip(players, ranking, strict=True)}
    supporting = sorted((each for each in weights if weights[each] > 0), key=lambda each: -weights[each])
    return Run(tuple(supporting[: max(len(explanation.segments), 1)]), weights, time.perf_counter() - started)


def _judge(explainer: Explainer, settings: SearchSettings, top: tuple[int, ...]) -> tuple[bool, bool]:
    """Whether removing `top` changes the class, and whether it also passes the tests of a firm answer."""
    game, removed = explainer.game(settings, settings.shown_fill), explainer.scene.columns(top)
    changes = explainer.goal(settings.target).met(game(game.coalitions([removed])))[0]
    return bool(changes), explainer.is_firm(settings, removed)


def _shares(explainer: Explainer, explanation: Explanation) -> Task[dict[int, float]]:
    """An EdC's weights are its segments' Shapley values."""
    if not explanation.found:
        return {}
    shares = yield from explainer.contributions(explanation)
    towards = math.copysign(1, shares.after - shares.before)
    return {segment: towards * value for segment, value in zip(explanation.segments, shares.values, strict=True)}
