"""Attribute results as JSON and as a folder of files. The keys and names are listed in docs/command-line.md."""

from collections.abc import Sequence
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

from counterlens.core.attributes import wording
from counterlens.core.attributes.explanation import AttributeExplanation
from counterlens.core.attributes.glance import Glance
from counterlens.core.attributes.sheets import write_csv
from counterlens.core.documents.animation import Film
from counterlens.core.documents.export import score_data, to_json
from counterlens.core.documents.figures import write_film
from counterlens.core.documents.wording import warnings
from counterlens.core.files import write_bytes
from counterlens.core.images.formats import write_png
from counterlens.core.tasks import Task


def attribute_summary(result: AttributeExplanation) -> dict[str, Any]:
    """The result as plain data. It names no folder of the user's machine."""
    outcome, model = result.outcome, result.model
    return {
        "picture": result.name,
        "sample": result.sample,
        "sentence": "".join(wording.sentence(result)),
        "notes": [note.text for note in wording.notes(result)],
        "class": result.scored[0].label,
        "class_index": result.scored[0].index,
        "score": result.score_kind,
        "score_before": result.before,
        "score_after": result.after,
        "exact": result.exact,
        "contributions": [
            asdict(row) | {"status": wording.status(row), "side_effects": [each.name for each in row.side_effects]}
            for row in result.contributions
        ],
        "side_effects": [each.name for each in outcome.side_effects],
        "out_of_range": outcome.out_of_range,
        "predicted": score_data(result.predicted),
        "counterfactual": score_data(outcome.prediction),
        "class_changed": result.class_changed,
        "target": result.target and score_data(result.target),
        "attributes": [asdict(reading) for reading in outcome.readings],
        "steps": [score_data(trace) for trace in result.traces],
        "model_calls": result.model_calls,
        "seconds": result.seconds,
        "settings": asdict(result.settings) | {"attributes": result.pack or result.settings.attributes},
        "pack": result.pack and {"name": result.pack, "sha256": result.pack_sha256},
        "model": {"name": model.name, "sha256": model.sha256, "profile": asdict(model.profile)},
        "version": version("counterlens"),
    }


def joint_summary(results: Sequence[AttributeExplanation], glance: Glance | None = None) -> dict[str, Any]:
    effects = {"effects": [asdict(effect) for effect in reversed(glance.effects().values())]} if glance else {}
    return {"results": [attribute_summary(result) for result in results]} | effects


def attribute_film(result: AttributeExplanation) -> Film:
    return Film(
        result.pictures,
        result.traces,
        wording.step_captions(result),
        "".join(wording.sentence(result)),
        warnings(wording.notes(result)),
    )


def write_attribute_folder(result: AttributeExplanation, folder: str | Path) -> Task[None]:
    folder = Path(folder)
    write_png(folder / "input.png", result.pictures[0], is_model_input=True)
    write_png(folder / "counterfactual.png", result.outcome.picture, is_model_input=True)
    _write_json(attribute_summary(result), folder)
    yield from write_csv([result], folder / "table.csv")
    yield from write_film(attribute_film(result), folder / "animation.gif")


def write_joint_folder(results: Sequence[AttributeExplanation], folder: Path, glance: Glance | None) -> Task[None]:
    """One table for all, and a numbered folder for each."""
    _write_json(joint_summary(results, glance), folder)
    yield from write_csv(results, folder / "table.csv")
    for number, result in enumerate(results, start=1):
        yield from write_attribute_folder(result, folder / f"{number:0{len(str(len(results)))}}")


def _write_json(data: dict[str, Any], folder: Path) -> None:
    write_bytes(folder / "result.json", to_json(data).encode())
