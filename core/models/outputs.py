"""Which of a network's outputs hold class scores, and what kind of scores they are."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from counterlens.core.arrays import Floats
from counterlens.core.errors import InputError
from counterlens.core.models.network import Network
from counterlens.core.models.rule import BOUNDED, SCORES, SINGLE
from counterlens.core.models.score_kinds import BYTE, FULL_SCALES, read_kind
from counterlens.core.names import plain_name
from counterlens.core.tables.label_files import MAX_CLASSES

if TYPE_CHECKING:
    from counterlens.core.models.graph import Graph

BOXES = re.compile(r"(?i)box|detection|^dets$")
FEATURES = re.compile(r"(?i)^(\w+_)?(features?|feats?|embeddings?|embeds?)$|pooler_output|hidden_state")
SIDE_OUTPUT = re.compile(r"(?i)aux|threshold|^pred_label$")


@dataclass(frozen=True)
class OutputPort:
    """`scores` is a key of `SCORES`. `keys` orders a ZipMap, and `names` are the labels that the graph holds.

    Unless `is_sure`, `scores` is only the likeliest kind. Read as a probability, the number `full` is 100%.
    """

    name: str
    position: int
    columns: int
    scores: str
    keys: tuple[str | int, ...] = ()
    names: tuple[str, ...] = ()
    is_sure: bool = True
    full: float = 1

    @property
    def classes(self) -> int:
        return max(self.columns, 2)

    @property
    def meanings(self) -> list[str]:
        """The kinds of score that have as many columns."""
        return [kind for kind in SCORES if (kind in SINGLE) == (self.columns == 1)]

    def check_kind(self, kind: str, model: str) -> None:
        if kind not in self.meanings:
            given, wanted = SCORES[self.scores].lower(), SCORES[kind].lower()
            raise InputError(f"{model} gives {given}, which cannot be read as {wanted}.")

    def contradicts(self, kind: str) -> bool:
        """Whether `kind` goes against what this output seems to be, as by applying a softmax or a sigmoid twice."""
        if kind not in self.meanings:
            return True
        if kind in (self.scores, "score"):
            return False
        if not self.is_sure:
            return kind == "logits"
        return self.scores not in ("logits", "score") or kind not in ("multi-label-logits", "logit")

    def read_as(self, kind: str, rows: Floats) -> Floats:
        """`rows` with any probabilities running from 0 to 1."""
        return rows / self.full if kind in BOUNDED else rows

    def rows(self, network: Network, outputs: list[Any], pictures: int) -> Floats:
        rows = _as_rows(outputs[self.position], pictures, self.keys)
        if rows is None or rows.shape[1] != self.columns:
            raise InputError(f"{network.path.name} does not give each picture the same number of scores.")
        _check_numbers(network, rows)
        return rows


def score_ports(
    network: Network, outputs: list[Any], pictures: int, probe: Callable[[], list[list[Any]]]
) -> list[OutputPort]:
    """The outputs that could hold class scores. Raises `InputError` if there are none.

    They are judged by one run and, where that leaves doubt, by the runs on extreme inputs that `probe` gives.
    """
    probes = cache(probe)

    @cache
    def graph() -> "Graph":
        from counterlens.core.models.graph import Graph

        return Graph(network.path)

    def with_extremes(rows: Floats, position: int, keys: tuple[str | int, ...]) -> Floats:
        more = (_as_rows(each[position], pictures, keys) for each in probes())
        seen = np.vstack([rows, *(each for each in more if each is not None and each.shape == rows.shape)])
        return seen[~np.isnan(seen).any(axis=1)]

    def ending(name: str) -> tuple[str, float]:
        return graph().ending(name, FULL_SCALES)

    names = [port.name for port in network.outputs]
    shapes: list[tuple[int, ...]] = [output.shape if isinstance(output, np.ndarray) else () for output in outputs]
    has_text = any("string" in port.type for port in network.outputs)
    ports = []
    for position, (name, output) in enumerate(zip(names, outputs, strict=True)):
        keys = tuple(graph().class_keys(name)) if isinstance(output, list) else ()
        rows = _as_rows(output, pictures, keys)
        if rows is None or FEATURES.search(name) or rows.shape[1] > MAX_CLASSES:
            continue
        _check_numbers(network, rows)
        unit, extremes = _unit(output), partial(with_extremes, rows, position, keys)
        scores, is_sure, full = read_kind(rows, partial(ending, name), extremes, network, unit)
        if scores in BOUNDED or unit == 1:
            labels = keys or (graph().names(max(rows.shape[1], 2)) if has_text else ())
            plain = tuple(plain_name(str(label)) for label in labels)
            ports.append(OutputPort(name, position, rows.shape[1], scores, keys, plain, is_sure, full))
    has_boxes = any(len(shape) == 3 and shape[1] > 1 and shape[2] == 4 for shape in shapes)
    if not ports or has_boxes or any(map(BOXES.search, names)):
        raise InputError(f"{network.path.name} is not an image classifier: {_what_else(names, shapes)}.")
    return ports


def obvious_port(ports: list[OutputPort], classes: int) -> OutputPort | None:
    """The output to use without asking, given the number of labels, or 0 if that is not known."""
    ports = [port for port in ports if not SIDE_OUTPUT.search(port.name)] or ports
    ports = [port for port in ports if port.classes == classes] or ports
    bounded = [port for port in ports if port.scores in BOUNDED]
    if len(ports) == 2 and len(bounded) == 1 and ports[0].columns == ports[1].columns:
        return bounded[0]  # Logits beside their probabilities, which also tell a softmax from sigmoids.
    return ports[0] if len(ports) == 1 else None


def _as_rows(output: Any, pictures: int, keys: tuple[str | int, ...]) -> Floats | None:
    if keys and all(isinstance(row, dict) for row in output):
        output = np.array([[row[key] for key in keys] for row in output], np.float32)
    if not isinstance(output, np.ndarray) or not output.size or not (output.dtype.kind == "f" or output.dtype == "u1"):
        return None
    if pictures == 1 and output.ndim < 2:
        output = output.reshape(1, -1)
    if output.shape[:1] != (pictures,) or sum(side > 1 for side in output.shape[1:]) > 1:
        return None
    return output.reshape(pictures, -1).astype(np.float32) / _unit(output)


def _unit(output: Any) -> int:
    return BYTE if getattr(output, "dtype", None) == np.uint8 else 1


def _check_numbers(network: Network, rows: Floats) -> None:
    if not rows.max() < np.inf:  # Nor is NaN.
        raise InputError(
            f"{network.path.name} returns scores that are not numbers (NaN or infinity); "
            "its weights are damaged, or it expects other pixel values."
        )


def _what_else(names: list[str], shapes: list[tuple[int, ...]]) -> str:
    shape = max(shapes, key=len)
    written = "×".join(map(str, shape))
    if any(map(BOXES.search, names)):
        return "it gives boxes, as an object detector does"
    if all(map(FEATURES.search, names)):
        return f"it gives features ({names[0]}) and no class scores"
    if len(shape) >= 4 or (len(shape) == 3 and shape[1] == shape[2] > 1):
        return f"its output is an image or a map ({written}), as from a segmenter or a filter"
    if len(shape) == 3:
        return f"it gives a table for each picture ({written}), as an object detector does"
    return "it gives no class scores; ask for an export that keeps them"
