"""Writes two models of other kinds, made from the built-in ones: python benchmarks/other_models.py FOLDER

`grey.onnx` is `mobilenet-v2` with one channel of input; use it with `--preprocess 0..1 --fit crop-margin`.
`raw.onnx` gives `blood-cells`' lead of Eosinophil as a score on a scale of its own; use it with
`--preprocess=-1..1 --positive Eosinophil --threshold 500`.
"""

import sys
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from counterlens.core import load_model, run
from counterlens.core.models.profile import PRESETS


def loaded(name: str, **constants: np.ndarray) -> onnx.ModelProto:
    model = onnx.load(run(load_model(name)).files[0])
    model.graph.initializer.extend(
        numpy_helper.from_array(value.astype(np.float32), key) for key, value in constants.items()
    )
    return model


def grey() -> onnx.ModelProto:
    mean, deviation = (np.reshape(each, (3, 1, 1)) / 255 for each in PRESETS["imagenet"][2:4])
    model = loaded("mobilenet-v2", grey_mean=mean, grey_deviation=deviation)
    model.graph.node.insert(0, helper.make_node("Sub", ["grey", "grey_mean"], ["centred"]))
    model.graph.node.insert(1, helper.make_node("Div", ["centred", "grey_deviation"], [model.graph.input[0].name]))
    model.graph.input[0].CopyFrom(helper.make_tensor_value_info("grey", TensorProto.FLOAT, ["N", 1, 224, 224]))
    return model


def raw() -> onnx.ModelProto:
    model = loaded("blood-cells", lead=30 * (np.eye(5)[:, [1]] - 0.2), zero=np.array([440]))
    model.graph.node.append(helper.make_node("Gemm", [model.graph.output[0].name, "lead", "zero"], ["raw"]))
    model.graph.output[0].CopyFrom(helper.make_tensor_value_info("raw", TensorProto.FLOAT, ["N", 1]))
    return model


if __name__ == "__main__":
    for make in (grey, raw):
        onnx.save(make(), Path(sys.argv[1], f"{make.__name__}.onnx"))
