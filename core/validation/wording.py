"""Validation figures in plain words. The window, the command line and the reports all say the same."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from counterlens.core.models.rule import Rule
from counterlens.core.models.scales import PERCENT, percent
from counterlens.core.presentation.plots import Dot, Plot
from counterlens.core.results.phrases import Name, Sentence, count, listed
from counterlens.core.validation.criteria import Assessment, Check, Criterion, Outcome, worst
from counterlens.core.validation.curves import Calibration, Curve
from counterlens.core.validation.figures import BY_CLASS, Validation

HEADER = ("True class", "Pictures", "Missed", "False alarms", *map(str.capitalize, BY_CLASS))
MEANING = (
    "Sensitivity: of the pictures of a class, the share that the model finds. Specificity: of the other pictures, the "
    "share that it does not put in the class. Precision: of those that it puts there, the share that belong. "
    "In brackets is the 95% interval."
)
RULE = "A criterion is met or missed only if the whole 95% interval lies above or below it. Otherwise it is undecided."
CONFUSION = "Rows are the true classes, and columns what the model says."
NO_TRUTH = "No picture with a true class is counted, so nothing shows how often the model is right."
GIVE_TRUTH = "Name the folders after the classes, give a table, or set the classes in the review."
NO_CRITERIA = "No acceptance criteria were set."
OUTCOMES: dict[Outcome, str] = {"met": "Met", "missed": "Missed", "undecided": "Undecided"}
MOST_NAMED, MOST_POINTS, NEGLIGIBLE = 6, 200, 0.02


def accuracy(validation: Validation) -> str:
    rate = validation.accuracy
    if not rate.total:
        return NO_TRUTH
    right = f"The model is right about {rate.hits:,} of {count(rate.total, 'picture')}"
    if rate.worst:
        doubt = f"but it gives {rate.hits - rate.worst.hits:,} of those a further label whose truth is not known"
        return f"{right} as far as their labels are known, {doubt}. So its accuracy is from {rate.range_text}."
    return f"{right}: {percent(rate.hits / rate.total)}, with a 95% interval of {rate.range_text}."


def class_cells(validation: Validation, index: int, names: Sequence[str]) -> list[str]:
    each = validation.by_class[index]
    counts = (f"{number:,}" for number in (each.pictures, each.missed, each.false_alarms))
    return [names[index], *counts, *(each.rate(measure).text for measure in BY_CLASS)]


def missed_cells(assessments: Sequence[Assessment]) -> set[tuple[int, int]]:
    """The class and the column of `HEADER` of each figure that misses a criterion."""
    missed = ((check.index, each.criterion.measure) for each in assessments for check in each.having("missed"))
    return {(index, HEADER.index(measure.capitalize())) for index, measure in missed if index is not None}


def untested(validation: Validation, names: Sequence[str]) -> str:
    empty = [[names[index]] for index, each in validation.by_class.items() if not each.pictures]
    if not (empty and validation.accuracy.total):
        return ""
    return f"Not tested, for lack of any picture: {''.join(_some(empty, 'and', 'other classes'))}."


def criterion_text(criterion: Criterion, names: Sequence[str]) -> str:
    scope = "" if criterion.measure == "accuracy" else " for every class"
    scope = scope if criterion.index is None else f" for {names[criterion.index]}"
    return f"{criterion.measure.capitalize()} of at least {PERCENT.threshold(criterion.least)}{scope}"


def criteria_headline(assessments: Sequence[Assessment], names: Sequence[str]) -> Sentence:
    """Names what is missed and for which classes, and what falls short without being decided."""
    outcomes, total = Counter(each.outcome for each in assessments), len(assessments)
    if not total:
        return [NO_CRITERIA]
    if outcomes["met"] == total:
        return ["The model ", Name("meets"), " the criterion." if total == 1 else f" all {total} criteria."]
    pieces: list[str] = []
    for each in (each for each in assessments if each.outcome == "missed"):
        pieces += [" It also " if pieces else "The model ", Name("misses"), " the criterion of "]
        pieces += [*_asked_for(each.criterion, each.having("missed"), names), "."]
    if not pieces:
        which = (
            "The criterion" if total == 1 else f"Of the {total} criteria, none is missed, but {outcomes['undecided']}"
        )
        verb = " is " if outcomes["undecided"] == 1 else " are "
        pieces = [which + verb, Name("undecided"), " for lack of pictures with known classes."]
    short = [(each.criterion, [c for c in each.having("undecided") if c.is_below]) for each in assessments]
    if below := [_asked_for(criterion, checks, names) for criterion, checks in short if checks]:
        pieces += [" On too few pictures to be sure, the model falls short of ", *_some(below, "and of", "others"), "."]
    return pieces


def _asked_for(criterion: Criterion, checks: Sequence[Check], names: Sequence[str]) -> Sentence:
    classes = [[Name(names[each.index])] for each in checks if each.index is not None]
    scope = [" for ", *_some(classes, "and", "other classes")] if classes else []
    return [f"{PERCENT.threshold(criterion.least)} {criterion.measure}", *scope]


def assessment_text(assessment: Assessment, names: Sequence[str]) -> str:
    """The figures behind the outcome, the worst first."""
    if len(assessment.checks) == 1:
        check = assessment.checks[0]
        needed = check.pictures_needed if check.outcome == "undecided" else None
        return f"{_figure(check).capitalize()}." + (f" At this rate, {needed:,} would decide it." if needed else "")
    undecided, parts = assessment.having("undecided"), []
    for lead, checks in (
        ("Missed for", assessment.having("missed")),
        ("Below it, but on too few pictures to be sure:", [each for each in undecided if each.is_below]),
        ("Too few pictures to confirm it for", [each for each in undecided if not each.is_below]),
    ):
        texts = [f"{names[each.index or 0]}, {_figure(each)}" for each in checks[:MOST_NAMED]]
        rest = [f"and {len(checks) - len(texts):,} more"] * (len(checks) > len(texts))
        parts += [f"{lead} {'; '.join(texts + rest)}."] * bool(checks)
    if met := [[names[each.index or 0]] for each in assessment.having("met")]:
        parts.append(f"Met for {''.join(_some(met, 'and', 'other classes'))}.")
    return " ".join(parts)


def _figure(check: Check) -> str:
    """With further digits where rounding would hide on which side of the criterion a figure is."""
    rate = check.rate
    if rate.value is None:
        return "no pictures"
    value, low, high = (PERCENT.level(each, check.least) for each in (rate.value, *rate.interval))
    return f"{rate.hits:,} of {rate.total:,} or {value} ({low} to {high})"


def _some(items: Sequence[Sentence], conjunction: str, others: str) -> Sentence:
    if len(items) <= MOST_NAMED + 1:
        return listed(items, conjunction)
    return listed([*items[:MOST_NAMED], [f"{len(items) - MOST_NAMED:,} {others}"]], conjunction)


def split_header(title: str, criteria: Sequence[Criterion]) -> list[str]:
    return [title, "Pictures", "Wrong", "Accuracy", *["Criteria"] * bool(criteria)]


def split_cells(value: str, validation: Validation, criteria: Sequence[Criterion]) -> list[str]:
    rate, outcomes = validation.accuracy, [Assessment.of(each, validation).outcome for each in criteria]
    outcome = [OUTCOMES[worst(outcomes)]] if criteria else []
    return [value, f"{rate.total:,}", f"{rate.total - rate.hits:,}", rate.text, *outcome]


def split_sentence(title: str, split: Mapping[str, Validation]) -> Sentence:
    if len(split) < 2:
        return [f"All pictures have the same {title}."]
    ranked = sorted(split, key=lambda value: split[value].accuracy.value or 0)
    low, high = ([split[value].accuracy.text, " for ", Name(value)] for value in (ranked[0], ranked[-1]))

    return [f"By {title}, accuracy runs from ", *low, " to ", *high, "."]


def split_misses(title: str, split: Mapping[str, Validation], assessments: Sequence[Assessment]) -> Sentence:
    """The criteria that a group of the pictures misses, although all together do not."""
    pieces: list[str] = []
    for each in (each.criterion for each in assessments if each.outcome != "missed"):
        if values := [[Name(key)] for key, own in split.items() if Assessment.of(each, own).outcome == "missed"]:
            pieces += [f" Where {title} is ", *_some(values, "or", "others"), ", the model ", Name("misses")]
            pieces += [f" the criterion of {PERCENT.threshold(each.least)} {each.measure}."]
    return pieces


def calibration_plot(calibration: Calibration, rule: Rule) -> Plot:
    dots = [Dot(each.score, each.true.value or 0, each.true.interval) for each in calibration.bands]
    score, true = calibration.overall
    low, high = true.interval
    if rule.is_multi_label:
        axes = "The model's score for a label", "Share that have it"
        said = f"Its scores for a label average {percent(score)}, and {true.text} have it."
    else:
        axes = "How sure the model says it is", "Share that is right"
        said = f"On average it says that it is {percent(score)} sure, and {true.text} are right."
        said += " It is surer than it should be." if score > high + NEGLIGIBLE else ""
        said += " It is less sure than it could be." if score < low - NEGLIGIBLE else ""
    caption = f"{said} Its scores lie {100 * calibration.error:.1f} points from the diagonal, on average."
    return Plot("Calibration", *axes, (), dots, caption)


def curve_plot(curve: Curve, index: int, validation: Validation, names: Sequence[str], rule: Rule) -> Plot:
    found, cleared = (validation.by_class[index].rate(each) for each in ("sensitivity", "specificity"))
    threshold = rule.limits(len(names)).get(index)
    where = "as it decides" if threshold is None else f"at {rule.scale.threshold(threshold)}"
    # Evenly along the line, which keeps its shape however many pictures there are.
    way = curve.false_alarms + curve.found
    kept = np.unique(np.searchsorted(way, np.linspace(0, 2, MOST_POINTS)).clip(0, len(way) - 1))
    kept = np.unique(np.r_[kept, np.maximum(kept - 1, 0)])
    line = list(zip(curve.false_alarms[kept].tolist(), curve.found[kept].tolist(), strict=True))
    dot = Dot(1 - (cleared.value or 0), found.value or 0, found.interval, where)
    caption = f"The line shows every other threshold. The area under it is {curve.area:.3f}."
    return Plot(f"Thresholds for {names[index]}", "False alarms (1 − specificity)", "Sensitivity", line, [dot], caption)
