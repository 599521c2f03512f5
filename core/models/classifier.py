"""The classifier: uint8 RGB pictures in, logits out."""

from dataclasses import dataclass

import numpy as np

from counterlens.core.arrays import Floats, Pixels
from counterlens.core.errors import InputError
from counterlens.core.models.labels import Labels
from counterlens.core.models.outputs import OutputPort
from counterlens.core.models.profile import Profile
from counterlens.core.models.rule import SCORES
from counterlens.core.models.runner import Runner

RUNNER_UP = "runner-up"
NO_LABEL = "no label"


@dataclass(frozen=True)
class Prediction:
    """`threshold` is the class's own, if it has one. With `is_raw`, both numbers are on the model's own scale."""

    index: int
    label: str
    probability: float
    threshold: float | None = None
    is_raw: bool = False


@dataclass(frozen=True)
class ModelRecord:
    """All that decides a model's scores, kept with every result. `labels` lack a multi-label model's extra class."""

    name: str
    sha256: str
    profile: Profile
    labels: Labels


class Classifier:
    """Call it with pictures of the profile's size, N×H×W×3, for logits, N×C (log p where the model gives p).

    Raises `InputError` if `profile` or `labels` do not fit the model.
    """

    def __init__(self, runner: Runner, profile: Profile, labels: Labels, *, name: str = "") -> None:
        self.runner = runner
        self.network = runner.network
        self.profile = profile
        self.rule = profile.rule
        name = name or self.network.path.name
        self.output = output_named(runner, profile.output)
        labels = labels.fitted(self.output.classes, name)
        self.record = ModelRecord(name, self.network.sha256, profile, labels)
        self.labels = Labels((*labels.names, NO_LABEL)) if self.rule.is_multi_label else labels
        self._thresholds = self.rule.limits(len(self.labels.names))
        self._check()

    def __call__(self, pictures: Pixels) -> Floats:
        return self.rule.logits(self.runner.scores(pictures, self.profile, self.output))

    def with_profile(self, profile: Profile) -> "Classifier":
        return Classifier(self.runner, profile, self.record.labels, name=self.record.name)

    def probabilities(self, logits: Floats) -> Floats:
        """The number shown for each class: its probability, unless `rule.is_raw`."""
        return self.rule.probabilities(logits)

    def prediction(self, logits: Floats, index: int | None = None) -> Prediction:
        """What one row of logits says of class `index`, by default the class that the rule decides on."""
        index = int(self.rule.standing(logits).argmax()) if index is None else index
        return self._prediction(index, float(self.probabilities(logits)[index]))

    def ranking(self, logits: Floats, count: int | None = None) -> list[Prediction]:
        """`count` classes: the one that the rule decides on, then the others by falling score."""
        probabilities = self.probabilities(logits).tolist()
        order = -logits
        order[self.rule.standing(logits).argmax()] = -np.inf
        return [self._prediction(i, probabilities[i]) for i in np.argsort(order, kind="stable")[:count].tolist()]

    def find_class(self, wanted: str | int, logits: Floats) -> int:
        """The class meant by an index, or by text: a label, an index, or "runner-up" among `logits`."""
        if isinstance(wanted, str):
            index = self.labels.find(wanted)
            if index is None and wanted.strip().casefold() == RUNNER_UP:
                index = self._runner_up(logits)
        else:
            index = int(wanted) if 0 <= wanted < len(logits) else None
        if index is None:
            raise InputError(f"{self.record.name} has no class “{wanted}”; {self.labels.suggest(str(wanted))}.")
        return index

    def _runner_up(self, logits: Floats) -> int:
        """Of independent labels, the likeliest that is still off."""
        if self.rule.is_multi_label and (off := np.flatnonzero(self.rule.standing(logits)[:-1] <= 0)).size:
            return int(off[logits[off].argmax()])
        return self.ranking(logits, 2)[1].index

    def _prediction(self, index: int, probability: float) -> Prediction:
        threshold = self._thresholds.get(self.rule.positive if self.rule.is_raw else index)
        return Prediction(index, self.labels.names[index], probability, threshold, self.rule.is_raw)

    def _check(self) -> None:
        name, port, size = self.record.name, self.runner.input, self.profile.size
        if (fixed := port.nearest(size)) != size:
            raise InputError(f"{name} takes only {fixed.width}×{fixed.height} pixels, not {size[0]}×{size[1]}.")
        if port.dtype == "uint8" and self.profile.preset != "0..255":
            raise InputError(f"{name} takes whole numbers from 0 to 255, so only the preset 0..255 fits it.")
        if self.rule.scores not in self.output.meanings:
            given, wanted = SCORES[self.output.scores].lower(), SCORES[self.rule.scores].lower()
            raise InputError(f"{name} gives {given}, which cannot be read as {wanted}.")
        if unknown := [index for index, _ in self.rule.thresholds if not 0 <= index < self.output.classes]:
            raise InputError(f"There is a threshold for class {unknown[0]}, which {name} does not have.")
        if self.rule.is_raw and not self.rule.thresholds:
            raise InputError(f"{name} gives one score with no fixed range, so it needs a threshold.")


def output_named(runner: Runner, name: str | None) -> OutputPort:
    """None means the first output with scores."""
    for port in runner.outputs:
        if name in (port.name, None):
            return port
    names = ", ".join(port.name for port in runner.outputs)
    raise InputError(f"{runner.network.path.name} has no scores in an output “{name}”; choose from {names}.")
