"""COCO instance annotations: polygons, and run lengths as a list or as a string."""

import re
from pathlib import PureWindowsPath
from typing import Annotated, Any

import msgspec
import numpy as np

from counterlens.core.arrays import Floats
from counterlens.core.errors import InputError
from counterlens.core.images.geometry import Box, Size
from counterlens.core.segments import shapes
from counterlens.core.segments.masks.mask_file import (
    Coordinate,
    MaskFile,
    NamedShape,
    Side,
    check_count,
    largest_first,
    stated_size,
)
from counterlens.core.segments.runs import Runs
from counterlens.core.segments.segment_map import Drawn

# Label Studio puts a hash or two before a picture's name. Roboflow turns cell.png into cell_png.rf.HASH.jpg.
RENAMED = re.compile(r"(?:[0-9a-f]{8}(?:-|__))+(?P<studio>.+)\.\w+|(?P<roboflow>.+?)(?:_[a-z]{3,4})?\.rf\.\w+\.\w+")


class Image(msgspec.Struct):
    """Label Studio states no size for a picture that it could not fetch."""

    id: int | str
    width: int | None = None
    height: int | None = None
    file_name: str = ""


class Lengths(msgspec.Struct):
    counts: list[int] | str
    size: tuple[Side, Side]


class Attributes(msgspec.Struct):
    """CVAT turns a box clockwise about its centre, by so many degrees."""

    rotation: Coordinate | None = None


class Annotation(msgspec.Struct):
    category_id: int | str | None = None
    segmentation: list[Any] | Lengths | None = None
    bbox: list[Coordinate] | None = None
    attributes: Attributes | list[Any] | None = None


class Category(msgspec.Struct):
    id: int | str
    name: str | int | None = None


class File(msgspec.Struct):
    images: Annotated[list[Image], msgspec.Meta(min_length=1)]
    annotations: list[dict[str, Any]]
    categories: list[Category] | None = None


def read(content: Any, name: str, size: Size | None, picture_name: str) -> MaskFile:
    """Only the chosen picture's annotations are looked at, so a flaw in another's does no harm."""
    file = msgspec.convert(content, File, strict=False)
    image = _choose(file.images, name, picture_name) if picture_name else file.images[0]
    size = stated_size(name, image.width, image.height, size)
    names = {str(each.id): str(each.name) for each in file.categories or () if each.name is not None}
    own = [each for each in file.annotations if str(each.get("image_id")) == str(image.id)]
    check_count(name, len(own))
    annotations = msgspec.convert(own, list[Annotation], strict=False)
    regions = [NamedShape(Drawn(names.get(str(each.category_id), "")), _shape(each, size)) for each in annotations]
    return MaskFile.of(largest_first(regions), name)


def _choose(images: list[Image], name: str, picture_name: str) -> Image:
    """By file name, whatever its folder or letter case. Failing that, whatever its suffix or an exporter's hash."""
    wanted = PureWindowsPath(picture_name.casefold())
    paths = [PureWindowsPath(image.file_name.casefold()) for image in images]
    matches = [i for i, path in enumerate(paths) if path.name == wanted.name]
    matches = matches or [i for i, path in enumerate(paths) if path.stem == wanted.stem or len(paths) == 1]
    matches = matches or [i for i, path in enumerate(paths) if _original_stem(path.name) == wanted.stem]
    if len(matches) != 1:
        some = ", ".join(image.file_name for image in images[:3])
        raise InputError(f"{name} has {len(matches) or 'no'} images named {picture_name}; it starts with {some}.")
    return images[matches[0]]


def _original_stem(file_name: str) -> str | None:
    found = RENAMED.fullmatch(file_name[-255:])
    return found and (found["studio"] or found["roboflow"])


def _shape(annotation: Annotation, size: Size) -> Runs:
    """The parts of an outline add up, as in COCO's own tools. One that covers no pixel gives way to the box."""
    parts = [
        _unpacked(part, size) if isinstance(part, Lengths) else shapes.polygon(size, part)
        for part in _parts(annotation.segmentation or [])
    ]
    outline = shapes.union([Runs.filled(size, 0), *parts])
    return outline if outline.area or not annotation.bbox else _box(annotation.bbox, annotation.attributes, size)


def _parts(outline: list[Any] | Lengths) -> list[Floats | Lengths]:
    """Run lengths and N×2 rings, however deep they lie. A ring is x, y, x, y and so on, or a list of pairs."""
    if isinstance(outline, Lengths):
        return [outline]
    if not any(isinstance(each, list | dict) for each in outline):
        if len(outline) % 2:
            raise ValueError("a polygon has an odd number of coordinates")
        return [np.reshape(msgspec.convert(outline, list[Coordinate], strict=False), (-1, 2))] if outline else []
    points = [each[0] if isinstance(each, list) and len(each) == 1 else each for each in outline]  # OpenCV's N×1×2.
    if all(isinstance(each, list) and len(each) == 2 and not isinstance(each[0], list) for each in points):
        return _parts([number for point in points for number in point])
    inner = msgspec.convert(outline, list[list[Any] | Lengths], strict=False)
    return [part for each in inner for part in _parts(each)]


def _unpacked(lengths: Lengths, size: Size) -> Runs:
    counts = _decode(lengths.counts) if isinstance(lengths.counts, str) else lengths.counts
    if not counts:
        return Runs.filled(size, 0)
    if lengths.size != size[::-1] or sum(counts) != size.width * size.height or min(counts) < 0:
        raise ValueError("its run lengths do not add up to the picture's size")
    # COCO's runs go down the columns, so they are those of the picture turned over its diagonal.
    turned = Runs.of(Size(*lengths.size), np.cumsum([0, *counts[:-1]]), np.arange(len(counts)) % 2)
    if not turned.area:
        return Runs.filled(size, 0)
    top, left, bottom, right = box = turned.bounds()
    return Runs.stretched(turned.to_array(box).T, Box(left, top, right, bottom), size, outside=0)


def _box(bbox: list[float], attributes: Attributes | list[Any] | None, size: Size) -> Runs:
    if len(bbox) != 4:  # With a fifth, programs differ in the angle's unit and sense, and in what x and y mean.
        raise ValueError(f"a box has {len(bbox)} numbers in place of x, y, width and height; export it as a polygon")
    x, y, width, height = bbox
    angle = (attributes.rotation or 0) if isinstance(attributes, Attributes) else 0
    arms = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) @ [width / 2, 1j * height / 2]
    corners = complex(x + width / 2, y + height / 2) + arms * np.exp(1j * np.radians(angle))
    return shapes.polygon(size, np.column_stack([corners.real, corners.imag]))


def _decode(text: str) -> list[int]:
    """Signed numbers in groups of five bits, low ones first. From the fourth on, each is a change from two before."""
    counts: list[int] = []
    number = bits = 0
    for character in text:
        goes_on, group = divmod(ord(character) - ord("0"), 32)
        number, bits = number | group << bits, bits + 5
        if goes_on not in (0, 1) or bits > 64:
            raise ValueError("its run lengths are damaged")
        if not goes_on:
            signed = number - (1 << bits) if group >= 16 else number
            counts.append(signed + (counts[-2] if len(counts) > 2 else 0))
            number = bits = 0
    return counts
