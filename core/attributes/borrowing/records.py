"""What a result says about its donors, their spread and the control."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from counterlens.core.arrays import Pixels
from counterlens.core.models.classifier import Prediction

COLOUR, TEXTURE, SIZE = RESPECTS = ("colour", "texture", "size")
ID_LENGTH = 12
SHARED = 0.5
"""The control shares an effect if it has this much of it."""


@dataclass(frozen=True, eq=False)
class Donor:
    """A picture of the examples. In a result, `outcome` is the class after borrowing from it, and `after` the score."""

    name: str
    digest: str
    label: str
    thumbnail: Pixels
    outcome: Prediction | None = None
    after: float | None = None
    target_reached: bool = False
    class_changed: bool = False

    @property
    def id(self) -> str:
        return self.digest[:ID_LENGTH]


@dataclass(frozen=True)
class Loan:
    """One player. Its values run from `low` to `high` over the donors; those and `control` are None while rough.

    For a size, `wanted` is the donor's area over the picture's own, and `got` what there was room for. Both
    count the parts that this one `holds`.
    """

    part: str
    respect: str
    low: float | None = None
    high: float | None = None
    control: float | None = None
    wanted: float | None = None
    got: float | None = None
    holds: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Borrowing:
    """The table and pictures are those of the donor `shown`. `controls` are of the picture's own class.

    The first `enough` changes reach the target, and hold all that matter; it is 0 if none do, and while rough.
    `doubtful` is about the picture's own outlines. `lacking` are parts that the donor has, and the picture has not.
    """

    donors: tuple[Donor, ...]
    controls: tuple[Donor, ...]
    shown_index: int
    control_index: int
    control_picture: Pixels
    enough: int
    doubtful: bool
    lacking: tuple[str, ...]
    examples_sha256: str

    @property
    def shown(self) -> Donor:
        return self.donors[self.shown_index]

    @property
    def control(self) -> Donor:
        return self.controls[self.control_index]

    def called(self, naming: Callable[[str, str], str]) -> "Borrowing":
        donors, controls = (
            tuple(replace(each, name=naming(each.name, each.digest)) for each in group)
            for group in (self.donors, self.controls)
        )
        return replace(self, donors=donors, controls=controls)


def is_shared(effect: float, control: float | None) -> bool:
    return control is not None and effect != 0 and control / effect >= SHARED
