"""The result of a search."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from counterlens.core.arrays import Pixels
from counterlens.core.models.classifier import ModelRecord, Prediction
from counterlens.core.results.phrases import ClassChange
from counterlens.core.results.result import Still
from counterlens.core.results.traces import Trace
from counterlens.core.search.evidence import EvidenceMap
from counterlens.core.search.irreducibility import Irreducible
from counterlens.core.search.reliance import Reliance, parts_of
from counterlens.core.search.settings import SearchSettings
from counterlens.core.segments.background import Colour
from counterlens.core.segments.scene import Scene

Finding = Literal["unmoved", "blank", "weak"]
"""Why there is no answer: the scores never moved; an empty field has the class too; or it changes, but not firmly."""

EMPTY_FIELD_FINDINGS = ("unmoved", "blank")
"""These are shown with the empty field, since the closest cut would only pass for evidence."""

Status = Literal["found", "not_found", "out_of_time", "cancelled"]


@dataclass(frozen=True)
class Checks:
    """How far an EdC can be trusted. `other_fills` says whether each meets the goal, and `outcomes` with what."""

    other_fills: Mapping[str, bool]
    same_as_blank: bool
    narrow: bool
    over_half: bool
    outcomes: Mapping[str, Prediction] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Preview:
    """The best set so far, in a search's progress, with `stills` like those of its result."""

    segments: tuple[int, ...]
    stills: list[Still]


@dataclass(frozen=True, eq=False)
class WhatIf:
    """The picture without segments that the user picked, and the model's top classes for it."""

    segments: frozenset[int]
    fill: str
    picture: Pixels
    ranking: list[Prediction]


@dataclass(frozen=True)
class Alternative:
    """One of several EdCs."""

    segments: tuple[int, ...]
    area: float
    outcome: Prediction


@dataclass(frozen=True, eq=False)
class Explanation:
    """An EdC or, unless the status is "found", the closest that the search came to one.

    `segments` are ids in the order of removal. `pictures` starts with the original and has one more for each of them.
    `outcome` is the model's decision on the last picture, and `target` the wanted class's score there.
    `exhausted` tells a search that tried every set from one that ended sooner. `alternatives` lists the EdCs of a
    search that looked for several, this one included, and `all_listed` says that no other irreducible one exists.
    `smallest` says that every set of fewer segments was tried. `firm` is None unless an EdC was put to those tests.
    `blank` is the model's answer for an empty field of the colour `background`. `reliance` is there if the scene has
    named parts, unless the search was stopped.
    """

    status: Status
    exhausted: bool
    scene: Scene
    model: ModelRecord
    settings: SearchSettings
    fill: str
    fills_tried: tuple[str, ...]
    segments: tuple[int, ...]
    pictures: Pixels
    traces: tuple[Trace, ...]
    predicted: Prediction
    outcome: Prediction
    target: Prediction | None
    irreducible: Irreducible | None
    checks: Checks | None
    model_calls: int
    seconds: float
    alternatives: tuple[Alternative, ...] = ()
    all_listed: bool = False
    smallest: bool = False
    firm: bool | None = None
    finding: Finding | None = None
    background: Colour | None = None
    blank: Prediction | None = None
    evidence_map: EvidenceMap | None = None
    reliance: Reliance | None = None

    @property
    def found(self) -> bool:
        return self.status == "found"

    @property
    def lacks_reliance(self) -> bool:
        """Whether a search that ran its course has parts that were not weighed, as after a change of names."""
        is_weighed = self.reliance and self.reliance.fits(self.scene)
        return self.status != "cancelled" and not is_weighed and bool(parts_of(self.scene))

    @property
    def question(self) -> SearchSettings:
        """Settings that ask the same again, by the same criterion and with the same fill."""
        is_same = self.settings.seeks_firm and self.fill == self.settings.shown_fill
        return self.settings if is_same else replace(self.settings, fill=self.fill)

    @property
    def area(self) -> float:
        return self.scene.area(self.segments)

    @property
    def class_change(self) -> ClassChange:
        return ClassChange(self.model, self.predicted, self.outcome, self.target, self.traces)

    @property
    def shared_trace(self) -> Trace:
        """Whose change the table shares out: the first class's, or that of a label that is to be switched on."""
        wanted = self.target if self.model.profile.rule.is_multi_label else None
        return next((each for each in self.traces if wanted and each.index == wanted.index), self.traces[0])
