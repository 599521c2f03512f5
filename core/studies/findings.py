"""A study summed up, with its review: how often the model is right, and on what evidence."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import attrgetter
from pathlib import Path

from counterlens.core.arrays import Floats
from counterlens.core.models.classifier import Prediction
from counterlens.core.results.phrases import is_unrecognised
from counterlens.core.studies.appearance import coverage
from counterlens.core.studies.attributes import mean_shares
from counterlens.core.studies.journal import Journal
from counterlens.core.studies.marking import is_replaced, marked, placed
from counterlens.core.studies.marks import Signoff
from counterlens.core.studies.performance import Performance, validate
from counterlens.core.studies.plan import StudyManifest
from counterlens.core.studies.recurring import Group, recurring_evidence
from counterlens.core.studies.reliance import StudyReliance
from counterlens.core.studies.rows import GRADES, STATUSES, Class, Row
from counterlens.core.studies.splits import read_columns, split_rows
from counterlens.core.studies.store import BASELINE, REVIEW, Store
from counterlens.core.tasks import Progress, Task
from counterlens.core.validation.criteria import Assessment, basis_of
from counterlens.core.validation.figures import Confusion, Validation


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
    """`rows` bear the reviewer's marks and corrections, and `uncorrected` are the same without. All figures are of
    the `counted` rows, which are not excluded. `lapsed` marks changed figures until their pictures were replaced.

    `by_class` goes by the model's class, since that is what an EdC is evidence for. `shares` sum up attributes.
    Each picture has its own background, so there may be several `blanks`. The commonest comes first.
    `columns` can split the figures. `baseline` is the study of another model, and `written` says where `finish_study`
    put each of its files.
    """

    store: Store
    manifest: StudyManifest
    rows: list[Row]
    uncorrected: list[Row]
    counted: list[Row]
    overall: Figures
    by_class: dict[int, Figures]
    performance: Performance
    groups: list[Group]
    shares: list[list[str]]
    blanks: list[Blank]
    reliance: StudyReliance | None
    columns: Mapping[str, Mapping[str, str]]
    signoff: Signoff
    lapsed: int
    damaged_actions: int
    baseline: "Findings | None" = None
    written: Mapping[str, Path] = field(default_factory=dict)

    @property
    def is_finished(self) -> bool:
        return len(self.rows) >= self.manifest.pictures

    @property
    def confusion(self) -> Confusion:
        return self.performance.confusion

    @property
    def has_work_left(self) -> bool:
        """For its own model, or the one that it was asked to compare with."""
        is_own = self.manifest.plan.against and not self.signoff.compared_with
        return not self.is_finished or bool(is_own and not (self.baseline and self.baseline.is_finished))

    @cached_property
    def assessments(self) -> list[Assessment]:
        return [Assessment.of(each, self.performance.validation) for each in self.signoff.criteria]

    @cached_property
    def split(self) -> dict[str, Validation]:
        """By the values of the chosen column."""
        cells = self.columns.get(self.signoff.split)
        groups = split_rows(self.counted, cells) if cells else {}
        return {value: validate(rows, self.manifest) for value, rows in groups.items()}

    @property
    def is_decision_outdated(self) -> bool:
        signoff = self.signoff
        return bool(signoff.decision) and signoff.basis != basis_of(self.performance.validation, signoff.criteria)


def read_findings(out: str | Path) -> Task[Findings]:
    """All that the study in `out` has found so far, with its review. It may still be running. Raises `InputError`."""
    findings = yield from _read(Store(Path(out)))
    other = Store(findings.store.folder / (findings.signoff.compared_with or BASELINE))
    return replace(findings, baseline=(yield from _read(other))) if other.exists else findings


def _read(store: Store) -> Task[Findings]:
    yield Progress("Reading the results")
    manifest, journal = store.manifest(), Journal(store.folder / REVIEW)
    read = sorted((row for row in store.read(Row) if _is_consistent(row, manifest)), key=lambda row: row.file)
    names = placed(read, journal.marks)
    marks = [journal.marks.get(names.get(row.file, "")) for row in read]
    rows = [marked(row, mark, manifest) for row, mark in zip(read, marks, strict=True)]
    counted, classes = [row for row in rows if not row.mark.exclusion], defaultdict(list)
    for row in counted:
        if row.predicted:
            classes[row.predicted.index].append(row)
    yield Progress("Grouping the evidence")
    return Findings(
        store,
        manifest,
        rows,
        read,
        counted,
        overall=Figures.of(counted),
        by_class={index: Figures.of(classes[index]) for index in sorted(classes)},
        performance=Performance.of(counted, manifest),
        groups=recurring_evidence(counted, lambda row: _likely_class(row.predicted, manifest) is not None),
        shares=mean_shares(counted),
        blanks=_blanks(counted, manifest),
        reliance=StudyReliance.of(counted),
        columns=read_columns(store, manifest, read),
        signoff=journal.signoff,
        lapsed=sum(bool(m and m.changes_figures and is_replaced(row, m)) for row, m in zip(read, marks, strict=True)),
        damaged_actions=journal.damaged,
    )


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
    classes += row.labels or ()
    limited = len(manifest.model.profile.rule.limits(len(manifest.classes))) if row.scores else 0
    has_region = bool(row.appearance and row.appearance.region)
    return (
        row.status in STATUSES.keys() - GRADES.values()
        and row.found == has_region
        and len(row.scores) == 8 * limited
        and all(0 <= index < len(manifest.classes) for index in classes)
    )
