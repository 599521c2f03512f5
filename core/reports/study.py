"""The report on a study. It stays small enough to send, however large the study."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple
from functools import partial
from operator import attrgetter

from counterlens.core.arrays import Pixels
from counterlens.core.attributes.settings import BORROWED
from counterlens.core.presentation.colours import cell_colour
from counterlens.core.reports import common
from counterlens.core.reports.blocks import Block, Cell, Figure, Gallery, Heading, Paragraph, Report, Table
from counterlens.core.reports.study_names import StudyNames
from counterlens.core.results.phrases import Name, count
from counterlens.core.search.reliance_wording import MEANING
from counterlens.core.search.settings import SEARCHES
from counterlens.core.studies import attributes, reliance_wording, thumbnails, wording
from counterlens.core.studies.findings import Findings
from counterlens.core.studies.rows import Row, Selection

COLUMNS, MOST_GROUPS, MOST_CLASSES, MOST_GALLERIES, MOST_PROBLEMS = 6, 6, 30, 10, 30
MOST_MISTAKES, MOST_SHARES, MAP_SIDE = 12, 100, 112
CLASS_ROW = "#f4f5f7"


class StudyReport:
    def __init__(self, findings: Findings, names: StudyNames) -> None:
        self._findings, self._manifest, self._names = findings, findings.manifest, names
        by_class = findings.by_class
        self._classes = sorted(by_class, key=lambda index: (-by_class[index].mistakes, -by_class[index].pictures))

    def build(self) -> Report:
        findings, manifest = self._findings, self._manifest
        blocks = [
            Paragraph([wording.headline(findings)], "lead"),
            *common.note_blocks(wording.notes(findings)),
            *self._reliance(),
            *self._mistakes(),
            *self._groups(),
            *self._confusion(),
            *self._by_class(),
            *self._attributes(),
            *self._galleries(),
            *self._problems(),
            *common.scope(segments=True, attributes=bool(findings.shares)),
            *self._settings(),
        ]
        title = "Study" if self._names.numbered else f"Study of {manifest.plan.folder.name}"
        return Report(title, f"{wording.question(manifest)} · {common.byline(manifest.model)}", blocks)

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

    def _mistakes(self) -> Iterator[Block]:
        if rows := Selection(mistake=True).of(self._findings.rows):
            yield Heading("Mistakes")
            yield Paragraph(
                ["Those that the model is surest of come first, with the evidence highlighted."], "faint", True
            )
            yield self._gallery(rows[:MOST_MISTAKES], "highlighted")
            yield from _left_out(len(rows) - MOST_MISTAKES, "Further mistakes")

    def _groups(self) -> Iterator[Block]:
        groups = self._findings.groups[:MOST_GROUPS]
        yield Heading("Recurring evidence")
        yield Paragraph([wording.recurring_remark(self._findings)], "faint", bool(groups))
        for number, group in enumerate(groups, start=1):
            sentence = wording.group_sentence(group, self._manifest)
            yield Paragraph([f"{number}. ", *sentence, " ", wording.group_remark(group)], introduces=True)
            yield self._gallery(group.rows[:COLUMNS], "highlighted")

    def _confusion(self) -> Iterator[Block]:
        confusion, names = self._findings.confusion, self._manifest.classes

        def cell(truth: int, said: int) -> Cell:
            number = confusion.counts[truth, said]
            return (
                Cell(f"{number:,}", cell_colour(truth == said, confusion.strength(truth, said))) if number else Cell("")
            )

        if classes := confusion.classes:
            yield Heading("Which classes are confused")
            yield Paragraph([wording.confusion_remark(self._findings)], "faint", introduces=True)
            rows: list[list[str | Cell]] = [[names[true], *(cell(true, said) for said in classes)] for true in classes]
            yield Table(["True class", *(names[index] for index in classes)], rows, 1)

    def _by_class(self) -> Iterator[Block]:
        rows: list[list[str | Cell]] = []
        for index in sorted(self._classes[:MOST_CLASSES]):
            figures, name = self._findings.by_class[index], self._manifest.classes[index]
            where = Cell(f"Where the evidence for {name} lies", picture=thumbnails.heat_map(figures.coverage, MAP_SIDE))
            rows.append([*wording.class_cells(self._findings, index), where if figures.has_evidence else "–"])
        if rows:
            yield from (Heading("By class"), Paragraph([wording.BY_CLASS], "faint", introduces=True))
            yield Table(wording.class_header(self._findings), rows, 1)
            yield from _left_out(len(self._classes) - len(rows), "Further classes")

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
            rows = [row for row in Selection(predicted=index).of(self._findings.rows) if row.is_evidence]
            yield from self._answers(f"Evidence for {self._manifest.classes[index]}", rows)
        yield from _left_out(len(classes) - MOST_GALLERIES, "Further classes")
        if weak := Selection(status="weak").of(self._findings.rows):
            yield from self._answers("Weak answers", weak)
        if rows := Selection(status="none").of(self._findings.rows):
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

    def _settings(self) -> Iterator[Block]:
        manifest, plan = self._manifest, self._manifest.plan
        automatic, drawn = plan.segmentation, sum(bool(row.mask) for row in self._findings.rows)
        source = "From a table" if plan.truth else "From the names of the folders"
        parts = f"Searched {'whole' if plan.whole_parts else 'in pieces'}, SHA-256 {manifest.parts_sha256}"
        facts = [
            ("Question", wording.question(manifest)),
            ("True classes", source if self._findings.overall.judged else "Not known"),
            *common.model_facts(manifest.model),
            common.region_fact(plan.region),
            ("Automatic segments", f"{automatic.method}, detail {automatic.detail:g}, seed {automatic.seed}"),
            (
                "Drawn segments",
                "The same for all pictures" if plan.segments else f"For {count(drawn, 'picture')}" if drawn else "None",
            ),
            *([("Map's SHA-256", manifest.segments_sha256)] if manifest.segments_sha256 else []),
            *(
                [("Offset on the slide", ", ".join(f"{each:g}" for each in astuple(plan.offset)))]
                if plan.offset
                else []
            ),
            *([("Taught parts", parts)] if manifest.parts_sha256 else []),
            ("Locked by name", ", ".join(plan.locked) or "None"),
            *common.search_facts(plan.search, self._search(), self._background()),
            *(
                common.attribute_facts(
                    plan.attributes, manifest.pack_sha256, manifest.classes, manifest.model.profile.size
                )
                if plan.attributes
                else []
            ),
            ("Counterlens", manifest.app_version),
        ]
        yield from (Heading("Settings"), Table((), facts))

    def _search(self) -> str:
        whole = sum(row.all_listed or row.exhausted for row in self._findings.rows)
        if whole and whole == self._findings.overall.searched:
            return common.EVERY_SET
        search = SEARCHES[self._manifest.plan.search.search or "fast"]
        return f"{search}; {common.EVERY_SET.lower()} for {count(whole, 'picture')}" if whole else search

    def _background(self) -> str:
        if chosen := self._manifest.plan.search.background:
            return f"{common.hex_colour(chosen)}, chosen"
        return "Found in each picture" if self._findings.blanks else ""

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


def _chart_row(line: reliance_wording.ChartLine) -> list[str | Cell]:
    shade = "" if line.part else CLASS_ROW
    name, *figures = (Cell(text, shade) for text in line.cells)
    return [name, Cell("", shade, bars=line.bars, interval=line.interval), *figures]


def _spread(rows: Sequence[Row], most: int, by: Callable[[Row], float] = attrgetter("area")) -> list[Row]:
    """From one end to the other, by default of the EdC's size, so that the sample does not flatter."""
    ordered, number = sorted(rows, key=by), min(most, len(rows))
    return [ordered[(2 * at + 1) * len(rows) // (2 * number)] for at in range(number)]


def _left_out(number: int, what: str) -> Iterator[Block]:
    if number > 0:
        yield Paragraph([f"{what} in the study's full results: {number:,}."], "faint")
