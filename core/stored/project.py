"""A project's `content.json`. docs/formats.md describes the format."""

from pathlib import Path

from msgspec import Struct, field

from counterlens.core.stored.formats import Fields, Format
from counterlens.core.stored.picture import Picture
from counterlens.core.stored.profile import ModelRecord
from counterlens.core.stored.questions import Box, ModelChoice, SearchSettings, Segmentation
from counterlens.core.stored.results import Array, AttributeTables, Explanation, ShapleyValues, firm_by_old_checks


class Runs(Struct):
    size: tuple[int, int]
    starts: Array
    values: Array


class Drawn(Struct):
    name: str
    colour: str
    locked: bool


class SegmentMap(Struct):
    ids: Runs
    automatic: Runs
    drawn: dict[int, Drawn]
    origin: str
    seconds: float


class StoredModel(Struct):
    choice: ModelChoice
    record: ModelRecord


class Project(Struct):
    picture: Picture
    segments: SegmentMap
    segmentation: Segmentation
    settings: SearchSettings
    region: Box | None
    model: StoredModel | None
    explanation: Explanation | None
    contributions: ShapleyValues | None
    tables: AttributeTables = field(default_factory=AttributeTables)
    copy_of: Path | None = None


def _from_version_1(fields: Fields) -> None:
    if isinstance(explanation := fields["explanation"], dict):
        explanation["firm"] = firm_by_old_checks(explanation["checks"])


PROJECT_FORMAT = Format(Project, (_from_version_1,))
