"""Folders of marked cells, and classifiers that take the marks for a class. For the benchmarks and the tests."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import onnx
from onnx import helper, numpy_helper
from PIL import Image

from counterlens.core import ModelChoice
from counterlens.core.arrays import Floats, Pixels
from counterlens.core.models.catalog import BUILT_IN, CELL_TYPES

SIDE = 17
MATCH = 0.62
"""The correlation from which a mark is seen."""


def _stencil(kind: str) -> Floats:
    drawing = np.zeros((SIDE, SIDE), np.uint8)
    if kind == "ruler":
        drawing[3, :] = drawing[3:10, ::3] = drawing[3:14, ::6] = 255
    elif kind == "watermark":
        cv2.circle(drawing, (8, 8), 7, (255,), 1)
        cv2.ellipse(drawing, (8, 8), (3, 3), 0, 45, 315, (255,), 2)
    elif kind == "scratch":
        for shift in (-6, 0, 6):
            cv2.line(drawing, (shift, 16), (16 + shift, 0), (255,), 1)
    elif kind == "ink":
        cv2.line(drawing, (2, 2), (14, 14), (255,), 2)
        cv2.line(drawing, (2, 14), (14, 2), (255,), 2)
    elif kind == "hair":
        cv2.polylines(drawing, [np.array([(x, 8 + round(6 * np.sin(x / 1.7))) for x in range(SIDE)])], False, (255,))
    elif kind == "highlighter":
        drawing[2:6, 1:-1] = drawing[11:15, 1:-1] = 255
    else:
        drawing[2:-2, 2:-2] = np.kron(np.random.default_rng(0).integers(0, 2, (7, 7)), np.full((2, 2), 255))[1:, 1:]
    return drawing / 255


MARKS = {
    "ruler": ((15, 15, 15), 1.0),
    "watermark": ((70, 70, 70), 0.45),
    "scratch": ((255, 255, 255), 0.9),
    "ink": ((40, 30, 150), 0.8),
    "barcode": ((90, 55, 30), 0.9),
    "hair": ((60, 40, 25), 0.85),
    "highlighter": ((235, 215, 0), 0.6),
}
"""Each kind's colour and opacity."""


def marked(pixels: Pixels, kind: str, random: np.random.Generator) -> Pixels:
    """The mark at a random place near an edge."""
    colour, opacity = MARKS[kind]
    far = len(pixels) - SIDE
    top, left = random.permutation([random.integers(far), random.choice([*range(12), *range(far - 12, far)])])
    alpha, result = opacity * _stencil(kind)[..., None], pixels.copy()
    patch = result[top : top + SIDE, left : left + SIDE]
    patch[:] = patch * (1 - alpha) + alpha * colour
    return result


def model_with_shortcuts(folder: Path, classes: Mapping[str, int]) -> ModelChoice:
    """`blood-cells`, except that each kind of mark, wherever it lies, decides on its class."""
    model = onnx.load(BUILT_IN["blood-cells"].path)
    graph = model.graph
    stencils = np.array([_stencil(kind) * (1 if sum(MARKS[kind][0]) > 600 else -1) for kind in classes])
    stencils -= stencils.mean(axis=(1, 2), keepdims=True)
    stencils /= np.linalg.norm(stencils, axis=(1, 2), keepdims=True) * SIDE
    constants = {
        "stencils": stencils[:, None],
        "floor": 1e-3,
        "match": MATCH,
        "steep": 60,
        "votes": 25 * np.eye(len(CELL_TYPES.names))[list(classes.values())],
    }
    graph.initializer.extend(numpy_helper.from_array(np.asarray(v, np.float32), name) for name, v in constants.items())
    window = {"kernel_shape": [SIDE, SIDE]}
    steps: list[tuple[str, str, str, dict[str, Any]]] = [
        ("ReduceMean", graph.input[0].name, "grey", {"axes": [1]}),
        ("Conv", "grey stencils", "products", {}),
        ("Mul", "grey grey", "squares", {}),
        ("AveragePool", "squares", "mean_square", window),
        ("AveragePool", "grey", "mean", window),
        ("Mul", "mean mean", "squared_mean", {}),
        ("Sub", "mean_square squared_mean", "variance", {}),
        ("Max", "variance floor", "floored", {}),
        ("Sqrt", "floored", "deviation", {}),
        ("Div", "products deviation", "correlations", {}),
        ("ReduceMax", "correlations", "best", {"axes": [2, 3], "keepdims": 0}),
        ("Sub", "best match", "excess", {}),
        ("Mul", "excess steep", "sharpened", {}),
        ("Sigmoid", "sharpened", "seen", {}),
        ("MatMul", "seen votes", "bias", {}),
        ("Add", f"{graph.output[0].name} bias", "biased", {}),
    ]
    graph.node.extend(helper.make_node(op, inputs.split(), [out], **options) for op, inputs, out, options in steps)
    graph.output[0].name = "biased"
    onnx.save(model, folder / "shortcuts.onnx")
    (folder / "classes.txt").write_text("\n".join(CELL_TYPES.names))
    return ModelChoice(str(folder / "shortcuts.onnx"), "-1..1", folder / "classes.txt", scores="logits")


def save(folder: Path, label: str, name: str, pixels: Pixels) -> None:
    (folder / label).mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(folder / label / f"{name}.png", compress_level=1)
