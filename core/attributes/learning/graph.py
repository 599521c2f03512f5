"""A trained shift predictor as an ONNX file."""

from pathlib import Path

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from counterlens.core.attributes.learning.learners import REQUEST_GAIN, Shifter
from counterlens.core.attributes.learning.space import Space
from counterlens.core.attributes.packs.networks import Networks
from counterlens.core.attributes.packs.predictor import TRAINED_FOR
from counterlens.core.files import write_bytes
from counterlens.core.parts.mlp import LEAK


def write_predictor(shifter: Shifter, space: Space, networks: Networks, path: Path) -> None:
    """The shift is multiplied by the largest |ŷ|, so that M(z, 0) = z exactly."""
    node, net = helper.make_node, shifter.net
    held = ["hold"] * shifter.keeps_rest
    constants = {"centre": space.centre, "basis": space.basis, "unit": space.unit, "gain": REQUEST_GAIN}
    nodes = [
        node("Flatten", ["latent"], ["flat"]),
        node("Sub", ["flat", "centre"], ["centred"]),
        node("Gemm", ["centred", "basis"], ["code"], alpha=1 / space.unit),
        node("Mul", ["request", "gain"], ["stressed"]),
        node("Concat", ["code", "stressed", *held], ["in0"], axis=1),
    ]
    last = len(net.weights) - 1
    for layer, (weights, biases) in enumerate(zip(net.weights, net.biases, strict=True)):
        constants |= {f"weights{layer}": weights, f"biases{layer}": biases}
        nodes.append(node("Gemm", [f"in{layer}", f"weights{layer}", f"biases{layer}"], [f"out{layer}"]))
        if layer < last:
            nodes.append(node("LeakyRelu", [f"out{layer}"], [f"in{layer + 1}"], alpha=LEAK))
    nodes += [
        node("Abs", ["request"], ["asked"]),
        node("ReduceMax", ["asked"], ["gate"], axes=[1]),
        node("Mul", ["gate", "unit"], ["scale"]),
        node("Mul", [f"out{last}", "scale"], ["along"]),
        node("Gemm", ["along", "basis"], ["shift"], transB=1),
        node("Add", ["flat", "shift"], ["moved"]),
        node("Shape", ["latent"], ["shape"]),
        node("Reshape", ["moved", "shape"], ["shifted"]),
    ]
    attributes = (len(networks.manifest.attributes),)
    shapes = {"latent": networks.latent_shape, "request": attributes, "hold": attributes}
    shapes["shifted"] = networks.latent_shape
    ports = {name: helper.make_tensor_value_info(name, TensorProto.FLOAT, ["N", *shapes[name]]) for name in shapes}
    stored = [numpy_helper.from_array(np.asarray(value, np.float32), name) for name, value in constants.items()]
    inputs = [ports[name] for name in ("latent", "request", *held)]
    graph = helper.make_graph(nodes, "shift", inputs, [ports["shifted"]], stored)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    helper.set_model_props(model, {TRAINED_FOR: networks.fingerprint})
    write_bytes(path, model.SerializeToString())
