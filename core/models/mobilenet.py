"""Makes `mobilenet-v2` from timm's published weights, without PyTorch."""

import json
from pathlib import Path

import numpy as np
import safetensors.numpy
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

from counterlens.core.arrays import Floats
from counterlens.core.files import write_bytes
from counterlens.core.models.hub import HubFile, download
from counterlens.core.tasks import Progress, Task

WEIGHTS = HubFile(
    "timm/mobilenetv2_100.ra_in1k",
    "5afa12513b048c79b9147a5d210e9bdc50035481",
    "model.safetensors",
    14184,
    "55ea4fb3a96010b933710ebf44fc965b070d5cd054d3f35e44f2d1320b4a714e",
)
CLASS_NAMES = HubFile(
    "microsoft/resnet-50",
    "34c2154c194f829b11125337b98c8f5f9965ff19",
    "config.json",
    69,
    "a1be0f56d516d0b55f9844ce0fbfe5fb359195cba6c6c102d41ae6c202c84d5e",
)
BLOCKS_AND_STRIDES = ((2, 2), (3, 2), (4, 2), (3, 1), (3, 2), (1, 1))
BATCH_NORM_EPSILON = 1e-5


def install(path: Path) -> Task[None]:
    """Download the weights and class names, and write them to `path` as one ONNX file."""
    weights = yield from download(WEIGHTS, path.stem)
    names = json.loads((yield from download(CLASS_NAMES, path.stem)))["id2label"]
    yield Progress(f"Preparing {path.stem}")
    model = Builder(safetensors.numpy.load(weights)).model()
    helper.set_model_props(model, {"synonyms": json.dumps([names[str(index)] for index in range(len(names))])})
    write_bytes(path, model.SerializeToString())


class Builder:
    def __init__(self, weights: dict[str, Floats]) -> None:
        self._weights = weights
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def features(self) -> str:
        x = self.convolve("image", "conv_stem", "bn1", stride=2)
        x = self.convolve(x, "blocks.0.0.conv_dw", "blocks.0.0.bn1")
        x = self.convolve(x, "blocks.0.0.conv_pw", "blocks.0.0.bn2", linear=True)
        for stage, (blocks, stride) in enumerate(BLOCKS_AND_STRIDES, start=1):
            x = self._inverted_residual(x, f"blocks.{stage}.0", stride)
            for block in range(1, blocks):
                x = self.add("Add", x, self._inverted_residual(x, f"blocks.{stage}.{block}", 1))
        return self.convolve(x, "conv_head", "bn2")

    def model(self, head: str = "classifier") -> ModelProto:
        x = self.add("Flatten", self.add("GlobalAveragePool", self.features()))
        linear = [self._constant(self._weights[f"{head}.{part}"]) for part in ("weight", "bias")]
        self._nodes.append(helper.make_node("Gemm", [x, *linear], ["logits"], transB=1))
        image = helper.make_tensor_value_info("image", TensorProto.FLOAT, ["N", 3, 224, 224])
        logits = helper.make_tensor_value_info("logits", TensorProto.FLOAT, ["N", 1000])
        graph = helper.make_graph(self._nodes, "classifier", [image], [logits], self._constants)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)

    def _inverted_residual(self, x: str, block: str, stride: int) -> str:
        x = self.convolve(x, f"{block}.conv_pw", f"{block}.bn1")
        x = self.convolve(x, f"{block}.conv_dw", f"{block}.bn2", stride=stride)
        return self.convolve(x, f"{block}.conv_pwl", f"{block}.bn3", linear=True)

    def convolve(self, x: str, convolution: str, norm: str, *, stride: int = 1, linear: bool = False) -> str:
        """A convolution with its batch norm folded in, then ReLU6 unless `linear`."""
        weights = self._weights
        gain = weights[f"{norm}.weight"] / np.sqrt(weights[f"{norm}.running_var"] + BATCH_NORM_EPSILON)
        kernel = weights[f"{convolution}.weight"] * gain[:, None, None, None]
        bias = weights[f"{norm}.bias"] - weights[f"{norm}.running_mean"] * gain
        x = self.add(
            "Conv",
            x,
            self._constant(kernel),
            self._constant(bias),
            strides=[stride] * 2,
            pads=[kernel.shape[-1] // 2] * 4,
            group=len(kernel) if convolution.endswith("conv_dw") else 1,
        )
        return x if linear else self.add("Clip", x, self._constant(0), self._constant(6))

    def add(self, operator: str, *inputs: str, **attributes: int | list[int]) -> str:
        name = f"node{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [name], name, None, None, None, **attributes))
        return name

    def _constant(self, value: Floats | float) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value, np.float32), name))
        return name
