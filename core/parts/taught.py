"""Parts that were taught, and what they propose for a picture."""

from dataclasses import dataclass

import cv2
import numpy as np

from counterlens.core.arrays import Floats, Pixels
from counterlens.core.images.geometry import Box, Size
from counterlens.core.images.picture import Picture
from counterlens.core.parts.grid import box_in, enlarged, grid_size, reduced, resized
from counterlens.core.parts.part import Part
from counterlens.core.segments.masks import MaskFile
from counterlens.core.segments.segment_map import Drawn


@dataclass(frozen=True)
class Proposal:
    """`mask` has the parts' values as ids, and NOTHING outside the region. `doubt` ranks pictures: 1 is doubtful."""

    mask: MaskFile
    doubt: float

    @property
    def is_doubtful(self) -> bool:
        return self.doubt >= 1


def features(pixels: Pixels) -> Floats:
    small = resized(pixels, grid_size(Size(pixels.shape[1], len(pixels)), 128))
    lab = cv2.cvtColor(small.astype(np.float32) / 255, cv2.COLOR_RGB2Lab) / 25 - np.float32([2.5, 0, 0])
    return np.dstack([lab, *(cv2.GaussianBlur(lab, (0, 0), each) for each in (1, 3, 8))])


@dataclass(frozen=True, eq=False)
class TaughtParts:
    parts: tuple[Part, ...]
    pictures: int
    layers: tuple[Floats, ...]
    uses_network: bool = False

    def apply(self, picture: Picture, region: Box | None = None) -> Proposal:
        box = box_in(picture, region)
        hidden = features(reduced(picture, box, 384)) @ self.layers[0] + self.layers[2]
        logits = np.maximum(hidden, 0.1 * hidden) @ self.layers[1] + self.layers[3]
        odds = np.exp(logits - logits.max(axis=2, keepdims=True))
        odds /= odds.sum(axis=2, keepdims=True)
        layer = enlarged(odds, np.array([each.value for each in self.parts]), box, picture.size)
        drawn = {each.value: Drawn(each.name, each.colour) for each in self.parts if each.value in layer.areas}
        return Proposal(MaskFile(layer, drawn), float(1 - odds.max(axis=2).mean()) * 6)
