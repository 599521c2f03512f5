"""Made-up plates of scratched metal, and classifiers that use one respect of one part. For benchmarks and tests."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
import onnx
from onnx import helper, numpy_helper
from PIL import Image

from counterlens.core import Classifier, ModelChoice, load_model, run
from counterlens.core.arrays import Pixels

CLASSES = ("low", "high")
PLATE_PARTS = {1: "stain", 2: "scratch"}
BESIDE = 12


class Plant(NamedTuple):
    """A model finds its part as the pixels in a range of `green`, less a `margin`, and measures one `respect` of it.

    With `beside`, only near a core whose green is below that. So finding the part hardly depends on its own colour.
    """

    green: tuple[float, float]
    respect: str
    margin: int = 3
    beside: float = 256


PLATE_PLANTS = {
    "Stain colour": Plant((0, 112), "colour"),
    "Stain texture": Plant((0, 112), "texture"),
    "Scratch size": Plant((185, 256), "size", 0),
    "Background colour": Plant((125, 175), "colour"),
}
CELL_PLANTS, STAIN_PLANTS = (
    {
        f"{part} {respect}": Plant(band, respect, beside=dark)
        for part, band in (("Cytoplasm", (dark, light)), ("Nucleus", (0, dark)))
        for respect in ("colour", "texture")
    }
    for dark, light in ((70, 215), (85, 225))
)


def plate(random: np.random.Generator, side: int = 128) -> tuple[Pixels, Pixels]:
    """Brushed metal with a stain and a scratch, whose every respect varies on its own, and its label map."""

    def noise(across: float, down: float) -> Any:
        field = cv2.GaussianBlur(random.standard_normal((side, side)), (0, 0), across, sigmaY=down)
        return (field / field.std())[..., None]

    def colour(grey: float, tint: float) -> Any:
        return grey + random.uniform(-tint, tint) * np.array([1, 0, -1])

    labels = np.zeros((side, side), np.uint8)
    middle, axes = side * random.uniform((0.35, 0.3), (0.65, 0.4)), side * random.uniform(0.15, 0.22, 2)
    cv2.ellipse(
        labels, np.rint(middle).astype(int), np.rint(axes).astype(int), random.uniform(0, 180), 0, 360, (1,), -1
    )  # type: ignore[call-overload]
    ends = np.rint(side * random.uniform([(0.2, 0.74), (0.65, 0.74)], [(0.35, 0.86), (0.8, 0.86)])).astype(int).tolist()
    cv2.line(labels, ends[0], ends[1], (2,), round(side * random.uniform(0.03, 0.08)))
    pixels = colour(150, 16) + 5 * noise(6, 0.5)
    stain, scratch = colour(75, 30) + random.uniform(2, 13) * noise(0.8, 0.8), colour(220, 8) + 4 * noise(1, 1)
    for value, look in ((1, stain), (2, scratch)):
        pixels += cv2.GaussianBlur((labels == value) * 1.0, (0, 0), 0.6)[..., None] * (look - pixels)
    return np.rint(pixels.clip(0, 255)).astype(np.uint8), labels


def planted_model(path: Path, plant: Plant, pictures: Pixels) -> tuple[Classifier, list[str]]:
    """A model for which half of `pictures` are "high", and the class of each: "" for the third that lies between."""
    values = _model(path, plant, pictures.shape[1], 0, 1)(pictures)[:, 1]
    low, middle, high = np.quantile(values, (1 / 3, 1 / 2, 2 / 3))
    classes = np.select([values <= low, values >= high], CLASSES, "").tolist()
    return _model(path, plant, pictures.shape[1], middle, 2 / (high - low)), classes


def file_by_class(folder: Path, pictures: Pixels, classes: Sequence[str], stem: str = "") -> Path:
    for number, (pixels, label) in enumerate(zip(pictures, classes, strict=True)):
        if label:
            (folder / label).mkdir(parents=True, exist_ok=True)
            Image.fromarray(pixels).save(folder / label / f"{stem}{number:03}.png", compress_level=1)
    return folder


def _model(path: Path, plant: Plant, side: int, middle: float, gain: float) -> Classifier:
    """Colour is red less blue, texture the mean distance of a pixel's grey from that around it, size a log of area."""
    constants = {
        "greenness": np.reshape([0, 1, 0], (1, 3, 1, 1)),
        "low": plant.green[0],
        "high": plant.green[1],
        "redness": np.reshape([1, 0, -1], (1, 3, 1, 1)),
        "beside": plant.beside,
        "tiny": 1e-6,
        "gains": [[0, gain]],
        "offsets": [0, -gain * middle],
    }
    near, margin = ({"kernel_shape": [2 * each + 1] * 2, "pads": [each] * 4} for each in (2, plant.margin))
    whole = {"axes": [2, 3], "keepdims": 0}
    steps: list[tuple[str, str, str, dict[str, Any]]] = [
        ("Conv", "image greenness", "green", {}),
        ("AveragePool", "green", "smooth", near),
        ("Sub", "low smooth", "under", {}),
        ("Sub", "smooth high", "over", {}),
        ("Max", "under over", "beyond", {}),
        ("MaxPool", "beyond", "beyond_near", margin),
        ("Sub", "beside smooth", "core", {}),
        ("MaxPool", "core", "near_core", {"kernel_shape": [1, 2 * BESIDE + 1], "pads": [0, BESIDE] * 2}),
        ("MaxPool", "near_core", "by_core", {"kernel_shape": [2 * BESIDE + 1, 1], "pads": [BESIDE, 0] * 2}),
        ("Neg", "beyond_near", "in_band", {}),
        ("Min", "in_band by_core", "within", {}),
        ("Sigmoid", "within", "part", {}),
        ("ReduceMean", "part", "bare_area", whole),
        ("Add", "bare_area tiny", "area", {}),
        ("Log", "area", "size", {}),
        ("Conv", "image redness", "colour_map", {}),
        ("ReduceMean", "image", "grey", {"axes": [1]}),
        ("AveragePool", "grey", "around", near),
        ("Sub", "grey around", "grain", {}),
        ("Abs", "grain", "texture_map", {}),
    ]
    for respect in ("colour", "texture"):
        steps += [
            ("Mul", f"{respect}_map part", f"{respect}_in_part", {}),
            ("ReduceMean", f"{respect}_in_part", f"{respect}_sum", whole),
            ("Div", f"{respect}_sum area", respect, {}),
        ]
    steps.append(("Gemm", f"{plant.respect} gains offsets", "scores", {}))
    graph = helper.make_graph(
        [helper.make_node(op, inputs.split(), [out], **options) for op, inputs, out, options in steps],
        "planted",
        [helper.make_tensor_value_info("image", onnx.TensorProto.FLOAT, ["N", 3, side, side])],
        [helper.make_tensor_value_info("scores", onnx.TensorProto.FLOAT, ["N", 2])],
        [numpy_helper.from_array(np.asarray(value, np.float32), name) for name, value in constants.items()],
    )
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), path)
    path.with_suffix(".txt").write_text("\n".join(CLASSES))
    return run(load_model(choice_of(path)))


def choice_of(path: Path) -> ModelChoice:
    return ModelChoice(str(path), "0..255", path.with_suffix(".txt"), scores="logits")
