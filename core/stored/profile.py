"""A model's set-up. docs/models.md describes the format."""

from msgspec import Struct, field

from counterlens.core.stored.formats import Format
from counterlens.core.stored.pixels import DeepMapping


class Rule(Struct):
    scores: str = "logits"
    thresholds: list[tuple[int, float]] = []
    positive: int = 1


class Profile(Struct):
    size: tuple[int, int]
    mean: tuple[float, float, float]
    deviation: tuple[float, float, float]
    bgr: bool
    crop: float | None
    resampling: str
    deep: DeepMapping = field(default_factory=DeepMapping)
    output: str | None = None
    rule: Rule = field(default_factory=Rule)
    confirmed: bool = False


class Labels(Struct):
    names: list[str]
    aliases: list[list[str]]


class ModelRecord(Struct):
    name: str
    sha256: str
    profile: Profile
    labels: Labels


class ProfileFile(Struct):
    model: ModelRecord


PROFILE_FORMAT = Format(ProfileFile)
