"""Recurring evidence: removed regions that look alike, ranked by the mistakes they explain.

A weak answer may only show what its fill added, so it joins no group. docs/study-methods.md describes the method.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from typing import TypeVar

import numpy as np

from counterlens.core.arrays import Floats, Indices, Mask
from counterlens.core.studies.appearance import Appearance, present_words, region_words
from counterlens.core.studies.rows import Row
from counterlens.core.tasks import check_cancelled

T = TypeVar("T")
ALIKE = 0.25
"""The cosine from which a region belongs to a group."""
SHOWS = 0.6
"""The share of a group's look that a picture must hold to show it."""
FEWEST_MEMBERS, GROUPS_PER_CLASS, MOST_GROUPS = 3, 8, 12
MOST_COMPARED, MOST_REFERENCES, REFINEMENTS = 400, 1000, 4


@dataclass(frozen=True)
class Group:
    """Evidence for class `predicted`, the most typical of its `rows` first.

    `elsewhere` is the share of the pictures of other classes that show the same look, where there are any.
    A group with a `name` is the reviewer's own.
    """

    predicted: int
    rows: tuple[Row, ...]
    mistakes: int
    elsewhere: float | None
    name: str = ""

    @property
    def rank(self) -> tuple[float, float]:
        """A look explains a mistake only as far as it is absent where the model does not make that mistake."""
        own = (1 - (self.elsewhere or 0)) ** 2
        return self.mistakes * own, len(self.rows) * own


def recurring_evidence(rows: Sequence[Row], is_recognised: Callable[[Row], bool] = bool) -> list[Group]:
    """The reviewer's groups, and then those that the other pictures form, as far as their class `is_recognised`."""
    seen = [(row, row.predicted.index, row.appearance) for row in rows if row.predicted and row.appearance]
    if not seen:
        return []
    reference = _spread([each for each in seen if is_recognised(each[0])] or seen, MOST_REFERENCES)
    present, classes = present_words([looks for *_, looks in reference]), np.array([each[1] for each in reference])
    found: dict[int, list[tuple[Row, Appearance]]] = defaultdict(list)
    named: dict[str, list[tuple[Row, int, Appearance]]] = defaultdict(list)
    for row, predicted, looks in seen:
        if row.mark.group:
            named[row.mark.group].append((row, predicted, looks))
        elif row.is_evidence and is_recognised(row):
            found[predicted].append((row, looks))
    groups = []
    for predicted, candidates in found.items():
        others = present[classes != predicted]
        for members, centre in _clusters([looks for _, looks in candidates], _rarity(others, present)):
            chosen = tuple(candidates[at][0] for at in members)
            groups.append(Group(predicted, chosen, _mistakes(chosen), _share_showing(others, centre)))
    own = [_named_group(name, members, present, classes) for name, members in named.items()]
    by_rank = partial(sorted, key=attrgetter("rank"), reverse=True)
    return by_rank(own) + by_rank(groups)[:MOST_GROUPS]


def _named_group(name: str, members: Sequence[tuple[Row, int, Appearance]], present: Mask, classes: Indices) -> Group:
    predicted = Counter(index for _, index, _ in members).most_common(1)[0][0]
    others, rows, elsewhere = present[classes != predicted], [row for row, *_ in members], None
    if sample := _spread([each for each in members if each[0].is_evidence], MOST_COMPARED):
        vectors = _vectors([looks for *_, looks in sample], _rarity(others, present))
        centre = _unit(vectors.sum(axis=0))
        likeness = {row.file: each for (row, *_), each in zip(sample, vectors @ centre, strict=True)}
        rows.sort(key=lambda row: -likeness.get(row.file, 0))
        elsewhere = _share_showing(others, centre) if min(likeness.values()) >= ALIKE else None
    return Group(predicted, tuple(rows), _mistakes(rows), elsewhere, name)


def _mistakes(rows: Sequence[Row]) -> int:
    return sum(bool(row.mistake) for row in rows)


def _rarity(others: Mask, present: Mask) -> Floats:
    """A shortcut may be on most pictures, but then not on the `others`, which the model puts in other classes."""
    usual = others if len(others) >= FEWEST_MEMBERS else present
    return np.log((len(usual) + 2) / (usual.sum(axis=0) + 1)).astype(np.float32)


def _clusters(looks: Sequence[Appearance], rarity: Floats) -> Iterator[tuple[Indices, Floats]]:
    """Takes out the densest neighbourhood, again and again. Centres come from a sample, so time grows in proportion."""
    sample = _vectors(_spread(looks, MOST_COMPARED), rarity)
    centres: list[Floats] = []
    while len(centres) < GROUPS_PER_CLASS and len(sample) >= FEWEST_MEMBERS:
        check_cancelled()
        centre = sample[np.maximum(sample @ sample.T - ALIKE, 0).sum(axis=1).argmax()]
        for _ in range(REFINEMENTS):
            centre = _unit(sample[sample @ centre >= ALIKE].sum(axis=0))
        centres.append(centre)
        sample = sample[sample @ centre < ALIKE]
    if not centres:
        return
    parts = (looks[start : start + MOST_COMPARED] for start in range(0, len(looks), MOST_COMPARED))
    likeness = np.vstack([_vectors(part, rarity) @ np.transpose(centres) for part in parts])
    free = np.ones(len(looks), bool)
    for centre, column in zip(centres, likeness.T, strict=True):
        members = np.flatnonzero(free & (column >= ALIKE))
        free[members] = False
        if len(members) >= FEWEST_MEMBERS:
            yield members[np.argsort(-column[members], kind="stable")], centre


def _vectors(looks: Sequence[Appearance], rarity: Floats) -> Floats:
    return _unit(region_words(looks) * rarity)


def _unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def _share_showing(present: Mask, centre: Floats) -> float | None:
    weights = centre**2
    return float(np.mean([weights[row].sum() >= SHOWS for row in present])) if len(present) else None


def _spread(items: Sequence[T], most: int) -> list[T]:
    return [items[at] for at in np.linspace(0, len(items) - 1, min(most, len(items))).astype(int)]
