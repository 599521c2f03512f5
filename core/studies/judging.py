"""The model's answer for one picture, held against its true classes."""

from dataclasses import dataclass

from counterlens.core.arrays import Floats
from counterlens.core.models.classifier import Classifier
from counterlens.core.results.goals import goal_for
from counterlens.core.tables.truth import TrueClasses


@dataclass(frozen=True)
class Judgement:
    """`truth` is the true class in question: one that was `missed`, if any. `spurious` labels are on, but untrue."""

    truth: int
    findings: tuple[int, ...]
    missed: tuple[int, ...]
    spurious: tuple[int, ...]

    @property
    def is_mistake(self) -> bool:
        return bool(self.missed or self.spurious)


def is_said(classifier: Classifier, logits: Floats, index: int) -> bool:
    return bool(goal_for(classifier.rule, logits, index).met(logits[None])[0])


def judge(classifier: Classifier, logits: Floats, known: TrueClasses) -> Judgement:
    top, no_label = classifier.prediction(logits).index, len(logits) - 1
    missed = tuple(index for index in known.present if not is_said(classifier, logits, index))
    standing = classifier.rule.standing(logits)
    spurious = sorted((index for index in known.absent if standing[index] > 0), key=lambda index: -standing[index])
    truth = next(iter(missed), top if top in known.present else next(iter(known.present), no_label))
    return Judgement(truth, known.present, missed, tuple(spurious))
