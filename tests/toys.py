"""Real ONNX classifiers whose answers are known by construction."""

import itertools
import tempfile
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from counterlens.core import Explainer, ModelChoice, Scene, SearchSettings, load_model, run
from counterlens.resources import RESOURCES

EOSINOPHIL = RESOURCES / "examples" / "eosinophil.png"
NEUTROPHIL = RESOURCES / "examples" / "neutrophil.png"
DOTTED = RESOURCES / "examples" / "dotted-neutrophil.png"
DOT = (108, 30)


def save_model(path, nodes, input_shape, *, dtype=TensorProto.FLOAT, outputs="scores", metadata=None, **constants):
    """`nodes` lead from "image" to `outputs`. Each is (operator, inputs, output) and optionally attributes."""
    graph = helper.make_graph(
        [helper.make_node(op, inputs.split(), [out], **(rest[0] if rest else {})) for op, inputs, out, *rest in nodes],
        "toy",
        [helper.make_tensor_value_info("image", dtype, input_shape)],
        [onnx.ValueInfoProto(name=name) for name in outputs.split()],
        [numpy_helper.from_array(np.asarray(value), name) for name, value in constants.items()],
    )
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("ai.onnx.ml", 2), helper.make_opsetid("maker", 1)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=8)
    helper.set_model_props(model, metadata or {})
    onnx.save(model, path)
    return path


def channel_means(path, input_shape=("N", 3, 8, 8), *, last="Identity", axes=(2, 3), **options):
    """Scores are the means of the three channels, as the model received them."""
    nodes = [("ReduceMean", "image", "means", {"axes": axes, "keepdims": 0}), (last, "means", "scores")]
    return save_model(path, nodes, input_shape, **options)


def load(path, preprocess="0..1", **options):
    return run(load_model(ModelChoice(str(path), preprocess, **options)))


def brightness(path, gains, offsets, *, last="Identity", side=8, **options):
    """Each score is the mean of the whole input, times its gain, plus its offset."""
    nodes = [
        ("ReduceMean", "image", "mean", {"axes": [1, 2, 3]}),
        ("Flatten", "mean", "column"),
        ("Gemm", "column gains offsets", "linear"),
        (last, "linear", "scores"),
    ]
    constants = {"gains": np.float32([gains]), "offsets": np.float32(offsets)}
    return save_model(path, nodes, ["N", 3, side, side], **constants, **options)


class Stripes:
    """A white picture of numbered stripes, and a model that looks its logits up by which stripes are black.

    `logits` maps a frozenset of removed stripes to a row. `asked` lists the sets that reached the model, in order.
    """

    def __init__(self, count, logits, ids=None):
        sets = self.sets = [frozenset(i for i in range(count) if number >> i & 1) for number in range(2**count)]
        nodes = [
            ("ReduceMax", "image", "brightness", {"axes": [1, 2], "keepdims": 0}),
            ("Less", "brightness half", "black"),
            ("Cast", "black", "bits", {"to": TensorProto.INT64}),
            ("MatMul", "bits powers", "row"),
            ("Gather", "table row", "scores"),
        ]
        constants = {"half": np.float32(0.5), "powers": 2 ** np.arange(count, dtype=np.int64)}
        with tempfile.TemporaryDirectory() as folder:
            table = np.array([logits(each) for each in sets], np.float32)
            path = save_model(Path(folder, "stripes.onnx"), nodes, ["N", 3, 4, count], table=table, **constants)
            self.classifier = run(load_model(ModelChoice(str(path), "0..1")))
        self.asked = []
        score = self.classifier._runner.network

        def spy(tensor):
            self.asked += [set(np.flatnonzero(picture.max(axis=(0, 1)) < 0.5).tolist()) for picture in tensor]
            return score(tensor)

        spy.path = score.path
        self.classifier._runner.network = spy
        ids = np.tile(np.array(ids or range(count), np.uint16), (4, 1))
        self.scene = Scene(np.full((4, count, 3), 255, np.uint8), ids)
        self.explainer = Explainer(self.classifier, self.scene)
        self.asked.clear()

    def search(self, **settings):
        return run(self.explainer.search(SearchSettings(**{"fill": "colour", "search": "paper"} | settings)))


def first_class_scores(scores, default=9.0):
    """Logits in which class 0 has the listed score for a set such as "02", and its rival always has 0."""
    return lambda removed: [scores.get("".join(map(str, sorted(removed))), default) if removed else 10.0, 0.0]


def proper_subsets(items):
    return [frozenset(each) for size in range(len(items)) for each in itertools.combinations(items, size)]


def textures(path):
    """Two logits from random filters and places, so that any change in how 16×16 pixels are prepared moves them."""
    random = np.random.default_rng(0)
    nodes = [
        ("Conv", "image kernels", "maps"),
        ("Tanh", "maps", "bent"),
        ("Flatten", "bent", "row"),
        ("MatMul", "row weights", "scores"),
    ]
    kernels, weights = random.normal(0, 0.3, (4, 3, 3, 3)), random.normal(0, 0.04, (4 * 14 * 14, 2))
    return save_model(path, nodes, ["N", 3, 16, 16], kernels=np.float32(kernels), weights=np.float32(weights))
