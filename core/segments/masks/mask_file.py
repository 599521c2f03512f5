"""What every mask format is read into."""

import itertools
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, NamedTuple

import msgspec
import numpy as np

from counterlens.core.errors import InputError
from counterlens.core.images.geometry import Size
from counterlens.core.images.header import MAX_PIXELS, check_size
from counterlens.core.names import plain_name
from counterlens.core.segments.runs import NOTHING, Runs, stack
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
        regions = [region for region in regions if region.shape.area]
        if not regions:
            raise InputError(f"{name} holds no region that covers a pixel of the picture.")
        layers = [Runs.filled(shape.size, number).within(shape) for number, (_, shape) in enumerate(regions, start=1)]
        described = (replace(about, name=plain_name(about.name)) for about, _ in regions)
        return cls(stack(layers), dict(enumerate(described, start=1)))

    def over(self, segments: SegmentMap) -> SegmentMap:
        """These regions in place of whatever was drawn, with the automatic segments between them."""
        return segments.with_drawn(self.layer, self.drawn)


def combined(masks: Sequence[MaskFile]) -> MaskFile:
    """Several masks of one picture as one. Their regions stay apart, and the smaller lies on top. Raises `InputError`.

    The backgrounds of label maps become one, with the id 0. A value that several of them use, such as 255, becomes
    the name of all those regions, so that it still finds them.
    """
    if len(masks) == 1:
        return masks[0]
    size, backgrounds = masks[0].layer.size, [_background(mask) for mask in masks]
    regions = [
        [each for each in mask.drawn if each != background and each in mask.layer.areas]
        for mask, background in zip(masks, backgrounds, strict=True)
    ]
    check_count("This set of masks", sum(map(len, regions)))
    uses = Counter(each for ids in regions for each in ids)
    free = (each for each in itertools.count(1) if each not in uses)
    drawn = {0: Drawn()} if any(each is not None for each in backgrounds) else {}
    layer, rank = Runs.filled(size, 0 if drawn else NOTHING), np.full(NOTHING + 1, np.inf)
    for mask, ids in zip(masks, regions, strict=True):
        matching_size("One of the masks", mask.layer.size, size)
        areas, new_ids = mask.layer.areas, {each: next(free) if each in drawn else each for each in ids}
        for old, new in new_ids.items():
            about, is_shared_value = mask.drawn[old], uses[old] > 1 and NOTHING not in areas
            drawn[new] = replace(about, name=about.name or str(old)) if is_shared_value else about
            rank[new] = areas[old] - (about != Drawn()) / 2  # Of two copies of a region, the described one shows.
        own = mask.layer.renumbered(dict.fromkeys(areas, NOTHING) | new_ids)
        layer = own.combine(layer, lambda new, old: np.where(rank[new] < rank[old], new, old))
    return MaskFile(layer, {each: about for each, about in drawn.items() if each in layer.areas})


def _background(mask: MaskFile) -> int | None:
    """A label map's 0, or its largest region if that fills all four corners, as in a mask of black on white."""
    areas, (width, height) = mask.layer.areas, mask.layer.size
    if NOTHING in areas or 0 not in areas:
        return None
    largest = max(areas, key=areas.__getitem__)
    surrounds = all(mask.layer.at(x, y) == largest for x in (0, width - 1) for y in (0, height - 1))
    background = largest if surrounds else 0
    return background if mask.drawn.get(background) == Drawn() else None


def largest_first(regions: Sequence[NamedShape]) -> list[NamedShape]:
    """For formats that have no order of their own, so that no region hides a smaller one."""
    return sorted(regions, key=lambda region: -region.shape.area)


def matching_size(name: str, own: Size, picture: Size | None) -> Size:
    """The mask's own size, which must be that of the picture, if there is one."""
    if picture and own != picture:
        raise InputError(f"{name} is for {own[0]}×{own[1]} pixels, but the picture has {picture[0]}×{picture[1]}.")
    check_size(name, own)
    return own


def stated_size(name: str, width: int | None, height: int | None, picture: Size | None) -> Size:
    """The size that a file of outlines states, or else the picture's."""
    if width and height and min(width, height) > 0:
        return matching_size(name, Size(width, height), picture)
    if picture is None:
        raise ValueError("it does not state the picture's size")
    return picture


def check_count(name: str, count: int) -> None:
    if count > MAX_SEGMENTS:
        raise InputError(f"{name} holds {count:,} regions; the limit is {MAX_SEGMENTS:,}.")
