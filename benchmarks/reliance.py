"""Whether reliance names the part that a planted model is known to use, and how often its intervals hold the mean.

python benchmarks/reliance.py OUTLINED [--half tuned|reported] [--only planted|intervals]

OUTLINED is a folder or archive of cells, each with a STEM_mask.png in which 128 is cytoplasm and 255 nucleus.
"""

import argparse
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from counterlens.core import Classifier, Explainer, ModelChoice, Scene, load_model, read_picture, run
from counterlens.core.arrays import Floats, Pixels
from counterlens.core.search.reliance import Reliance
from counterlens.core.segments.background import find_background
from counterlens.core.studies.reliance import interval

SIDE, BACKGROUND, CYTOPLASM, NUCLEUS = 128, 0, 128, 255
NAMES = {BACKGROUND: "background", CYTOPLASM: "cytoplasm", NUCLEUS: "nucleus"}
DARK = 85
SIZES, DRAWS = (3, 5, 10, 30, 100), 2000

Step = tuple[str, str, str, dict[str, Any]]
Tint = Sequence[float]


class Reader(NamedTuple):
    """Steps from "image" to "weights", which say where the model looks, and to the "values" that it averages there."""

    steps: list[Step]
    constants: dict[str, Any]


class Planted(NamedTuple):
    title: str
    part: str
    classifier: Classifier
    scenes: list[Scene]


def cells(folder: Path, half: str) -> list[Scene]:
    scenes = []
    for mask in sorted(folder.rglob("*_mask.png"))[half == "reported" :: 2]:
        picture = next(mask.parent.glob(f"{mask.stem.removesuffix('_mask')}.*"))
        pixels = cv2.resize(read_picture(picture).pixels, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
        ids = cv2.resize(read_picture(mask).pixels[..., 0], (SIDE, SIDE), interpolation=cv2.INTER_NEAREST_EXACT)
        scenes.append(Scene(pixels.astype(np.uint8), ids.astype(np.uint16), NAMES))
    return scenes


def tinted(scene: Scene, tint: Tint, *, whole: bool) -> Scene:
    """The glass gets the colour `tint`, as by another lamp, or by a dye that spares the cell."""
    pixels = np.clip(scene.pixels * np.divide(tint, find_background(scene.pixels)), 0, 255).round().astype(np.uint8)
    return Scene(np.where(whole | (scene.ids == BACKGROUND)[..., None], pixels, scene.pixels), scene.ids, NAMES)


def fixed_places(kind: str) -> Reader:
    offsets = np.abs(np.linspace(-1, 1, SIDE))
    places = {
        "corners": np.minimum(offsets[:, None], offsets) > 0.8,
        "rim": np.maximum(offsets[:, None], offsets) > 0.92,
        "top edge": np.arange(SIDE)[:, None].repeat(SIDE, axis=1) < 4,
    }
    return Reader([("Identity", "image", "values", {})], {"weights": places[kind][None, None]})


def palest(sharpness: float) -> Reader:
    """It finds the glass by its lightness, wherever it lies."""
    steps: list[Step] = [
        ("Identity", "image", "values", {}),
        ("AveragePool", "image", "smooth", {"kernel_shape": [9, 9], "pads": [4] * 4}),
        ("ReduceMean", "smooth", "grey", {"axes": [1]}),
        ("Mul", "grey sharpness", "sharpened", {}),
        ("Exp", "sharpened", "weights", {}),
    ]
    return Reader(steps, {"sharpness": sharpness})


def nucleus(trait: str) -> Reader:
    """It takes for the nucleus what is dark in green."""
    window: dict[str, Any] = {"kernel_shape": [5, 5], "pads": [2] * 4}
    steps: list[Step] = [
        ("Conv", "image green", "level", {}),
        ("Less", "level limit", "dark", {}),
        ("Cast", "dark", "found", {"to": TensorProto.FLOAT}),
    ]
    everywhere: Step = ("Max", "found one", "weights", {})
    there: Step = ("Identity", "found", "weights", {})
    traits: dict[str, list[Step]] = {
        "size": [everywhere, ("Identity", "found", "values", {})],
        "outline": [everywhere, ("MaxPool", "found", "grown", window), ("Sub", "grown found", "values", {})],
        "colour": [there, ("Identity", "image", "values", {})],
        "darkness": [there, ("Sub", "limit level", "values", {})],
    }
    constants = {"green": np.reshape([0, 1, 0], (1, 3, 1, 1)), "limit": (DARK - 0.5) / 255, "one": 1}
    return Reader(steps + traits[trait], constants)


def only_nucleus_dark(scene: Scene) -> Scene:
    """Dark granules and red cells are made just too pale to pass for the nucleus. Only then is the answer known."""
    pixels = scene.pixels.copy()
    pixels[..., 1] = np.maximum(pixels[..., 1], DARK * (scene.ids != NUCLEUS))
    return Scene(pixels, scene.ids, NAMES)


def model(folder: Path, reader: Reader, gains: Floats, offsets: Floats, last: str = "Identity") -> Classifier:
    """Logits that are linear in what `reader` reads."""
    mean: dict[str, Any] = {"axes": [2, 3], "keepdims": 0}
    steps: list[Step] = [
        *reader.steps,
        ("Mul", "values weights", "weighted", {}),
        ("ReduceMean", "weighted", "sums", mean),
        ("ReduceMean", "weights", "total", mean),
        ("Add", "total floor", "divisor", {}),
        ("Div", "sums divisor", "read", {}),
        ("Gemm", "read gains offsets", "logits", {}),
        (last, "logits", "scores", {}),
    ]
    constants = reader.constants | {"gains": gains, "offsets": offsets, "floor": 1e-4}
    used = {name for _, inputs, _, _ in steps for name in inputs.split()}
    graph = helper.make_graph(
        [helper.make_node(op, inputs.split(), [out], **options) for op, inputs, out, options in steps],
        "planted",
        [helper.make_tensor_value_info("image", TensorProto.FLOAT, ["N", 3, SIDE, SIDE])],
        [onnx.ValueInfoProto(name="scores")],
        [numpy_helper.from_array(np.asarray(constants[name], np.float32), name) for name in used & constants.keys()],
    )
    path = folder / f"planted-{len(list(folder.glob('*.onnx')))}.onnx"
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), path)
    return run(load_model(ModelChoice(str(path), "0..1", scores="logits" if last == "Identity" else "probabilities")))


def readings(folder: Path, reader: Reader, pixels: Pixels) -> Floats:
    channels = 3 if ("Identity", "image", "values", {}) in reader.steps else 1
    return model(folder, reader, np.eye(channels, 3), np.zeros(3))(pixels)[:, :channels]


def fitted(folder: Path, reader: Reader, read: Floats, classes: Sequence[int], last: str = "Identity") -> Classifier:
    """A linear discriminant, fitted to the `classes` of the pictures that gave these readings."""
    centres = np.array([read[np.equal(classes, each)].mean(axis=0) for each in range(max(classes) + 1)])
    spread = np.atleast_2d(np.cov((read - centres[classes]).T))
    gains = np.linalg.solve(spread + 0.1 * np.trace(spread) * np.eye(len(spread)) + 1e-6, centres.T)
    return model(folder, reader, gains, -0.5 * (centres.T * gains).sum(axis=0), last)


def tint_model(folder: Path, scenes: list[Scene], reader: Reader, tints: Sequence[Tint], *, whole: bool) -> Planted:
    classes = [at % len(tints) for at in range(len(scenes))]
    shown = [tinted(scene, tints[each], whole=whole) for scene, each in zip(scenes, classes, strict=True)]
    read = readings(folder, reader, np.stack([each.pixels for each in shown]))
    return Planted(
        "", NAMES[BACKGROUND], fitted(folder, reader, read, classes, "Softmax" if whole else "Identity"), shown
    )


def nucleus_model(folder: Path, shown: list[Scene], trait: str, *, knows_empty: bool) -> Planted:
    """Its classes are the halves of the cells by `trait`. Unless it `knows_empty` fields, they get one of the two."""
    pixels = np.stack([each.pixels for each in shown] + [np.full((SIDE, SIDE, 3), 230, np.uint8)] * knows_empty)
    read = readings(folder, reader := nucleus(trait), pixels)
    classes = [*(read[: len(shown), 0] > np.median(read[: len(shown), 0])).astype(int), *[2] * knows_empty]
    return Planted("", NAMES[NUCLEUS], fitted(folder, reader, read, classes), shown)


def planted(folder: Path, scenes: list[Scene], half: str) -> Iterator[Planted]:
    """The halves share no cell, tint or reader, except that both judge a nucleus by its size."""
    random = np.random.default_rng(1)
    palettes: dict[str, Sequence[Tint]] = {
        "pink or blue": [(245, 215, 220), (215, 225, 245)],
        "two yellows": [(250, 240, 215), (250, 235, 180)],
        "two greys": [(245, 245, 245), (210, 210, 210)],
    }
    readers, traits = {"corners": fixed_places("corners"), "pale places": palest(30)}, ["size", "colour"]
    if half == "reported":
        palettes = {f"{number} random tints": random.integers(200, 250, (number, 3)).tolist() for number in (2, 3, 5)}
        palettes["two faint tints"] = [(240, 234, 228), (230, 236, 238)]
        readers = {"rim": fixed_places("rim"), "top edge": fixed_places("top edge"), "palest place": palest(70)}
        traits = ["size", "outline", "darkness"]
    for row, (place, reader) in enumerate(readers.items()):
        for column, (title, tints) in enumerate(palettes.items()):
            whole = bool((row + column) % 2)
            made = tint_model(folder, scenes, reader, tints, whole=whole)
            yield made._replace(title=f"Tint of the {place}, {title}, {'lamp' if whole else 'dye'}")
    tints = [each for palette in palettes.values() for each in palette]
    natural = [tinted(scene, tints[at % len(tints)], whole=False) for at, scene in enumerate(scenes)]
    for trait in traits:
        for knows_empty in (True, False):
            made = nucleus_model(folder, list(map(only_nucleus_dark, natural)), trait, knows_empty=knows_empty)
            yield made._replace(title=f"Nucleus's {trait}, {'with' if knows_empty else 'no'} class for an empty field")
        made = nucleus_model(folder, natural, trait, knows_empty=True)
        yield made._replace(title=f"Nucleus's {trait}, with all else that is dark")


def weigh(classifier: Classifier, scene: Scene) -> tuple[Reliance, int]:
    """With the number of pictures that the model scored for it."""
    calls: list[int] = []

    def counted(pictures: Pixels) -> Floats:
        calls.append(len(pictures))
        return classifier(pictures)

    reliance = run(Explainer(classifier, scene, score=counted).reliance())
    assert reliance
    return reliance, sum(calls)


def share_of(part: str, reliance: Reliance) -> float:
    return sum(each.share or 0 for each in reliance.parts if each.name == part)


def names(part: str, reliance: Reliance) -> bool:
    return reliance.only == part if reliance.finding else max(reliance.parts, key=lambda p: p.share or 0).name == part


def report_planted(folder: Path, scenes: list[Scene], half: str) -> None:
    print(
        f"{len(scenes)} cells. Share: mean over the judged. Named: of all pictures, by the largest share or as `only`."
    )
    for each in planted(folder, scenes, half):
        found, calls = zip(*(weigh(each.classifier, scene) for scene in each.scenes), strict=True)
        judged = [one for one in found if not one.finding]
        share, leads = (np.mean([measure(each.part, one) for one in judged]) for measure in (share_of, names))
        named = np.mean([names(each.part, one) for one in found])
        figures = f"judged {len(judged):3}  share {share:4.0%}  leads {leads:4.0%}  named {named:4.0%}"
        print(f"{each.title:58} {figures}  calls {np.mean(calls):.0f}, at most {max(calls)}")


def report_intervals(scenes: list[Scene]) -> None:
    """Samples are drawn from shares that real models gave, and from made-up ones that are hard for any interval."""
    random, populations = np.random.default_rng(2), dict[str, Floats]()
    for name in ("blood-cells", "blood-cells-flawed"):
        classifier = run(load_model(ModelChoice(name)))
        judged = [found for found, _ in (weigh(classifier, scene) for scene in scenes) if not found.finding]
        populations |= {f"{name}, {part}": np.array([share_of(part, one) for one in judged]) for part in NAMES.values()}
    for rate in (0.03, 0.1, 0.5):
        populations[f"A shortcut in {rate:.0%}"] = np.where(random.random(10_000) < rate, 0.95, 0.02)
    print(f"Coverage and mean width of 95% intervals, from {DRAWS:,} samples of {SIZES} pictures")
    for name, shares in populations.items():
        ends = [np.array([interval(random.choice(shares, size)) for _ in range(DRAWS)]).T for size in SIZES]
        held = [
            f"{np.mean((low <= shares.mean()) & (shares.mean() <= high)):6.1%} ({np.mean(high - low):.2f})"
            for low, high in ends
        ]
        print(f"{name:32}", *held)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("outlined", type=Path)
    parser.add_argument("--half", choices=["tuned", "reported"], default="reported")
    parser.add_argument("--only", choices=["planted", "intervals"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.outlined.is_file():
            shutil.unpack_archive(options.outlined, folder)
        scenes = cells(Path(folder) if options.outlined.is_file() else options.outlined, options.half)
        if options.only != "intervals":
            report_planted(Path(folder), scenes, options.half)
        if options.only != "planted":
            report_intervals(scenes)


if __name__ == "__main__":
    main()
