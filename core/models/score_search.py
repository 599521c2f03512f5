"""Seeks the preparation that gives the scores of the user's own system, and judges whether a match is chance.

Hundreds of preparations give hundreds of scores, so one of them comes near any number. A match counts only if it is
far nearer than the next one.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import cv2
import numpy as np

from counterlens.core.arrays import Floats, Pixels
from counterlens.core.errors import InputError
from counterlens.core.images.geometry import Size
from counterlens.core.images.picture import Picture
from counterlens.core.models.classifier import Classifier
from counterlens.core.models.profile import Profile
from counterlens.core.models.resizing import ALBUMENTATIONS, FILTERS, TORCHVISION, TRANSFORMERS, Resize
from counterlens.core.tasks import Progress, Task

SHARES = (1, 0.875, 0.9, 0.95, 224 / 232)
"""How much of the short side the usual recipes keep."""
USUAL_ROUNDINGS = (TORCHVISION, TRANSFORMERS, ALBUMENTATIONS)
CROP_FILTERS = ("bilinear", "bicubic", "nearest", "lanczos", "opencv-bilinear", "opencv-bicubic", "opencv-area")
TWINS = {"tensorflow-bilinear": "opencv-bilinear", "tensorflow-nearest": "nearest"}
"""The same filter, but for the last digit of its arithmetic."""
MOST_CHANCE = 0.002
LEAST_KEPT = 2

# These are in log-odds, where 0.04 is one point at 50%.
NOISE = 5e-5
"""What two runtimes differ by."""
TOLERANCE = 0.08
"""Other programs decode and round a little differently."""
HARMLESS = 0.02
VALUES_REACH, SHAPE_REACH, FILTER_REACH = 1.0, 0.4, 0.2
"""A group of preparations is dropped once it misses a score by this much more than its members differ."""


@dataclass(frozen=True)
class Score:
    """The user's system gave `picture` a score for class `index` that was rounded to `value`, by up to `margin`."""

    picture: Picture
    index: int
    value: float
    margin: float


@dataclass(frozen=True)
class Outcome:
    """`scores` holds what each preparation gives, best match first.

    `telling_size` is that of a colour picture that would tell apart preparations under which these look the same.
    """

    scores: dict[Profile, tuple[float, ...]]
    fits: bool
    is_decided: bool = False
    telling_size: Size | None = None


class ScoreSearch:
    def __init__(self, classifier: Classifier, scores: Sequence[Score]) -> None:
        self._classifier = classifier
        self._given = list(scores)
        self._spans = [
            (self._level(each.value - each.margin, each) - NOISE, self._level(each.value + each.margin, each) + NOISE)
            for each in scores
        ]
        self._order = sorted(range(len(scores)), key=lambda at: self._spans[at][1] - self._spans[at][0])
        self._pictures = [classifier.profile.model_input(each.picture).tobytes() for each in scores]
        self._views: dict[object, Pixels] = {}
        self._runs: dict[object, float] = {}
        self._found: dict[Profile, dict[int, float]] = {}

    def run(self, values: Sequence[Profile], *, all_alike: bool) -> Task[Outcome]:
        """`values` differ in their pixel values alone, and the first is the classifier's own preparation.

        With `all_alike`, preparations that make no difference to these pictures count as one.
        """
        shapes = _shapes(values[0])
        ends = (shapes[0], Resize(values[0].size, False), _cover(values[0].size, 0.875))
        groups = [[each for shape in ends for each in _extremes(one.with_resize(shape))] for one in values]
        kept = yield from self._within(groups, VALUES_REACH, "Trying pixel values")
        groups = [_extremes(group[0].with_resize(shape)) for group in kept for shape in shapes]
        kept = yield from self._within(groups, SHAPE_REACH, "Trying picture shapes")
        tried = dict.fromkeys(each for group in kept for each in _variants(group[0], values[0].resampling))
        kept = yield from self._within([[each] for each in tried], FILTER_REACH, "Trying filters")
        ranked = sorted((each for (each,) in kept), key=self._distance)
        if not ranked:
            raise InputError(f"{self._classifier.record.name} fails on these pictures with every preset.")
        scores = {each: tuple(value for _, value in sorted(self._found[each].items())) for each in ranked}
        best = ranked[0]
        if self._distance(best) > TOLERANCE:
            return Outcome(scores, fits=False)
        close = [each for each in self._found if self._chance(best, each) > MOST_CHANCE]
        same = [each for each in close if self._found[each] == self._found[best]]
        size = _telling_size(best.size, {each.resizing for each in (best, *same)})
        probes = [each.picture for each in self._given] if all_alike else _probes(self._given[0].picture, size)
        if not (yield from self._are_harmless(best, same, probes)):
            return Outcome(scores, fits=True, telling_size=size)
        others = [each for each in close if each not in same]
        return Outcome(scores, True, (yield from self._are_harmless(best, others, probes)))

    def _within(self, groups: list[list[Profile]], reach: float, doing: str) -> Task[list[list[Profile]]]:
        """The groups among or near whose scores the given ones lie, and in any case the nearest few."""
        misses = dict.fromkeys(range(len(groups)), -math.inf)
        for at in self._order:
            for done, number in enumerate(list(misses)):
                yield Progress(doing, done, len(misses))
                try:
                    levels = [self._level(self._score(each, at), self._given[at]) for each in groups[number]]
                except InputError:  # Values that are far too large can overflow.
                    del misses[number]
                    continue
                low, high = min(levels), max(levels)
                misses[number] = max(misses[number], self._miss(low, high, at) - (high - low))
            limit = max([reach, *sorted(misses.values())[:LEAST_KEPT]])
            misses = {number: miss for number, miss in misses.items() if miss <= limit}
        return [groups[number] for number in misses]

    def _score(self, profile: Profile, at: int) -> float:
        given, resize = self._given[at], profile.resizing
        view = (
            at,
            resize.scaled(given.picture.size),
            resize.corner(given.picture.size, profile.size),
            profile.resampling,
        )
        if view not in self._views:
            self._views[view] = profile.model_input(given.picture)
        if (run := (view, profile.mean, profile.deviation, profile.bgr)) not in self._runs:
            logits = self._logits(profile, self._views[view])
            self._runs[run] = float(self._classifier.probabilities(logits)[given.index])
        return self._found.setdefault(profile, {}).setdefault(at, self._runs[run])

    def _logits(self, profile: Profile, pixels: Pixels) -> Floats:
        return self._classifier.with_profile(profile)(pixels[None])[0]

    def _level(self, score: float, given: Score) -> float:
        """Log-odds, or for a raw score a scale on which `TOLERANCE` is 2% of the given one."""
        if self._classifier.rule.is_raw:
            return 4 * score / (abs(given.value) or 1)
        return math.log(max(score, 1e-30) / max(1 - score, 1e-30))

    def _miss(self, low: float, high: float, at: int) -> float:
        return max(self._spans[at][0] - high, low - self._spans[at][1], 0)

    def _distance(self, profile: Profile) -> float:
        """Its worst miss, on the pictures that it was tried on."""
        levels = {at: self._level(score, self._given[at]) for at, score in self._found[profile].items()}
        return max(self._miss(level, level, at) for at, level in levels.items())

    def _chance(self, best: Profile, rival: Profile) -> float:
        """If both were wrong, how often `best` would come this much nearer. Each picture counts once."""
        near, far = self._distance(best), self._distance(rival)
        if far <= 2 * near:
            return 1
        shares: dict[bytes, float] = {}
        for at, (low, high) in enumerate(self._spans):
            picture, blur = self._pictures[at], (high - low) / 2
            shares[picture] = min(shares.get(picture, 1), (near + blur) / (far + blur))
        return math.prod(shares.values())

    def _are_harmless(self, best: Profile, rivals: list[Profile], probes: list[Picture]) -> Task[bool]:
        """Whether the model says the same of `probes` under all these preparations."""
        for probe in probes:
            ours = self._logits(best, seen := best.model_input(probe))
            for rival in rivals:
                yield Progress("Comparing the matches")
                if _untwinned(rival) == _untwinned(best):
                    continue
                theirs = self._logits(rival, pixels := rival.model_input(probe))
                is_saturated = np.abs(np.delete(ours, self._classifier.unused)).max() > 80
                if np.abs(theirs - ours).max() > HARMLESS or (is_saturated and not np.array_equal(pixels, seen)):
                    return False
        return True


def _cover(size: Size, share: float) -> Resize:
    return Resize(Size(*(int(side / share + 1e-6) for side in size)))


def _shapes(own: Profile) -> list[Resize]:
    covers = [_cover(own.size, share) for share in SHARES]
    stretches = [replace(each, keeps_shape=False) for each in covers[:2]]
    return list(dict.fromkeys([own.resizing, *stretches, *covers]))


def _extremes(profile: Profile) -> list[Profile]:
    """With the softest and the harshest filter. The others give scores between or near these."""
    return [replace(profile, resampling=name) for name in ("bilinear", "nearest")]


def _variants(profile: Profile, own_filter: str) -> list[Profile]:
    resize = profile.resizing
    roundings = (resize.rounding, *USUAL_ROUNDINGS) if profile.resize else (resize.rounding,)
    filters = (own_filter, *(CROP_FILTERS if profile.resize else FILTERS))
    return [
        replace(profile.with_resize(replace(resize, rounding=rounding)), resampling=name)
        for name, rounding in product(filters, roundings)
    ]


def _untwinned(profile: Profile) -> Profile:
    return replace(profile, resampling=TWINS.get(profile.resampling, profile.resampling))


def _telling_size(kept: Size, shapes: set[Resize]) -> Size:
    """An oblong size at which `shapes` cut out as many different parts as can be."""
    height = max(kept) * 12 // 7 + 1
    sizes = [Size(height * 4 // 3 + more, height) for more in range(40)]
    return max(sizes, key=lambda size: len({each.crop(size, kept) for each in shapes}))


def _probes(picture: Picture, size: Size) -> list[Picture]:
    """`picture` made oblong, blotched and grainy, so that shape, colour order and filter all show."""
    random, probes = np.random.default_rng(0), []
    for shape in (size, Size(size.height + 2, size.width + 5)):
        blotches = cv2.resize(random.uniform(-90, 90, (4, 5, 3)), shape)
        base = cv2.resize(picture.pixels, shape, interpolation=cv2.INTER_AREA)
        probes.append(Picture((base + blotches + random.normal(0, 12, base.shape)).clip(0, 255).astype(np.uint8)))
    return probes
