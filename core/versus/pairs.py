"""The pictures of two studies in pairs, each judged by one truth."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

import msgspec

from counterlens.core.studies.findings import Findings
from counterlens.core.studies.rows import Row

Reason = Literal["alone", "changed", "bad", "excluded", "unknown", "foreign", "disputed", "unrecorded"]
"""Why a picture does not count. Those from "unknown" on still have both models' answers."""


class Answer(msgspec.Struct, frozen=True, gc=False):
    """One model's word on a picture. `said` are numbers in `Classes.names`."""

    row: Row
    said: frozenset[int]
    is_right: bool | None


class Pair(msgspec.Struct, frozen=True, gc=False):
    """`truth` is None where the pair is not judged, and empty for a picture with no finding."""

    earlier: Answer
    later: Answer
    truth: frozenset[int] | None

    @property
    def file(self) -> str:
        return self.later.row.file

    @property
    def answers(self) -> tuple[Answer, Answer]:
        return self.earlier, self.later


class Known(NamedTuple):
    present: frozenset[int]
    absent: frozenset[int]


@dataclass(frozen=True)
class Classes:
    """Those of both models in one list: the later model's, and then those that only the earlier one has.

    `of_earlier` and `of_later` lead from a model's own index to that list. They leave "no label" out.
    """

    names: tuple[str, ...]
    of_earlier: Mapping[int, int]
    of_later: Mapping[int, int]
    shared: frozenset[int]
    is_multi_label: bool

    @classmethod
    def of(cls, earlier: Findings, later: Findings, matched: Mapping[int, int]) -> "Classes":
        """`matched` gives the earlier model's class for the later one's."""
        old, new = earlier.manifest.model, later.manifest.model
        names, of_earlier = list(new.labels.names), {theirs: ours for ours, theirs in matched.items()}
        for index, name in enumerate(old.labels.names):
            if index not in of_earlier:
                of_earlier[index] = len(names)
                names.append(name)
        of_later = {index: index for index in range(len(new.labels.names))}
        return cls(tuple(names), of_earlier, of_later, frozenset(matched), new.profile.rule.is_multi_label)


def pair_up(earlier: Findings, later: Findings, classes: Classes) -> tuple[list[Pair], Counter[Reason]]:
    """In the order of the later study's files, with the number of pictures that do not count for each reason."""
    pairs, left_out = [], Counter[Reason]()
    for old, new in _same_pictures(earlier.rows, later.rows, left_out):
        if any(row.mark.exclusion for row in (old, new)):
            left_out["excluded"] += 1
        elif not (old.predicted and new.predicted):
            left_out["bad"] += 1
        else:
            sides = (old, classes.of_earlier), (new, classes.of_later)
            known = _agreed_truth(sides, classes)
            if isinstance(known, str):
                left_out[known] += 1
            truth = None if isinstance(known, str) else known
            first, second = (_answer(row, numbers, truth, classes) for row, numbers in sides)
            pairs.append(Pair(first, second, _one_of(truth.present) if truth else None))
    return sorted(pairs, key=lambda pair: pair.file), left_out


def _same_pictures(
    earlier: Sequence[Row], later: Sequence[Row], left_out: Counter[Reason]
) -> Iterator[tuple[Row, Row]]:
    """By path unless the content differs, and then by content alone, which finds what was moved or renamed."""
    waiting, unpaired = {row.file: row for row in earlier}, []
    for row in later:
        old = waiting.get(row.file)
        if old and (old.content == row.content or not (old.content and row.content)):
            yield waiting.pop(row.file), row
        else:
            unpaired.append(row)
    by_content = defaultdict[str, deque[Row]](deque)
    for row in waiting.values():
        by_content[row.content].append(row)
    alone = set()
    for row in unpaired:
        if row.content and by_content[row.content]:
            yield waiting.pop(by_content[row.content].popleft().file), row
        else:
            alone.add(row.file)
    left_out.update(Counter[Reason]({"changed": len(alone & waiting.keys()), "alone": len(alone ^ waiting.keys())}))


def _agreed_truth(sides: Sequence[tuple[Row, Mapping[int, int]]], classes: Classes) -> Known | Reason:
    """A reviewer's correction outranks the data's class, and what one study knows serves both."""
    corrected = [(row, numbers) for row, numbers in sides if row.mark.classes is not None]
    told = [_known(row, numbers, classes) for row, numbers in corrected or sides if row.truth]
    if not told:
        return "unknown"
    present, absent = (frozenset[int]().union(*each) for each in zip(*told, strict=True))
    if not classes.is_multi_label:
        return "foreign" if present - classes.shared else "disputed" if len(present) > 1 else Known(present, absent)
    if (present or absent) and not (present | absent) & classes.shared:
        return "foreign"
    present, absent = present & classes.shared, absent & classes.shared
    # An earlier version kept only how the labels differ from the truth that it was given.
    terse = [(row, numbers) for row, numbers in sides if row.labels is None]
    if any(
        not row.truth or _known(row, numbers, classes).present & classes.shared != present for row, numbers in terse
    ):
        return "unrecorded"
    return "disputed" if present & absent else Known(present, absent)


def _known(row: Row, numbers: Mapping[int, int], classes: Classes) -> Known:
    present = _renumbered((each.index for each in row.true_classes), numbers)
    return Known(present, _renumbered(row.absent if classes.is_multi_label else (), numbers))


def _answer(row: Row, numbers: Mapping[int, int], truth: Known | None, classes: Classes) -> Answer:
    assert row.predicted
    said = _renumbered(row.said if classes.is_multi_label else [row.predicted.index], numbers)
    return Answer(row, _one_of(said), truth.present <= said and not truth.absent & said if truth else None)


@lru_cache(maxsize=4096)
def _one_of(classes: frozenset[int]) -> frozenset[int]:
    """Equal sets as one object, or collecting a large study's garbage would hold the window up."""
    return classes


def _renumbered(indices: Iterable[int], numbers: Mapping[int, int]) -> frozenset[int]:
    return frozenset(numbers[index] for index in indices if index in numbers)
