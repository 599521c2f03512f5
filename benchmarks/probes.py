"""Probes: whether the pen dot is lifted and convicts the right model, and what a probe costs beside its model calls.

python benchmarks/probes.py dot CELLS [--seeds 1 2 3]
python benchmarks/probes.py cost FOLDER --model MODEL [--preprocess PRESET] [--parts FILE.parts --part NAME]
"""

import argparse
import os
import statistics
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from counterlens.core import (
    AttributeChange,
    Classifier,
    ModelChoice,
    PhotoEdits,
    RemovePart,
    SearchSettings,
    Stamp,
    StandardSet,
    StudyPlan,
    lift_mark,
    load_model,
    read_findings,
    read_picture,
    run,
    run_probe,
    run_study,
)
from counterlens.core.arrays import Pixels
from counterlens.core.probes.cutouts import Cutout
from counterlens.core.probes.kinds import Probe
from counterlens.core.studies.listing import list_pictures
from material import DOT_COLOUR, DOT_RADIUS, pictures, with_dot

CELLS, DOTTED = 150, 20
BATCHES, SAMPLE = (1, 8, 32), 32


def dot(cells: Path, seed: int) -> None:
    """The seed chooses the cells, those with a dot, and where it lies."""
    random = np.random.default_rng(seed)
    every = list(pictures(cells, 10**4))
    chosen = [every[at] for at in random.choice(len(every), CELLS, replace=False)]
    dotted = random.choice([at for at, (_, label) in enumerate(chosen) if label != "Basophil"], DOTTED, replace=False)
    with tempfile.TemporaryDirectory() as name:
        work, studies = Path(name), []
        for at, (cell, label) in enumerate(chosen):
            (work / "cells" / str(label)).mkdir(parents=True, exist_ok=True)
            shown = with_dot(cell, random)[0] if at in dotted else cell
            Image.fromarray(shown.pixels).save(work / "cells" / str(label) / f"{at}.png")
        for model in ("blood-cells-flawed", "blood-cells"):
            plan = StudyPlan(work / "cells", ModelChoice(model), SearchSettings(target="true", seed=seed))
            run(run_study(plan, work / model))
            studies.append(run(read_findings(work / model)))
        findings = replace(studies[0], baseline=studies[1])
        mark = run(lift_mark(findings, findings.groups[0]))
        result = run(run_probe(findings, Stamp(mark)))
    ink = mark.pixels[mark.pixels[..., 3] > 0, :3]
    print(f"seed {seed}: {len(ink)} pixels lifted, {(ink == DOT_COLOUR).all(axis=1).sum()} of them the dot's")
    for each in result.models:
        own, control = each.steps[0].turned, each.control.turned
        assert own and control
        print(f"  {each.name}: {own.hits} of {own.total} to {result.target}; control {control.hits}")


def cost(plan: StudyPlan, part: str | None, repeats: int) -> None:
    """All that the user waits for, from loading the model on, over as many bare calls at their best batch size."""
    classifier, files = run(load_model(plan.model)), list(list_pictures(plan.folder).masks)
    sample = np.stack([classifier.profile.model_input(read_picture(plan.folder / each)) for each in files[:SAMPLE]])
    sheet = Image.new("RGBA", (2 * DOT_RADIUS + 1,) * 2)
    ImageDraw.Draw(sheet).ellipse((0, 0, 2 * DOT_RADIUS, 2 * DOT_RADIUS), DOT_COLOUR)
    probes: dict[str, Probe] = {
        "stamp": Stamp(Cutout.cut_from(np.asarray(sheet))),
        "brightness": PhotoEdits([AttributeChange("Brightness", "down", 1)]),
        "blur": PhotoEdits([AttributeChange("Sharpness", "down", 1)]),
        "standard set": StandardSet(),
    }
    batch = min(BATCHES, key=lambda size: min(_seconds_per_call(classifier, sample, size, 0.3) for _ in range(3)))
    load = os.getloadavg()[0]
    print(f"{classifier.record.name}, {len(files)} pictures, bare calls in batches of {batch}, load {load:.1f}")
    for name, probe in ({f"remove {part}": RemovePart(part)} if part else probes).items():
        ratios = []
        for _ in range(repeats):
            before, started = _seconds_per_call(classifier, sample, batch, 1), time.perf_counter()
            result = run(run_probe(plan, probe))
            result.models  # noqa: B018 (the figures are part of the wait)
            seconds, calls = time.perf_counter() - started, result.pictures * (len(result.record.steps) + 2)
            each = (before + _seconds_per_call(classifier, sample, batch, 1)) / 2
            ratios.append(seconds / (calls * each))
        spread = f"{statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"
        print(f"  {name}: {spread}; {seconds:.1f} s, {calls} calls of {1000 * each:.2f} ms")


def _seconds_per_call(classifier: Classifier, sample: Pixels, batch: int, least_seconds: float) -> float:
    started, calls = time.perf_counter(), 0
    while time.perf_counter() - started < least_seconds:
        calls += len(classifier(sample[:batch]))
    return (time.perf_counter() - started) / calls


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("dot", "cost"))
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3, 4, 5])
    parser.add_argument("--model", default="blood-cells")
    parser.add_argument("--preprocess")
    parser.add_argument("--parts", type=Path)
    parser.add_argument("--part")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    if options.what == "dot":
        for seed in options.seeds:
            dot(options.folder, seed)
    else:
        plan = StudyPlan(options.folder, ModelChoice(options.model, options.preprocess), parts=options.parts)
        cost(plan, options.part, options.repeats)


if __name__ == "__main__":
    main()
