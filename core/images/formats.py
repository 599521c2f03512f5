"""Picture files: each goes to the library that reads its format right."""

import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import Image, PngImagePlugin

from counterlens.core.arrays import Ids, Pixels
from counterlens.core.errors import InputError
from counterlens.core.files import reading, writing
from counterlens.core.images.common import MODEL_INPUT_KEY, MODEL_INPUT_VALUE, CommonReader
from counterlens.core.images.deep import DeepPixels
from counterlens.core.images.geometry import Box, Size
from counterlens.core.images.header import (
    EXPORT_A_REGION,
    Header,
    Part,
    Reader,
    Region,
    RegionNeeded,
    Stored,
    check_size,
    decoding,
)
from counterlens.core.images.mapping import DeepMapping
from counterlens.core.images.picture import Picture
from counterlens.core.tasks import Progress, Task

DICOM_SUFFIXES = (".dcm", ".dicom", ".ima")
MAKERS_SLIDES = (".ndpi", ".mrxs", ".vms", ".vmu", ".bif", ".czi", ".svslide")
SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".apng", ".webp", ".bmp", ".dib", ".gif"),
    *(".heic", ".heif", ".hif", ".avif", ".jp2", ".j2k", ".j2c", ".jpc", ".jpf", ".jpx"),
    *(".pbm", ".pgm", ".ppm", ".pnm", ".pfm", ".tga", ".pcx", ".dcx", ".psd", ".qoi", ".ico", ".dds", ".sgi", ".ras"),
    *(".xbm", ".xpm", ".tif", ".tiff", ".btf", ".tf8", ".svs", ".scn", ".qptiff", *MAKERS_SLIDES, *DICOM_SUFFIXES),
)
"""Files with other names open too, but only these are taken for pictures in a folder."""
# Several of these are a small JPEG or TIFF on the outside, which would open in place of the real picture.
OTHER_SLIDES = (".vsi", ".isyntax", ".kfb")
CAMERA_RAW = (".dng", ".nef", ".cr2", ".cr3", ".arw", ".orf", ".raf", ".rw2", ".pef")
TIFF_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
FIRST_PAGE = Part()


@dataclass(frozen=True, eq=False)
class Slide:
    """`overview` is a small copy, if the file has one. It serves to choose a region, and is never classified."""

    name: str
    size: Size
    overview: Pixels | None


def read_picture(path: str | Path, part: Part = FIRST_PAGE) -> Picture:
    """A page or a region of a picture file, as upright uint8 RGB pixels, H×W×3, with clear parts on white.

    Raises `InputError`, which is a `RegionNeeded` for a whole slide without a region.
    """
    path = Path(path)
    with _opened(path, part.page) as reader:
        header, region = reader.header, part.region
        if region:
            _check_region(path.name, region, header.size)
        elif header.is_slide:
            raise RegionNeeded(
                f"{path.name} is a whole slide of {header.size.width}×{header.size.height} pixels; "
                "choose a part with --region X,Y,W,H, or open it in the window."
            )
        check_size(path.name, Size(*region[2:]) if region and header.is_slide else header.size)
        content = reader.read(region if header.is_slide else None)
        if region and not header.is_slide:
            content = _cut(content, region)
        return _picture(content, path.name, header, part)


def read_part(path: Path, page: int, box: Box | None) -> tuple[Picture, Box | None]:
    """A page with `box` as its crop or, of a slide, just that region and so no crop."""
    if box and read_header(path, page).is_slide:
        left, top, right, bottom = map(int, box.whole_pixels())
        return read_picture(path, Part(page, Region(left, top, right - left, bottom - top))), None
    return read_picture(path, Part(page)), box


def read_header(path: Path, page: int = 0) -> Header:
    with _opened(path, page) as reader:
        return reader.header


def look_at_slide(path: Path) -> Task[Slide]:
    yield Progress("Reading the slide's overview")
    with _opened(path, 0) as reader:
        content = reader.overview() if hasattr(reader, "overview") else None
        overview = content.rgb(DeepMapping()) if isinstance(content, DeepPixels) else content
        return Slide(path.name, reader.header.size, overview)


def read_stored(path: Path, page: int) -> Stored:
    """For a file whose numbers are labels, which must be neither mapped nor looked up in a palette."""
    with _opened(path, page) as reader:
        if not hasattr(reader, "stored"):
            raise InputError(f"{path.name} is a {reader.header.format} file; save the label map as PNG, TIFF or BMP.")
        check_size(path.name, reader.header.size)
        return reader.stored()


def write_png(
    path: Path, pixels: Pixels | Ids, *, is_model_input: bool = False, text: Mapping[str, str] | None = None
) -> None:
    """Save a picture, or a map of ids in 16 bits. A model input is marked, so that it is not cropped a second time."""
    info = PngImagePlugin.PngInfo()
    for key, value in (text or {}).items():
        info.add_text(key, value)
    if is_model_input:
        info.add_text(MODEL_INPUT_KEY, MODEL_INPUT_VALUE)
    with writing(path) as file:
        Image.fromarray(pixels).save(file, "PNG", pnginfo=info)


@contextmanager
def _opened(path: Path, page: int) -> Iterator[Reader]:
    """The content decides on the format, not the name. The larger libraries load only for their own files."""
    suffix = path.suffix.lower()
    if suffix in OTHER_SLIDES:
        raise InputError(f"{path.name} is a whole slide in its maker's own format; {EXPORT_A_REGION}.")
    if suffix in CAMERA_RAW:
        raise InputError(f"{path.name} is a camera's raw file; export it as a TIFF, PNG or JPEG, and open that.")
    with reading(path) as file, decoding(path.name):
        reader = None if suffix in MAKERS_SLIDES else _reader(file, path, page)
        if reader and not reader.is_makers_slide:
            yield reader
        else:
            from counterlens.core.images.slides import open_slide

            with open_slide(path, page, reader if hasattr(reader, "overview") else None) as slide:
                yield slide


def _reader(file: BinaryIO, path: Path, page: int) -> Reader:
    start = file.read(132)
    is_bare_dicom = path.suffix.lower() in DICOM_SUFFIXES and start[:2] in (b"\x08\0", b"\0\x08", b"\x02\0")
    if start[128:] == b"DICM" or is_bare_dicom:
        from counterlens.core.images.dicom import DicomReader

        return DicomReader(file, path.name, page)
    if start.startswith(TIFF_STARTS):
        from counterlens.core.images.tiff import TiffReader

        return TiffReader(file, path.name, page)
    return CommonReader(file, path.name, page)


def _check_region(name: str, region: Region, size: Size) -> None:
    left, top, width, height = region
    if not (0 <= left < left + width <= size.width and 0 <= top < top + height <= size.height):
        raise InputError(
            f"The region of {width}×{height} pixels at {left}, {top} does not lie within {name}, "
            f"which has {size.width}×{size.height}."
        )


def _cut(content: Pixels | DeepPixels, region: Region) -> Pixels | DeepPixels:
    inside = np.s_[region.top : region.top + region.height, region.left : region.left + region.width]
    return content.cut(inside) if isinstance(content, DeepPixels) else content[inside].copy()


def _picture(content: Pixels | DeepPixels, name: str, header: Header, part: Part) -> Picture:
    if not isinstance(content, DeepPixels):
        return Picture(content, name, header.is_model_input and not part.region, header, part)
    usual = DeepMapping()
    return Picture(content.rgb(usual), name, False, header, part, content, content.span(usual))


def jpeg(pixels: Pixels, quality: int = 88, *, subsampling: int = 0) -> bytes:
    """By default colours keep their full resolution, since a thin outline would lose its own. -1 is the usual."""
    content = io.BytesIO()
    Image.fromarray(pixels).save(content, "JPEG", quality=quality, subsampling=subsampling)
    return content.getvalue()


def after_jpeg(pixels: Pixels, quality: int) -> Pixels:
    """The picture as it is once saved as an ordinary JPEG."""
    return np.asarray(Image.open(io.BytesIO(jpeg(pixels, quality, subsampling=-1))))
