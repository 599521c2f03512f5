"""A study's report on how its model compares with an earlier one."""

from collections.abc import Iterator, Sequence

from counterlens.core.errors import InputError
from counterlens.core.reports import common
from counterlens.core.reports.blocks import Block, Figure, Gallery, Heading, Paragraph, Table
from counterlens.core.reports.study_names import StudyNames
from counterlens.core.results.phrases import Name, count
from counterlens.core.studies.close_ups import close_up
from counterlens.core.studies.findings import Findings
from counterlens.core.studies.wording import class_list
from counterlens.core.versus import wording
from counterlens.core.versus.comparison import Versus, compare_studies
from counterlens.core.versus.pairs import Pair

SHOWN = {"newly_wrong": 4, "fixed": 2, "wrong_in_both": 2, "differing": 2}
"""How many pictures of each list stand side by side, two pairs to a row."""
SIDE = 480


def first_page(findings: Findings) -> list[Block]:
    if not findings.baseline:
        return [Paragraph([wording.GONE], "warning")] if findings.signoff.compared_with else []
    try:
        versus = compare_studies(findings.baseline, findings)
    except InputError as error:
        return [_refusal(findings.baseline, findings, error)]
    left_out = sum(versus.left_out.values()) if versus.judged else 0
    rest = f" {count(left_out, 'further picture')} had to be left out." * bool(left_out)
    paragraphs = [*wording.headline(versus), rest, f" {wording.corrections(versus)}".rstrip()], wording.verdict(versus)
    return [Paragraph(each) for each in paragraphs if each]


def section(findings: Findings, names: StudyNames) -> Iterator[Block]:
    if not findings.baseline:
        return
    yield Heading(wording.TITLE)
    try:
        versus = compare_studies(findings.baseline, findings)
    except InputError as error:
        yield _refusal(findings.baseline, findings, error)
        return
    yield Paragraph(wording.headline(versus), "lead")
    if verdict := wording.verdict(versus):
        yield Paragraph(verdict)
    yield from common.note_blocks(wording.notes(versus))
    facts = common.model_facts(versus.earlier.manifest.model)
    yield Table((), [("Compared with", facts[0][1]), *facts[1:]])
    if versus.judged:
        header, *rows = wording.sensitivity_rows(versus)
        yield Paragraph([f"{wording.SENSITIVITY} Changes are in percentage points."], "faint", introduces=True)
        yield Table(header, rows, 1)
    if versus.reliance:
        header, *rows = wording.reliance_rows(versus)
        if sentence := wording.reliance_sentence(versus):
            yield Paragraph(sentence, introduces=True)
        yield from (Paragraph([wording.RELIANCE], "faint", introduces=True), Table(header, rows, 2))
    yield from _other_review(versus, names)
    for key in wording.LISTS:
        if pairs := getattr(versus, key):
            yield from _pictures(versus, key, pairs, names)


def _other_review(versus: Versus, names: StudyNames) -> Iterator[Block]:
    """What the other study's reviewer changed. This study's own changes have a section of their own."""
    classes, own = versus.later.manifest.classes, {row.content or row.file: row for row in versus.later.counted}
    changes = [(p.later.row, f"Corrected to {wording.truth_text(p, versus)}") for p in versus.corrected_elsewhere]
    for other in versus.earlier.rows:
        if other.mark.exclusion and (row := own.get(other.content or other.file)):
            changes.append((row, f"Excluded: {other.mark.exclusion}"))
    rows = [
        (names.path(row), class_list(row.true_classes, classes) if row.truth else "–", text) for row, text in changes
    ]
    if rows:
        yield Table(("Changed in the other study", "Given as", "Change"), rows)


def _refusal(earlier: Findings, later: Findings, error: InputError) -> Block:
    old, new = wording.model_names(earlier, later)
    return Paragraph([new, " could not be compared with ", old, f". {error}"], "warning")


def _pictures(versus: Versus, key: str, pairs: Sequence[Pair], names: StudyNames) -> Iterator[Block]:
    """The sample is spread over the list, so that it neither flatters nor shows one class alone."""
    shown, models = common.sample_of(pairs, SHOWN[key]), wording.model_names(versus.earlier, versus.later)
    figures = []
    for pair in shown:
        for model, findings, answer in zip(models, (versus.earlier, versus.later), pair.answers, strict=True):
            lines = [model, *(each.text for each in wording.caption(pair, answer, versus)), names.name(pair.later.row)]
            figures.append(Figure(close_up(findings, answer.row, SIDE).outlined, lines))
    sample = (
        f": {len(shown)} of {count(len(pairs), 'picture')}, each with the evidence of one model and then of the other."
    )
    yield from (Paragraph([Name(wording.LISTS[key]), sample], introduces=True), Gallery(figures, 4))
    if key in ("newly_wrong", "fixed") or not versus.judged:
        rows = [
            [names.path(pair.later.row), wording.truth_text(pair, versus)]
            + [wording.said_text(answer, versus) for answer in pair.answers]
            for pair in pairs
        ]
        yield Table([f"{wording.LISTS[key]}: every picture", "True class", *models], rows)
