"""The result of an attribute question. It holds all that its views need, without any network."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from counterlens.core.arrays import Mask, Pixels
from counterlens.core.attributes.borrowing.records import Borrowing, Loan
from counterlens.core.attributes.photo_edits import unit_of
from counterlens.core.attributes.settings import PROBABILITY, AttributeSettings, Direction
from counterlens.core.models.classifier import ModelRecord, Prediction
from counterlens.core.models.scales import SCALES, Scale
from counterlens.core.results.traces import Trace
from counterlens.core.segments.scene import Scene


@dataclass(frozen=True)
class SideEffect:
    """An attribute that moved though nobody asked for it. `declared` says that the pack calls it an effect."""

    name: str
    direction: Direction
    declared: bool = False


@dataclass(frozen=True)
class Contribution:
    """One requested change and its Shapley value. `side_effects` are what moves when it is made on its own.

    `outside` is the share of that change, in pixel values, that lies outside the attribute's parts. What such changes
    do to the score has a row of its own, which is not `credited` to any attribute.
    """

    name: str
    direction: Direction
    value: float
    standard_error: float | None
    reached: bool
    already_present: bool
    side_effects: tuple[SideEffect, ...]
    strength: float | None
    outside: float | None = None
    credited: bool = True
    loan: Loan | None = None


@dataclass(frozen=True)
class Reading:
    """How likely the attribute classifier finds an attribute, in the original and in the counterfactual."""

    name: str
    before: float
    after: float


@dataclass(frozen=True, eq=False)
class ChangedPicture:
    """The picture with all changes made, and what the model and the attribute classifier say of it."""

    picture: Pixels
    prediction: Prediction
    readings: tuple[Reading, ...]
    missed: tuple[str, ...]
    side_effects: tuple[SideEffect, ...]
    out_of_range: bool
    outside: float | None = None
    by_cutting_off: bool = False
    """Whether losing what a zoom or rotation pushes out of the frame has most of the effect by itself."""


@dataclass(frozen=True, eq=False)
class AttributeExplanation:
    """`contributions` add up to `after − before`, the change in the score of the class in `scored`.

    They are sorted with the largest share of that change first. `pictures` starts with the original and has one more
    for each that is not already present, in that order; `traces` follow them. While values are still rough, `settled`
    is false and those two hold only the ends. `pack` is None without a pack, and `region` for the whole picture.

    `picture_digest` says which picture it is about. `namesake` counts the different pictures of one `name` in a table.
    """

    name: str
    sample: int | None
    model: ModelRecord
    pack: str | None
    pack_sha256: str | None
    settings: AttributeSettings
    region: Mask | None
    predicted: Prediction
    outcome: ChangedPicture
    target: Prediction | None
    class_changed: bool
    target_reached: bool
    scored: tuple[Prediction, Prediction]
    before: float
    after: float
    contributions: tuple[Contribution, ...]
    pictures: Pixels
    traces: tuple[Trace, ...]
    exact: bool
    settled: bool
    model_calls: int
    seconds: float
    picture_digest: str = ""
    namesake: int = 1
    borrowing: Borrowing | None = None

    @property
    def title(self) -> str:
        return self.name if self.namesake == 1 else f"{self.name} ({self.namesake})"

    def called(self, naming: Callable[[str, str], str]) -> "AttributeExplanation":
        """Under what `naming` makes of its picture's name and digest. A generated sample has nothing to hide."""
        name = naming(self.name, self.picture_digest) if self.sample is None else self.name
        named = replace(self, borrowing=self.borrowing.called(naming)) if self.borrowing else self
        return named if name == self.name else replace(named, name=name, namesake=1)

    @property
    def applied(self) -> tuple[Contribution, ...]:
        return tuple(each for each in self.contributions if each.credited and not each.already_present)

    @property
    def uncredited(self) -> Contribution | None:
        return next((each for each in self.contributions if not each.credited), None)

    @property
    def scale(self) -> Scale:
        """That of `before`, `after` and the contributions."""
        return self.predicted.scale if self.settings.score == PROBABILITY else SCALES[self.settings.score]

    def measure(self, row: Contribution) -> dict[str, float | str | None]:
        """How far a photo edit goes, as a number and its unit."""
        if row.strength is None:
            return {"amount": None, "unit": None}
        unit = unit_of(row.name, row.direction, self.model.profile.size)
        return {"amount": unit.amount(row.strength), "unit": unit.name}

    def answers_the_same_as(self, other: "AttributeExplanation") -> bool:
        def question(result: AttributeExplanation) -> tuple[object, ...]:
            region = None if result.region is None else result.region.tobytes()
            picture = result.name, result.picture_digest, result.pictures[0].tobytes()
            return picture, result.model, result.pack_sha256, result.settings, region

        return question(self) == question(other)

    def fits(self, scene: Scene) -> bool:
        """Whether it was made from the scene's picture and, if confined, from whole segments of it."""
        if not np.array_equal(self.pictures[0], scene.pixels):
            return False
        return self.region is None or np.array_equal(scene.mask(np.unique(scene.ids[self.region])), self.region)
