"""The EdC animation: segments fade out one by one while the class scores move."""

import cv2
import numpy as np

from counterlens.core.arrays import Pixels
from counterlens.core.search.explanation import Explanation

STEP_SECONDS = 0.9
HIDDEN_GREY = 128


def picture_at(explanation: Explanation, position: float) -> Pixels:
    """The picture once `position` segments are gone. At whole numbers it is exactly what the model scored."""
    step = int(position)
    fade = position - step
    pictures = explanation.pictures
    if not fade:
        return pictures[step]
    return np.asarray(cv2.addWeighted(pictures[step], 1 - fade, pictures[step + 1], fade, 0))


def evidence_alone(explanation: Explanation) -> Pixels:
    """The removed segments as they were, on grey."""
    scene = explanation.scene
    return np.where(scene.mask(explanation.segments)[..., None], scene.pixels, np.uint8(HIDDEN_GREY))
