"""What DINOv2 sees in each small patch of a picture."""

import numpy as np
from numpy.typing import NDArray

from counterlens.core.arrays import Pixels
from counterlens.core.networks.catalog import FEATURES

PATCH = 14
DEPTH = 384


class PatchFeatures:
    """Any number of threads may call one. Raises `InputError` if the network is not installed."""

    def __init__(self) -> None:
        (self._network,) = FEATURES.load()

    def __call__(self, pixels: Pixels) -> NDArray[np.float32]:
        """uint8 RGB, H×W×3, gives H/14×W/14×384. Both sides must be multiples of 14."""
        height, width, _ = pixels.shape
        if height % PATCH or width % PATCH:
            raise ValueError(f"{width}×{height} pixels are no whole number of patches")
        return self._network(np.ascontiguousarray(pixels))[0].reshape(height // PATCH, width // PATCH, DEPTH)
