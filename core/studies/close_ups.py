"""One picture of a study, large: from its own file while that is unchanged, and else from the study's small copy."""

from dataclasses import dataclass

import cv2
import numpy as np

from counterlens.core.arrays import Mask, Pixels
from counterlens.core.errors import InputError
from counterlens.core.images.geometry import Size
from counterlens.core.models.profile import ModelView
from counterlens.core.models.resizing import scale
from counterlens.core.presentation.marking import highlighted
from counterlens.core.studies import thumbnails
from counterlens.core.studies.appearance import coverage
from counterlens.core.studies.findings import Findings
from counterlens.core.studies.inventory import Item, check_unchanged
from counterlens.core.studies.jobs import may_hold_a_region, read_inputs
from counterlens.core.studies.plan import StudyManifest
from counterlens.core.studies.rows import Row

SAME_LOOK = 8
"""How far, on average, the levels of a small copy may be from those of its picture."""


@dataclass(frozen=True, eq=False)
class CloseUp:
    """What lies in the model's view: plain, with any evidence `outlined`, and with that `replaced`."""

    pixels: Pixels
    outlined: Pixels
    replaced: Pixels | None
    is_original: bool


def study_view(manifest: StudyManifest, row: Row) -> ModelView:
    """The picture as the study's model saw it. Raises `InputError` if it is gone or has changed."""
    path, masks = Item(row.file, row.all_masks).paths(manifest.plan)
    check_unchanged(path, row.content)
    picture, region, _ = read_inputs(manifest.plan, path, [*filter(may_hold_a_region, masks)])
    return manifest.model.profile.view(picture, region)


def evidence_mask(findings: Findings, row: Row) -> Mask | None:
    """At the size of the model's input. For a study of version 1, it is the cells of a coarse grid that hold any."""
    if not (row.found and row.appearance):
        return None
    if (mask := thumbnails.read_evidence(findings.store.picture(row.file))) is not None:
        return mask
    size = findings.manifest.model.profile.size
    return cv2.resize(coverage([row.appearance]), size, interpolation=cv2.INTER_NEAREST_EXACT) > 0


def close_up(findings: Findings, row: Row, side: int, *, from_original: bool = True, veiled: bool = True) -> CloseUp:
    """`side` pixels along the longer edge. Not `from_original`, it takes next to no time."""
    strip = findings.store.picture(row.file)
    small = thumbnails.read_view(strip, "original")
    pixels = _original(findings.manifest, row, small, side) if from_original else None
    is_original = pixels is not None
    if pixels is None:
        pixels = _resized(small, _fitted(small.shape[1], small.shape[0], side))
    if not row.found:
        return CloseUp(pixels, pixels, None, is_original)
    size, mask = Size(pixels.shape[1], pixels.shape[0]), thumbnails.read_evidence(strip)
    replaced = _resized(thumbnails.read_view(strip, "replaced"), size)
    if mask is None:
        return CloseUp(pixels, _resized(thumbnails.read_view(strip, "highlighted"), size), replaced, is_original)
    weight = cv2.resize(mask.astype(np.float32), size, interpolation=cv2.INTER_LINEAR)
    replaced = np.asarray(cv2.blendLinear(replaced, pixels, weight, 1 - weight))
    return CloseUp(pixels, highlighted(pixels, mask, dimming=0.8 if veiled else 1), replaced, is_original)


def _original(manifest: StudyManifest, row: Row, small: Pixels, side: int) -> Pixels | None:
    try:
        view = study_view(manifest, row)
    except InputError:
        return None
    if not (row.content or _look_alike(thumbnails.reduced(view.pixels), small)):
        return None
    size = _fitted(view.crop.width, view.crop.height, side)
    return scale(*view.picture.reduced(view.crop, size), size, "bicubic")


def _look_alike(one: Pixels, other: Pixels) -> bool:
    return one.shape == other.shape and bool(cv2.absdiff(one, other).mean() <= SAME_LOOK)


def _fitted(width: float, height: float, side: int) -> Size:
    return Size(*(max(round(each * side / max(width, height)), 1) for each in (width, height)))


def _resized(pixels: Pixels, size: Size) -> Pixels:
    return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_CUBIC))
