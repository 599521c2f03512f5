"""An EdC in plain words. The window, the command line and the files all say the same."""

from collections.abc import Sequence
from dataclasses import replace

from counterlens.core.models.scales import percent
from counterlens.core.results.phrases import (
    UNCONFIRMED,
    Name,
    Note,
    Sentence,
    change_of_class,
    count,
    duration,
    listed,
    scored,
    thresholds,
)
from counterlens.core.results.short_names import shortened
from counterlens.core.search.explanation import Alternative, Checks, Explanation, WhatIf
from counterlens.core.search.settings import AUTO
from counterlens.core.segments.fills import FILLS
from counterlens.core.segments.scene import Scene

SCOPE = "This is one change that is enough. It tells you about the model, not about the specimen."
MOST_NAMES = 5
FEW_SEGMENTS = 4


def sentence(explanation: Explanation) -> Sentence:
    """The result in one sentence. Only an EdC is worded as a change of class."""
    explanation = with_short_names(explanation)
    predicted, outcome, target = explanation.predicted, explanation.outcome, explanation.target
    if explanation.found:
        return [*_removal(explanation), *change_of_class(explanation.class_change), "."]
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
    gap = [" and gives ", Name(target.label), f" {target.text}"] if target and not target.is_raw else []
    still = "is still " if outcome.index == predicted.index else "is "
    return [
        ending,
        *wish,
        f"; the closest picture, without {size}, {still}",
        *scored(outcome),
        *gap,
        *thresholds(explanation.class_change),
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
    if failed := [name for name in explanation.fills_tried if name != explanation.fill]:
        found.append(Note(f"The search got nowhere with {fills(failed, 'or')}."))
    return sorted(found, key=lambda note: not note.warning)


def remarks(explanation: Explanation) -> str:
    """The notes as one paragraph of plain text, with the warnings marked."""
    texts = [f"⚠ {note.text}" if note.warning else note.text for note in notes(explanation)]
    return " ".join([*texts, SCOPE] if explanation.found else texts)


def effort(explanation: Explanation) -> str:
    return f"{count(explanation.model_calls, 'model call')} in {duration(explanation.seconds)}"


def size_caption(explanation: Explanation) -> str:
    return f"{count(len(explanation.segments), 'segment')}, {percent(explanation.area)}"


def what_if_heading(what_if: WhatIf) -> str:
    return f"Without {count(len(what_if.segments), 'segment')} ({FILLS[what_if.fill].title.lower()})"


def step_caption(explanation: Explanation, step: int) -> str:
    if step == 0:
        return "Original"
    name = explanation.scene.name(explanation.segments[step - 1])
    return f"{step} of {len(explanation.segments)}: {'also ' * (step > 1)}without {name}"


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
    before, after = FILLS[explanation.fill].action.split("{}")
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
    return "".join(listed(([FILLS[name].title.lower()] for name in names), conjunction))


def _fill_notes(explanation: Explanation, checks: Checks) -> list[Note]:
    holds = " or ".join(FILLS[name].done for name, met in checks.other_fills.items() if met)
    fails = " or ".join(FILLS[name].done for name, met in checks.other_fills.items() if not met)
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
    options.append("another replacement" if explanation.settings.fill == AUTO else "the automatic replacement")
    if explanation.target:
        options.append("a likelier target class")
    return f"Try {''.join(listed(([option] for option in options), 'or'))}."


def with_short_names(explanation: Explanation) -> Explanation:
    model = explanation.model
    return replace(
        explanation,
        predicted=shortened(explanation.predicted, model),
        outcome=shortened(explanation.outcome, model),
        target=explanation.target and shortened(explanation.target, model),
        traces=tuple(shortened(each, model) for each in explanation.traces),
        alternatives=tuple(replace(each, outcome=shortened(each.outcome, model)) for each in explanation.alternatives),
    )
