"""An attribute table, as views and files get it."""

import itertools
from dataclasses import asdict
from typing import Any

from counterlens.core.arrays import Ids, Pixels
from counterlens.core.attributes import tables, wording
from counterlens.core.attributes.borrowing import wording as borrowed
from counterlens.core.attributes.borrowing.records import Borrowing, Donor
from counterlens.core.attributes.explanation import AttributeExplanation, Contribution
from counterlens.core.results.phrases import score_caption
from counterlens.core.results.result import Film, ShareRow, ShareTable, Still, score_data, shared_summary
from counterlens.core.stored import questions
from counterlens.core.stored.formats import as_fields
from counterlens.core.tables.writing import CsvRows

STATUS, EFFECTS = 2, 3
PATHS = ("examples", "parts", "truth")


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
        if shown.borrowing and 0 < shown.borrowing.enough < len(shown.applied) and not outcome.out_of_range:
            end = f"All {len(shown.applied)} changes"  # The sentence names only the first few.
        return [
            Still(shown.pictures[0], ("Original", score_caption(shown.predicted))),
            *self._donor(),
            Still(outcome.picture, (end, score_caption(outcome.prediction))),
        ]

    @property
    def donor_stills(self) -> list[Still]:
        """Every donor, then those of the control, and last the control's own picture."""
        if not (borrowing := self.explanation.borrowing):
            return []
        stills = []
        for role, donors, shown in (
            ("Donor", borrowing.donors, borrowing.shown),
            ("Control", borrowing.controls, borrowing.control),
        ):
            for each in donors:
                outcome = f"→ {score_caption(each.outcome)}" if each.outcome else ""
                stills.append(Still(each.thumbnail, (role + ", shown" * (each is shown), each.name, outcome)))
        return [*stills, Still(borrowing.control_picture, ("The control's picture",))]

    def _donor(self) -> list[Still]:
        donor = self.explanation.borrowing and self.explanation.borrowing.shown
        return [Still(donor.thumbnail, ("Donor", donor.label), remark=donor.name)] if donor else []

    @property
    def table(self) -> ShareTable:
        """A waterfall: each bar starts where the one above it ended."""
        shown, scale, moved = self.explanation, self.explanation.scale, self.explanation.outcome.side_effects
        levels = list(itertools.accumulate((row.value for row in shown.contributions), initial=shown.before))
        low, span = min(levels), max(max(levels) - min(levels), scale.least_span(shown.before)) or 1
        rows = []
        cells: tuple[str, ...]
        for row, start in zip(shown.contributions, levels, strict=False):
            effects = "" if row.already_present or not row.credited else wording.also_moved(shown, row.side_effects)
            value = scale.change(row.value, row.standard_error)
            cells = (wording.change(row), value, wording.shown_status(shown, row), effects)
            doubts = (STATUS,) * (not row.reached or not row.credited) + (EFFECTS,) * bool(row.side_effects)
            if shown.borrowing:
                cells = (*cells[:STATUS], *borrowed.row_cells(shown, row))
                doubts += (EFFECTS,) * borrowed.is_control_alike(shown, row)
            rows.append(ShareRow(cells, ((start - low) / span, row.value / span), doubts=doubts))
        total = shown.after - shown.before
        cells = ("Together", scale.change(total), "", wording.also_moved(shown, moved))
        bar = ((shown.before - low) / span, total / span)
        header = ("Change", scale.unit, *(("Result", "Also moves") if shown.pack else ("Amount", "")))
        if shown.borrowing:
            cells = (*cells[:STATUS], *borrowed.total_cells(shown, shown.borrowing))
            header = ("Borrowed", scale.unit, "All donors", "Control")
        is_doubted = bool(moved) or borrowed.is_no_finding(shown)
        rows.append(ShareRow(cells, bar, doubts=(EFFECTS,) * is_doubted, is_total=True))
        return ShareTable(scale.change_title(shown.scored[0].label), header, rows, 1, wording.course(shown))

    def summary(self) -> dict[str, Any]:
        shown, outcome = self.explanation, self.explanation.outcome
        source, settings = (
            shown.pack or shown.settings.attributes,
            as_fields(shown.settings, questions.AttributeSettings),
        )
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
                {key: value for key, value in asdict(row).items() if key != "loan"}
                | _loan_data(shown, row)
                | shown.measure(row)
                | {"status": wording.status(row), "side_effects": [each.name for each in row.side_effects]}
                for row in shown.contributions
            ],
            "side_effects": [each.name for each in outcome.side_effects],
            "out_of_range": outcome.out_of_range,
            "outside": outcome.outside,
            "predicted": score_data(shown.predicted),
            "counterfactual": score_data(outcome.prediction),
            "class_changed": shown.class_changed,
            "target": shown.target and score_data(shown.target),
            "attributes": [asdict(reading) for reading in outcome.readings],
            "steps": [score_data(trace) for trace in shown.traces],
            "model_calls": shown.model_calls,
            "seconds": shown.seconds,
            "settings": {key: value for key, value in settings.items() if key not in PATHS} | {"attributes": source},
            "pack": shown.pack and {"name": shown.pack, "sha256": shown.pack_sha256},
            **(_borrowing_data(shown, shown.borrowing) if shown.borrowing else {}),
        }

    def data_rows(self) -> CsvRows:
        return tables.data_rows(self.explanation)

    def pictures(self) -> dict[str, Pixels | Ids | Still | None]:
        shown, borrowing = self.explanation, self.explanation.borrowing
        lent = {"donor": borrowing and borrowing.shown.thumbnail, "control": borrowing and borrowing.control_picture}
        return {"input": shown.pictures[0], "counterfactual": shown.outcome.picture, **lent}


def _loan_data(shown: AttributeExplanation, row: Contribution) -> dict[str, Any]:
    return asdict(row.loan) | {"shared": borrowed.is_control_alike(shown, row)} if row.loan else {}


def _borrowing_data(shown: AttributeExplanation, borrowing: Borrowing) -> dict[str, Any]:
    def listed(donors: tuple[Donor, ...], chosen: Donor) -> list[dict[str, Any]]:
        return [
            {
                "id": each.id,
                "name": each.name,
                "class": each.label,
                "shown": each is chosen,
                "counterfactual": each.outcome and score_data(each.outcome),
                "score_after": each.after,
                "class_changed": each.class_changed,
            }
            for each in donors
        ]

    return {
        "donors": listed(borrowing.donors, borrowing.shown),
        "controls": listed(borrowing.controls, borrowing.control),
        "shared": borrowed.is_no_finding(shown),
        "doubtful": borrowing.doubtful,
        "examples_sha256": borrowing.examples_sha256,
    }
