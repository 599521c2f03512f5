"""What a picture file says before its pixels are read, and the limits that are checked on it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from counterlens.core.arrays import Pixels
from counterlens.core.errors import InputError, first_line
from counterlens.core.images.deep import DeepPixels
from counterlens.core.images.geometry import Size
from counterlens.core.tasks import Cancelled

MAX_PIXELS = 200_000_000
OVERVIEW_PIXELS = 4096**2
EXPORT_A_REGION = (
    "export the region that you want as a TIFF or PNG (in QuPath: File, Export images, Original pixels), and open that"
)


class Region(NamedTuple):
    """A rectangle of whole pixels, at the file's full resolution."""

    left: int
    top: int
    width: int
    height: int

    def moved_inside(self, size: Size) -> "Region":
        width, height = min(self.width, size.width), min(self.height, size.height)
        return Region(
            min(max(self.left, 0), size.width - width), min(max(self.top, 0), size.height - height), width, height
        )


@dataclass(frozen=True)
class Part:
    """The part of a file to open. Pages and frames count from 0."""

    page: int = 0
    region: Region | None = None


@dataclass(frozen=True)
class Header:
    """`size` is upright and that of the chosen page. A slide opens only as a region."""

    format: str
    size: Size
    mode: str
    pages: int = 1
    is_slide: bool = False
    is_model_input: bool = False
    depth: int | None = None
    """In a time series, the pages for each time."""
    times_first: bool = False
    """Whether the pages run through all times before the next depth."""


class Stored(NamedTuple):
    """A page's numbers as its file holds them, but upright: H×W, or H×W×channels. `text` is a PNG's, by key."""

    samples: NDArray[Any]
    text: Mapping[Any, Any]


class Reader(Protocol):
    """One page of an open file."""

    header: Header
    is_makers_slide: bool = False
    """Whether the file may be a slide that OpenSlide reads better."""

    def read(self, region: Region | None) -> Pixels | DeepPixels:
        """Upright pixels. Only a slide is given a region."""


class RegionNeeded(InputError):
    """The file is a slide, and no region of it was chosen."""


class Oversize(Exception):
    """A decoder was about to set aside room for too many pixels."""

    def __init__(self, size: Size) -> None:
        self.size = size


def check_size(name: str, size: Size) -> None:
    if size.width * size.height > MAX_PIXELS:
        raise _too_large(name, size)


def guard_size(size: tuple[int, int], **_: object) -> None:
    """For a decoder to call, inside `decoding`."""
    if size[0] * size[1] > MAX_PIXELS:
        raise Oversize(Size(*size))


def _too_large(name: str, size: Size) -> InputError:
    return InputError(
        f"{name} has {size.width}×{size.height} pixels; the limit is {MAX_PIXELS // 10**6} million. "
        "Export a part of it, or a smaller copy."
    )


def check_page(name: str, page: int, pages: int) -> None:
    if not 0 <= page < pages:
        raise InputError(f"{name} has no page {page + 1}; it has {pages}.")


def upright(samples: NDArray[Any], orientation: int) -> NDArray[Any]:
    """A view of `samples`, turned as the orientation of EXIF and TIFF says."""
    if orientation in (5, 6, 7, 8):
        samples = samples.swapaxes(0, 1)
    return np.flip(samples, {2: (1,), 3: (0, 1), 4: (0,), 6: (1,), 7: (0, 1), 8: (0,)}.get(orientation, ()))


def upright_size(size: Size, orientation: int) -> Size:
    return Size(size.height, size.width) if orientation in (5, 6, 7, 8) else size


@contextmanager
def decoding(name: str) -> Iterator[None]:
    """Decoders raise errors of every kind on a damaged file."""
    try:
        yield
    except (InputError, Cancelled):
        raise
    except Oversize as error:
        raise _too_large(name, error.size) from error
    except MemoryError as error:
        raise InputError(f"There is not enough memory to open {name}.") from error
    except Exception as error:
        raise InputError(f"{name} is damaged and cannot be read: {first_line(error)}.") from error
