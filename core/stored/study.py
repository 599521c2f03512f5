"""A study's `counterlens-study.json`. docs/studies.md describes the format."""

from pathlib import Path

from msgspec import Struct, field

from counterlens.core.stored.formats import Format
from counterlens.core.stored.profile import ModelRecord
from counterlens.core.stored.questions import AttributeSettings, Box, ModelChoice, SearchSettings, Segmentation


class Placement(Struct):
    x: float
    y: float
    downsample: float


class StudyPlan(Struct):
    folder: Path
    model: ModelChoice
    search: SearchSettings
    segmentation: Segmentation
    truth: Path | None
    segments: Path | None
    masks_beside: bool
    offset: Placement | None
    locked: list[str]
    region: Box | None
    contributions: bool
    attributes: AttributeSettings | None


class StudyManifest(Struct):
    plan: StudyPlan
    model: ModelRecord
    classes: list[str]
    segments_sha256: str | None
    pack_sha256: str | None
    pictures: int
    notes: list[str]
    app_version: str
    fill: str | None = field(name="replacement")


STUDY_FORMAT = Format(StudyManifest)
