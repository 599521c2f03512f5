"""What a study is asked to do, and the record of it that its folder keeps."""

from dataclasses import dataclass, field, fields, replace
from pathlib import Path

from counterlens.core.attributes.packs.storage import known_packs
from counterlens.core.attributes.settings import BORROWED, EDITS, AttributeSettings
from counterlens.core.errors import InputError
from counterlens.core.images.geometry import Box
from counterlens.core.models.catalog import BUILT_IN, ModelChoice
from counterlens.core.models.classifier import RUNNER_UP, Classifier, ModelRecord
from counterlens.core.search.settings import SearchSettings
from counterlens.core.segments.automatic import Segmentation
from counterlens.core.segments.masks import Placement
from counterlens.core.tables.class_names import Meanings

TRUE_CLASS = "true-class"
"""A target that stands for each picture's own true class. "true" means the same, unless a class is called so."""
PARTS_OR_SEGMENTS = "Taught parts and one set of segments for all pictures exclude each other; give only one."


@dataclass(frozen=True)
class StudyPlan:
    """`truth` is a table of true classes; without one, they are read from the names of the folders.

    `segments` is one mask or project for all pictures. Otherwise each takes its own, if `masks_beside`.
    With `kept_outlines`, those that the window has kept for a picture come first.
    `attributes` adds a table for each picture searched; if it names no change or class, towards the search's target.
    If it borrows and names no examples, the study's own pictures lend.
    `meanings` pairs names in the table or of folders with the model's classes, or with None; "*" is any other name.
    `column` is the table's column of classes, by its title or number, where it is not to be found by what it holds.
    `parts` is a file of taught parts, for the pictures whose own masks name none. The search gets each part in pieces,
    unless `whole_parts`.
    `against` is an earlier model to compare with, which is studied too.
    """

    folder: Path
    model: ModelChoice
    search: SearchSettings = field(default_factory=SearchSettings)
    segmentation: Segmentation = field(default_factory=Segmentation)
    truth: Path | None = None
    segments: Path | None = None
    masks_beside: bool = True
    offset: Placement | None = None
    locked: tuple[str, ...] = ()
    region: Box | None = None
    contributions: bool = False
    attributes: AttributeSettings | None = None
    meanings: Meanings = ()
    column: str | None = None
    parts: Path | None = None
    whole_parts: bool = False
    against: ModelChoice | None = None
    kept_outlines: bool = False

    def settled(self, classifier: Classifier) -> "StudyPlan":
        """With whole paths and one spelling of the target, so that equal plans compare equal. Raises `InputError`."""
        attributes = self.attributes
        if self.parts and self.segments:
            raise InputError(PARTS_OR_SEGMENTS)
        if attributes and not attributes.changes and attributes.towards is None and self.search.target is None:
            raise InputError("An attribute table needs changes to make, or a target class to go towards.")
        if attributes and attributes.attributes == BORROWED:
            if attributes.towards is None and self.search.target is None:
                raise InputError("Borrowing needs a target class, whose pictures lend.")
            paths = attributes.examples, attributes.parts, attributes.truth
            examples, parts, truth = (each and str(Path(each).resolve()) for each in paths)
            attributes = replace(attributes, examples=examples, parts=parts, truth=truth)
        elif attributes and attributes.attributes not in (EDITS, *known_packs()):
            attributes = replace(attributes, attributes=str(Path(attributes.attributes).resolve()))
        return replace(
            self,
            folder=self.folder.resolve(),
            truth=self.truth and self.truth.resolve(),
            segments=self.segments and self.segments.resolve(),
            parts=self.parts and self.parts.resolve(),
            search=replace(self.search, target=_settled_target(self.search.target, classifier)),
            model=ModelChoice(self.model.source if self.model.source in BUILT_IN else str(classifier.files[0])),
            attributes=attributes,
        )


@dataclass(frozen=True)
class StudyManifest:
    """`notes` are about the true classes."""

    plan: StudyPlan
    model: ModelRecord
    classes: tuple[str, ...]
    segments_sha256: str | None
    pack_sha256: str | None
    pictures: int
    notes: tuple[str, ...]
    app_version: str
    parts_sha256: str | None = None

    @property
    def model_choice(self) -> ModelChoice:
        return replace(self.plan.model, record=self.model)

    def differences(self, other: "StudyManifest") -> list[str]:
        """What would make the results of the two studies incomparable."""
        ours, theirs = self.essentials(), other.essentials()
        return [name for name in ours if ours[name] != theirs[name]]

    def essentials(self) -> dict[str, object]:
        plan, model = self.plan, self.model
        return {
            "model": model.sha256,
            "model set-up": replace(model.profile, confirmed=False),
            "class names": self.classes,
            **{each.name.replace("_", " "): getattr(plan.search, each.name) for each in fields(plan.search)},
            "segmentation": plan.segmentation,
            "drawn segments": (self.segments_sha256, plan.masks_beside, plan.offset, plan.locked),
            "taught parts": self.parts_sha256 and (self.parts_sha256, plan.whole_parts),
            "region": plan.region,
            "contributions": plan.contributions,
            "attribute table": plan.attributes
            and replace(
                plan.attributes,
                attributes=self.pack_sha256 or plan.attributes.attributes,
                examples=None,
                parts=None,
                truth=None,
            ),
            "version of Counterlens": self.app_version,
        }


def _settled_target(target: str | int | None, classifier: Classifier) -> str | int | None:
    if target is None:
        return None
    wanted, labels = str(target).strip().casefold(), classifier.labels
    index = labels.find(target) if isinstance(target, str) else target
    if wanted == "true" and index is not None:
        raise InputError(f"“{target}” is also a class of this model; give {index} for that class, or {TRUE_CLASS}.")
    if wanted in ("true", TRUE_CLASS):
        return TRUE_CLASS
    if index is None and wanted == RUNNER_UP:
        return RUNNER_UP
    if index is None or not 0 <= index < len(labels.names):
        raise InputError(f"{classifier.record.name} has no class “{target}”; {labels.suggest(str(target))}.")
    return index
