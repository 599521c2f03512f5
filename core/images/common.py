"""The everyday formats, through Pillow."""

import warnings
from typing import Any, BinaryIO

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from counterlens.core.arrays import Pixels
from counterlens.core.errors import InputError
from counterlens.core.images.deep import DeepPixels
from counterlens.core.images.geometry import Size, strips_of
from counterlens.core.images.header import Header, Region, Stored, check_page, check_size, upright, upright_size

FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP", "GIF", "AVIF")
MODEL_INPUT_KEY, MODEL_INPUT_VALUE = "counterlens", "model-input"
PNG_DEPTH_AT = 24

# Our own limit is checked from the header instead, with a clearer message.
Image.MAX_IMAGE_PIXELS = None
warnings.filterwarnings("ignore", module=r"PIL\.")


def open_image(file: BinaryIO, name: str) -> Image.Image:
    """Reads only the header."""
    formats = list(FORMATS)
    file.seek(0)
    start = file.read(30)
    if start[8:12] == b"WEBP":
        check_size(name, _webp_size(start))
    if start[4:8] == b"ftyp":
        import pi_heif

        pi_heif.register_heif_opener(thumbnails=False)
        formats.append("HEIF")
    try:
        return Image.open(file, formats=formats)
    except UnidentifiedImageError as error:
        known = "JPEG, PNG, TIFF, WebP, BMP, GIF, HEIC, AVIF or DICOM"
        raise InputError(f"{name} is not a picture in a known format ({known}).") from error


def _webp_size(start: bytes) -> Size:
    """Pillow sets aside room for a WebP's pixels as soon as it opens one. The layout is that of RFC 9649."""
    offset, bits, gap, least = {b"VP8X": (24, 24, 24, 1), b"VP8L": (21, 14, 14, 1)}.get(start[12:16], (26, 14, 16, 0))
    packed = int.from_bytes(start[offset:], "little")
    return Size(packed % 2**bits + least, (packed >> gap) % 2**bits + least)


class CommonReader:
    def __init__(self, file: BinaryIO, name: str, page: int) -> None:
        self._file = file
        image = self._image = open_image(file, name)
        check_size(name, Size(*image.size))
        # The further pictures in a camera's JPEG are previews and depth maps.
        pages = 1 if image.format == "MPO" else getattr(image, "n_frames", 1)
        check_page(name, page, pages)
        if page:
            image.seek(page)
            check_size(name, Size(*image.size))
        self._orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
        size = upright_size(Size(*image.size), self._orientation)
        is_marked = image.info.get(MODEL_INPUT_KEY) == MODEL_INPUT_VALUE
        kind = {"MPO": "JPEG", "HEIF": "HEIC"}.get(image.format or "", image.format or "")
        self.header = Header(kind, size, image.mode, pages, is_model_input=is_marked)

    def read(self, region: Region | None) -> Pixels | DeepPixels:
        if self._is_deep_png():
            samples = self._deep_png()
            return DeepPixels.of(samples, alpha=samples.shape[2:] == (4,))
        return to_rgb(load_upright(self._image))

    def stored(self) -> Stored:
        samples = self._deep_png() if self._is_deep_png() else np.asarray(load_upright(self._image))
        return Stored(samples, self._image.info)

    def _is_deep_png(self) -> bool:
        position = self._file.tell()
        self._file.seek(PNG_DEPTH_AT)
        depth = self._file.read(1)
        self._file.seek(position)
        return self.header.format == "PNG" and depth[0] == 16

    def _deep_png(self) -> NDArray[Any]:
        """Pillow would cut colour to 8 bits."""
        self._file.seek(0)
        samples = cv2.imdecode(np.frombuffer(self._file.read(), np.uint8), cv2.IMREAD_UNCHANGED)
        if samples is None:
            raise ValueError("its pixels cannot be decoded")
        if samples.ndim == 3:
            cv2.cvtColor(samples, cv2.COLOR_BGRA2RGBA if samples.shape[2] == 4 else cv2.COLOR_BGR2RGB, samples)
        return upright(samples, self._orientation)


def load_upright(image: Image.Image) -> Image.Image:
    """Decoders that turn a picture themselves also drop its orientation, so it is applied once."""
    image.load()
    ImageOps.exif_transpose(image, in_place=True)
    return image


def to_rgb(image: Image.Image) -> Pixels:
    """Clear parts go on white. Works in strips, so that a large picture is not copied again and again."""
    pixels = np.empty((image.height, image.width, 3), np.uint8)
    for rows in strips_of(pixels.shape):
        strip = image.crop((0, rows.start, image.width, rows.stop))
        if image.has_transparency_data:
            strip = Image.alpha_composite(Image.new("RGBA", strip.size, "white"), strip.convert("RGBA"))
        pixels[rows] = np.asarray(strip if strip.mode == "RGB" else strip.convert("RGB"))
    return pixels
