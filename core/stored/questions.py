"""The model and the settings, as projects, studies and results state them."""

from pathlib import Path

from msgspec import Struct, field

from counterlens.core.stored.pixels import DeepMapping
from counterlens.core.stored.profile import ModelRecord, Resize

Box = tuple[float, float, float, float]


class ModelChoice(Struct):
    source: str
    preprocess: str | None
    labels: Path | None
    bgr: bool
    size: tuple[int, int] | None
    fit: str | None
    mean: list[float] | None = None
    deviation: list[float] | None = None
    output: str | None = None
    scores: str | None = None
    positive: str | None = None
    thresholds: list[tuple[str, float]] = []
    deep: DeepMapping | None = None
    record: ModelRecord | None = None
    resize: Resize | None = None
    rounding: tuple[str, str] | None = None
    resampling: str | None = None


class Segmentation(Struct):
    method: str
    detail: float
    seed: int


class SearchSettings(Struct):
    target: str | int | None
    search: str | None
    only: list[int] | None
    fill: str = field(name="replacement")
    colour: tuple[int, int, int]
    max_calls: int
    time_limit: float | None
    check_subsets: bool
    seed: int
    background: tuple[int, int, int] | None = None


class AttributeChange(Struct):
    name: str
    direction: str
    strength: float


class AttributeSettings(Struct):
    attributes: str
    changes: list[AttributeChange]
    towards: str | int | None
    scored: str | int | None
    score: str
    keep_rest: bool
    strengthen: bool
    budget: int
    seed: int
    examples: str | None = None
    parts: str | None = None
    truth: str | None = None
    donor: str | None = None
