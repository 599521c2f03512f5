"""The pieces from which every result is put into words."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from counterlens.core.models.classifier import ModelRecord, Prediction
from counterlens.core.models.rule import Rule
from counterlens.core.models.scales import PERCENT
from counterlens.core.results.traces import Trace

LEAST_RECOGNISED = 0.25
UNCONFIRMED = "The model's set-up is unconfirmed, so pictures may be prepared differently from its training."


class Name(str):
    """A class's or segment's name within a sentence, for a view to emphasise."""


Sentence = Sequence[str]
"""The pieces of a sentence; join them for plain text."""


@dataclass(frozen=True)
class Note:
    text: str
    warning: bool = False


class ClassChange(NamedTuple):
    """What the model said before and after, and of the class that was sought."""

    model: ModelRecord
    predicted: Prediction
    outcome: Prediction
    target: Prediction | None
    traces: tuple[Trace, ...]


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(items: Iterable[Sentence], conjunction: str = "and") -> Sentence:
    *rest, last = items
    pieces = [piece for item in rest for piece in (*item, ", ")]
    return [*pieces[:-1], f" {conjunction} ", *last] if rest else last


def warnings(found: Iterable[Note]) -> str:
    return " ".join(f"⚠ {note.text}" for note in found if note.warning)


def unbroken(text: str) -> str:
    """For text that will be wrapped: a score stays with its class, and a warning sign with its warning."""
    return re.sub(r" (?=\([<>−\d])|(?<=⚠) ", "\N{NO-BREAK SPACE}", text)


def score_caption(prediction: Prediction) -> str:
    return f"{prediction.label} {prediction.text}"


def duration(seconds: float) -> str:
    """With two digits at least, so that quick runs can be compared and none takes no time."""
    return f"{seconds:.0f} s" if seconds >= 10 else f"{max(seconds, 0.001):.2g} s"


def scored(prediction: Prediction) -> Sentence:
    return [Name(prediction.label), f" ({prediction.scale.prefix}{prediction.text})"]


def is_unrecognised(outcome: Prediction, rule: Rule) -> bool:
    """Whether the class on top is there only because the score is spread thinly over all of them."""
    return rule.is_top_class and outcome.probability < LEAST_RECOGNISED


def change_of_class(change: ClassChange) -> Sentence:
    """A multi-label model has no class that gives way to another, only a label that crosses its threshold."""
    trace = next(
        (t for t in change.traces if change.target and t.index == change.target.index),
        change.traces[0],
    )
    if is_unrecognised(change.outcome, change.model.profile.rule):
        lost = [" leaves the model unable to recognise ", Name(change.predicted.label)]
        fall = f" ({change.predicted.text} → {change.traces[0].at(-1).text}); no class is likely, at best "
        return [*lost, fall, *scored(change.outcome)]
    if not change.model.profile.rule.is_multi_label or trace.threshold is None:
        return [
            " changes ",
            *scored(change.predicted),
            " to ",
            *scored(change.outcome),
            *thresholds(change),
        ]
    before, after = (trace.at(step).text for step in (0, -1))
    side, limit = "past" if change.target else "below", PERCENT.threshold(trace.threshold)
    return [" takes ", Name(trace.label), f" from {before} to {after}, {side} its threshold of {limit}"]


def thresholds(change: ClassChange) -> Sentence:
    """The thresholds that bear on the classes in the sentence."""
    told = (change.predicted, change.outcome, change.target)
    names, rule = change.model.labels.names, change.model.profile.rule
    limits = {rule.positive if p.is_raw else p.index: p.threshold for p in told if p and p.threshold is not None}
    parts = [[Name(names[i]), f" counts from {rule.scale.threshold(t)}"] for i, t in limits.items()]
    return [", where ", *listed(parts)] if parts else []
