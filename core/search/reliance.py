"""How much a model relies on each named part of a picture. docs/study-methods.md explains the method."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from counterlens.core.arrays import Floats, Mask
from counterlens.core.game import Game
from counterlens.core.models.classifier import Prediction
from counterlens.core.results.goals import Goal
from counterlens.core.search.criteria import FIRM_FILLS, FIRM_MARGIN, NARROW_SHARE, Games
from counterlens.core.search.tint import Tinting
from counterlens.core.segments.background import SAME_COLOUR, Colour, find_background
from counterlens.core.segments.fills import FillOptions
from counterlens.core.segments.named import by_part, part_key
from counterlens.core.segments.scene import Scene
from counterlens.core.shapley.values import shapley_values
from counterlens.core.tasks import Progress, Task, relayed

REST, OTHERS = "rest", "other parts"
MOST_PARTS, BUDGET = 32, 128
"""The budget is for each fill, and makes the values exact for up to seven parts."""
LEAST_FIRM = 0.25
"""Of the evidence that the empty background takes away, the share that must also go with the mean colour."""
ALL_MOVEMENT = 0.98
STAGE = "Weighing the parts"

Parts = dict[str, tuple[int, ...]]
Obstacle = Literal["blank", "weak"]
"""Why removal cannot judge: an empty field has the class too, or what it shows depends on the fill."""


@dataclass(frozen=True)
class PartShare:
    """`area` is of the model's input. `tint` is how much of `share` the empty background's tint accounts for."""

    name: str
    segments: tuple[int, ...]
    area: float
    share: float | None = None
    tint: float = 0.0


@dataclass(frozen=True)
class Reliance:
    """Each part's share of the evidence for the `predicted` class. They add up to 1, unless there is a `finding`.

    Then there are none, but `only` may still name the one part that moves the score at all.
    """

    predicted: Prediction
    parts: tuple[PartShare, ...]
    finding: Obstacle | None = None
    only: str | None = None
    doubtful: bool = False

    def fits(self, scene: Scene) -> bool:
        """Whether the segments still have the names that this was measured with."""
        return {each.name: each.segments for each in self.parts} == parts_of(scene)


def parts_of(scene: Scene) -> Parts:
    """The segments of each part that the model sees. Empty if there are not two parts to compare."""
    names = {each: scene.names[each] for each in scene.segments if each in scene.names}
    named = by_part(names)
    for members in sorted(named.values(), key=scene.area, reverse=True)[MOST_PARTS:]:
        names |= dict.fromkeys(members, OTHERS)
    names |= {each: REST for each in scene.segments if each not in names}
    parts = sorted(by_part(names).items(), key=lambda part: part_key(part[0]))
    return {name: tuple(sorted(members)) for name, members in parts} if len(parts) > 1 else {}


def measure_reliance(
    games: Games, scene: Scene, goal: Goal, predicted: Prediction, options: FillOptions
) -> Task[Reliance]:
    """`goal` is to leave the `predicted` class. The scene has parts."""
    yield Progress(STAGE)
    parts, colour = parts_of(scene), options.background or find_background(scene.pixels)
    members = np.array([np.isin(scene.segments, each) for each in parts.values()])
    ground = int((members @ _emptiness(scene, colour)).argmax())
    own, mean = (games.of(fill, options) for fill in FIRM_FILLS)
    ends = own(np.outer([False, True], members.any(axis=0)))
    lead, blank_lead = (-goal.margin(ends)).tolist()
    blank_keeps_class = blank_lead >= NARROW_SHARE * min(lead, FIRM_MARGIN)
    tinting = Tinting(scene.pixels, members[ground][scene.column_map], colour, ends, goal, games.score)
    tint = yield from tinting.worth(blank_keeps_class=blank_keeps_class)
    of_tint = tint.evidence * (np.arange(len(parts)) == ground)
    taken = yield from _evidence_taken(own, members, goal, options.seed)

    def without_shares(finding: Obstacle) -> Reliance:
        moved = np.abs(taken) + of_tint
        only = list(parts)[moved.argmax()] if finding == "blank" and moved.max() > ALL_MOVEMENT * moved.sum() else None
        found = (PartShare(name, segments, scene.area(segments)) for name, segments in parts.items())
        return Reliance(predicted, tuple(found), finding, only, scene.doubtful)

    # If a cut loses a class that the empty field has, the shape left behind is evidence, which removal cannot weigh.
    if blank_keeps_class and (not tint.decides or goal.met(own(np.vstack([members, ~members]))).any()):
        return without_shares("blank")
    firm = np.minimum(taken, (yield from _evidence_taken(mean, members, goal, options.seed)))
    firm[ground] = taken[ground]  # The mean colour is mostly the ground's own, so it takes little of that away.
    evidence = np.maximum(firm, 0) + of_tint
    if (total := evidence.sum()) <= LEAST_FIRM * np.maximum(taken, 0).sum():
        return without_shares("weak")
    rows = zip(parts.items(), (evidence / total).tolist(), (of_tint / total).tolist(), strict=True)
    shares = (PartShare(name, segments, scene.area(segments), *values) for (name, segments), *values in rows)
    return Reliance(predicted, tuple(shares), doubtful=scene.doubtful)


def _evidence_taken(game: Game, members: Mask, goal: Goal, seed: int) -> Task[Floats]:
    """Each part's Shapley value in the odds against the class, which do not saturate as its probability does."""
    task = shapley_values(lambda rows: goal.odds(game(rows @ members)), len(members), budget=BUDGET, seed=seed)
    return np.array((yield from relayed(task, Progress(STAGE))).values)


def _emptiness(scene: Scene, colour: Colour) -> Floats:
    """How much of the empty background each segment holds."""
    distances = np.abs(scene.pixels - np.array(colour)).max(axis=2).ravel()
    return np.bincount(scene.column_map.ravel(), 1 / (1 + (distances / SAME_COLOUR) ** 4)).astype(float)
