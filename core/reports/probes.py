"""A study's probes in its report."""

from collections.abc import Iterator

from counterlens.core.probes import wording
from counterlens.core.probes.kinds import STAMP
from counterlens.core.probes.results import ProbeResult
from counterlens.core.probes.showing import Showcase, Shown
from counterlens.core.probes.storage import read_probes
from counterlens.core.reports.blocks import Block, Figure, Gallery, Heading, Paragraph, Table
from counterlens.core.reports.study_names import StudyNames
from counterlens.core.results.phrases import Name, Sentence, count
from counterlens.core.studies.findings import Findings

FIRST_PAGE_LETTERS = 560
COLUMNS, PAIRS = 4, 3


def first_page(findings: Findings) -> list[Block]:
    """Probes with a clear effect come first, and of those the marks."""
    results = [each for each in read_probes(findings).results if each.pictures]
    results.sort(key=lambda each: (not each.is_shown, each.record.kind != STAMP, -each.record.made))
    told: list[Sentence] = []
    for result in results:
        brief = _brief(result)
        if told and sum(len("".join(each)) for each in (*told, brief)) > FIRST_PAGE_LETTERS:
            break
        told.append(brief)
    if rest := results[len(told) :]:
        clear = sum(each.is_shown for each in rest)
        told[-1] = [
            *told[-1],
            f" See Probes for {count(len(rest), 'more experiment')}, {clear or 'none'} with a clear effect.",
        ]
    return list(map(Paragraph, told))


def section(findings: Findings, names: StudyNames) -> Iterator[Block]:
    probes = read_probes(findings)
    results = [each for each in probes.results if each.pictures]
    if results or probes.damaged:
        yield Heading("Probes")
        yield Paragraph([wording.REMARK], "faint", introduces=bool(results))
    for reason in probes.damaged.values():
        yield Paragraph([reason], "warning")
    rows = {row.file: row for row in findings.counted}

    def figure(shown: Shown, lead: str | None = None) -> Figure:
        name = [lead + names.name(rows[shown.file])] if lead is not None and shown.file in rows else []
        return Figure(shown.pixels, [shown.title, *shown.answers, *name])

    for result in results:
        yield Paragraph([Name(wording.title(result))], "lead", introduces=True)
        yield Paragraph(wording.sentence(result), introduces=True)
        for model, (header, *cells) in wording.tables(result).items():
            yield Table([model, *header[1:]], cells, numbers_from=1)
        notes = wording.notes(result, may_name_files=False)
        yield from (Paragraph([note.text], "warning") for note in notes if note.warning)
        yield Paragraph([" ".join(note.text for note in notes if not note.warning)], "faint")
        case = Showcase.of(result, PAIRS)
        pairs = [[figure(before, ""), figure(after)] for before, after in case.pairs]
        first = [figure(case.mark, "Lifted from ")] if case.mark else []
        if first := first + (pairs[0] + [figure(case.control)] if case.control else []):
            yield Gallery(first, COLUMNS)
        if pairs[1:]:
            yield Gallery([each for pair in pairs[1:] for each in pair], COLUMNS)


def _brief(result: ProbeResult) -> Sentence:
    covered = len(result.rows)
    partly = f" This covers {covered:,} of {count(result.expected, 'picture')}." * (covered < result.expected)
    return [*wording.sentence(result), partly]
