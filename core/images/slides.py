"""Whole slides in their makers' formats, through OpenSlide."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path

import numpy as np
import openslide

from counterlens.core.arrays import Pixels
from counterlens.core.errors import InputError, first_line
from counterlens.core.images.common import to_rgb
from counterlens.core.images.geometry import Size
from counterlens.core.images.header import EXPORT_A_REGION, OVERVIEW_PIXELS, Header, Reader, Region, check_page
from counterlens.core.tasks import check_cancelled

BLOCK = 2048
"""Cancel is noticed between blocks of this side."""


@contextmanager
def open_slide(path: Path, page: int, as_tiff: Reader | None) -> Iterator[Reader]:
    """`as_tiff` serves for a pyramid that OpenSlide knows no maker of, or refuses."""
    if path.suffix.lower() == ".mrxs" and not path.with_suffix("").is_dir():
        raise InputError(f"{path.name} keeps its pixels in the folder {path.stem}, which must lie beside it.")
    try:
        slide = openslide.OpenSlide(path)
    except openslide.OpenSlideError as error:
        if as_tiff is None:
            cause = f"{path.name} is a whole slide that cannot be read ({first_line(error)})"
            raise InputError(f"{cause}; {EXPORT_A_REGION}.") from error
        yield as_tiff
        return
    with slide:
        if as_tiff and slide.properties[openslide.PROPERTY_NAME_VENDOR] == "generic-tiff":
            yield as_tiff
        else:
            check_page(path.name, page, 1)
            yield SlideReader(slide)


class SlideReader:
    """Places count from the corner of the scanned area, as they do in QuPath."""

    is_makers_slide = True

    def __init__(self, slide: openslide.OpenSlide) -> None:
        self._slide, about = slide, slide.properties
        whole = zip(("x", "y", "width", "height"), (0, 0, *slide.dimensions), strict=True)
        self._bounds = Region(*(int(about.get(f"openslide.bounds-{name}", usual)) for name, usual in whole))
        maker = about[openslide.PROPERTY_NAME_VENDOR]
        name = maker.upper() if maker in ("dicom", "mirax") else maker.title()
        self.header = Header(name, Size(*self._bounds[2:]), "rgb, 3×8 bits", is_slide=True)

    def read(self, region: Region | None) -> Pixels:
        assert region
        left, top, width, height = region
        pixels = np.empty((height, width, 3), np.uint8)
        for y, x in product(range(0, height, BLOCK), range(0, width, BLOCK)):
            check_cancelled()
            block = pixels[y : y + BLOCK, x : x + BLOCK]
            block[:] = self._read(left + x, top + y, 0, Size(block.shape[1], block.shape[0]))
        return pixels

    def overview(self) -> Pixels | None:
        for level, factor in enumerate(self._slide.level_downsamples):
            size = Size(*(max(round(side / factor), 1) for side in self.header.size))
            if size.width * size.height <= OVERVIEW_PIXELS:
                return self._read(0, 0, level, size)
        thumbnail = self._slide.associated_images.get("thumbnail")
        return to_rgb(thumbnail) if thumbnail else None

    def _read(self, left: int, top: int, level: int, size: Size) -> Pixels:
        """What was not scanned is clear, and so becomes white."""
        return to_rgb(self._slide.read_region((self._bounds.left + left, self._bounds.top + top), level, size))
