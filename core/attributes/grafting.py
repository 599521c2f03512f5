"""Carries a change between two generated pictures over to the real picture that the first one reconstructs.

Adding the whole reconstruction error back would leave a ghost of the old subject, so it fades out where the picture
changed. Where the pack knows subjects from their surroundings, the surroundings are the real picture's own.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from counterlens.core.arrays import Floats, Mask, Pixels
from counterlens.core.attributes.packs.subject import SubjectFinder
from counterlens.core.attributes.planes import rgb, scale_of
from counterlens.core.images.geometry import Box, Size

NOTICEABLE, COMPLETE = 3, 15
"""Differences in grey levels at which the real picture's own detail starts to fade, and is gone."""


@dataclass(frozen=True, eq=False)
class Graft:
    """A changed picture is `kept × original + added`, which holds at any resolution. Both are H×W×3."""

    kept: Floats
    added: Floats

    @classmethod
    def between(cls, original: Pixels, changed: Pixels) -> "Graft":
        return cls(np.ones(original.shape, np.float32), changed.astype(np.float32) - original)

    def onto(self, original: Pixels) -> Pixels:
        return np.clip(self.kept * original + self.added + 0.5, 0, 255).astype(np.uint8)

    def seen(self, box: Box, size: Size) -> "Graft":
        """The part in `box`, at `size`."""
        across, down = box.width / size.width, box.height / size.height
        to_own = np.array([[across, 0, box.left + across / 2 - 0.5], [0, down, box.top + down / 2 - 0.5]])
        reach = max(1, round(across)), max(1, round(down))
        flags = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
        layers = (cv2.blur(each, (reach[0] | 1, reach[1] | 1)) for each in (self.kept, self.added))
        kept, added = (cv2.warpAffine(x, to_own, size, flags=flags, borderMode=cv2.BORDER_REPLICATE) for x in layers)
        return Graft(np.asarray(kept, np.float32), np.asarray(added, np.float32))


class Grafter:
    """`picture` and `reconstruction` have the generator's size."""

    def __init__(self, picture: Pixels, reconstruction: Pixels, finder: SubjectFinder | None) -> None:
        self._reconstruction = reconstruction
        self._finder = finder and finder.attuned(np.stack([picture, reconstruction]))
        self._scale = scale_of(picture)
        if finder and self._finder:
            self._subject = self._finder.find(picture)
            self._hole = self._softened(self._subject, 3)
            self._backdrop = np.full(picture.shape, finder.backdrop(picture, self._subject))

    def __call__(self, changed: Pixels) -> Graft:
        difference = cv2.cvtColor(cv2.absdiff(changed, self._reconstruction), cv2.COLOR_RGB2GRAY).astype(np.float32)
        fade = _ramp(np.asarray(cv2.GaussianBlur(difference, (0, 0), 4 * self._scale)))
        if self._finder is None:
            return Graft(rgb(1 - fade), changed - rgb(1 - fade) * self._reconstruction)
        # A subject that changed much is replaced whole: parts that the encoder missed would stay behind as scraps.
        overall = float(difference[self._subject].mean()) if self._subject.any() else 0
        fade = np.maximum(fade, _ramp(np.float32(overall - COMPLETE / 2)))
        new = self._softened(self._finder.find(changed), 2)
        erased = (1 - new) * self._hole * fade
        added = rgb(new) * changed - rgb(new * (1 - fade)) * self._reconstruction + rgb(erased) * self._backdrop
        return Graft(rgb(1 - new * fade - erased), added)

    def _softened(self, mask: Mask, margin: int) -> Floats:
        side = 2 * round(margin * self._scale) + 1
        grown = cv2.dilate(mask.view(np.uint8), cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side)))
        return np.asarray(cv2.GaussianBlur(grown.astype(np.float32), (0, 0), self._scale))


def _ramp(difference: Floats | np.float32) -> Floats:
    return np.clip((difference - NOTICEABLE) / (COMPLETE - NOTICEABLE), 0, 1)
