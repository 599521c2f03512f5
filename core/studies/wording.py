"""A study in plain words. The window, the command line and the reports all say the same."""

from collections import Counter

from counterlens.core.models.classifier import RUNNER_UP
from counterlens.core.models.scales import PERCENT, RAW, percent
from counterlens.core.results.phrases import UNCONFIRMED, Name, Note, Sentence, count
from counterlens.core.segments.fills import FILLS
from counterlens.core.studies.findings import Figures, Findings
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
CONFUSION = "Rows are the true classes, and columns what the model says."
NO_TRUTH = "No true classes are known. Name the folders after the classes, or give a table."
BY_CLASS = "By what the model says. Size and time are medians. The map is darker where more of the evidence lies."
CLASS_HEADER = ("Class", "Pictures", "Wrong", "Found", "Size", "Time", "Where")


def question(manifest: StudyManifest) -> str:
    target = manifest.plan.search.target
    return f"Why not {manifest.classes[target]}?" if isinstance(target, int) else TARGETS[target or ""]


def headline(findings: Findings) -> str:
    figures = findings.overall
    text = f"The study has {count(figures.pictures, 'picture')}. "
    if figures.judged:
        text = f"The model is wrong about {figures.mistakes:,} of {count(figures.judged, 'picture')}. "
    if figures.area is None:
        return text + ("No counterfactual was found." if figures.searched else "There was nothing to search for.")
    return text + (
        f"A counterfactual was found for {figures.found:,} of the {figures.searched:,} searched, "
        f"typically by removing {percent(figures.area)} of the image."
    )


def notes(findings: Findings, *, is_running: bool = False) -> list[Note]:
    manifest, statuses = findings.manifest, Counter(row.status for row in findings.rows)
    found = [Note(text, True) for text in manifest.notes]
    if not findings.is_finished and not is_running:
        found.append(Note(f"Unfinished: {len(findings.rows):,} of {manifest.pictures:,} pictures are done.", True))
    if statuses["error"]:
        found.append(Note(f"{count(statuses['error'], 'file')} could not be studied.", True))
    if refusals := [row.attribute_error for row in findings.rows if row.attribute_error]:
        found.append(Note(f"No attribute table for {count(len(refusals), 'picture')}. {refusals[0]}", True))
    if unreal := sum(row.attributes.out_of_range for row in findings.rows if row.attributes):
        left_out = f"The attributes' means leave out {count(unreal, 'picture')} that the changes made unreal."
        found.append(Note(left_out, True))
    if not manifest.model.profile.confirmed:
        found.append(Note(UNCONFIRMED, True))
    if manifest.fill:
        found.append(Note(f"The fill throughout is {FILLS[manifest.fill].title.lower()}."))
    return found


def recurring_remark(findings: Findings) -> str:
    if not findings.groups:
        return f"No three removed regions look alike{'' if findings.is_finished else ' so far'}."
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
    return ["Evidence for ", Name(manifest.classes[group.predicted]), f": {size}."]


def group_remark(group: Group) -> str:
    if group.elsewhere is None:
        return ""
    return f"This look shows in {percent(group.elsewhere)} of the pictures that the model puts in other classes."


def class_cells(name: str, figures: Figures) -> list[str]:
    """All of `CLASS_HEADER` but the map."""
    return [
        name,
        f"{figures.pictures:,}",
        f"{figures.mistakes:,}" if figures.judged else "–",
        f"{percent(figures.found / figures.searched)} of {figures.searched:,}" if figures.searched else "–",
        "–" if figures.area is None else percent(figures.area),
        "–" if figures.seconds is None else f"{figures.seconds:.2f} s",
    ]


def confusion_remark(findings: Findings) -> str:
    confusion = findings.confusion
    if not confusion.classes:
        return NO_TRUTH if findings.rows else WAITING
    return CONFUSION + ("" if confusion.is_complete else f" These are the {len(confusion.classes)} most confused.")


def caption(row: Row, manifest: StudyManifest) -> list[Note]:
    """At most four short lines under a picture: what the model says, whether that is right, and what changes it."""
    names = manifest.classes
    if row.predicted is None:
        return [Note(STATUSES[row.status])]
    lines = [Note(f"Says {names[row.predicted.index]} {_score(row.predicted)}")]
    if row.truth:
        lines.append(Note(f"but is {names[row.truth.index]}", True) if row.mistake else Note("and is right"))
    if row.found and row.counterfactual:
        return [*lines, Note(f"Without {percent(row.area)} of it:"), Note(names[row.counterfactual.index])]
    return [*lines, Note("No evidence found" if row.status == "not_found" else STATUSES[row.status])]


def _score(said: Class) -> str:
    if said.score is None:
        return PERCENT.level(said.probability or 0, said.threshold)
    return f"({RAW.level(said.score, said.threshold)})"


def verdict(row: Row, manifest: StudyManifest) -> str:
    return f"Truly {manifest.classes[row.truth.index]}" if row.truth and row.mistake else ""
