"""Names for the arrays that cross module borders. Pictures are indexed by row, then column."""

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
"""An RGB picture, H×W×3, or a batch of them, N×H×W×3."""

Ids = NDArray[np.uint16]
"""The segment id of each pixel, H×W."""

Mask = NDArray[np.bool_]

Coalitions = NDArray[np.bool_]
"""One row per coalition, one column per player."""

Floats = NDArray[np.floating]

Indices = NDArray[np.integer]


def sigmoid(logits: Floats) -> Floats:
    """It neither overflows, nor rounds a tiny probability to 0."""
    return np.exp(-np.logaddexp(0, -logits))
