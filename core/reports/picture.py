"""The report on one picture."""

from collections.abc import Iterator, Sequence
from importlib.metadata import version
from pathlib import Path

import cv2
import numpy as np

from counterlens.core.arrays import Pixels
from counterlens.core.attributes.borrowing.examples import DONORS
from counterlens.core.attributes.explanation import AttributeExplanation
from counterlens.core.attributes.result import AttributeResult
from counterlens.core.errors import InputError
from counterlens.core.models.classifier import NO_LABEL
from counterlens.core.models.scales import PERCENT, percent
from counterlens.core.presentation.colours import bar_colour
from counterlens.core.presentation.marking import picture_of
from counterlens.core.presentation.seals import check_replaceable
from counterlens.core.reports import common
from counterlens.core.reports.blocks import Block, Cell, Figure, Gallery, Heading, Paragraph, Report, Table
from counterlens.core.results.phrases import Name
from counterlens.core.results.result import Result, ShareTable, Still
from counterlens.core.search import reliance_wording, wording
from counterlens.core.search.explanation import Explanation
from counterlens.core.search.reliance import Reliance
from counterlens.core.search.result import SegmentResult
from counterlens.core.search.settings import SEARCHES
from counterlens.core.search.wording import with_short_names
from counterlens.core.shapley.values import ShapleyValues
from counterlens.core.tasks import Progress, Task

FIGURE_SIDE, FEWEST_COLUMNS, MOST_ANSWERS = 512, 3, 20


def check_report_path(path: Path) -> None:
    """Raise `InputError` now, and not after the work, if a report cannot or must not be written there."""
    common.check_format(path)
    check_replaceable(path)


def write_picture_report(
    path: str | Path,
    name: str,
    explanation: Explanation | None,
    shares: ShapleyValues | None = None,
    tables: Sequence[AttributeExplanation] = (),
    *,
    overwrite: bool = False,
) -> Task[None]:
    """An EdC, attribute tables or both, as HTML or PDF by the suffix of `path`. `name` is what to call the picture.

    Raises `InputError` for another suffix, if there is nothing to report and, without `overwrite`, for a file at
    `path` that is not an unchanged report.
    """
    yield Progress("Writing the report")
    if not overwrite:
        check_report_path(Path(path))
    if not explanation and not tables:
        raise InputError("A report needs an explanation or an attribute table.")
    model = (explanation or tables[0]).model
    facts = [*common.model_facts(model), *(_search_facts(explanation) if explanation else ())]
    for table in tables:
        sha256 = table.borrowing.examples_sha256 if table.borrowing else table.pack_sha256
        facts += common.attribute_facts(table.settings, sha256, (*model.labels.names, NO_LABEL), model.profile.size)
    blocks = [
        *(_evidence(with_short_names(explanation), shares) if explanation else ()),
        *(block for table in tables for block in _attributes(AttributeResult(table))),
        *common.scope(segments=explanation is not None, attributes=bool(tables)),
        Heading("Settings"),
        Table((), [*facts, ("Counterlens", version("counterlens"))]),
    ]
    common.write_report(Report(f"Explanation of {name}", f"Model {model.name} · {common.byline()}", blocks), Path(path))


def _lead(result: Result) -> Iterator[Block]:
    """What every kind of result starts with."""
    yield Paragraph(result.sentence, "lead", introduces=True)
    stills = result.stills
    yield Gallery([_figure(still) for still in stills], max(len(stills), FEWEST_COLUMNS), introduces=True)
    for still in stills:
        if still.weights is not None:
            yield Paragraph([Name(still.captions[0]), f". {still.remark}"], "faint", introduces=True)
    yield from common.note_blocks(result.notes, introduces=True)


def _figure(still: Still) -> Figure:
    """It is enlarged first, so that the outline of the evidence is smooth."""
    evidence = None if still.evidence is None else _enlarged(still.evidence * np.uint8(255)) > 127
    weights = None if still.weights is None else _enlarged(np.rint(255 * still.weights).astype(np.uint8)) / 255
    return Figure(picture_of(Still(_enlarged(still.picture), (), evidence, weights=weights)), still.captions)


def _attributes(result: AttributeResult) -> Iterator[Block]:
    yield from (Heading("Attributes"), *_lead(result), Paragraph([Name(result.table.title)], introduces=True))
    yield _with_bars(result.table)
    if stills := result.donor_stills:
        yield Paragraph(
            [Name("The donors, and those of the control"), ", each with the class that it leads to"], introduces=True
        )
        yield Gallery([_figure(still) for still in stills], DONORS)


def _reliance(reliance: Reliance) -> Iterator[Block]:
    table = reliance_wording.table(reliance)
    yield from (Heading(table.title), Paragraph(reliance_wording.sentence(reliance), introduces=True))
    yield from common.note_blocks(reliance_wording.notes(reliance)[1:], introduces=True)
    yield from (_with_bars(table), Paragraph([reliance_wording.MEANING], "faint"))


def _with_bars(table: ShareTable) -> Table:
    at = table.values + 1
    rows: list[list[str | Cell]] = [
        [*row.cells[:at], Cell("", bars=[(*row.bar, bar_colour(row))] if row.bar else ()), *row.cells[at:]]
        for row in table.rows
    ]
    return Table([*table.header[:at], table.bar_title, *table.header[at:]], rows, 1)


def _evidence(explanation: Explanation, shares: ShapleyValues | None) -> Iterator[Block]:
    yield from _lead(result := SegmentResult(explanation, shares))
    if result.reliance:
        yield from _reliance(result.reliance)
    if explanation.segments:
        title = "The segments, in the order of removal" if explanation.found else "The closest try, which is no answer"
        yield from (Heading(title), *_segments(explanation, shares))
    if len(explanation.alternatives) > 1:
        yield Heading("All answers" if explanation.all_listed else "Some answers")
        for each in explanation.alternatives[:MOST_ANSWERS]:
            yield Paragraph([wording.alternative_line(explanation, each)])
        if (more := len(explanation.alternatives) - MOST_ANSWERS) > 0:
            yield Paragraph([f"And {more:,} more."], "faint")


def _segments(explanation: Explanation, shares: ShapleyValues | None) -> Iterator[Block]:
    scale, traces = explanation.predicted.scale, explanation.traces
    result = SegmentResult(explanation, shares)

    def scores(step: int) -> list[str]:
        return [trace.at(step).text for trace in traces]

    rows = [["Original", "", *scores(0), *([""] if shares else [])]]
    for step, row in enumerate(result.contributions(), start=1):
        share = [scale.change(row["value"], row["standard_error"])] if shares else []
        role = f" ({said})" if (said := result.role(row["segment"])) else ""
        rows.append([f"Without {row['name']}{role}", percent(row["area"]), *scores(step), *share])
    yield Table(["Step", "Area", *(trace.label for trace in traces), *([scale.unit] if shares else [])], rows, 1)
    remark = "Each row has the scores once that segment and those above it are gone."
    if shares:
        unit = ", in percentage points" if scale is PERCENT else ""
        change = scale.change_title(explanation.shared_trace.label).replace("Change", "change", 1)
        remark += f" The last column is the segment's share of the {change}{unit} (its Shapley value)."
    yield Paragraph([remark], "faint")


def _search_facts(explanation: Explanation) -> list[common.Fact]:
    scene, settings, target = explanation.scene, explanation.settings, explanation.target
    return [
        ("Question", f"Why not {target.label}?" if target else f"Why {explanation.predicted.label}?"),
        common.region_fact(scene.crop),
        ("Segments", f"{len(scene.segments)}: {scene.origin}"),
        ("Locked", ", ".join(map(scene.name, sorted(scene.locked))) or "None"),
        ("Searched", "All unlocked segments" if settings.only is None else ", ".join(map(scene.name, settings.only))),
        *common.search_facts(explanation.question, _search(explanation), _background(explanation)),
        ("Effort", wording.effort(explanation)),
    ]


def _search(explanation: Explanation) -> str:
    settings = explanation.settings
    if explanation.all_listed or explanation.exhausted:
        return common.EVERY_SET
    if settings.tries_every_set(len(explanation.scene.free(settings.only))):
        return "Set by set, but it ended before the last"
    return SEARCHES[settings.search or "fast"]


def _background(explanation: Explanation) -> str:
    source = "chosen" if explanation.settings.background else "found in the picture"
    return f"{common.hex_colour(explanation.background)}, {source}" if explanation.background else ""


def _enlarged(pixels: Pixels) -> Pixels:
    scale = FIGURE_SIDE / max(pixels.shape[:2])
    size = [max(round(side * scale), 1) for side in pixels.shape[1::-1]]
    return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_LINEAR if scale > 1 else cv2.INTER_AREA))
