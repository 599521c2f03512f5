"""The outlines that a click or a box may mean, from SAM, and which of them is meant most often."""

import math
import threading
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from counterlens.core.arrays import Floats, Mask
from counterlens.core.images.geometry import Box, Size, resample
from counterlens.core.images.picture import Picture
from counterlens.core.networks.outliner import MASK_SIDE, SIDE, Mark, Prompt, Sam
from counterlens.core.segments.automatic import reduced_copy
from counterlens.core.segments.fields import cut_at, deepest, depth, overlap, solid, tidied
from counterlens.core.segments.inclusions import find_inclusion, inclusion_filling
from counterlens.core.segments.runs import Runs
from counterlens.core.segments.segment_map import SegmentMap
from counterlens.core.segments.shapes import Point
from counterlens.core.tasks import Progress, Task

MASK_SIZE = Size(MASK_SIDE, MASK_SIDE)
MOST_SMOOTH_PIXELS = 1024**2
MOST_LOBES = 6
TRUSTED = 0.85
SURE, LIKELY, POSSIBLE = 0.75, 0.5, 0.25
"""The scores that a mask needs to take in a drawn segment, to count as a whole, and to be offered at all."""
SAME, SURROUNDED, COMPACT = 0.85, 0.35, 0.85
"""Shares: of two outlines together, of the edge of a drawn segment, and of the convex hull."""


@dataclass(frozen=True, eq=False)
class Outline:
    """`fields` cover `region`. The first is the outline, and the rest are others that the `prompt` may mean."""

    size: Size
    region: Box
    prompt: Prompt
    fields: tuple[Floats, ...]

    @cached_property
    def shape(self) -> Runs:
        size = self.region.scaled_size(min(1, math.sqrt(MOST_SMOOTH_PIXELS / self.region.area)))
        return Runs.stretched(self._inside(size), self.region, self.size, outside=0)

    @cached_property
    def edges(self) -> list[list[Point]]:
        """Closed lines, to show it before it is taken."""
        lines, _ = cv2.findContours(self._inside(Size(SIDE, SIDE)), cv2.RETR_LIST, cv2.CHAIN_APPROX_TC89_KCOS)
        scale, corner = np.array([self.region.width, self.region.height]) / SIDE, self.region[:2]
        return [[Point(*each) for each in ((line[:, 0] + 0.5) * scale + corner).tolist()] for line in lines]

    def stepped(self) -> "Outline":
        """The next larger one, and after the largest the smallest."""
        return replace(self, fields=(*self.fields[1:], self.fields[0]))

    def _inside(self, size: Size) -> NDArray[np.uint8]:
        return (cv2.resize(self.fields[0], size, interpolation=cv2.INTER_CUBIC) > 0).astype(np.uint8)


class Outliner:
    """Takes most of a second to make. It sees only `region`, and that the more sharply the smaller it is."""

    def __init__(self, picture: Picture, region: Box | None = None) -> None:
        self.picture, self.region = picture, (region or picture.box).whole_pixels().within(picture.box)
        pixels = reduced_copy(picture, self.region, Size(SIDE, SIDE))
        self._sam = Sam(pixels)
        small = resample(pixels, Box(0, 0, SIDE, SIDE), MASK_SIZE, "box").astype(np.float32) / 255
        self._lab = np.asarray(cv2.cvtColor(cv2.GaussianBlur(small, (0, 0), 0.7), cv2.COLOR_RGB2Lab), np.float32)

    def at(self, point: Point, segments: SegmentMap | None = None) -> Outline:
        """The object at a point of the region. Beside one of the drawn `segments`, it is the whole around that."""
        prompt = [click := self._mark(point, Mark.INSIDE)]
        row, column = int(click[1]), int(click[0])
        masks, scores = self._sam(prompt)
        others = [*masks[(scores > POSSIBLE) & (masks[:, row, column] > 0)]]
        if segments and (inner := self._nearest_drawn(segments, row, column)) is not None:
            both = [click, (*deepest(inner), Mark.INSIDE)]
            (field, *_), (score, *_) = self._sam(both)
            whole = solid(field > 0)  # Between the lobes of a nucleus, the click itself may lie in a hole.
            if score > SURE and whole[row, column] and _surrounds(whole, inner):
                return self._outline(both, np.where(whole & (field <= 0), 1, field), others)
        wholes = [(score, mask) for score, mask in zip(scores, masks, strict=True)]
        if beside := self._beside(solid(masks[0] > 0)):
            around, its_scores = self._sam([click, (*beside, Mark.INSIDE)])
            wholes.append((its_scores[0], around[0]))
            others = [*around[:1][its_scores[:1] > LIKELY], *others]
        tried: list[Mask] = []
        for score, field in sorted(wholes, key=lambda each: -each[0]):
            whole = solid(field > 0)
            if score < LIKELY or _is_cut_off(whole) or any(overlap(whole, each) > 0.95 for each in tried):
                continue
            tried.append(whole)
            if (part := find_inclusion(self._lab, whole, row, column)) is not None:
                return self._outline(prompt, part, [field, *others])
        return self._outline(prompt, masks[scores.argmax()], others)

    def in_box(self, box: Box) -> Outline:
        """The object that fills a rough box."""
        prompt = [self._mark(Point(*box[:2]), Mark.TOP_LEFT), self._mark(Point(*box[2:]), Mark.BOTTOM_RIGHT)]
        masks, scores = self._sam(prompt)
        x, y, _ = middle = self._mark(Point(box.left + box.width / 2, box.top + box.height / 2), Mark.INSIDE)
        if (masks[scores > LIKELY, int(y), int(x)] > 0).any():  # Else it may take the rim alone, around a nucleus.
            masks, scores = self._sam([*prompt, middle])
        trust = _trust(masks, scores)
        meant, others = masks[trust.argmax()], masks[scores > POSSIBLE]
        if trust.max() < TRUSTED:  # Around a nucleus, it tends to give as much of the cell as the box holds.
            part = inclusion_filling(self._lab, Box(*prompt[0][:2], *prompt[1][:2]))
            if part is not None and np.mean(solid(meant > 0, convex=True)[part > 0]) > SAME:
                meant = part
        return self._outline(prompt, meant, others)

    def amended(self, outline: Outline, point: Point, *, adding: bool) -> Outline:
        """With the piece at `point`, or without it. Adding never takes away, nor the other way round."""
        x, y, _ = mark = self._mark(point, Mark.INSIDE if adding else Mark.OUTSIDE)
        prompt, old, spot = [*outline.prompt, mark], outline.fields[0], (int(y), int(x))
        masks, scores = self._sam(prompt)
        answers = [masks[scores.argmax()], *masks[scores > LIKELY]]
        if (answers[0][spot] > 0) != adding:  # SAM overrules a mark at times, but the user is right.
            pieces = [each for each in self._sam([(x, y, Mark.INSIDE)])[0] if each[spot] > 0]
            piece = min(pieces, key=_area, default=-np.abs(old))
            answers.insert(0, piece if adding else -piece)
        elif adding and old[spot] <= 0:
            part = find_inclusion(self._lab, solid(np.maximum(old, answers[0]) > 0), *spot)
            if part is not None and _area(np.minimum(old, part)) > max(SAME * _area(old), _area(part) / MOST_LOBES):
                answers.insert(0, part)  # Another lobe is meant, not the cell around both.
        meant, *others = (np.maximum(old, each) if adding else cut_at(old, each, spot) for each in answers)
        return self._outline(prompt, meant, others)

    def _mark(self, point: Point, mark: Mark) -> tuple[float, float, Mark]:
        region = self.region
        x, y = (point.x - region.left) / region.width, (point.y - region.top) / region.height
        return min(max(x, 0), 0.999) * MASK_SIDE, min(max(y, 0), 0.999) * MASK_SIDE, mark

    def _outline(self, prompt: Prompt, meant: Floats, others: Iterable[Floats]) -> Outline:
        kept = [meant := tidied(meant)]
        for field in map(tidied, others):
            if _area(field) and all(overlap(field > 0, each > 0) < SAME for each in kept):
                kept.append(field)
        rest = sorted(kept[1:], key=lambda each: (_area(each) < _area(meant), _area(each)))
        return Outline(self.picture.size, self.region, prompt, (meant, *rest))

    def _nearest_drawn(self, segments: SegmentMap, row: int, column: int) -> Mask | None:
        """Without its holes. It does not hold the pixel, and is no farther from it than it is wide."""
        ids = segments.ids.sample(self.region, MASK_SIZE)
        rows, columns = np.nonzero(np.isin(ids, list(segments.drawn)) & (ids != ids[row, column]))
        if not len(rows):
            return None
        distances = np.hypot(rows - row, columns - column)
        shape = solid(ids == ids[rows, columns][distances.argmin()])
        is_near = not shape[row, column] and distances.min() ** 2 < np.count_nonzero(shape)
        return shape if is_near and not _is_cut_off(shape) else None

    def _beside(self, part: Mask) -> tuple[float, float] | None:
        """A point just outside `part` that looks least like both it and the background: likely in what holds it."""
        away, gap = depth(~part), max(3, math.sqrt(np.count_nonzero(part) / math.pi) / 4)
        if _is_cut_off(part) or not (part.any() and (away > 3 * gap).any()):
            return None
        colours = np.median(self._lab[::2, ::2][away[::2, ::2] > 2.5 * gap], axis=0), self._lab[part].mean(0)
        unlike = cv2.blur(np.minimum(*(np.linalg.norm(self._lab - each, axis=2) for each in colours)), (3, 3))
        row, column = divmod(int(np.where((away > gap - 1) & (away <= gap + 0.5), unlike, -1).argmax()), MASK_SIDE)
        return column + 0.5, row + 0.5


class Preparation:
    """An `Outliner` to be. It is made once, however many threads wait for it."""

    def __init__(self, picture: Picture, region: Box) -> None:
        self.picture, self._region, self._lock = picture, region, threading.Lock()
        self.outliner: Outliner | None = None

    def suits(self, picture: Picture, visible: Box) -> bool:
        """Whether it can serve for this view too."""
        covers = visible.within(self._region) == visible
        return picture is self.picture and covers and visible.area > self._region.area / 2

    def finished(self) -> Task[Outliner]:
        yield Progress("Looking at the picture")
        with self._lock:
            self.outliner = self.outliner or Outliner(self.picture, self._region)
        return self.outliner


def _area(field: Floats) -> int:
    return int(np.count_nonzero(field > 0))


def _is_cut_off(mask: Mask) -> bool:
    return bool(mask[[0, -1]].any() or mask[:, [0, -1]].any())


def _surrounds(whole: Mask, inner: Mask) -> bool:
    """Two objects that merely lie side by side have a waist, and neither is around the other."""
    beside = ~inner & (depth(~inner) <= 3)
    is_compact = overlap(whole, solid(whole, convex=True)) > COMPACT
    return is_compact and not _is_cut_off(whole) and overlap(whole & beside, beside) > SURROUNDED


def _trust(masks: Floats, scores: Floats) -> Floats:
    """Less for a mask that would change much with its threshold."""
    return scores * np.count_nonzero(masks > 1, axis=(1, 2)) / np.count_nonzero(masks > -1, axis=(1, 2)).clip(1)
