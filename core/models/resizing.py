"""Scaling a picture and cutting out its centre, to the pixel as training libraries do."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import cv2
import numpy as np

from counterlens.core.arrays import Floats, Indices, Pixels
from counterlens.core.errors import InputError
from counterlens.core.images.geometry import Box, Size, resample

PILLOW = ("nearest", "lanczos", "bilinear", "bicubic", "box", "hamming")
"""In the order of Pillow's numbers for them."""
OPENCV = {
    "opencv-bilinear": cv2.INTER_LINEAR,
    "opencv-bicubic": cv2.INTER_CUBIC,
    "opencv-nearest": cv2.INTER_NEAREST,
    "opencv-area": cv2.INTER_AREA,
    "opencv-lanczos": cv2.INTER_LANCZOS4,
}
FILTERS = {
    "bilinear": "Pillow, bilinear (torchvision)",
    "bicubic": "Pillow, bicubic",
    "nearest": "Pillow, nearest (Keras's load_img)",
    "lanczos": "Pillow, Lanczos",
    "box": "Pillow, box",
    "hamming": "Pillow, Hamming",
    "opencv-bilinear": "OpenCV, bilinear (Albumentations)",
    "opencv-bicubic": "OpenCV, bicubic",
    "opencv-nearest": "OpenCV, nearest",
    "opencv-area": "OpenCV, area",
    "opencv-lanczos": "OpenCV, Lanczos",
    "tensorflow-bilinear": "TensorFlow, bilinear",
    "tensorflow-bicubic": "TensorFlow, bicubic",
    "tensorflow-nearest": "TensorFlow, nearest",
    "tensorflow1-bilinear": "TensorFlow 1, bilinear",
}
ROUNDINGS: dict[str, Callable[[float], int]] = {"down": math.floor, "nearest": round, "up": math.ceil}
Rounding = tuple[str, str]
"""Keys of `ROUNDINGS`: for the long side of the scaled picture, and for the margin before the part that is kept."""
TORCHVISION: Rounding = ("down", "nearest")
TRANSFORMERS: Rounding = ("down", "down")
ALBUMENTATIONS: Rounding = ("nearest", "down")
MOST_SCALED_PIXELS = 100_000_000
"""A mere sliver of a picture would grow past this. Then only the part that is kept is scaled."""


@dataclass(frozen=True)
class Resize:
    """The step before the centre is cut out: stretch to `size`, or with `keeps_shape` scale until it is covered."""

    size: Size
    keeps_shape: bool = True
    rounding: Rounding = TORCHVISION

    def __post_init__(self) -> None:
        if len(self.rounding) != 2 or not set(self.rounding) <= ROUNDINGS.keys():
            raise InputError(f"Give two roundings out of {', '.join(ROUNDINGS)}, not “{','.join(self.rounding)}”.")

    @classmethod
    def short_side(cls, side: int, rounding: Rounding = TORCHVISION) -> "Resize":
        return cls(Size(side, side), True, rounding)

    def in_proportion(self, old: Size, new: Size) -> "Resize":
        """The same margin around another input size."""
        sides = (round(side * after / before) for side, before, after in zip(self.size, old, new, strict=True))
        return replace(self, size=Size(*sides))

    def scaled(self, picture: Size) -> Size:
        if not self.keeps_shape:
            return self.size
        (width, height), rounded = self.size, ROUNDINGS[self.rounding[0]]
        if width * picture.height >= height * picture.width:
            return Size(width, rounded(width * picture.height / picture.width))
        return Size(rounded(height * picture.width / picture.height), height)

    def corner(self, picture: Size, kept: Size) -> tuple[int, int]:
        """Where the part that is kept begins, on the scaled picture."""
        scaled, rounded = self.scaled(picture), ROUNDINGS[self.rounding[1]]
        return rounded((scaled.width - kept.width) / 2), rounded((scaled.height - kept.height) / 2)

    def crop(self, picture: Size, kept: Size) -> Box:
        """The part that is kept, on the picture itself."""
        (left, top), scaled = self.corner(picture, kept), self.scaled(picture)
        across = [x * picture.width / scaled.width for x in (left, left + kept.width)]
        down = [y * picture.height / scaled.height for y in (top, top + kept.height)]
        return Box(across[0], down[0], across[1], down[1])

    def apply(self, pixels: Pixels, kept: Size, method: str) -> Pixels:
        picture = Size(pixels.shape[1], pixels.shape[0])
        (left, top), scaled = self.corner(picture, kept), self.scaled(picture)
        if scaled.width * scaled.height > MOST_SCALED_PIXELS:
            return scale(pixels, self.crop(picture, kept), kept, method)
        whole = scale(pixels, Box.around(picture), scaled, method)
        return whole[top : top + kept.height, left : left + kept.width].copy()


def scale(pixels: Pixels, box: Box, size: Size, method: str) -> Pixels:
    """The part of a picture in `box` at `size`. Only Pillow's filters take fractions of a pixel."""
    if method in PILLOW:
        return resample(pixels, box, size, method)
    left, top = min(round(box.left), pixels.shape[1] - 1), min(round(box.top), len(pixels) - 1)
    part = pixels[top : max(round(box.bottom), top + 1), left : max(round(box.right), left + 1)]
    if method in OPENCV:
        return np.asarray(cv2.resize(part, size, interpolation=OPENCV[method]))
    (rows, down), (columns, across) = _taps(len(part), size.height, method), _taps(part.shape[1], size.width, method)
    flat = sum(part[at] * weights[:, None, None] for at, weights in zip(rows, down, strict=True))
    scaled = sum(np.take(flat, at, axis=1) * weights[:, None] for at, weights in zip(columns, across, strict=True))
    return np.clip(np.rint(scaled), 0, 255).astype(np.uint8)


def _taps(full: int, scaled: int, method: str) -> tuple[Indices, Floats]:
    """Which pixels TensorFlow mixes into each new one along an axis, and by how much. It counts in 32 bits."""
    steps, step = np.arange(scaled, dtype=np.float32), np.float32(full) / np.float32(scaled)
    if method == "tensorflow-nearest":
        return np.minimum((steps + 0.5) * step, full - 1).astype(np.intp)[None], np.ones((1, scaled), np.float32)
    centres = steps * step if method == "tensorflow1-bilinear" else (steps + 0.5) * step - 0.5
    is_cubic = method == "tensorflow-bicubic"
    taps = np.floor(centres) + np.array([-1, 0, 1, 2] if is_cubic else [0, 1], np.float32)[:, None]
    far = np.abs(taps - centres)
    # Keys's kernel with a = −0.5.
    cubic = np.where(far <= 1, (1.5 * far - 2.5) * far**2 + 1, ((-0.5 * far + 2.5) * far - 4) * far + 2)
    weights = (cubic if is_cubic else 1 - far) * ((taps >= 0) & (taps < full))
    return np.clip(taps, 0, full - 1).astype(np.intp), weights / weights.sum(axis=0)
