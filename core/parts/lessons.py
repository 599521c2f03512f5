"""What one marked picture teaches."""

import re
from dataclasses import dataclass

import cv2
import numpy as np

from counterlens.core.arrays import Indices, Pixels
from counterlens.core.errors import InputError
from counterlens.core.images.geometry import Box, Size
from counterlens.core.images.picture import Picture
from counterlens.core.names import plain_name
from counterlens.core.parts.grid import box_in, reduced
from counterlens.core.parts.part import BACKGROUND, MOST_PARTS, Part
from counterlens.core.segments.masks import MaskFile
from counterlens.core.segments.masks.mask_file import matching_size
from counterlens.core.segments.runs import NOTHING

KEPT_SIDE = 384
UNMARKED, UNKNOWN = -1, -2


@dataclass(frozen=True, eq=False)
class Lesson:
    """A reduced picture. `labels` has each pixel's index in `parts`, or else UNMARKED or UNKNOWN."""

    pixels: Pixels
    labels: Indices
    parts: tuple[Part, ...]
    keeps_values: bool

    @classmethod
    def of(cls, picture: Picture, marks: MaskFile, region: Box | None = None) -> "Lesson":
        matching_size("The mask", marks.layer.size, picture.size)
        box = box_in(picture, region)
        pixels = reduced(picture, box, KEPT_SIDE)
        ids = marks.layer.sample(box, Size(pixels.shape[1], len(pixels)))
        is_map = NOTHING not in marks.layer.areas
        parts: dict[str, Part] = {}
        table = np.full(NOTHING + 1, UNMARKED, np.int16)
        for value in np.unique(ids[ids != NOTHING]).tolist():
            about = marks.drawn.get(value)
            name = plain_name(about.name if about else "") or (str(value) if is_map and value else "")
            if name:
                colour = about.colour if about and re.fullmatch("#[0-9a-fA-F]{6}", about.colour) else ""
                part = Part(BACKGROUND if name.casefold() == BACKGROUND else name, colour, value)
                parts.setdefault(part.key, part)
                table[value] = list(parts).index(part.key)
                if len(parts) > MOST_PARTS:
                    raise InputError(f"{picture.name} has more than {MOST_PARTS} parts, which is the limit.")
            elif not is_map:
                table[value] = UNKNOWN
        return cls(pixels, table[ids], tuple(parts.values()), is_map)

    def is_outlined(self, index: int) -> bool:
        depth = cv2.distanceTransform((self.labels == index).astype(np.uint8), cv2.DIST_L2, 3)
        return bool(depth.max() > 0.035 * self.labels.size**0.5)
