"""What one marked picture teaches."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from counterlens.core.arrays import Floats, Indices, Pixels
from counterlens.core.errors import InputError
from counterlens.core.images.geometry import Box
from counterlens.core.images.picture import Picture
from counterlens.core.names import plain_name
from counterlens.core.parts.completing import Sheet
from counterlens.core.parts.grid import DRAWN_SIDE, box_in, labels_at, on_grid, reduced, size_of
from counterlens.core.parts.hints import patches_of, seen_by_network
from counterlens.core.parts.marks import UNKNOWN, UNMARKED, half_width, is_outline
from counterlens.core.parts.part import BACKGROUND, COLOUR, MOST_PARTS, Part
from counterlens.core.parts.variants import recoloured
from counterlens.core.segments.masks import MaskFile
from counterlens.core.segments.masks.mask_file import matching_size
from counterlens.core.segments.runs import NOTHING
from counterlens.core.segments.segment_map import Drawn

MOST_UNNAMED = 6
"""Beside named values of a label map, more unnamed ones than these are automatic segments."""
ENOUGH_PIXELS = 5
"""On the grid, for half the width of a part."""


@dataclass(frozen=True, eq=False)
class Lesson:
    """A reduced picture. `labels` has each pixel's index in `parts`, or else UNMARKED or UNKNOWN.

    `values` are those of a label map, by the keys of their parts. Outlines have none.
    """

    pixels: Pixels
    labels: Indices
    parts: tuple[Part, ...]
    values: dict[str, int]
    _seen: dict[int, Floats] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, picture: Picture, marks: MaskFile, region: Box | None = None) -> "Lesson":
        """`marks` are outlines, scribbles or both, at the picture's size. Raises `InputError`."""
        matching_size("The mask", marks.layer.size, picture.size)
        box, is_map = box_in(picture, region), NOTHING not in marks.layer.areas
        ids = marks.layer.sample(box, box.scaled_size(min(1, DRAWN_SIDE / math.sqrt(box.area))))
        names, shown = names_in_map(marks) if is_map else _names_of(marks), np.bincount(ids.ravel(), minlength=NOTHING)
        parts, table = dict[str, Part](), np.full(NOTHING + 1, UNMARKED, np.int16)
        for value, name in names.items():
            if not name:
                table[value] = UNKNOWN
            elif shown[value]:
                part = _part(name, marks.drawn.get(value, Drawn()).colour, value)
                parts.setdefault(part.key, part)
                table[value] = list(parts).index(part.key)
            if len(parts) > MOST_PARTS:
                raise InputError(
                    f"{picture.name} has more than {MOST_PARTS} parts; give all objects of a kind one name or value."
                )
        pixels = reduced(picture, box)
        labels = labels_at(table[ids], size_of(pixels))
        values = {key: part.value for key, part in parts.items() if is_map}
        if is_map and (unmarked := _background(marks)) is not None:
            values.setdefault(BACKGROUND, unmarked)
        return cls(pixels, labels, tuple(parts.values()), values)

    @cached_property
    def outlined(self) -> tuple[bool, ...]:
        """For each part, whether it is outlined, and not merely scribbled on."""
        return tuple(is_outline(self.pixels, self.labels, index) for index in range(len(self.parts)))

    @cached_property
    def side_needed(self) -> float:
        """Of a grid that shows the finest part, if the picture itself does."""
        widths = [
            half_width(self.labels == index, is_outline=self.outlined[index])
            for index, part in enumerate(self.parts)
            if part.key != BACKGROUND
        ]
        return self.labels.size**0.5 * min(1, ENOUGH_PIXELS / min(widths, default=math.inf))

    def sheet(self, parts: Sequence[Part], side: int) -> Sheet:
        """Among all the `parts` that are taught, an unmarked pixel is the background or any that is not outlined."""
        keys = [each.key for each in parts]
        allowed = np.zeros((len(parts), len(self.parts) + 2), bool)
        allowed[:, [UNKNOWN, UNMARKED]] = True
        for index, part in enumerate(self.parts):
            allowed[keys.index(part.key), index] = True
            allowed[keys.index(part.key), UNMARKED] = part.key == BACKGROUND or not self.outlined[index]
        rgb = on_grid(self.pixels, side)
        return Sheet(rgb, allowed[:, labels_at(self.labels, size_of(rgb))])

    def patches(self, version: int, *, with_network: bool) -> Floats:
        """Version 0 is of the picture as it is. The network's work is kept, so that teaching again is quick."""
        if with_network and version not in self._seen:
            pixels = self.pixels
            if version:
                rgb = recoloured(pixels.astype(np.float32) / 255, np.random.default_rng([version, int(pixels.sum())]))
                pixels = (255 * rgb).astype(np.uint8)
            self._seen[version] = np.rot90(seen_by_network(np.rot90(pixels, version).copy()), -version)
        return patches_of(self.pixels, self._seen[version] if with_network else None)


def _names_of(marks: MaskFile) -> dict[int, str]:
    return {each: plain_name(marks.drawn.get(each, Drawn()).name) for each in marks.layer.areas if each != NOTHING}


def names_in_map(marks: MaskFile) -> dict[int, str]:
    """The parts by their values. The background is left out unless it is named, since unmarked pixels are stored so."""
    names, background = _names_of(marks), _background(marks)
    unnamed = [value for value, name in names.items() if not name and value != background]
    are_parts = len(unnamed) <= MOST_UNNAMED or not any(names.values())
    return {value: name or str(value) for value, name in names.items() if name or (are_parts and value != background)}


def _background(marks: MaskFile) -> int | None:
    """A label map's unnamed 0, or the white around a black object, unless another value is called the background."""
    names, (width, height) = _names_of(marks), marks.layer.size
    corners = {marks.layer.at(x, y) for x in (0, width - 1) for y in (0, height - 1)}
    value = 255 if names.keys() == {0, 255} and corners == {255} and not names[255] else 0
    return value if names.get(value) == "" and BACKGROUND not in map(str.casefold, names.values()) else None


def _part(name: str, colour: str, value: int) -> Part:
    colour = colour if COLOUR.fullmatch(colour) else ""
    return Part(BACKGROUND if name.casefold() == BACKGROUND else name, colour, value)
