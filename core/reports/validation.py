"""A study's validation figures, in its report and as data."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from counterlens.core.presentation.colours import cell_colour
from counterlens.core.reports import signoff
from counterlens.core.reports.blocks import Block, Cell, Heading, Paragraph, Plots, Table
from counterlens.core.results.phrases import Name
from counterlens.core.studies import review_wording
from counterlens.core.studies.findings import Findings
from counterlens.core.validation import wording
from counterlens.core.validation.criteria import Assessment
from counterlens.core.validation.figures import BY_CLASS, Confusion, Validation

WIDEST_MATRIX, MOST_PLOTS, MOST_SPLIT_ROWS = 12, 24, 400


def section(findings: Findings) -> Iterator[Block]:
    performance, names = findings.performance, findings.manifest.classes
    if not performance.validation.accuracy.total:
        return
    yield from (Heading("Figures by true class"), Paragraph([wording.MEANING], "faint", introduces=True))
    yield class_table(performance.validation, names, findings.assessments)
    if len(findings.assessments) > signoff.MOST_CRITERIA:
        yield from signoff.criteria(findings)
    if performance.confusion.counts:
        yield from (Heading("Which classes are confused"), *_confusion(performance.confusion, names))
    if plots := review_wording.plots(findings):
        yield from (Heading("What the scores are worth"), Plots(plots[:MOST_PLOTS]))
        if len(plots) > MOST_PLOTS:
            yield Paragraph([f"The study's window has {len(plots) - MOST_PLOTS:,} further curves."], "faint")
    yield from _split(findings)


def class_table(validation: Validation, names: Sequence[str], assessments: Sequence[Assessment] = ()) -> Table:
    """A figure that misses a criterion stands out."""
    missed = wording.missed_cells(assessments)
    rows = [
        [
            Cell(text, bold=(index, at) in missed, warning=(index, at) in missed)
            for at, text in enumerate(wording.class_cells(validation, index, names))
        ]
        for index in validation.occurring
    ]
    return Table(wording.HEADER, rows, 1)


def _confusion(confusion: Confusion, names: Sequence[str]) -> Iterator[Block]:
    classes, counts = confusion.classes, confusion.counts
    if len(classes) > WIDEST_MATRIX:
        remark = "The matrix is too wide for a page. These are all its cells that hold a mistake, the largest first."
        pairs = sorted((pair for pair in counts if pair[0] != pair[1]), key=lambda pair: (-counts[pair], pair))
        cells = [(names[true], names[said], f"{counts[true, said]:,}") for true, said in pairs]
        yield Paragraph([remark if cells else "None are."], "faint", introduces=bool(cells))
        yield from [Table(("True class", "Model says", "Pictures"), cells, 2)] * bool(cells)
        return

    rows: list[list[str | Cell]] = [
        [names[true], *(confusion_cell(confusion, true, said) for said in classes)] for true in classes
    ]
    yield Paragraph([wording.CONFUSION], "faint", introduces=True)
    yield Table(["True class", *(names[index] for index in classes)], rows, 1)


def confusion_cell(confusion: Confusion, true: int, said: int) -> Cell:
    number = confusion.counts[true, said]
    return Cell(f"{number:,}", cell_colour(true == said, confusion.strength(true, said))) if number else Cell("")


def split_table(findings: Findings) -> Table:
    title, criteria = findings.signoff.split, findings.signoff.criteria
    groups = [*findings.split.items(), ("All pictures", findings.performance.validation)]
    rows = [wording.split_cells(value, each, criteria) for value, each in groups]
    return Table(wording.split_header(title, criteria), rows, 1)


def _split(findings: Findings) -> Iterator[Block]:
    if not (split := findings.split):
        return
    title, criteria, names = findings.signoff.split, findings.signoff.criteria, findings.manifest.classes
    yield from (Heading(f"Figures by {title}"), split_table(findings))
    if sum(len(each.occurring) for each in split.values()) > MOST_SPLIT_ROWS:
        yield Paragraph(["The study's window and its JSON have the figures of each by class."], "faint")
        return
    for value, each in split.items():
        yield Paragraph([Name(f"{title}: {value}")], introduces=True)
        yield class_table(each, names, [Assessment.of(criterion, each) for criterion in criteria])


def as_data(findings: Findings) -> dict[str, Any]:
    performance, names = findings.performance, _distinct(findings.manifest.classes)
    calibration = performance.calibration
    return {
        **_figures(performance.validation, names),
        "confusion": [
            {"truth": names[true], "predicted": names[said], "pictures": number}
            for (true, said), number in sorted(performance.confusion.counts.items())
        ],
        "calibration": calibration
        and {
            "error": calibration.error,
            "bands": [{"score": score, "pictures": true.total, **true.as_data()} for score, true in calibration.bands],
        },
        "curve_areas": {names[index]: curve.area for index, curve in performance.curves.items()},
        "criteria": [
            {
                "measure": each.criterion.measure,
                "least": each.criterion.least,
                "class": None if each.criterion.index is None else names[each.criterion.index],
                "outcome": each.outcome,
                "classes": {names[check.index]: check.outcome for check in each.checks if check.index is not None},
            }
            for each in findings.assessments
        ],
        "split": _split_data(findings.signoff.split, findings.split, names),
    }


def _split_data(column: str, split: Mapping[str, Validation], names: Sequence[str]) -> dict[str, Any] | None:
    return {"column": column, "values": {key: _figures(each, names) for key, each in split.items()}} if split else None


def _figures(validation: Validation, names: Sequence[str]) -> dict[str, Any]:
    by_class = {
        names[index]: {"pictures": each.pictures, **{measure: each.rate(measure).as_data() for measure in BY_CLASS}}
        for index, each in validation.by_class.items()
    }
    return {
        "accuracy": {"pictures": validation.accuracy.total, **validation.accuracy.as_data()},
        "validation": by_class,
    }


def _distinct(names: Sequence[str]) -> list[str]:
    """ImageNet has two cranes."""
    uses = Counter(names)
    return [name if uses[name] == 1 else f"{name} ({index})" for index, name in enumerate(names)]
