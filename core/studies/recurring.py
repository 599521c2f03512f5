"""Recurring evidence: removed regions that look alike, ranked by the mistakes they explain.

A weak answer may only show what its fill added, so it joins no group. docs/studies.md describes the method.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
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
    """

    predicted: int
    rows: tuple[Row, ...]
    mistakes: int
    elsewhere: float | None

    @property
    def rank(self) -> tuple[float, float]:
        """A look explains a mistake only as far as it is absent where the model does not make that mistake."""
        own = (1 - (self.elsewhere or 0)) ** 2
        return self.mistakes * own, len(self.rows) * own


def recurring_evidence(rows: Sequence[Row]) -> list[Group]:
    seen = [(row, row.predicted.index, row.appearance) for row in rows if row.predicted and row.appearance]
    if not seen:
        return []
    reference = _spread(seen, MOST_REFERENCES)
    present, classes = present_words([looks for *_, looks in reference]), np.array([each[1] for each in reference])
    found: dict[int, list[tuple[Row, Appearance]]] = defaultdict(list)
    for row, predicted, looks in seen:
        if row.is_evidence:
            found[predicted].append((row, looks))
    groups = []
    for predicted, candidates in found.items():
        # A shortcut may be on most pictures, but then not on those that the model puts in other classes.
        others = present[classes != predicted]
        usual = others if len(others) >= FEWEST_MEMBERS else present
        rarity = np.log((len(usual) + 2) / (usual.sum(axis=0) + 1)).astype(np.float32)
        for members, centre in _clusters([looks for _, looks in candidates], rarity):
            chosen = tuple(candidates[at][0] for at in members)
            mistakes = sum(bool(row.mistake) for row in chosen)
            groups.append(Group(predicted, chosen, mistakes, _share_showing(others, centre)))
    return sorted(groups, key=lambda group: group.rank, reverse=True)[:MOST_GROUPS]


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
