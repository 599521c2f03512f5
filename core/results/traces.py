"""Which classes to follow through the steps of an explanation."""

from dataclasses import dataclass

from counterlens.core.arrays import Floats
from counterlens.core.models.classifier import Classifier, Prediction

MAX_TRACES = 4


@dataclass(frozen=True)
class Trace:
    """One class's probability on the original, and after each further segment is removed."""

    index: int
    label: str
    probabilities: tuple[float, ...]
    threshold: float | None = None
    is_raw: bool = False

    def at(self, step: int) -> Prediction:
        return Prediction(self.index, self.label, self.probabilities[step], self.threshold, self.is_raw)


def traces_of(classifier: Classifier, logits: Floats, target: int | None) -> tuple[Trace, ...]:
    """The first class, the class it gives way to (or might), and any other that leads on the way."""
    leaders = [classifier.prediction(row).index for row in logits]
    rival = next(each.index for each in classifier.ranking(logits[-1], 2) if each.index != leaders[0])
    classes = list(dict.fromkeys([leaders[0], rival if target is None else target, *reversed(leaders)]))
    # The two classes of a raw score share it, and so one trace.
    is_raw, values = classifier.rule.is_raw, classifier.probabilities(logits)
    starts = [
        classifier.prediction(logits[0], index)
        for index in ([classifier.rule.positive] if is_raw else classes[:MAX_TRACES])
    ]
    return tuple(
        Trace(
            each.index, "Score" if is_raw else each.label, tuple(values[:, each.index].tolist()), each.threshold, is_raw
        )
        for each in starts
    )
