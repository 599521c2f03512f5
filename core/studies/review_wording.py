"""A study's review and figures in plain words."""

from collections import Counter
from collections.abc import Iterator

from counterlens.core.presentation.plots import Plot
from counterlens.core.results.phrases import Name, Note, Sentence, count, listed
from counterlens.core.studies.findings import Findings
from counterlens.core.studies.marks import DECISIONS, VERDICTS
from counterlens.core.studies.performance import validate
from counterlens.core.studies.rows import OUTDATED, Row
from counterlens.core.validation import wording as figures
from counterlens.core.validation.criteria import Assessment

QUESTION = "Did the model decide for the right reason?"
CHANGED = "The result has changed since this verdict"
NO_DECISION = "No decision has been recorded."
DECISION_OUTDATED = "The figures or criteria have changed since this decision was taken."
TALLY = {"right": "for the right reason", "wrong": "for the wrong reason", "unsure": "unsure"}


def verdict_text(row: Row) -> str:
    title = VERDICTS[row.mark.verdict] if row.mark.verdict else ""
    return f"{title} (out of date)" if row.verdict == OUTDATED else title


def badges(row: Row) -> list[str]:
    """The marks that a picture bears, in a word or two each."""
    mark = row.mark
    found = ["Excluded" * bool(mark.exclusion), verdict_text(row), "Corrected" * (mark.classes is not None)]
    return [each for each in (*found, "Pinned" * mark.pinned) if each]


def tally(findings: Findings) -> str:
    verdicts = Counter(row.verdict for row in findings.counted if row.mark.verdict)
    outdated = verdicts.pop(OUTDATED, 0)
    stale = (
        f" {count(outdated, 'verdict')} on results that have since changed {'is' if outdated == 1 else 'are'} left out."
    )
    if not verdicts:
        return "The reviewer has not judged single pictures." + stale * bool(outdated)
    parts = [[f"{verdicts[key]:,} {TALLY[key]}"] for key in VERDICTS if verdicts[key]]
    judged = f"{verdicts.total():,} of {count(len(findings.counted), 'picture')}"
    return f"The reviewer judged the model's answers for {judged}: {''.join(listed(parts))}." + stale * bool(outdated)


def outcome(findings: Findings) -> Sentence:
    misses = figures.split_misses(findings.signoff.split, findings.split, findings.assessments)
    lead = [*figures.criteria_headline(findings.assessments, findings.manifest.classes), *misses, " "]
    return [*lead * bool(findings.assessments), figures.accuracy(findings.performance.validation)]


def changes(findings: Findings) -> str:
    """Such as "2 corrections and 1 exclusion". Empty if there is none."""
    corrected = sum(row.mark.classes is not None for row in findings.counted)
    numbers = {"correction": corrected, "exclusion": len(findings.rows) - len(findings.counted)}
    return " and ".join(count(number, what) for what, number in numbers.items() if number)


def before_changes(findings: Findings) -> str:
    """What the review did to the figures, and to the criteria where that differs."""
    if not (changed := changes(findings)):
        return ""
    before = validate(findings.uncorrected, findings.manifest)
    if not (rate := before.accuracy).total:
        return f"The figures follow {changed} by the reviewer. Before them, no true class was known."
    text = f"The figures follow {changed} by the reviewer. Before, the model was right about {rate.hits:,} of "
    text += f"{rate.total:,}, or {rate.text}."
    for each in findings.assessments:
        if (outcome := Assessment.of(each.criterion, before).outcome) != each.outcome:
            text += f" “{figures.criterion_text(each.criterion, findings.manifest.classes)}” was {outcome}."
    return text


def decision(findings: Findings) -> Sentence:
    signoff = findings.signoff
    return [Name(f"{DECISIONS[signoff.decision]}.")] if signoff.decision else [NO_DECISION]


def notes(findings: Findings) -> Iterator[Note]:
    if findings.lapsed:
        yield Note(f"Corrections and exclusions that lapsed, as the picture was replaced: {findings.lapsed:,}.", True)
    if findings.damaged_actions:
        yield Note(f"Actions of the review that could not be read back: {findings.damaged_actions:,}.", True)
    if findings.signoff.compared_with and not findings.baseline:
        yield Note("The study that this one was compared with is no longer there.", True)


def plots(findings: Findings) -> list[Plot]:
    performance, names, rule = findings.performance, findings.manifest.classes, findings.manifest.model.profile.rule
    found = [figures.calibration_plot(performance.calibration, rule)] if performance.calibration else []
    curves = performance.curves.items()
    return found + [figures.curve_plot(curve, index, performance.validation, names, rule) for index, curve in curves]
