"""The classifier: uint8 RGB pictures in, logits out."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from counterlens.core.arrays import Floats, Pixels
from counterlens.core.errors import InputError
from counterlens.core.images.geometry import Box
from counterlens.core.images.picture import Picture
from counterlens.core.models.network import Network
from counterlens.core.models.profile import ModelView, Profile
from counterlens.core.models.rule import BOUNDED, SLACK
from counterlens.core.models.runner import Runner
from counterlens.core.models.scales import PERCENT, RAW, Scale
from counterlens.core.tables.labels import Labels

RUNNER_UP = "runner-up"
NO_LABEL = "no label"
UNUSED_DROP = 100
"""How far an unused output's logit is put below all others, where it has no share in any probability."""


@dataclass(frozen=True)
class Prediction:
    """`threshold` is the class's own, if it has one. With `is_raw`, both numbers are on the model's own scale."""

    index: int
    label: str
    probability: float
    threshold: float | None = None
    is_raw: bool = False

    @property
    def scale(self) -> Scale:
        return RAW if self.is_raw else PERCENT

    @property
    def text(self) -> str:
        """The score as it is shown."""
        return self.scale.level(self.probability, self.threshold)

    def bar_length(self, score: float | None = None) -> float:
        """From 0 to 1, for its own score or another."""
        return self.scale.bar_length(self.probability if score is None else score, self.threshold)


@dataclass(frozen=True)
class ModelRecord:
    """All that decides a model's scores, kept with every result. `labels` lack a multi-label model's extra class."""

    name: str
    sha256: str
    profile: Profile
    labels: Labels


@dataclass(frozen=True, eq=False)
class ScoredView(ModelView):
    logits: Floats


class Classifier:
    """Call it with pictures of the profile's size, N×H×W×3, for logits, N×C (log p where the model gives p).

    `input` describes the tensor that it takes, and `files` are the ONNX file and any weights beside it.
    The outputs in `unused` are no classes: they never win, and no ranking has them.
    Raises `InputError` if `profile` or `labels` do not fit the model.
    """

    def __init__(self, runner: Runner, profile: Profile, labels: Labels, *, name: str = "") -> None:
        self._runner = runner
        self.input, self.files = runner.input, runner.network.files
        self.profile = profile
        self.rule = profile.rule
        name = name or runner.network.path.name
        self.output = runner.output_named(profile.output)
        labels = labels.fitted(self.output.classes, name)
        self.record = ModelRecord(name, runner.network.sha256, profile, labels)
        self.labels = Labels((*labels.names, NO_LABEL)) if self.rule.is_multi_label else labels
        self.unused = [] if self.rule.is_single else list(labels.unused)
        self._thresholds = self.rule.limits(len(self.labels.names))
        self._check()

    @classmethod
    def from_record(cls, path: Path, record: ModelRecord) -> "Classifier":
        """The classifier that `record` was kept of. Raises `InputError` if `path` holds any other model."""
        network = Network(path)
        if network.sha256 != record.sha256:
            raise InputError(f"{path} is not the model that this work was made with; it has changed, or is another.")
        return cls(Runner(network, record.profile.size), record.profile, record.labels, name=record.name)

    def __call__(self, pictures: Pixels) -> Floats:
        scores = self.output.read_as(self.rule.scores, self._runner.scores(pictures, self.profile, self.output))
        is_bounded = self.rule.scores in BOUNDED
        if self.unused:
            scores[:, self.unused] = 0
            scores[:, self.unused] = 0 if is_bounded else scores.min(axis=1, keepdims=True) - UNUSED_DROP
        if is_bounded and not -SLACK <= scores.min() <= scores.max() <= 1 + SLACK:
            low, high = scores.min() * self.output.full, scores.max() * self.output.full
            raise InputError(
                f"{self.record.name} gives scores from {low:.3g} to {high:.3g}, which are no probabilities; ask "
                "whoever made it what they are, and say so in its set-up or with --scores."
            )
        return self.rule.logits(scores)

    def look_at(self, picture: Picture, region: Box | None = None) -> ScoredView:
        """What the model sees of `picture`, as `Profile.view` gives it, with its row of logits."""
        view = self.profile.view(picture, region)
        return ScoredView(view.picture, view.crop, view.pixels, self(view.pixels[None])[0])

    def with_profile(self, profile: Profile) -> "Classifier":
        """The same model, fed otherwise. Raises `InputError` if `profile` does not fit it."""
        return Classifier(self._runner, profile, self.record.labels, name=self.record.name)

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
        ranked = np.argsort(order, kind="stable")
        return [self._prediction(i, probabilities[i]) for i in ranked[~np.isin(ranked, self.unused)][:count].tolist()]

    def find_class(self, wanted: str | int, logits: Floats) -> int:
        """The class meant by an index, or by text: a label, an index, or "runner-up" among `logits`."""
        if isinstance(wanted, str):
            index = self.labels.find(wanted)
            if index is None and wanted.strip().casefold() == RUNNER_UP:
                index = self._runner_up(logits)
        else:
            index = int(wanted) if 0 <= wanted < len(logits) else None
        if index in self.unused:
            raise InputError(f"Output {index} of {self.record.name} is unused, and so no class.")
        if index is None:
            raise InputError(f"{self.record.name} has no class “{wanted}”; {self.labels.suggest(str(wanted))}.")
        return index

    def _runner_up(self, logits: Floats) -> int:
        """Of independent labels, the likeliest that is still off."""
        off = np.setdiff1d(np.flatnonzero(self.rule.standing(logits)[:-1] <= 0), self.unused)
        if self.rule.is_multi_label and off.size:
            return int(off[logits[off].argmax()])
        return self.ranking(logits, 2)[1].index

    def _prediction(self, index: int, probability: float) -> Prediction:
        threshold = self._thresholds.get(self.rule.positive if self.rule.is_raw else index)
        return Prediction(index, self.labels.names[index], probability, threshold, self.rule.is_raw)

    def _check(self) -> None:
        name, port, size = self.record.name, self.input, self.profile.size
        if (fixed := port.nearest(size)) != size:
            raise InputError(f"{name} takes only {fixed.width}×{fixed.height} pixels, not {size[0]}×{size[1]}.")
        if port.dtype == "uint8" and self.profile.preset != "0..255":
            raise InputError(f"{name} takes whole numbers from 0 to 255, so only the preset 0..255 fits it.")
        self.output.check_kind(self.rule.scores, name)
        if len(self.labels.names) - len(self.unused) < 2:
            raise InputError(f"Too few outputs of {name} have a name; only an unused one may have none.")
        if unknown := [index for index, _ in self.rule.thresholds if not 0 <= index < self.output.classes]:
            raise InputError(f"There is a threshold for class {unknown[0]}, which {name} does not have.")
        if self.rule.is_raw and not self.rule.thresholds:
            raise InputError(f"{name} gives one score with no fixed range, so it needs a threshold.")
