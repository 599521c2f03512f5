"""COCO instance annotations: polygons, and run lengths as a list or as a string."""

from pathlib import PureWindowsPath
from typing import Annotated, Any

import msgspec
import numpy as np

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
    matching_size,
)
from counterlens.core.segments.runs import Runs
from counterlens.core.segments.segment_map import Drawn


class Image(msgspec.Struct):
    id: int | str
    width: Side
    height: Side
    file_name: str = ""


class Lengths(msgspec.Struct):
    counts: list[int] | str
    size: tuple[Side, Side]


class Attributes(msgspec.Struct):
    """CVAT turns a box clockwise about its centre, by so many degrees."""

    rotation: Coordinate = 0


class Annotation(msgspec.Struct):
    image_id: int | str
    category_id: int | str | None = None
    segmentation: list[list[Coordinate]] | Lengths | None = None
    bbox: Annotated[list[Coordinate], msgspec.Meta(max_length=4)] | None = None
    attributes: Attributes | list[Any] | None = None


class Category(msgspec.Struct):
    id: int | str
    name: str


class File(msgspec.Struct):
    images: Annotated[list[Image], msgspec.Meta(min_length=1)]
    annotations: list[Annotation]
    categories: list[Category] = []


def read(content: Any, name: str, size: Size | None, picture_name: str) -> MaskFile:
    file = msgspec.convert(content, File, strict=False)
    image = _choose(file.images, name, picture_name) if picture_name else file.images[0]
    size = matching_size(name, Size(image.width, image.height), size)
    names = {str(category.id): category.name for category in file.categories}
    annotations = [each for each in file.annotations if str(each.image_id) == str(image.id)]
    check_count(name, len(annotations))
    regions = [NamedShape(Drawn(names.get(str(each.category_id), "")), _shape(each, size)) for each in annotations]
    return MaskFile.of(largest_first(regions), name)


def _choose(images: list[Image], name: str, picture_name: str) -> Image:
    """By file name, whatever its folder or letter case, and failing that whatever its suffix."""
    wanted = PureWindowsPath(picture_name.casefold())
    paths = [PureWindowsPath(image.file_name.casefold()) for image in images]
    matches = [i for i, path in enumerate(paths) if path.name == wanted.name]
    matches = matches or [i for i, path in enumerate(paths) if path.stem == wanted.stem or len(paths) == 1]
    if len(matches) != 1:
        some = ", ".join(image.file_name for image in images[:3])
        raise InputError(f"{name} has {len(matches) or 'no'} images named {picture_name}; it starts with {some}.")
    return images[matches[0]]


def _shape(annotation: Annotation, size: Size) -> Runs:
    outline = annotation.segmentation
    if isinstance(outline, Lengths):
        counts = _decode(outline.counts) if isinstance(outline.counts, str) else outline.counts
        if outline.size != size[::-1] or sum(counts) != size.width * size.height or min(counts) < 0:
            raise ValueError("its run lengths do not add up to the picture's size")
        # COCO's runs go down the columns, so they are those of the picture turned over its diagonal.
        turned = Runs.of(Size(*outline.size), np.cumsum([0, *counts[:-1]]), np.arange(len(counts)) % 2)
        if not turned.area:
            return Runs.filled(size, 0)
        top, left, bottom, right = box = turned.bounds()
        return Runs.stretched(turned.to_array(box).T, Box(left, top, right, bottom), size, outside=0)
    if outline:
        return shapes.union([shapes.polygon(size, np.reshape(ring, (-1, 2))) for ring in outline])
    x, y, width, height = annotation.bbox or (0, 0, 0, 0)
    angle = annotation.attributes.rotation if isinstance(annotation.attributes, Attributes) else 0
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
