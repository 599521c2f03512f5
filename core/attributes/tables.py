"""Attribute results as rows: several pictures side by side, the glance, and plain numbers."""

from collections.abc import Mapping, Sequence

from counterlens.core.attributes import wording
from counterlens.core.attributes.borrowing import wording as borrowed
from counterlens.core.attributes.explanation import AttributeExplanation, Contribution
from counterlens.core.attributes.glance import Glance
from counterlens.core.tables.writing import CsvRows, CsvValue

CSV_HEADER = (
    *("picture", "predicted", "counterfactual", "out_of_range", "class", "score", "score_before", "score_after"),
    *("attribute", "direction", "strength", "value", "standard_error", "reached", "already_present"),
    *("side_effects_alone", "side_effects_together", "model", "amount", "unit"),
    *("part", "low", "high", "control", "shared", "donor"),
)


def comparison_rows(results: Sequence[AttributeExplanation]) -> list[list[str]]:
    """Table 1 of the paper: a row per picture, and a column per attribute."""
    names = list(dict.fromkeys(row.name for result in results for row in result.contributions))
    models = {result.model.sha256: result.model.name for result in results}
    last = " or ".join(dict.fromkeys("Control" if each.borrowing else "Also moved" for each in results)) or "Also moved"
    rows = [["Picture", "Before", "After", "Score of", *names, last]]
    for result in results:
        cells = {row.name: _cell(result, row) for row in result.contributions}
        after = "out of range" if result.outcome.out_of_range else result.outcome.prediction.label
        score = f"{result.scored[0].label} {wording.course(result)}"
        title = f"{result.title} ({_model_title(result.model.sha256, models)})" if len(models) > 1 else result.title
        lead = [title, result.predicted.label, after, score]
        effects = wording.also_moved(result, result.outcome.side_effects)
        effects = borrowed.total_cells(result, result.borrowing)[1] if result.borrowing else effects
        rows.append([*lead, *(cells.get(name, "") for name in names), effects])
    return rows


def glance_rows(glance: Glance) -> list[list[str]]:
    """A row per class, and a column per attribute that was changed."""
    like, effects = glance.explanations[0], glance.effects()
    cells = {key: wording.directed(like, e.name, e.direction, like.scale.change(e.value)) for key, e in effects.items()}
    names = [name for name in glance.attributes if any((label, name) in cells for label in glance.labels)]
    return [["Class", *names], *([label, *(cells.get((label, n), "") for n in names)] for label in glance.labels)]


def data_rows(result: AttributeExplanation) -> CsvRows:
    """A row per change, with plain numbers, for a spreadsheet or a statistics program."""
    rows: CsvRows = [list(CSV_HEADER)]
    outcome = result.outcome
    lead: list[CsvValue] = [result.title, result.predicted.label, outcome.prediction.label, outcome.out_of_range]
    lead += [result.scored[0].label, result.scale.name, result.before, result.after]
    for row in result.contributions:
        effects = ["; ".join(f"{e.name} {e.direction}" for e in x.side_effects) for x in (row, outcome)]
        values = [row.strength, row.value, row.standard_error, row.reached, row.already_present]
        more = [result.model.name, *result.measure(row).values(), *_loan_values(result, row)]
        rows.append([*lead, row.name, row.direction, *values, *effects, *more])
    return rows


def _loan_values(result: AttributeExplanation, row: Contribution) -> list[CsvValue]:
    if not ((loan := row.loan) and result.borrowing):
        return [None] * 6
    shared = borrowed.is_control_alike(result, row)
    return [loan.part, loan.low, loan.high, loan.control, shared, result.borrowing.shown.name]


def _model_title(sha256: str, models: Mapping[str, str]) -> str:
    """Two different files may both be called model.onnx."""
    name = models[sha256]
    return name if list(models.values()).count(name) == 1 else f"{name} {sha256[:6]}"


def _cell(result: AttributeExplanation, row: Contribution) -> str:
    if row.already_present:
        return wording.status(row)
    if not row.credited:
        return result.scale.change(row.value)
    text = wording.directed(result, row.name, row.direction, result.scale.change(row.value, row.standard_error))
    remark = wording.amount(result, row) if row.reached else wording.status(row)
    remark = "control too" if borrowed.is_control_alike(result, row) else remark
    return f"{text} ({remark})" if remark else text
