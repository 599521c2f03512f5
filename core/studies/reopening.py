"""One picture of a study, as the editor opens it."""

from dataclasses import replace

from counterlens.core.project.storage import OpenedProject, Project, StoredModel, attach_model
from counterlens.core.project.subject import Subject
from counterlens.core.studies.inventory import Item, usable_parts
from counterlens.core.studies.jobs import read_inputs, segments_for
from counterlens.core.studies.judging import is_said
from counterlens.core.studies.plan import TRUE_CLASS, StudyManifest
from counterlens.core.studies.rows import Row
from counterlens.core.tasks import Progress, Task


def reopen(manifest: StudyManifest, row: Row) -> Task[OpenedProject]:
    """With the study's model, segments and settings, so that a search gives the study's answer again."""
    plan, item = manifest.plan, Item(row.file, row.all_masks)
    stored = StoredModel(manifest.model_choice, manifest.model)
    subject = yield from attach_model(Subject(segmentation=plan.segmentation), stored, plan.model.source)
    yield Progress("Opening")
    path, mask_paths = item.paths(plan)
    picture, region, mask = read_inputs(plan, path, mask_paths)
    subject = replace(
        subject, picture=picture.mapped(manifest.model.profile.deep), region=region, file=path
    ).classified()
    view = subject.view
    assert subject.classifier and view
    view.picture.pyramid  # noqa: B018 (made here, and not at the first redraw)
    segments, _ = segments_for(plan, usable_parts(plan), picture, view, region, mask, outside=True)
    settings = plan.search
    if row.status == "skipped":
        settings = replace(settings, target=None)
    elif settings.target == TRUE_CLASS:
        is_wanting = row.truth and not is_said(subject.classifier, view.logits, row.truth.index)
        settings = replace(settings, target=row.truth.index if row.truth and is_wanting else None)
    elif isinstance(settings.target, str):
        settings = replace(settings, target=subject.classifier.find_class(settings.target, view.logits))
    project = Project(view.picture, segments, plan.segmentation, settings, region, stored)
    return OpenedProject(project, subject, None)
