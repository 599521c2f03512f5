"""TIFF files, through tifffile: pages, deep pixels, and regions of whole slides."""

import logging
from itertools import product
from typing import Any, BinaryIO

import numpy as np
import tifffile
from numpy.typing import NDArray
from PIL import Image
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, TiffPage

from counterlens.core.arrays import Pixels
from counterlens.core.errors import InputError
from counterlens.core.images import header
from counterlens.core.images.common import load_upright, open_image, to_rgb
from counterlens.core.images.deep import DeepPixels, type_range
from counterlens.core.images.geometry import Size
from counterlens.core.images.header import EXPORT_A_REGION, Header, Region, Stored, check_page, upright, upright_size
from counterlens.core.tasks import check_cancelled

PLAIN = (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE, PHOTOMETRIC.RGB)
JPEG = (COMPRESSION.JPEG, COMPRESSION.APERIO_JP2000_YCBC, COMPRESSION.APERIO_JP2000_RGB)
OVERVIEW_PIXELS = 4096**2
PAGES_TO_JUDGE = 8

logging.getLogger("tifffile").setLevel(logging.CRITICAL)


class TiffReader:
    def __init__(self, file: BinaryIO, name: str, page: int) -> None:
        self._file, self._name = file, name
        file.seek(0)
        tiff = tifffile.TiffFile(file)
        every = [each.aspage() for each in tiff.pages]
        below = [each.aspage() for each in every[0].pages or ()]
        # A thumbnail may come first, with the picture itself on a later page or below it.
        largest = max([*every, *below], key=_area)
        self._levels = [each for each in (*every, *below) if _is_level(each, largest)]
        is_pyramid = largest.is_tiled and any(
            each.is_tiled or each.is_reduced for each in self._levels[:PAGES_TO_JUDGE]
        )
        is_slide = (
            is_pyramid or tiff.is_svs or tiff.is_ndpi or (largest.is_tiled and _area(largest) > header.MAX_PIXELS)
        )
        if is_slide:
            pages = [each for each in every if each.shape == largest.shape] or [largest]
        else:
            pages = [each for each in every if not each.is_reduced and not each.is_mask] or [largest]
        check_page(name, page, len(pages))
        self._page = chosen = pages[page]
        self._position = every.index(chosen) if chosen in every else None
        self._orientation = 1 if is_slide else int(chosen.tags.valueof("Orientation", 1))
        size = upright_size(Size(chosen.imagewidth, chosen.imagelength), self._orientation)
        mode = f"{PHOTOMETRIC(chosen.photometric).name.lower()}, {chosen.samplesperpixel}×{chosen.bitspersample} bits"
        self.header = Header("TIFF", size, mode, len(pages), bool(is_slide))
        if chosen.samplesperpixel > 4 + (chosen.photometric == PHOTOMETRIC.SEPARATED) or chosen.imagedepth > 1:
            planes = f"{chosen.samplesperpixel} channels" if chosen.imagedepth == 1 else "a volume in one page"
            raise InputError(f"{name} has {planes}; export the ones that the model takes as a grey or RGB picture.")
        if is_slide and not (chosen.is_tiled and _is_plain(chosen)):
            raise InputError(f"{name} is a whole slide in a form that cannot be read in parts; {EXPORT_A_REGION}.")

    def read(self, region: Region | None) -> Pixels | DeepPixels:
        page = self._page
        if region:
            return _pixels(page, _tiles(page, region))
        if _is_plain(page) and not _is_old_style(page):
            return _pixels(page, upright(_whole(page), self._orientation))
        if page.photometric == PHOTOMETRIC.PALETTE and page.colormap is not None:
            colours = page.colormap.T >> (8 if page.colormap.max() > 255 else 0)
            return colours.astype(np.uint8)[upright(_whole(page)[..., 0], self._orientation).astype(np.uint16)]
        return to_rgb(self._through_pillow())

    def stored(self) -> Stored:
        if _is_old_style(self._page):
            return Stored(np.asarray(self._through_pillow()), {})
        samples = upright(_whole(self._page), self._orientation)
        return Stored(samples[..., 0] if samples.shape[2] == 1 else samples, {})

    def overview(self) -> Pixels | DeepPixels | None:
        """A small level of a slide, to choose a region on."""
        levels = [each for each in (self._page, *self._levels) if _area(each) <= OVERVIEW_PIXELS and _is_plain(each)]
        return _pixels(level := max(levels, key=_area), _whole(level)) if levels else None

    def _through_pillow(self) -> Image.Image:
        if self._position is None:
            raise InputError(f"{self._name} holds raw sensor data; export it as an ordinary TIFF or PNG.")
        image = open_image(self._file, self._name)
        image.seek(self._position)
        return load_upright(image)


def _area(page: TiffPage) -> int:
    return page.imagewidth * page.imagelength


def _is_level(page: TiffPage, full: TiffPage) -> bool:
    """Whether `page` has the shape of a reduced copy, as a slide's label and its photo do not."""
    scale = page.imagewidth / full.imagewidth
    return scale < 0.75 and abs(page.imagelength - scale * full.imagelength) <= 2


def _is_plain(page: TiffPage) -> bool:
    return page.photometric in PLAIN or (page.photometric == PHOTOMETRIC.YCBCR and page.compression in JPEG)


def _is_old_style(page: TiffPage) -> bool:
    return page.bitspersample < 8 or page.compression == COMPRESSION.OJPEG


def _whole(page: TiffPage) -> NDArray[Any]:
    """H×W×samples, also for a file that keeps each channel in a plane of its own."""
    planes = page.asarray(squeeze=False)[:, 0]
    return planes[0] if len(planes) == 1 else planes[..., 0].transpose(1, 2, 0)


def _tiles(page: TiffPage, region: Region) -> NDArray[Any]:
    """Decodes only the tiles that `region` touches. Scanners leave out those of empty glass."""
    planes, *_, depth = page.shaped
    high, wide = page.tilelength, page.tilewidth
    down, across = -(-page.imagelength // high), -(-page.imagewidth // wide)
    left, top, width, height = region
    is_glass = page.photometric != PHOTOMETRIC.MINISBLACK and page.dtype == np.uint8
    samples = np.full((height, width, planes * depth), 255 if is_glass else 0, page.dtype)
    rows, columns = range(top // high, -(-(top + height) // high)), range(left // wide, -(-(left + width) // wide))
    handle = page.parent.filehandle
    for plane, row, column in product(range(planes), rows, columns):
        check_cancelled()
        index = (plane * down + row) * across + column
        handle.seek(page.dataoffsets[index])
        content = handle.read(page.databytecounts[index])
        tile = page.decode(content or None, index, jpegtables=page.jpegtables)[0]
        if tile is not None:
            y, x = row * high - top, column * wide - left
            inside = tile[0, max(-y, 0) : height - y, max(-x, 0) : width - x]
            samples[max(y, 0) :, max(x, 0) :, plane:][: inside.shape[0], : inside.shape[1], :depth] = inside
    if page.compression == COMPRESSION.APERIO_JP2000_YCBC:
        return np.asarray(Image.frombytes("YCbCr", (width, height), samples.tobytes()).convert("RGB"))
    return samples


def _pixels(page: TiffPage, samples: NDArray[Any]) -> Pixels | DeepPixels:
    count = samples.shape[2]
    has_alpha = count in (2, 4) and bool({*page.extrasamples} & {EXTRASAMPLE.ASSOCALPHA, EXTRASAMPLE.UNASSALPHA})
    if has_alpha and EXTRASAMPLE.ASSOCALPHA in page.extrasamples:  # The colours are already multiplied by it.
        clear = type_range(samples.dtype).high - samples[..., -1:]
        samples, has_alpha = samples + np.minimum(clear, type_range(samples.dtype).high - samples), False
    if not has_alpha:
        samples = samples[..., :3] if count > 2 else samples[..., 0]
    inverted = page.photometric == PHOTOMETRIC.MINISWHITE
    if samples.dtype == np.uint8 and count > 2 and not has_alpha and not inverted:
        return np.ascontiguousarray(samples)
    deep = DeepPixels.of(samples, bits=page.bitspersample, inverted=inverted, alpha=has_alpha)
    return deep.rgb(deep.declared) if samples.dtype == np.uint8 else deep
