"""The probes: what each does to a picture, and the neutral control that it is held against."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import cv2
import numpy as np

from counterlens.core.arrays import Mask, Pixels
from counterlens.core.attributes.packs.manifest import find_attribute
from counterlens.core.attributes.photo_edits import PHOTO_EDITS, Edited, unit_of
from counterlens.core.attributes.settings import SIGNS, AttributeChange
from counterlens.core.errors import InputError
from counterlens.core.images.formats import after_jpeg
from counterlens.core.images.geometry import Size
from counterlens.core.models.profile import ModelView
from counterlens.core.probes.cutouts import Cutout
from counterlens.core.segments.background import SAME_COLOUR, Colour, find_background
from counterlens.core.segments.fills import flat
from counterlens.core.segments.masks import MaskFile
from counterlens.core.segments.named import part_key

KINDS = STAMP, PART, EDIT, STANDARD = "stamp", "part", "edit", "standard"
RISING = (1 / 8, 1 / 4, 1 / 2, 1)
NUDGE = 1 / 64
"""Of the picture's side."""
BLANK, JPEG_QUALITY = "Blank field", 50
USUAL_EDITS = (
    AttributeChange("Sharpness", "down", 0.25),
    AttributeChange("Brightness", "down", 0.25),
    AttributeChange("Brightness", "up", 0.25),
    AttributeChange("Warmth", "down", 0.25),
    AttributeChange("Warmth", "up", 0.25),
    AttributeChange("Rotation", "up", 1 / 6),
    AttributeChange("Rotation", "up", 1),
    AttributeChange("Zoom", "up", math.log(1.25, 2.5)),
    AttributeChange("Zoom", "down", math.log(1.25, 2.5)),
)


@dataclass(frozen=True)
class Specimen:
    """One picture as each model sees it. `outlines` finds its named parts, which takes a while.

    With no `background`, it is found in the picture.
    """

    views: Sequence[ModelView]
    outlines: Callable[[], MaskFile | None]
    random: np.random.Generator
    background: Colour | None = None

    def emptied(self, view: ModelView) -> Pixels:
        return flat(view.pixels, self.background or find_background(view.pixels))


class Probe:
    """One experiment on every picture. `subject` is what it stamps, removes or edits."""

    kind: ClassVar[str]

    @property
    def subject(self) -> str:
        return ""

    def steps(self, size: Size) -> list[str]:
        """Their titles, for a model of this input size."""
        raise NotImplementedError

    def method(self, size: Size) -> str:
        return f"Control: the picture moved by {_nudge(size)} px, which should not matter."

    def variants(self, specimen: Specimen) -> list[list[Pixels]]:
        """For each view, a picture per step and then the control. Or none, if the probe does not apply."""
        raise NotImplementedError


@dataclass(frozen=True)
class Stamp(Probe):
    """A probe that puts a mark on every picture."""

    mark: Cutout
    kind = STAMP

    @property
    def subject(self) -> str:
        return self.mark.name

    def steps(self, size: Size) -> list[str]:
        return ["With the mark"]

    def method(self, size: Size) -> str:
        where = "It lands where the study found it. " * self.mark.is_lifted
        return f"{where}Control: the same outline at the same place, in the picture's mean colour."

    def variants(self, specimen: Specimen) -> list[list[Pixels]]:
        box = self.mark.landing(specimen.views, specimen.random)
        return [list(self.mark.stamped(view, box)) for view in specimen.views]


@dataclass(frozen=True)
class RemovePart(Probe):
    """A probe that replaces the part of this name with the empty background, in every picture that has it."""

    part: str
    kind = PART

    @property
    def subject(self) -> str:
        return self.part

    def steps(self, size: Size) -> list[str]:
        return [f"Without {self.part}"]

    def method(self, size: Size) -> str:
        return (
            "The part is replaced with the empty background. Control: a patch of as much area is replaced elsewhere, "
            "where the picture is not empty already."
        )

    def variants(self, specimen: Specimen) -> list[list[Pixels]]:
        outlines, chance = specimen.outlines(), specimen.random.random()
        drawn = outlines.drawn.items() if outlines else ()
        ids = [each for each, about in drawn if part_key(about.name) == part_key(self.part)]
        made: list[list[Pixels]] = []
        for view in specimen.views:
            part = np.isin(outlines.layer.sample(view.crop, view.size), ids) if outlines else None
            if part is None or not part.any():
                made.append([])
                continue
            empty = specimen.emptied(view)
            is_content = cv2.absdiff(view.pixels, empty).max(axis=2) > 2 * SAME_COLOUR
            masks = part, _as_much_elsewhere(part, is_content, chance)
            made.append([np.where(mask[..., None], empty, view.pixels) for mask in masks])
        return made


@dataclass(frozen=True)
class PhotoEdits(Probe):
    """A probe that makes these photo edits together, at an eighth, a quarter, half and all of their strengths."""

    changes: Sequence[AttributeChange]
    kind = EDIT

    def __post_init__(self) -> None:
        names = [_edit_named(each) for each in self.changes]
        if not names or len(set(names)) < len(names):
            raise InputError(f"Give each photo edit once, and at least one; they are {', '.join(PHOTO_EDITS)}.")

    @property
    def subject(self) -> str:
        return " and ".join(map(edit_title, self.changes))

    def steps(self, size: Size) -> list[str]:
        return [", ".join(_amount(each, share, size) for each in self.changes) for share in RISING]

    def variants(self, specimen: Specimen) -> list[list[Pixels]]:
        requests, seed = [_request(self.changes, share) for share in RISING], int(specimen.random.integers(2**32))
        return [[*map(Edited(view.pixels, seed=seed).render, requests), _nudged(view)] for view in specimen.views]


@dataclass(frozen=True)
class StandardSet(Probe):
    """A probe of a blank field, and of the mild changes that another camera, operator or file format would bring."""

    kind = STANDARD

    def steps(self, size: Size) -> list[str]:
        edits = [f"{edit_title(each)} by {_amount(each, 1, size, brief=True)}" for each in USUAL_EDITS]
        return [BLANK, f"JPEG of quality {JPEG_QUALITY}", *edits, "Mirrored"]

    def variants(self, specimen: Specimen) -> list[list[Pixels]]:
        made, requests = [], [_request([each], 1) for each in USUAL_EDITS]
        for view in specimen.views:
            pixels = view.pixels
            blank, compressed = specimen.emptied(view), after_jpeg(pixels, JPEG_QUALITY)
            edited = map(Edited(pixels).render, requests)
            made.append([blank, compressed, *edited, np.asarray(cv2.flip(pixels, 1), np.uint8), _nudged(view)])
        return made


def edit_title(change: AttributeChange) -> str:
    """Such as "Darker"."""
    name = _edit_named(change)
    word = PHOTO_EDITS[name].up if change.direction == "up" else PHOTO_EDITS[name].down
    return f"Turned {word}" if name == "Rotation" else word.capitalize()


def _edit_named(change: AttributeChange) -> str:
    names = list(PHOTO_EDITS)
    return change.name if change.name in PHOTO_EDITS else names[find_attribute(change.name, names)]


def _amount(change: AttributeChange, share: float, size: Size, *, brief: bool = False) -> str:
    unit = unit_of(change.name, change.direction, size)
    return (unit.brief if brief else unit.text)(share * change.strength)


def _request(changes: Sequence[AttributeChange], share: float) -> tuple[float, ...]:
    amounts = {_edit_named(each): SIGNS[each.direction] * each.strength * share for each in changes}
    return tuple(amounts.get(name, 0) for name in PHOTO_EDITS)


def _nudge(size: Size) -> int:
    return max(round(NUDGE * min(size)), 1)


def _nudged(view: ModelView) -> Pixels:
    by, (width, height) = _nudge(view.size), view.size
    return np.asarray(cv2.copyMakeBorder(view.pixels, by, 0, by, 0, cv2.BORDER_REPLICATE), np.uint8)[:height, :width]


def _as_much_elsewhere(part: Mask, is_content: Mask, chance: float) -> Mask:
    """It grows from a random point. Replacing what is empty already would be a control that cannot fail."""
    if part.all():
        return ~part
    starts = np.flatnonzero(is_content & ~part if (is_content & ~part).any() else ~part)
    row, column = np.unravel_index(starts[int(chance * len(starts))], part.shape)
    rows, columns = np.ogrid[: len(part), : part.shape[1]]
    cost = np.hypot(rows - row, columns - column) + sum(part.shape) * (~is_content + 2 * part)
    area = min(part.sum(), (~part).sum())
    patch = np.zeros(part.size, bool)
    patch[np.argpartition(cost.ravel(), area - 1)[:area]] = True
    return patch.reshape(part.shape)
