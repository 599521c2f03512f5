"""A mark with its outline, and where it lands on a picture."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageStat

from counterlens.core.arrays import Floats, Pixels
from counterlens.core.errors import InputError
from counterlens.core.files import reading
from counterlens.core.images.common import load_upright, open_image
from counterlens.core.images.geometry import Box, Size
from counterlens.core.images.header import check_size, decoding
from counterlens.core.models.profile import ModelView

SHOWN_SIDE, CHEQUERS = 224, 14
LIGHT_GREYS, DARK_GREYS, PALE = (255, 226), (110, 135), 205
MOST_SCALES = 64


@dataclass(frozen=True, eq=False)
class Cutout:
    """`pixels` are RGBA, and were cut from a `sheet`. `places` are corners on that sheet, at which it was found.

    A lifted mark's sheet is what the model saw. `suspected` is the class that it was evidence for, `name` the
    reviewer's, and `source` the picture that it was lifted from, or its own file.
    """

    pixels: Pixels
    sheet: Size
    places: tuple[tuple[int, int], ...]
    is_lifted: bool = False
    suspected: str = ""
    name: str = ""
    source: str = ""
    _scaled: dict[Size, tuple[Floats, Floats]] = field(default_factory=dict, repr=False)

    @classmethod
    def cut_from(cls, sheet: Pixels, source: str = "") -> "Cutout":
        """The part of an RGBA picture that is not clear."""
        left, top, width, height = cv2.boundingRect(np.ascontiguousarray(sheet[..., 3]))
        pixels = sheet[top : top + height, left : left + width].copy()
        return cls(pixels, Size(sheet.shape[1], len(sheet)), ((left, top),), source=source)

    @property
    def size(self) -> Size:
        return Size(self.pixels.shape[1], len(self.pixels))

    @cached_property
    def is_solid(self) -> bool:
        return self.size == self.sheet and bool(self.pixels[..., 3].min() == 255)

    @cached_property
    def png(self) -> bytes:
        content = io.BytesIO()
        Image.fromarray(self.pixels).save(content, "PNG")
        return content.getvalue()

    def landing(self, views: Sequence[ModelView], random: np.random.Generator) -> Box:
        """Its box on the picture, within what all the models see. Raises `InputError` if it would hide all of that."""
        first, seen = views[0], views[0].crop
        for view in views[1:]:
            seen = seen.within(view.crop)
        whole = first.picture.box
        is_overlay = not self.is_lifted and self.sheet == first.picture.size
        if is_overlay:
            box = self._drawn_on(whole, random)
        elif self.is_lifted or self.sheet == first.size:
            box = self._drawn_on(first.crop, random)
        else:
            across, down = random.random(2) * np.maximum(np.subtract((seen.width, seen.height), self.size), 0)
            box = Box.around(self.size).moved(round(seen.left + across), round(seen.top + down))
        if self.is_solid and box.width >= seen.width and box.height >= seen.height:
            raise InputError("The stamp has no transparent part and would hide the whole picture; cut the mark out.")
        is_wide = is_overlay and box.area > whole.area / 2  # A watermark may run over the edge.
        return (
            box
            if is_wide and self._share_in(seen.within(box).moved(-box.left, -box.top)) > 0.5
            else box.moved_inside(seen)
        )

    def stamped(self, view: ModelView, box: Box) -> tuple[Pixels, Pixels]:
        """The view with the mark in `box`, and with its outline there in the view's mean colour."""
        crop, size = view.crop, view.size
        across, down = size.width / crop.width, size.height / crop.height
        own = Size(max(round(box.width * across), 1), max(round(box.height * down), 1))
        left, top = round((box.left - crop.left) * across), round((box.top - crop.top) * down)
        if own.width <= size.width and own.height <= size.height:  # Rounding must not push a small mark out.
            left, top = min(left, size.width - own.width), min(top, size.height - own.height)
        shown = np.s_[max(-top, 0) : size.height - top, max(-left, 0) : size.width - left]
        ink, alpha = (each[shown] for each in self._at(own))
        place = np.s_[max(top, 0) : top + own.height, max(left, 0) : left + own.width]
        marked, plain, ground = view.pixels.copy(), view.pixels.copy(), view.pixels[place] * (1 - alpha) + 0.5
        marked[place] = np.minimum(ground + ink, 255)
        plain[place] = np.minimum(ground + alpha * cv2.mean(view.pixels)[:3], 255)
        return marked, plain

    def _share_in(self, box: Box) -> float:
        left, top, right, bottom = map(int, box)
        return float(self.pixels[top:bottom, left:right, 3].sum() / self.pixels[..., 3].sum())

    def _drawn_on(self, frame: Box, random: np.random.Generator) -> Box:
        left, top = self.places[random.integers(len(self.places))]
        across, down = frame.width / self.sheet.width, frame.height / self.sheet.height
        box = Box(0, 0, self.size.width * across, self.size.height * down)
        return box.moved(frame.left + left * across, frame.top + top * down)

    def _at(self, size: Size) -> tuple[Floats, Floats]:
        """Its colour times its alpha, and its alpha. Scaled so, the colour of clear pixels cannot bleed in."""
        if (found := self._scaled.get(size)) is None:
            image = Image.fromarray(self.pixels).convert("RGBa").resize(size, Image.Resampling.BILINEAR)
            layers = np.asarray(image, np.float32)
            found = layers[..., :3], layers[..., 3:] / 255
            if len(self._scaled) < MOST_SCALES:
                self._scaled[size] = found
        return found


def read_mark(path: str | Path) -> Cutout:
    """The mark in a picture file, whose alpha is its outline. Raises `InputError`."""
    path = Path(path)
    with reading(path) as file, decoding(path.name):
        image = open_image(file, path.name)
        check_size(path.name, Size(*image.size))
        if image.mode.startswith(("I", "F")):
            raise InputError(f"{path.name} has more than 8 bits of grey; save the stamp as an 8-bit PNG.")
        sheet = np.asarray(load_upright(image).convert("RGBA"))
    if not sheet[..., 3].any():
        raise InputError(f"{path.name} is transparent all over, so there is nothing to stamp.")
    return Cutout.cut_from(sheet, str(path.resolve()))


def on_chequers(png: bytes) -> Pixels:
    """A mark enlarged, on a pattern that shows where it is clear."""
    squares = np.indices((SHOWN_SIDE, SHOWN_SIDE)) * CHEQUERS // SHOWN_SIDE
    with Image.open(io.BytesIO(png), formats=["JPEG", "PNG"]) as image:
        scale = 0.7 * SHOWN_SIDE / max(image.size)
        how = Image.Resampling.NEAREST if scale > 1 else Image.Resampling.BILINEAR
        mark = image.convert("RGBA").resize(Box.around(Size(*image.size)).scaled_size(scale), how)
    is_pale = ImageStat.Stat(mark.convert("L"), mark.getchannel("A")).median[0] > PALE
    ground = Image.fromarray(
        np.array(DARK_GREYS if is_pale else LIGHT_GREYS, np.uint8)[squares.sum(axis=0) % 2]
    ).convert("RGB")
    ground.paste(mark, ((SHOWN_SIDE - mark.width) // 2, (SHOWN_SIDE - mark.height) // 2), mark)
    return np.asarray(ground)
