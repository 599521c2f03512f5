"""How the reliance on each part changes from one model to the other."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from counterlens.core.segments.named import part_key
from counterlens.core.studies.reliance import PartFigures, StudyReliance
from counterlens.core.studies.rows import Row
from counterlens.core.versus.pairs import Classes, Pair


@dataclass(frozen=True)
class RelianceChange:
    """One part's mean share in the pictures that each model puts in class `index`. None where it was not measured."""

    index: int
    part: str
    earlier: PartFigures | None
    later: PartFigures | None

    @property
    def change(self) -> float | None:
        return (self.later.share or 0) - (self.earlier.share or 0) if self.earlier and self.later else None

    @property
    def is_clear(self) -> bool:
        """Whether the two 95% intervals lie apart."""
        if not (self.earlier and self.later):
            return False
        return max(self.earlier.low or 0, self.later.low or 0) > min(self.earlier.high or 0, self.later.high or 0)


def reliance_changes(pairs: Sequence[Pair], classes: Classes) -> list[RelianceChange]:
    """Over the pictures of both studies, for the classes of both models. Empty unless both studies have parts."""
    earlier = _shares([pair.earlier.row for pair in pairs], classes.of_earlier)
    later = _shares([pair.later.row for pair in pairs], classes.of_later)
    return [
        RelianceChange(index, part.name, earlier.get(index, {}).get(key), later.get(index, {}).get(key))
        for index in sorted((earlier.keys() | later.keys()) & classes.shared)
        if earlier and later
        for key, part in (later.get(index, {}) | earlier.get(index, {})).items()
    ]


def _shares(rows: Sequence[Row], numbers: Mapping[int, int]) -> dict[int, dict[str, PartFigures]]:
    reliance = StudyReliance.of(rows)
    judged = [each for each in reliance.classes if not each.finding and each.index in numbers] if reliance else []
    return {numbers[each.index]: {part_key(part.name): part for part in each.parts} for each in judged}
