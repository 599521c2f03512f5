"""Undo and redo. A step keeps only the pixels that it changed."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from counterlens.core.project.subject import Subject
from counterlens.core.segments.runs import NOTHING, Runs
from counterlens.core.segments.segment_map import Drawn, SegmentMap

MAX_STEPS = 200
MAX_MODELS = 3


class State(NamedTuple):
    """The subject is part of it, since another crop, model or detail changes the automatic segments."""

    subject: Subject
    segments: SegmentMap


@dataclass(frozen=True)
class Step:
    """Leads from one state to another. Its runs have NOTHING wherever the two agree."""

    title: str
    subject: Subject
    ids: Runs
    automatic: Runs
    drawn: Mapping[int, Drawn]
    origin: str

    @classmethod
    def between(cls, title: str, start: State, end: State) -> "Step":
        old, new = start.segments, end.segments
        ids, automatic = _difference(old.ids, new.ids), _difference(old.automatic, new.automatic)
        return cls(title, end.subject, ids, automatic, new.drawn, new.origin)

    def take(self, start: State) -> State:
        old = start.segments
        ids, automatic = _patched(old.ids, self.ids), _patched(old.automatic, self.automatic)
        return State(self.subject, replace(old, ids=ids, automatic=automatic, drawn=self.drawn, origin=self.origin))


def _difference(old: Runs, new: Runs) -> Runs:
    if old is new:
        return Runs.filled(old.size, NOTHING)
    return new.combine(old, lambda wanted, present: np.where(wanted == present, NOTHING, wanted))


def _patched(old: Runs, difference: Runs) -> Runs:
    return old if difference.areas.keys() == {NOTHING} else difference.over(old)


class History:
    def __init__(self) -> None:
        self.undos: deque[Step] = deque(maxlen=MAX_STEPS)
        self.redos: deque[Step] = deque()
        self._gesture: object = None

    def record(self, title: str, before: State, after: State, gesture: object = None) -> None:
        """Changes that belong to the same `gesture`, such as one drag of a slider, undo together."""
        if gesture is not None and gesture is self._gesture:
            before = self.undos.pop().take(before)
        self.undos.append(Step.between(title, after, before))
        self.redos.clear()
        self._forget_old_models()
        self._gesture = gesture

    def undo(self, state: State) -> State:
        return self._move(state, self.undos, self.redos)

    def redo(self, state: State) -> State:
        return self._move(state, self.redos, self.undos)

    def _forget_old_models(self) -> None:
        """A step keeps its model loaded, and a model can take gigabytes."""
        while len({step.subject.classifier for step in self.undos}) > MAX_MODELS:
            self.undos.popleft()

    def _move(self, state: State, source: deque[Step], sink: deque[Step]) -> State:
        step = source.pop()
        reached = step.take(state)
        sink.append(Step.between(step.title, reached, state))
        self._gesture = None
        return reached
