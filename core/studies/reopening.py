"""One picture of a study, as the editor opens it."""

from dataclasses import replace

from counterlens.core.models.classifier import Classifier
from counterlens.core.project.keeping import OUTLINED, kept_work, state_of
from counterlens.core.project.storage import OpenedProject, Project, StoredModel, attach_model
from counterlens.core.project.subject import Subject
from counterlens.core.studies.inventory import Item, usable_parts
from counterlens.core.studies.jobs import read_inputs, segments_for
from counterlens.core.studies.judging import is_said
from counterlens.core.studies.plan import TRUE_CLASS, StudyManifest
from counterlens.core.studies.rows import Row
from counterlens.core.tasks import Progress, Task


def reopen(manifest: StudyManifest, row: Row, loaded: Classifier | None = None) -> Task[OpenedProject]:
    """With the study's model, segments and settings, so that a search gives the study's answer again.

    Outlines that were drawn on it since take the place of the study's. A `loaded` model is used if it is the same.
    """
    plan = manifest.plan
    item = Item(row.file, row.all_masks).with_kept_outlines(plan.folder)
    stored = StoredModel(manifest.model_choice, manifest.model)
    subject = yield from attach_model(
        Subject(classifier=loaded, segmentation=plan.segmentation), stored, plan.model.source
    )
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
    work, is_outlined = kept_work(picture, path) or (None, False)
    if work and is_outlined and OUTLINED in state_of(picture):  # As they were drawn, and not as a mask of all segments.
        segments = work.segments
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
