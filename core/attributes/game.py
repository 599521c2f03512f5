"""The game behind an attribute table. Its players are the requested changes that are not already present."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from counterlens.core.arrays import Coalitions, Floats, Pixels, sigmoid
from counterlens.core.attributes.confinement import confined, share_outside
from counterlens.core.attributes.explanation import ChangedPicture, Contribution, Reading, SideEffect
from counterlens.core.attributes.packs.predictor import signs
from counterlens.core.attributes.photo_edits import Edited
from counterlens.core.attributes.settings import LOG_ODDS, PROBABILITY, direction_of
from counterlens.core.attributes.variations import Inspection, Request, Variations
from counterlens.core.game import Game
from counterlens.core.models.classifier import Classifier, Prediction
from counterlens.core.models.scales import SCALES
from counterlens.core.shapley.values import ShapleyValues

LEAST_PROBABILITY = 1e-15
OUTSIDE = "Outside their parts"
SPILL, SLIGHT = 0.01, 0.05
"""What goes unremarked outside the parts: a share of the change in the pixels, and of the least axis in the score."""


class AttributeGame:
    """`logits` are the original's. The value of a coalition is the `score` of class `scored`.

    Where changes spill out of their parts, coalitions are scored without the spill, whose effect stays `uncredited`.
    """

    def __init__(
        self, classifier: Classifier, variations: Variations, request: Request, logits: Floats, scored: int, score: str
    ) -> None:
        self._classifier, self._variations, self._scored, self._score = classifier, variations, scored, score
        self._whole, self._request = request, np.array(request)
        present = 0 if variations.present is None else signs(variations.present)
        self._players = np.flatnonzero((self._request != 0) & (self._request != present)).tolist()
        self.game = Game(len(self._players), self._render, classifier, original=logits)
        self._everyone = np.ones((1, self.game.players), bool)
        self._scale = classifier.prediction(logits).scale if score == PROBABILITY else SCALES[score]

    def value(self, coalitions: Coalitions) -> Floats:
        return self._value(self.game(coalitions))

    @cached_property
    def uncredited(self) -> float:
        """What the changes outside the parts add to the score, once all else is changed. 0 if that is slight."""
        if not self._spills:
            return 0.0
        within = self._classifier(confined(self._variations, self._whole)[None])
        self.game.calls += 1
        start, end = self._value(np.stack([within[0], self._outcome_logits])).tolist()
        # Changes outside that decide the class are never slight.
        is_same = self._classifier.prediction(within[0]).index == self.outcome.prediction.index
        return 0.0 if is_same and abs(end - start) < SLIGHT * self._scale.least_span(start) else end - start

    def _value(self, logits: Floats) -> Floats:
        probability = self._classifier.probabilities(logits)[:, self._scored]
        if self._score != LOG_ODDS:
            return probability
        return np.log(np.maximum(probability, LEAST_PROBABILITY) / np.maximum(1 - probability, LEAST_PROBABILITY))

    @cached_property
    def outcome(self) -> ChangedPicture:
        outcome = outcome_of(self._variations, self._whole, self._classifier.prediction(self._outcome_logits))
        if not isinstance(self._variations, Edited) or (cut := self._variations.cut_off(self._whole)) is None:
            return outcome
        rows = self.game(~self._everyone)[0], self._classifier(cut[None])[0], self._outcome_logits
        start, without, end = self._value(np.stack(rows)).tolist()
        is_marked = abs(end - start) >= self._scale.least_span(start) / 2
        return replace(outcome, by_cutting_off=is_marked and (without - start) / (end - start) > 0.5)

    def contributions(self, shares: ShapleyValues) -> tuple[Contribution, ...]:
        """Those that do most for the overall change come first, and those already present last."""
        rows = []
        for index in np.flatnonzero(self._request).tolist():
            name, amount = self._variations.names[index], float(self._request[index])
            player = self._players.index(index) if index in self._players else None
            row = Contribution(
                name=name,
                direction=direction_of(amount),
                value=0.0 if player is None else shares.values[player],
                standard_error=None if player is None or shares.errors is None else shares.errors[player],
                reached=name not in self.outcome.missed,
                already_present=player is None,
                side_effects=() if player is None else self._side_effects[player],
                strength=abs(amount) if self._variations.present is None else None,
                outside=None if player is None else self._outside[player],
            )
            rows.append(row)
        falls = shares.after < shares.before
        rows.sort(key=lambda row: (row.already_present, row.value if falls else -row.value))
        if self.uncredited:
            rest = Contribution(OUTSIDE, "up", self.uncredited, None, True, False, (), None, credited=False)
            rows.insert(self.game.players, rest)
        return tuple(rows)

    def steps(self, order: tuple[Contribution, ...] | None) -> tuple[Pixels, Floats]:
        """The pictures and logits as the changes are made in `order`, or with none, before and after them all."""
        names = [self._variations.names[index] for index in self._players]
        players = tuple(names.index(row.name) for row in order or () if row.credited and not row.already_present)
        sets = [players[:count] for count in range(len(players) + 1)] if order else [(), tuple(range(len(names)))]
        coalitions = self.game.coalitions(sets)
        pictures, logits = self._render(coalitions), self.game(coalitions)
        if not self.uncredited:
            return pictures, logits
        kept = slice(None if order else 1)
        return np.stack([*pictures[kept], self.outcome.picture]), np.stack([*logits[kept], self._outcome_logits])

    @cached_property
    def _outcome_logits(self) -> Floats:
        if not self._spills:
            return np.asarray(self.game(self._everyone)[0])
        self.game.calls += 1
        return np.asarray(self._classifier(self._variations.render(self._whole)[None])[0])

    @cached_property
    def _outside(self) -> list[float | None]:
        """For each player alone, and last for all together."""
        requests = self._requests(np.vstack([np.eye(self.game.players, dtype=bool), self._everyone]))
        return [share_outside(self._variations, request) for request in requests]

    @cached_property
    def _spills(self) -> bool:
        return any(share and share > SPILL for share in self._outside)

    @cached_property
    def _side_effects(self) -> list[tuple[SideEffect, ...]]:
        alone = self._requests(np.eye(self.game.players, dtype=bool))
        return [side_effects(self._variations, self._variations.inspect(request)) for request in alone]

    def _render(self, coalitions: Coalitions) -> Pixels:
        return np.stack([self._picture(request) for request in self._requests(coalitions)])

    def _picture(self, request: Request) -> Pixels:
        if not self._spills or (request == self._whole and not self.uncredited):
            return self._variations.render(request)
        return confined(self._variations, request)

    def _requests(self, coalitions: Coalitions) -> list[Request]:
        """What is already present is part of every request, so that it is kept."""
        requests = np.tile(self._request, (len(coalitions), 1))
        requests[:, self._players] *= coalitions
        return list(map(tuple, requests.tolist()))


def outcome_of(variations: Variations, request: Request, prediction: Prediction) -> ChangedPicture:
    found = variations.inspect(request)
    missed = [variations.names[index] for index in np.flatnonzero(request) if not found.reached[index]]
    readings: tuple[Reading, ...] = ()
    if variations.present is not None and found.logits is not None:
        chances = sigmoid(np.array([variations.present, found.logits], float))
        readings = tuple(map(Reading, variations.names, *chances.tolist()))
    effects = side_effects(variations, found)
    picture, outside = variations.render(request), share_outside(variations, request)
    return ChangedPicture(picture, prediction, readings, tuple(missed), effects, found.out_of_range, outside)


def side_effects(variations: Variations, found: Inspection) -> tuple[SideEffect, ...]:
    if found.logits is None or found.declared is None:
        return ()
    return tuple(
        SideEffect(variations.names[index], direction_of(found.logits[index]), bool(found.declared[index]))
        for index in np.flatnonzero(found.moved)
    )
