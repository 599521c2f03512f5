"""Finds the preparation that a model was trained with, from answers that the user knows.

Confidence is no guide, because a wrongly fed model is often sure of itself.
"""

import itertools
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path

import numpy as np

from counterlens.core.arrays import Floats
from counterlens.core.errors import InputError
from counterlens.core.images.formats import SUFFIXES, read_picture
from counterlens.core.images.geometry import Size
from counterlens.core.images.picture import Picture
from counterlens.core.models.classifier import Classifier
from counterlens.core.models.profile import FITS, PRESETS, Profile
from counterlens.core.models.rule import read_score
from counterlens.core.models.score_search import Score, ScoreSearch
from counterlens.core.tables.class_names import ClassNames
from counterlens.core.tables.labels import Labels
from counterlens.core.tables.truth import from_table
from counterlens.core.tasks import Progress, Task

FEWEST_PICTURES, MOST_PICTURES = 3, 40
TABLE_SUFFIXES = (".csv", ".tsv")
LEAST_ACCURACY = 0.75
MOST_MATCHES = 12


@dataclass(frozen=True)
class Known:
    """A picture's true class or, with `score`, what the user's own system gave it, rounded by up to `margin`."""

    picture: Path | Picture
    index: int
    score: float | None = None
    margin: float = 0

    @classmethod
    def scored(cls, picture: Path | Picture, index: int, text: str) -> "Known":
        """The digits of `text` say how exact the score is."""
        score = read_score(text)
        number = text.strip().replace(",", ".").replace("−", "-")
        digit = 10.0 ** min(int(Decimal(number.removesuffix("%")).as_tuple().exponent), 9)
        return cls(picture, index, score, digit / (200 if number.endswith("%") else 2))


@dataclass(frozen=True)
class Match:
    """How one preparation fares: pictures `right` of `total`, and its `scores` where the user gave some.

    `profile` is confirmed if it fits the answers and stands out. Where the pictures look the same under several
    preparations, one of `telling_size` would not.
    """

    profile: Profile
    right: int
    total: int
    fits: bool
    scores: tuple[float, ...] = ()
    telling_size: Size | None = None


def rank_preparations(
    classifier: Classifier, answers: Sequence[Known], *, all_alike: bool = False
) -> Task[list[Match]]:
    """The usual preparations and the classifier's own, best match first. Scores decide, if there are any.

    `all_alike` says that the model only ever gets pictures of the scored ones' size, and grey ones if those are.
    """
    if not classifier.rule.is_raw and (odd := [a.score for a in answers if a.score and not 0 <= a.score <= 1]):
        raise InputError(f"A probability lies between 0 and 1; for a percentage, write {odd[0]:g}%.")
    values, labelled = _values(classifier), [known for known in answers if known.score is None]
    scores = [Score(_picture(classifier, a), a.index, a.score, a.margin) for a in answers if a.score is not None]
    if not scores:
        shapes = [replace(each, crop=fit.crop, resize=None) for each in values for fit in FITS.values()]
        return (yield from _by_classes(classifier, list(dict.fromkeys([*values, *shapes])), labelled))
    outcome = yield from ScoreSearch(classifier, scores).run(values, all_alike=all_alike)
    distinct = {found: profile for profile, found in reversed(outcome.scores.items())}
    shown = [profile for profile, found in outcome.scores.items() if distinct[found] is profile][:MOST_MATCHES]
    rows = yield from _logits(classifier, shown, labelled)
    best, *others = (
        Match(each, _right(classifier, rows.get(each, []), labelled), len(labelled), False, outcome.scores[each])
        for each in shown
    )
    # Scores that pin the preparation down need no second opinion: the model may well be wrong on the other pictures.
    profile = replace(best.profile, confirmed=outcome.is_decided)
    return [replace(best, profile=profile, fits=outcome.fits, telling_size=outcome.telling_size), *others]


def verdict(matches: Sequence[Match], all_alike: str = "give --all-alike") -> str:
    """`all_alike` tells the user how to say so."""
    best = matches[0]
    if best.profile.confirmed:
        if best.scores:
            return "The first one matches clearly best."
        return "These values match clearly best. To check the shape and the filter too, give two pictures' scores."
    if best.fits and not best.scores:
        return "Several match equally well. Add harder pictures, or a score that is not near 0% or 100%."
    if best.fits:
        another = "a second picture" if len(best.scores) == 1 else "another picture"
        if size := best.telling_size:
            return (
                f"Several preparations give the model the very same input here. Add the score of {another}, in colour "
                f"and best of {size.width}×{size.height} pixels. If all your pictures are like these, {all_alike}."
            )
        return f"That could be chance. Add the score of {another}: best a PNG, with all digits, not near 0% or 100%."
    if not best.scores and best.total < FEWEST_PICTURES:
        return f"That is too little to go by. Give at least {FEWEST_PICTURES} pictures, or a score."
    png = " Score PNG files, since programs decode JPEG differently." if best.scores else ""
    return f"None of them matches.{png} Check the class names and the input size, or ask how pictures were prepared."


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
    found, find = [], ClassNames(labels)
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


def _picture(classifier: Classifier, known: Known) -> Picture:
    return classifier.profile.adapt(read_picture(known.picture) if isinstance(known.picture, Path) else known.picture)


def _values(classifier: Classifier) -> list[Profile]:
    """The classifier's own preparation, and that with every other preset and colour order."""
    own, port = replace(classifier.profile, confirmed=False), classifier.input
    values = [own] if port.dtype == "uint8" else [own, *(own.with_preset(n) for n in PRESETS if n != own.preset)]
    flips = (False, True) if port.channels == 3 else (False,)
    return [replace(each, bgr=each.bgr != flip) for each in values for flip in flips]


def _logits(
    classifier: Classifier, profiles: list[Profile], answers: Sequence[Known]
) -> Task[dict[Profile, list[Floats]]]:
    """A row for each picture, under each preparation that the model bears."""
    rows: dict[Profile, list[Floats]] = {profile: [] for profile in profiles}
    for done, known in enumerate(answers):
        picture = _picture(classifier, known)
        seen = {shape: each.model_input(picture)[None] for shape, each in {_shape(p): p for p in profiles}.items()}
        for profile in list(rows):
            yield Progress("Trying the presets", done, len(answers), "pictures")
            try:
                rows[profile].append(classifier.with_profile(profile)(seen[_shape(profile)])[0])
            except InputError:  # Values that are far too large can overflow.
                del rows[profile]
    return rows


def _shape(profile: Profile) -> object:
    return profile.crop, profile.resize, profile.resampling


def _right(classifier: Classifier, rows: list[Floats], answers: Sequence[Known]) -> int:
    rule = classifier.rule
    pairs = zip(map(rule.standing, rows), answers, strict=False)
    return sum(int(row[known.index] >= (0 if rule.is_multi_label else row.max())) for row, known in pairs)


def _by_classes(classifier: Classifier, profiles: list[Profile], answers: Sequence[Known]) -> Task[list[Match]]:
    """Classes can confirm the values and the colour order. Of shapes that do equally well, the user's comes first."""
    distinct: dict[object, Match] = {}
    for profile, rows in (yield from _logits(classifier, profiles, answers)).items():
        right = _right(classifier, rows, answers)
        fits = len(answers) >= FEWEST_PICTURES and right >= LEAST_ACCURACY * len(answers)
        # Colour orders that give the very same scores, as on grey pictures, count as one.
        distinct.setdefault((_shape(profile), np.array(rows).tobytes()), Match(profile, right, len(answers), fits))
    if not distinct:
        raise InputError(f"{classifier.record.name} fails on these pictures with every preset.")
    matches = sorted(distinct.values(), key=lambda each: -each.right)
    return [replace(each, profile=replace(each.profile, confirmed=_stands_out(each, matches))) for each in matches]


def _stands_out(match: Match, matches: list[Match]) -> bool:
    def values(each: Match) -> object:
        return each.profile.mean, each.profile.deviation, each.profile.bgr

    as_good = [each for each in matches if each.right >= match.right]
    return match.fits and match.right == matches[0].right and all(values(each) == values(match) for each in as_good)
