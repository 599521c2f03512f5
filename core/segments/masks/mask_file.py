"""What every mask format is read into."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, NamedTuple

import msgspec

from counterlens.core.errors import InputError
from counterlens.core.images.geometry import Size
from counterlens.core.images.header import MAX_PIXELS, check_size
from counterlens.core.names import plain_name
from counterlens.core.segments.runs import Runs, stack
from counterlens.core.segments.segment_map import MAX_SEGMENTS, Drawn, SegmentMap

Coordinate = Annotated[float, msgspec.Meta(ge=-1e8, le=1e8)]
Side = Annotated[int, msgspec.Meta(ge=1, le=MAX_PIXELS)]


class NamedShape(NamedTuple):
    about: Drawn
    shape: Runs


@dataclass(frozen=True)
class MaskFile:
    """`layer` has NOTHING where outlines leave the background unlabelled. A label map has an id everywhere."""

    layer: Runs
    drawn: Mapping[int, Drawn]

    @classmethod
    def of(cls, regions: Sequence[NamedShape], name: str) -> "MaskFile":
        """Later regions lie on top."""
        if not any(region.shape.area for region in regions):
            raise InputError(f"{name} holds no region that covers a pixel of the picture.")
        layers = [Runs.filled(shape.size, number).within(shape) for number, (_, shape) in enumerate(regions, start=1)]
        described = (replace(about, name=plain_name(about.name)) for about, _ in regions)
        return cls(stack(layers), dict(enumerate(described, start=1)))

    def over(self, segments: SegmentMap) -> SegmentMap:
        """These regions in place of whatever was drawn, with the automatic segments between them."""
        return segments.with_drawn(self.layer, self.drawn)


def largest_first(regions: Sequence[NamedShape]) -> list[NamedShape]:
    """For formats that have no order of their own, so that no region hides a smaller one."""
    return sorted(regions, key=lambda region: -region.shape.area)


def matching_size(name: str, own: Size, picture: Size | None) -> Size:
    """The mask's own size, which must be that of the picture, if there is one."""
    if picture and own != picture:
        raise InputError(f"{name} is for {own[0]}×{own[1]} pixels, but the picture has {picture[0]}×{picture[1]}.")
    check_size(name, own)
    return own


def check_count(name: str, count: int) -> None:
    if count > MAX_SEGMENTS:
        raise InputError(f"{name} holds {count:,} regions; the limit is {MAX_SEGMENTS:,}.")
