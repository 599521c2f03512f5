"""TIFF files whose pages are channels, planes and times: which pages make one picture, and in which colours."""

from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np
from tifffile import TiffFile, TiffFrame, TiffPage, TiffPageSeries

from counterlens.core.images.channels import MAX_CHANNELS, RGB, Channel, colour_of

IMAGEJ_COLOURS = (*RGB, "grey", "cyan", "magenta", "yellow")
"""Those of a composite that stores none."""
MAX_PAGES = 1_000_000
Page = TiffPage | TiffFrame


class Plane(NamedTuple):
    """One picture: a single page, or one for each of its channels. `levels` are the same for its reduced copies."""

    pages: list[Page]
    channels: tuple[Channel, ...] = ()
    levels: tuple[list[Page], ...] = ()


def stacked_planes(tiff: TiffFile) -> list[Plane]:
    """In the order of the file's pages. Empty unless its description says more than the pages themselves do."""
    if not (tiff.is_imagej or tiff.is_ome or tiff.is_shaped or tiff.is_qpi or tiff.is_micromanager):
        return []
    stacks = [each for each in tiff.series if each.name not in ("Thumbnail", "Macro", "Label") or not tiff.is_qpi]
    if not any(_channel_axis(each) is not None or each.is_truncated for each in stacks):
        return []
    if (count := sum(each.size // max(each.keyframe.size, 1) for each in stacks)) > MAX_PAGES:
        raise ValueError(f"it describes {count:,} pages, and the limit is {MAX_PAGES:,}")
    planes = []
    for number, series in enumerate(stacks):
        full, *reduced = map(_grouped, series.levels)
        stated = stated_channels(tiff, number, full[0])
        for place, group in enumerate(full):
            # A set of files shares one description, but each file is a picture of its own.
            own = {index: page for index, page in enumerate(group) if page is not None and page.parent is tiff}
            channels = tuple(stated.get(index, Channel()) for index in own) if len(own) > 1 else ()
            levels = [[page for page in level[place] if page is not None] for level in reduced]
            planes.append(Plane([*own.values()], channels, tuple(each for each in levels if len(each) == len(own))))
    return [plane for plane in planes if plane.pages]


def stated_channels(tiff: TiffFile, number: int, pages: list[Page | None]) -> dict[int, Channel]:
    """Names and colours by channel, for the file's picture of this `number`."""
    if tiff.is_ome:
        images = ElementTree.fromstring(tiff.ome_metadata or "").findall("{*}Image")[number : number + 1]
        return dict(enumerate(_ome_channel(each) for image in images for each in image.iterfind(".//{*}Channel")))
    if tiff.is_qpi:
        return {index: _qptiff_channel(page.aspage().description) for index, page in enumerate(pages) if page}
    about = tiff.imagej_metadata or {}
    colours = [_ramp_colour(each) for each in np.reshape(about.get("LUTs", []), (-1, 3, 256))]
    if not colours and about.get("mode") in ("composite", "color"):
        colours = [*IMAGEJ_COLOURS]
    return {index: Channel(colour=colour) for index, colour in enumerate(colours)}


def _channel_axis(series: TiffPageSeries) -> int | None:
    """Only grey pages are channels. Writers also give that name to the planes of a long stack."""
    axis = series.axes.find("C")
    is_paged = 0 <= axis < series.axes.find("Y") and series.keyframe.samplesperpixel == 1
    return axis if is_paged and series.shape[axis] <= MAX_CHANNELS else None


def _grouped(series: TiffPageSeries) -> list[list[Page | None]]:
    pages, key = list(series.pages), series.keyframe
    if series.is_truncated:  # Large stacks describe only their first page, and the others follow it.
        starts = range(start := series.dataoffset or 0, start + series.nbytes, key.nbytes)
        if starts.stop > key.parent.filehandle.size:
            raise ValueError("it ends before its last page")
        pages = [
            TiffFrame(key.parent, 0, keyframe=key, dataoffsets=(at,), databytecounts=(key.nbytes,)) for at in starts
        ]
    if (axis := _channel_axis(series)) is None:
        return [[page] for page in pages]
    places = np.moveaxis(np.arange(len(pages)).reshape(series.shape[: series.axes.index("Y")]), axis, -1)
    return [[pages[place] for place in group] for group in places.reshape(-1, series.shape[axis])]


def _ome_channel(element: ElementTree.Element) -> Channel:
    """The colour is a signed integer of red, green, blue and opacity."""
    packed = element.get("Color")
    return Channel(element.get("Name", ""), colour_of((int(packed) % 2**32).to_bytes(4)[:3]) if packed else "")


def _qptiff_channel(description: str) -> Channel:
    about = ElementTree.fromstring(description)
    levels = about.findtext("Color")
    return Channel(about.findtext("Name", ""), colour_of([*map(int, levels.split(","))]) if levels else "")


def _ramp_colour(table: np.ndarray) -> str:
    """A table of many colours, such as Fire, is no colour."""
    is_ramp = np.abs(table - np.outer(table[:, -1], np.linspace(0, 1, 256))).max() <= 2
    return colour_of(table[:, -1].tolist()) if is_ramp else ""
