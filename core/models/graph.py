"""What only the graph itself can tell. Importing this brings in `onnx`, which is slow, so it is done on need."""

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

    def last_operator(self, output: str) -> str:
        """The operator that gives `output` its values."""
        makers = {name: node for node in self._graph.node for name in node.output}
        node = makers.get(output)
        while node and node.op_type in PASSING:
            node = makers.get(node.input[0])
        return node.op_type if node else ""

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


def _text(content: bytes) -> str:
    return content.decode(errors="replace")
