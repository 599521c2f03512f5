"""The game behind an attribute table. Its players are the requested changes that are not already present."""

from functools import cached_property

import numpy as np

from counterlens.core.arrays import Coalitions, Floats, Pixels, sigmoid
from counterlens.core.attributes.explanation import ChangedPicture, Contribution, Reading, SideEffect
from counterlens.core.attributes.packs.predictor import signs
from counterlens.core.attributes.settings import LOG_ODDS, direction_of
from counterlens.core.attributes.variations import Inspection, Request, Variations
from counterlens.core.game import Game
from counterlens.core.models.classifier import Classifier, Prediction
from counterlens.core.shapley.values import ShapleyValues

LEAST_PROBABILITY = 1e-15


class AttributeGame:
    """`logits` are the original's. The value of a coalition is the `score` of class `scored`."""

    def __init__(
        self, classifier: Classifier, variations: Variations, request: Request, logits: Floats, scored: int, score: str
    ) -> None:
        self._classifier, self._variations, self._scored, self._score = classifier, variations, scored, score
        self._request = np.array(request)
        present = 0 if variations.present is None else signs(variations.present)
        self._players = np.flatnonzero((self._request != 0) & (self._request != present)).tolist()
        self.game = Game(len(self._players), self._render, classifier, original=logits)

    def value(self, coalitions: Coalitions) -> Floats:
        probability = self._classifier.probabilities(self.game(coalitions))[:, self._scored]
        if self._score != LOG_ODDS:
            return probability
        return np.log(np.maximum(probability, LEAST_PROBABILITY) / np.maximum(1 - probability, LEAST_PROBABILITY))

    @cached_property
    def outcome(self) -> ChangedPicture:
        logits = self.game(np.ones((1, self.game.players), bool))[0]
        return outcome_of(self._variations, tuple(self._request.tolist()), self._classifier.prediction(logits))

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
            )
            rows.append(row)
        falls = shares.after < shares.before
        return tuple(sorted(rows, key=lambda row: (row.already_present, row.value if falls else -row.value)))

    def steps(self, order: tuple[Contribution, ...] | None) -> tuple[Pixels, Floats]:
        """The pictures and logits as the changes are made in `order`, or with none, before and after them all."""
        names = [self._variations.names[index] for index in self._players]
        players = tuple(names.index(row.name) for row in order or () if not row.already_present)
        sets = [players[:count] for count in range(len(players) + 1)] if order else [(), tuple(range(len(names)))]
        coalitions = self.game.coalitions(sets)
        return self._render(coalitions), self.game(coalitions)

    @cached_property
    def _side_effects(self) -> list[tuple[SideEffect, ...]]:
        alone = self._requests(np.eye(self.game.players, dtype=bool))
        return [side_effects(self._variations, self._variations.inspect(request)) for request in alone]

    def _render(self, coalitions: Coalitions) -> Pixels:
        return np.stack([self._variations.render(request) for request in self._requests(coalitions)])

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
    return ChangedPicture(variations.render(request), prediction, readings, tuple(missed), effects, found.out_of_range)


def side_effects(variations: Variations, found: Inspection) -> tuple[SideEffect, ...]:
    if found.logits is None or found.declared is None:
        return ()
    return tuple(
        SideEffect(variations.names[index], direction_of(found.logits[index]), bool(found.declared[index]))
        for index in np.flatnonzero(found.moved)
    )
