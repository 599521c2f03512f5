"""labelme's JSON. Shapes are drawn with Pillow, as labelme draws them, so that the pixels are the same."""

import base64
import io
import json
import math
from pathlib import Path
from typing import Any, Literal

import cv2
import msgspec
import numpy as np
from PIL import Image, ImageDraw

from counterlens.core.files import write_bytes
from counterlens.core.images.geometry import Box, Size
from counterlens.core.segments.masks.mask_file import Coordinate, MaskFile, NamedShape, check_count, stated_size
from counterlens.core.segments.runs import Runs
from counterlens.core.segments.segment_map import Drawn, SegmentMap, segment_name
from counterlens.core.segments.shapes import union

LINE_WIDTH, POINT_RADIUS = 10, 5
FIRST_VERSION_WITH_MASKS = "5.4.0"
# "rotation" is X-AnyLabeling's name for an oriented rectangle. Both are given by their four corners.
Kind = Literal[
    "polygon", "oriented_rectangle", "rotation", "rectangle", "circle", "line", "linestrip", "point", "points", "mask"
]


class Shape(msgspec.Struct):
    label: str | int | None
    points: list[tuple[Coordinate, Coordinate]]
    shape_type: Kind | None = None
    group_id: int | str | None = None
    flags: dict[str, Any] | None = None
    mask: str | None = None


class File(msgspec.Struct, rename="camel"):
    shapes: list[Shape]
    image_width: int | None = None
    image_height: int | None = None
    image_data: str | None = None


def read(content: Any, name: str, size: Size | None) -> MaskFile:
    """Each shape is a region, except that those with the same label and group make one. Later ones lie on top."""
    file = msgspec.convert(content, File, strict=False)
    stated = file.image_width, file.image_height
    if file.image_data and not all(stated):  # Early versions state no size, but hold the picture.
        stated = _embedded(file.image_data, ["PNG", "JPEG"]).size
    size = stated_size(name, *stated, size)
    groups: dict[object, list[Shape]] = {}
    for number, shape in enumerate(file.shapes):
        groups.setdefault(number if shape.group_id is None else (shape.label, shape.group_id), []).append(shape)
    check_count(name, len(groups))
    regions = [
        NamedShape(_about(group[0]), union([_draw(shape, size) for shape in group])) for group in groups.values()
    ]
    return MaskFile.of(regions, name)


def _about(shape: Shape) -> Drawn:
    return Drawn("" if shape.label is None else str(shape.label), locked=(shape.flags or {}).get("locked") is True)


def _draw(shape: Shape, size: Size) -> Runs:
    """On a canvas that holds just the shape, since there may be thousands on a large picture."""
    if len(shape.points) < (3 if shape.shape_type in ("polygon", None) else 1):  # A stray click.
        return Runs.filled(size, 0)
    (left, top), (right, bottom) = np.min(shape.points, axis=0), np.max(shape.points, axis=0)
    radius = math.dist(shape.points[0], shape.points[-1]) if shape.shape_type == "circle" else POINT_RADIUS
    box = Box(left, top, right, bottom).grown(radius + LINE_WIDTH).whole_pixels().within(Box.around(size))
    if not box.area:
        return Runs.filled(size, 0)
    canvas = Image.new("1", box.scaled_size(1))
    draw = ImageDraw.Draw(canvas)
    points = [(x - box.left, y - box.top) for x, y in shape.points]
    corners = (left - box.left, top - box.top, right - box.left, bottom - box.top)
    match shape.shape_type:
        case "rectangle" if len(points) != 4 or len({x for x, _ in points}) <= 2:  # Or else four turned corners.
            draw.rectangle(corners, fill=1)
        case "circle" | "point" | "points":
            for centre in points[:1] if shape.shape_type == "circle" else points:
                draw.circle(centre, radius, fill=1)
        case "line" | "linestrip":
            draw.line(points, fill=1, width=LINE_WIDTH)
        case "mask":
            canvas.paste(1, (int(left) - int(box.left), int(top) - int(box.top)), _decode(shape.mask or "", size))
        case _:
            if len(points) < 3:
                raise ValueError(f"the rectangle “{shape.label}” lacks some of its corners")
            draw.polygon(points, fill=1, outline=1)
    return Runs.stretched(np.asarray(canvas), box, size, outside=0)


def _decode(mask: str, size: Size) -> Image.Image:
    image = _embedded(mask, ["PNG"])
    if image.width > size.width + 1 or image.height > size.height + 1:
        raise ValueError("a mask is larger than the picture")
    try:
        return Image.fromarray(np.asarray(image.convert("L")) > 0)
    except (OSError, SyntaxError) as error:
        raise ValueError("a mask is damaged") from error


def _embedded(text: str, formats: list[str]) -> Image.Image:
    """Reads only the header."""
    try:
        return Image.open(io.BytesIO(base64.b64decode(text)), formats=formats)
    except (OSError, SyntaxError) as error:
        raise ValueError(f"a picture in it is not a {' or '.join(formats)}") from error


def write(path: Path, segments: SegmentMap, picture_name: str) -> None:
    """The drawn segments, or all of them if none is drawn. The picture itself stays out of the file."""
    shapes = [shape for each in segments.drawn or segments.ids.areas for shape in _shapes(segments, each)]
    file = msgspec.to_builtins(File(shapes, *segments.size))
    file |= {"version": FIRST_VERSION_WITH_MASKS, "flags": {}, "imagePath": picture_name}
    write_bytes(path, json.dumps(file).encode())


def _shapes(segments: SegmentMap, segment_id: int) -> list[Shape]:
    """Polygons, which are easy to edit, if they give exactly the same pixels. A segment with a hole is a mask."""
    region = segments.ids.shape_of([segment_id])
    left, top, right, bottom = map(int, region.bounds())
    pixels = region.to_array(region.bounds()).astype(np.uint8)
    label, flags = segment_name(segments.names, segment_id), {"locked": segment_id in segments.locked}
    contours, _ = cv2.findContours(pixels, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE, offset=(left, top))
    polygons = [Shape(label, [(x, y) for [[x, y]] in each.tolist()], "polygon", segment_id, flags) for each in contours]
    drawable = all(len(polygon.points) >= 3 for polygon in polygons)
    if drawable and union([_draw(polygon, segments.size) for polygon in polygons]).equals(region):
        return polygons
    png = base64.b64encode(cv2.imencode(".png", pixels)[1].tobytes()).decode()
    return [Shape(label, [(left, top), (right - 1, bottom - 1)], "mask", segment_id, flags, png)]
