"""Pictures in which each value or colour is a segment."""

from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from counterlens.core.errors import InputError
from counterlens.core.images.formats import read_header, read_picture, read_stored, write_png
from counterlens.core.images.geometry import Size
from counterlens.core.images.header import Stored
from counterlens.core.segments.masks.mask_file import MaskFile, check_count, matching_size
from counterlens.core.segments.masks.smear import looks_drawn, two_values
from counterlens.core.segments.runs import NOTHING, Runs, changes
from counterlens.core.segments.segment_map import Drawn, SegmentMap

SUFFIXES = (".png", ".tif", ".tiff", ".bmp", ".gif", ".jpg", ".jpeg", ".jfif")
NAMES_KEY = "counterlens-segments"
JUDGED_SIDE = 2048


def read(path: Path, size: Size | None, page: int) -> MaskFile:
    """Indices and grey values stay the ids. Colours, and values that no id can hold, are numbered in rising order.

    A stack has a page for each page of the picture. A single page serves them all. A mask of two values that JPEG
    or anti-aliasing has smeared gets the ids 0 and 255.
    """
    (samples, text), lossy = _stored(path, page)
    size = matching_size(path.name, Size(samples.shape[1], len(samples)), size)
    if (clean := two_values(samples, lossy=lossy)) is not None:
        samples = clean
    elif lossy:
        raise InputError(
            f"{path.name} is a JPEG, whose labels can be told apart only if there are just two, far apart, such as "
            "black and white. Export the mask again as PNG from the program that made it; converting this file will "
            "not bring the labels back."
        )
    pixels = (samples if samples.ndim == 2 else _packed(samples, path.name)).ravel()
    starts = np.flatnonzero(changes(pixels))
    labels, numbers = np.unique(pixels[starts], return_inverse=True)
    check_count(path.name, len(labels))
    usable = samples.ndim == 2 and np.all((labels >= 0) & (labels < NOTHING) & (labels == labels.round()))
    layer = Runs.of(size, starts, pixels[starts] if usable else numbers)
    try:
        about = msgspec.json.decode(str(text.get(NAMES_KEY, "{}")), type=dict[int, Drawn])
    except msgspec.DecodeError as error:
        raise InputError(f"The segment names in {path.name} are damaged: {error}.") from error
    return MaskFile(layer, {each: about.get(each, Drawn()) for each in layer.areas})


def is_label_map(path: Path) -> bool:
    """Whether a picture looks like labels and not like a photograph. Raises `InputError`."""
    (samples, text), lossy = _stored(path, 0)
    if NAMES_KEY in text or two_values(samples, lossy=lossy) is not None:
        return True
    samples = samples[:: (step := 1 + max(samples.shape) // JUDGED_SIDE), ::step]
    if samples.ndim == 3 and samples.dtype not in (np.uint8, np.uint16):
        samples = samples[..., 0]
    return looks_drawn(samples if samples.ndim == 2 else _packed(samples, path.name))


def _stored(path: Path, page: int) -> tuple[Stored, bool]:
    """The numbers, and whether the format is lossy."""
    header = read_header(path)
    lossy = header.format == "JPEG"
    page = page if header.pages > 1 else 0
    samples, text = Stored(read_picture(path).pixels, {}) if lossy else read_stored(path, page)
    return Stored(_without_idle_channels(samples.astype(np.uint8) if samples.dtype == bool else samples), text), lossy


def _without_idle_channels(samples: NDArray[Any]) -> NDArray[Any]:
    """H×W for a grey picture that was merely saved in colour. Otherwise the channels that vary."""
    if samples.ndim == 2:
        return samples
    varying = [at for at, plane in enumerate(samples.transpose(2, 0, 1)) if plane.min() < plane.max()]
    if all(np.array_equal(samples[..., at], samples[..., 0]) for at in (*varying, -2)):
        return samples[..., 0]
    return samples[..., varying or [0]]


def _packed(colours: NDArray[Any], name: str) -> NDArray[np.uint64]:
    if colours.dtype not in (np.uint8, np.uint16):
        raise InputError(f"{name} has colours of the type {colours.dtype}; save the label map with one channel.")
    packed = np.zeros(colours.shape[:2], np.uint64)
    for plane in colours.transpose(2, 0, 1):
        packed <<= 16
        packed |= plane
    return packed


def write(path: Path, segments: SegmentMap) -> None:
    """Names, colours and locks travel in a text chunk, which other programs ignore."""
    write_png(path, segments.ids.to_array(), text={NAMES_KEY: msgspec.json.encode(dict(segments.drawn)).decode()})
