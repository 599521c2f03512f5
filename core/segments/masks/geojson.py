"""QuPath's GeoJSON, whose coordinates are those of the whole slide."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

import msgspec
import numpy as np

from counterlens.core.arrays import Floats
from counterlens.core.errors import InputError
from counterlens.core.images.geometry import Size
from counterlens.core.segments import shapes
from counterlens.core.segments.masks.mask_file import Coordinate, MaskFile, NamedShape, check_count, largest_first
from counterlens.core.segments.segment_map import Drawn

AREAS = ("Polygon", "MultiPolygon", "GeometryCollection")
TYPES = ("FeatureCollection", "Feature", *AREAS)
Ring = list[Annotated[list[Coordinate], msgspec.Meta(min_length=2)]]


@dataclass(frozen=True)
class Placement:
    """Where the picture's top left corner lies on the slide, and how many of the slide's pixels span one of its own."""

    x: float = 0
    y: float = 0
    downsample: float = 1

    def __post_init__(self) -> None:
        if not (math.isfinite(self.x + self.y) and 1e-3 <= self.downsample <= 1e6):
            raise InputError("An offset is two numbers, and a downsample factor is a number above 0.")


class Plane(msgspec.Struct, frozen=True):
    """A depth and a time, counted from 0. QuPath states it unless both are 0."""

    z: int = 0
    t: int = 0

    def __str__(self) -> str:
        return f"Z {self.z + 1}, T {self.t + 1}"


class Stack(NamedTuple):
    """A picture's pages run through its `depth` planes for one time after another, or the other way round."""

    pages: int
    depth: int
    times_first: bool = False

    def plane(self, page: int) -> Plane | None:
        """None for a single picture, which may have been exported from any plane."""
        if self.times_first:
            return Plane(*divmod(page, self.pages // self.depth))
        return Plane(page % self.depth, page // self.depth) if self.pages > 1 else None


class Geometry(msgspec.Struct):
    type: str = ""
    coordinates: Any = None
    geometries: list["Geometry"] = []
    plane: Plane = Plane()


class Properties(msgspec.Struct, rename="camel"):
    name: str | int | None = None
    classification: dict[str, Any] | str | None = None
    is_locked: bool | None = None
    child_objects: list["Feature"] = []


class Feature(msgspec.Struct):
    geometry: Geometry | None = None
    properties: Properties | None = None


class Area(NamedTuple):
    about: Drawn
    plane: Plane
    polygons: list[list[Floats]]


def read(content: Any, name: str, size: Size | None, placement: Placement | None, plane: Plane | None) -> MaskFile:
    """The areas on `plane`. With none, the picture is a single one, and the file must not leave a choice."""
    items = content.get("features", [content]) if isinstance(content, dict) else content
    features = [
        {"geometry": each} if each.get("type") in AREAS else each
        for each in msgspec.convert(items, list[dict[str, Any]])
    ]
    areas = list(_areas(msgspec.convert(features, list[Feature], strict=False)))
    if not areas:
        raise InputError(f"{name} holds no outline of an area.")
    if size:
        areas = _on_plane(areas, plane, name)
    corners = np.concatenate([polygon[0] for area in areas for polygon in area.polygons])
    (left, top), (right, bottom) = np.floor(corners.min(axis=0)), np.ceil(corners.max(axis=0))
    if size is None:
        size, placement = Size(int(right - left) + 1, int(bottom - top) + 1), Placement(left, top)
    where = placement or Placement()
    regions = []
    for about, _, polygons in areas:
        placed = [[(ring - (where.x, where.y)) / where.downsample for ring in polygon] for polygon in polygons]
        shape = shapes.union([shapes.polygon(size, outline, holes) for outline, *holes in placed])
        if shape.area:
            regions.append(NamedShape(about, shape))
            check_count(name, len(regions))
    if not regions:
        raise InputError(
            f"The outlines in {name} lie at x {left:.0f} to {right:.0f} and y {top:.0f} to {bottom:.0f}, outside the "
            f"picture of {size.width}×{size.height} pixels; give the offset at which it was cut from the slide."
        )
    return MaskFile.of(largest_first(regions), name)


def _areas(features: list[Feature]) -> Iterator[Area]:
    """Points and lines cover no pixels, and are left out."""
    for feature in features:
        properties = feature.properties or Properties()
        if feature.geometry and (polygons := _polygons(feature.geometry)):
            yield Area(Drawn(_name(properties), locked=bool(properties.is_locked)), feature.geometry.plane, polygons)
        yield from _areas(properties.child_objects)


def _on_plane(areas: list[Area], plane: Plane | None, name: str) -> list[Area]:
    planes = sorted({area.plane for area in areas}, key=lambda each: (each.t, each.z))
    listed = "; ".join(map(str, planes[:5])) + ("; and more" if len(planes) > 5 else "")
    if plane is None and len(planes) > 1:
        raise InputError(
            f"{name} has outlines on several planes ({listed}), but the picture is a single one. Open the whole "
            "stack, or export only the outlines of this picture's plane."
        )
    if plane is not None and plane not in planes:
        raise InputError(f"{name} has no outline on the open page, which is {plane}. Its outlines are on {listed}.")
    return [area for area in areas if plane in (None, area.plane)]


def _name(properties: Properties) -> str:
    kind = properties.classification
    if isinstance(kind, dict):
        kind = kind.get("name") or ": ".join(msgspec.convert(kind.get("names", []), list[str]))
    return str(properties.name or kind or "")


def _polygons(geometry: Geometry) -> list[list[Floats]]:
    """Each is an outline and its holes. A ring of fewer than three points surrounds nothing."""
    if geometry.type not in ("Polygon", "MultiPolygon"):
        return [polygon for part in geometry.geometries for polygon in _polygons(part)]
    many = [geometry.coordinates] if geometry.type == "Polygon" else geometry.coordinates
    return [
        [np.array([point[:2] for point in ring]) for ring in polygon if len(ring) >= 3]
        for polygon in msgspec.convert(many, list[list[Ring]], strict=False)
        if polygon and len(polygon[0]) >= 3
    ]
