"""Finds the parts that a pack declares. They are model-labelled, from the generator's own pictures and no outlines.

Parts lie within one another, and each is darker than the one around it, so they are clusters of the subject's colours.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from counterlens.core.arrays import Floats, Indices, Mask, Pixels
from counterlens.core.attributes.packs.manifest import LOOK, SHAPE, SIZE, PackManifest
from counterlens.core.attributes.packs.subject import SubjectFinder
from counterlens.core.attributes.planes import depth, grown, scale_of, softened

LEARNED_FROM, ROUNDS = 32, 6
USUAL = 0.05
"""The pull of the usual colours on those of one picture, in which a part may be all but missing."""
SHADES, STRANGE = 16, 3
"""A colour is foreign if it lies this many of the `SHADES` from all that the generator draws."""
LOOK_MARGIN, SHAPE_MARGIN = 2, 5
GRAINY, LEAST_GRAIN = 3.2, 1
"""A part has this many times the grain of the surroundings, and at least so many grey levels of it."""
NECK = 0.6
"""A neck is narrower than this share of the subject."""
PINHOLE = 24
SPECK = 0.06
"""Patches of a part below this share of its largest are grains of the part around it."""


@dataclass(frozen=True, eq=False)
class Layout:
    """`wholes[n]` is part n with all the parts inside it, so the last is the subject. `marks` are foreign things."""

    wholes: tuple[Mask, ...]
    marks: Mask

    def part(self, index: int) -> Mask:
        return self.wholes[index] & ~self.wholes[index - 1] if index else self.wholes[0]

    def at(self, shape: tuple[int, ...]) -> "Layout":
        """For the same picture at another size."""
        *wholes, marks = (
            cv2.resize(each.astype(np.float32), shape[1::-1]) > 0.5 for each in (*self.wholes, self.marks)
        )
        return Layout(tuple(wholes), marks)


@dataclass(frozen=True, eq=False)
class Anatomy:
    """`colours` has a row for each part. `foreign` tells, for each coarse colour, whether it is none of the field's."""

    subject: SubjectFinder
    colours: Floats
    foreign: Mask

    @classmethod
    def learn(cls, pictures: Pixels, subject: SubjectFinder, parts: int) -> "Anatomy":
        some = pictures[:LEARNED_FROM]
        seen = np.concatenate([_smoothed(each)[_interior(subject.find(each))][::8] for each in some])
        ranked = seen[np.argsort(seen.sum(axis=1), kind="stable")]
        colours = _clustered(seen, np.array([each.mean(axis=0) for each in np.array_split(ranked, parts)]), 0)
        known = np.bincount(_shades(pictures[:, ::4, ::4]).ravel(), minlength=SHADES**3) > 1
        shades = np.indices((SHADES,) * 3).reshape(3, -1).T.astype(np.float32)
        drawn = shades[known]
        squares = (shades**2).sum(axis=1)[:, None] - 2 * shades @ drawn.T + (drawn**2).sum(axis=1)
        return cls(subject, colours, squares.min(axis=1) >= STRANGE**2)

    def find(self, picture: Pixels, finder: SubjectFinder | None = None) -> Layout:
        """`finder` is the subject's, if it has been attuned to the picture."""
        scale = scale_of(picture)
        marks = grown(self.foreign[_shades(picture)], 1.5 * scale)
        if marks.any():
            picture = np.asarray(cv2.inpaint(picture, marks.view(np.uint8), 2, cv2.INPAINT_TELEA))
        smooth, found = _smoothed(picture), _with_grainy((finder or self.subject).find(picture), picture)
        subject = _body(found, _nearest(smooth, self.colours) < len(self.colours) - 1, scale)
        nearest = _nearest(smooth, _clustered(smooth[_interior(subject)][::4], self.colours, USUAL))
        inner = [_solid(subject & (nearest <= part), scale) for part in range(len(self.colours) - 1)]
        return Layout((*np.logical_or.accumulate(inner), subject) if inner else (subject,), marks)


def uncovered(layout: Layout, picture: Pixels) -> Layout:
    """A guess at inner parts that something dark lies over: where the subject is darkest, towards its middle."""
    subject, scale, count = layout.wholes[-1], scale_of(picture), len(layout.wholes)
    if not subject.any():
        return layout
    inside = depth(subject) / scale
    likely = np.minimum(inside, 12) * 3 - softened(picture.mean(axis=2), 3 * scale)
    levels = np.quantile(likely[subject], 1 - 0.8 * np.arange(1, count) / count)
    return Layout((*((likely > level) & (inside > 3) for level in levels), subject), layout.marks)


def extent_of(manifest: PackManifest, flips: Sequence[int], before: Layout, after: Layout) -> Mask:
    """Where changing these attributes may show: in their parts, and for a shape also where those parts went."""
    changes = {respect: np.asarray(each[list(flips)].any(axis=0)) for respect, each in manifest.concerned().items()}
    scale, extent = scale_of(before.marks), np.zeros_like(before.marks)
    reshaped = changes[SHAPE] | changes[SIZE]
    for part in range(len(before.wholes)):
        if reshaped[part] or (changes[LOOK][part] and reshaped.any()):
            extent |= grown(before.part(part) | after.part(part), SHAPE_MARGIN * scale)
        elif changes[LOOK][part]:
            taken = after.wholes[-1] & ~after.part(part)  # By another part, which must not come in under this name.
            extent |= grown(before.part(part) & ~taken, LOOK_MARGIN * scale)
    return extent & ~before.marks


def _clustered(pixels: Floats, usual: Floats, pull: float) -> Floats:
    """k-means from the `usual` colours, each of which also counts as the share `pull` of the pixels."""
    colours, weight = usual, pull * len(pixels) + 1
    for _ in range(ROUNDS):
        members = np.eye(len(usual), dtype=np.float32)[_nearest(pixels, colours)]
        colours = (members.T @ pixels + weight * usual) / (members.sum(axis=0)[:, None] + weight)
    return colours


def _interior(subject: Mask) -> Mask:
    """Without the rim, whose colours are mixed with the surroundings. All of the picture, if that leaves nothing."""
    inside = grown(subject, -3 * scale_of(subject))
    return inside if inside.any() else ~inside


def _with_grainy(subject: Mask, picture: Pixels) -> Mask:
    """A part that is as pale as the surroundings may still be told by its grain."""
    if subject.all():
        return subject
    grey, scale = np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), np.uint8), scale_of(picture)
    detail = np.clip(40 * abs(softened(grey, 0.6) - cv2.medianBlur(grey, 5)), 0, 255).astype(np.uint8)
    grain = cv2.medianBlur(detail, 2 * round(4 * scale) + 1) / 40
    grainy = grown(grain > max(GRAINY * np.median(grain[~subject]), LEAST_GRAIN), -1.5 * scale)
    found = np.zeros_like(grey)
    for outline in cv2.findContours((subject | grainy).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        patch = cv2.drawContours(np.zeros_like(grey), [outline], 0, (1,), cv2.FILLED)
        if patch[subject].any():
            found |= patch.astype(np.uint8)
    return found.view(bool)


def _body(subject: Mask, dark: Mask, scale: float) -> Mask:
    """Without what hangs on by a neck and has `dark` of its own, such as a neighbour. Pale outgrowths stay."""
    if not subject.any():
        return subject
    inside = depth(subject)
    neck = NECK * float(inside.max())
    _, cores, _, centres = cv2.connectedComponentsWithStats((inside > neck).view(np.uint8))
    central = 1 + np.linalg.norm(centres[1:] - np.array(subject.shape[::-1]) / 2, axis=1).argmin()
    beyond = subject & ~grown(cores == central, neck + 3 * scale)
    count, pieces = cv2.connectedComponents(beyond.view(np.uint8))
    is_other = np.bincount(pieces[dark & beyond], minlength=count) > PINHOLE * scale**2 / 2
    body = grown(grown(subject & ~is_other[pieces.astype(int)], -4 * scale), 4.5 * scale) & subject  # Without spurs.
    return _patches(softened(body, 1.5 * scale) > 0.5, 1)


def _solid(mask: Mask, scale: float) -> Mask:
    """Without specks, and without the pinholes that pale grains leave."""
    patches = _patches(softened(mask, 1.3 * scale) > 0.5, SPECK)
    _, labels, stats, _ = cv2.connectedComponentsWithStats((~patches).view(np.uint8), connectivity=4)
    return np.asarray(patches | (stats[:, cv2.CC_STAT_AREA] < PINHOLE * scale**2)[labels.astype(int)])


def _patches(mask: Mask, share: float) -> Mask:
    """Those with at least `share` of the largest one's area."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    areas = stats[:, cv2.CC_STAT_AREA]
    return mask & (areas >= share * areas[1:].max(initial=0))[labels]


def _smoothed(picture: Pixels) -> Floats:
    return softened(picture, scale_of(picture))


def _nearest(pixels: Floats, colours: Floats) -> Indices:
    return np.asarray((pixels @ colours.T - (colours**2).sum(axis=1) / 2).argmax(axis=-1))


def _shades(pictures: Pixels) -> Indices:
    coarse = (pictures // (256 // SHADES)).astype(np.int32)
    return (coarse[..., 0] * SHADES + coarse[..., 1]) * SHADES + coarse[..., 2]
