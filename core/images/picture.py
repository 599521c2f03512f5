"""A decoded picture."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import cv2
import numpy as np

from counterlens.core.arrays import Pixels
from counterlens.core.errors import InputError
from counterlens.core.images.deep import DeepPixels, Question
from counterlens.core.images.geometry import Box, Size
from counterlens.core.images.header import Header, Part
from counterlens.core.images.mapping import DeepMapping, Span


@dataclass(frozen=True, eq=False)
class Picture:
    """Upright uint8 RGB pixels, H×W×3. `is_model_input` marks a picture that was already cropped and scaled.

    `header` and `part` say where in a file it came from. If that has more than 8 bits, channels or views, `deep`
    keeps its values. `pixels` show them under `mapping`, with `span` at the two ends of the grey scale.
    """

    pixels: Pixels
    name: str = "picture"
    is_model_input: bool = False
    header: Header | None = None
    part: Part = field(default_factory=Part)
    deep: DeepPixels | None = None
    span: Span | None = None
    mapping: DeepMapping = field(default_factory=DeepMapping)

    def __post_init__(self) -> None:
        pixels = self.pixels
        if pixels.dtype != np.uint8 or pixels.ndim != 3 or pixels.shape[2] != 3 or not pixels.size:
            raise InputError(f"A picture is a uint8 array of H×W×3, not a {pixels.dtype} array of {pixels.shape}.")

    @property
    def size(self) -> Size:
        return Size(self.pixels.shape[1], self.pixels.shape[0])

    @property
    def box(self) -> Box:
        return Box.around(self.size)

    def is_same_as(self, other: "Picture | None") -> bool:
        """Whether both are one picture, however its deep pixels are mapped."""
        return self is other or (other is not None and self.deep is not None and self.deep is other.deep)

    def question(self, mapping: DeepMapping) -> Question | None:
        """What must still be chosen before a model with `mapping` can get this picture."""
        return self.deep.question(mapping) if self.deep else None

    def needs_choice(self, mapping: DeepMapping) -> bool:
        return self.question(mapping) is not None

    def mapped(self, mapping: DeepMapping) -> "Picture":
        """This picture as a model with `mapping` gets it. Raises `InputError` rather than guess."""
        if (deep := self.deep) is None:
            return self
        if question := deep.question(mapping):
            raise InputError(f"{self.name} {question.cause}; give {question.options} as the model was trained.")
        span = deep.span(mapping)
        if span == self.span and deep.selection(mapping) == deep.selection(self.mapping):
            return self
        return replace(self, pixels=deep.rgb(mapping), span=span, mapping=mapping)

    @cached_property
    def pyramid(self) -> list[Pixels]:
        """The picture at full size, half size and so on, so that showing it costs the same at any zoom."""
        levels = [self.pixels]
        while min(levels[-1].shape[:2]) >= 512:
            levels.append(np.asarray(cv2.resize(levels[-1], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)))
        return levels

    def reduced(self, box: Box, size: Size) -> tuple[Pixels, Box]:
        """The smallest level of the pyramid that has enough pixels to show `box` at `size`, and the box on it."""
        reduction = min(box.width / size.width, box.height / size.height)
        level = self.pyramid[min(max(int(reduction).bit_length() - 1, 0), len(self.pyramid) - 1)]
        down, across = level.shape[0] / self.size.height, level.shape[1] / self.size.width
        return level, Box(box.left * across, box.top * down, box.right * across, box.bottom * down)
