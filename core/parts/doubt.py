"""How far a proposal is to be doubted. Each sign is scaled so that 1 is doubtful, and the strongest counts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from counterlens.core.arrays import Floats, Indices
from counterlens.core.parts.looks import blurred, lab

TRAITS = 4
WAVERING, WAVERING_OVER_USUAL = 0.25, 1.5
UNLIKE = 4.0
LEAST_SPREADS = np.array([0.3, 0.3, 0.3, 0.3], np.float32)
VANISHED = 0.1
"""Of the least area that a part had in a lesson."""


@dataclass(frozen=True, eq=False)
class Usual:
    """What the lessons were like. Per part: its least share of a picture, and the mean and spread of its traits."""

    areas: Floats
    means: Floats
    spreads: Floats
    wavering: float

    @classmethod
    def of(cls, lessons: Sequence[tuple[Floats, Indices]], count: int, waverings: Sequence[float]) -> "Usual":
        """From each lesson's picture and labels, for `count` parts."""
        areas, traits = map(np.stack, zip(*(_measured(*each, count) for each in lessons), strict=True))
        weights = (areas > 0)[..., None] / np.maximum((areas > 0).sum(axis=0), 1)[:, None]
        means = (weights * traits).sum(axis=0)
        spreads = np.sqrt((weights * (traits - means) ** 2).sum(axis=0))
        least, means, spreads = (each.astype(np.float32) for each in (areas.min(axis=0), means, spreads))
        return cls(least, means, spreads, float(np.median(waverings)))

    def doubt(self, rgb: Floats, guesses: Sequence[Floats]) -> float:
        """Of the last of the `guesses`, which are parts×H×W probabilities."""
        areas, traits = _measured(rgb, guesses[-1].argmax(axis=0), len(self.areas))
        unlike = np.linalg.norm((traits - self.means) / np.hypot(self.spreads, LEAST_SPREADS), axis=1)
        missing = 2 * VANISHED * self.areas / (areas + VANISHED * self.areas + 1e-9)
        unsure = wavering(guesses) / max(WAVERING, WAVERING_OVER_USUAL * self.wavering)
        return float(max(unsure, unlike[areas > 0].mean() / UNLIKE, missing.max()))


def wavering(guesses: Sequence[Floats]) -> float:
    """How far the guesses before it differ from the last one's outlines, as 1 - Dice, for the worst part."""
    labels, believed = guesses[-1].argmax(axis=0), np.mean(guesses[:-1], axis=0)
    return max(
        float(1 - 2 * believed[part][labels == part].sum() / (believed[part].sum() + area))
        for part, area in enumerate(np.bincount(labels.ravel()))
        if area
    )


def _measured(rgb: Floats, labels: Indices, count: int) -> tuple[Floats, Floats]:
    """Each part's share of the picture, and its traits: mean colour and grain."""
    colours = lab(rgb)
    grain = np.log(np.linalg.norm(colours - blurred(colours, 1.5), axis=2) + 0.03)
    areas = np.bincount(labels.ravel(), minlength=count)
    sums = [np.bincount(labels.ravel(), each.ravel(), count) for each in (*colours.transpose(2, 0, 1), grain)]
    return areas / labels.size, np.stack(sums, axis=1) / np.maximum(areas, 1)[:, None]
