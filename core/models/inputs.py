"""The tensor that a classifier's network takes."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from counterlens.core.arrays import Pixels
from counterlens.core.errors import InputError
from counterlens.core.images.geometry import Size
from counterlens.core.models.network import Network
from counterlens.core.models.profile import MAX_INPUT_SIDE, Profile

DTYPES = {
    "tensor(float)": "float32",
    "tensor(float16)": "float16",
    "tensor(double)": "float64",
    "tensor(uint8)": "uint8",
}
LAYOUTS = ("NCHW", "NHWC", "CHW", "HWC", "NHW")
LUMA = np.array([0.299, 0.587, 0.114], np.float32)


@dataclass(frozen=True)
class InputPort:
    """The picture input. None stands for a free dimension."""

    layout: str
    channels: int
    width: int | None
    height: int | None
    batch: int | None
    dtype: str

    @property
    def size(self) -> Size | None:
        return Size(self.width, self.height) if self.width and self.height else None

    def nearest(self, size: Size) -> Size:
        """`size`, but for the sides that the model fixes."""
        return Size(self.width or size.width, self.height or size.height)

    def as_seen(self, pictures: Pixels) -> Pixels:
        """`pictures` in grey, if that is all that the model gets."""
        return pictures if self.channels == 3 else (pictures @ LUMA).round().astype(np.uint8)[..., None].repeat(3, -1)

    def tensor(self, pictures: Pixels, profile: Profile) -> NDArray[Any]:
        means, deviations = np.array([[0] * 3, [1] * 3] if self.dtype == "uint8" else [profile.mean, profile.deviation])
        order = [2, 1, 0] if profile.bgr else [0, 1, 2]
        if self.channels == 1:
            means, deviations, order = means[None] @ LUMA, deviations[None] @ LUMA, [0]
        planes: NDArray[Any] = np.empty((len(pictures), self.channels, *pictures.shape[1:3]), np.float32)
        for channels, own_planes in zip(map(cv2.split, self.as_seen(pictures)), planes, strict=True):
            for index, plane in zip(order, own_planes, strict=True):
                channel, gain = channels[index], 1 / deviations[index]
                # One pass where NumPy needs three, before every model call.
                cv2.addWeighted(channel, gain, channel, 0, -means[index] * gain, plane, cv2.CV_32F)
        if self.layout.endswith("C"):
            planes = planes.transpose(0, 2, 3, 1)
        if len(self.layout) == 3:
            planes = planes[:, 0] if self.layout == "NHW" else planes[0]
        return np.ascontiguousarray(planes, self.dtype)


def possible_ports(network: Network) -> list[InputPort]:
    """The readings that the declared input allows, likeliest first. There are several if its channels are free."""
    name = network.path.name
    if len(network.inputs) != 1:
        raise InputError(f"{name} is not an image classifier: it takes {len(network.inputs)} inputs, not one picture.")
    port = network.inputs[0]
    shape = [side if isinstance(side, int) and side > 0 else None for side in port.shape or [None] * 4]
    readings = [dict(zip(layout, shape, strict=True)) for layout in LAYOUTS if len(layout) == len(shape)]
    if any(sides.get("C") == 3 for sides in readings):
        readings = [sides for sides in readings if sides.get("C") == 3]
    elif len(shape) == 3:
        readings.reverse()
    readings.sort(key=lambda sides: sides.get("C", 1) is None)
    ports = [
        InputPort("".join(sides), channels, sides["W"], sides["H"], sides.get("N", 1), DTYPES.get(port.type, ""))
        for sides in readings
        for channels in (3, 1)
        if sides.get("C", 1) in (channels, None)
    ]
    if not ports:
        raise InputError(
            f"{name} is not an image classifier: its input, of shape {port.shape}, is no grey or RGB picture."
        )
    if port.type not in DTYPES:
        raise InputError(f"{name} takes {port.type}, but only floating-point and uint8 pictures are supported.")
    if (longest := max(ports[0].width or 0, ports[0].height or 0)) > MAX_INPUT_SIDE:
        raise InputError(f"{name} takes pictures of {longest:,} pixels a side; the limit is {MAX_INPUT_SIDE:,}.")
    return ports
