"""Learns parts from lessons. docs/teaching.md explains the method."""

import itertools
from collections.abc import Sequence

import cv2
import numpy as np

from counterlens.core.errors import InputError
from counterlens.core.parts.lessons import UNKNOWN, UNMARKED, Lesson
from counterlens.core.parts.mlp import Mlp, schedule
from counterlens.core.parts.part import BACKGROUND, Part
from counterlens.core.parts.taught import TaughtParts, features
from counterlens.core.tasks import Progress, Task


def teach_parts(lessons: Sequence[Lesson], seed: int = 0) -> Task[TaughtParts]:
    """Raises `InputError` when there is too little to learn from."""
    yield Progress("Learning the parts")
    lessons = [each for each in lessons if each.parts]
    parts, random = _parts_of(lessons), np.random.default_rng(seed)
    keys = [each.key for each in parts]
    if len(parts) < 2:
        raise InputError("There is nothing to learn from yet; outline a part and give it a name.")
    inputs, allowed = [], []
    for lesson in lessons:
        own = features(lesson.pixels)
        table = np.zeros((len(lesson.parts) + 2, len(parts)), bool)
        table[[UNKNOWN, UNMARKED]] = True
        for index, part in enumerate(lesson.parts):
            table[index, keys.index(part.key)] = True
            table[UNMARKED, keys.index(part.key)] = part.key == BACKGROUND or not lesson.is_outlined(index)
        sets = table[cv2.resize(lesson.labels, own.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)]
        inputs.append(own[~sets.all(axis=2)])
        allowed.append(sets[~sets.all(axis=2)])
    rows, sets = np.concatenate(inputs), np.concatenate(allowed)
    if sets.any(axis=0).sum() < 2:
        raise InputError("Scribbles on one part are not enough; scribble on the background too.")
    network = Mlp((rows.shape[1], 32, len(parts)), random)
    for step, rate in enumerate(schedule(400, 0.02)):
        if not step % 100:
            yield Progress("Learning the parts", step, 400)
        batch = random.integers(len(rows), size=256)
        logits, tape = network.forward(rows[batch])
        odds = np.exp(logits - logits.max(axis=1, keepdims=True)) + 1e-12
        wanted = odds * sets[batch]
        network.learn(tape, odds / odds.sum(axis=1, keepdims=True) - wanted / wanted.sum(axis=1, keepdims=True), rate)
    return TaughtParts(parts, len(lessons), (*network.weights, *network.biases))


def _parts_of(lessons: Sequence[Lesson]) -> tuple[Part, ...]:
    """The background comes last."""
    marked = [part for lesson in lessons for part in lesson.parts]
    rest = Part(BACKGROUND, "", 0)
    values: dict[str, int] = {}
    for part in [*(part for lesson in lessons if lesson.keeps_values for part in lesson.parts), rest]:
        if part.value not in values.values():
            values.setdefault(part.key, part.value)
    free = (each for each in itertools.count(1) if each not in values.values())
    names = {part.key: part.name for part in reversed([*marked, rest])}
    colours = {part.key: part.colour for part in reversed(marked) if part.colour}
    keys = [*dict.fromkeys(part.key for part in marked if part.key != BACKGROUND), BACKGROUND]
    return tuple(Part(names[key], colours.get(key, ""), values[key] if key in values else next(free)) for key in keys)
