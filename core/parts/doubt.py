"""How far a proposal is to be doubted. Each sign is scaled so that 1 is doubtful, and the strongest counts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from counterlens.core.arrays import Floats, Indices
from counterlens.core.parts.looks import blurred, lab

TRAITS = 4
WAVERING = (0.19, 0.4)
UNLIKE = (1.2, 2.5)
"""The least and the most that is tolerated. Between them, it depends on what is usual among the lessons."""
OVER_USUAL = 1.6
VANISHED = 0.1
"""Of the least area that a part had in a lesson."""
SPECK = 0.001
"""A part with this share of a picture is too small for its wavering to matter."""


@dataclass(frozen=True, eq=False)
class Usual:
    """What the lessons were like: each part's least share of a picture, and lessons×parts×TRAITS."""

    areas: Floats
    traits: Floats
    most_unlike: float
    most_wavering: float

    @classmethod
    def of(cls, lessons: Sequence[tuple[Floats, Indices]], count: int, waverings: Sequence[float]) -> "Usual":
        """From each lesson's picture and labels, for `count` parts."""
        areas, traits = map(np.stack, zip(*(_measured(*each, count) for each in lessons), strict=True))
        is_there = (areas > 0)[..., None]
        traits = np.where(is_there, traits, traits.sum(axis=0) / np.maximum(is_there.sum(axis=0), 1))
        nearest = [np.sort(_distances(traits, *own))[:2].max() for own in zip(areas, traits, strict=True)]
        return cls(
            areas.min(axis=0).astype(np.float32),
            traits.astype(np.float32),
            float(np.clip(OVER_USUAL * np.median(nearest), *UNLIKE)),
            float(np.clip(OVER_USUAL * np.median(waverings), *WAVERING)),
        )

    def doubt(self, rgb: Floats, guesses: Sequence[Floats]) -> float:
        """Of the last of the `guesses`, which are parts×H×W probabilities."""
        areas, traits = _measured(rgb, guesses[-1].argmax(axis=0), len(self.areas))
        unlike = _distances(self.traits, areas, traits).min() / self.most_unlike
        missing = 2 * VANISHED * self.areas / (areas + VANISHED * self.areas + 1e-9)
        return float(max(wavering(guesses) / self.most_wavering, unlike, missing.max()))


def wavering(guesses: Sequence[Floats]) -> float:
    """How far the guesses before it differ from the last one's outlines, as 1 - Dice, for the worst part."""
    believed = np.mean(guesses[:-1], axis=0)
    chosen = guesses[-1].argmax(axis=0) == np.arange(len(believed))[:, None, None]
    differing, either = (each.mean(axis=(1, 2)) for each in (np.abs(believed - chosen), believed + chosen))
    return float(np.max(differing / (either + 2 * SPECK), where=chosen.any(axis=(1, 2)), initial=0))


def _distances(lessons: Floats, areas: Floats, traits: Floats) -> Floats:
    """From a picture to each lesson, over the parts that the picture has."""
    return np.linalg.norm(lessons - traits, axis=2)[:, areas > 0].mean(axis=1)


def _measured(rgb: Floats, labels: Indices, count: int) -> tuple[Floats, Floats]:
    """Each part's share of the picture, and its traits: mean colour and grain."""
    colours = lab(rgb)
    grain = np.log(np.linalg.norm(colours - blurred(colours, 1.5), axis=2) + 0.03)
    areas = np.bincount(labels.ravel(), minlength=count)
    sums = [np.bincount(labels.ravel(), each.ravel(), count) for each in (*colours.transpose(2, 0, 1), grain)]
    return areas / labels.size, np.stack(sums, axis=1) / np.maximum(areas, 1)[:, None]
