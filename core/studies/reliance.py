"""Reliance over a study: each part's mean share, class by class."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from counterlens.core.arrays import Floats
from counterlens.core.search.reliance import Obstacle
from counterlens.core.segments.named import GREY, part_key
from counterlens.core.studies.rows import Row

Z = 1.96
UNSEEN_SPREAD = 0.75
"""A few pictures that agree do not rule out a rare one that differs. This much squared distance stands in for those."""
NEARLY_ALL = 0.9


@dataclass(frozen=True)
class PartFigures:
    """Means over a class's pictures, with 0 for one that lacks the part. Its share is the largest in `leads`."""

    name: str
    colour: str
    area: float
    share: float | None = None
    low: float | None = None
    high: float | None = None
    tint: float = 0.0
    leads: int = 0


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
        return cls(classes, doubtful, without_parts)

    def largest(self, most: int) -> list[ClassReliance]:
        """The classes with most pictures, in the model's order."""
        largest = sorted(self.classes, key=lambda each: -len(each.judged or each.unjudged))[:most]
        return sorted(largest, key=lambda each: each.index)


def interval(shares: Floats) -> tuple[float, float]:
    """95%, for the mean of numbers from 0 to 1. It is Wilson's, narrowed as far as they vary less than coin tosses."""
    mean, pictures = float(shares.mean()), len(shares)
    spread = float(((shares - mean) ** 2).sum())
    tosses = pictures * (pictures * mean * (1 - mean) + UNSEEN_SPREAD) / (spread + UNSEEN_SPREAD)
    centre = (tosses * mean + Z**2 / 2) / (tosses + Z**2)
    reach = Z * math.sqrt(max(tosses * mean * (1 - mean), 0) + Z**2 / 4) / (tosses + Z**2)
    return max(min(centre - reach, mean), 0), min(max(centre + reach, mean), 1)


def _sum_up(index: int, rows: list[Row], spellings: dict[str, str], colours: dict[str, str]) -> ClassReliance:
    measured = [row.reliance for row in rows if row.reliance]
    findings = Counter(each.finding for each in measured if each.finding)
    is_judged = 2 * findings.total() <= len(rows)
    counted = [each for each in measured if not (is_judged and each.finding)]
    values: dict[str, Floats] = defaultdict(lambda: np.zeros((3, len(counted))))
    for at, each in enumerate(counted):
        for part in each.parts:
            values[spellings.get(part_key(part.name), part.name)][:, at] = part.area, part.share or 0, part.tint
    leads = Counter(np.argmax([shares for _, shares, _ in values.values()], axis=0).tolist())
    parts = []
    for at, (name, (areas, shares, tints)) in enumerate(values.items()):
        figures = (float(shares.mean()), *interval(shares), float(tints.mean()), leads[at]) if is_judged else ()
        parts.append(PartFigures(name, colours.get(name, GREY), float(areas.mean()), *figures))
    parts.sort(key=lambda part: -(part.share or 0))
    if is_judged:
        judged = [row for row in rows if row.reliance and not row.reliance.finding]
        return ClassReliance(index, judged, [row for row in rows if row.reliance and row.reliance.finding], parts)
    only, number = Counter(each.only for each in measured).most_common(1)[0]
    finding = findings.most_common(1)[0][0]
    return ClassReliance(index, [], rows, parts, finding, only if number >= NEARLY_ALL * len(rows) else None)
