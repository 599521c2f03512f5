"""The report on one picture."""

from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

import cv2
import numpy as np

from counterlens.core.arrays import Pixels
from counterlens.core.documents import wording
from counterlens.core.documents.animation import side_by_side
from counterlens.core.documents.export import contribution_rows
from counterlens.core.models.describing import class_score
from counterlens.core.reports import common
from counterlens.core.reports.blocks import Block, Figure, Gallery, Heading, Paragraph, Report, Table
from counterlens.core.search.explanation import Explanation
from counterlens.core.shapley.values import ShapleyValues
from counterlens.core.studies.thumbnails import highlighted
from counterlens.core.tasks import Progress, Task

FIGURE_SIDE, MOST_ANSWERS = 512, 20


def write_picture_report(
    path: str | Path, name: str, explanation: Explanation | None, shares: ShapleyValues | None = None
) -> Task[None]:
    """As HTML or PDF, by the suffix of `path`. `name` is what to call the picture."""
    yield Progress("Writing the report")
    assert explanation
    blocks = [*_evidence(explanation, shares), *common.scope(*common.SEGMENTS_SHOW), *_settings(explanation)]
    common.write_report(Report(f"Explanation of {name}", common.byline(explanation.model), blocks), Path(path))


def _evidence(explanation: Explanation, shares: ShapleyValues | None) -> Iterator[Block]:
    yield Paragraph(wording.sentence(explanation), "lead")
    (original, first), (_, second), (changed, third) = side_by_side(explanation)
    region = _enlarged(explanation.scene.mask(explanation.segments) * np.uint8(255)) > 127
    said = [f"{each.label} {class_score(each)}" for each in (explanation.predicted, explanation.outcome)]
    figures = [
        Figure(_enlarged(original), [first, said[0]]),
        Figure(highlighted(_enlarged(original), region), [second, f"{wording.percent(explanation.area)} of the image"]),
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
    yield Table(["Step", "Area", *(trace.label for trace in traces), *(["Share"] if shares else [])], rows, 1)
    remark = "Each row has the scores once that segment and those above it are gone."
    if shares:
        unit = "" if is_raw else ", in percentage points"
        remark += f" The share is the segment's part of the {wording.table_title(explanation)[0].lower()}"
        remark += f"{wording.table_title(explanation)[1:]}{unit} (its Shapley value)."
    yield Paragraph([remark], "faint")


def _settings(explanation: Explanation) -> Iterator[Block]:
    scene, settings, target = explanation.scene, explanation.settings, explanation.target
    facts = [
        ("Question", f"Why not {target.label}?" if target else f"Why {explanation.predicted.label}?"),
        *common.model_facts(explanation.model),
        common.region_fact(scene.crop),
        ("Segments", f"{len(scene.segments)}: {scene.origin}"),
        ("Locked", ", ".join(map(scene.name, sorted(scene.locked))) or "None"),
        ("Searched", "All unlocked segments" if settings.only is None else ", ".join(map(scene.name, settings.only))),
        *common.search_facts(settings, explanation.replacement),
        ("Effort", wording.effort(explanation)),
        ("Counterlens", version("counterlens")),
    ]
    yield from (Heading("Settings"), Table((), facts))


def _enlarged(pixels: Pixels) -> Pixels:
    scale = FIGURE_SIDE / max(pixels.shape[:2])
    size = [max(round(side * scale), 1) for side in pixels.shape[1::-1]]
    return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_LINEAR if scale > 1 else cv2.INTER_AREA))
