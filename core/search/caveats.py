"""What the checks say of an answer, and what to ask next where there is none."""

import math
from typing import Literal, NamedTuple

import numpy as np

from counterlens.core.results.firmness import Firmness
from counterlens.core.results.phrases import Note, is_unrecognised, listed
from counterlens.core.results.short_names import shortened
from counterlens.core.search.explanation import Checks, Explanation
from counterlens.core.segments.background import find_background
from counterlens.core.segments.fills import FILLS

HOLDS_FIRMLY = "holds by a clear margin with two plain fills, with noise, and as a JPEG"
UNLIKE_BACKGROUND = 80
"""In RGB. Glass and red cells are nearer to each other than this, and a stained nucleus is far beyond."""


class NextStep(NamedTuple):
    """`title` is for a button that takes the step, if the window can."""

    key: Literal["attributes", "setup", "unlock", "limits", "firm"]
    advice: str
    title: str = ""


def next_step(explanation: Explanation) -> NextStep | None:
    """It never advises a fill that could invent evidence."""
    settings, finding = explanation.settings, explanation.finding
    ask_attributes = "Ask about Attributes"
    if explanation.found or explanation.status == "cancelled":
        return None
    if settings.seeks_firm and not np.ptp(explanation.scene.pixels, axis=(0, 1)).any():  # It is empty already.
        return None
    if explanation.status == "out_of_time":
        return NextStep("limits", "Try a longer time limit.")
    if finding == "blank":
        advice = "The model gives this answer when it sees nothing, too. Ask which attributes would change it."
        return NextStep("attributes", advice, ask_attributes)
    if explanation.scene.locked or settings.only:
        return NextStep("unlock", "Try leaving more segments free to remove.")
    if finding is None and explanation.model_calls >= settings.max_calls and not explanation.exhausted:
        return NextStep("limits", "Allow more sets to try.")
    if not explanation.question.seeks_firm:
        return NextStep("firm", "Try the default search with the automatic fill.")
    if finding == "unmoved" and not (explanation.reliance and explanation.reliance.finding is None):
        advice = "A model that ignores the picture is often fed wrongly. Check its set-up against known answers."
        return NextStep("setup", advice, "Set Up the Model…")
    if explanation.target:
        advice = "That class may need something that the picture lacks. Ask which attributes would lead to it."
        return NextStep("attributes", advice, ask_attributes)
    return NextStep(
        "attributes", "The class may rest on the whole picture. Ask which attributes would change it.", ask_attributes
    )


def firmness(explanation: Explanation) -> Firmness:
    if not explanation.found:
        return Firmness("No answer", "No removal was found that answers the question.")
    if explanation.firm:
        return Firmness("Firm", f"It {HOLDS_FIRMLY}.")
    return Firmness("Weak", f"It is not known that it {HOLDS_FIRMLY}.")


def check_notes(explanation: Explanation) -> list[Note]:
    if not (checks := explanation.checks):
        return []
    found = [*_firmness(explanation, checks), *_other_fills(explanation, checks)]
    if checks.same_as_blank and not is_unrecognised(explanation.outcome, explanation.model.profile.rule):
        doubt = (
            "the fill itself may have added evidence"
            if not explanation.firm
            else "it may only mean that little is left"
        )
        found.append(Note(f"An empty field is also “{explanation.outcome.label}”, so {doubt}.", not explanation.firm))
    if checks.over_half:
        where = f"It covers over half of {explanation.scene.noun}, so it says little about where the evidence lies."
        found.append(Note(where, True))
    return found


def map_notes(explanation: Explanation) -> list[Note]:
    if not explanation.evidence_map or explanation.evidence_map.essential is None:
        return []
    size, needed = len(explanation.segments), len({*explanation.evidence_map.essential} & {*explanation.segments})
    which = "it" if size == 1 else f"{needed} of the {size}" if 0 < needed < size else "any of them"
    if not needed:
        return [Note(f"Other parts can stand in for {which}.")]
    return [
        Note(f"Nothing can stand in for {which}." if explanation.all_listed else f"No stand-in was found for {which}.")
    ]


def background_notes(explanation: Explanation) -> list[Note]:
    chosen = explanation.settings.background
    if chosen and math.dist(chosen, find_background(explanation.scene.pixels)) > UNLIKE_BACKGROUND:
        unlike = f"The chosen background, #{bytes(chosen).hex()}, is unlike the picture's own"
        return [
            Note(f"{unlike}. If it is the colour of a thing, it adds evidence, and may decide the new class.", True)
        ]
    return []


def _firmness(explanation: Explanation, checks: Checks) -> list[Note]:
    if explanation.firm:
        return [Note(f"Firm: it {HOLDS_FIRMLY}.")]
    if explanation.firm is None:
        return [
            Note("An earlier version found this answer, and did not test whether it is firm. Explain it again.", True)
        ]
    if checks.narrow:
        return [Note("The class changes only narrowly.", True)]
    near = Note("It is too near the boundary: noise or saving the picture as a JPEG may undo it.", True)
    return [near] if all(checks.other_fills.values()) else []


def _other_fills(explanation: Explanation, checks: Checks) -> list[Note]:
    """It is called the same only where the same class wins."""
    outcome, model, found = explanation.outcome, explanation.model, []
    if fails := [FILLS[name].done for name, met in checks.other_fills.items() if not met]:
        either = "".join(listed(([each] for each in fails), "or"))
        found.append(Note(f"It depends on the fill: it fails if the evidence is {either}.", True))
    has_new_class = not (
        explanation.target or model.profile.rule.is_multi_label or is_unrecognised(outcome, model.profile.rule)
    )
    for name in filter(checks.other_fills.get, checks.other_fills):
        other = checks.outcomes.get(name)
        if other and other.index != outcome.index and has_new_class:
            found.append(
                Note(f"If the evidence is {FILLS[name].done}, it becomes “{shortened(other, model).label}” instead.")
            )
        elif other and not explanation.firm:
            found.append(Note(f"It also holds if the evidence is {FILLS[name].done}."))
    return found
