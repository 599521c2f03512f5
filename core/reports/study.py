"""The report on a study. It shows a sample of the pictures, so that it stays small enough to send."""

import textwrap
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from operator import attrgetter

from counterlens.core.arrays import Pixels
from counterlens.core.attributes.settings import BORROWED
from counterlens.core.reports import common, probes, review, signoff, study_settings, validation, versus
from counterlens.core.reports.blocks import Block, Cell, Figure, Gallery, Heading, Paragraph, Report, Table
from counterlens.core.reports.study_names import StudyNames
from counterlens.core.results.phrases import Name, count
from counterlens.core.search.reliance_wording import MEANING
from counterlens.core.studies import attributes, reliance_wording, review_wording, thumbnails, wording
from counterlens.core.studies.close_ups import CloseUp, close_up
from counterlens.core.studies.findings import Findings
from counterlens.core.studies.rows import Row, Selection
from counterlens.core.tasks import check_cancelled

COLUMNS, MOST_GROUPS, MOST_CLASSES, MOST_GALLERIES, MOST_PROBLEMS = 6, 6, 30, 10, 30
MOST_MISTAKES, MOST_SHARES, MAP_SIDE = 8, 100, 112
LARGE_COLUMNS, LARGE_SIDE, LONGEST_CAPTION = 4, 360, 200
PAIRS = "The evidence is outlined. Beside it is the picture with that replaced."
CLASS_ROW = "#f4f5f7"


class StudyReport:
    def __init__(self, findings: Findings, names: StudyNames) -> None:
        self._findings, self._manifest, self._names = findings, findings.manifest, names
        by_class = findings.by_class
        self._shown: dict[str, bool | None] = {}
        self._classes = sorted(by_class, key=lambda index: (-by_class[index].mistakes, -by_class[index].pictures))

    def build(self) -> Report:
        findings, manifest, names = self._findings, self._manifest, self._names
        blocks = [
            signoff.first_page(findings, names),
            *validation.section(findings),
            *review.changes(findings, names),
            *versus.section(findings, names),
            *self._reliance(),
            *probes.section(findings, names),
            *self._pinned(),
            *self._groups(),
            *self._mistakes(),
            *self._by_class(),
            *self._attributes(),
            *self._galleries(),
            *review.remarks(findings, names),
            *review.mistakes(findings, names),
            *self._problems(),
            *common.scope(segments=True, attributes=bool(findings.shares)),
            *study_settings.section(findings),
        ]
        return Report(f"Report on the model {manifest.model.name}", common.byline(), blocks)

    def _reliance(self) -> Iterator[Block]:
        if not (reliance := self._findings.reliance):
            return
        classes, shown = self._manifest.classes, reliance.largest(MOST_CLASSES)
        yield from (Heading(reliance_wording.TITLE), Paragraph(reliance_wording.headline(reliance, classes), "lead"))
        if shown:
            lines = [line for each in shown for line in reliance_wording.chart(each, classes)]
            yield Paragraph([f"{reliance_wording.REMARK} {MEANING}"], "faint", introduces=True)
            yield Table([reliance_wording.HEADER[0], "", *reliance_wording.HEADER[1:]], [*map(_chart_row, lines)], 1)
            yield from _left_out(len(reliance.classes) - len(shown), "Further classes")
        for each in reliance.largest(MOST_GALLERIES):
            rows, first = each.judged or each.unjudged, each.parts[0].name
            yield Paragraph(reliance_wording.class_sentence(each, classes), introduces=True)
            yield self._outlined(_spread(rows, COLUMNS, partial(Row.share_of, part=first))[::-1])
        if doubtful := reliance.doubtful:
            sample = f"{min(COLUMNS, len(doubtful))} of {count(len(doubtful), 'picture')}"
            yield Paragraph([Name("Left out"), f": {sample} with doubtful outlines."], introduces=True)
            yield self._outlined(doubtful[:COLUMNS])

    def _pinned(self) -> Iterator[Block]:
        if rows := Selection(review="pinned").of(self._findings.rows):
            yield from (Heading("Examples chosen by the reviewer"), Paragraph([PAIRS], "faint", introduces=True))
            yield from self._close_ups(rows)

    def _mistakes(self) -> Iterator[Block]:
        if rows := [row for row in Selection(mistake=True).of(self._findings.counted) if row.file not in self._shown]:
            yield Heading("Further mistakes" if any(self._shown.values()) else "Mistakes")
            yield Paragraph([f"Those that the model is surest of come first. {PAIRS}"], "faint", introduces=True)
            yield from self._close_ups(rows[:MOST_MISTAKES])

    def _groups(self) -> Iterator[Block]:
        groups = [each for at, each in enumerate(self._findings.groups) if each.name or at < MOST_GROUPS]
        yield Heading("Recurring evidence")
        yield Paragraph([wording.recurring_remark(self._findings)], "faint", bool(groups))
        for number, group in enumerate(groups, start=1):
            sentence = wording.group_sentence(group, self._manifest)
            yield Paragraph([f"{number}. ", *sentence, " ", wording.group_remark(group)], introduces=True)
            rows = sorted(group.rows, key=lambda row: row.file in self._shown)
            yield self._evidence(rows[: LARGE_COLUMNS * (1 + bool(group.name))])

    def _by_class(self) -> Iterator[Block]:
        findings, searched = self._findings, [at for at in self._classes if self._findings.by_class[at].searched]
        shown = sorted(searched[:MOST_CLASSES])
        yield Heading("What the searches found")
        yield Paragraph(["The question: ", Name(wording.question(self._manifest)), "\n", wording.headline(findings)])
        yield from common.note_blocks(wording.evidence_notes(findings))
        if shown:
            yield from (Paragraph([wording.BY_CLASS], "faint", introduces=True), evidence_table(findings, shown))
            yield from _left_out(len(searched) - len(shown), "Further classes")

    def _attributes(self) -> Iterator[Block]:
        if rows := self._findings.shares:
            asked = self._findings.manifest.plan.attributes
            remark = attributes.REMARK + attributes.LESS_CONTROL * bool(asked and asked.attributes == BORROWED)
            yield from (Heading("Attributes"), Paragraph([remark], "faint", introduces=True))
            yield Table(attributes.HEADER, rows[:MOST_SHARES], 2)
            yield from _left_out(len(rows) - MOST_SHARES, "Further rows")

    def _galleries(self) -> Iterator[Block]:
        classes = [index for index in self._classes if self._findings.by_class[index].has_evidence]
        for index in classes[:MOST_GALLERIES]:
            rows = [row for row in Selection(predicted=index).of(self._findings.counted) if row.is_evidence]
            yield from self._answers(f"Evidence for {self._manifest.classes[index]}", rows)
        yield from _left_out(len(classes) - MOST_GALLERIES, "Further classes")
        if weak := Selection(status="weak").of(self._findings.counted):
            yield from self._answers("Weak answers", weak)
        if rows := Selection(status="none").of(self._findings.counted):
            yield Heading("No answer")
            yield Paragraph([f"{min(COLUMNS, len(rows))} of {count(len(rows), 'picture')}."], "faint", introduces=True)
            yield self._gallery(rows[:COLUMNS], "original")

    def _answers(self, title: str, rows: Sequence[Row]) -> Iterator[Block]:
        mistakes, right = [row for row in rows if row.mistake], [row for row in rows if not row.mistake]
        shown = _spread(mistakes, max(COLUMNS // 2, COLUMNS - len(right)))
        shown += _spread(right, COLUMNS - len(shown))
        remark = f"{len(shown)} of {count(len(rows), 'picture')}: what was removed highlighted, and below it replaced."
        yield from (Heading(title), Paragraph([remark], "faint", introduces=True))
        pairs = [(self._picture(row, "highlighted"), self._picture(row, "replaced"), row) for row in shown]
        figures = [Figure(thumbnails.stacked(top, bottom), self._caption(row)) for top, bottom, row in pairs]
        yield Gallery(figures, COLUMNS)

    def _problems(self) -> Iterator[Block]:
        if rows := [row for row in self._findings.rows if row.error]:
            yield Heading("Files that could not be studied")
            cells = [(self._names.path(row), self._names.error(row)) for row in rows[:MOST_PROBLEMS]]
            yield Table(("File", "Reason"), cells)
            yield from _left_out(len(rows) - MOST_PROBLEMS, "Further files")

    def _evidence(self, rows: Sequence[Row]) -> Gallery:
        return Gallery([Figure(self._close_up(row).outlined, self._caption(row)) for row in rows], LARGE_COLUMNS)

    def _close_ups(self, rows: Sequence[Row]) -> Iterator[Block]:
        """A picture with an answer shares its line with what the model saw without the evidence."""
        figures: list[Figure] = []
        for row in sorted(rows, key=lambda row: not row.found):
            shown, lines = self._close_up(row), [line.text for line in wording.caption(row, self._manifest)]
            said = 1 + bool(row.truth)
            own = [each for each in (*review_wording.badges(row), row.mark.comment) if each not in ("", "Pinned")]
            own = [textwrap.shorten(". ".join(own), LONGEST_CAPTION, placeholder=" …")] * bool(own)
            figures.append(
                Figure(
                    shown.outlined,
                    [", ".join(lines[:said]), *lines[said:] * (not row.found), self._names.name(row), *own],
                )
            )
            figures += [] if shown.replaced is None else [Figure(shown.replaced, [" ".join(lines[said:])])]
        yield Gallery(figures, LARGE_COLUMNS)

    def _close_up(self, row: Row) -> CloseUp:
        check_cancelled()
        self._shown[row.file] = row.mistake
        return close_up(self._findings, row, LARGE_SIDE)

    def _gallery(self, rows: Sequence[Row], view: str) -> Gallery:
        return Gallery([Figure(self._picture(row, view), self._caption(row)) for row in rows], COLUMNS)

    def _outlined(self, rows: Sequence[Row]) -> Gallery:
        def caption(row: Row) -> list[str]:
            return [*(line.text for line in wording.parts_caption(row, self._manifest)), self._names.name(row)]

        return Gallery([Figure(self._picture(row, thumbnails.OUTLINES), caption(row)) for row in rows], COLUMNS)

    def _picture(self, row: Row, view: str) -> Pixels:
        return thumbnails.read_view(self._findings.store.picture(row.file), view)

    def _caption(self, row: Row) -> list[str]:
        return [*(line.text for line in wording.caption(row, self._manifest)), self._names.name(row)]


def evidence_table(findings: Findings, classes: Sequence[int], map_side: int = MAP_SIDE) -> Table:
    rows: list[list[str | Cell]] = []
    for index in classes:
        figures, where = findings.by_class[index], f"Where the evidence for {findings.manifest.classes[index]} lies"
        shown = Cell(where, picture=thumbnails.heat_map(figures.coverage, map_side)) if figures.has_evidence else "–"
        rows.append([*wording.class_cells(findings, index), shown])
    return Table(wording.class_header(findings), rows, 1)


def _chart_row(line: reliance_wording.ChartLine) -> list[str | Cell]:
    shade = "" if line.part else CLASS_ROW
    name, *figures = (Cell(text, shade) for text in line.cells)
    return [name, Cell("", shade, bars=line.bars, interval=line.interval), *figures]


def _spread(rows: Sequence[Row], most: int, by: Callable[[Row], float] = attrgetter("area")) -> list[Row]:
    """By default, from small evidence to large."""
    return common.sample_of(sorted(rows, key=by), most)


def _left_out(number: int, what: str) -> Iterator[Block]:
    if number > 0:
        yield Paragraph([f"{what} in the study's full results: {number:,}."], "faint")
