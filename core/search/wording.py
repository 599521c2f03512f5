"""An EdC in plain words. The window, the command line and the files all say the same."""

from collections.abc import Sequence
from dataclasses import replace

from counterlens.core.models.scales import PERCENT, percent
from counterlens.core.results.phrases import (
    UNCONFIRMED,
    Name,
    Note,
    Sentence,
    change_of_class,
    count,
    duration,
    is_unrecognised,
    listed,
    scored,
    thresholds,
)
from counterlens.core.results.short_names import shortened
from counterlens.core.search.caveats import background_notes, check_notes, map_notes, next_step
from counterlens.core.search.explanation import Alternative, Explanation, WhatIf
from counterlens.core.segments.fills import FILLS
from counterlens.core.segments.named import by_part, part_key
from counterlens.core.segments.scene import Scene

SCOPE = "This is one change that is enough. It tells you about the model, not about the specimen."
MOST_NAMES = 5
FEW_SEGMENTS = 4
AMOUNTS = {1: "all", 0.9: "nearly all", 0.6: "most", 0.4: "about half", 0.15: "some", 0: "a little"}
"""By the least share of a part's area."""
WEAK = "Weak answer"


def sentence(explanation: Explanation, *, plain: bool = False) -> Sentence:
    """The result in one sentence. Only an EdC is worded as a change of class, and a weak one says so first.

    The `plain` one is the window's, which has no word for a model call.
    """
    explanation = with_short_names(explanation)
    if not explanation.found:
        return _finding(explanation) or _ending(explanation, plain=plain)
    action, *rest = *_removal(explanation), *change_of_class(explanation.class_change), "."
    return [Name(WEAK), f": {action[0].lower()}{action[1:]}", *rest] if explanation.firm is False else [action, *rest]


def _finding(explanation: Explanation) -> Sentence:
    predicted, target = explanation.predicted, explanation.target
    match explanation.finding:
        case "unmoved":
            return ["The scores never moved: whatever was taken away, the model said ", *scored(predicted), "."]
        case "blank" if explanation.blank:
            ending = f", and no {'small ' * (not explanation.exhausted)}removal firmly changes this picture’s class."
            return [
                f"An empty field {'also gets' if explanation.model.profile.rule.is_multi_label else 'is also'} ",
                *scored(explanation.blank),
                *thresholds(explanation.class_change),
                ending,
            ]
        case "weak":
            wish = ["makes it ", Name(target.label)] if target else ["changes ", Name(predicted.label)]
            return [
                "No firm answer: taking things away ",
                *wish,
                " only narrowly, with only some fills, or on one exact picture.",
            ]
    return []


def _ending(explanation: Explanation, *, plain: bool) -> Sentence:
    predicted, outcome, target = explanation.predicted, explanation.outcome, explanation.target
    calls = explanation.model_calls
    spent = f"Tried {count(calls, 'set')} of segments" if plain else f"Spent {count(calls, 'model call')}"
    ending = {
        "cancelled": "Stopped before finding",
        "out_of_time": "Time ran out before finding",
        "not_found": "Tried every set of segments without finding"
        if explanation.exhausted
        else f"{spent} without finding",
    }[explanation.status]
    removal = f" a removal that {'firmly ' * explanation.question.seeks_firm}changes "
    wish = [removal, Name(predicted.label), *([" to ", Name(target.label)] if target else [])]
    if not explanation.segments:
        return [ending, *wish, "."]
    size = f"{count(len(explanation.segments), 'segment')} ({area(explanation)})"
    is_behind = target and target.scale is PERCENT and target.index != outcome.index
    gap = [" and gives ", Name(target.label), f" {target.text}"] if target and is_behind else []
    closest = f"; the closest picture, without {size}, is {'still ' * (outcome.index == predicted.index)}"
    has_changed = outcome.index == target.index if target else outcome.index != predicted.index
    last = ", but not firmly." if has_changed and explanation.question.seeks_firm else "."
    return [ending, *wish, closest, *scored(outcome), *gap, *thresholds(explanation.class_change), last]


def notes(explanation: Explanation) -> list[Note]:
    """What a careful reader should know besides the sentence, warnings first."""
    if not explanation.found:
        step = next_step(explanation)
        return [*_input_notes(explanation), *([Note(step.advice)] if step else [])]
    found = _input_notes(explanation)
    found += check_notes(with_short_names(explanation)) + map_notes(explanation)
    is_firm_search = explanation.question.seeks_firm
    kind, how = ("firm answer", "") if is_firm_search else ("answer", ", with this fill")
    free = f"the {count(len(_free_segments(explanation)), 'segment')} searched"
    if explanation.all_listed:
        answers = len(explanation.alternatives)
        tally = f"There are {answers} {kind}s" if answers > 1 else f"This is the only {kind}"
        found.append(Note(f"{tally} among {free}{how}; every set was tried."))
    elif explanation.smallest:
        found.append(Note(f"It is the smallest possible among {free}{how}; every smaller set was tried."))
    if explanation.irreducible == "no":
        found.append(
            Note("Some of these segments are not needed. To drop them, turn on the check of all subsets.", True)
        )
    elif explanation.irreducible is None and len(explanation.segments) > 1:
        found.append(Note("The search was stopped early, so some of these segments may not be needed.", True))
    elif explanation.irreducible and len(explanation.segments) > 1:
        complete, enough = explanation.irreducible == "all", "a firm answer" if is_firm_search else "enough"
        text = (
            f"No smaller part of it is {enough}." if complete else f"With any one segment put back, it is not {enough}."
        )
        found.append(Note(text))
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
    scene, removed = explanation.scene, explanation.segments[step - 1]
    is_piece = any(removed in each and len(each) > 1 for each in seen_parts(scene).values())
    name = f"{'a piece of ' * is_piece}{scene.name(removed)}"
    return f"{step} of {len(explanation.segments)}: {'also ' * (step > 1)}without {name}"


def seen_parts(scene: Scene) -> dict[str, list[int]]:
    return by_part({each: scene.names[each] for each in scene.segments if each in scene.names})


def segment_names(scene: Scene, segments: Sequence[int]) -> Sentence:
    """The first few parts, each with how much of it where it is in pieces, and a count of the other segments."""
    parts = _removed_parts(scene, segments)[:MOST_NAMES]
    pieces = [words for words, _ in parts]
    if others := len(segments) - sum(number for _, number in parts):
        pieces.append([count(others, "other segment" if pieces else "segment")])
    return listed(pieces)


def _removed_parts(scene: Scene, segments: Sequence[int]) -> list[tuple[Sentence, int]]:
    """The words for each part among `segments`, and how many of them it has."""
    wholes = {part_key(name): members for name, members in seen_parts(scene).items()}
    found: list[tuple[Sentence, int]] = []
    for name, removed in by_part({each: scene.names[each] for each in segments if each in scene.names}).items():
        words: Sentence = [Name(name)]
        if len(whole := wholes.get(part_key(name), [])) > 1 and set(removed) <= set(whole):
            share = 1 if len(removed) == len(whole) else scene.area(removed) / scene.area(whole)
            words = [f"{next(text for least, text in AMOUNTS.items() if share >= least)} of the ", *words]
        found.append((words, len(removed)))
    return found


def alternative_line(explanation: Explanation, alternative: Alternative) -> str:
    scene = explanation.scene
    parts = ["".join(words) for words, _ in _removed_parts(scene, alternative.segments)]
    names = " + ".join([*parts, *(scene.name(each) for each in alternative.segments if each not in scene.names)])
    is_lost = is_unrecognised(alternative.outcome, explanation.model.profile.rule)
    return f"{names} ({percent(alternative.area)}) → {'not recognised' if is_lost else alternative.outcome.label}"


def _removal(explanation: Explanation) -> Sentence:
    segments = explanation.segments
    subject = segment_names(explanation.scene, segments)
    if explanation.scene.names.keys().isdisjoint(segments):
        subject = ["this segment" if len(segments) == 1 else f"these {len(segments)} segments"]
    before, after = FILLS[explanation.fill].action.split("{}")
    return [before, *subject, f" ({area(explanation)})", after]


def area(explanation: Explanation) -> str:
    return f"{percent(explanation.area)} of {explanation.scene.noun}"


def _input_notes(explanation: Explanation) -> list[Note]:
    found, scene = [] if explanation.model.profile.confirmed else [Note(UNCONFIRMED, True)], explanation.scene
    if len(scene.segments) <= FEW_SEGMENTS and not scene.names:
        found.append(Note(f"There are only {len(scene.segments)} segments, so any answer is coarse.", True))
    if spared := len(scene.segments) - len(_free_segments(explanation)):
        why = "locked" if explanation.settings.only is None else "locked or not selected"
        found.append(
            Note(f"The search left out {count(spared, 'segment')} that {'was' if spared == 1 else 'were'} {why}.")
        )
    return [*found, *_unseen_notes(explanation), *background_notes(explanation)]


def _free_segments(explanation: Explanation) -> tuple[int, ...]:
    return explanation.scene.free(explanation.settings.only)


def _unseen_notes(explanation: Explanation) -> list[Note]:
    if not (unseen := explanation.scene.unseen):
        return []
    what = "".join(segment_names(explanation.scene, unseen))
    return [Note(f"The model does not see {what}: too small at its input size, or outside its crop.", True)]


def fills(names: list[str], conjunction: str) -> str:
    return "".join(listed(([FILLS[name].title.lower()] for name in names), conjunction))


def with_short_names(explanation: Explanation) -> Explanation:
    model = explanation.model
    return replace(
        explanation,
        predicted=shortened(explanation.predicted, model),
        outcome=shortened(explanation.outcome, model),
        blank=explanation.blank and shortened(explanation.blank, model),
        target=explanation.target and shortened(explanation.target, model),
        traces=tuple(shortened(each, model) for each in explanation.traces),
        alternatives=tuple(replace(each, outcome=shortened(each.outcome, model)) for each in explanation.alternatives),
    )
