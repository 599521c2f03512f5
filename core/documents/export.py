"""An explanation as JSON and as a folder of files. The keys and names are listed in docs/command-line.md."""

import json
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

from counterlens.core.documents import wording
from counterlens.core.documents.figures import write_animation
from counterlens.core.files import write_bytes
from counterlens.core.images.formats import write_png
from counterlens.core.models.classifier import Prediction
from counterlens.core.search.explanation import Explanation, Trace
from counterlens.core.shapley.values import ShapleyValues
from counterlens.core.tasks import Task


def contribution_rows(explanation: Explanation, shares: ShapleyValues | None) -> list[dict[str, Any]]:
    """One row per segment of an EdC, in the order of removal. Values are None until `shares` are known."""
    return [
        {
            "name": explanation.scene.name(segment_id),
            "segment": segment_id,
            "area": explanation.scene.area([segment_id]),
            "value": shares.values[row] if shares else None,
            "standard_error": shares.errors[row] if shares and shares.errors else None,
        }
        for row, segment_id in enumerate(explanation.segments)
    ]


def summary(explanation: Explanation, shares: ShapleyValues | None = None) -> dict[str, Any]:
    """The result as plain data. It names no folder of the user's machine."""
    outcome, model = score_data(explanation.outcome), explanation.model
    first_class = explanation.shared_trace.probabilities
    return {
        "status": explanation.status,
        "sentence": "".join(wording.sentence(explanation)),
        "notes": [note.text for note in wording.notes(explanation)],
        "predicted": score_data(explanation.predicted),
        "counterfactual": outcome if explanation.found else None,
        "closest": None if explanation.found else outcome,
        "target": explanation.target and score_data(explanation.target),
        "segments": list(explanation.segments),
        "names": [explanation.scene.name(each) for each in explanation.segments],
        "area": explanation.area,
        "alternatives": [asdict(each) | {"outcome": score_data(each.outcome)} for each in explanation.alternatives],
        "all_listed": explanation.all_listed,
        "smallest": explanation.smallest,
        "locked": sorted(explanation.scene.locked),
        "unseen": list(explanation.scene.unseen),
        "crop": explanation.scene.crop,
        "replacement": explanation.replacement,
        "replacements_tried": list(explanation.replacements_tried),
        "irreducible": explanation.irreducible,
        "exhausted": explanation.exhausted,
        "checks": explanation.checks and asdict(explanation.checks),
        "model_calls": explanation.model_calls,
        "seconds": explanation.seconds,
        "score_before": first_class[0],
        "score_after": first_class[-1],
        "exact": shares and shares.exact,
        "contributions": contribution_rows(explanation, shares) if shares else [],
        "steps": [score_data(trace) for trace in explanation.traces],
        "settings": asdict(explanation.settings) | {"segmentation": explanation.scene.origin},
        "model": {"name": model.name, "sha256": model.sha256, "profile": asdict(model.profile)},
        "version": version("counterlens"),
    }


def score_data(scored: Prediction | Trace) -> dict[str, Any]:
    """A raw score is never passed off as a probability."""
    data = asdict(scored)
    if data.pop("is_raw"):
        key, raw_key = ("probabilities", "scores") if isinstance(scored, Trace) else ("probability", "score")
        data[raw_key], data[key] = data[key], None
    if data["threshold"] is None:
        del data["threshold"]
    return data


def to_json(data: object) -> str:
    return json.dumps(data, indent=2, allow_nan=False)


def write_folder(explanation: Explanation, shares: ShapleyValues | None, folder: str | Path) -> Task[None]:
    """Write the result's files. The picture of an earlier result that ended otherwise is removed."""
    folder = Path(folder)
    kept, stale = ("counterfactual", "closest") if explanation.found else ("closest", "counterfactual")
    write_png(folder / "input.png", explanation.pictures[0], is_model_input=True)
    write_png(folder / f"{kept}.png", explanation.pictures[-1], is_model_input=True)
    write_png(folder / "segments.png", explanation.scene.ids)
    (folder / f"{stale}.png").unlink(missing_ok=True)
    write_bytes(folder / "result.json", to_json(summary(explanation, shares)).encode())
    yield from write_animation(explanation, folder / "animation.gif")
