"""Folders of pictures to study, and what a study leaves behind."""

import json
from dataclasses import replace

import numpy as np
from PIL import Image

import toys
from counterlens.core import ModelChoice, SearchSettings, Segmentation, StudyPlan, read_findings, run, run_study

OPTIONS = ["--preprocess", "0..1", "--segmentation", "squares", "--detail", "0.4"]


def spotted(folder, count, classes=("clean", "faulty")):
    """Grey pictures under `folder`/pictures, and a plan whose model calls any with a red spot faulty.

    Every third is filed as faulty and has a spot. Of the clean ones, every second has one too, and so is a mistake.
    """
    random = np.random.default_rng(0)
    for number in range(count):
        pixels = random.integers(90, 130, (32, 32, 1), np.uint8).repeat(3, axis=2)
        if number % 3 != 2:
            top, left = 8 * random.integers(4, size=2) + 2
            pixels[top : top + 3, left : left + 3] = (255, 0, 0)
        path = folder / "pictures" / classes[number % 3 == 0].replace("/", "") / f"{number:03}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(path)
    nodes = [
        ("ReduceMax", "image", "peaks", {"axes": [2, 3], "keepdims": 0}),
        ("Gemm", "peaks gains offsets", "scores"),
    ]
    constants = {"gains": np.float32([[0, 20], [0, 0], [0, 0]]), "offsets": np.float32([0, -16])}
    model = toys.save_model(folder / "spots.onnx", nodes, ["N", 3, 32, 32], **constants)
    (folder / "classes.txt").write_text("\n".join(classes), encoding="utf-8")
    choice = ModelChoice(str(model), "0..1", folder / "classes.txt")
    return StudyPlan(folder / "pictures", choice, SearchSettings(target="true"), Segmentation("squares", 0.4))


def arguments(plan, out, *more):
    model = ["--model", plan.model.source, "--labels", plan.model.labels]
    return [str(each) for each in ("study", plan.folder, "--out", out, *model, *OPTIONS, *more)]


def results(out):
    """The lines of results.jsonl, without what may differ between runs."""
    lines = [json.loads(line) for line in (out / "results.jsonl").read_bytes().splitlines()]
    for each in (*lines, *(line["attributes"] for line in lines if "attributes" in line)):
        each.pop("seconds", None)
        each.pop("model_calls", None)
    return lines


def lines_in(out):
    return (out / "results.jsonl").read_bytes().count(b"\n") if (out / "results.jsonl").exists() else 0


def study(plan, out, workers=None):
    run(run_study(plan, out, workers))
    return run(read_findings(out))


def asking(plan, **settings):
    return replace(plan, search=replace(plan.search, **settings))


def narrowly(plan):
    """With this fill, a spot's removal takes the model only just past its boundary, so every answer is weak."""
    return asking(plan, fill="colour", colour=(200, 0, 0))
