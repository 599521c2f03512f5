"""When a set of segments counts as an answer: by the paper's criterion, or firmly."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from counterlens.core.arrays import Floats, Mask, Pixels
from counterlens.core.game import Game, Scorer
from counterlens.core.images.formats import after_jpeg
from counterlens.core.models.scales import RAW, Scale
from counterlens.core.results.goals import Goal
from counterlens.core.segments.fills import FILLS, FillOptions, Removal
from counterlens.core.segments.scene import Scene

Removed = tuple[int, ...]
"""Columns of a coalition, in the order of their removal."""

FIRM_FILLS = ("background", "mean")
"""Both are flat, so neither can spread one thing over another. The first makes the picture that is shown."""
GAP_FILL = "surroundings"
"""A gap is a shape, which can be evidence of its own: a hole makes a round nucleus a ring. This fill leaves none.

It can spread a colour, so it may only rule a set out.
"""
FIRM_MARGIN = 1.0
"""In log-odds past the boundary or threshold. At 1.5, even an empty field would fall short for many cells."""
NARROW_SHARE, UNMOVED_SHARE = 0.1, 0.05
"""Of the firm margin: a lead that is a near tie, and a change in the scores that is none to speak of."""
RAW_SHARE, RAW_ROOM = 0.1, 0.5
"""A raw score has no natural unit. Its margin is a share of how far it can move, and of the room past its threshold."""
ROUGH_SHARE, NOISE, JPEG_QUALITY = 0.25, 3.0, 75
"""The share of the margin that must remain with noise of this deviation, and after saving at this quality."""


class Scores(NamedTuple):
    """One row or entry per set. `logits` are those of the first test, and `margins` what the worst has to spare."""

    logits: Floats
    margins: Floats
    met: Mask


class Test(NamedTuple):
    game: Game
    margin: float = 0


class Criterion:
    """A set must meet the `goal` in every test, by that test's margin. It gets a test only if it passed those before.

    `calls` counts the distinct pictures asked for, cached or not.
    """

    def __init__(self, goal: Goal, tests: Sequence[Test]) -> None:
        self.goal, self.game, self._tests = goal, tests[0].game, tests
        self._asked: set[tuple[int, int]] = set()

    @property
    def calls(self) -> int:
        return len(self._asked)

    def judge(self, sets: Sequence[Removed], *, first_only: bool = False) -> Scores:
        """With `first_only`, no set is met."""
        rows = self.game.coalitions(list(sets))
        margins, met = np.full(len(sets), np.inf), np.ones(len(sets), bool)
        for number, (game, needed) in enumerate(self._tests[:1] if first_only else self._tests):
            if len(passed := np.flatnonzero(met)):
                logits = game(rows[passed])
                spare = self.goal.margin(logits) - needed
                margins[passed], met[passed] = np.minimum(margins[passed], spare), self.goal.met(logits) & (spare >= 0)
                self._asked.update((number, set_key(sets[at])) for at in passed.tolist() if sets[at])
        return Scores(self.game(rows), margins, met & (not first_only))


class Games:
    """A scene's games, by fill. They keep every score, so that further questions and the table reuse them."""

    def __init__(self, scene: Scene, score: Scorer, logits: Floats) -> None:
        self._scene, self.score, self._logits = scene, score, logits
        self._games: dict[tuple[str, FillOptions, str], Game] = {}

    def of(self, fill: str, options: FillOptions, roughening: str = "") -> Game:
        options = options if FILLS[fill].uses_colour else options._replace(colour=(0, 0, 0))
        if (key := (fill, options, roughening)) not in self._games:
            players = len(self._scene.segments)
            if roughening:
                render, roughen = self.of(fill, options).render, ROUGHENINGS[roughening]
                game = Game(
                    players, lambda rows: np.stack([roughen(p, options.seed) for p in render(rows)]), self.score
                )
            else:
                game = Game(players, Removal(self._scene, fill, options), self.score, original=self._logits)
            self._games[key] = game
        return self._games[key]

    def blank(self, fill: str, options: FillOptions) -> Floats:
        """The logits with every segment removed, the locked ones too."""
        return self.of(fill, options)(np.ones((1, len(self._scene.segments)), bool))[0]

    def firm_tests(self, options: FillOptions, margin: float) -> list[Test]:
        rough = [Test(self.of(FIRM_FILLS[0], options, each), ROUGH_SHARE * margin) for each in ROUGHENINGS]
        return [
            *(Test(self.of(fill, options), margin) for fill in FIRM_FILLS),
            Test(self.of(GAP_FILL, options)),
            *rough,
        ]


def firm_margin(goal: Goal, scale: Scale, original: Floats, blank: Floats) -> float:
    """In the units of `goal.margin`. For a raw score, it does not depend on the score's unit or zero."""
    if scale is not RAW:
        return FIRM_MARGIN
    start, room = goal.margin(np.stack([original, blank])).tolist()
    return min(RAW_SHARE * (room - start), RAW_ROOM * room) if room > 0 else RAW_SHARE * -start


def set_key(removed: Removed) -> int:
    """The same for any order, and a few bytes where a frozenset would take kilobytes."""
    return sum(1 << column for column in removed)


def _with_noise(pixels: Pixels, seed: int) -> Pixels:
    noise = NOISE * np.random.default_rng(seed).standard_normal(pixels.shape, np.float32)
    return np.asarray(cv2.add(pixels, noise, dtype=cv2.CV_8U))


ROUGHENINGS: dict[str, Callable[[Pixels, int], Pixels]] = {
    "noise": _with_noise,
    "jpeg": lambda pixels, _: after_jpeg(pixels, JPEG_QUALITY),
}
