"""The classifier: uint8 RGB pictures in, logits out."""

from dataclasses import dataclass

import numpy as np

from counterlens.core.arrays import Floats, Pixels
from counterlens.core.errors import InputError
from counterlens.core.models.labels import Labels
from counterlens.core.models.network import Network
from counterlens.core.models.ports import InputPort, are_probabilities, score_rows
from counterlens.core.models.profile import Profile

RUNNER_UP = "runner-up"
LOWEST_LOGIT = -1e30
"""Stands for minus infinity, with which margins could not be subtracted."""
PIXELS_PER_RUN = 2 * 256**2
"""A larger batch is slower per picture, because its activations no longer fit in the processor's cache."""


@dataclass(frozen=True)
class Prediction:
    index: int
    label: str
    probability: float


@dataclass(frozen=True)
class ModelRecord:
    """All that decides a model's scores, kept with every result."""

    name: str
    sha256: str
    profile: Profile
    labels: Labels


class Classifier:
    """Call it with pictures of the profile's size, N×H×W×3, for logits, N×C (log p where the model gives p)."""

    def __init__(self, network: Network, profile: Profile, labels: Labels | None = None, *, name: str = "") -> None:
        self.network = network
        self.profile = profile
        self._port = InputPort.of(network)
        self._batch = self._port.batch
        rows = self._probe()
        self._gives_probabilities = are_probabilities(network, rows)
        self.labels = labels or Labels.numbered(rows.shape[1])
        self.record = ModelRecord(name or network.path.name, network.sha256, profile, self.labels)
        if len(self.labels.names) != rows.shape[1]:
            count = len(self.labels.names)
            raise InputError(f"There are {count} labels, but {self.record.name} has {rows.shape[1]} classes.")

    def __call__(self, pictures: Pixels) -> Floats:
        scores = self._scores(pictures)
        if self._gives_probabilities:
            return np.log(np.maximum(scores, np.finfo(np.float32).tiny))
        return np.maximum(scores, LOWEST_LOGIT)

    def probabilities(self, logits: Floats) -> Floats:
        weights = np.exp(logits - logits.max(axis=-1, keepdims=True), dtype=np.float64)
        return weights / weights.sum(axis=-1, keepdims=True)

    def prediction(self, logits: Floats, index: int | None = None) -> Prediction:
        """What one row of logits says of class `index`, by default the class that the model decides on."""
        index = int(logits.argmax()) if index is None else index
        return Prediction(index, self.labels.names[index], float(self.probabilities(logits)[index]))

    def ranking(self, logits: Floats, count: int | None = None) -> list[Prediction]:
        """The `count` most likely classes, best first."""
        probabilities = self.probabilities(logits).tolist()
        order = np.argsort(-logits, kind="stable")[:count].tolist()
        return [Prediction(index, self.labels.names[index], probabilities[index]) for index in order]

    def find_class(self, wanted: str | int, logits: Floats) -> int:
        """The class meant by an index, or by text: a label, an index, or "runner-up" among `logits`."""
        if isinstance(wanted, str):
            index = self.labels.find(wanted)
            if index is None and wanted.strip().casefold() == RUNNER_UP:
                index = self.ranking(logits, 2)[1].index
        else:
            index = int(wanted) if 0 <= wanted < len(logits) else None
        if index is None:
            raise InputError(f"{self.record.name} has no class “{wanted}”; {self.labels.suggest(str(wanted))}.")
        return index

    def _probe(self) -> Floats:
        """Scores of two test pictures. A model may declare a free batch size and still manage only one picture."""
        width, height = self.profile.size
        pictures = np.random.default_rng(0).integers(0, 256, (2, height, width, 3), np.uint8)
        pictures[0] = 128
        try:
            return self._scores(pictures)
        except InputError:
            self._batch = self._batch or 1
            return self._scores(pictures)

    def _scores(self, pictures: Pixels) -> Floats:
        batch = self._batch or max(1, PIXELS_PER_RUN // pictures[0, ..., 0].size)
        rows = []
        for start in range(0, len(pictures), batch):
            part = pictures[start : start + batch]
            fed = np.resize(part, (batch, *part.shape[1:])) if self._batch else part
            rows.append(score_rows(self.network, self.network(self._port.tensor(fed, self.profile)), len(fed)))
        return np.concatenate(rows)[: len(pictures)]
