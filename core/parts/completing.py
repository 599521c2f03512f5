"""Works out the part of every pixel of the lessons, where scribbles and missing parts leave that open."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from counterlens.core.arrays import Floats, Indices, Mask
from counterlens.core.errors import InputError
from counterlens.core.parts.looks import NEAR_DEPTH, Looks, blurred, colour_shares, lab
from counterlens.core.parts.stage import Stage, examples
from counterlens.core.tasks import check_cancelled

STEPS, PIXELS = 300, 12_000
SETTLING_ROUNDS, SURE = 2, 0.8
UNLIKE, LEAST_UNLIKE = 0.5, 0.25
"""An unmarked colour is background if it is half as far from all marks as the farthest are, and visibly so."""


@dataclass(frozen=True, eq=False)
class Sheet:
    """A lesson on the grid: H×W×3 from 0 to 1, and parts×H×W that says which parts each pixel may be."""

    rgb: Floats
    allowed: Mask

    @property
    def known(self) -> Mask:
        """Parts×H×W, where a pixel can be only that part."""
        return self.allowed & (self.allowed.sum(axis=0) == 1)

    @property
    def is_complete(self) -> bool:
        return bool(self.known.any(axis=0).all())


def with_background(sheets: Sequence[Sheet]) -> Sequence[Sheet]:
    """If no lesson shows what the background is, it is what looks unlike every mark. Raises `InputError`."""
    if any(each.known[-1].any() for each in sheets):
        return sheets
    colours = [blurred(lab(each.rgb), 1) for each in sheets]
    marked = np.concatenate([own[each.known.any(axis=0)] for own, each in zip(colours, sheets, strict=True)])
    marked = marked[:: 1 + len(marked) // 256]
    found = []
    for sheet, own in zip(sheets, colours, strict=True):
        check_cancelled()
        distances = cv2.BFMatcher().match(own.reshape(-1, 3), marked)
        distance = np.reshape([each.distance for each in distances], own.shape[:2]) * sheet.allowed[-1]
        is_background = distance > max(LEAST_UNLIKE, UNLIKE * np.percentile(distance, 95))
        allowed = sheet.allowed.copy()
        allowed[:-1, is_background] = False
        found.append(Sheet(sheet.rgb, allowed))
    if sum(np.any([each.known.any(axis=(1, 2)) for each in found], axis=0)) < 2:
        raise InputError("Nothing differs from the one part that is marked; mark the background or another part too.")
    return found


def completed(
    sheets: Sequence[Sheet], hints: Sequence[Floats], random: np.random.Generator
) -> list[tuple[Indices, Mask]]:
    """For each sheet, the likeliest part of each pixel, and where that is sure enough to learn from."""
    if all(each.is_complete for each in sheets):
        return [(each.allowed.argmax(axis=0), np.ones(each.rgb.shape[:2], bool)) for each in sheets]
    rows, allowed = [], []
    for sheet, own in zip(sheets, hints, strict=True):
        check_cancelled()
        groups = np.where(sheet.known.any(axis=0), sheet.allowed.argmax(axis=0), len(sheet.allowed))
        chosen = examples(np.where(sheet.allowed.all(axis=0), -1, groups), 1 + PIXELS // len(sheets), random)
        rows.append(_features(sheet, own).reshape(-1, groups.size).T[chosen])
        allowed.append(sheet.allowed.reshape(-1, groups.size).T[chosen])
    stage = Stage.learnt(np.concatenate(rows), np.concatenate(allowed), STEPS, random)
    return [_settled(sheet, stage(_features(sheet, own))) for sheet, own in zip(sheets, hints, strict=True)]


def _features(sheet: Sheet, hints: Floats) -> Floats:
    """Scribbles keep away from borders, so a pixel's wider surroundings would mislead."""
    return np.concatenate([Looks.of(sheet.rgb, hints).own[:NEAR_DEPTH], hints])


def _settled(sheet: Sheet, guess: Floats) -> tuple[Indices, Mask]:
    """Moves the borders to where the colours of this picture change."""
    check_cancelled()
    colours = lab(sheet.rgb).reshape(-1, 3)
    guess = _among(sheet.allowed, guess)
    for _ in range(SETTLING_ROUNDS):
        by_colour = colour_shares(colours, guess.reshape(len(guess), -1)).reshape(guess.shape)
        guess = _among(sheet.allowed, (np.stack([blurred(each, 2.5) for each in guess]) + 1e-4) * by_colour**2)
    guess = _among(sheet.allowed, np.stack([blurred(each, 0.7) for each in guess]))
    return guess.argmax(axis=0), guess.max(axis=0) >= SURE


def _among(allowed: Mask, odds: Floats) -> Floats:
    odds = (odds + 1e-9) * allowed
    return odds / odds.sum(axis=0)
