"""The visible part of a picture and of its segments, at the screen's resolution, whatever the picture's size."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ImageColor

from counterlens.core.arrays import Ids, Mask, Pixels
from counterlens.core.images.geometry import Box, Size
from counterlens.core.images.picture import Picture

CLEAR = "#00000000"


class Style(NamedTuple):
    """Colours as #rrggbbaa. A border has two sides, so that a light and a dark one show on any picture."""

    inside: str = CLEAR
    before_border: str = CLEAR
    after_border: str = CLEAR


def picture_view(picture: Picture, box: Box, size: Size) -> Pixels:
    """Smooth when reduced. When much enlarged it shows the pixels, since they are what the model gets."""
    level, on_level = picture.reduced(box, size)
    across, down = on_level.width / size.width, on_level.height / size.height
    to_level = np.array([[across, 0, on_level.left + across / 2 - 0.5], [0, down, on_level.top + down / 2 - 0.5]])
    flags = cv2.WARP_INVERSE_MAP | (cv2.INTER_NEAREST if across < 1 / 8 else cv2.INTER_LINEAR)
    return np.asarray(cv2.warpAffine(level, to_level, size, flags=flags, borderMode=cv2.BORDER_REPLICATE))


class Overlay:
    """Colours a view of segment ids. Restyling is a table look-up, so that hovering is instant."""

    def __init__(self, ids: Ids) -> None:
        self._codes = ids.astype(np.int32) * len(Style._fields)
        self._id_count = int(ids.max()) + 1
        side = np.zeros(ids.shape, np.uint8)
        across, down = ids[:, 1:] != ids[:, :-1], ids[1:] != ids[:-1]
        side[:, 1:][across] = side[1:][down] = 2
        side[:, :-1][across] = side[:-1][down] = 1
        self._codes += side

    def coloured(self, default: Style, styles: Iterable[tuple[Iterable[int], Style]]) -> NDArray[np.uint8]:
        """RGBA pixels. Later styles win."""
        table = np.tile(_packed(default), (self._id_count, 1))
        for segments, style in styles:
            table[[each for each in segments if each < self._id_count]] = _packed(style)
        return table.take(self._codes)[..., None].view(np.uint8)


@cache
def _packed(style: Style) -> NDArray[np.uint32]:
    return np.array([ImageColor.getcolor(colour, "RGBA") for colour in style], np.uint8).view(np.uint32).ravel()


def changed_part(pixels: Pixels, mask: Mask) -> NDArray[np.uint8]:
    """RGBA pixels that are clear outside `mask`, to lay over the full picture."""
    return np.dstack([pixels, mask.view(np.uint8) * 255])
