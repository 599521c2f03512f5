"""Which photo edits lead towards a class. They are chosen together, since one can undo what another gains."""

from functools import cache

import numpy as np

from counterlens.core.arrays import Floats
from counterlens.core.attributes.photo_edits import STAIN_EDITS, Edited, looks_stained
from counterlens.core.attributes.settings import DEFAULT_STRENGTH
from counterlens.core.attributes.variations import Request
from counterlens.core.errors import InputError
from counterlens.core.models.classifier import Classifier
from counterlens.core.results.goals import goal_for
from counterlens.core.shapley.cube import Cube
from counterlens.core.tasks import Progress, Task

MOST_EDITS = 5
STRENGTHS = (DEFAULT_STRENGTH, 0.45, 0.65, 1.0)
LEAST_GAIN = 0.02
"""In log-odds. A further edit that gains less is not worth its row."""
TINY = 1e-300


class EditProposer:
    """`logits` are those of the unedited picture."""

    def __init__(self, classifier: Classifier, edited: Edited, logits: Floats, target: int) -> None:
        self._classifier, self._target, self._goal = classifier, target, goal_for(classifier.rule, logits, target)
        self._logits = cache(lambda request: classifier(edited.render(request)[None])[0] if any(request) else logits)
        self._edited = edited
        left_out = () if looks_stained(edited.original) else STAIN_EDITS
        singles = np.eye(len(edited.names))[[name not in left_out for name in edited.names]]
        self._moves = np.vstack([singles, -singles])

    def propose(self, *, strengthen: bool) -> Task[Request]:
        """With `strengthen`, at the mildest strength that reaches the class, or else at full strength."""
        for strength in STRENGTHS if strengthen else STRENGTHS[:1]:
            request = yield from self._gathered(strength * self._moves)
            if self._is_reached(request):
                break
        if not request.any():
            full = " at full strength, and milder ones do not reach it" if strengthen else ""
            raise InputError(f"No photo edit brings the picture closer to that class{full}; set the changes yourself.")
        return tuple(request.tolist())

    def _gathered(self, moves: Floats) -> Task[Floats]:
        """Adds the edit that gains most on top of those chosen, as long as each of them keeps a positive share."""
        request = np.zeros(moves.shape[1])
        while np.count_nonzero(request) < MOST_EDITS and not self._is_reached(request):
            tries = request + moves[~moves[:, request != 0].any(axis=1)]
            gains = (yield from self._scores(tries))[:, 0] - (yield from self._scores(request[None]))[0, 0]
            least = LEAST_GAIN if request.any() and not self._classifier.rule.is_raw else 0
            for tried in tries[np.argsort(-gains, kind="stable")[: np.count_nonzero(gains > least)]]:
                if not self._only_cuts_off(tried) and (yield from self._all_help(tried)):
                    request = tried
                    break
            else:
                break
        return request

    def _only_cuts_off(self, request: Floats) -> bool:
        """Pushing a mark out of the frame says nothing about zoom or rotation."""
        if (cut := self._edited.cut_off(asked := tuple(request.tolist()))) is None:
            return False
        rows = self._logits((0.0,) * len(asked)), self._classifier(cut[None])[0], self._logits(asked)
        start, without, end = self._goal.odds(np.array(rows)).tolist()
        return bool(without - start > (end - start) / 2)

    def _all_help(self, request: Floats) -> Task[bool]:
        """Works out the very table that would follow, on both of its scales."""
        cube = Cube(int(np.count_nonzero(request)))
        requests = np.tile(request, (cube.size, 1))
        requests[:, request != 0] *= cube.coalitions
        return bool((cube.shapley((yield from self._scores(requests))) > 0).all())

    def _scores(self, requests: Floats) -> Task[Floats]:
        """The class's log-odds and probability, a row for each request. A raw score has only its way to go."""
        rows = []
        for done, request in enumerate(requests.tolist()):
            yield Progress("Trying edits together", done, len(requests), "edits")
            rows.append(self._logits(tuple(request)))
        if self._classifier.rule.is_raw:
            return self._goal.margin(np.array(rows))[:, None]
        probability = self._classifier.probabilities(np.array(rows))[:, self._target]
        return np.column_stack([np.log(probability + TINY) - np.log(1 - probability + TINY), probability])

    def _is_reached(self, request: Floats) -> bool:
        return bool(self._goal.met(self._logits(tuple(request.tolist()))[None])[0])
