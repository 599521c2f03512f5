"""A trained network as an ONNX file."""

import copy
import io
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import nn

from counterlens.core.files import write_bytes

SMALL_WEIGHT = 4096


def write_onnx(net: nn.Module, path: Path, shape: tuple[int, ...], takes: str, gives: str) -> Path:
    """`shape` is that of one input. The batch size stays free."""
    net, example, file = copy.deepcopy(net).cpu(), torch.randn(2, *shape), io.BytesIO()
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # The newer exporter needs onnxscript.
        torch.onnx.export(
            net,
            (example,),
            file,
            input_names=[takes],
            output_names=[gives],
            dynamic_axes={takes: {0: "batch"}, gives: {0: "batch"}},
            opset_version=17,
            do_constant_folding=False,  # It would store each modulated weight twice; ONNX Runtime folds on loading.
            dynamo=False,
        )
    model = onnx.load_from_string(file.getvalue())
    for axis, size in zip(model.graph.output[0].type.tensor_type.shape.dim[1:], net(example).shape[1:], strict=True):
        axis.dim_value = size
    _halve_storage(model.graph)
    write_bytes(path, model.SerializeToString())
    return path


def _halve_storage(graph: onnx.GraphProto) -> None:
    """Store large weights as float16. ONNX Runtime folds the casts back when it loads the file."""
    for weight in graph.initializer:
        if weight.data_type == onnx.TensorProto.FLOAT and np.prod(weight.dims) > SMALL_WEIGHT:
            name = weight.name
            weight.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(weight).astype(np.float16), f"{name}.half"))
            graph.node.insert(0, helper.make_node("Cast", [weight.name], [name], to=onnx.TensorProto.FLOAT))
