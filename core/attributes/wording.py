"""Attribute results in plain words, for the window, the command line and the files alike."""

import math
from collections.abc import Iterable

from counterlens.core.arrays import Floats
from counterlens.core.attributes.borrowing import wording as borrowed
from counterlens.core.attributes.explanation import (
    AttributeExplanation,
    ChangedPicture,
    Contribution,
    Reading,
    SideEffect,
)
from counterlens.core.attributes.packs.manifest import PackManifest, Quality, find_attribute
from counterlens.core.attributes.photo_edits import PHOTO_EDITS, unit_of
from counterlens.core.attributes.settings import Direction
from counterlens.core.models.scales import PERCENT, percent
from counterlens.core.results.firmness import Firmness
from counterlens.core.results.phrases import (
    UNCONFIRMED,
    ClassChange,
    Name,
    Note,
    Sentence,
    change_of_class,
    count,
    listed,
    scored,
    thresholds,
)

ARROWS: dict[Direction, str] = {"up": "↑", "down": "↓"}
OUT_OF_RANGE = "The changed picture is far outside what the generator knows, so it shows nothing real."
GLANCE = "What changing an attribute does to each class's own score, on average over its samples."
GLANCE_KEY = (
    "“more: −29” means that more of it lowers the score by 29. Blue lowers, orange raises, and a blank was not tried."
)
GENERATED = "The changed picture is generated, and may differ in ways that no attribute names."
KEPT = "This is your own picture. Only the parts that these attributes concern were changed."
NO_LEAD = "These changes hardly move the score; try others, or ask about segments."
SLIGHT = 0.01
COMPARISON = "Each change's share of the change in the score, with a row for each picture."
MOST_NAMED = 3
IDLE = 0.02
"""A change with less of the effect than this is not named as a cause."""
CLEAR_LEAD, CLEAR_SHARE = math.e, 0.25
"""How many times likelier the new class must be, or how much of a score's way must lie past its threshold."""


def sentence(result: AttributeExplanation) -> Sentence:
    """The result in one sentence, which leads with the most important finding."""
    if result.borrowing:
        return borrowed.sentence(result, result.borrowing)
    before, reached = result.predicted, result.target if result.target_reached else None
    verdict = ClassChange(result.model, before, result.outcome.prediction, reached, result.traces)
    if not result.applied:
        return ["Everything asked for is already present, so the picture stays ", *scored(before), "."]
    if result.outcome.out_of_range:
        return ["No believable picture: ", *_changes(result), " leaves the range that the generator knows."]
    if result.class_changed and result.target and not result.target_reached:
        after = scored(result.outcome.prediction)
        return [
            Name(result.target.label),
            f" is not reached ({result.target.text}): the picture becomes ",
            *after,
            " instead.",
        ]
    if result.class_changed:
        first, *rest = _changes(result)
        return [first.capitalize(), *rest, *change_of_class(verdict), _elsewhere(result), "."]
    (start, end), full = result.scored, ", even at full strength" if result.settings.strengthen else ""
    whose = ["its score"] if start.index == before.index or start.is_raw else [Name(start.label)]
    was, now = start.text, end.text
    moves = [" leaves ", *whose, f" at {now}"] if was == now else [" takes ", *whose, f" from {was} to {now}"]
    return [
        "The class stays ",
        Name(before.label),
        f"{full}: ",
        *_changes(result),
        *moves,
        *thresholds(verdict),
        _elsewhere(result),
        ".",
    ]


def notes(result: AttributeExplanation) -> list[Note]:
    """What a careful reader should know besides the sentence, warnings first."""
    borrowing = result.borrowing
    found = borrowed.notes(result, borrowing) if borrowing else cautions(result.outcome, edits=result.pack is None)
    if not result.model.profile.confirmed:
        found.append(Note(UNCONFIRMED, True))
    if result.target and not result.target_reached:
        found.append(Note(f"The model still does not say “{result.target.label}”.", True))
    if not (result.pack or borrowing or result.class_changed) and any(
        (row.strength or 1) < 1 for row in result.applied
    ):
        found.append(Note("The edits may be too mild; try strengthening them until the class changes."))
    if result.pack and result.applied and not result.outcome.out_of_range:
        is_slight = result.scale is PERCENT and abs(result.after - result.before) < SLIGHT
        made = KEPT if result.sample is None and result.outcome.outside is not None else GENERATED
        found.append(Note(NO_LEAD if is_slight and not result.class_changed else made))
    if (outside := result.outcome.outside) and outside >= SLIGHT:
        effect = "No attribute is credited with that" if result.uncredited else "That hardly moves the score"
        text = f"{percent(outside)} of the change in the picture lies outside these attributes' parts. {effect}."
        found.append(Note(text, result.uncredited is not None))
    if not result.exact:
        found.append(Note("Values are estimates, ± one standard error." if result.settled else "Values are settling."))
    return sorted(found, key=lambda note: not note.warning)


def firmness(result: AttributeExplanation) -> Firmness:
    if result.outcome.out_of_range or borrowed.is_no_finding(result):
        return Firmness("No answer", "This change says nothing about the attributes.")
    if not (result.target_reached if result.target else result.class_changed):
        return Firmness("No answer", "These changes do not lead to the class that was asked for, or to another.")
    if _is_narrow(result):
        return Firmness("Weak", "The class changes only narrowly.")
    if _elsewhere(result) or any(note.warning and note.text != UNCONFIRMED for note in notes(result)):
        return Firmness("Weak", "The class changes, but perhaps not through these attributes alone.")
    return Firmness("Firm", "The class changes by a clear margin, with no warning. Noise and JPEG were not tried.")


def _is_narrow(result: AttributeExplanation) -> bool:
    ways = [(each.probabilities[0], each.threshold, each.probabilities[-1]) for each in result.traces]
    past = [(end - limit) / (end - start) for start, limit, end in ways if limit is not None and end != start]
    if crossings := [share for share in past if 0 <= share <= 1]:
        return min(crossings) < CLEAR_SHARE
    first, second, *_ = *sorted((end for *_, end in ways), reverse=True), 0
    return first < CLEAR_LEAD * second


def cautions(outcome: ChangedPicture, *, edits: bool) -> list[Note]:
    found = [Note(OUT_OF_RANGE, True)] if outcome.out_of_range else []
    if outcome.missed:
        found.append(
            Note(f"{'No effect on the picture' if edits else 'Not reached'}: {', '.join(outcome.missed)}.", True)
        )
    if stray := [each for each in outcome.side_effects if not each.declared]:
        found.append(Note(f"Also moved, and counted in with the requested changes: {moved(stray)}.", True))
    if following := [each for each in outcome.side_effects if each.declared]:
        found.append(Note(f"Followed, as the pack declares: {moved(following)}."))
    return found


def change(row: Contribution | SideEffect) -> str:
    if isinstance(row, Contribution) and row.loan:
        return borrowed.label(row)
    is_credited = isinstance(row, SideEffect) or row.credited
    return f"{ARROWS[row.direction]} {row.name}" if is_credited else row.name


def moved(effects: Iterable[SideEffect]) -> str:
    return ", ".join(map(change, effects))


def amount(result: AttributeExplanation, row: Contribution) -> str:
    """How far a photo edit goes, in its own unit. Other changes have no amount."""
    return unit_of(row.name, row.direction, result.model.profile.size).text(row.strength) if row.strength else ""


def status(row: Contribution) -> str:
    if not row.credited:
        return "not credited"
    if row.strength is not None:
        return percent(row.strength) if row.reached else "no effect"
    if row.already_present:
        return f"already {'present' if row.direction == 'up' else 'absent'}{'' if row.reached else ', but lost'}"
    return "reached" if row.reached else "not reached"


def shown_status(result: AttributeExplanation, row: Contribution) -> str:
    """As the switches say it, since "reached" would be taken to mean the class."""
    if row.strength and row.reached:
        return amount(result, row)
    if row.strength is None and row.reached and row.credited and not row.already_present:
        return "no → yes" if row.direction == "up" else "yes → no"
    return status(row)


def also_moved(result: AttributeExplanation, effects: Iterable[SideEffect]) -> str:
    """Only the pack's attributes are watched, and an empty cell would claim that nothing else moved."""
    return moved(effects) or ("no listed attribute" if result.pack else "")


def directed(result: AttributeExplanation, name: str, direction: Direction, text: str) -> str:
    """In words, since an arrow beside a signed number reads as its sign."""
    if result.borrowing:
        return text
    down, up = ("less", "more") if result.pack else (PHOTO_EDITS[name].down, PHOTO_EDITS[name].up)
    return f"{up if direction == 'up' else down}: {text}"


def step_captions(result: AttributeExplanation) -> tuple[str, ...]:
    steps = (f"{step} of {len(result.applied)}: {change(row)}" for step, row in enumerate(result.applied, start=1))
    rest = [result.uncredited.name] if result.uncredited else []
    return ("Original", *([*steps, *rest] if result.settled else ["All changes"]))


def prevalence(names: Iterable[str], logits: Floats) -> list[list[str]]:
    """Each attribute with the share of samples that have it. One that is never or always there cannot be learned."""
    return [[name, percent(share)] for name, share in zip(names, (logits > 0).mean(axis=0).tolist(), strict=True)]


def concerns(manifest: PackManifest) -> list[str]:
    """What each attribute of a pack with parts changes."""
    rows = {find_attribute(name, manifest.attributes): each for name, each in manifest.concerns.items()}
    return [f"{each.changes} of {', '.join(each.parts)}" for _, each in sorted(rows.items())]


def presence(reading: Reading) -> str:
    before, after = ("yes" if chance > 0.5 else "no" for chance in (reading.before, reading.after))
    return before if before == after else f"{before} → {after}"


def confidence(reading: Reading) -> str:
    return f"{reading.name} is {percent(reading.before)} likely in the original, and {percent(reading.after)} here"


def preview_sentence(outcome: ChangedPicture) -> Sentence:
    said = ["the model says ", *scored(outcome.prediction)]
    return ["Preview: with these changes ", *said, ". Press Explain for each change's share."]


def preview_warnings(outcome: ChangedPicture) -> list[Note]:
    found = [note for note in cautions(outcome, edits=not outcome.readings) if note.warning]
    if outcome.outside and outcome.outside >= SLIGHT:
        found.append(Note(f"{percent(outcome.outside)} of the change lies outside these attributes' parts.", True))
    return found


def course(result: AttributeExplanation) -> str:
    return f"{result.scale.level(result.before)} → {result.scale.level(result.after)}"


def passage(result: AttributeExplanation) -> str:
    after = "out of range" if result.outcome.out_of_range else result.outcome.prediction.label
    return f"{result.predicted.label} → {after}"


def quality(found: Quality) -> list[str]:
    """A row under `QUALITY_HEADER`."""
    loss = "Rest kept fixed" if found.keep_rest else "The paper's loss"
    shares = (found.reached, found.moved, found.reached_after_jpeg, found.moved_after_jpeg)
    return [loss, count(found.flips, "flip"), str(found.requests), *map(percent, shares)]


QUALITY_HEADER = ["Predictor", "Request", "Samples", "Reached", "Others moved", "Reached (JPEG)", "Moved (JPEG)"]


def _changes(result: AttributeExplanation) -> Sentence:
    """Only what was reached is named. A failed attempt changes the picture too, so it is counted."""
    rows = [row for row in result.applied if row.reached]
    total = result.after - result.before
    idle = [row for row in rows if result.class_changed and result.settled and total and row.value / total < IDLE]
    rows = [row for row in rows if row not in idle] or rows
    idle = [row for row in idle if row not in rows]
    failed = sum(not row.reached and row.strength is None for row in result.applied)
    where = [] if result.region is None else [f" in {percent(float(result.region.mean()))} of the image"]
    if not rows:
        return ["an attempt in which no request was reached", *where]
    rest = [f"{count(failed, 'attempt')} that failed"] * bool(failed)
    rest += [f"{count(len(idle), 'change')} that did not help"] * bool(idle)
    besides = f"with {' and '.join(rest)}"
    if len(rows) > MOST_NAMED:
        lead = result.applied[0]
        above = [", above all ", Name(lead.name), f"{_how(result, lead)},"] if lead.reached else []
        return [f"making {len(rows)} changes", *where, *[f" {besides}"] * bool(rest), *above]
    named = listed([Name(row.name), _how(result, row)] for row in rows)
    return ["turning ", *named, *where, *[f", {besides},"] * bool(rest)]


def _elsewhere(result: AttributeExplanation) -> str:
    """Says so where the changes that the sentence names did less than half of the work."""
    if result.outcome.by_cutting_off:
        return ", but mostly by pushing something out of the frame"
    total, named = result.after - result.before, sum(row.value for row in result.applied if row.reached)
    outside = result.uncredited.value if result.uncredited else 0
    if abs(total) < SLIGHT or named / total >= 0.5 or not any(row.reached for row in result.applied):
        return ""
    is_outside = outside / total >= (total - named - outside) / total
    return f", but mostly through {'changes outside their parts' if is_outside else 'what failed'}"


def _how(result: AttributeExplanation, row: Contribution) -> str:
    return f" {row.direction} by {amount(result, row)}" if row.strength else f" {row.direction}"
