"""The work on one picture. Local threads and a cluster's workers run the same."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from counterlens.core.arrays import Floats, Pixels
from counterlens.core.attributes.borrowing.examples import Examples
from counterlens.core.attributes.explainer import AttributeExplainer, Source, check_question
from counterlens.core.attributes.proposals import ClassifiedPack
from counterlens.core.attributes.result import AttributeResult
from counterlens.core.attributes.settings import BORROWED
from counterlens.core.errors import InputError, first_line
from counterlens.core.images.formats import read_part
from counterlens.core.images.geometry import Box
from counterlens.core.images.picture import Picture
from counterlens.core.models.classifier import Classifier
from counterlens.core.models.profile import ModelView
from counterlens.core.parts.part import COLOUR
from counterlens.core.parts.taught import Proposal, TaughtParts
from counterlens.core.project.keeping import KEPT_SUFFIX, is_for, read_kept
from counterlens.core.project.storage import PROJECT_SUFFIX, read_project, read_segments, segments_of
from counterlens.core.results.result import score_data
from counterlens.core.search import reliance_wording
from counterlens.core.search.explainer import Explainer
from counterlens.core.search.explanation import Explanation
from counterlens.core.search.reliance import parts_of
from counterlens.core.search.result import SegmentResult
from counterlens.core.search.taught_scenes import Outlines
from counterlens.core.segments.automatic import segment
from counterlens.core.segments.masks import MaskFile
from counterlens.core.segments.masks.mask_file import combined
from counterlens.core.segments.named import part_colour
from counterlens.core.segments.scene import Scene, with_own_segments
from counterlens.core.segments.segment_map import SegmentMap
from counterlens.core.studies import appearance, thumbnails
from counterlens.core.studies.inventory import Item, usable_parts
from counterlens.core.studies.judging import Judgement, is_said, judge
from counterlens.core.studies.plan import TRUE_CLASS, StudyPlan
from counterlens.core.studies.rows import packed
from counterlens.core.studies.sources import examples_of, open_attributes
from counterlens.core.tables.truth import TrueClasses
from counterlens.core.tasks import Cancelled, Task


@dataclass(frozen=True)
class Job:
    item: Item
    stamp: str


@dataclass(frozen=True)
class JobResult:
    """`facts` become a line of results.jsonl, and `strip`, `outlines` and `evidence` its pictures."""

    job: Job
    facts: dict[str, Any]
    strip: bytes = b""
    outlines: bytes = b""
    evidence: bytes = b""

    @classmethod
    def failure(cls, job: Job, reason: str, *folders: Path) -> "JobResult":
        """Results name no folder of the machine that made them."""
        for folder in folders:
            reason = reason.replace(f"{folder}{os.sep}", "")
        return cls(job, {"status": "error", "error": reason})


def may_hold_a_region(mask: Path) -> bool:
    return mask.suffix.lower() in (PROJECT_SUFFIX, KEPT_SUFFIX)


def read_inputs(plan: StudyPlan, path: Path, masks: Sequence[Path]) -> tuple[Picture, Box | None, MaskFile | None]:
    """The picture, the part of it for the model if that is chosen, and its drawn segments."""
    picture, crop = read_part(path, 0, plan.region)
    masks = [each for each in masks if each.suffix != KEPT_SUFFIX or is_for(each, picture)]
    if masks and may_hold_a_region(masks[0]):
        saved = read_kept(masks[0], picture) if masks[0].suffix == KEPT_SUFFIX else read_project(masks[0])
        return picture, crop or saved.region, segments_of(saved, masks[0].name, picture)
    return picture, crop, combined([read_segments(each, picture, plan.offset) for each in masks]) if masks else None


def segments_for(
    plan: StudyPlan,
    parts: TaughtParts | None,
    picture: Picture,
    view: ModelView,
    crop: Box | None,
    mask: MaskFile | None,
    *,
    is_searched: bool = True,
    outside: bool = False,
) -> tuple[SegmentMap, bool]:
    """One picture's segments, and whether their outlines are doubtful. `outside` is that of `segment`."""
    locked = plan.locked if is_searched else ()
    if not parts:
        return with_own_segments(segment(view, plan.segmentation, outside=outside), mask, locked), False
    outlines = Outlines.of(parts, picture, crop, mask)
    return outlines.segments(view, plan.segmentation, locked, whole=plan.whole_parts), outlines.is_doubtful


@dataclass(frozen=True)
class JobRunner:
    """A plan with its loaded model, pack and taught parts. Any number of threads may use one."""

    plan: StudyPlan
    classifier: Classifier
    classified: Source
    parts: TaughtParts | None = None

    @classmethod
    def of(cls, plan: StudyPlan, classifier: Classifier, examples: Examples | None = None) -> Task["JobRunner"]:
        """Raises `InputError` for an attribute table that no picture could get, and for unusable parts.

        A study borrows from its own pictures, unless it names others. `examples` are those, if already open.
        """
        parts = usable_parts(plan)
        if not (question := plan.attributes):
            return cls(plan, classifier, None, parts)
        question = replace(question, parts=question.parts or (str(plan.parts) if plan.parts else None))
        if question.attributes == BORROWED and not (question.examples or examples):
            own = replace(plan, parts=Path(question.parts) if question.parts else None)
            examples = yield from examples_of(own, classifier, question)
        classified = examples or (yield from open_attributes(classifier, question))
        check_question(classifier, classified, question)
        if question.donor and question.towards is None and not isinstance(plan.search.target, int):
            raise InputError("A chosen donor needs one class to go towards, for all the pictures.")
        if isinstance(classified, ClassifiedPack):
            classified.pack.networks.require_encoder()
            if not question.changes:
                yield from classified.classes()  # Or every thread would do this at once, for its first proposal.
        return cls(plan, classifier, classified, parts)

    def work_on(self, job: Job, path: Path, masks: Sequence[Path]) -> Task[JobResult]:
        """Whatever goes wrong with a picture is its outcome, and never ends the study."""
        folders = [each.parent for each in (path, *masks)]
        try:
            return (yield from self._work_on(job, *read_inputs(self.plan, path, masks)))
        except Cancelled:
            raise
        except InputError as error:
            return JobResult.failure(job, str(error), *folders)
        except Exception as error:
            return JobResult.failure(job, f"Something unexpected went wrong: {first_line(error)}.", *folders)

    def _work_on(self, job: Job, picture: Picture, crop: Box | None, mask: MaskFile | None) -> Task[JobResult]:
        plan, classifier, known = self.plan, self.classifier, job.item.truth
        view = classifier.look_at(picture, crop)
        logits = view.logits
        judgement = judge(classifier, logits, known) if known else None
        facts = _judged(judgement, classifier) | _scores(classifier, logits, known)
        target, why_not = self._target(logits, judgement)
        settings, explanation = replace(plan.search, target=target), None
        outlines = b""
        if self.parts or not why_not or (mask and any(each.name for each in mask.drawn.values())):
            segments, doubtful = segments_for(plan, self.parts, picture, view, crop, mask, is_searched=not why_not)
            explainer = Explainer(classifier, replace(Scene.of(view, segments), doubtful=doubtful), logits)
            if reliance := (yield from explainer.reliance(settings)):
                facts["reliance"] = reliance_wording.as_data(reliance)
            if reliance or self.parts:
                facts["outlines"], outlines = _outlines(explainer.scene, segments)
        if why_not:
            facts |= {"status": "skipped", "sentence": f"Not searched: {why_not}."}
        else:
            explanation = yield from explainer.search(settings)
            is_wanted = plan.contributions and explanation.found
            shares = (yield from explainer.contributions(explanation)) if is_wanted else None
            facts |= SegmentResult(explanation, shares).summary()
            facts |= yield from self._attributes(view.picture, crop, mask, settings.target)
        facts["predicted"] = score_data(classifier.prediction(logits))
        looks, strip, evidence = _pictures(view.pixels, explanation)
        return JobResult(job, facts | {"appearance": looks}, strip, outlines, evidence)

    def _target(self, logits: Floats, judgement: Judgement | None) -> tuple[str | int | None, str]:
        """What to search for, and why not if there is nothing."""
        target, classifier = self.plan.search.target, self.classifier
        if target == TRUE_CLASS:
            if judgement is None:
                return None, "its true class is not known"
            if judgement.spurious and is_said(classifier, logits, judgement.truth):
                is_on_top = classifier.prediction(logits).index in judgement.spurious
                return None, "" if is_on_top else "only a picture's top label can be explained, and that one is right"
            target = judgement.truth
        if target is not None and is_said(classifier, logits, index := classifier.find_class(target, logits)):
            return None, f"the model already says {classifier.labels.names[index]}"
        return target, ""

    def _attributes(
        self, picture: Picture, crop: Box | None, mask: MaskFile | None, target: str | int | None
    ) -> Task[dict[str, Any]]:
        if not (settings := self.plan.attributes):
            return {}
        if (settings.attributes == BORROWED or not settings.changes) and settings.towards is None:
            settings = replace(settings, towards=target)
        picture = replace(picture, name="the picture")  # A refusal ends up in notes, which name no file.
        try:
            outlines = None
            if mask and isinstance(self.classified, Examples):
                own = Outlines.of(self.classified.parts, picture, crop, mask)
                outlines = Proposal(own.mask, float(own.is_doubtful))
            explainer = AttributeExplainer(
                self.classifier, picture, self.classified, settings, crop=crop, outlines=outlines
            )
            table = yield from explainer.explain(settings)
        except InputError as error:  # The search's result still stands.
            return {"attribute_error": str(error)}
        table = table.called(lambda name, digest: "")  # A donor goes by its id alone.
        return {
            "attributes": {key: value for key, value in AttributeResult(table).summary().items() if key != "picture"}
        }


def _judged(judgement: Judgement | None, classifier: Classifier) -> dict[str, Any]:
    if judgement is None:
        return {"mistake": None}
    classes = classifier.labels.names
    facts = {"truth": class_data(judgement.truth, classes), "mistake": judgement.is_mistake}
    lists = {"findings": judgement.findings, "missed": judgement.missed, "spurious": judgement.spurious}
    several = {key: [class_data(index, classes) for index in indices] for key, indices in lists.items()}
    return facts | several if classifier.rule.is_multi_label else facts


def _scores(classifier: Classifier, logits: Floats, known: TrueClasses | None) -> dict[str, Any]:
    """What the curves need, and a correction of the true classes."""
    rule = classifier.rule
    if not (limited := sorted(rule.limits(len(logits)))):
        return {}
    facts: dict[str, Any] = {"scores": classifier.probabilities(logits)[limited].astype("<f8").tobytes()}
    if rule.is_multi_label:
        standing = rule.standing(logits)
        facts["labels"] = [each for each in limited if standing[each] > 0 and each not in classifier.unused]
        facts["lacks"] = packed(known.absent if known else ())
    return facts


def class_data(index: int, classes: Sequence[str]) -> dict[str, Any]:
    return {"index": index, "label": classes[index]}


def _outlines(scene: Scene, segments: SegmentMap) -> tuple[dict[str, Any], bytes]:
    parts = {name: members for name, members in parts_of(scene).items() if members[0] in scene.names}
    chosen = {name: segments.drawn[members[0]].colour for name, members in parts.items()}
    colours = {name: each if COLOUR.fullmatch(each) else part_colour(name) for name, each in chosen.items()}
    picture = thumbnails.outlined(scene.pixels, [(scene.mask(parts[name]), colours[name]) for name in parts])
    return {"doubtful": scene.doubtful, "colours": colours}, picture


def _pictures(pixels: Pixels, explanation: Explanation | None) -> tuple[appearance.Appearance, bytes, bytes]:
    """A search that found nothing shows no region, lest its closest picture be taken for evidence."""
    original = replaced = thumbnails.reduced(pixels)
    region, evidence = None, b""
    if explanation and explanation.found:
        mask = explanation.scene.mask(explanation.segments)
        region, evidence = thumbnails.reduced(mask * np.uint8(255)) > 64, thumbnails.evidence(mask)
        replaced = thumbnails.reduced(explanation.pictures[-1])
    return appearance.describe(original, region), thumbnails.strip(original, region, replaced), evidence
