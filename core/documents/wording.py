"""Results in plain words. The window, the command line and the files all say the same."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from counterlens.core.documents.short_names import shortened, with_short_names
from counterlens.core.models import describing
from counterlens.core.models.classifier import ModelRecord, Prediction
from counterlens.core.models.describing import percent as percent
from counterlens.core.search.explanation import Alternative, Checks, Explanation, Trace, WhatIf
from counterlens.core.search.settings import AUTO
from counterlens.core.segments.replacements import REPLACEMENTS
from counterlens.core.segments.scene import Scene

SCOPE = "This is one change that is enough. It tells you about the model, not about the specimen."
UNCONFIRMED = "The model's set-up is unconfirmed, so pictures may be prepared differently from its training."
FILLED = {"blur": "blurred", "inpaint": "painted out", "mean": "filled with the mean colour"}
"""The fills that an answer is checked with."""
MOST_NAMES = 5
FEW_SEGMENTS = 4


class Name(str):
    """A class's or segment's name within a sentence, for a view to emphasise."""


Sentence = Sequence[str]
"""The pieces of a sentence; join them for plain text."""


class Verdict(NamedTuple):
    """What a sentence needs of a result that is no `Explanation`."""

    model: ModelRecord
    predicted: Prediction
    outcome: Prediction
    target: Prediction | None
    traces: tuple[Trace, ...]


@dataclass(frozen=True)
class Note:
    text: str
    warning: bool = False


def points(change: float, error: float | None = None, *, is_raw: bool = False) -> str:
    """A change in probability, in percentage points. A change in a raw score keeps its own scale."""
    scale, digits = (1, ".3g") if is_raw else (100, ".1f")
    text = f"{scale * change:+z{digits}}".replace("-", "−")
    return text if error is None else f"{text} ± {scale * error:{digits}}"


def table_title(explanation: Explanation) -> str:
    shared = shortened(explanation.shared_trace, explanation.model)
    return "Change in the model's score" if shared.is_raw else f"Change in the score of {shared.label}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(items: Iterable[Sentence], conjunction: str = "and") -> Sentence:
    *rest, last = items
    pieces = [piece for item in rest for piece in (*item, ", ")]
    return [*pieces[:-1], f" {conjunction} ", *last] if rest else last


def sentence(explanation: Explanation) -> Sentence:
    """The result in one sentence. Only an EdC is worded as a change of class."""
    explanation = with_short_names(explanation)
    predicted, outcome, target = explanation.predicted, explanation.outcome, explanation.target
    if explanation.found:
        return [*_removal(explanation), *change_of_class(explanation), "."]
    ending = {
        "cancelled": "Stopped before finding",
        "out_of_time": "Time ran out before finding",
        "not_found": "Tried every set of segments without finding"
        if explanation.exhausted
        else f"Spent {count(explanation.model_calls, 'model call')} without finding",
    }[explanation.status]
    wish = [" a removal that changes ", Name(predicted.label), *([" to ", Name(target.label)] if target else [])]
    if not explanation.segments:
        return [ending, *wish, "."]
    size = f"{count(len(explanation.segments), 'segment')} ({area(explanation)})"
    gap = (
        [" and gives ", Name(target.label), f" {describing.class_score(target)}"]
        if target and not target.is_raw
        else []
    )
    still = "is still " if outcome.index == predicted.index else "is "
    return [
        ending,
        *wish,
        f"; the closest picture, without {size}, {still}",
        *scored(outcome),
        *gap,
        *thresholds(explanation),
        ".",
    ]


def notes(explanation: Explanation) -> list[Note]:
    """What a careful reader should know besides the sentence, warnings first."""
    if not explanation.found:
        return [*_input_notes(explanation), *([Note(advice)] if (advice := _advice(explanation)) else [])]
    found = _input_notes(explanation)
    found += _fill_notes(explanation, explanation.checks) if explanation.checks else []
    free = f"the {count(len(_free_segments(explanation)), 'segment')} searched"
    if explanation.all_listed:
        answers = len(explanation.alternatives)
        tally = f"There are {answers} answers" if answers > 1 else "This is the only answer"
        found.append(Note(f"{tally} among {free}, with this fill; every set was tried."))
    elif explanation.smallest:
        found.append(Note(f"It is the smallest possible among {free}, with this fill; every smaller set was tried."))
    if explanation.irreducible == "no":
        found.append(
            Note("Some of these segments are not needed. To drop them, turn on the check of all subsets.", True)
        )
    elif explanation.irreducible and len(explanation.segments) > 1:
        complete = explanation.irreducible == "all"
        found.append(
            Note("No smaller part of it is enough." if complete else "Putting back any one segment undoes it.")
        )
    if failed := [name for name in explanation.replacements_tried if name != explanation.replacement]:
        found.append(Note(f"The search got nowhere with {fills(failed, 'or')}."))
    return sorted(found, key=lambda note: not note.warning)


def remarks(explanation: Explanation) -> str:
    """The notes as one paragraph of plain text, with the warnings marked."""
    texts = [f"⚠ {note.text}" if note.warning else note.text for note in notes(explanation)]
    return " ".join([*texts, SCOPE] if explanation.found else texts)


def warnings(found: Iterable[Note]) -> str:
    return " ".join(f"⚠ {note.text}" for note in found if note.warning)


def unbroken(text: str) -> str:
    """For text that will be wrapped: a score stays with its class, and a warning sign with its warning."""
    return re.sub(r" (?=\([<>−\d])|(?<=⚠) ", "\N{NO-BREAK SPACE}", text)


def score_caption(prediction: Prediction) -> str:
    return f"{prediction.label} {describing.class_score(prediction)}"


def effort(explanation: Explanation) -> str:
    return f"{count(explanation.model_calls, 'model call')} in {duration(explanation.seconds)}"


def duration(seconds: float) -> str:
    """With two digits at least, so that quick runs can be compared and none takes no time."""
    return f"{seconds:.0f} s" if seconds >= 10 else f"{max(seconds, 0.001):.2g} s"


def time_left(share_done: float, seconds: float) -> str:
    """At the pace so far, and empty until that can be told. A search may well end sooner."""
    if seconds < 1 or not 0 < share_done < 1:
        return ""
    left = seconds * (1 - share_done) / share_done
    return f"≤ {math.ceil(left)} s" if left < 100 else f"≤ {math.ceil(left / 60)} min"


def size_caption(explanation: Explanation) -> str:
    return f"{count(len(explanation.segments), 'segment')}, {percent(explanation.area)}"


def what_if_heading(what_if: WhatIf) -> str:
    return f"Without {count(len(what_if.segments), 'segment')} ({REPLACEMENTS[what_if.replacement].title.lower()})"


def step_caption(explanation: Explanation, step: int) -> str:
    if step == 0:
        return "Original"
    name = explanation.scene.name(explanation.segments[step - 1])
    return f"{step} of {len(explanation.segments)}: {'also ' * (step > 1)}without {name}"


def scored(prediction: Prediction) -> Sentence:
    return [Name(prediction.label), f" ({'score ' * prediction.is_raw}{describing.class_score(prediction)})"]


def change_of_class(explanation: Explanation | Verdict) -> Sentence:
    """A multi-label model has no class that gives way to another, only a label that crosses its threshold."""
    trace = next(
        (t for t in explanation.traces if explanation.target and t.index == explanation.target.index),
        explanation.traces[0],
    )
    if not explanation.model.profile.rule.is_multi_label or trace.threshold is None:
        return [
            " changes ",
            *scored(explanation.predicted),
            " to ",
            *scored(explanation.outcome),
            *thresholds(explanation),
        ]
    before, after = (describing.class_score(trace.at(step)) for step in (0, -1))
    side, limit = "past" if explanation.target else "below", describing.threshold(trace.threshold, is_raw=False)
    return [" takes ", Name(trace.label), f" from {before} to {after}, {side} its threshold of {limit}"]


def thresholds(explanation: Explanation | Verdict) -> Sentence:
    """The thresholds that bear on the classes in the sentence."""
    told = (explanation.predicted, explanation.outcome, explanation.target)
    names, rule = explanation.model.labels.names, explanation.model.profile.rule
    limits = {rule.positive if p.is_raw else p.index: p.threshold for p in told if p and p.threshold is not None}
    parts = [[Name(names[i]), f" counts from {describing.threshold(t, is_raw=rule.is_raw)}"] for i, t in limits.items()]
    return [", where ", *listed(parts)] if parts else []


def segment_names(scene: Scene, segments: Sequence[int]) -> Sentence:
    """The first few names, and a count of the rest."""
    names = [Name(scene.names[each]) for each in segments if each in scene.names]
    pieces: list[Sentence] = [[name] for name in names[:MOST_NAMES]]
    if others := len(segments) - len(pieces):
        pieces.append([count(others, "other segment" if pieces else "segment")])
    return listed(pieces)


def alternative_line(scene: Scene, alternative: Alternative) -> str:
    names = " + ".join(map(scene.name, alternative.segments))
    return f"{names} ({percent(alternative.area)}) → {alternative.outcome.label}"


def _removal(explanation: Explanation) -> Sentence:
    segments = explanation.segments
    subject = segment_names(explanation.scene, segments)
    if explanation.scene.names.keys().isdisjoint(segments):
        subject = ["this segment" if len(segments) == 1 else f"these {len(segments)} segments"]
    before, after = REPLACEMENTS[explanation.replacement].action.split("{}")
    return [before, *subject, f" ({area(explanation)})", after]


def area(explanation: Explanation) -> str:
    return f"{percent(explanation.area)} of {_whole(explanation)}"


def _whole(explanation: Explanation) -> str:
    return "the region" if explanation.scene.is_region else "the image"


def _input_notes(explanation: Explanation) -> list[Note]:
    found, scene = [] if explanation.model.profile.confirmed else [Note(UNCONFIRMED, True)], explanation.scene
    if len(scene.segments) <= FEW_SEGMENTS and not scene.names:
        found.append(Note(f"There are only {len(scene.segments)} segments, so any answer is coarse.", True))
    if spared := len(scene.segments) - len(_free_segments(explanation)):
        why = "locked" if explanation.settings.only is None else "locked or not selected"
        found.append(
            Note(f"The search left out {count(spared, 'segment')} that {'was' if spared == 1 else 'were'} {why}.")
        )
    return [*found, *_unseen_notes(explanation)]


def _free_segments(explanation: Explanation) -> tuple[int, ...]:
    return explanation.scene.free(explanation.settings.only)


def _unseen_notes(explanation: Explanation) -> list[Note]:
    if not (unseen := explanation.scene.unseen):
        return []
    what = "".join(segment_names(explanation.scene, unseen))
    return [Note(f"The model does not see {what}: too small at its input size, or outside its crop.", True)]


def fills(names: list[str], conjunction: str) -> str:
    return "".join(listed(([REPLACEMENTS[name].title.lower()] for name in names), conjunction))


def _fill_notes(explanation: Explanation, checks: Checks) -> list[Note]:
    holds = " or ".join(FILLED[name] for name, met in checks.other_fills.items() if met)
    fails = " or ".join(FILLED[name] for name, met in checks.other_fills.items() if not met)
    if holds:
        found = [Note(f"The same happens if the evidence is {holds}{fails and f', but not if it is {fails}'}.")]
    else:
        found = [Note(f"It may depend on the fill: it fails if the evidence is {fails}.", True)]
    if checks.same_as_blank:
        label = shortened(explanation.outcome, explanation.model).label
        found.append(Note(f"A blank picture is also “{label}”, so the fill itself may have added evidence.", True))
    if checks.narrow:
        found.append(Note("The new class wins only narrowly.", True))
    if checks.over_half:
        whole = _whole(explanation)
        found.append(Note(f"It covers over half of {whole}, so it says little about where the evidence lies.", True))
    return found


def _advice(explanation: Explanation) -> str | None:
    if explanation.status == "cancelled":
        return None
    options = []
    if explanation.status == "out_of_time":
        options.append("a longer time limit")
    elif not explanation.exhausted:
        options.append("more model calls")
    if explanation.scene.locked or explanation.settings.only:
        options.append("leaving more segments free to remove")
    options.append("more detail in the segments" if explanation.exhausted else "less detail in the segments")
    options.append("another replacement" if explanation.settings.replacement == AUTO else "the automatic replacement")
    if explanation.target:
        options.append("a likelier target class")
    return f"Try {''.join(listed(([option] for option in options), 'or'))}."
