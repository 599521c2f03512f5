"""The pictures and the models of a probe."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from counterlens.core.errors import InputError
from counterlens.core.files import sha256_of
from counterlens.core.models.catalog import load_model
from counterlens.core.models.classifier import Classifier
from counterlens.core.segments.named import by_part
from counterlens.core.studies.findings import Findings
from counterlens.core.studies.inventory import Item, take_inventory
from counterlens.core.studies.plan import StudyManifest, StudyPlan
from counterlens.core.tasks import Task


@dataclass(frozen=True)
class Subjects:
    """`contents` has the stamp that a study took of each picture."""

    plan: StudyPlan
    classifiers: list[Classifier]
    items: list[Item]
    contents: Mapping[str, str]

    def check_unchanged(self, item: Item, path: Path) -> None:
        if (content := self.contents.get(item.file)) and not sha256_of(path).startswith(content):
            raise InputError(f"{path.name} has changed since it was studied; resume the study.")


def subjects_of(source: Findings | StudyPlan, left_out: Path | None = None) -> Task[Subjects]:
    """`left_out` is a stamp's file, which may lie among the pictures. Raises `InputError`."""
    if isinstance(source, StudyPlan):
        classifier = yield from load_model(source.model)
        plan = source.settled(classifier)
        items = (yield from take_inventory(plan, classifier)).items
        if not (items := [each for each in items if plan.folder / each.file != left_out]):
            raise InputError(f"There are no pictures in {plan.folder} but the stamp.")
        return Subjects(plan, [classifier], items, {})
    if not source.counted:
        raise InputError("The study has no pictures to probe yet.")
    classifiers = []
    for each in filter(None, (source, source.baseline)):
        classifiers.append((yield from _model_of(each.manifest)))
    items = [Item(row.file, row.all_masks) for row in source.counted]
    return Subjects(source.manifest.plan, classifiers, items, {row.file: row.content for row in source.counted})


def part_names(findings: Findings) -> list[str]:
    """The named parts that the study has met."""
    names = {name for row in findings.counted if row.outlines for name in row.outlines.colours}
    return list(by_part(dict(enumerate(sorted(names)))))


def _model_of(manifest: StudyManifest) -> Task[Classifier]:
    classifier = yield from load_model(manifest.model_choice)
    if classifier.record.sha256 != manifest.model.sha256:
        raise InputError(f"{manifest.plan.model.source} is not the model that the study was made with.")
    return classifier
