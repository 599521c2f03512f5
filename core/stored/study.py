"""A study's `counterlens-study.json`. docs/formats.md describes the format."""

from pathlib import Path

from msgspec import Struct

from counterlens.core.stored.formats import Fields, Format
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
    meanings: list[tuple[str, str | int | None]] = []
    column: str | None = None
    parts: Path | None = None
    whole_parts: bool = False
    against: ModelChoice | None = None
    kept_outlines: bool = False


class StudyManifest(Struct):
    plan: StudyPlan
    model: ModelRecord
    classes: list[str]
    segments_sha256: str | None
    pack_sha256: str | None
    pictures: int
    notes: list[str]
    app_version: str
    parts_sha256: str | None = None


def _from_version_1(fields: Fields) -> None:
    """Its automatic fill was one chosen for the whole study, with the paper's criterion."""
    search = fields["plan"]["search"]
    search["replacement"] = fields.pop("replacement") or search["replacement"]


STUDY_FORMAT = Format(StudyManifest, (_from_version_1,))
