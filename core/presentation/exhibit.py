"""A result as it is laid over its picture. Only what changed is at the model's size, and the rest is the original."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ImageColor

from counterlens.core.arrays import Floats, Mask, Pixels
from counterlens.core.images.geometry import Box
from counterlens.core.presentation.animation import caption_at, picture_at
from counterlens.core.presentation.colours import ORANGE
from counterlens.core.presentation.marking import MOST_TINT
from counterlens.core.results.phrases import score_caption
from counterlens.core.results.result import Film, Still

NEARLY_ALL = 0.9
GAP = np.ones((5, 5), np.uint8)
PLAIN_TITLES = {"Counterfactual": "Changed"}


class Caption(NamedTuple):
    title: str
    scores: str = ""
    remark: str = ""


@dataclass(frozen=True, eq=False)
class Exhibit:
    """`crop` is where on the open picture the model looked, and None if this is about another picture.

    One that `is_stale` no longer fits the model, its view or the segments. Only one with a `film` can be played.
    """

    before: Still
    after: Still
    crop: Box | None
    film: Film | None = None
    evidence_map: Still | None = None
    essential: tuple[int, ...] = ()
    """The segments that are outlined on the map."""
    donor: Still | None = None
    is_stale: bool = False

    @cached_property
    def is_whole(self) -> bool:
        """Whether the changed picture exists only at the model's size, so that no original can be shown around it."""
        return self.is_stale or not self.crop or _changed(self.before.picture, self.after.picture).mean() > NEARLY_ALL

    @property
    def steps(self) -> int:
        return self.film.steps if self.film else 0

    def picture(self, position: float) -> Pixels:
        """What the model got, once so many changes are made."""
        return picture_at(self.film, position) if self.film and position < self.steps else self.after.picture

    def patch(self, position: float) -> NDArray[np.uint8]:
        """That as RGBA, and clear where the model got the original.

        It reaches a little beyond the change. Otherwise scaling would leave a ghost of the old edge.
        """
        pixels = self.picture(position)
        return np.dstack([pixels, cv2.dilate(_changed(self.before.picture, pixels).view(np.uint8) * 255, GAP)])

    def caption(self, position: float, *, as_seen: bool) -> Caption:
        """The model never scored a picture between two steps, so that gets no number."""
        if self.film and position < self.steps:
            first, *rivals = (each.at(int(position)) for each in self.film.traces)
            told = " · ".join(map(score_caption, [first, *sorted(rivals, key=lambda each: each.probability)[-1:]]))
            return Caption(caption_at(self.film, position), "", "…" if position % 1 else told)
        (title, *scores), (height, width) = self.after.captions, self.after.picture.shape[:2]
        size = f"{width}×{height}"
        if as_seen:
            remark = f"As the model saw it, {size}"
        elif not self.crop or (self.crop.width, self.crop.height) == (width, height):
            remark = ""
        else:
            remark = f"At the model's size, {size}" if self.is_whole else f"What changed is at the model's size, {size}"
        return Caption(PLAIN_TITLES.get(title, title), "".join(scores[:1]), remark)


def _changed(before: Pixels, after: Pixels) -> Mask:
    """Small gaps are closed, since single pixels may keep their value by chance."""
    same = cv2.inRange(cv2.absdiff(before, after), np.zeros(3), np.zeros(3))
    return np.asarray(cv2.morphologyEx(same, cv2.MORPH_OPEN, GAP)) == 0


def paled(pixels: Pixels) -> Pixels:
    """In light grey, so that a tint shows on dark parts too."""
    grey = cv2.convertScaleAbs(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), alpha=0.5, beta=112)
    return np.asarray(cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB))


def tint(weights: Floats) -> NDArray[np.uint8]:
    """RGBA: orange, and the more opaque the higher the weight."""
    colour = np.full((*weights.shape, 3), ImageColor.getrgb(ORANGE), np.uint8)
    return np.dstack([colour, (255 * MOST_TINT * weights.clip(0, 1)).astype(np.uint8)])
