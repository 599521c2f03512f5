"""A study summed up: by class, as a confusion matrix, and as recurring evidence."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path

from counterlens.core.arrays import Floats
from counterlens.core.models.classifier import Prediction
from counterlens.core.results.phrases import is_unrecognised
from counterlens.core.studies.appearance import coverage
from counterlens.core.studies.attributes import mean_shares
from counterlens.core.studies.plan import StudyManifest
from counterlens.core.studies.recurring import Group, recurring_evidence
from counterlens.core.studies.reliance import StudyReliance
from counterlens.core.studies.rows import GRADES, STATUSES, Class, Row
from counterlens.core.studies.store import Store
from counterlens.core.tasks import Progress, Task

MOST_CONFUSED = 10


@dataclass(frozen=True, eq=False)
class Figures:
    """`area` is the median of the EdCs, `seconds` that of all searches, and `coverage` where the EdCs lie.

    `grades` counts the searches by `Row.grade`. `coverage` leaves weak answers out.
    """

    pictures: int
    judged: int
    mistakes: int
    searched: int
    found: int
    grades: Counter[str | None]
    area: float | None
    seconds: float | None
    coverage: Floats

    @classmethod
    def of(cls, rows: Sequence[Row]) -> "Figures":
        searched, found = [row for row in rows if row.searched], [row for row in rows if row.found]
        return cls(
            pictures=len(rows),
            judged=sum(row.mistake is not None for row in rows),
            mistakes=sum(bool(row.mistake) for row in rows),
            searched=len(searched),
            found=len(found),
            grades=Counter(row.grade for row in searched),
            area=statistics.median(row.area for row in found) if found else None,
            seconds=statistics.median(row.seconds for row in searched) if searched else None,
            coverage=coverage([row.appearance for row in found if row.is_evidence and row.appearance]),
        )

    @property
    def has_evidence(self) -> bool:
        return self.found > self.grades["weak"]


@dataclass(frozen=True)
class Confusion:
    """`counts` are by true and predicted class. `classes` are those to show: all, or those most often confused."""

    counts: Counter[tuple[int, int]]
    classes: tuple[int, ...]
    is_complete: bool

    @classmethod
    def of(cls, rows: Sequence[Row]) -> "Confusion":
        counts = Counter((row.truth.index, row.predicted.index) for row in rows if row.truth and row.predicted)
        pairs = sorted(counts, key=lambda pair: (pair[0] == pair[1], -counts[pair], pair))
        classes = list(dict.fromkeys(index for pair in pairs for index in pair))
        return cls(counts, tuple(sorted(classes[:MOST_CONFUSED])), len(classes) <= MOST_CONFUSED)

    def strength(self, truth: int, predicted: int) -> float:
        """From 0 to 1, to shade a cell. Mistakes have a scale of their own, or the right answers would drown them."""
        alike = [count for pair, count in self.counts.items() if (pair[0] == pair[1]) == (truth == predicted)]
        return (self.counts[truth, predicted] / max(alike, default=1)) ** 0.5


@dataclass(frozen=True)
class Blank:
    """The class that the empty fields of so many searched `pictures` get, with its range of scores.

    `index` is None where no class is likely. It is the finding for `unexplained` pictures, and `answers` end in it.
    """

    index: int | None
    pictures: int
    low: Prediction
    high: Prediction
    unexplained: int
    answers: int


@dataclass(frozen=True, eq=False)
class Findings:
    """`by_class` goes by the model's class, since that is what an EdC is evidence for. `shares` sum up attributes.

    Each picture has its own background, so there may be several `blanks`. The commonest comes first.
    `written` says where `finish_study` put each of its files.
    """

    store: Store
    manifest: StudyManifest
    rows: list[Row]
    overall: Figures
    by_class: dict[int, Figures]
    confusion: Confusion
    groups: list[Group]
    shares: list[list[str]]
    blanks: list[Blank]
    reliance: StudyReliance | None = None
    written: Mapping[str, Path] = field(default_factory=dict)

    @property
    def is_finished(self) -> bool:
        return len(self.rows) >= self.manifest.pictures


def read_findings(out: str | Path) -> Task[Findings]:
    """All that the study in `out` has found so far. It may still be running. Raises `InputError`."""
    yield Progress("Reading the results")
    store = Store(Path(out))
    manifest = store.manifest()
    rows = sorted((row for row in store.read(Row) if _is_consistent(row, manifest)), key=lambda row: row.file)
    classes = defaultdict(list)
    for row in rows:
        if row.predicted:
            classes[row.predicted.index].append(row)
    by_class = {index: Figures.of(classes[index]) for index in sorted(classes)}
    yield Progress("Grouping the evidence")
    groups = recurring_evidence([row for row in rows if _likely_class(row.predicted, manifest) is not None])
    figures = Figures.of(rows), by_class, Confusion.of(rows)
    shares, blanks = mean_shares(rows), _blanks(rows, manifest)
    return Findings(store, manifest, rows, *figures, groups, shares, blanks, StudyReliance.of(rows))


def _likely_class(said: Class | None, manifest: StudyManifest) -> int | None:
    """Nothing is named after a class that is on top only because no class is likely."""
    is_likely = said and not is_unrecognised(said.named(manifest.classes), manifest.model.profile.rule)
    return said.index if said and is_likely else None


def _blanks(rows: Sequence[Row], manifest: StudyManifest) -> list[Blank]:
    said, unexplained = defaultdict(list), Counter[int | None]()
    for row in rows:
        if row.blank:
            said[index := _likely_class(row.blank, manifest)].append(row.blank.named(manifest.classes))
            unexplained[index] += row.finding == "blank"
    answers = Counter(_likely_class(row.counterfactual, manifest) for row in rows if row.found)
    score = attrgetter("probability")
    return [
        Blank(index, len(each), min(each, key=score), max(each, key=score), unexplained[index], answers[index])
        for index, each in sorted(said.items(), key=lambda item: -len(item[1]))
    ]


def _is_consistent(row: Row, manifest: StudyManifest) -> bool:
    classes = [each.index for each in (row.truth, row.predicted, row.counterfactual, row.blank) if each]
    classes += [each.index for each in (*row.findings, *row.missed, *row.spurious)]
    has_region = bool(row.appearance and row.appearance.region)
    return (
        row.status in STATUSES.keys() - GRADES.values()
        and row.found == has_region
        and all(0 <= index < len(manifest.classes) for index in classes)
    )
