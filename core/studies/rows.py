"""A study's results as views need them, and choosing among them."""

import hashlib
import math
import sys
import zlib
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Annotated, Any

import msgspec

from counterlens.core.attributes.settings import Direction
from counterlens.core.models.classifier import Prediction
from counterlens.core.search.explanation import Finding
from counterlens.core.search.reliance import Obstacle
from counterlens.core.segments.named import part_key
from counterlens.core.stored.results import firm_by_old_checks
from counterlens.core.studies.appearance import Appearance
from counterlens.core.studies.marks import VERDICTS, Mark

STATUSES = {
    "found": "Any answer",
    "firm": "Firm answer",
    "weak": "Weak answer",
    "not_found": "No answer",
    "out_of_time": "Out of time",
    "skipped": "Not searched",
    "error": "Bad file",
}
"""What a row's `status` may be, with the two grades of an answer that can be asked for in its place."""
UNMARKED, OUTDATED = Mark(), "outdated"
GRADES = {True: "firm", False: "weak", None: "untested"}


class Class(msgspec.Struct, frozen=True, gc=False):
    """A true class has no score. A model with a scale of its own gives `score` in place of `probability`."""

    index: int
    probability: float | None = None
    score: float | None = None
    threshold: float | None = None

    @property
    def certainty(self) -> float:
        return (self.probability or 0) if self.score is None else abs(self.score - (self.threshold or 0))

    def named(self, classes: Sequence[str]) -> Prediction:
        is_raw = self.score is not None
        level = self.score if is_raw else self.probability
        return Prediction(self.index, classes[self.index], level or 0, self.threshold, is_raw)


class Share(msgspec.Struct, frozen=True, gc=False):
    name: str
    direction: Direction
    value: float
    reached: bool
    already_present: bool
    control: float | None = None
    credited: bool = True


class AttributeShares(msgspec.Struct, frozen=True, gc=False, rename={"scored": "class"}):
    scored: str
    score: str
    out_of_range: bool
    contributions: tuple[Share, ...]


class PartShare(msgspec.Struct, frozen=True, gc=False):
    name: str
    area: float
    share: float | None
    tint: float


class PartShares(msgspec.Struct, frozen=True, gc=False):
    parts: Annotated[tuple[PartShare, ...], msgspec.Meta(min_length=1)]
    finding: Obstacle | None
    only: str | None


class Outlined(msgspec.Struct, frozen=True, gc=False):
    """`colours` are by the parts' names. A report puts them into its styles."""

    colours: dict[str, Annotated[str, msgspec.Meta(pattern=r"^#[0-9a-fA-F]{6}\Z")]]
    doubtful: bool


class Row(msgspec.Struct, frozen=True, gc=False):
    """The little of a line of results.jsonl that stays in memory.

    A line of version 1 has no `firm`, and is judged by its `checks`, which are then dropped. `labels` are those that a
    multi-label model gives, and `lacks` has a bit for each that the picture is known to lack. `scores` are those of
    the classes with a threshold, as float64.
    """

    file: str
    status: str
    mask: str | None = None
    masks: tuple[str, ...] = ()
    truth: Class | None = None
    findings: tuple[Class, ...] = ()
    missed: tuple[Class, ...] = ()
    spurious: tuple[Class, ...] = ()
    predicted: Class | None = None
    counterfactual: Class | None = None
    mistake: bool | None = None
    sentence: str = ""
    error: str = ""
    area: float = 0.0
    seconds: float = 0.0
    appearance: Appearance | None = None
    attributes: AttributeShares | None = None
    attribute_error: str = ""
    firm: bool | None = None
    finding: Finding | None = None
    blank: Class | None = None
    all_listed: bool = False
    exhausted: bool = False
    checks: dict[str, Any] | None = None
    reliance: PartShares | None = None
    outlines: Outlined | None = None
    stamp: str = ""
    labels: tuple[int, ...] | None = None
    lacks: bytes = b""
    scores: bytes = b""
    mark: Mark = UNMARKED

    def __post_init__(self) -> None:
        if self.firm is None:
            try:
                msgspec.structs.force_setattr(self, "firm", firm_by_old_checks(self.checks))
            except (LookupError, AttributeError) as error:
                raise ValueError("The checks are damaged.") from error
        msgspec.structs.force_setattr(self, "checks", None)
        msgspec.structs.force_setattr(self, "status", sys.intern(self.status))
        msgspec.structs.force_setattr(self, "sentence", sys.intern(self.sentence))

    @property
    def all_masks(self) -> tuple[str, ...]:
        return self.masks or ((self.mask,) if self.mask else ())

    @property
    def true_classes(self) -> tuple[Class, ...]:
        return self.findings or ((self.truth,) if self.truth else ())

    @property
    def content(self) -> str:
        """The start of the picture's SHA-256, which a line of version 1 lacks."""
        return self.stamp[:32] if self.stamp[32:33] == " " else ""

    @property
    def present(self) -> frozenset[int]:
        return frozenset(each.index for each in (self.true_classes if self.labels is None else self.findings))

    @property
    def absent(self) -> frozenset[int]:
        """For a multi-label model."""
        if not self.lacks:
            return frozenset(each.index for each in self.spurious)
        return _unpacked(self.lacks)

    @property
    def said(self) -> frozenset[int]:
        """The classes that the model gives. Without `labels`, those that the line gives away."""
        if self.labels is not None or self.predicted is None:
            return frozenset(self.labels or ())
        missed = {each.index for each in self.missed} if self.findings or not self.mistake else self.present
        return self.present - missed | {self.predicted.index, *(each.index for each in self.spurious)}

    @property
    def result(self) -> str:
        """Changes with the picture, the model's answer and its evidence."""
        classes = [each and each.index for each in (self.predicted, self.counterfactual)]
        place = zlib.decompress(self.appearance.place) if self.appearance and self.appearance.place else b""
        return hashlib.sha256(f"{self.content} {self.status} {classes} {self.area:.5f}".encode() + place).hexdigest()[
            :16
        ]

    @property
    def verdict(self) -> str | None:
        """The reviewer's, or `OUTDATED` if the result has changed since."""
        return self.mark.verdict and (self.mark.verdict if self.mark.result == self.result else OUTDATED)

    @property
    def found(self) -> bool:
        return self.status == "found"

    @property
    def searched(self) -> bool:
        return self.status not in ("skipped", "error")

    @property
    def grade(self) -> str | None:
        """What its search gave: one of `GRADES`, or "none"."""
        return GRADES[self.firm] if self.found else "none" if self.searched else None

    @property
    def is_evidence(self) -> bool:
        """Whether it has an answer that is not known to be weak."""
        return self.found and self.firm is not False

    @property
    def is_doubtful(self) -> bool:
        return bool(self.outlines and self.outlines.doubtful)

    @property
    def is_weighed(self) -> bool:
        """Whether its parts have shares."""
        return bool(self.reliance and not self.reliance.finding)

    def share_of(self, part: str) -> float:
        parts = self.reliance.parts if self.reliance else ()
        return sum(each.share or 0 for each in parts if part_key(each.name) == part_key(part))


def packed(indices: Collection[int]) -> bytes:
    return sum(1 << each for each in indices).to_bytes(max(indices, default=0) // 8 + 1, "little")


@lru_cache(maxsize=4096)
def _unpacked(bits: bytes) -> frozenset[int]:
    number = int.from_bytes(bits, "little")
    return frozenset(at for at in range(number.bit_length()) if number >> at & 1)


def _index(of: Class | None) -> float:
    return of.index if of else math.inf


def _worst_first(row: Row) -> tuple[float, ...]:
    return (0, -row.predicted.certainty) if row.mistake and row.predicted else (1, not row.is_evidence, not row.found)


ORDERS: dict[str, tuple[str, Callable[[Row], tuple[float, ...]]]] = {
    "mistakes": ("Worst mistakes first", _worst_first),
    "name": ("By name", lambda _: ()),
    "predicted": ("By the model's class", lambda row: (_index(row.predicted),)),
    "truth": ("By true class", lambda row: (_index(row.truth),)),
    "smallest": ("Smallest first", lambda row: (not row.found, row.area)),
    "largest": ("Largest first", lambda row: (not row.found, -row.area)),
    "status": ("By status", lambda row: (list(STATUSES).index(row.status), not row.is_evidence)),
}
AS_LISTED = "listed"
REVIEWS: dict[str, tuple[str, Callable[[Row], object]]] = {
    "open": ("Not yet reviewed", lambda row: row.verdict in (None, OUTDATED) and not row.mark.exclusion),
    **{key: (title, partial(lambda key, row: row.verdict == key, key)) for key, title in VERDICTS.items()},
    OUTDATED: ("Verdict out of date", lambda row: row.verdict == OUTDATED),
    "corrected": ("Class corrected", lambda row: row.mark.classes is not None),
    "excluded": ("Excluded", lambda row: row.mark.exclusion),
    "pinned": ("Pinned for the report", lambda row: row.mark.pinned),
}
SIZES = {"small": ("Under 10%", 0, 0.1), "medium": ("10% to 50%", 0.1, 0.5), "large": ("Over 50%", 0.5, math.inf)}


@dataclass(frozen=True)
class Selection:
    """Which rows to show, and in which order. None allows any; `size` is a key of `SIZES`, and `order` of `ORDERS`.

    `status` is a row's status or its grade, and `review` a key of `REVIEWS`.
    The order `AS_LISTED` is that of `files`.
    """

    predicted: int | None = None
    truth: int | None = None
    mistake: bool | None = None
    status: str | None = None
    size: str | None = None
    files: Collection[str] | None = None
    order: str = "mistakes"
    review: str | None = None

    def of(self, rows: Iterable[Row]) -> list[Row]:
        """Rows that tie keep their order."""
        places = {file: at for at, file in enumerate(self.files or ())}
        allowed = [row for row in rows if self._allows(row) and (self.files is None or row.file in places)]
        if self.order == AS_LISTED:
            return sorted(allowed, key=lambda row: places.get(row.file, 0))
        return sorted(allowed, key=ORDERS[self.order][1])

    def _allows(self, row: Row) -> bool:
        return (
            self.predicted in (None, _index(row.predicted))
            and (self.truth is None or any(self.truth == each.index for each in row.true_classes))
            and self.mistake in (None, row.mistake)
            and self.status in (None, row.status, row.grade)
            and (self.review is None or bool(REVIEWS[self.review][1](row)))
            and (self.size is None or (row.found and SIZES[self.size][1] <= row.area < SIZES[self.size][2]))
        )
