"""The first page of a study's report: all that is needed to accept or reject the model, and to sign."""

from collections.abc import Iterator

from counterlens.core.reports import probes, versus
from counterlens.core.reports.blocks import Block, Cell, FirstPage, Heading, Paragraph, Signature, Table
from counterlens.core.reports.study_names import StudyNames
from counterlens.core.results.phrases import Name, count
from counterlens.core.studies import reliance_wording, review_wording, wording
from counterlens.core.studies.findings import Findings
from counterlens.core.validation import wording as figures
from counterlens.core.validation.criteria import WORST_FIRST

MOST_CLASSES, MOST_GROUPS, MOST_CRITERIA, LONGEST_TEXT, MOST_LINES = 8, 3, 8, 1200, 12
CLAIM = (
    "This report records measurements on these pictures, and a reviewer's judgement of them. It says nothing about "
    "other pictures, and claims conformity with no standard or regulation."
)
CONTINUED = "The whole text is under “The review”."


def first_page(findings: Findings, names: StudyNames) -> FirstPage:
    signoff = findings.signoff
    return FirstPage(
        [
            *_lead(findings),
            Table((), _facts(findings, names)),
            Heading("Criteria"),
            *criteria(findings, MOST_CRITERIA),
            Heading("Findings"),
            *_own_words(signoff.findings, "In the reviewer's words: "),
            *_findings(findings),
            Heading("Conclusion"),
            Paragraph(review_wording.decision(findings), "lead"),
            *[Paragraph([review_wording.DECISION_OUTDATED], "warning")] * findings.is_decision_outdated,
            *_own_words(signoff.conclusion),
            Signature([("Name", signoff.reviewer), ("Date", ""), ("Signature", "")]),
            Paragraph([CLAIM], "faint"),
        ]
    )


def summary(findings: Findings) -> list[Paragraph]:
    """What the page says of the measurements."""
    blocks = *_lead(findings), *[Paragraph([figures.NO_CRITERIA])] * (not findings.assessments), *_findings(findings)
    return [each for each in blocks if isinstance(each, Paragraph)]


def criteria(findings: Findings, most: int | None = None) -> Iterator[Block]:
    """If there are more than `most`, the worst."""
    classes, assessments = findings.manifest.classes, findings.assessments
    if not assessments:
        yield Paragraph([figures.NO_CRITERIA])
        return
    shown = sorted(assessments, key=lambda each: WORST_FIRST.index(each.outcome))[:most]
    rows: list[list[str | Cell]] = [
        [
            figures.criterion_text(each.criterion, classes),
            Cell(figures.OUTCOMES[each.outcome], bold=True, warning=each.outcome == "missed"),
            figures.assessment_text(each, classes),
        ]
        for each in shown
    ]
    rest = f" The other {len(assessments) - len(shown)} are with the figures." * (len(shown) < len(assessments))
    yield from (
        Table(("Criterion", "Outcome", "Figures, with 95% intervals"), rows),
        Paragraph([figures.RULE + rest], "faint"),
    )


def shortened(text: str) -> str:
    """As much of the reviewer's text as leaves the page legible."""
    start = "\n".join(text.splitlines()[:MOST_LINES])
    return start if len(start) <= LONGEST_TEXT else start[:LONGEST_TEXT].rsplit(" ", 1)[0]


def _own_words(text: str, lead: str = "") -> Iterator[Block]:
    if text:
        yield Paragraph([Name(lead), text if shortened(text) == text else f"{shortened(text)} … ({CONTINUED})"])


def _lead(findings: Findings) -> Iterator[Block]:
    """The outcome, and all that bears on the figures behind it."""
    yield Paragraph(review_wording.outcome(findings), "lead")
    notes = " ".join(note.text for note in wording.data_notes(findings))
    yield from (Paragraph([text], "warning") for text in (review_wording.before_changes(findings), notes) if text)


def _facts(findings: Findings, names: StudyNames) -> list[tuple[str, str]]:
    manifest, validation = findings.manifest, findings.performance.validation
    sizes = {manifest.classes[at]: each.pictures for at, each in validation.by_class.items() if each.pictures}
    data = count(len(findings.counted), "picture") + (
        "" if names.numbered else f" in the folder {manifest.plan.folder.name}"
    )
    if len(sizes) > MOST_CLASSES:
        data += f", of {len(sizes):,} classes"
    elif sizes:
        data += ": " + ", ".join(f"{name} {number:,}" for name, number in sizes.items())
    source = "a table" if manifest.plan.truth else "the names of the folders"
    data += f". The true classes come from {source}." if any(row.truth for row in findings.uncorrected) else "."
    return [
        ("Model", manifest.model.name),
        ("SHA-256", manifest.model.sha256),
        ("Data", f"{data} {figures.untested(validation, manifest.classes)}".strip()),
    ]


def _findings(findings: Findings) -> Iterator[Block]:
    manifest, signoff = findings.manifest, findings.signoff
    named = [each for each in findings.groups if each.name]
    for group in named[:MOST_GROUPS]:
        yield Paragraph([*wording.group_sentence(group, manifest), " ", wording.group_remark(group)])
    if (top := next((each for each in findings.groups if not each.name), None)) and top.mistakes:
        yield Paragraph(
            [
                "The evidence looks alike in ",
                Name(count(top.mistakes, "mistake")),
                " for ",
                Name(manifest.classes[top.predicted]),
                f". {wording.group_remark(top)} The reviewer has not said what it is.",
            ]
        )
    yield from (*probes.first_page(findings), *versus.first_page(findings))
    if findings.split:
        yield Paragraph(figures.split_sentence(signoff.split, findings.split))
    if findings.reliance:
        yield Paragraph(reliance_wording.headline(findings.reliance, manifest.classes))
    yield Paragraph([review_wording.tally(findings)])
