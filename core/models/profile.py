"""How a picture is prepared for a model, and how its answer is read."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from counterlens.core.arrays import Pixels
from counterlens.core.errors import InputError
from counterlens.core.images.geometry import Box, Size
from counterlens.core.images.mapping import DeepMapping
from counterlens.core.images.picture import Picture
from counterlens.core.models.resizing import FILTERS, Resize, scale
from counterlens.core.models.rule import Rule, read_score

Triple = tuple[float, float, float]
MAX_INPUT_SIDE = 4096
LARGEST_UNIT_VALUE = 2
"""A mean or deviation above this was meant for values from 0 to 255, and would make every picture look alike."""


@dataclass(frozen=True, eq=False)
class ModelView:
    """What a model sees: the `picture` with any deep pixels mapped, its `crop`, and that at the input size."""

    picture: Picture
    crop: Box
    pixels: Pixels

    @property
    def size(self) -> Size:
        return Size(self.pixels.shape[1], self.pixels.shape[0])


@dataclass(frozen=True)
class Profile:
    """The model gets `(pixel − mean) / deviation`. Both are in 0..255 units and RGB order, even where `bgr` is set.

    The model sees the centre of the picture after `resize`, or else the share `crop` of its short side. With neither,
    the whole picture is stretched. `resampling` is a key of `FILTERS`.

    `output` names the output with the scores, where there is a choice. `confirmed` says that the model's own files
    state the preparation, or that it was checked against known answers.
    """

    size: Size
    mean: Triple = (0, 0, 0)
    deviation: Triple = (255, 255, 255)
    bgr: bool = False
    crop: float | None = None
    resampling: str = "bilinear"
    deep: DeepMapping = field(default_factory=DeepMapping)
    output: str | None = None
    rule: Rule = field(default_factory=Rule)
    confirmed: bool = False
    resize: Resize | None = None

    def __post_init__(self) -> None:
        if not 0 < min(self.size) <= max(self.size) <= MAX_INPUT_SIDE:
            width, height = self.size
            raise InputError(f"A model's input has 1 to {MAX_INPUT_SIDE} pixels a side, not {width}×{height}.")
        if not all(abs(value) < 1e9 for value in (*self.mean, *self.deviation)) or min(self.deviation) < 1e-9:
            raise InputError("A mean must be an ordinary number, and a deviation one above 0.")
        if self.crop is not None and not 0.1 <= self.crop <= 1:
            raise InputError(f"The crop is a share of the short side from 0.1 to 1, not {self.crop:g}.")
        if self.resampling not in FILTERS:
            raise InputError(f"“{self.resampling}” is no filter; choose from {', '.join(FILTERS)}.")
        if self.resize:
            sides = zip(self.size, self.resize.size, strict=True)
            if not all(kept <= scaled <= 2 * MAX_INPUT_SIDE for kept, scaled in sides):
                raise InputError(
                    f"The model's {self.size.width}×{self.size.height} pixels are cut out of the resized picture, "
                    f"so resize to at least that, and to at most {2 * MAX_INPUT_SIDE} a side."
                )
            if self.crop is not None:
                raise InputError("Give a crop or a resize, not both.")

    @property
    def preset(self) -> str | None:
        """The key of the preset with these values, if there is one."""
        return preset_with(self.mean, self.deviation)

    def with_preset(self, name: str) -> "Profile":
        preset = PRESETS[name]
        return replace(self, mean=preset.mean, deviation=preset.deviation, bgr=preset.bgr)

    @property
    def resizing(self) -> Resize:
        """`resize`, or what comes nearest to `crop` or to stretching."""
        scaled = Size(*(round(side / (self.crop or 1)) for side in self.size))
        return self.resize or Resize(scaled, self.crop is not None)

    def with_resize(self, resize: Resize | None, size: Size | None = None) -> "Profile":
        """`size` is a new input size. Stretching right to that needs no step of its own."""
        size = size or self.size
        is_needed = resize and (resize.keeps_shape or resize.size != size)
        return replace(self, size=size, crop=None, resize=resize if is_needed else None)

    def adapt(self, picture: Picture) -> Picture:
        """`picture` with its deep pixels, if it has any, mapped for this model. May raise `InputError`."""
        return picture.mapped(self.deep)

    def default_crop(self, picture: Picture) -> Box:
        """The part of `picture` that the model sees."""
        if picture.is_model_input and picture.size == self.size:
            return picture.box
        if self.crop is None:
            return self.resize.crop(picture.size, self.size) if self.resize else picture.box
        # The usual recipe scales the picture to whole pixels and then cuts out the centre; this box equals it.
        factor = max(self.size.width / picture.size.width, self.size.height / picture.size.height) / self.crop
        spans = []
        for full, kept in zip(picture.size, self.size, strict=True):
            scaled = int(full * factor + 1e-6)
            start = round((scaled - kept) / 2)
            spans.append((start * full / scaled, (start + kept) * full / scaled))
        (left, right), (top, bottom) = spans
        return Box(left, top, right, bottom).within(picture.box)

    def view(self, picture: Picture, region: Box | None = None) -> ModelView:
        """With no `region`, the usual crop. Raises `InputError` for one outside the picture, or unmapped pixels."""
        if region and not region.lies_in(picture.box):
            size = "×".join(map(str, picture.size))
            raise InputError(f"The region must cover at least one pixel and lie inside the picture of {size}.")
        picture, usual = picture.mapped(self.deep), self.default_crop(picture)
        crop = region or usual
        if self.resize and crop == usual != picture.box:
            return ModelView(picture, crop, self.resize.apply(picture.pixels, self.size, self.resampling))
        return ModelView(picture, crop, scale(picture.pixels, crop, self.size, self.resampling))

    def model_input(self, picture: Picture, crop: Box | None = None) -> Pixels:
        """What the model sees: a uint8 RGB picture of its own size."""
        return self.view(picture, crop).pixels


class Preset(NamedTuple):
    short: str
    description: str
    mean: Triple
    deviation: Triple
    bgr: bool = False


PRESETS = {
    "0..1": Preset("0 to 1", "Values from 0 to 1", (0, 0, 0), (255, 255, 255)),
    "0..255": Preset("0 to 255", "Values from 0 to 255, as stored", (0, 0, 0), (1, 1, 1)),
    "-1..1": Preset("−1 to 1", "Values from −1 to 1", (127.5, 127.5, 127.5), (127.5, 127.5, 127.5)),
    "imagenet": Preset(
        "ImageNet values", "ImageNet mean and deviation (PyTorch)", (123.675, 116.28, 103.53), (58.395, 57.12, 57.375)
    ),
    "caffe": Preset(
        "Caffe values", "ImageNet mean, blue first (Caffe)", (123.68, 116.779, 103.939), (1, 1, 1), bgr=True
    ),
}


def preset_with(mean: Triple, deviation: Triple) -> str | None:
    for name, preset in PRESETS.items():
        pairs = zip((*mean, *deviation), (*preset.mean, *preset.deviation), strict=True)
        if all(math.isclose(ours, theirs, abs_tol=1e-3) for ours, theirs in pairs):
            return name
    return None


def from_unit_range(values: Sequence[float]) -> Triple:
    """One or three means or deviations as training code gives them, for values from 0 to 1, in 0..255 units."""
    if len(values) not in (1, 3):
        raise InputError(f"Give one mean and deviation, or three for red, green and blue, not {len(values)}.")
    if (largest := max(values)) > LARGEST_UNIT_VALUE:
        raise InputError(f"A mean and a deviation are for values from 0 to 1; divide {largest:g} by 255.")
    red, green, blue = (255 * float(value) for value in list(values) * (3 // len(values)))
    return red, green, blue


def read_triple(text: str) -> Triple:
    """Means or deviations as people type or paste them: `0.5`, `[0.485, 0.456, 0.406]` or `0,485; 0,456; 0,406`."""
    text = text.strip("[]() ")
    # Among numbers with points, a comma separates. Otherwise it may be the decimal mark.
    numbers = re.split(r"[\s;,]+" if "." in text else r"[;,]?\s+|;", text)
    return from_unit_range([read_score(each) for each in numbers])


class Fit(NamedTuple):
    short: str
    description: str
    crop: float | None


FITS = {
    "stretch": Fit("stretched", "Stretch the whole picture", None),
    "crop": Fit("centre", "Cut out the centre", 1.0),
    "crop-margin": Fit("centre less a margin", "Cut out the centre, less a margin (224 of 256)", 0.875),
}
