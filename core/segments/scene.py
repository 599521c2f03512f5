"""A picture and its segments as the model sees them: all that a search works on."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from counterlens.core.arrays import Floats, Ids, Indices, Mask, Pixels
from counterlens.core.errors import InputError
from counterlens.core.images.geometry import Box
from counterlens.core.images.picture import Picture
from counterlens.core.models.profile import ModelView, Profile
from counterlens.core.segments.automatic import Segmentation, segment
from counterlens.core.segments.edits import describe
from counterlens.core.segments.masks import MaskFile
from counterlens.core.segments.masks.mask_file import matching_size
from counterlens.core.segments.segment_map import SegmentMap, segment_name

REGION_SHARE = 1 / 3
"""A crop with less of the picture than this is not spoken of as the image."""


@dataclass(frozen=True, eq=False)
class Scene:
    """`pixels` and `ids` have the model's input size, and show the picture's `crop`.

    `unseen` lists drawn segments that lie outside the crop or vanish at this size. `origin` and `seconds` say how
    the segments were made. They are `doubtful` if taught parts proposed them, and were unsure.
    """

    pixels: Pixels
    ids: Ids
    names: Mapping[int, str] = field(default_factory=dict)
    locked: frozenset[int] = frozenset()
    unseen: tuple[int, ...] = ()
    crop: Box | None = None
    origin: str = ""
    seconds: float = 0.0
    is_region: bool = False
    doubtful: bool = False

    def __post_init__(self) -> None:
        if self.ids.shape != self.pixels.shape[:2]:
            raise InputError(f"The ids have the shape {self.ids.shape}, but the picture has {self.pixels.shape[:2]}.")

    @classmethod
    def of(cls, view: ModelView, segments: SegmentMap) -> "Scene":
        pixels, crop, ids = view.pixels, view.crop, segments.ids.sample(view.crop, view.size)
        is_region = crop.area < REGION_SHARE * segments.size.width * segments.size.height
        unseen = tuple(sorted(segments.drawn.keys() - set(np.unique(ids).tolist())))
        origin = segments.origin + (f", with {len(segments.drawn)} drawn or imported" if segments.drawn else "")
        return cls(pixels, ids, segments.names, segments.locked, unseen, crop, origin, segments.seconds, is_region)

    @cached_property
    def segments(self) -> tuple[int, ...]:
        """The ids that the model sees, in the order of a coalition's columns."""
        return tuple(np.flatnonzero(np.bincount(self.ids.ravel())).tolist())

    @cached_property
    def areas(self) -> Floats:
        """The share of the model's input that each of `segments` covers."""
        return np.bincount(self.column_map.ravel()) / self.ids.size

    @cached_property
    def column_map(self) -> Indices:
        """Each pixel's column in a coalition."""
        return np.searchsorted(self.segments, np.arange(self.segments[-1] + 1)).take(self.ids)

    @property
    def noun(self) -> str:
        return "the region" if self.is_region else "the image"

    def free(self, only: Iterable[int] | None = None) -> tuple[int, ...]:
        """The segments that a search may remove, out of all or of `only` these."""
        return tuple(sorted(set(self.segments).intersection(self.segments if only is None else only) - self.locked))

    def columns(self, segments: Iterable[int]) -> tuple[int, ...]:
        """Where `segments` stand in a coalition. Those that the model does not see are left out."""
        column = {segment_id: index for index, segment_id in enumerate(self.segments)}
        return tuple(column[each] for each in segments if each in column)

    def name(self, segment_id: int) -> str:
        return segment_name(self.names, segment_id)

    def mask(self, segments: Iterable[int]) -> Mask:
        return np.isin(self.ids, list(segments))

    def area(self, segments: Iterable[int]) -> float:
        """The share of the model's input that `segments` cover."""
        return float(self.areas[list(self.columns(segments))].sum())

    def matches(self, other: "Scene") -> bool:
        """Whether a search would find the same in both."""
        same_picture = np.array_equal(self.pixels, other.pixels)
        return same_picture and np.array_equal(self.ids, other.ids) and self.locked == other.locked


def make_scene(
    picture: Picture,
    profile: Profile,
    segmentation: Segmentation | SegmentMap | None = None,
    *,
    mask: MaskFile | None = None,
    locked: Iterable[str] = (),
    crop: Box | None = None,
) -> Scene:
    """What a model with `profile` sees of `picture`, with its segments: uint8 H×W×3 and uint16 H×W, at the input size.

    `segmentation` says how to find segments, or is a map of the picture's size. `mask` lies over them, and `locked`
    holds names or ids. Raises `InputError` for a crop outside the picture, an unknown segment or a map of another size.
    """
    view = profile.view(picture, crop)
    if not isinstance(segmentation, SegmentMap):
        segmentation = segment(view, segmentation or Segmentation(), outside=False)
    matching_size("The segment map", segmentation.size, picture.size)
    return Scene.of(view, with_own_segments(segmentation, mask, locked))


def find_segments(
    picture: Picture, profile: Profile, segmentation: Segmentation | None = None, *, crop: Box | None = None
) -> SegmentMap:
    """Automatic segments at the picture's own size, to edit and then give to `make_scene`. Raises `InputError`."""
    return segment(profile.view(picture, crop), segmentation or Segmentation())


def with_own_segments(segments: SegmentMap, mask: MaskFile | None, locked: Iterable[str]) -> SegmentMap:
    if mask:
        segments = mask.over(segments)
    if chosen := [each for text in locked for each in segments.find(text)]:
        segments = describe(segments, chosen, locked=True).segments
    return segments


def chosen_region(
    picture: Picture, profile: Profile, mask: MaskFile | None, only: Sequence[str], crop: Box | None = None
) -> Mask | None:
    """At the model's input size, the segments with these names or ids, or else all of `mask`'s. None for neither."""
    if not (mask or only):
        return None
    view = profile.view(picture, crop)
    segments = with_own_segments(segment(view, Segmentation()), mask, ())
    chosen = [each for text in only for each in segments.find(text)] or list(segments.drawn)
    return Scene.of(view, segments).mask(chosen)
