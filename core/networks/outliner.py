"""SAM 2.1 on one picture: slow to look at it once, and then quick to answer each prompt."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from counterlens.core.arrays import Floats, Pixels
from counterlens.core.networks.catalog import OUTLINER

SIDE = 512
MASK_SIDE = SIDE // 4


class Mark(IntEnum):
    OUTSIDE = 0
    INSIDE = 1
    TOP_LEFT = 2
    BOTTOM_RIGHT = 3


Prompt = Sequence[tuple[float, float, Mark]]
"""Marks at x and y on the masks, whose first pixel spans 0 to 1."""


class Sam:
    """Of uint8 RGB `pixels`, `SIDE` a side. Any thread may call it. Raises `InputError` if it is not installed."""

    def __init__(self, pixels: Pixels) -> None:
        encoder, self._decoder = OUTLINER.load()
        self._levels = encoder(np.ascontiguousarray(pixels))

    def __call__(self, prompt: Prompt) -> tuple[Floats, Floats]:
        """Four masks as logits, `MASK_SIDE` a side, and the IoU that it expects of each."""
        marks = np.array(prompt, np.float32)
        points = marks[:, :2] * (SIDE // MASK_SIDE) - 0.5
        masks, scores = self._decoder(*self._levels, points, marks[:, 2].astype(np.int64))
        return masks, scores
