"""An EdC with its table, as views and files get it."""

import math
from dataclasses import asdict, replace
from functools import cached_property
from typing import Any

import numpy as np

from counterlens.core.arrays import Ids, Pixels
from counterlens.core.models.scales import percent
from counterlens.core.results.phrases import score_caption
from counterlens.core.results.result import Film, ShareRow, ShareTable, Still, score_data, shared_summary
from counterlens.core.search import reliance_wording, wording
from counterlens.core.search.caveats import next_step
from counterlens.core.search.explanation import EMPTY_FIELD_FINDINGS, Explanation
from counterlens.core.segments.fills import flat
from counterlens.core.segments.named import by_part
from counterlens.core.shapley.values import ShapleyValues
from counterlens.core.stored import questions
from counterlens.core.stored.formats import as_fields
from counterlens.core.tables.writing import CsvRows

EMPTY_FIELD = "Empty field"
MAP_KEY = (
    "The stronger the orange, the more its removal mattered over all the sets tried. "
    "No stand-in was found for an outlined part."
)


class SegmentResult:
    """A `Result`. Until there are `shares`, the table's values are blank."""

    def __init__(self, explanation: Explanation, shares: ShapleyValues | None = None) -> None:
        shown = self._shown = wording.with_short_names(explanation)
        self.explanation, self.shares, self.model = explanation, shares, explanation.model
        self.sentence, self.notes = wording.sentence(explanation), wording.notes(explanation)
        measured = explanation.reliance
        self.reliance = measured if measured and measured.fits(explanation.scene) else None
        self.scope = wording.SCOPE if explanation.found else ""
        captions = tuple(wording.step_caption(shown, step) for step in range(len(shown.pictures)))
        self.film = Film(shown.pictures, shown.traces, captions)
        self._empty_field: Still | None = None
        if shown.finding in EMPTY_FIELD_FINDINGS and shown.blank and shown.background:
            pictures = np.stack([shown.scene.pixels, flat(shown.scene.pixels, shown.background)])
            self._empty_field = Still(pictures[1], (EMPTY_FIELD, score_caption(shown.blank)))
            scores = (shown.predicted.probability, shown.blank.probability)
            self.film = Film(pictures, (replace(shown.traces[0], probabilities=scores),), ("Original", EMPTY_FIELD))

    @property
    def stills(self) -> list[Still]:
        shown, original = self._shown, self.explanation.pictures[0]
        first = Still(original, ("Original", score_caption(shown.predicted)))
        if self._empty_field:
            return [first, self._empty_field]
        parts, end = ("Evidence", "Counterfactual") if shown.found else ("Parts tried", "Closest")
        evidence = Still(original, (parts, wording.size_caption(shown)), shown.scene.mask(shown.segments))
        last = Still(shown.pictures[-1], (end, score_caption(shown.outcome)))
        return [first, *filter(None, [self.evidence_map]), evidence, last]

    @property
    def table(self) -> ShareTable | None:
        """The largest fall comes first."""
        shown, shares, scale = self._shown, self.shares, self.explanation.predicted.scale
        if not shown.found:
            return None
        parts = self._by_part()
        values = (0, *(each["value"] for each in parts)) if shares else (0,)
        low, span, rows = min(values), max(values) - min(values) or 1, []
        for each in sorted(parts, key=lambda each: each["value"] or 0):
            text = scale.change(each["value"], each["standard_error"]) if shares else "…"
            bar = (-low / span, each["value"] / span) if shares else None
            role = "" if each["segment"] is None else self.role(each["segment"])
            rows.append(ShareRow((each["name"], percent(each["area"]), text, role), bar, each["members"]))
        if shares and len(rows) > 1:
            total = scale.change(shares.after - shares.before)
            rows.append(ShareRow(("Together", percent(shown.area), total, ""), None, shown.segments, is_total=True))
        return ShareTable(
            scale.change_title(shown.shared_trace.label), ("Removed", "Area", scale.unit, ""), rows, values=2
        )

    def _by_part(self) -> list[dict[str, Any]]:
        """Like `contributions`, with the pieces of one part added up."""
        rows: dict[int, dict[str, Any]] = {
            each["segment"]: each | {"members": (each["segment"],)} for each in self.contributions()
        }
        names = self.explanation.scene.names
        for name, members in by_part({each: names[each] for each in rows if each in names}).items():
            if len(members) > 1:
                pieces = [rows.pop(each) for each in members]
                rows[members[0]] = {
                    "name": f"{name} ({len(pieces)} pieces)",
                    "segment": None,
                    "members": tuple(members),
                    "area": sum(each["area"] for each in pieces),
                    "value": sum(each["value"] or 0 for each in pieces),
                    "standard_error": math.hypot(*(each["standard_error"] or 0 for each in pieces)) or None,
                }
        return list(rows.values())

    def contributions(self) -> list[dict[str, Any]]:
        """One row per segment, in the order of removal."""
        scene, shares = self.explanation.scene, self.shares
        return [
            {
                "name": scene.name(segment_id),
                "segment": segment_id,
                "area": scene.area([segment_id]),
                "value": shares.values[row] if shares else None,
                "standard_error": shares.errors[row] if shares and shares.errors else None,
            }
            for row, segment_id in enumerate(self.explanation.segments)
        ]

    def summary(self) -> dict[str, Any]:
        explanation, scene, shares = self.explanation, self.explanation.scene, self.shares
        outcome, first_class = score_data(explanation.outcome), explanation.shared_trace.probabilities
        checks, mapped = explanation.checks, explanation.evidence_map
        return {
            "status": explanation.status,
            "firm": explanation.firm,
            "finding": explanation.finding,
            "next_step": step.key if (step := next_step(explanation)) else None,
            **shared_summary(self),
            "predicted": score_data(explanation.predicted),
            "counterfactual": outcome if explanation.found else None,
            "closest": None if explanation.found else outcome,
            "target": explanation.target and score_data(explanation.target),
            "segments": list(explanation.segments),
            "names": [scene.name(each) for each in explanation.segments],
            "area": explanation.area,
            "alternatives": [asdict(each) | {"outcome": score_data(each.outcome)} for each in explanation.alternatives],
            "all_listed": explanation.all_listed,
            "smallest": explanation.smallest,
            "locked": sorted(scene.locked),
            "unseen": list(scene.unseen),
            "crop": scene.crop,
            "replacement": explanation.fill,
            "replacements_tried": list(explanation.fills_tried),
            "irreducible": explanation.irreducible,
            "exhausted": explanation.exhausted,
            "checks": checks
            and asdict(checks) | {"outcomes": {name: score_data(each) for name, each in checks.outcomes.items()}},
            "background": explanation.background,
            "blank": explanation.blank and score_data(explanation.blank),
            "evidence_map": mapped
            and [
                {
                    "segment": each,
                    "weight": round(weight, 3),
                    "essential": None if mapped.essential is None else each in mapped.essential,
                }
                for each, weight in mapped.weights.items()
            ],
            "reliance": self.reliance and reliance_wording.as_data(self.reliance),
            "model_calls": explanation.model_calls,
            "seconds": explanation.seconds,
            "score_before": first_class[0],
            "score_after": first_class[-1],
            "exact": shares and shares.exact,
            "contributions": self.contributions() if shares else [],
            "steps": [score_data(trace) for trace in explanation.traces],
            "settings": as_fields(explanation.settings, questions.SearchSettings) | {"segmentation": scene.origin},
        }

    def data_rows(self) -> CsvRows:
        return []

    def pictures(self) -> dict[str, Pixels | Ids | Still | None]:
        shown = self.explanation
        kept, stale = ("counterfactual", "closest") if shown.found else ("closest", "counterfactual")
        pictures = {"input": shown.pictures[0], kept: shown.pictures[-1], "segments": shown.scene.ids}
        return {
            **pictures,
            "evidence-map": self.evidence_map,
            "empty-field": self._empty_field and self._empty_field.picture,
            stale: None,
        }

    @cached_property
    def evidence_map(self) -> Still | None:
        scene, mapped = self.explanation.scene, self.explanation.evidence_map
        if mapped is None:
            return None
        weights = np.array([mapped.weights.get(each, 0) for each in scene.segments])[scene.column_map]
        captions = ("Evidence map", f"Outlined: {self._essential}" if mapped.essential else "Orange matters most")
        return Still(scene.pixels, captions, scene.mask(mapped.essential or ()), MAP_KEY, weights)

    def role(self, segment_id: int) -> str:
        mapped = self.explanation.evidence_map
        return self._essential if mapped and segment_id in (mapped.essential or ()) else ""

    @property
    def _essential(self) -> str:
        """Only trying every set can prove it."""
        return "essential" if self.explanation.all_listed else "no stand-in"
