"""TIFF files, through tifffile: pages, channels, deep pixels, and regions of pyramids."""

import logging
from dataclasses import replace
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
from counterlens.core.images.channels import LEFT_OUT, MAX_CHANNELS, RGB, Channel
from counterlens.core.images.common import load_upright, open_image, to_rgb
from counterlens.core.images.deep import AS_STATED, DeepPixels, type_range
from counterlens.core.images.geometry import Size
from counterlens.core.images.header import (
    EXPORT_A_REGION,
    OVERVIEW_PIXELS,
    Header,
    Region,
    Stored,
    check_page,
    upright,
    upright_size,
)
from counterlens.core.images.stacks import Page, Plane, stacked_planes, stated_channels
from counterlens.core.tasks import check_cancelled

PLAIN = (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE, PHOTOMETRIC.RGB)
JPEG_2000 = (COMPRESSION.APERIO_JP2000_YCBC, COMPRESSION.APERIO_JP2000_RGB)
ALPHA = {EXTRASAMPLE.ASSOCALPHA, EXTRASAMPLE.UNASSALPHA}
SUBSAMPLING = slice(43, 51)
"""Where the header of a JPEG 2000 tile has the sampling steps of its three components."""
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
        planes = [each for each in stacked_planes(tiff) if not is_slide or each.pages[0].shape == largest.shape]
        planes = planes or [Plane([each]) for each in pages]
        check_page(name, page, len(planes))
        self._plane = planes[page]
        self._page = chosen = _form(self._plane.pages[0])
        self._channels = self._plane.channels or _sample_channels(chosen)
        self._position = every.index(chosen) if chosen in every else None
        self._orientation = 1 if is_slide else int(chosen.tags.valueof("Orientation", 1))
        size = upright_size(Size(chosen.imagewidth, chosen.imagelength), self._orientation)
        kind = "channels" if self._channels else PHOTOMETRIC(chosen.photometric).name.lower()
        mode = f"{kind}, {len(self._channels) or chosen.samplesperpixel}×{chosen.bitspersample} bits"
        sizes = tiff.series[0].sizes if tiff.is_imagej or tiff.is_ome else {}
        depth = sizes.get("depth", 1) if "time" in sizes else None
        times_first = [axis for axis in sizes if axis in ("depth", "time")] == ["depth", "time"]
        self.header = Header("TIFF", size, mode, len(planes), bool(is_slide), depth=depth, times_first=times_first)
        # OpenSlide gives just one plane of 8-bit colour.
        is_brightfield = not self._channels and (chosen.samplesperpixel, chosen.bitspersample) == (3, 8)
        self.is_makers_slide = bool(tiff.is_ndpi or (is_slide and is_brightfield and len(planes) == 1))
        if chosen.imagedepth > 1:
            raise InputError(f"{name} has a volume in one page; export the plane that the model takes.")
        if len(self._channels) > MAX_CHANNELS:
            raise InputError(f"{name} has {len(self._channels)} channels; the limit is {MAX_CHANNELS}.")

    def read(self, region: Region | None) -> Pixels | DeepPixels:
        page, pages = self._page, self._plane.pages
        self._check_amount(Size(*region[2:]) if region else self.header.size)
        if region and not (page.is_tiled and (self._channels or _is_plain(page))):
            raise InputError(
                f"{self._name} is a whole slide in a form that cannot be read in parts; {EXPORT_A_REGION}."
            )
        if region:
            return self._content(_joined([_tiles(each, region) for each in pages]))
        if self._channels or (_is_plain(page) and not _is_old_style(page)):
            return self._content(self._samples())
        if page.photometric == PHOTOMETRIC.PALETTE and page.colormap is not None:
            colours = page.colormap.T >> (8 if page.colormap.max() > 255 else 0)
            return colours.astype(np.uint8)[self._samples()[..., 0].astype(np.uint16)]
        return to_rgb(self._through_pillow())

    def stored(self) -> Stored:
        if len(self._plane.pages) not in (1, 3) or self._page.samplesperpixel > 4:
            raise InputError(f"{self._name} has {len(self._channels)} channels; save the one that holds the labels.")
        if _is_old_style(self._page):
            return Stored(np.asarray(self._through_pillow()), {})
        samples = self._samples()
        return Stored(samples[..., 0] if samples.shape[2] == 1 else samples, {})

    def overview(self) -> Pixels | DeepPixels | None:
        """A small level of a slide, to choose a region on."""
        levels = [self._plane.pages, *self._plane.levels]
        if len(self._plane.pages) == 1:
            levels += [
                [each] for each in self._levels if not self._channels or each.shaped[::4] == self._page.shaped[::4]
            ]
        levels = [each for each in levels if _area(_form(each[0])) <= OVERVIEW_PIXELS and _is_plain(_form(each[0]))]
        if not levels:
            return None
        level = max(levels, key=lambda each: _area(_form(each[0])))
        return self._content(_joined([*map(_whole, level)]), _form(level[0]))

    def _samples(self) -> NDArray[Any]:
        return upright(_joined([*map(_whole, self._plane.pages)]), self._orientation)

    def _content(self, samples: NDArray[Any], page: TiffPage | None = None) -> Pixels | DeepPixels:
        page = page or self._page
        if not self._channels:
            return _pixels(page, samples)
        samples = samples.astype(np.uint8) if samples.dtype == bool else samples
        deep = DeepPixels.of(samples, bits=page.bitspersample, inverted=page.photometric == PHOTOMETRIC.MINISWHITE)
        return replace(deep, channels=self._channels, is_8_bit=samples.dtype == np.uint8)

    def _check_amount(self, size: Size) -> None:
        """Many channels may take no more room than the largest picture with four."""
        if size.width * size.height * len(self._channels) > 4 * header.MAX_PIXELS:
            raise InputError(
                f"{self._name} has {len(self._channels)} channels of {size.width}×{size.height} pixels; the limit is "
                f"{4 * header.MAX_PIXELS // 10**6} million values. Take a smaller part, or fewer channels."
            )

    def _through_pillow(self) -> Image.Image:
        if self._position is None:
            raise InputError(f"{self._name} holds raw sensor data; export it as an ordinary TIFF or PNG.")
        image = open_image(self._file, self._name)
        image.seek(self._position)
        return load_upright(image)


def _form(page: Page) -> TiffPage:
    """The page that says how this one is stored."""
    assert page.keyframe
    return page.keyframe


def _sample_channels(page: TiffPage) -> tuple[Channel, ...]:
    """For a single page that holds more than a grey or a colour, with its opacity."""
    count, is_colour = page.samplesperpixel, page.photometric == PHOTOMETRIC.RGB
    is_usual = count in ((1, 3) if is_colour else (1,)) or (count in (2, 4) and {*page.extrasamples} & ALPHA)
    if is_usual or page.photometric not in PLAIN:
        return ()
    if is_colour and count > 3:
        return tuple(Channel(colour=each) for each in RGB + (LEFT_OUT,) * (count - 3))
    stated = stated_channels(page.parent, 0, [])
    return tuple(stated.get(index, Channel()) for index in range(count))


def _joined(parts: list[NDArray[Any]]) -> NDArray[Any]:
    return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=2)


def _area(page: TiffPage) -> int:
    return page.imagewidth * page.imagelength


def _is_level(page: TiffPage, full: TiffPage) -> bool:
    """Whether `page` has the shape of a reduced copy, as a slide's label and its photo do not."""
    scale = page.imagewidth / full.imagewidth
    return scale < 0.75 and abs(page.imagelength - scale * full.imagelength) <= 2


def _is_plain(page: TiffPage) -> bool:
    return page.photometric in PLAIN or (
        page.photometric == PHOTOMETRIC.YCBCR and page.compression in (COMPRESSION.JPEG, *JPEG_2000)
    )


def _is_old_style(page: TiffPage) -> bool:
    return page.bitspersample < 8 or page.compression == COMPRESSION.OJPEG


def _whole(page: Page) -> NDArray[Any]:
    """H×W×samples, also for a file that keeps each channel in a plane of its own."""
    check_cancelled()
    planes = page.asarray(squeeze=False)[:, 0]
    return _from_ycbcr(page, planes[0] if len(planes) == 1 else planes[..., 0].transpose(1, 2, 0))


def _tiles(source: Page, region: Region) -> NDArray[Any]:
    """Decodes only the tiles that `region` touches. Scanners leave out those of empty glass."""
    page = _form(source)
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
        handle.seek(source.dataoffsets[index])
        content = handle.read(source.databytecounts[index])
        tile = page.decode(content or None, index, jpegtables=source.jpegtables)[0]
        if tile is not None:
            tile = _from_ycbcr(source, tile[0])
            y, x = row * high - top, column * wide - left
            inside = tile[max(-y, 0) : height - y, max(-x, 0) : width - x]
            samples[max(y, 0) :, max(x, 0) :, plane:][: inside.shape[0], : inside.shape[1], :depth] = inside
    return samples


def _from_ycbcr(source: Page, samples: NDArray[Any]) -> NDArray[Any]:
    """The JPEG 2000 decoder converts colours only where they are subsampled. Others use Aperio's code for plain RGB."""
    page = _form(source)
    is_aperios = page.parent.is_svs and page.compression == COMPRESSION.APERIO_JP2000_YCBC
    is_ycbcr = is_aperios or (page.photometric == PHOTOMETRIC.YCBCR and page.compression in JPEG_2000)
    if not is_ycbcr or samples.shape[2] != 3 or samples.dtype != np.uint8:
        return samples
    handle = page.parent.filehandle
    handle.seek(next(at for at, size in zip(source.dataoffsets, source.databytecounts, strict=True) if size))
    if 2 in handle.read(SUBSAMPLING.stop)[SUBSAMPLING]:
        return samples
    return np.asarray(Image.frombytes("YCbCr", samples.shape[1::-1], samples.tobytes()).convert("RGB"))


def _pixels(page: TiffPage, samples: NDArray[Any]) -> Pixels | DeepPixels:
    count = samples.shape[2]
    has_alpha = count in (2, 4) and bool({*page.extrasamples} & ALPHA)
    if has_alpha and EXTRASAMPLE.ASSOCALPHA in page.extrasamples:  # The colours are already multiplied by it.
        clear = type_range(samples.dtype).high - samples[..., -1:]
        samples, has_alpha = samples + np.minimum(clear, type_range(samples.dtype).high - samples), False
    if not has_alpha:
        samples = samples[..., :3] if count > 2 else samples[..., 0]
    inverted = page.photometric == PHOTOMETRIC.MINISWHITE
    if samples.dtype == np.uint8 and count > 2 and not has_alpha and not inverted:
        return np.ascontiguousarray(samples)
    deep = DeepPixels.of(samples, bits=page.bitspersample, inverted=inverted, alpha=has_alpha)
    return deep.rgb(AS_STATED) if samples.dtype == np.uint8 else deep
