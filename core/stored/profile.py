"""A model's set-up. docs/formats.md describes the format."""

from msgspec import Struct, field

from counterlens.core.stored.formats import Fields, Format, as_fields
from counterlens.core.stored.pixels import DeepMapping


class Rule(Struct):
    scores: str = "logits"
    thresholds: list[tuple[int, float]] = []
    positive: int = 1
    overrides: bool = False


class Resize(Struct):
    size: tuple[int, int]
    keeps_shape: bool
    rounding: tuple[str, str]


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
    resize: Resize | None = None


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


def _from_version_1(fields: Fields) -> None:
    """A profile must have every key, so those that came later are added."""
    match fields:
        case {"model": {"profile": {"rule": dict(rule), "deep": dict(deep)} as profile}}:
            profile["resize"], rule["overrides"] = None, False
            for key, value in as_fields(DeepMapping(), DeepMapping).items():
                if key not in ("mode", "low", "high"):
                    deep[key] = value


PROFILE_FORMAT = Format(ProfileFile, (_from_version_1,))
