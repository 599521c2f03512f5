"""The work on one picture. Local threads and a cluster's workers run the same."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from counterlens.core.arrays import Pixels
from counterlens.core.attributes.explainer import check_question, explain_attributes, open_attributes
from counterlens.core.attributes.proposals import ClassifiedPack
from counterlens.core.attributes.result import AttributeResult
from counterlens.core.errors import InputError, first_line
from counterlens.core.images.formats import read_part
from counterlens.core.images.geometry import Box
from counterlens.core.images.picture import Picture
from counterlens.core.models.classifier import Classifier
from counterlens.core.project.storage import PROJECT_SUFFIX, read_project, read_segments, segments_of
from counterlens.core.results.goals import goal_for
from counterlens.core.results.result import score_data
from counterlens.core.search.explainer import Explainer
from counterlens.core.search.explanation import Explanation
from counterlens.core.search.result import SegmentResult
from counterlens.core.search.settings import SearchSettings
from counterlens.core.segments.automatic import segment
from counterlens.core.segments.masks import MaskFile
from counterlens.core.segments.scene import Scene, with_own_segments
from counterlens.core.studies import appearance, thumbnails
from counterlens.core.studies.inventory import Item
from counterlens.core.studies.plan import TRUE_CLASS, StudyPlan
from counterlens.core.tasks import Cancelled, Task


@dataclass(frozen=True)
class Job:
    item: Item
    stamp: str


@dataclass(frozen=True)
class JobResult:
    """`facts` become a line of results.jsonl, and `strip` its picture."""

    job: Job
    facts: dict[str, Any]
    strip: bytes = b""

    @classmethod
    def failure(cls, job: Job, reason: str, *folders: Path) -> "JobResult":
        """Results name no folder of the machine that made them."""
        for folder in folders:
            reason = reason.replace(f"{folder}{os.sep}", "")
        return cls(job, {"status": "error", "error": reason})


def settings_for(item: Item, settings: SearchSettings) -> SearchSettings:
    return replace(settings, target=item.truth) if settings.target == TRUE_CLASS else settings


def read_inputs(plan: StudyPlan, path: Path, mask: Path | None) -> tuple[Picture, Box | None, MaskFile | None]:
    """The picture, the part of it for the model if that is chosen, and its drawn segments."""
    picture, crop = read_part(path, 0, plan.region)
    if mask and mask.suffix.lower() == PROJECT_SUFFIX:
        saved = read_project(mask)
        return picture, crop or saved.region, segments_of(saved, mask.name, picture)
    return picture, crop, read_segments(mask, picture, plan.offset) if mask else None


@dataclass(frozen=True)
class JobRunner:
    """A plan with its loaded model and pack. Any number of threads may use one."""

    plan: StudyPlan
    classifier: Classifier
    classified: ClassifiedPack | None

    @classmethod
    def of(cls, plan: StudyPlan, classifier: Classifier) -> Task["JobRunner"]:
        """Raises `InputError` for an attribute table that no picture could get."""
        if not (question := plan.attributes):
            return cls(plan, classifier, None)
        classified = yield from open_attributes(classifier, question.attributes)
        check_question(classifier, classified, question)
        if classified:
            classified.pack.networks.require_encoder()
            if not question.changes:
                yield from classified.classes()  # Or every thread would do this at once, for its first proposal.
        return cls(plan, classifier, classified)

    def work_on(self, job: Job, path: Path, mask: Path | None) -> Task[JobResult]:
        """Whatever goes wrong with a picture is its outcome, and never ends the study."""
        folders = [each.parent for each in (path, mask) if each]
        try:
            return (yield from self._work_on(job, *read_inputs(self.plan, path, mask)))
        except Cancelled:
            raise
        except InputError as error:
            return JobResult.failure(job, str(error), *folders)
        except Exception as error:
            return JobResult.failure(job, f"Something unexpected went wrong: {first_line(error)}.", *folders)

    def _work_on(self, job: Job, picture: Picture, crop: Box | None, mask: MaskFile | None) -> Task[JobResult]:
        plan, classifier, truth = self.plan, self.classifier, job.item.truth
        view = classifier.look_at(picture, crop)
        logits = view.logits

        def is_said(target: str | int) -> bool:
            return bool(goal_for(classifier.rule, logits, classifier.find_class(target, logits)).met(logits[None])[0])

        facts: dict[str, Any] = {"mistake": None if truth is None else not is_said(truth)}
        settings = settings_for(job.item, plan.search)
        explanation = None
        if plan.search.target == TRUE_CLASS and truth is None:
            facts |= {"status": "skipped", "sentence": "Not searched: its true class is not known."}
        elif settings.target is not None and is_said(settings.target):
            label = classifier.labels.names[classifier.find_class(settings.target, logits)]
            facts |= {"status": "skipped", "sentence": f"Not searched: the model already says {label}."}
        else:
            segments = with_own_segments(segment(view, plan.segmentation, outside=False), mask, plan.locked)
            explainer = Explainer(classifier, Scene.of(view, segments), logits)
            explanation = yield from explainer.search(settings)
            is_wanted = plan.contributions and explanation.found
            shares = (yield from explainer.contributions(explanation)) if is_wanted else None
            facts |= SegmentResult(explanation, shares).summary()
            facts |= yield from self._attributes(view.picture, crop, settings.target)
        facts["predicted"] = score_data(classifier.prediction(logits))
        looks, strip = _pictures(view.pixels, explanation)
        return JobResult(job, facts | {"appearance": looks}, strip)

    def _attributes(self, picture: Picture, crop: Box | None, target: str | int | None) -> Task[dict[str, Any]]:
        if not (settings := self.plan.attributes):
            return {}
        if not settings.changes and settings.towards is None:
            settings = replace(settings, towards=target)
        picture = replace(picture, name="the picture")  # A refusal ends up in notes, which name no file.
        try:
            table = yield from explain_attributes(self.classifier, picture, settings, census=self.classified, crop=crop)
        except InputError as error:  # The search's result still stands.
            return {"attribute_error": str(error)}
        return {
            "attributes": {key: value for key, value in AttributeResult(table).summary().items() if key != "picture"}
        }


def _pictures(pixels: Pixels, explanation: Explanation | None) -> tuple[appearance.Appearance, bytes]:
    """A search that found nothing shows no region, lest its closest picture be taken for evidence."""
    original = replaced = thumbnails.reduced(pixels)
    region = None
    if explanation and explanation.found:
        region = thumbnails.reduced(explanation.scene.mask(explanation.segments) * np.uint8(255)) > 64
        replaced = thumbnails.reduced(explanation.pictures[-1])
    return appearance.describe(original, region), thumbnails.strip(original, region, replaced)
