"""A picture and its segments as the model sees them: all that a search works on."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from counterlens.core.arrays import Ids, Mask, Pixels
from counterlens.core.errors import InputError
from counterlens.core.images.geometry import Box, Size
from counterlens.core.images.picture import Picture
from counterlens.core.models.profile import Profile
from counterlens.core.segments.automatic import Segmentation, segment
from counterlens.core.segments.segment_map import SegmentMap


@dataclass(frozen=True, eq=False)
class Scene:
    """`pixels` and `ids` have the model's input size. `origin` and `seconds` say how the segments were made."""

    pixels: Pixels
    ids: Ids
    names: Mapping[int, str] = field(default_factory=dict)
    origin: str = ""
    seconds: float = 0.0

    def __post_init__(self) -> None:
        if self.ids.shape != self.pixels.shape[:2]:
            raise InputError(f"The ids have the shape {self.ids.shape}, but the picture has {self.pixels.shape[:2]}.")

    @classmethod
    def of(cls, pixels: Pixels, segments: SegmentMap, crop: Box) -> "Scene":
        """The scene for a model that gets `pixels` from the picture's `crop`."""
        ids = segments.sample(crop, Size(pixels.shape[1], pixels.shape[0]))
        return cls(pixels, ids, origin=segments.origin, seconds=segments.seconds)

    @cached_property
    def removable(self) -> tuple[int, ...]:
        """The ids that a search may remove, in the order of a coalition's columns."""
        return tuple(np.unique(self.ids).tolist())

    def name(self, segment_id: int) -> str:
        return self.names.get(segment_id) or f"Segment {segment_id}"

    def mask(self, segments: Iterable[int]) -> Mask:
        return np.isin(self.ids, list(segments))

    def area(self, segments: Iterable[int]) -> float:
        """The share of the model's input that `segments` cover."""
        return float(self.mask(segments).mean())

    def matches(self, other: "Scene") -> bool:
        """Whether a search would find the same in both."""
        return np.array_equal(self.pixels, other.pixels) and np.array_equal(self.ids, other.ids)


def make_scene(picture: Picture, profile: Profile, segmentation: Segmentation | None = None) -> Scene:
    """Crop and scale `picture` as `profile` says, and segment it automatically."""
    crop = profile.default_crop(picture)
    segments = segment(picture, crop, profile.size, segmentation or Segmentation())
    return Scene.of(profile.model_input(picture), segments, crop)
