"""The pictures and the models of a probe."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from counterlens.core.errors import InputError
from counterlens.core.models.catalog import BUILT_IN, load_model
from counterlens.core.models.classifier import Classifier
from counterlens.core.segments.named import by_part
from counterlens.core.studies.findings import Findings
from counterlens.core.studies.inventory import Item, take_inventory
from counterlens.core.studies.plan import StudyManifest, StudyPlan
from counterlens.core.tables.class_matching import match_classes
from counterlens.core.tasks import Progress, Task


@dataclass(frozen=True)
class Subjects:
    """`contents` has the stamp that a study took of each picture. `classes` are each model's, by the first's names."""

    plan: StudyPlan
    classifiers: list[Classifier]
    classes: list[list[str]]
    items: list[Item]
    contents: Mapping[str, str]


def subjects_of(source: Findings | StudyPlan, left_out: Path | None = None) -> Task[Subjects]:
    """`left_out` is a stamp's file, which may lie among the pictures. Raises `InputError`."""
    if isinstance(source, StudyPlan):
        classifier = yield from load_model(source.model)
        plan = source.settled(classifier)
        items = (yield from take_inventory(plan, classifier)).items
        if not (items := [each for each in items if plan.folder / each.file != left_out]):
            raise InputError(f"There are no pictures in {plan.folder} but the stamp.")
        return Subjects(plan, [classifier], [list(classifier.labels.names)], items, {})
    if not source.counted:
        raise InputError("The study has no pictures to probe yet.")
    classifiers = []
    for each in filter(None, (source, source.baseline)):
        classifiers.append((yield from _model_of(each.manifest)))
    classes = [list(each.labels.names) for each in classifiers]
    if source.baseline:
        own, other = source.manifest, source.baseline.manifest
        for ours, theirs in match_classes(
            own.model.labels, other.model.labels, own.plan.meanings, other.plan.meanings
        ).items():
            classes[1][theirs] = classes[0][ours]
    items = [Item(row.file, row.all_masks) for row in source.counted]
    return Subjects(
        source.manifest.plan, classifiers, classes, items, {row.file: row.content for row in source.counted}
    )


def part_names(findings: Findings) -> list[str]:
    """The named parts that the study has met."""
    names = {name for row in findings.counted if row.outlines for name in row.outlines.colours}
    return list(by_part(dict(enumerate(sorted(names)))))


def _model_of(manifest: StudyManifest) -> Task[Classifier]:
    yield Progress("Loading the model")
    built_in = BUILT_IN.get(source := manifest.plan.model.source)
    if built_in and built_in.needs_download:
        yield from load_model(source)
    return Classifier.from_record(built_in.path if built_in else Path(source), manifest.model)
