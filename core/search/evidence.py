"""The evidence map: how much each segment matters over all the sets scored, and which ones nothing can replace."""

import itertools
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from counterlens.core.arrays import Floats
from counterlens.core.search.trial import Trial
from counterlens.core.tasks import Cancelled

MOST_SETS = 400
MISFIT = 0.05
"""How far effects are taken not to add up, against the variance of removing everything. More gives a smoother map."""
STAND_INS = (1, 2, 4, 8, 16, 64)
"""How many of the next best segments go in place of one that stays. Removing more does not always help."""
MOST_TRIED = 24
"""A larger answer is made of so many small pieces that no single one of them is worth calling essential."""


@dataclass(frozen=True)
class EvidenceMap:
    """No answer was found that spares an `essential` segment. It is None where none was sought.

    `weights` go by segment id, from 0 to 1: half for its effect in the sets scored, and half for being in answers.
    """

    weights: dict[int, float]
    essential: tuple[int, ...] | None


def map_evidence(trial: Trial) -> EvidenceMap:
    """For a trial that has an answer. It costs a few calls for each segment of that."""
    weights, ids, essential = _effects(trial), trial.scene.segments, None
    if trial.answers.all_listed or len(trial.answer) <= MOST_TRIED:
        with suppress(Cancelled):
            essential = tuple(ids[each] for each in _without_stand_in(trial, weights))
    in_answers = trial.criterion.game.coalitions([*trial.answers.sets] or [trial.answer]).mean(axis=0)
    scaled = (weights / (weights.max() or 1) + in_answers) / 2
    return EvidenceMap({ids[each]: float(scaled[each]) for each in trial.players}, essential)


def _without_stand_in(trial: Trial, weights: Floats) -> list[int]:
    needed = sorted(set(trial.answer).intersection(*trial.answers.sets))
    others = sorted(set(trial.players) - set(trial.answer), key=lambda each: -weights[each])
    for more in () if trial.answers.all_listed else sorted({min(each, len(others)) for each in STAND_INS}):
        wider = (*trial.answer, *others[:more])
        spared = trial.criterion.judge([tuple(each for each in wider if each != kept) for kept in needed]).met
        if not (needed := list(itertools.compress(needed, ~spared))):
            break
    return needed


def _effects(trial: Trial) -> Floats:
    """A ridge regression of the sets' odds on their segments. One that its fill hardly alters is held near 0."""
    (_, start), *history = trial.history
    sets, odds = zip(*history[: MOST_SETS // 2], *history[MOST_SETS // 2 :][-MOST_SETS // 2 :], strict=True)
    rows, prior = trial.criterion.game.coalitions(list(sets)).astype(float), trial.salience() ** 2
    prior[list(trial.answer)] = prior.max()  # Else the neighbours of a small mark would get its credit.
    weighted = rows * prior / prior.sum()
    gains = np.linalg.solve(weighted @ rows.T + MISFIT * np.eye(len(rows)), np.array(odds) - start)
    return np.maximum(gains @ weighted, 0)
