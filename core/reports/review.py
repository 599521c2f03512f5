"""What the reviewer did, and every mistake, in a study's report."""

from collections.abc import Iterator, Sequence
from typing import Any

from counterlens.core.reports import signoff, validation
from counterlens.core.reports.blocks import Block, Heading, Paragraph, Table
from counterlens.core.reports.study_names import StudyNames
from counterlens.core.results.phrases import Name, score_caption
from counterlens.core.studies import review_wording, wording
from counterlens.core.studies.findings import Findings
from counterlens.core.studies.jobs import class_data
from counterlens.core.studies.performance import validate
from counterlens.core.studies.rows import OUTDATED, Row, Selection
from counterlens.core.validation.criteria import Assessment


def changes(findings: Findings, names: StudyNames) -> Iterator[Block]:
    """Each correction and exclusion, and the figures without them."""
    classes = findings.manifest.classes
    pairs = [each for each in zip(findings.uncorrected, findings.rows, strict=True) if each[1].mark.changes_figures]
    if not pairs:
        return
    yield from (
        Heading("Corrections and exclusions"),
        Paragraph([review_wording.before_changes(findings)], "plain", True),
    )
    rows = [
        (names.path(now), _true(given, classes), _said(now, classes), _change(now, classes), now.mark.comment)
        for given, now in pairs
    ]
    yield _table(("Picture", "Given as", "Model says", "Change", "Comment"), rows)
    if (before := validate(findings.uncorrected, findings.manifest)).accuracy.total:
        yield Paragraph([Name("The figures before these changes")], introduces=True)
        yield validation.class_table(
            before, classes, [Assessment.of(each, before) for each in findings.signoff.criteria]
        )


def remarks(findings: Findings, names: StudyNames) -> Iterator[Block]:
    """The texts that the first page had no room for, and the pictures that the reviewer had a word on."""
    own, classes = findings.signoff, findings.manifest.classes
    texts = {"Findings": own.findings, "Conclusion": own.conclusion}
    texts = {title: text for title, text in texts.items() if signoff.shortened(text) != text}
    rows = [row for row in findings.counted if row.mark.comment or row.verdict in ("wrong", "unsure", OUTDATED)]
    rows = [row for row in rows if not row.mistake]
    if texts or rows:
        yield Heading("The review")
    for title, text in texts.items():
        yield from (Paragraph([Name(title)], introduces=True), Paragraph([text]))
    if rows:
        yield Paragraph(["Pictures with a doubt or a comment, other than the mistakes below."], "faint", True)
        yield _pictures(rows, names, classes)


def mistakes(findings: Findings, names: StudyNames) -> Iterator[Block]:
    if rows := Selection(mistake=True).of(findings.counted):
        yield Heading(f"Every mistake ({len(rows):,})")
        yield Paragraph(["Those that the model is surest of come first."], "faint", introduces=True)
        yield _pictures(rows, names, findings.manifest.classes)


def as_data(row: Row, given: Row, classes: Sequence[str]) -> dict[str, Any]:
    """What the review adds to a picture's line, and changes in it."""
    mark = row.mark
    data: dict[str, Any] = {
        "verdict": mark.verdict,
        "verdict_outdated": mark.verdict and row.verdict == OUTDATED,
        "comment": mark.comment,
        "corrected_from": None if mark.classes is None else _true(given, classes),
        "exclusion": mark.exclusion,
        "group_name": mark.group,
        "pinned": mark.pinned,
    }
    if mark.classes is not None and row.truth:
        data |= {"truth": class_data(row.truth.index, classes), "mistake": row.mistake}
        lists = {"findings": row.findings, "missed": row.missed, "spurious": row.spurious}
        if row.labels is not None:
            data |= {key: [class_data(each.index, classes) for each in found] for key, found in lists.items()}
    return data


def _pictures(rows: Sequence[Row], names: StudyNames, classes: Sequence[str]) -> Table:
    cells = [
        (
            names.path(row),
            _true(row, classes),
            _said(row, classes),
            row.mark.group,
            review_wording.verdict_text(row),
            row.mark.comment,
        )
        for row in rows
    ]
    return _table(("Picture", "True class", "Model says", "Group", "Verdict", "Comment"), cells)


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> Table:
    """Without its empty columns."""
    used = [at for at in range(len(header)) if any(row[at] for row in rows)]
    return Table([header[at] for at in used], [[row[at] for at in used] for row in rows])


def _true(row: Row, classes: Sequence[str]) -> str:
    return wording.class_list(row.true_classes, classes) if row.truth else "Not known"


def _said(row: Row, classes: Sequence[str]) -> str:
    if row.predicted is None:
        return "–"
    others = sorted(row.said - {row.predicted.index})
    return ", ".join([score_caption(row.predicted.named(classes)), *(classes[index] for index in others)])


def _change(row: Row, classes: Sequence[str]) -> str:
    corrected = [f"Corrected to {_true(row, classes)}"] * (row.mark.classes is not None)
    return ". ".join([*corrected, *[f"Excluded: {row.mark.exclusion}"] * bool(row.mark.exclusion)])
