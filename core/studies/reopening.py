"""One picture of a study, as the editor opens it."""

from dataclasses import replace

from counterlens.core.documents.project import OpenedProject, Project, StoredModel, attach_model
from counterlens.core.documents.subject import Sight, Subject
from counterlens.core.segments.automatic import segment
from counterlens.core.segments.scene import with_own_segments
from counterlens.core.studies.examining import read_inputs, settings_for
from counterlens.core.studies.inventory import Item
from counterlens.core.studies.plan import Manifest
from counterlens.core.studies.rows import Row
from counterlens.core.tasks import Progress, Task


def reopen(manifest: Manifest, row: Row) -> Task[OpenedProject]:
    """With the study's model, segments and settings, so that a search gives the study's answer again."""
    plan, item = manifest.plan, Item(row.file, row.mask, row.truth.index if row.truth else None)
    stored = StoredModel(manifest.model_choice, manifest.model)
    subject = yield from attach_model(Subject(segmentation=plan.segmentation), stored, plan.model.source)
    assert subject.classifier
    yield Progress("Opening")
    path, mask_path = item.paths(plan)
    picture, region, mask = read_inputs(plan, path, mask_path)
    picture = manifest.model.profile.adapt(picture)
    picture.pyramid  # noqa: B018 (made here, and not at the first redraw)
    sight = Sight.of(picture, subject.classifier, region)
    assert sight
    segments = with_own_segments(
        segment(picture, sight.crop, manifest.model.profile.size, plan.segmentation), mask, plan.locked
    )
    settings = settings_for(item, manifest.settings)
    if row.status == "skipped":
        settings = replace(settings, target=None)
    elif isinstance(settings.target, str):
        settings = replace(settings, target=subject.classifier.find_class(settings.target, sight.logits))
    project = Project(picture, segments, plan.segmentation, settings, region, stored)
    return OpenedProject(project, replace(subject, picture=picture, region=region, sight=sight, file=path), None)
