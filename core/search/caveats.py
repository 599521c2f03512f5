"""What the checks say of an answer, and what to ask next where there is none."""

from typing import Literal, NamedTuple

from counterlens.core.results.phrases import Note, is_unrecognised
from counterlens.core.results.short_names import shortened
from counterlens.core.search.evidence import MOST_TRIED
from counterlens.core.search.explanation import Checks, Explanation
from counterlens.core.segments.fills import FILLS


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
    if explanation.status == "out_of_time":
        return NextStep("limits", "Try a longer time limit.")
    if finding == "blank":
        advice = "The model falls back on this class when it sees nothing. Ask which attributes would change it."
        return NextStep("attributes", advice, ask_attributes)
    if explanation.scene.locked or settings.only:
        return NextStep("unlock", "Try leaving more segments free to remove.")
    if not explanation.question.seeks_firm:
        return NextStep("firm", "Try the default search with the automatic fill, or more model calls.")
    if finding == "unmoved":
        advice = "A model that ignores the picture is often fed wrongly. Check its set-up against known answers."
        return NextStep("setup", advice, "Set Up the Model…")
    if finding is None and explanation.model_calls >= settings.max_calls and not explanation.exhausted:
        return NextStep("limits", "Try more model calls.")
    if explanation.target:
        advice = "That class may need something that the picture lacks. Ask which attributes would lead to it."
        return NextStep("attributes", advice, ask_attributes)
    return NextStep(
        "attributes", "The class may rest on the whole picture. Ask which attributes would change it.", ask_attributes
    )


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
    if not (explanation.evidence_map and explanation.segments) or len(explanation.segments) > MOST_TRIED:
        return []
    size, essential = len(explanation.segments), len({*explanation.evidence_map.essential} & {*explanation.segments})
    if essential == size:
        return [Note(f"Nothing else was found to do in {'its' if size == 1 else 'any segment’s'} place.")]
    if essential:
        verb = "is" if essential == 1 else "are"
        return [Note(f"{essential} of the {size} {verb} essential; other parts can stand in for the rest.")]
    return [Note(f"Other parts can stand in for {'it' if size == 1 else 'each of them'}.")]


def _firmness(explanation: Explanation, checks: Checks) -> list[Note]:
    if explanation.firm:
        return [Note("Firm: it holds by a clear margin with two fills that add nothing, with noise, and as a JPEG.")]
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
        found.append(Note(f"It depends on the fill: it fails if the evidence is {' or '.join(fails)}.", True))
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
