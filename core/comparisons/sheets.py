"""Comparisons as sheets of captioned pictures. Each task's progress carries the sheet so far."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from counterlens.core.arrays import Pixels
from counterlens.core.comparisons.methods import RANKERS, SEDC, MethodComparison, compare_methods
from counterlens.core.documents import wording
from counterlens.core.documents.marking import heat_map, marked
from counterlens.core.documents.subject import Subject
from counterlens.core.errors import InputError
from counterlens.core.search.explainer import Explainer
from counterlens.core.search.explanation import Explanation
from counterlens.core.search.settings import SearchSettings
from counterlens.core.segments.automatic import SEGMENTATIONS, segment
from counterlens.core.segments.edits import describe
from counterlens.core.segments.replacements import REPLACEMENTS
from counterlens.core.segments.scene import Scene
from counterlens.core.segments.segment_map import SegmentMap
from counterlens.core.tasks import Progress, Task, check_cancelled, relayed

GRID_SEGMENTATIONS = ("quickshift", "slic", "squares")
GRID_REPLACEMENTS = ("blur", "inpaint", "mean", "random")
AGREEING_SHARE = 2 / 3
SMALLEST_AGREEMENT = 0.002
"""Of the picture. Less is only where the edges of different segments overlap."""


@dataclass(frozen=True, eq=False)
class Cell:
    picture: Pixels
    captions: tuple[str, ...]
    remark: str = ""


@dataclass(frozen=True, eq=False)
class Sheet:
    """`cells` go by row and column of a grid of `shape`. `feature` is a larger picture beside it."""

    shape: tuple[int, int]
    summary: str
    cells: dict[tuple[int, int], Cell]
    feature: Cell | None = None


def targets_sheet(explainer: Explainer, settings: SearchSettings, targets: Sequence[int]) -> Task[Sheet]:
    """For each target, the evidence above the counterfactual."""
    if not targets:
        raise InputError("Tick at least one class to ask about.")
    predicted = explainer.classifier.prediction(explainer.logits).label
    summary = f"Each column marks what must go for “{predicted}” to become that class, above the picture without it."
    sheet = Sheet((2, len(targets)), summary, {})
    for column, target in enumerate(targets):
        result = yield from _showing(sheet, explainer.search(replace(settings, target=target)))
        check_cancelled()
        question = f"Why not {explainer.classifier.labels.names[target]}?"
        outcome = ("Counterfactual" if result.found else "Closest", wording.score_caption(result.outcome))
        after = Cell(result.pictures[-1], (*outcome, REPLACEMENTS[result.replacement].title), _remark(result))
        sheet = replace(sheet, cells={**sheet.cells, (0, column): _evidence(result, question), (1, column): after})
    return sheet


def grid_sheet(subject: Subject, segments: SegmentMap, settings: SearchSettings) -> Task[Sheet]:
    """The paper's Figure 2: every segmentation with every replacement, and a map of where their EdCs agree."""
    picture, classifier, sight = subject.picture, subject.classifier, subject.sight
    assert picture and classifier and sight
    if settings.only is not None:  # Ids do not outlast a new segmentation, but locks do.
        segments = describe(segments, segments.ids.areas.keys() - set(settings.only), locked=True).segments
    sheet = Sheet((len(GRID_SEGMENTATIONS), len(GRID_REPLACEMENTS)), "", {})
    results: list[Explanation] = []
    for row, method in enumerate(GRID_SEGMENTATIONS):
        automatic = segment(picture, sight.crop, classifier.profile.size, replace(subject.segmentation, method=method))
        explainer = Explainer(classifier, Scene.of(sight.pixels, segments.over(automatic), sight.crop), sight.logits)
        for column, replacement in enumerate(GRID_REPLACEMENTS):
            result = yield from _showing(sheet, explainer.search(replace(settings, replacement=replacement, only=None)))
            check_cancelled()
            results.append(result)
            cell = _evidence(result, f"{SEGMENTATIONS[method]}, {REPLACEMENTS[replacement].title.lower()}")
            summary, agreement = _agreement(results)
            sheet = Sheet(sheet.shape, summary, {**sheet.cells, (row, column): cell}, agreement)
    return sheet


def methods_sheet(explainer: Explainer, settings: SearchSettings) -> Task[Sheet]:
    """For each method, its heat map above its top segments."""
    sheet = Sheet((2, 1 + len(RANKERS)), "", {})

    def with_sheet(progress: Progress) -> Progress:
        nonlocal sheet
        if isinstance(progress.provisional, MethodComparison):
            sheet = _methods_sheet(progress.provisional)
        return replace(progress, provisional=sheet)

    return _methods_sheet((yield from relayed(compare_methods(explainer, settings), with_sheet)))


def _showing(sheet: Sheet, search: Task[Explanation]) -> Task[Explanation]:
    return relayed(search, lambda progress: replace(progress, provisional=sheet))


def _methods_sheet(comparison: MethodComparison) -> Sheet:
    scene, cells = comparison.explanation.scene, {}
    for column, method in enumerate(comparison.methods):
        weights = np.array([method.weights.get(each, 0) for each in scene.segments])[scene.column_map]
        facts = (method.name, f"{method.seconds:.2g} s", f"Stability {wording.percent(method.stability)}")
        cells[0, column] = Cell(heat_map(scene.pixels, weights), facts)
        verdict = "The class changes" if method.changes_class else "The class stays"
        repeats = f"{wording.percent(method.share_changing_class)} of {comparison.repeats} runs change it"
        cells[1, column] = Cell(marked(scene, method.top), (f"Without its top {len(method.top)}", verdict, repeats))
    return Sheet((2, 1 + len(RANKERS)), comparison_summary(comparison), cells)


def comparison_summary(comparison: MethodComparison) -> str:
    explanation = comparison.explanation
    return (
        f"All use the same segments and fill ({REPLACEMENTS[explanation.replacement].title.lower()}), and take as many "
        f"segments as {SEDC} {'needs' if explanation.found else 'tried, without success'}. Stability is the share of "
        f"top segments that stay on top over {comparison.repeats} seeds."
    )


def _evidence(result: Explanation, title: str) -> Cell:
    if not result.found:
        return Cell(result.scene.pixels, (title, "No answer found"), _remark(result))
    size = f"{wording.count(len(result.segments), 'segment')}, {wording.percent(result.area)}"
    return Cell(marked(result.scene, result.segments), (title, size, f"→ {result.outcome.label}"), _remark(result))


def _remark(result: Explanation) -> str:
    return f"{''.join(wording.sentence(result))} {wording.remarks(result)}"


def _agreement(results: list[Explanation]) -> tuple[str, Cell | None]:
    masks = [result.scene.mask(result.segments) for result in results if result.found]
    found = f"{len(masks)} of {len(results)} ways of asking found an answer."
    if len(masks) < 2:
        return found, None
    share = np.mean(masks, axis=0)
    agreed = float((share >= AGREEING_SHARE).mean())
    if agreed >= SMALLEST_AGREEMENT:
        verdict = (
            f"Two thirds of the answers share {wording.percent(agreed)} of the image. That part is the model's "
            "evidence, whatever the segments or the fill."
        )
    else:
        verdict = "No part is in two thirds of them: the evidence is spread out, or each answer owes much to its fill."
    picture = heat_map(results[0].scene.pixels, share, full_at=1)
    return f"{found} {verdict}", Cell(picture, ("Where the answers agree", "The stronger the orange, the more of them"))
