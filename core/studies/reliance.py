"""Reliance over a study: each part's mean share, class by class."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import filterfalse
from operator import attrgetter

import numpy as np

from counterlens.core.arrays import Floats
from counterlens.core.search.reliance import Obstacle
from counterlens.core.search.reliance_wording import NOTABLE
from counterlens.core.segments.named import GREY, part_key
from counterlens.core.studies.rows import Row
from counterlens.core.validation.rates import wilson

UNSEEN_SPREAD = 1.0
"""A few pictures that agree do not rule out a rare one that differs. This much squared distance stands in for those."""
NEARLY_ALL, RULING = 0.9, 0.75


@dataclass(frozen=True)
class PartFigures:
    """Means over a class's pictures, with 0 for one that lacks the part.

    Its share is the largest in `leads` of them, and `exceptions` counts those that a part rules though it usually
    hardly matters.
    """

    name: str
    colour: str
    area: float
    share: float | None = None
    low: float | None = None
    high: float | None = None
    tint: float = 0.0
    leads: int = 0
    exceptions: int = 0


@dataclass(frozen=True)
class ClassReliance:
    """For the pictures that the model puts in class `index`. The largest share comes first.

    Where most are `unjudged`, the others would be an odd sample, so the class has a `finding` and none is `judged`.
    """

    index: int
    judged: list[Row]
    unjudged: list[Row]
    parts: list[PartFigures]
    finding: Obstacle | None = None
    only: str | None = None
    doubtful: int = 0

    def files(self, part: str | None = None) -> tuple[str, ...]:
        """Those that rely most on `part` come first."""
        rows = self.judged or self.unjudged
        return tuple(row.file for row in sorted(rows, key=lambda row: -row.share_of(part or "")))


@dataclass(frozen=True)
class StudyReliance:
    """`doubtful` pictures are left out, as are those `without_parts`."""

    classes: list[ClassReliance]
    doubtful: list[Row]
    without_parts: int

    @classmethod
    def of(cls, rows: Sequence[Row]) -> "StudyReliance | None":
        """None if no picture has named parts."""
        if not any(row.outlines for row in rows):
            return None
        spellings: dict[str, str] = {}
        colours: dict[str, str] = {}
        by_class, doubtful, without_parts = defaultdict(list), [], 0
        for row in rows:
            for name, colour in row.outlines.colours.items() if row.outlines else ():
                colours.setdefault(spellings.setdefault(part_key(name), name), colour)
            if row.is_doubtful:
                doubtful.append(row)
            elif row.reliance and row.predicted:
                by_class[row.predicted.index].append(row)
            else:
                without_parts += not row.error
        classes = [_sum_up(index, by_class[index], spellings, colours) for index in sorted(by_class)]
        left_out = Counter(row.predicted.index for row in doubtful if row.predicted)
        return cls([replace(each, doubtful=left_out[each.index]) for each in classes], doubtful, without_parts)

    def largest(self, most: int) -> list[ClassReliance]:
        """The classes with most pictures, in the model's order."""
        largest = sorted(self.classes, key=lambda each: -len(each.judged or each.unjudged))[:most]
        return sorted(largest, key=lambda each: each.index)


def interval(shares: Floats) -> tuple[float, float]:
    """95%, for the mean of numbers from 0 to 1. It is Wilson's, narrowed as far as they vary less than coin tosses."""
    mean, pictures = float(shares.mean()), len(shares)
    spread = float(((shares - mean) ** 2).sum())
    tosses = pictures * (pictures * mean * (1 - mean) + UNSEEN_SPREAD) / (spread + UNSEEN_SPREAD)
    return wilson(mean, tosses)


def _sum_up(index: int, rows: list[Row], spellings: dict[str, str], colours: dict[str, str]) -> ClassReliance:
    measured = [row.reliance for row in rows if row.reliance]
    findings = Counter(each.finding for each in measured if each.finding)
    is_weighed = attrgetter("is_weighed")
    is_judged = 2 * findings.total() <= len(rows)
    counted = [each for each in measured if not (is_judged and each.finding)]
    values: dict[str, Floats] = defaultdict(lambda: np.zeros((3, len(counted))))
    for at, each in enumerate(counted):
        for own in each.parts:
            values[spellings.get(part_key(own.name), own.name)][:, at] = own.area, own.share or 0, own.tint
    leads = Counter(np.argmax([shares for _, shares, _ in values.values()], axis=0).tolist())
    parts = []
    for at, (name, (areas, shares, tints)) in enumerate(values.items()):
        part = PartFigures(name, colours.get(name, GREY), float(areas.mean()))
        parts.append(_with_shares(part, shares, tints, leads[at]) if is_judged else part)
    parts.sort(key=lambda part: -(part.share or 0))
    if is_judged:
        return ClassReliance(index, [*filter(is_weighed, rows)], [*filterfalse(is_weighed, rows)], parts)
    only, number = Counter(each.only for each in measured).most_common(1)[0]
    finding = findings.most_common(1)[0][0]
    return ClassReliance(index, [], rows, parts, finding, only if number >= NEARLY_ALL * len(rows) else None)


def _with_shares(part: PartFigures, shares: Floats, tints: Floats, leads: int) -> PartFigures:
    (low, high), share, tint = interval(shares), float(shares.mean()), float(tints.mean())
    exceptions = int((shares >= RULING).sum()) if np.median(shares) < NOTABLE else 0
    return replace(part, share=share, low=low, high=high, tint=tint, leads=leads, exceptions=exceptions)
