"""Other pictures that a lesson might have been: turned, moved, and in other colours."""

import cv2
import numpy as np

from counterlens.core.arrays import Floats, Indices
from counterlens.core.parts.grid import size_of

ZOOM, SHIFT, FAR_SHIFT, FAR_SHARE = 0.2, 0.08, 0.35, 0.2
STAIN, MIXING, LIGHT, PART_STAIN = 0.18, 0.08, 0.04, 0.2
MOST_BLUR = 1.0
HINT_NOISE, HINT_GRID = 0.2, 4


def recoloured(rgb: Floats, random: np.random.Generator, labels: Indices | None = None) -> Floats:
    """As under another stain and light. With `labels`, each part also changes by itself, so that shape counts too."""
    mixing = np.diag(np.exp(random.normal(0, STAIN) + random.normal(0, STAIN / 2, 3))) + random.normal(
        0, MIXING, (3, 3)
    )
    density = -np.log(rgb + 0.02) @ mixing.astype(np.float32)
    if labels is not None:
        count = int(labels.max()) + 1
        gains = np.exp(random.normal(0, PART_STAIN, (count, 1)) + random.normal(0, PART_STAIN / 2, (count, 3)))
        clear = np.percentile(density[::4, ::4].reshape(-1, 3), 10, axis=0).astype(np.float32)
        density = (density - clear) * cv2.GaussianBlur(gains.astype(np.float32).take(labels, 0), (0, 0), 0.7) + clear
    changed = np.exp(random.normal(0, LIGHT, 3).astype(np.float32) - density) - 0.02
    return np.clip(cv2.GaussianBlur(changed, (0, 0), random.uniform(0.1, MOST_BLUR)), 0, 1)


def misled(hints: Floats, random: np.random.Generator) -> Floats:
    """With broad errors, as on a picture that is less like the lessons than they are like each other."""
    errors = random.standard_normal((len(hints), HINT_GRID, HINT_GRID), np.float32) * HINT_NOISE
    return hints + np.stack([cv2.resize(each, size_of(hints[0])) for each in errors])


def movement(labels: Indices, random: np.random.Generator) -> Floats:
    """For `moved`. Some go far, so that a part is still found where no lesson had it."""
    size = np.array(size_of(labels))
    turn = random.uniform(0, 360)
    matrix = cv2.getRotationMatrix2D(((size - 1) / 2).tolist(), turn, np.exp(random.uniform(-ZOOM, ZOOM)))
    matrix[:, 2] += random.uniform(-1, 1, 2) * size * (FAR_SHIFT if random.random() < FAR_SHARE else SHIFT)
    return np.asarray(matrix)


def moved(array: Floats | Indices, matrix: Floats) -> np.ndarray:
    how = cv2.INTER_LINEAR if array.dtype.kind == "f" else cv2.INTER_NEAREST
    return cv2.warpAffine(array, matrix, size_of(array), flags=how, borderMode=cv2.BORDER_REFLECT)
