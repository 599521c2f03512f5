"""A study in plain words. The window, the command line and the reports all say the same."""

from collections.abc import Iterator, Sequence

from counterlens.core.models.classifier import RUNNER_UP
from counterlens.core.models.scales import percent
from counterlens.core.results.phrases import (
    UNCONFIRMED,
    Name,
    Note,
    Sentence,
    count,
    is_unrecognised,
    listed,
    score_caption,
)
from counterlens.core.search.caveats import HOLDS_FIRMLY
from counterlens.core.search.reliance_wording import whole_percents
from counterlens.core.segments.fills import FILLS
from counterlens.core.studies import reliance_wording, review_wording
from counterlens.core.studies.findings import Blank, Findings
from counterlens.core.studies.plan import TRUE_CLASS, StudyManifest
from counterlens.core.studies.recurring import Group
from counterlens.core.studies.rows import STATUSES, Class, Row

TARGETS = {
    TRUE_CLASS: "Why not the true class? (mistakes only)",
    "": "Why this class, and not any other?",
    RUNNER_UP: "Why not the runner-up?",
}
WAITING = "Waiting for results."
SHORTCUT = "A mark that has nothing to do with the subject is a shortcut that the model has learnt."
BY_CLASS = (
    "The answers that the searches gave, by what the model says. Size is the median. "
    "The map is darker where more of the evidence lies, and leaves weak answers out."
)
ANSWERS = {"firm": "a firm answer", "weak": "a weak one", "untested": "an untested one", "none": "none"}
NO_ANSWER = {
    "blank": ("No answer: an empty", "field gets the same"),
    "unmoved": ("No answer: the", "scores never moved"),
    "weak": ("No firm answer: it", "changes only weakly"),
    None: ("No answer found",),
}
"""By the finding, as lines of a caption."""


def question(manifest: StudyManifest) -> str:
    target = manifest.plan.search.target
    return f"Why not {manifest.classes[target]}?" if isinstance(target, int) else TARGETS[target or ""]


def headline(findings: Findings) -> str:
    figures = findings.overall
    text = f"The study has {count(figures.pictures, 'picture')}. "
    if figures.judged:
        text = f"The model is wrong about {figures.mistakes:,} of {count(figures.judged, 'picture')}. "
    if changed := review_wording.changes(findings):
        text = f"{text.removesuffix('. ')}, after {changed}. "
    if figures.area is None:
        kind = "firm answer" if findings.manifest.plan.search.seeks_firm else "answer"
        none = f"No {kind} was found for the {figures.searched:,} searched."
        return text + (none if figures.searched else "There was nothing to search for.")
    verb = "has" if figures.grades["firm"] == 1 else "have"
    tally = ([f"{figures.grades[each]:,} {f'{verb} ' * (each == 'firm')}{ANSWERS[each]}"] for each in _grades(findings))
    return (
        f"{text}Of the {figures.searched:,} searched, {''.join(listed(tally))}. "
        f"An answer typically removes {percent(figures.area)} of the image."
    )


def _grades(findings: Findings) -> list[str]:
    """Firm answers are always counted, and the others where there are any."""
    return [each for each in ANSWERS if each == "firm" or findings.overall.grades[each]]


def notes(findings: Findings, *, is_running: bool = False) -> list[Note]:
    return [*data_notes(findings, is_running=is_running), *evidence_notes(findings)]


def data_notes(findings: Findings, *, is_running: bool = False) -> list[Note]:
    """Those that bear on how often the model is right."""
    manifest = findings.manifest
    found = [Note(text, True) for text in manifest.notes]
    if not findings.is_finished and not is_running:
        found.append(Note(f"Unfinished: {len(findings.rows):,} of {manifest.pictures:,} pictures are done.", True))
    if bad := sum(row.status == "error" for row in findings.counted):
        found.append(Note(f"{count(bad, 'file')} could not be studied.", True))
    if not manifest.model.profile.confirmed:
        found.append(Note(UNCONFIRMED, True))
    return [*found, *review_wording.notes(findings)]


def evidence_notes(findings: Findings) -> list[Note]:
    found = []
    if kept := [path.name for name, path in findings.written.items() if path.name != name]:
        found.append(Note(f"Files that may be your own work stay as they are; see {' and '.join(kept)}.", True))
    if refusals := [row.attribute_error for row in findings.counted if row.attribute_error]:
        found.append(Note(f"No attribute table for {count(len(refusals), 'picture')}. {refusals[0]}", True))
    if unreal := sum(row.attributes.out_of_range for row in findings.counted if row.attributes):
        left_out = f"The attributes' means leave out {count(unreal, 'picture')} that the changes made unreal."
        found.append(Note(left_out, True))
    if findings.reliance:
        found += reliance_wording.notes(findings.reliance)
    commonest = [_blank_note(each, findings.overall.searched) for each in findings.blanks[:1]]
    return [*found, *_answer_notes(findings), *commonest]


def _answer_notes(findings: Findings) -> Iterator[Note]:
    grades, search = findings.overall.grades, findings.manifest.plan.search
    if unmoved := sum(row.finding == "unmoved" and not row.is_weighed for row in findings.counted):
        yield Note(f"The scores never moved for {count(unmoved, 'picture')}. Check the model's set-up.", True)
    if grades["weak"]:
        weak = "A weak answer holds only narrowly, or depends on the fill, which may itself have added evidence."
        yield Note(f"{weak} The recurring evidence leaves out {count(grades['weak'], 'such answer')}.", True)
    if grades["untested"]:
        untested = f"An earlier version found {count(grades['untested'], 'answer')} with no test of firmness"
        yield Note(f"{untested}, so the recurring evidence may show what the fill added. Run a new study.", True)
    fill = f"The fill throughout is {FILLS[search.shown_fill].title.lower()}, with the paper's criterion."
    yield Note(f"A firm answer {HOLDS_FIRMLY}." if search.seeks_firm else fill)


def _blank_note(blank: Blank, total: int) -> Note:
    low, high = blank.low, blank.high
    share = f", with the backgrounds of {blank.pictures:,} of the {total:,} pictures searched" * (
        blank.pictures < total
    )
    if blank.index is None:
        return Note(f"The model does not recognise an empty field as any class{share}.")
    scores = low.scale.prefix + (low.text if low.text == high.text else f"{low.text} to {high.text}")
    text = f"An empty field is {low.label} ({scores}) to this model{share}."
    if blank.unexplained:
        text += f" So taking things away could not explain {count(blank.unexplained, 'picture')} of that class."
    return Note(text + " A change to that class may only mean that little is left." * bool(blank.answers))


def recurring_remark(findings: Findings) -> str:
    if not findings.groups:
        return f"No three firm answers look alike{'' if findings.is_finished else ' so far'}."
    if any(group.mistakes for group in findings.groups):
        return f"Removed regions that look alike, ranked by the mistakes they explain. {SHORTCUT}"
    unexplained = "None of the mistakes is in a group. " if findings.overall.mistakes else ""
    return f"Removed regions that look alike. {unexplained}{SHORTCUT}"


def group_sentence(group: Group, manifest: StudyManifest) -> Sentence:
    size = count(len(group.rows), "picture")
    if group.mistakes:
        size = count(group.mistakes, "mistake") + ("" if group.mistakes == len(group.rows) else f" in {size}")
    elif all(row.truth for row in group.rows):
        size += ", none\N{NO-BREAK SPACE}wrong"
    said = Name(manifest.classes[group.predicted])
    if not group.name:
        return ["Evidence for ", said, f": {size}."]
    called = sum(bool(row.predicted and row.predicted.index == group.predicted) for row in group.rows)
    which = "it" if len(group.rows) == 1 else "them all" if called == len(group.rows) else f"{called:,} of them"
    return [Name(f"“{group.name}”"), f": {size}. The model calls {which} ", said, "."]


def group_remark(group: Group) -> str:
    if group.elsewhere is None:
        return ""
    share = percent(group.elsewhere) if group.elsewhere else "none"
    return f"Something like it is in {share} of the pictures that the model puts in other classes."


def class_header(findings: Findings) -> list[str]:
    return ["Model says", "Searched", *map(str.capitalize, _grades(findings)), "Size", "Where"]


def class_cells(findings: Findings, index: int) -> list[str]:
    """All of `class_header` but the map."""
    figures = findings.by_class[index]
    return [
        findings.manifest.classes[index],
        f"{figures.searched:,}",
        *(f"{figures.grades[each]:,}" if figures.searched else "–" for each in _grades(findings)),
        "–" if figures.area is None else percent(figures.area),
    ]


def caption(row: Row, manifest: StudyManifest) -> list[Note]:
    """At most four short lines under a picture: what the model says, whether that is right, and what changes it."""
    names = manifest.classes
    if row.predicted is None:
        return [Note(STATUSES[row.status])]
    said = row.predicted.named(names)
    lines = [Note(f"Says {said.label} ({said.text})" if said.is_raw else f"Says {score_caption(said)}")]
    if row.truth:
        lines.append(Note(f"but {_fault(row, names)}", True) if row.mistake else Note("and is right"))
    if not (row.found and row.counterfactual):
        return [*lines, *map(Note, NO_ANSWER[row.finding] if row.status == "not_found" else [STATUSES[row.status]])]
    outcome, is_weak = row.counterfactual.named(names), row.firm is False
    after = "no class" if is_unrecognised(outcome, manifest.model.profile.rule) else outcome.label
    return [
        *lines,
        Note(f"{'Weak evidence:' if is_weak else 'Evidence covers'} {percent(row.area)}.", is_weak),
        Note(f"Without it: {after}", is_weak),
    ]


def parts_caption(row: Row, manifest: StudyManifest) -> list[Note]:
    """Like `caption`, for a picture that shows its outlines: the largest shares stand in for the answer."""
    lines = caption(row, manifest)[: 1 + bool(row.truth)]
    if row.is_doubtful:
        return [*lines, Note("Doubtful outlines", True)]
    if not (row.reliance and row.is_weighed):
        return lines if row.error else [*lines, Note("Cannot be judged" if row.reliance else "No parts to compare")]
    parts = sorted(row.reliance.parts, key=lambda each: -(each.share or 0))
    texts = whole_percents([each.share or 0 for each in parts])
    return [
        *lines,
        *(Note(f"{each.name} {text}") for each, text in zip(parts[:2], texts, strict=False) if text != "0%"),
    ]


def _fault(row: Row, names: Sequence[str]) -> str:
    if row.missed:
        return f"misses {class_list(row.missed, names)}"
    return f"has no {class_list(row.spurious, names)}" if row.spurious else f"is {class_list(row.true_classes, names)}"


def class_list(classes: Sequence[Class], names: Sequence[str]) -> str:
    return "".join(listed([names[each.index]] for each in classes))


def true_text(row: Row, manifest: StudyManifest) -> str:
    return f"Truly {class_list(row.true_classes, manifest.classes)}" if row.truth and row.mistake else ""


def remark(row: Row, manifest: StudyManifest) -> Note | None:
    """One short line: the reviewer's word on the picture, or else that the model is wrong."""
    if badges := review_wording.badges(row):
        return Note(badges[0], row.verdict == "wrong")
    return Note(f"but {_fault(row, manifest.classes)}", True) if row.mistake else None
