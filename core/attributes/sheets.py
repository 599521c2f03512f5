"""Attribute results as rows of cells: to read, to copy and to save as CSV."""

import codecs
import csv
import io
import itertools
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from counterlens.core.attributes import wording
from counterlens.core.attributes.explanation import AttributeExplanation, Contribution
from counterlens.core.attributes.glance import Glance
from counterlens.core.attributes.settings import LOG_ODDS, PROBABILITY
from counterlens.core.documents.colours import BLUE, ORANGE
from counterlens.core.files import writing
from counterlens.core.tasks import Progress, Task

SIGNED_NUMBER = re.compile(r"[+-][0-9]+(\.[0-9]+)?")
LEAST_SPANS = {PROBABILITY: 0.1, LOG_ODDS: 1.0}
"""Of a waterfall's axis, so that a change of next to nothing does not fill it."""
TOTAL_COLOUR = "#8b9097"

Cell = str | float | None
Sheet = list[list[Cell]]
"""A header row and the rows under it."""


def contribution_sheet(result: AttributeExplanation) -> list[list[str]]:
    """One picture's table, as it is shown."""
    rows = [["Change", wording.unit(result), *(("Result", "Also moves") if result.pack else ("Strength", ""))]]
    for row in result.contributions:
        value = wording.amount(result, row.value, row.standard_error)
        effects = "" if row.already_present else wording.also_moved(result, row.side_effects)
        rows.append([wording.change(row), value, wording.shown_status(row), effects])
    total = wording.amount(result, result.after - result.before)
    return [*rows, ["Together", total, "", wording.also_moved(result, result.outcome.side_effects)]]


def waterfall(result: AttributeExplanation) -> list[tuple[float, float, str]]:
    """A bar for each row of `contribution_sheet`: its start and length, as shares of the width, and its colour."""
    levels = list(itertools.accumulate((row.value for row in result.contributions), initial=result.before))
    least = LEAST_SPANS.get(result.score_kind, abs(result.before) / 10)
    low, span = min(levels), max(max(levels) - min(levels), least) or 1
    bars = [(start, end, BLUE if end < start else ORANGE) for start, end in itertools.pairwise(levels)]
    bars.append((result.before, result.after, TOTAL_COLOUR))
    return [((start - low) / span, (end - start) / span, colour) for start, end, colour in bars]


def comparison_sheet(results: Sequence[AttributeExplanation]) -> list[list[str]]:
    """Table 1 of the paper: a row per picture, and a column per attribute."""
    names = list(dict.fromkeys(row.name for result in results for row in result.contributions))
    several_models = len({result.model.sha256 for result in results}) > 1
    rows = [["Picture", "Before", "After", "Score of", *names, "Also moved"]]
    for result in results:
        cells = {row.name: _cell(result, row) for row in result.contributions}
        after = "out of range" if result.outcome.out_of_range else result.outcome.prediction.label
        score = f"{result.scored[0].label} {wording.course(result)}"
        title = f"{result.name} ({result.model.name})" if several_models else result.name
        lead = [title, result.predicted.label, after, score]
        effects = wording.also_moved(result, result.outcome.side_effects)
        rows.append([*lead, *(cells.get(name, "") for name in names), effects])
    return rows


def glance_sheet(glance: Glance) -> list[list[str]]:
    """A row per class, and a column per attribute that was changed."""
    like, effects = glance.explanations[0], glance.effects()
    cells = {
        key: wording.directed(like, e.name, e.direction, wording.amount(like, e.value)) for key, e in effects.items()
    }
    names = [name for name in glance.attributes if any((label, name) in cells for label in glance.labels)]
    return [["Class", *names], *([label, *(cells.get((label, n), "") for n in names)] for label in glance.labels)]


def data_sheet(results: Sequence[AttributeExplanation]) -> Sheet:
    """A row per picture and change, with plain numbers, for a spreadsheet or a statistics program."""
    rows: Sheet = [
        [
            *("picture", "predicted", "counterfactual", "out_of_range", "class", "score", "score_before"),
            *("score_after", "attribute", "direction", "strength", "value", "standard_error", "reached"),
            *("already_present", "side_effects_alone", "side_effects_together", "model"),
        ]
    ]
    for result in results:
        outcome = result.outcome
        lead: list[Cell] = [result.name, result.predicted.label, outcome.prediction.label, outcome.out_of_range]
        lead += [result.scored[0].label, result.score_kind, result.before, result.after]
        for row in result.contributions:
            effects = ["; ".join(f"{e.name} {e.direction}" for e in x.side_effects) for x in (row, outcome)]
            values = [row.strength, row.value, row.standard_error, row.reached, row.already_present]
            rows.append([*lead, row.name, row.direction, *values, *effects, result.model.name])
    return rows


def as_text(rows: Sequence[Sequence[Cell]], delimiter: str = "\t") -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """For a terminal."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def write_csv(results: Sequence[AttributeExplanation], path: Path) -> Task[None]:
    yield Progress("Saving the table")
    write_rows(data_sheet(results), path)


def write_rows(rows: Iterable[Sequence[Cell]], path: Path) -> None:
    """As CSV, a row at a time."""
    with writing(path) as file:
        file.write(codecs.BOM_UTF8)  # It tells Excel the encoding.
        file.writelines(as_text([row], ",").encode(errors="backslashreplace") for row in rows)


def _cell(result: AttributeExplanation, row: Contribution) -> str:
    if row.already_present:
        return wording.status(row)
    text = wording.directed(result, row.name, row.direction, wording.amount(result, row.value, row.standard_error))
    return text if row.reached else f"{text} ({wording.status(row)})"


def _inert(cell: Cell) -> Cell:
    if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")):
        return cell if SIGNED_NUMBER.fullmatch(cell) else f"'{cell}"
    return cell
