"""Segments from and for other programs: label maps, labelme, COCO and QuPath."""

import json
import re
from pathlib import Path
from typing import Any, Literal

import msgspec

from counterlens.core.errors import InputError, first_line
from counterlens.core.files import is_file, read_text
from counterlens.core.images.geometry import Size
from counterlens.core.segments.masks import coco, geojson, label_maps, labelme
from counterlens.core.segments.masks.geojson import Placement, Plane, Stack
from counterlens.core.segments.masks.mask_file import MaskFile, combined
from counterlens.core.segments.segment_map import SegmentMap

JSON_SUFFIXES = (".json", ".geojson")
SUFFIXES = (*label_maps.SUFFIXES, *JSON_SUFFIXES)
SIGN_OF_GEOJSON = r'"type"\s*:\s*"(Feature|Polygon"|MultiPolygon")'
SIGN_OF_OUTLINES = SIGN_OF_GEOJSON + r'|"(shape_type|iscrowd|supercategory)"\s*:|"(shapes|images)"\s*:\s*\[\s*\{'

__all__ = [
    "SUFFIXES",
    "MaskFile",
    "Placement",
    "Stack",
    "combined",
    "is_mask_file",
    "needs_placement",
    "read_mask",
    "write_mask",
]


def read_mask(
    path: str | Path,
    size: Size | None = None,
    picture_name: str = "",
    placement: Placement | None = None,
    *,
    page: int = 0,
    stack: Stack | None = None,
) -> MaskFile:
    """The regions in a file, for a picture of `size`. With no `size`, the file's own. Raises `InputError`.

    `picture_name` chooses among the images of a COCO file, and `page` among those of a stack of label maps.
    `placement` says where the picture lies on a QuPath slide, and `stack` how its pages are QuPath's planes. With
    none, each page is a depth.
    """
    path = Path(path)
    if path.suffix.lower() not in JSON_SUFFIXES:
        return label_maps.read(path, size, page)
    try:
        content = json.loads(read_text(path))
        match _kind(content):
            case "labelme":
                return labelme.read(content, path.name, size)
            case "coco":
                return coco.read(content, path.name, size, picture_name)
            case "geojson":
                return geojson.read(content, path.name, size, placement, stack.plane(page) if stack else Plane(page))
        raise InputError(f"{path.name} is not a labelme, COCO or QuPath GeoJSON file.")
    except json.JSONDecodeError as error:
        raise InputError(f"{path.name} is not valid JSON: {error}.") from error
    except (msgspec.ValidationError, ValueError, OverflowError, RecursionError) as error:
        raise InputError(f"{path.name} has an outline that cannot be read: {first_line(error)}.") from error


def is_mask_file(path: Path) -> bool:
    """Whether a file whose name suggests a mask is one, and not metadata or a photograph. Never raises.

    A damaged file that was meant as a mask counts, so that reading it tells the user what is wrong.
    """
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES or not is_file(path):
        return False
    try:
        if suffix not in JSON_SUFFIXES:
            return label_maps.is_label_map(path)
        return suffix == ".geojson" or _holds_outlines(path)
    except (InputError, MemoryError):
        return suffix != ".json" or _is_called_a_mask(path)


def _holds_outlines(path: Path) -> bool:
    text = read_text(path)
    try:
        content = json.loads(text)
    except (ValueError, RecursionError):
        return _is_called_a_mask(path) or re.search(SIGN_OF_OUTLINES, text) is not None
    return _kind(content) is not None or (not content and _is_called_a_mask(path))


def _is_called_a_mask(path: Path) -> bool:
    return "mask" in path.stem.casefold()


def _kind(content: Any) -> Literal["labelme", "coco", "geojson"] | None:
    match content:
        case {"shapes": [] | [{"points": _} | {"shape_type": _}, *_]} | {"shapes": _, "imagePath": _}:
            return "labelme"
        case {"images": [] | [dict(), *_], "annotations": list()}:
            return "coco"
        case {"type": str(kind)} | [{"type": str(kind)}, *_] if kind in geojson.TYPES:
            return "geojson"
    return None


def needs_placement(path: Path) -> bool:
    """Whether this is a QuPath file, which may end in .json too."""
    return path.suffix.lower() in JSON_SUFFIXES and re.search(SIGN_OF_GEOJSON, read_text(path)) is not None


def write_mask(path: str | Path, segments: SegmentMap, picture_name: str = "") -> None:
    """A labelme file if `path` ends in .json, and otherwise a 16-bit PNG of ids. Raises `InputError`."""
    path = Path(path)
    if path.suffix.lower() == ".json":
        labelme.write(path, segments, picture_name)
    else:
        label_maps.write(path, segments)
