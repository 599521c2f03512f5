"""An attribute table, as views and files get it."""

import itertools
from dataclasses import asdict
from typing import Any

from counterlens.core.arrays import Ids, Pixels
from counterlens.core.attributes import tables, wording
from counterlens.core.attributes.explanation import AttributeExplanation
from counterlens.core.results.phrases import score_caption
from counterlens.core.results.result import Film, ShareRow, ShareTable, Still, score_data, shared_summary
from counterlens.core.stored import questions
from counterlens.core.stored.formats import as_fields
from counterlens.core.tables.writing import CsvRows

STATUS, EFFECTS = 2, 3


class AttributeResult:
    """A `Result`."""

    scope = "This tells you about the model, not about the specimen."

    def __init__(self, explanation: AttributeExplanation) -> None:
        self.explanation, self.model = explanation, explanation.model
        self.sentence, self.notes = wording.sentence(explanation), wording.notes(explanation)
        self.film = Film(explanation.pictures, explanation.traces, wording.step_captions(explanation))

    @property
    def stills(self) -> list[Still]:
        shown, outcome = self.explanation, self.explanation.outcome
        end = "Out of range" if outcome.out_of_range else "Counterfactual" if shown.class_changed else "Changed"
        return [
            Still(shown.pictures[0], ("Original", score_caption(shown.predicted))),
            Still(outcome.picture, (end, score_caption(outcome.prediction))),
        ]

    @property
    def table(self) -> ShareTable:
        """A waterfall: each bar starts where the one above it ended."""
        shown, scale, moved = self.explanation, self.explanation.scale, self.explanation.outcome.side_effects
        levels = list(itertools.accumulate((row.value for row in shown.contributions), initial=shown.before))
        low, span = min(levels), max(max(levels) - min(levels), scale.least_span(shown.before)) or 1
        rows = []
        for row, start in zip(shown.contributions, levels, strict=False):
            effects = "" if row.already_present else wording.also_moved(shown, row.side_effects)
            value = scale.change(row.value, row.standard_error)
            cells = (wording.change(row), value, wording.shown_status(shown, row), effects)
            doubts = (STATUS,) * (not row.reached) + (EFFECTS,) * bool(row.side_effects)
            rows.append(ShareRow(cells, ((start - low) / span, row.value / span), doubts=doubts))
        total = shown.after - shown.before
        cells = ("Together", scale.change(total), "", wording.also_moved(shown, moved))
        bar = ((shown.before - low) / span, total / span)
        rows.append(ShareRow(cells, bar, doubts=(EFFECTS,) * bool(moved), is_total=True))
        header = ("Change", scale.unit, *(("Result", "Also moves") if shown.pack else ("Amount", "")))
        return ShareTable(scale.change_title(shown.scored[0].label), header, rows, 1, wording.course(shown))

    def summary(self) -> dict[str, Any]:
        shown, outcome = self.explanation, self.explanation.outcome
        source = shown.pack or shown.settings.attributes
        return {
            "picture": shown.title,
            "sample": shown.sample,
            **shared_summary(self),
            "class": shown.scored[0].label,
            "class_index": shown.scored[0].index,
            "score": shown.scale.name,
            "score_before": shown.before,
            "score_after": shown.after,
            "exact": shown.exact,
            "contributions": [
                asdict(row)
                | shown.measure(row)
                | {"status": wording.status(row), "side_effects": [each.name for each in row.side_effects]}
                for row in shown.contributions
            ],
            "side_effects": [each.name for each in outcome.side_effects],
            "out_of_range": outcome.out_of_range,
            "predicted": score_data(shown.predicted),
            "counterfactual": score_data(outcome.prediction),
            "class_changed": shown.class_changed,
            "target": shown.target and score_data(shown.target),
            "attributes": [asdict(reading) for reading in outcome.readings],
            "steps": [score_data(trace) for trace in shown.traces],
            "model_calls": shown.model_calls,
            "seconds": shown.seconds,
            "settings": as_fields(shown.settings, questions.AttributeSettings) | {"attributes": source},
            "pack": shown.pack and {"name": shown.pack, "sha256": shown.pack_sha256},
        }

    def data_rows(self) -> CsvRows:
        return tables.data_rows(self.explanation)

    def pictures(self) -> dict[str, Pixels | Ids | Still | None]:
        return {"input": self.explanation.pictures[0], "counterfactual": self.explanation.outcome.picture}
