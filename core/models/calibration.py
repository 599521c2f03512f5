"""Finds the preparation that a model was trained with, from answers that the user knows.

Confidence is no guide, because a wrongly fed model is often sure of itself.
"""

import itertools
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from counterlens.core.arrays import Floats
from counterlens.core.errors import InputError
from counterlens.core.images.formats import SUFFIXES, read_picture
from counterlens.core.images.picture import Picture
from counterlens.core.models.classifier import Classifier
from counterlens.core.models.profile import FITS, PRESETS, Profile
from counterlens.core.tables.labels import Labels
from counterlens.core.tables.truth import class_finder, from_table
from counterlens.core.tasks import Progress, Task

FEWEST_PICTURES, MOST_PICTURES = 3, 40
TABLE_SUFFIXES = (".csv", ".tsv")
LEAST_ACCURACY = 0.75
SCORE_TOLERANCE = 0.02
"""Other programs scale and decode pictures a little differently, so their scores are never quite ours."""
SCORE_ROUNDING = 0.005


@dataclass(frozen=True)
class Known:
    """A picture's true class or, with `score`, what the user's own system gave it for that class."""

    picture: Path | Picture
    index: int
    score: float | None = None


@dataclass(frozen=True)
class Match:
    """How one preparation fares: pictures `right` of `total`, and its `score` where the user gave one.

    `profile` is confirmed if it fits the answers, and no other values or colour order fit as well.
    """

    profile: Profile
    right: int
    total: int
    score: float | None
    gap: float
    fits: bool


def rank_preparations(classifier: Classifier, answers: Sequence[Known]) -> Task[list[Match]]:
    """Every preset, colour order and fit, and the classifier's own preparation, best match first."""
    if not classifier.rule.is_raw and (odd := [a.score for a in answers if a.score and not 0 <= a.score <= 1]):
        raise InputError(f"A probability lies between 0 and 1; for a percentage, write {odd[0]:g}%.")
    profiles = _candidates(classifier)
    rows: list[list[Floats]] = [[] for _ in profiles]
    for done, known in enumerate(answers):
        picture = read_picture(known.picture) if isinstance(known.picture, Path) else known.picture
        picture = classifier.profile.adapt(picture)
        seen = {crop: each.model_input(picture)[None] for crop, each in {p.crop: p for p in profiles}.items()}
        for profile, found in zip(profiles, rows, strict=True):
            yield Progress("Trying the presets", done, len(answers), "pictures")
            try:
                found.append(classifier.with_profile(profile)(seen[profile.crop])[0])
            except InputError:  # Values that are far too large can overflow.
                continue
    distinct: dict[object, tuple[Match, float]] = {}
    for profile, found in zip(profiles, rows, strict=True):
        if len(found) == len(answers):
            logits = np.stack(found)  # Colour orders that give the very same scores, as on grey pictures, count as one.
            distinct.setdefault((profile.crop, logits.tobytes()), _match(classifier, profile, logits, answers))
    if not distinct:
        raise InputError(f"{classifier.record.name} fails on these pictures with every preset.")
    ranked = sorted(distinct.values(), key=lambda each: (each[0].gap, -each[0].right, each[1]))
    matches = [match for match, _ in ranked]
    return [replace(each, profile=replace(each.profile, confirmed=_stands_out(each, matches))) for each in matches]


def verdict(matches: Sequence[Match]) -> str:
    best = matches[0]
    if best.profile.confirmed:
        if all(_beats(best, each) for each in matches[1:]):
            return "The first one matches clearly best."
        return "These values match clearly best. To tell stretching from cropping, give an oblong picture's score."
    if best.fits:
        return "Several match equally well. Add harder pictures, or a score that is not near 0% or 100%."
    if best.score is None and best.total < FEWEST_PICTURES:
        return f"That is too little to go by. Give at least {FEWEST_PICTURES} pictures, or a score."
    return "None of them matches. Check the class names and the input size, or ask for the mean and deviation."


def labelled_pictures(folder: Path, labels: Labels) -> list[Known]:
    """Pictures drawn evenly from each class. Subfolders name the classes, or else a table in `folder` does."""
    try:
        found = _by_subfolder(folder, labels)
    except InputError:
        if not (tables := _files(folder, TABLE_SUFFIXES)):
            raise
        found = _by_table(folder, tables, labels)
    turns: defaultdict[int, Iterator[int]] = defaultdict(itertools.count)
    return sorted(found, key=lambda known: next(turns[known.index]))[:MOST_PICTURES]


def _by_subfolder(folder: Path, labels: Labels) -> list[Known]:
    found, find = [], class_finder(labels)
    for subfolder in sorted(folder.glob("[!.]*/")):
        index = find(subfolder.name)
        if index is None:
            raise InputError(f"The folder “{subfolder.name}” names no class; {labels.suggest(subfolder.name)}.")
        found += [Known(path, index) for path in _files(subfolder, SUFFIXES)]
    if not found:
        raise InputError(
            f"{folder.name} holds no pictures in subfolders that are named after their classes, and no CSV table."
        )
    return found


def _by_table(folder: Path, tables: list[Path], labels: Labels) -> list[Known]:
    if len(tables) > 1:
        raise InputError(f"{folder.name} holds both {tables[0].name} and {tables[1].name}; keep just one table there.")
    pictures = [path for each in (folder, *sorted(folder.glob("[!.]*/"))) for path in _files(each, SUFFIXES)]
    classes = from_table(tables[0], [path.relative_to(folder).as_posix() for path in pictures], labels).classes
    if not classes:
        raise InputError(f"{tables[0].name} gives none of the pictures a class.")
    return [Known(folder / file, index) for file, index in classes.items()]


def _files(folder: Path, suffixes: Collection[str]) -> list[Path]:
    return sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() in suffixes)


def _candidates(classifier: Classifier) -> list[Profile]:
    own, port = replace(classifier.profile, confirmed=False), classifier.input
    values = [own] if port.dtype == "uint8" else [own, *(own.with_preset(n) for n in PRESETS if n != own.preset)]
    crops = dict.fromkeys([own.crop, *(fit.crop for fit in FITS.values())])
    flips = (False, True) if port.channels == 3 else (False,)
    return [replace(each, bgr=each.bgr != flip, crop=crop) for each in values for flip in flips for crop in crops]


def _match(classifier: Classifier, profile: Profile, logits: Floats, answers: Sequence[Known]) -> tuple[Match, float]:
    """Also how little it believes the true classes, which only orders equal matches."""
    rule = classifier.rule
    labelled = [(row, known) for row, known in zip(rule.standing(logits), answers, strict=True) if known.score is None]
    right = sum(int(row[known.index] >= (0 if rule.is_multi_label else row.max())) for row, known in labelled)
    doubt = sum(float(np.logaddexp.reduce(row) - row[known.index]) for row, known in labelled)
    scores = [
        (float(row[known.index]), known.score)
        for row, known in zip(rule.probabilities(logits), answers, strict=True)
        if known.score is not None
    ]
    gap = max((abs(ours - given) / ((abs(given) or 1) if rule.is_raw else 1) for ours, given in scores), default=0)
    is_enough = bool(scores) or len(labelled) >= FEWEST_PICTURES
    fits = is_enough and gap <= SCORE_TOLERANCE and right >= LEAST_ACCURACY * len(labelled)
    return Match(profile, right, len(labelled), scores[0][0] if scores else None, gap, fits), doubt


def _beats(match: Match, rival: Match) -> bool:
    return 2 * match.gap + SCORE_ROUNDING < rival.gap or (match.right > rival.right and match.gap <= rival.gap)


def _stands_out(match: Match, matches: list[Match]) -> bool:
    rivals = [each for each in matches if replace(each.profile, crop=match.profile.crop) != match.profile]
    is_best = match.right >= matches[0].right and match.gap <= matches[0].gap + SCORE_ROUNDING
    return match.fits and is_best and all(_beats(match, each) for each in rivals)
