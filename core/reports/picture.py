"""The report on one picture."""

from collections.abc import Iterator, Sequence
from importlib.metadata import version
from pathlib import Path

import cv2
import numpy as np

from counterlens.core.arrays import Pixels
from counterlens.core.attributes import wording as attribute_wording
from counterlens.core.attributes.explanation import AttributeExplanation
from counterlens.core.attributes.sheets import contribution_sheet, waterfall
from counterlens.core.documents import wording
from counterlens.core.documents.animation import side_by_side
from counterlens.core.documents.export import contribution_rows
from counterlens.core.documents.marking import highlighted
from counterlens.core.documents.short_names import with_short_names
from counterlens.core.documents.wording import Name
from counterlens.core.errors import InputError
from counterlens.core.models.classifier import NO_LABEL, Prediction
from counterlens.core.models.describing import class_score
from counterlens.core.reports import common
from counterlens.core.reports.blocks import Block, Cell, Figure, Gallery, Heading, Paragraph, Report, Table
from counterlens.core.search.explanation import Explanation
from counterlens.core.shapley.values import ShapleyValues
from counterlens.core.tasks import Progress, Task

FIGURE_SIDE, MOST_ANSWERS = 512, 20


def write_picture_report(
    path: str | Path,
    name: str,
    explanation: Explanation | None,
    shares: ShapleyValues | None = None,
    tables: Sequence[AttributeExplanation] = (),
) -> Task[None]:
    """An EdC, attribute tables or both, as HTML or PDF by the suffix of `path`. `name` is what to call the picture."""
    yield Progress("Writing the report")
    if not explanation and not tables:
        raise InputError("A report needs an explanation or an attribute table.")
    model = (explanation or tables[0]).model
    facts = [*common.model_facts(model), *(_search_facts(explanation) if explanation else ())]
    for table in tables:
        facts += common.attribute_facts(table.settings, table.pack_sha256, (*model.labels.names, NO_LABEL))
    blocks = [
        *(_evidence(with_short_names(explanation), shares) if explanation else ()),
        *(block for table in tables for block in _attributes(table)),
        *common.scope(segments=explanation is not None, attributes=bool(tables)),
        Heading("Settings"),
        Table((), [*facts, ("Counterlens", version("counterlens"))]),
    ]
    common.write_report(Report(f"Explanation of {name}", common.byline(model), blocks), Path(path))


def _attributes(table: AttributeExplanation) -> Iterator[Block]:
    yield from (Heading("Attributes"), Paragraph(attribute_wording.sentence(table), "lead", introduces=True))
    after = attribute_wording.after_caption(table.outcome, table.class_changed)
    ends = ((table.pictures[0], "Original", table.predicted), (table.outcome.picture, after, table.outcome.prediction))
    yield Gallery([Figure(_enlarged(each), [title, _said(said)]) for each, title, said in ends], 3, introduces=True)
    yield from common.note_blocks(attribute_wording.notes(table), introduces=True)
    yield Paragraph([Name(attribute_wording.table_title(table))], introduces=True)
    header, *rows = contribution_sheet(table)
    barred: list[list[str | Cell]] = [
        [*row[:2], Cell("", bar=bar), *row[2:]] for row, bar in zip(rows, waterfall(table), strict=True)
    ]
    yield Table([*header[:2], attribute_wording.course(table), *header[2:]], barred, 1)


def _said(prediction: Prediction) -> str:
    return f"{prediction.label} ({'score ' * prediction.is_raw}{class_score(prediction)})"


def _evidence(explanation: Explanation, shares: ShapleyValues | None) -> Iterator[Block]:
    yield Paragraph(wording.sentence(explanation), "lead")
    (original, first), (_, second), (changed, third) = side_by_side(explanation)
    region = _enlarged(explanation.scene.mask(explanation.segments) * np.uint8(255)) > 127
    said = [_said(each) for each in (explanation.predicted, explanation.outcome)]
    figures = [
        Figure(_enlarged(original), [first, said[0]]),
        Figure(highlighted(_enlarged(original), region), [second, wording.area(explanation)]),
        Figure(_enlarged(changed), [third, said[1]]),
    ]
    yield Gallery(figures, 3)
    yield from common.note_blocks(wording.notes(explanation))
    if explanation.segments:
        yield from (Heading("The segments, in the order of removal"), *_segments(explanation, shares))
    if len(explanation.alternatives) > 1:
        yield Heading("All answers" if explanation.all_listed else "Some answers")
        for each in explanation.alternatives[:MOST_ANSWERS]:
            yield Paragraph([wording.alternative_line(explanation.scene, each)])
        if (more := len(explanation.alternatives) - MOST_ANSWERS) > 0:
            yield Paragraph([f"And {more:,} more."], "faint")


def _segments(explanation: Explanation, shares: ShapleyValues | None) -> Iterator[Block]:
    is_raw, traces = explanation.predicted.is_raw, explanation.traces

    def scores(step: int) -> list[str]:
        return [class_score(trace.at(step)) for trace in traces]

    rows = [["Original", "", *scores(0), *([""] if shares else [])]]
    for step, row in enumerate(contribution_rows(explanation, shares), start=1):
        share = [wording.points(row["value"], row["standard_error"], is_raw=is_raw)] if shares else []
        rows.append([f"Without {row['name']}", wording.percent(row["area"]), *scores(step), *share])
    title = "Share" if is_raw else "Points"
    yield Table(["Step", "Area", *(trace.label for trace in traces), *([title] if shares else [])], rows, 1)
    remark = "Each row has the scores once that segment and those above it are gone."
    if shares:
        unit = "" if is_raw else ", in percentage points"
        change = wording.table_title(explanation).replace("Change", "change", 1)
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
        *common.search_facts(settings, explanation.replacement),
        ("Effort", wording.effort(explanation)),
    ]


def _enlarged(pixels: Pixels) -> Pixels:
    scale = FIGURE_SIDE / max(pixels.shape[:2])
    size = [max(round(side * scale), 1) for side in pixels.shape[1::-1]]
    return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_LINEAR if scale > 1 else cv2.INTER_AREA))
