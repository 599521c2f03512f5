"""The two ends of a classifier's network: the tensor it takes, and what its scores mean."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from counterlens.core.arrays import Floats, Pixels
from counterlens.core.errors import InputError
from counterlens.core.images.geometry import Size
from counterlens.core.models.network import Network
from counterlens.core.models.profile import Profile

DTYPES = {"tensor(float)": "float32", "tensor(float16)": "float16", "tensor(double)": "float64"}
LUMA = np.array([0.299, 0.587, 0.114], np.float32)


@dataclass(frozen=True)
class InputPort:
    """The picture input as the file declares it. None stands for a free dimension."""

    channels_first: bool
    channels: int
    size: Size | None
    batch: int | None
    dtype: str

    @classmethod
    def of(cls, network: Network) -> "InputPort":
        name = network.path.name
        if len(network.inputs) != 1:
            raise InputError(f"{name} is not an image classifier: it takes {len(network.inputs)} inputs, not one.")
        port = network.inputs[0]
        shape = [side if isinstance(side, int) and side > 0 else None for side in port.shape]
        if len(shape) != 4 or not {shape[1], shape[3]} & {1, 3}:
            raise InputError(f"{name} is not an image classifier: its input, of shape {port.shape}, is no picture.")
        if port.type not in DTYPES:
            raise InputError(f"{name} takes {port.type}, but only floating-point input is supported.")
        channels_first = shape[1] in (1, 3)
        channels, height, width = shape[1:] if channels_first else (shape[3], shape[1], shape[2])
        size = Size(width, height) if width and height else None
        return cls(channels_first, channels or 3, size, shape[0], DTYPES[port.type])

    def tensor(self, pictures: Pixels, profile: Profile) -> NDArray[Any]:
        mean, deviation = np.array([profile.mean, profile.deviation], np.float32)
        planes: NDArray[Any] = pictures.transpose(0, 3, 1, 2)
        if self.channels == 1:
            planes, mean, deviation = (pictures @ LUMA)[:, None], mean[None] @ LUMA, deviation[None] @ LUMA
        elif profile.bgr:
            planes, mean, deviation = planes[:, ::-1], mean[::-1], deviation[::-1]
        tensor = planes.astype(np.float32, order="C")
        tensor -= mean[:, None, None]
        tensor /= deviation[:, None, None]
        return np.ascontiguousarray(tensor if self.channels_first else tensor.transpose(0, 2, 3, 1), self.dtype)


def score_rows(network: Network, outputs: list[Any], pictures: int) -> Floats:
    """The network's output as one row of scores per picture."""
    name = network.path.name
    if len(outputs) != 1 or not isinstance(outputs[0], np.ndarray) or outputs[0].dtype.kind != "f":
        raise InputError(f"{name} does not give one list of class scores, as a plain image classifier does.")
    scores = outputs[0]
    if scores.shape[:1] != (pictures,) or sum(side > 1 for side in scores.shape[1:]) > 1:
        raise InputError(f"{name} is not an image classifier: its output has the shape {list(scores.shape)}.")
    if np.isnan(scores).any() or np.isposinf(scores).any():
        raise InputError(f"{name} returns scores that are not numbers; check its preprocessing.")
    return scores.reshape(pictures, -1).astype(np.float32)


def are_probabilities(network: Network, rows: Floats) -> bool:
    """Whether scores already went through softmax, which must not be applied twice."""
    if rows.shape[1] < 2:
        raise InputError(f"{network.path.name} gives a single score, but one score per class is needed.")
    return bool(rows.min() >= 0 and np.allclose(rows.sum(axis=1), 1, atol=0.01))
