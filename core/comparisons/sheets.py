"""Comparisons as sheets of captioned pictures. Each task's progress carries the sheet so far."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from counterlens.core.comparisons.methods import (
    RANKERS,
    RESAVED_QUALITY,
    SEDC,
    MethodComparison,
    MethodResult,
    compare_methods,
)
from counterlens.core.errors import InputError
from counterlens.core.models.classifier import Prediction
from counterlens.core.models.scales import percent
from counterlens.core.presentation.marking import heat_map, marked
from counterlens.core.project.subject import Subject
from counterlens.core.results.phrases import UNCONFIRMED, count, duration, score_caption
from counterlens.core.results.result import Still
from counterlens.core.results.short_names import shortened
from counterlens.core.search import wording
from counterlens.core.search.caveats import HOLDS_FIRMLY
from counterlens.core.search.explainer import Explainer
from counterlens.core.search.explanation import Explanation
from counterlens.core.search.settings import SearchSettings
from counterlens.core.search.wording import with_short_names
from counterlens.core.segments.automatic import SEGMENTERS, segment
from counterlens.core.segments.edits import describe, dissolve
from counterlens.core.segments.fills import FILLS
from counterlens.core.segments.scene import Scene
from counterlens.core.segments.segment_map import SegmentMap
from counterlens.core.tasks import LiveTask, Progress, Task, check_cancelled, relayed

GRID_SEGMENTATIONS = ("quickshift", "slic", "squares")
GRID_FILLS = ("blur", "inpaint", "mean", "random")
AGREEING_SHARE = 2 / 3
SMALLEST_AGREEMENT = 0.002
"""Of the picture. Less is only where the edges of different segments overlap."""


@dataclass(frozen=True, eq=False)
class Sheet:
    """`cells` go by row and column of a grid of `shape`. `feature` is a larger picture beside it."""

    shape: tuple[int, int]
    summary: str
    cells: dict[tuple[int, int], Still]
    feature: Still | None = None


def sheet_heading(explainer: Explainer, target: str | int | None) -> str:
    """What was asked of which model, so that a saved sheet stands on its own."""
    classifier = explainer.classifier
    says = f"{classifier.record.name} says {score_caption(_said(explainer))}."
    name = _said(explainer, target).label if isinstance(target, int) else target
    doubt = "" if classifier.profile.confirmed else f" ⚠ {UNCONFIRMED}"
    return f"{says}{f' Why not {name}?' if name else ''}{doubt}"


def targets_sheet(explainer: Explainer, settings: SearchSettings, targets: Sequence[int]) -> LiveTask[Sheet, Sheet]:
    """For each target, the evidence above the counterfactual."""
    if not targets:
        raise InputError("Tick at least one class to ask about.")
    predicted = _said(explainer).label
    summary = f"Each column marks what must go for “{predicted}” to become that class, above the picture without it."
    sheet = Sheet((2, len(targets)), summary, {})
    for column, target in enumerate(targets):
        result = yield from _showing(sheet, explainer.search(replace(settings, target=target)), column, len(targets))
        check_cancelled()
        result, question = with_short_names(result), f"Why not {_said(explainer, target).label}?"
        cells = {(0, column): _evidence(result, question), (1, column): _counterfactual(result)}
        sheet = replace(sheet, cells=sheet.cells | cells)
    return sheet


def grid_sheet(subject: Subject, segments: SegmentMap, settings: SearchSettings) -> LiveTask[Sheet, Sheet]:
    """The paper's Figure 2: every segmentation with every replacement, and a map of where their EdCs agree."""
    classifier, view = subject.classifier, subject.view
    assert classifier and view
    if settings.only is not None:  # Ids do not outlast a new segmentation, but locks do.
        segments = describe(segments, segments.ids.areas.keys() - set(settings.only), locked=True).segments
    # A drawn segment would be the same in every row, and the rows would agree for that reason alone.
    own = segments.drawn.keys() - segments.locked
    locks = dissolve(segments, own).segments
    proviso = " Your own segments are not used here." if own else ""
    proviso += " Locked or unselected parts were left alone." if locks.drawn else ""
    sheet = Sheet((len(GRID_SEGMENTATIONS), len(GRID_FILLS)), "", {})
    results: list[Explanation] = []
    for row, method in enumerate(GRID_SEGMENTATIONS):
        automatic = segment(view, replace(subject.segmentation, method=method))
        explainer = Explainer(classifier, Scene.of(view, locks.over(automatic)), view.logits)
        for column, fill in enumerate(GRID_FILLS):
            result = yield from _showing(
                sheet,
                explainer.search(replace(settings, fill=fill, only=None)),
                len(results),
                math.prod(sheet.shape),
            )
            check_cancelled()
            results.append(result)
            cell = _evidence(with_short_names(result), f"{SEGMENTERS[method].title}, {FILLS[fill].title.lower()}")
            summary, agreement = _agreement(results)
            sheet = Sheet(sheet.shape, summary + proviso, {**sheet.cells, (row, column): cell}, agreement)
    return sheet


def methods_sheet(explainer: Explainer, settings: SearchSettings) -> LiveTask[Sheet, Sheet]:
    """For each method, its heat map above its top segments."""
    sheet = Sheet((2, 1 + len(RANKERS)), "", {})

    def with_sheet(progress: Progress[MethodComparison]) -> Progress[Sheet]:
        nonlocal sheet
        if progress.provisional:
            sheet = _methods_sheet(progress.provisional)
        return progress.carrying(sheet)

    return _methods_sheet((yield from relayed(compare_methods(explainer, settings), with_sheet)))


def _said(explainer: Explainer, index: int | None = None) -> Prediction:
    return shortened(explainer.classifier.prediction(explainer.logits, index), explainer.classifier.record)


def _showing(sheet: Sheet, search: Task[Explanation], done: int, total: int) -> LiveTask[Sheet, Explanation]:
    return relayed(search, Progress("Searching", done, total, "questions", sheet))


def _methods_sheet(comparison: MethodComparison) -> Sheet:
    scene, cells = comparison.explanation.scene, {}
    for column, method in enumerate(comparison.methods):
        weights = np.array([method.weights.get(each, 0) for each in scene.segments])[scene.column_map]
        facts = (
            f"{SEDC} (Counterlens)" if method.name == SEDC else method.name,
            duration(method.seconds),
            f"Stability over seeds {stability_text(method.stability)}",
            f"Stability when re-saved {stability_text(method.resaved_stability)}",
        )
        cells[0, column] = Still(heat_map(scene.pixels, weights), facts)
        cells[1, column] = _top_segments(method, comparison)
    return Sheet((2, 1 + len(RANKERS)), comparison_summary(comparison), cells)


def _top_segments(method: MethodResult, comparison: MethodComparison) -> Still:
    explanation, size = comparison.explanation, len(method.top)
    if not size:
        return Still(explanation.scene.pixels, nothing_found(method, explanation))
    top, them = ("Its top segment", "it") if size == 1 else (f"Its top {size} segments", "them")
    verdict = "changes firmly" if method.firm else "changes weakly ⚠" if method.changes_class else "stays"
    changed, firm = (round(share * comparison.repeats) for share in (method.share_changing_class, method.share_firm))
    tallies = [f"It changed in {changed} of {comparison.repeats} runs", *[f"Firmly in {firm}"] * bool(changed)]
    return Still(marked(explanation.scene, method.top), (top, f"Without {them}, the class {verdict}", *tallies))


def nothing_found(method: MethodResult, explanation: Explanation) -> tuple[str, ...]:
    """What stands in place of a method's top segments where it has none."""
    return _no_answer(explanation) if method.name == SEDC else ("No segment supports the class",)


def stability_text(stability: float | None) -> str:
    return "–" if stability is None else percent(stability)


def comparison_summary(comparison: MethodComparison) -> str:
    explanation = comparison.explanation
    size = f"up to as many top segments as {SEDC} {'needs' if explanation.found else 'came closest with'}"
    resaved = f"and when the picture is re-saved as JPEG {RESAVED_QUALITY}"
    parts = [
        f"{SEDC} is the method that Counterlens explains with.",
        "" if explanation.firm else "".join(wording.sentence(explanation)),
        f"All use the same segments and fill ({FILLS[explanation.fill].title.lower()}), and the others take "
        f"{size if explanation.segments else 'one top segment'}.",
        f"All face the same tests: a change is firm if it {HOLDS_FIRMLY}.",
        f"Only {SEDC} searches with these tests." if explanation.settings.seeks_firm else "",
        f"Stability is the share of top segments that stay on top over {comparison.repeats} seeds, {resaved}.",
        "For occlusion and the default search, which owe little or nothing to the seed, the second is the real test."
        if comparison.keeps_class_resaved
        else "⚠ Re-saving alone changes the model's answer here, so the second is not measured.",
    ]
    return " ".join(filter(None, parts))


def _no_answer(result: Explanation) -> tuple[str, ...]:
    match result.finding:
        case "blank":
            return "No answer", f"An empty field is also {with_short_names(result).predicted.label}"
        case "unmoved":
            return "No answer", "The scores never moved"
        case "weak":
            return "No firm answer", "The class changes only weakly"
    return ("No answer found",)


def _evidence(result: Explanation, title: str) -> Still:
    if not result.found:
        return Still(result.scene.pixels, (title, *_no_answer(result)), remark=_remark(result))
    size = wording.size_caption(result)
    size = f"Weak: {size}" if result.firm is False else size
    doubt = " ⚠" * any(note.warning for note in wording.notes(result))
    return Still(
        marked(result.scene, result.segments), (title, size, f"→ {result.outcome.label}{doubt}"), remark=_remark(result)
    )


def _counterfactual(result: Explanation) -> Still:
    outcome = score_caption(result.outcome)
    if not result.segments:
        return Still(result.scene.pixels, ("Original", outcome), remark=_remark(result))
    title = "Closest" if not result.found else "Weak counterfactual" if result.firm is False else "Counterfactual"
    return Still(result.pictures[-1], (title, outcome, FILLS[result.fill].title), remark=_remark(result))


def _remark(result: Explanation) -> str:
    return f"{''.join(wording.sentence(result))} {wording.remarks(result)}"


def _agreement(results: list[Explanation]) -> tuple[str, Still | None]:
    """Only what the answers of every fill tried share is called independent of the fill."""
    found = [result for result in results if result.found]
    tally = f"{len(found)} of {len(results)} ways of asking found an answer."
    if weak := sum(result.firm is False for result in found):
        tally += f" ⚠ {count(weak, 'answer')} {'is' if weak == 1 else 'are'} weak."
    first = with_short_names(results[0])
    if first.blank and first.blank.index == first.predicted.index and not first.target:
        tally += f" ⚠ An empty field is also {score_caption(first.blank)}, so an answer may be its fill's doing."
    if len(found) < 2:
        return tally, None
    masks = [(result.fill, result.scene.mask(result.segments)) for result in found]
    share = np.mean([mask for _, mask in masks], axis=0)
    agreed = share >= AGREEING_SHARE
    fills = dict.fromkeys(result.fill for result in results)
    dissenting = [fill for fill in fills if not any((mask & agreed).any() for own, mask in masks if own == fill)]
    if agreed.mean() < SMALLEST_AGREEMENT:
        verdict = "No part is in two thirds of them: the evidence is spread out, or each answer owes much to its fill."
    else:
        verdict = f"At least two thirds of the answers share {percent(float(agreed.mean()))} of the image"
        if dissenting:
            verdict += f", but none with {wording.fills(dissenting, 'or')}, so it depends on the fill."
        else:
            verdict += ", with every fill. That points to the model's evidence, and not to a fill's."
    if blank := sum(bool(result.checks and result.checks.same_as_blank) for result in found):
        verdict += f" ⚠ {blank} of them end in the class of a blank picture."
    picture = heat_map(results[0].scene.pixels, share, full_at=1)
    return f"{tally} {verdict}", Still(
        picture, ("Where the answers agree", "The stronger the orange, the more of them")
    )
