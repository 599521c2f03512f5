"""QuPath's GeoJSON, whose coordinates are those of the whole slide."""

import math
from dataclasses import dataclass
from typing import Annotated, Any

import msgspec
import numpy as np

from counterlens.core.arrays import Floats
from counterlens.core.errors import InputError
from counterlens.core.images.geometry import Size
from counterlens.core.segments import shapes
from counterlens.core.segments.masks.mask_file import Coordinate, MaskFile, NamedShape, check_count, largest_first
from counterlens.core.segments.segment_map import Drawn

TYPES = ("FeatureCollection", "Feature", "GeometryCollection", "MultiPolygon", "Polygon")
Ring = Annotated[list[Annotated[list[Coordinate], msgspec.Meta(min_length=2)]], msgspec.Meta(min_length=3)]
Polygon = Annotated[list[Ring], msgspec.Meta(min_length=1)]


@dataclass(frozen=True)
class Placement:
    """Where the picture's top left corner lies on the slide, and how many of the slide's pixels span one of its own."""

    x: float = 0
    y: float = 0
    downsample: float = 1

    def __post_init__(self) -> None:
        if not (math.isfinite(self.x + self.y) and 1e-3 <= self.downsample <= 1e6):
            raise InputError("An offset is two numbers, and a downsample factor is a number above 0.")


class Geometry(msgspec.Struct):
    type: str
    coordinates: Any = None
    geometries: list["Geometry"] = []


class Properties(msgspec.Struct):
    name: str | None = None
    classification: dict[str, Any] | str | None = None


class Feature(msgspec.Struct):
    geometry: Geometry | None = None
    properties: Properties | None = None


def read(content: Any, name: str, size: Size | None, placement: Placement | None) -> MaskFile:
    """Points and lines cover no pixels, and are left out."""
    features = msgspec.convert(content, list[Feature])
    areas = [(_name(each), found) for each in features if each.geometry and (found := _polygons(each.geometry))]
    if not areas:
        raise InputError(f"{name} holds no outline of an area.")
    corners = np.concatenate([polygon[0] for _, polygons in areas for polygon in polygons])
    (left, top), (right, bottom) = np.floor(corners.min(axis=0)), np.ceil(corners.max(axis=0))
    if size is None:
        size, placement = Size(int(right - left) + 1, int(bottom - top) + 1), Placement(left, top)
    where = placement or Placement()
    regions = []
    for label, polygons in areas:
        placed = [[(ring - (where.x, where.y)) / where.downsample for ring in polygon] for polygon in polygons]
        shape = shapes.union([shapes.polygon(size, outline, holes) for outline, *holes in placed])
        if shape.area:
            regions.append(NamedShape(Drawn(label), shape))
            check_count(name, len(regions))
    if not regions:
        raise InputError(
            f"The outlines in {name} lie at x {left:.0f} to {right:.0f} and y {top:.0f} to {bottom:.0f}, outside the "
            f"picture of {size.width}×{size.height} pixels; give the offset at which it was cut from the slide."
        )
    return MaskFile.of(largest_first(regions), name)


def _name(feature: Feature) -> str:
    properties = feature.properties or Properties()
    kind = properties.classification
    if isinstance(kind, dict):
        kind = kind.get("name") or ": ".join(msgspec.convert(kind.get("names", []), list[str]))
    return str(properties.name or kind or "")


def _polygons(geometry: Geometry) -> list[list[Floats]]:
    if geometry.type not in ("Polygon", "MultiPolygon"):
        return [polygon for part in geometry.geometries for polygon in _polygons(part)]
    many = [geometry.coordinates] if geometry.type == "Polygon" else geometry.coordinates
    return [[np.array([p[:2] for p in ring]) for ring in polygon] for polygon in msgspec.convert(many, list[Polygon])]
