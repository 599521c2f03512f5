"""Exports the helper networks' graphs, without their weights, to resources/graphs. It needs `transformers` too.

Run it as `python -m counterlens.training.helper_graphs`.
"""

import io
import warnings

import numpy as np
import onnx
import safetensors.numpy
import torch
from huggingface_hub import hf_hub_download
from onnx import TensorProto, helper
from torch import Tensor, nn
from transformers import Dinov2Model, Sam2Model

from counterlens.core.files import write_bytes
from counterlens.core.networks.catalog import FEATURES, GRAPHS, OUTLINER, HelperNetwork
from counterlens.core.networks.filling import SCALE
from counterlens.core.networks.outliner import SIDE
from counterlens.training.export import SMALL_WEIGHT


def normalised(pixels: Tensor) -> Tensor:
    """uint8 H×W×3, as the batch of one that both networks take."""
    mean, deviation = torch.tensor([0.485, 0.456, 0.406]), torch.tensor([0.229, 0.224, 0.225])
    return ((pixels.float() / 255 - mean) / deviation).permute(2, 0, 1)[None]


class Wrapper(nn.Module):
    def __init__(self, net: nn.Module) -> None:
        super().__init__()
        self.net = net


class Patches(Wrapper):
    def forward(self, pixels: Tensor) -> Tensor:
        return self.net(normalised(pixels)).last_hidden_state[0, 1:]


class Encoder(Wrapper):
    def forward(self, pixels: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.net.get_image_embeddings(normalised(pixels)))


class Decoder(Wrapper):
    """Gives four masks with their scores: the one meant for several prompts, then the three for a single click."""

    def forward(self, fine: Tensor, middle: Tensor, coarse: Tensor, points: Tensor, labels: Tensor) -> list[Tensor]:
        prompts, no_mask = self.net.prompt_encoder(points[None, None], labels[None, None], None, None)
        masks, scores, *_ = self.net.mask_decoder(
            image_embeddings=coarse,
            image_positional_embeddings=self.net.get_image_wide_positional_embeddings(),
            sparse_prompt_embeddings=prompts,
            dense_prompt_embeddings=no_mask,
            multimask_output=False,
            high_resolution_features=[fine, middle],
        )
        return [masks[0, 0], scores[0, 0]]


def load_sam() -> nn.Module:
    """Set to a smaller picture than the 1024 pixels that it was trained on."""
    sam = Sam2Model.from_pretrained(OUTLINER.weights.repository, revision=OUTLINER.weights.revision).eval()
    sam.backbone_feature_sizes = [[SIDE // step] * 2 for step in (4, 8, 16)]
    sam.prompt_encoder.input_image_size, sam.prompt_encoder.image_embedding_size = SIDE, (SIDE // 16,) * 2
    sam.mask_decoder._dynamic_multimask_via_stability = lambda masks, scores: (masks, scores)  # noqa: SLF001
    return sam


def traced(
    net: nn.Module, inputs: dict[str, Tensor], outputs: list[str], free: dict[str, list[int]]
) -> onnx.ModelProto:
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            net.eval(),
            tuple(inputs.values()),
            file,
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes=free,
            opset_version=20,
            do_constant_folding=False,  # It would mix the weights, which must stay as they were published.
            dynamo=False,
        )
    return onnx.load_from_string(file.getvalue())


def name_as_published(graph: onnx.GraphProto, network: HelperNetwork) -> None:
    """`transformers` renames weights as it loads them, so they are matched by value."""
    source = network.weights
    published = safetensors.numpy.load_file(hf_hub_download(source.repository, source.name, revision=source.revision))
    by_value = {(values.shape, values.tobytes()): name for name, values in sorted(published.items())}
    names = {each.name: by_value[tuple(each.dims), each.raw_data] for each in graph.initializer}
    for tensor in graph.initializer:
        tensor.name = names[tensor.name]
    redirect(graph, names)


def redirect(graph: onnx.GraphProto, names: dict[str, str]) -> None:
    for node in graph.node:
        node.input[:] = [names.get(name, name) for name in node.input]
        for attribute in node.attribute:
            redirect(attribute.g, names)


def quantise_linear_layers(model: onnx.ModelProto) -> None:
    graph = model.graph
    weights = {tensor.name: tensor for tensor in graph.initializer}
    turned = {node.output[0]: node for node in graph.node if node.op_type == "Transpose" and node.input[0] in weights}
    for node in [node for node in graph.node if node.op_type == "MatMul" and node.input[1] in turned]:
        transposition = turned[node.input[1]]
        weight = weights[transposition.input[0]]
        graph.initializer.add(name=weight.name + SCALE, data_type=TensorProto.FLOAT, dims=weight.dims[:1])
        weight.data_type, weight.dims[:] = TensorProto.INT8, weight.dims[::-1]
        node.op_type, node.domain = "DynamicQuantizeMatMul", "com.microsoft"
        node.input[1:] = [weight.name, weight.name + SCALE]
        graph.node.remove(transposition)
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))


def write(model: onnx.ModelProto, network: HelperNetwork, name: str, *, quantise: bool = True) -> None:
    name_as_published(model.graph, network)
    if quantise:
        quantise_linear_layers(model)
    for tensor in model.graph.initializer:
        if tensor.data_type == TensorProto.FLOAT and np.prod(tensor.dims) > SMALL_WEIGHT:
            tensor.data_type, whole = TensorProto.FLOAT16, f"{tensor.name}.whole"
            redirect(model.graph, {tensor.name: whole})
            model.graph.node.insert(0, helper.make_node("Cast", [tensor.name], [whole], to=TensorProto.FLOAT))
        tensor.ClearField("raw_data")
    for node in model.graph.node:
        node.ClearField("name")
    write_bytes(GRAPHS / f"{name}.onnx", model.SerializeToString())


def main() -> None:
    dino = Dinov2Model.from_pretrained(FEATURES.weights.repository, revision=FEATURES.weights.revision)
    inputs = {"pixels": torch.zeros(224, 280, 3, dtype=torch.uint8)}
    write(traced(Patches(dino), inputs, ["patches"], {"pixels": [0, 1], "patches": [0]}), FEATURES, *FEATURES.graphs)

    sam, levels, (encoder, decoder) = load_sam(), ["fine", "middle", "coarse"], OUTLINER.graphs
    pixels = torch.zeros(SIDE, SIDE, 3, dtype=torch.uint8)
    write(traced(Encoder(sam), {"pixels": pixels}, levels, {}), OUTLINER, encoder)
    inputs = dict(zip(levels, Encoder(sam)(pixels), strict=True))
    inputs |= {"points": torch.zeros(2, 2), "labels": torch.ones(2, dtype=torch.int64)}
    model = traced(Decoder(sam), inputs, ["masks", "scores"], {"points": [0], "labels": [0]})
    write(model, OUTLINER, decoder, quantise=False)


if __name__ == "__main__":
    main()
