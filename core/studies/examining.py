"""The work on one picture. Local threads and a cluster's workers run the same."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from counterlens.core.arrays import Pixels
from counterlens.core.attributes.explainer import check_question, explain_attributes, open_attributes
from counterlens.core.attributes.export import attribute_summary
from counterlens.core.attributes.proposals import Census
from counterlens.core.documents import project
from counterlens.core.documents.export import score_data, summary
from counterlens.core.errors import InputError, first_line
from counterlens.core.images.formats import read_part
from counterlens.core.images.geometry import Box
from counterlens.core.images.picture import Picture
from counterlens.core.models.classifier import Classifier
from counterlens.core.search.explainer import Explainer
from counterlens.core.search.explanation import Explanation
from counterlens.core.search.goals import goal_for
from counterlens.core.search.settings import SearchSettings
from counterlens.core.segments.masks import MaskFile
from counterlens.core.segments.scene import checked_crop, make_scene
from counterlens.core.studies import appearance, thumbnails
from counterlens.core.studies.inventory import Item
from counterlens.core.studies.plan import TRUE_CLASS, StudyPlan
from counterlens.core.tasks import Cancelled, Task

TRIAL_CALLS = 250


@dataclass(frozen=True)
class Job:
    """A trial only asks whether `replacement` leads to an EdC quickly."""

    item: Item
    stamp: str
    replacement: str
    is_trial: bool = False


@dataclass(frozen=True)
class Outcome:
    """`facts` become a line of results.jsonl, and `strip` its picture."""

    job: Job
    facts: dict[str, Any]
    strip: bytes = b""

    @classmethod
    def failure(cls, job: Job, reason: str, *folders: Path) -> "Outcome":
        """Results name no folder of the machine that made them."""
        for folder in folders:
            reason = reason.replace(f"{folder}{os.sep}", "")
        return cls(job, {"status": "error", "error": reason})


def settings_for(item: Item, settings: SearchSettings) -> SearchSettings:
    return replace(settings, target=item.truth) if settings.target == TRUE_CLASS else settings


def read_inputs(plan: StudyPlan, path: Path, mask: Path | None) -> tuple[Picture, Box | None, MaskFile | None]:
    """The picture, the part of it for the model if that is chosen, and its drawn segments."""
    picture, crop = read_part(path, 0, plan.region)
    if mask and mask.suffix.lower() == project.SUFFIX:
        saved = project.read_project(mask)
        return picture, crop or saved.region, project.segments_of(saved, mask.name, picture)
    return picture, crop, project.read_segments(mask, picture, plan.offset) if mask else None


@dataclass(frozen=True)
class Examiner:
    """A plan with its loaded model and pack. Any number of threads may use one."""

    plan: StudyPlan
    classifier: Classifier
    census: Census | None

    @classmethod
    def of(cls, plan: StudyPlan, classifier: Classifier) -> Task["Examiner"]:
        """Raises `InputError` for an attribute table that no picture could get."""
        if not (question := plan.attributes):
            return cls(plan, classifier, None)
        census = yield from open_attributes(classifier, question.attributes)
        check_question(classifier, census, question)
        if census:
            census.pack.networks.require_encoder()
            if not question.changes:
                yield from census.classes()  # Or every thread would do this at once, for its first proposal.
        return cls(plan, classifier, census)

    def examine(self, job: Job, path: Path, mask: Path | None) -> Task[Outcome]:
        """Whatever goes wrong with a picture is its outcome, and never ends the study."""
        folders = [each.parent for each in (path, mask) if each]
        try:
            return (yield from self._examine(job, *read_inputs(self.plan, path, mask)))
        except Cancelled:
            raise
        except InputError as error:
            return Outcome.failure(job, str(error), *folders)
        except Exception as error:
            return Outcome.failure(job, f"Something unexpected went wrong: {first_line(error)}.", *folders)

    def _examine(self, job: Job, picture: Picture, crop: Box | None, mask: MaskFile | None) -> Task[Outcome]:
        plan, classifier, truth = self.plan, self.classifier, job.item.truth
        picture = classifier.profile.adapt(picture)
        pixels = classifier.profile.model_input(picture, crop and checked_crop(picture, crop))
        logits = classifier(pixels[None])[0]

        def is_said(target: str | int) -> bool:
            return bool(goal_for(classifier.rule, logits, classifier.find_class(target, logits)).met(logits[None])[0])

        facts: dict[str, Any] = {"mistake": None if truth is None else not is_said(truth)}
        settings = replace(settings_for(job.item, plan.search), replacement=job.replacement)
        explanation = None
        if plan.search.target == TRUE_CLASS and truth is None:
            facts |= {"status": "skipped", "sentence": "Not searched: its true class is not known."}
        elif settings.target is not None and is_said(settings.target):
            label = classifier.labels.names[classifier.find_class(settings.target, logits)]
            facts |= {"status": "skipped", "sentence": f"Not searched: the model already says {label}."}
        else:
            scene = make_scene(picture, classifier.profile, plan.segmentation, mask=mask, locked=plan.locked, crop=crop)
            explainer = Explainer(classifier, scene, logits)
            if job.is_trial:
                quick = replace(
                    settings, search=None, check_subsets=False, max_calls=min(settings.max_calls, TRIAL_CALLS)
                )
                return Outcome(job, {"status": (yield from explainer.search(quick)).status})
            explanation = yield from explainer.search(settings)
            is_wanted = plan.contributions and explanation.found
            facts |= summary(explanation, (yield from explainer.contributions(explanation)) if is_wanted else None)
            facts |= yield from self._attributes(picture, crop, settings.target)
        facts["predicted"] = score_data(classifier.prediction(logits))
        looks, strip = _pictures(pixels, explanation)
        return Outcome(job, facts | {"appearance": looks}, strip)

    def _attributes(self, picture: Picture, crop: Box | None, target: str | int | None) -> Task[dict[str, Any]]:
        if not (settings := self.plan.attributes):
            return {}
        if not settings.changes and settings.towards is None:
            settings = replace(settings, towards=target)
        picture = replace(picture, name="the picture")  # A refusal ends up in notes, which name no file.
        try:
            table = yield from explain_attributes(self.classifier, picture, settings, census=self.census, crop=crop)
        except InputError as error:  # The search's result still stands.
            return {"attribute_error": str(error)}
        return {"attributes": {key: value for key, value in attribute_summary(table).items() if key != "picture"}}


def _pictures(pixels: Pixels, explanation: Explanation | None) -> tuple[appearance.Appearance, bytes]:
    """A search that found nothing shows no region, lest its closest picture be taken for evidence."""
    original = replaced = thumbnails.reduced(pixels)
    region = None
    if explanation and explanation.found:
        region = thumbnails.reduced(explanation.scene.mask(explanation.segments) * np.uint8(255)) > 64
        replaced = thumbnails.reduced(explanation.pictures[-1])
    return appearance.describe(original, region), thumbnails.strip(original, region, replaced)
