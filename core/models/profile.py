"""How a picture is prepared for a model."""

from dataclasses import dataclass
from typing import NamedTuple

from counterlens.core.arrays import Pixels
from counterlens.core.images.geometry import Box, Size, resample
from counterlens.core.images.picture import Picture

Triple = tuple[float, float, float]


@dataclass(frozen=True)
class Profile:
    """The model gets `(pixel − mean) / deviation`. Both are in 0..255 units and RGB order, even where `bgr` is set.

    `crop` is the share of the short side that the model sees, around the centre. None stretches the whole picture.
    """

    size: Size
    mean: Triple = (0, 0, 0)
    deviation: Triple = (255, 255, 255)
    bgr: bool = False
    crop: float | None = None
    resampling: str = "bilinear"

    def default_crop(self, picture: Picture) -> Box:
        """The part of `picture` that the model sees."""
        if self.crop is None or (picture.is_model_input and picture.size == self.size):
            return picture.box
        # The usual recipe scales the picture to whole pixels and then cuts out the centre; this box equals it.
        scale = max(self.size.width / picture.size.width, self.size.height / picture.size.height) / self.crop
        spans = []
        for full, kept in zip(picture.size, self.size, strict=True):
            scaled = int(full * scale + 1e-6)
            start = round((scaled - kept) / 2)
            spans.append((start * full / scaled, (start + kept) * full / scaled))
        (left, right), (top, bottom) = spans
        return Box(left, top, right, bottom).within(picture.box)

    def model_input(self, picture: Picture, crop: Box | None = None) -> Pixels:
        """What the model sees: a uint8 RGB picture of its own size."""
        return resample(picture.pixels, crop or self.default_crop(picture), self.size, self.resampling)


class Preset(NamedTuple):
    description: str
    mean: Triple
    deviation: Triple
    bgr: bool = False


PRESETS = {
    "0..1": Preset("Values from 0 to 1", (0, 0, 0), (255, 255, 255)),
    "0..255": Preset("Values from 0 to 255, as stored", (0, 0, 0), (1, 1, 1)),
    "-1..1": Preset("Values from −1 to 1", (127.5, 127.5, 127.5), (127.5, 127.5, 127.5)),
    "imagenet": Preset("ImageNet mean and deviation (PyTorch)", (123.675, 116.28, 103.53), (58.395, 57.12, 57.375)),
    "caffe": Preset("ImageNet mean, blue first (Caffe)", (123.68, 116.779, 103.939), (1, 1, 1), bgr=True),
}


class Fit(NamedTuple):
    description: str
    crop: float | None


FITS = {
    "stretch": Fit("Stretch the whole picture", None),
    "crop": Fit("Cut out the centre", 1.0),
    "crop-margin": Fit("Cut out the centre, less a margin (224 of 256)", 0.875),
}
