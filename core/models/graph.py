"""What only the graph itself can tell. Importing this brings in `onnx`, which is slow, so it is done on need."""

import math
from collections.abc import Collection
from pathlib import Path

import onnx
from google.protobuf.message import DecodeError

# These pass on, pick or average probabilities, which then still are probabilities.
PASSING = {
    *("Identity", "Dropout", "Cast", "QuantizeLinear", "DequantizeLinear", "Clip", "ZipMap"),
    *("Reshape", "Flatten", "Squeeze", "Unsqueeze", "Transpose", "Concat", "Slice", "Gather"),
    *("Add", "Sum", "Div", "Mean", "ReduceMean", "ReduceMax", "GlobalAveragePool", "GlobalMaxPool"),
}


class Graph:
    def __init__(self, path: Path) -> None:
        try:
            self._graph = onnx.load(path, format="protobuf", load_external_data=False).graph
        except DecodeError:  # The runtime also has a format of its own.
            self._graph = onnx.GraphProto()

    def ending(self, output: str, factors: Collection[float]) -> tuple[str, float]:
        """The operator that gives `output` its values, and which of `factors` then multiplies them, or else 1."""
        makers = {name: node for node in self._graph.node for name in node.output}
        node, factor = makers.get(output), 1.0
        while node:
            source, gain = self._scaling(node)
            if factor == 1 and (known := [each for each in factors if math.isclose(gain, each, rel_tol=1e-3)]):
                node, factor = makers.get(source), known[0]
            elif node.op_type in PASSING:
                node = makers.get(node.input[0])
            else:
                break
        return node.op_type if node else "", factor

    def class_keys(self, output: str) -> list[str | int]:
        """The keys of a ZipMap in the model's own order, which the runtime does not keep."""
        attributes = [each for node in self._graph.node if output in node.output for each in node.attribute]
        return [key for each in attributes for key in (*map(_text, each.strings), *each.ints)]

    def names(self, count: int) -> list[str]:
        """The graph's list of `count` strings, if it has just one."""
        attributes = [each for node in self._graph.node for each in node.attribute]
        tensors = [*self._graph.initializer, *(each.t for each in attributes)]
        lists = [*(tensor.string_data for tensor in tensors), *(each.strings for each in attributes)]
        found = {tuple(each) for each in lists if len(each) == count}
        return list(map(_text, found.pop())) if len(found) == 1 else []

    def _scaling(self, node: onnx.NodeProto) -> tuple[str, float]:
        """The input that `node` multiplies by a constant, and that constant."""
        if node.op_type in ("Mul", "Div") and (number := self._number(node.input[1])):
            return node.input[0], number if node.op_type == "Mul" else 1 / number
        if node.op_type == "Mul" and (number := self._number(node.input[0])):
            return node.input[1], number
        return "", 1

    def _number(self, name: str) -> float | None:
        constants = (node for node in self._graph.node if node.op_type == "Constant" and name in node.output)
        tensors = [each.t for node in constants for each in node.attribute if each.name == "value"]
        for tensor in (*tensors, *(each for each in self._graph.initializer if each.name == name)):
            if math.prod(tensor.dims) == 1 and not tensor.external_data:
                return float(onnx.numpy_helper.to_array(tensor).item())
        return None


def _text(content: bytes) -> str:
    return content.decode(errors="replace")
