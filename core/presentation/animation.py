"""An animation in which a result's changes fade in one by one."""

import cv2
import numpy as np

from counterlens.core.arrays import Pixels
from counterlens.core.results.result import Film
from counterlens.core.results.traces import Trace

STEP_SECONDS = 0.9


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


def caption_at(film: Film, position: float) -> str:
    return film.captions[int(position)] if position % 1 == 0 else f"Fading to step {int(position) + 1}…"


def score_text_at(trace: Trace, position: float) -> str:
    """The model never scored a picture between two steps, so that gets no number."""
    return trace.at(int(position)).text if position % 1 == 0 else "…"
