"""A probe's figures, counted from its answers for the pictures that count."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from counterlens.core.arrays import Indices
from counterlens.core.probes.kinds import STAMP, STANDARD
from counterlens.core.stored.probe import NOT_TRIED, Example, ModelAnswers, ProbeRecord
from counterlens.core.validation.rates import Rate

UNRECOGNISED = "no likely class"


@dataclass(frozen=True)
class Effect:
    """What one step did. `to` counts the classes that answers gained, `lost` those they lost, and `given` them all.

    `turned` is the share that gained the probe's `target`, of those that could: those that did not have it already.
    """

    changed: Rate
    to: Counter[str]
    lost: Counter[str]
    given: Counter[str]
    turned: Rate | None


@dataclass(frozen=True)
class ModelEffects:
    name: str
    steps: list[Effect]
    control: Effect

    @property
    def pictures(self) -> int:
        return self.control.changed.total

    def changes(self, step: int) -> bool:
        """Whether the step changes clearly more answers than the control."""
        return _exceeds(self.steps[step].changed, self.control.changed)

    def is_clear(self, step: int) -> bool:
        return self.changes(step) or self.turns

    @property
    def turns(self) -> bool:
        """Whether the mark gives the target clearly more often than the control."""
        own, control = self.steps[0].turned, self.control.turned
        return bool(own and control and _exceeds(own, control))


@dataclass(frozen=True, eq=False)
class ProbeResult:
    """What a probe did to each model's answers. `rows` are those of the `record` that count.

    `expected` pictures should have been probed, the `unreadable` ones could not be, and `absent_model` was not.
    """

    record: ProbeRecord
    rows: Sequence[int]
    expected: int
    unreadable: Mapping[str, str]
    name: str = ""
    absent_model: str = ""

    @property
    def pictures(self) -> int:
        return self.models[0].pictures

    @cached_property
    def target(self) -> str:
        """The class that a mark was evidence for, or else the one that it gave most often, if that is clear."""
        if self.record.kind != STAMP or self.record.suspected:
            return self.record.suspected
        gains = sum((self._effects(each, "").steps[0].to for each in self.record.models), Counter[str]())
        likeliest = next((name for name, _ in gains.most_common(1)), "")
        return likeliest if any(self._effects(each, likeliest).turns for each in self.record.models) else ""

    @cached_property
    def models(self) -> list[ModelEffects]:
        """The study's own model first."""
        return [self._effects(each, self.target) for each in self.record.models]

    @property
    def judged_steps(self) -> range:
        """A blank field ought to change the answer, so it is not held against the control."""
        return range(self.record.kind == STANDARD, len(self.record.steps))

    @property
    def is_shown(self) -> bool:
        """Whether any step differs from its control, for any model."""
        return any(model.is_clear(step) for model in self.models for step in self.judged_steps)

    @cached_property
    def examples(self) -> list[Example]:
        counted = set(self.rows)
        return [each for each in self.record.examples if each.picture in counted]

    def said(self, example: Example) -> list[tuple[str, str, str]]:
        """Each model's answers before, after and for the control."""
        found = []
        for model in self.record.models:
            row = model.chosen[example.picture]
            before, after, control = (
                "–" if row[at] == NOT_TRIED else ", ".join(_names(model, row[at])) for at in (0, example.step + 1, -1)
            )
            found.append((before, after, control))
        return found

    def _effects(self, model: ModelAnswers, target: str) -> ModelEffects:
        table = np.array(model.chosen, np.intp)[list(self.rows)]
        before, *afters = table[table[:, 0] != NOT_TRIED].T
        own = target if target in model.classes else None
        *steps, control = (_effect(model, before, after, own) for after in afters)
        return ModelEffects(model.name, steps, control)


def _effect(model: ModelAnswers, before: Indices, after: Indices, target: str | None) -> Effect:
    to, lost, given, could, did = Counter[str](), Counter[str](), Counter[str](), 0, 0
    for (old, new), number in Counter(zip(before.tolist(), after.tolist(), strict=True)).items():
        had, has = _names(model, old), _names(model, new)
        to.update({name: number for name in has if old != new and (name not in had or not model.is_multi_label)})
        lost.update({name: number for name in had if name not in has})
        given.update(dict.fromkeys(has, number))
        could += number * (target not in had)
        did += number * (target not in had and target in has)
    turned = Rate(did, could) if target else None
    return Effect(Rate(int((before != after).sum()), len(before)), to, lost, given, turned)


def _names(model: ModelAnswers, answer: int) -> list[str]:
    return [model.classes[index] for index in model.answers[answer]] or [UNRECOGNISED]


def _exceeds(rate: Rate, control: Rate) -> bool:
    return rate.interval[0] > control.interval[1]
