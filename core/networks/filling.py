"""Puts published weights into a graph that `training/helper_graphs.py` left empty."""

from pathlib import Path

import numpy as np
import onnx
import safetensors.numpy
from onnx import TensorProto, helper, numpy_helper

SCALE = ".scale"
# Seven bits: processors without VNNI add two products in 16 bits, which eight would overflow.
LARGEST_STEP = 63


def filled(graph: Path, published: bytes) -> bytes:
    """Each empty tensor is named after a weight, and its type says how to store it. Int8 is for a linear layer."""
    model, weights = onnx.load(graph), safetensors.numpy.load(published)
    empty = [tensor for tensor in model.graph.initializer if not tensor.raw_data]
    for name in (tensor.name for tensor in empty if tensor.data_type == TensorProto.INT8):
        scale = weights[name + SCALE] = np.abs(weights[name]).max(axis=1).clip(1e-12) / LARGEST_STEP
        weights[name] = np.rint(weights[name].T / scale)
    for tensor in empty:
        values = weights[tensor.name].astype(helper.tensor_dtype_to_np_dtype(tensor.data_type))
        tensor.CopyFrom(numpy_helper.from_array(values, tensor.name))
    return model.SerializeToString()
