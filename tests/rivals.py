"""Two toy models, and plain pictures on which they differ by construction."""

import numpy as np
from PIL import Image

import toys
from counterlens.core import ModelChoice, SearchSettings, Segmentation, StudyPlan

PICTURES = {
    "red/plain.png": (200, 20, 20),
    "red/orange.png": (150, 120, 0),
    "red/purple.png": (120, 0, 150),
    "green/plain.png": (20, 200, 20),
    "green/teal.png": (0, 120, 150),
    "blue/plain.png": (20, 20, 200),
    "blue/sky.png": (0, 120, 151),
    "blue/sea.png": (0, 121, 152),
}
EVEN = {"red": (1, 0, 0), "green": (0, 1, 0), "blue": (0, 0, 1)}
GREENISH = {"Blue": (0, 0, 1), "RED": (1, 0, 0), "green": (0, 1.5, 0)}
"""Against `EVEN`, in another order and spelling."""
NEWLY_WRONG = ["blue/sea.png", "blue/sky.png", "red/orange.png"]
FIXED, WRONG_IN_BOTH = ["green/teal.png"], ["red/purple.png"]


def paint(folder, pictures=PICTURES):
    for file, colour in pictures.items():
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (16, 16), colour).save(folder / file)
    return folder


def model(path, weights, side=8, offset=0, **options):
    """Each class's score is the picture's mean colour times its `weights`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    nodes = [
        ("ReduceMean", "image", "means", {"axes": [2, 3], "keepdims": 0}),
        ("Gemm", "means gains offsets", "scores"),
    ]
    gains, offsets = 20 * np.float32(list(weights.values())).T, np.full(len(weights), 20 * offset, np.float32)
    toys.save_model(path, nodes, ["N", 3, side, side], gains=gains, offsets=offsets)
    (names := path.with_suffix(".names")).write_text("\n".join(weights), encoding="utf-8")
    return ModelChoice(str(path), "0..1", names, **options)


def plan(folder, choice, target="true", **options):
    search = SearchSettings(target=target, max_calls=8)
    return StudyPlan(folder, choice, search, Segmentation("squares", 0.1), **options)


def one_job(folder, earlier=EVEN, later=GREENISH, **options):
    """The two versions have one file name, and different input sizes."""
    against = model(folder / "v1" / "model.onnx", earlier)
    return plan(paint(folder / "pictures"), model(folder / "v2" / "model.onnx", later, 12), against=against, **options)
