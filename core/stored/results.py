"""Results of both kinds, as a project holds them."""

from typing import Any

import numpy as np
from msgspec import Struct, field

from counterlens.core.stored.profile import ModelRecord
from counterlens.core.stored.questions import AttributeSettings, Box, SearchSettings

Array = np.ndarray[Any, Any]


class Prediction(Struct):
    index: int
    label: str
    probability: float
    threshold: float | None = None
    is_raw: bool = False


class Trace(Struct):
    index: int
    label: str
    probabilities: list[float]
    threshold: float | None = None
    is_raw: bool = False


class Scene(Struct):
    pixels: Array
    ids: Array
    names: dict[int, str]
    locked: frozenset[int]
    unseen: list[int]
    crop: Box | None
    origin: str
    seconds: float
    is_region: bool = False
    doubtful: bool = False


class Checks(Struct):
    other_fills: dict[str, bool]
    same_as_blank: bool
    narrow: bool
    over_half: bool
    outcomes: dict[str, Prediction] = {}


class EvidenceMap(Struct):
    weights: dict[int, float]
    essential: list[int] | None


class Alternative(Struct):
    segments: list[int]
    area: float
    outcome: Prediction


class PartShare(Struct):
    name: str
    segments: list[int]
    area: float
    share: float | None
    tint: float


class Reliance(Struct):
    predicted: Prediction
    parts: list[PartShare]
    finding: str | None
    only: str | None
    doubtful: bool


class Explanation(Struct):
    status: str
    exhausted: bool
    scene: Scene
    model: ModelRecord
    settings: SearchSettings
    fill: str = field(name="replacement")
    fills_tried: list[str] = field(name="replacements_tried")
    segments: list[int]
    pictures: Array
    traces: list[Trace]
    predicted: Prediction
    outcome: Prediction
    target: Prediction | None
    irreducible: str | None
    checks: Checks | None
    model_calls: int
    seconds: float
    alternatives: list[Alternative]
    all_listed: bool
    smallest: bool = False
    firm: bool | None = None
    finding: str | None = None
    background: tuple[int, int, int] | None = None
    blank: Prediction | None = None
    evidence_map: EvidenceMap | None = None
    reliance: Reliance | None = None


class ShapleyValues(Struct):
    values: list[float]
    errors: list[float] | None
    before: float
    after: float


class SideEffect(Struct):
    name: str
    direction: str
    declared: bool


class Donor(Struct):
    name: str
    digest: str
    label: str
    thumbnail: Array
    outcome: Prediction | None
    after: float | None
    target_reached: bool
    class_changed: bool


class Loan(Struct):
    part: str
    respect: str
    low: float | None
    high: float | None
    control: float | None
    wanted: float | None
    got: float | None
    holds: tuple[str, ...] = ()


class Borrowing(Struct):
    donors: list[Donor]
    controls: list[Donor]
    shown_index: int
    control_index: int
    control_picture: Array
    enough: int
    doubtful: bool
    lacking: list[str]
    examples_sha256: str


class Contribution(Struct):
    name: str
    direction: str
    value: float
    standard_error: float | None
    reached: bool
    already_present: bool
    side_effects: list[SideEffect]
    strength: float | None
    outside: float | None = None
    credited: bool = True
    loan: Loan | None = None


class Reading(Struct):
    name: str
    before: float
    after: float


class ChangedPicture(Struct):
    picture: Array
    prediction: Prediction
    readings: list[Reading]
    missed: list[str]
    side_effects: list[SideEffect]
    out_of_range: bool
    outside: float | None = None
    by_cutting_off: bool = False


class AttributeExplanation(Struct):
    name: str
    sample: int | None
    model: ModelRecord
    pack: str | None
    pack_sha256: str | None
    settings: AttributeSettings
    region: Array | None
    predicted: Prediction
    outcome: ChangedPicture
    target: Prediction | None
    class_changed: bool
    target_reached: bool
    scored: tuple[Prediction, Prediction]
    before: float
    after: float
    contributions: list[Contribution]
    pictures: Array
    traces: list[Trace]
    exact: bool
    settled: bool
    model_calls: int
    seconds: float
    picture_digest: str = ""
    namesake: int = 1
    borrowing: Borrowing | None = None


class Glance(Struct):
    attributes: list[str]
    explanations: list[AttributeExplanation]


class AttributeTables(Struct):
    rows: list[AttributeExplanation] = []
    glance: Glance | None = None
    carried: bool = False


def firm_by_old_checks(checks: dict[str, Any] | None) -> bool | None:
    """Version 1 did not test for firmness. Its checks can show that an answer is weak, but never that it is firm."""
    return (
        False
        if checks and (checks["narrow"] or (checks["other_fills"] and not checks["other_fills"].get("mean", True)))
        else None
    )
