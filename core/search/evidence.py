"""The evidence map: how much each segment matters over all the sets scored, and which ones nothing can replace."""

import math
from dataclasses import dataclass

import numpy as np

from counterlens.core.arrays import Floats
from counterlens.core.search.trial import Trial

MOST_SETS = 400
MISFIT = 0.05
"""How far effects are taken not to add up, against the variance of removing everything. More gives a smoother map."""
STAND_INS = 1.0
"""How many further segments may go in place of one that stays, for each segment of the answer."""
MOST_TRIED = 24
"""A larger answer is made of so many small pieces that no single one of them is worth calling essential."""


@dataclass(frozen=True)
class EvidenceMap:
    """No answer was found that spares an `essential` segment.

    `weights` go by segment id, from 0 to 1: half for its effect in the sets scored, and half for being in answers.
    """

    weights: dict[int, float]
    essential: tuple[int, ...]


def map_evidence(trial: Trial) -> EvidenceMap:
    """For a trial that has an answer. It costs a few calls for each segment of that."""
    weights, ids = _effects(trial), trial.scene.segments
    essential = set(trial.answer).intersection(*trial.answers.sets)
    if not trial.answers.all_listed:
        others = sorted(set(trial.players) - set(trial.answer), key=lambda each: -weights[each])
        wider = (*trial.answer, *others[: math.ceil(STAND_INS * len(trial.answer))])
        tried = sorted(essential) if len(essential) <= MOST_TRIED else []
        spared = trial.criterion.judge([tuple(each for each in wider if each != kept) for kept in tried]).met
        essential = {kept for kept, is_spared in zip(tried, spared, strict=True) if not is_spared}
    in_answers = trial.criterion.game.coalitions([*trial.answers.sets] or [trial.answer]).mean(axis=0)
    scaled = (weights / (weights.max() or 1) + in_answers) / 2
    return EvidenceMap(
        {ids[each]: float(scaled[each]) for each in trial.players}, tuple(ids[each] for each in sorted(essential))
    )


def _effects(trial: Trial) -> Floats:
    """A ridge regression of the sets' odds on their segments. One that its fill hardly alters is held near 0."""
    (_, start), *history = trial.history
    sets, odds = zip(*history[: MOST_SETS // 2], *history[MOST_SETS // 2 :][-MOST_SETS // 2 :], strict=True)
    rows, prior = trial.criterion.game.coalitions(list(sets)).astype(float), trial.salience() ** 2
    prior[list(trial.answer)] = prior.max()  # Else the neighbours of a small mark would get its credit.
    weighted = rows * prior / prior.sum()
    gains = np.linalg.solve(weighted @ rows.T + MISFIT * np.eye(len(rows)), np.array(odds) - start)
    return np.maximum(gains @ weighted, 0)
