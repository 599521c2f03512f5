"""An explanation's pictures: side by side, and as an animation in which its changes fade in one by one."""

from dataclasses import dataclass

import cv2
import numpy as np

from counterlens.core.arrays import Pixels
from counterlens.core.documents import wording
from counterlens.core.documents.marking import highlighted
from counterlens.core.documents.short_names import with_short_names
from counterlens.core.search.explanation import Explanation, Trace

STEP_SECONDS = 0.9


@dataclass(frozen=True, eq=False)
class Film:
    """The original and the picture after each further change, with the scores and a caption for each."""

    pictures: Pixels
    traces: tuple[Trace, ...]
    captions: tuple[str, ...]
    title: str
    warnings: str

    @property
    def steps(self) -> int:
        return len(self.pictures) - 1


def film_of(explanation: Explanation) -> Film:
    captions = tuple(wording.step_caption(explanation, step) for step in range(len(explanation.pictures)))
    title, warnings = "".join(wording.sentence(explanation)), wording.warnings(wording.notes(explanation))
    return Film(explanation.pictures, with_short_names(explanation).traces, captions, title, warnings)


def picture_at(film: Film, position: float) -> Pixels:
    """The picture once `position` changes are made. At whole numbers it is exactly what the model scored."""
    step = int(position)
    fade = position - step
    pictures = film.pictures
    if not fade:
        return pictures[step]
    return np.asarray(cv2.addWeighted(pictures[step], 1 - fade, pictures[step + 1], fade, 0))


def probability_at(trace: Trace, position: float) -> float:
    """How long to draw a bar. Between two steps this glides, and is no output of the model."""
    return float(np.interp(position, range(len(trace.probabilities)), trace.probabilities))


def side_by_side(explanation: Explanation) -> list[tuple[Pixels, str]]:
    """The original, the same with the answer's segments highlighted, and the changed picture, each with its caption."""
    scene = explanation.scene
    return [
        (explanation.pictures[0], "Original"),
        (
            highlighted(scene.pixels, scene.mask(explanation.segments)),
            "Evidence" if explanation.found else "Parts tried",
        ),
        (explanation.pictures[-1], "Counterfactual" if explanation.found else "Closest"),
    ]
