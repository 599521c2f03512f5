"""A model as the user asks for it."""

from dataclasses import dataclass
from pathlib import Path

from counterlens.core.images.geometry import Size
from counterlens.core.images.mapping import DeepMapping
from counterlens.core.models.classifier import ModelRecord
from counterlens.core.models.resizing import Resize, Rounding


@dataclass(frozen=True)
class ModelChoice:
    """A built-in name or the path of an ONNX file, and how to feed it. A built-in model needs only `source`.

    `preprocess` is a preset or the path of a profile. `mean` and `deviation` stand in for it, for values from 0 to 1.
    `thresholds` pairs a class with its threshold; "" stands for the class that a single score means, or for every
    label of a multi-label model. `positive` is that class. `resize` stands in for `fit`, and `resampling` is a filter.

    Whatever is not given comes from `record`, or else from the remembered profile, or else from the model's files.
    """

    source: str
    preprocess: str | None = None
    labels: Path | None = None
    bgr: bool = False
    size: Size | None = None
    fit: str | None = None
    mean: tuple[float, ...] | None = None
    deviation: tuple[float, ...] | None = None
    output: str | None = None
    scores: str | None = None
    positive: str | None = None
    thresholds: tuple[tuple[str, float], ...] = ()
    deep: DeepMapping | None = None
    record: ModelRecord | None = None
    resize: Resize | None = None
    rounding: Rounding | None = None
    resampling: str | None = None
