"""Pictures in which each value or colour is a segment."""

from pathlib import Path
from typing import Any

import cv2
import msgspec
import numpy as np
from numpy.typing import NDArray
from PIL import Image, PngImagePlugin

from counterlens.core.errors import InputError
from counterlens.core.files import writing
from counterlens.core.images.formats import read_image
from counterlens.core.images.geometry import Size
from counterlens.core.segments.masks.mask_file import MaskFile, check_count, check_size
from counterlens.core.segments.runs import NOTHING, Runs, changes
from counterlens.core.segments.segment_map import Drawn, SegmentMap

SUFFIXES = (".png", ".tif", ".tiff", ".bmp")
NAMES_KEY = "counterlens-segments"


def read(path: Path, size: Size | None) -> MaskFile:
    """Indices and grey values stay the ids. Colours, and values that no id can hold, are numbered in rising order."""
    image = read_image(path)
    if image.format in ("JPEG", "MPO"):
        raise InputError(f"{path.name} is a JPEG, which smears labels; save the label map as PNG, TIFF or BMP.")
    size = check_size(path.name, Size(*image.size), size)
    pixels = _values(image, path).ravel()
    starts = np.flatnonzero(changes(pixels))
    labels, numbers = np.unique(pixels[starts], return_inverse=True)
    check_count(path.name, len(labels))
    usable = labels.dtype != np.uint64 and np.all((labels >= 0) & (labels < NOTHING) & (labels == labels.round()))
    layer = Runs.of(size, starts, pixels[starts] if usable else numbers)
    try:
        about = msgspec.json.decode(str(image.info.get(NAMES_KEY, "{}")), type=dict[int, Drawn])
    except msgspec.DecodeError as error:
        raise InputError(f"The segment names in {path.name} are damaged: {error}.") from error
    return MaskFile(layer, {each: about.get(each, Drawn()) for each in layer.areas})


def _values(image: Image.Image, path: Path) -> NDArray[Any]:
    """One number per pixel. Colours are packed into uint64."""
    pixels = np.asarray(image)
    if pixels.ndim == 2:
        return pixels.astype(np.uint8) if pixels.dtype == bool else pixels
    deep = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_ANYDEPTH | cv2.IMREAD_COLOR_RGB)
    if deep is not None and deep.dtype == np.uint16:  # Pillow would have cut these to 8 bits.
        pixels = deep
    planes = [plane for plane in pixels.transpose(2, 0, 1) if plane.min() < plane.max()] or [pixels[..., 0]]
    if all(np.array_equal(plane, pixels[..., 0]) for plane in (*planes, pixels[..., -2])):
        return pixels[..., 0]
    packed = np.zeros(pixels.shape[:2], np.uint64)
    for plane in planes:
        packed <<= 16
        packed |= plane
    return packed


def write(path: Path, segments: SegmentMap) -> None:
    """Names, colours and locks travel in a text chunk, which other programs ignore."""
    info = PngImagePlugin.PngInfo()
    info.add_text(NAMES_KEY, msgspec.json.encode(dict(segments.drawn)).decode())
    with writing(path) as file:
        Image.fromarray(segments.ids.to_array()).save(file, "PNG", pnginfo=info)
