"""Every still format that Pillow reads by itself."""

import re
import warnings
from dataclasses import replace
from typing import Any, BinaryIO

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from counterlens.core.arrays import Pixels
from counterlens.core.errors import InputError
from counterlens.core.images.deep import DeepPixels
from counterlens.core.images.geometry import Size, strips_of
from counterlens.core.images.header import (
    Header,
    Region,
    Stored,
    check_page,
    check_size,
    guard_size,
    upright,
    upright_size,
)
from counterlens.core.images.mapping import Span

# Not here: EPS and WMF are programs, IPTC may hold one, and Pillow misreads the numbers of FITS.
FORMATS = (
    *("JPEG", "PNG", "BMP", "GIF", "PPM", "TIFF", "WEBP", "AVIF", "JPEG2000", "PSD", "QOI", "DDS", "SGI", "SUN", "DIB"),
    *("ICO", "ICNS", "CUR", "PCX", "DCX", "XBM", "XPM", "MSP", "BLP", "FTEX", "GBR", "PIXAR", "MCIDAS", "XVTHUMB"),
    *("IM", "IMT", "PCD", "SPIDER", "TGA"),  # These have no signature, so they are tried last.
)
NAMES = {"MPO": "JPEG", "HEIF": "HEIC", "JPEG2000": "JPEG 2000"}
MODEL_INPUT_KEY, MODEL_INPUT_VALUE = "counterlens", "model-input"
PNG_DEPTH_AT = 24
PNM_HIGHEST = re.compile(rb"P[2356](?:(?:\s|#[^\r\n]*+)++([0-9]++)){3}")
J2K_START, J2K_DEPTH_AT = b"\xff\x4f\xff\x51", 42
HEADER_BYTES = 2**20

# Pillow calls this before it sets aside room, also for a picture inside another, as in an icon.
Image._decompression_bomb_check = guard_size  # noqa: SLF001
warnings.filterwarnings("ignore", module=r"PIL\.")


def open_image(file: BinaryIO, name: str) -> Image.Image:
    """Reads only the header."""
    formats = list(FORMATS)
    file.seek(0)
    if file.read(8)[4:] == b"ftyp":
        import pi_heif

        pi_heif.register_heif_opener(thumbnails=False)
        formats.append("HEIF")
    try:
        return Image.open(file, formats=formats)
    except UnidentifiedImageError as error:
        known = "such as JPEG, PNG, TIFF, WebP, BMP, HEIC, JPEG 2000 or DICOM"
        raise InputError(f"{name} is not a picture in a known format ({known}).") from error


class CommonReader:
    is_makers_slide = False

    def __init__(self, file: BinaryIO, name: str, page: int) -> None:
        self._file = file
        image = self._image = open_image(file, name)
        # The further pictures in a camera's JPEG are previews and depth maps, and those of Photoshop are layers.
        pages = 1 if image.format in ("MPO", "PSD") else getattr(image, "n_frames", 1)
        check_page(name, page, pages)
        if page:
            image.seek(page)
            check_size(name, Size(*image.size))
        self._orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
        size = upright_size(Size(*image.size), self._orientation)
        is_marked = image.info.get(MODEL_INPUT_KEY) == MODEL_INPUT_VALUE
        kind = NAMES.get(image.format or "", image.format or "")
        self.header = Header(kind, size, image.mode, pages, is_model_input=is_marked)

    def read(self, region: Region | None) -> Pixels | DeepPixels:
        if highest := self._highest():
            samples = self._deep_samples()
            deep = DeepPixels.of(samples, bits=highest.bit_length(), alpha=samples.shape[2:] in ((2,), (4,)))
            return replace(deep, declared=Span(0, highest)) if self.header.format == "PPM" else deep
        image = load_upright(self._image)
        if image.mode.startswith(("I", "F")):
            return DeepPixels.of(np.asarray(image))
        return to_rgb(image)

    def stored(self) -> Stored:
        samples = self._deep_samples() if self._highest() else np.asarray(load_upright(self._image))
        return Stored(samples, self._image.info)

    def _highest(self) -> int | None:
        """The highest possible value if the file has more than 8 bits, which Pillow would cut or rescale."""
        position, kind, highest = self._file.tell(), self.header.format, 0
        self._file.seek(0)
        start = self._file.read(HEADER_BYTES)
        self._file.seek(position)
        if kind == "PNG":
            highest = 2 ** start[PNG_DEPTH_AT] - 1
        elif kind == "PPM" and (found := PNM_HIGHEST.match(start)):
            highest = int(found[1])
        elif kind == "JPEG 2000" and J2K_START in start:
            highest = 2 ** (start[start.index(J2K_START) + J2K_DEPTH_AT] % 128 + 1) - 1
        return highest if highest > 255 else None

    def _deep_samples(self) -> NDArray[Any]:
        self._file.seek(0)
        content = self._file.read()
        if self.header.format == "JPEG 2000":
            import imagecodecs

            return upright(imagecodecs.jpeg2k_decode(content, planar=False), self._orientation)
        samples = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_UNCHANGED)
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
