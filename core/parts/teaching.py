"""Learns parts from lessons. docs/teaching.md explains the method."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from counterlens.core.arrays import Floats, Indices, Mask
from counterlens.core.errors import InputError
from counterlens.core.networks.catalog import FEATURES
from counterlens.core.parts.completing import Sheet, completed, with_background
from counterlens.core.parts.doubt import Usual, wavering
from counterlens.core.parts.grid import FINEST_SIDE, USUAL_SIDE, size_of
from counterlens.core.parts.hints import AXES, hints_from, learn_hints
from counterlens.core.parts.lessons import Lesson
from counterlens.core.parts.looks import Looks
from counterlens.core.parts.part import BACKGROUND, MOST_PARTS, Part
from counterlens.core.parts.stage import Stage, examples
from counterlens.core.parts.taught import TaughtParts, finished, guesses_of
from counterlens.core.parts.tidying import smallest_taught
from counterlens.core.parts.variants import misled, moved, movement, recoloured
from counterlens.core.tasks import Progress, Task
from counterlens.core.threads import one_thread

MOST_LESSONS = 200
STAGES, STEPS = 2, 700
VARIANTS, LEAST_VARIANTS, EXAMPLES = 45, 15, 45_000
"""Pictures for each stage, on the usual grid and on a finer one; and pixels from them all."""
VERSIONS, LESSONS_WITH_VERSIONS = 3, 12
"""The network sees each of a few lessons in several ways, and each of many in one."""


@dataclass(frozen=True, eq=False)
class _Material:
    """A lesson with every pixel labelled. The hints' `weights` were learnt without it."""

    rgb: Floats
    labels: Indices
    is_sure: Mask
    patches: Sequence[Floats]
    weights: Floats

    def variant(self, number: int, random: np.random.Generator) -> tuple[Looks, Indices]:
        """Number 0 is the picture itself. Labels that are not sure are -1."""
        hints = hints_from(self.patches[number % len(self.patches)], self.weights, size_of(self.rgb))
        wanted = np.where(self.is_sure, self.labels, -1).astype(np.int16)
        if not number:
            return Looks.of(self.rgb, hints), wanted
        matrix = movement(wanted, random)
        rgb = moved(recoloured(self.rgb, random, self.labels), matrix)
        return Looks.of(rgb, np.stack([moved(each, matrix) for each in misled(hints, random)])), moved(wanted, matrix)


def teach_parts(lessons: Sequence[Lesson], seed: int = 0, *, with_network: bool = True) -> Task[TaughtParts]:
    """The network helps if it is installed. Raises `InputError` when there is too little to learn from."""
    yield Progress("Looking at the marks")
    lessons = [each for each in lessons if each.parts]
    check_lesson_count(len(lessons))
    parts, random = _parts_of(lessons), np.random.default_rng(seed)
    uses_network = with_network and FEATURES.is_ready
    versions = VERSIONS if uses_network and len(lessons) <= LESSONS_WITH_VERSIONS else 1
    patches, sides = [], []
    for done, lesson in enumerate(lessons):
        yield Progress("Looking at the pictures", done, len(lessons), "pictures")
        patches.append([lesson.patches(each, with_network=uses_network) for each in range(versions)])
        sides.append(lesson.side_needed)
    side = int(np.clip(np.median(sides), USUAL_SIDE, FINEST_SIDE))
    with one_thread():
        hints, material = _prepared(with_background([each.sheet(parts, side) for each in lessons]), patches, random)
        stages = yield from _learn_stages(material, side, len(parts), random)
        smallest = smallest_taught([each.labels for each in material], len(parts) - 1)
        waverings = []
        for each in material[:VARIANTS]:
            guesses = guesses_of(stages, each.variant(0, random)[0])
            waverings.append(wavering([*guesses, finished(guesses[-1], smallest)]))
    usual = Usual.of([(each.rgb, each.labels) for each in material], len(parts), waverings)
    return TaughtParts(parts, len(lessons), uses_network, side, hints, stages, smallest, usual)


def check_lesson_count(count: int) -> None:
    if count > MOST_LESSONS:
        raise InputError(f"{count:,} pictures are more than the limit of {MOST_LESSONS} to teach on; a few suffice.")


def _parts_of(lessons: Sequence[Lesson]) -> tuple[Part, ...]:
    """Each under its first spelling, with the background last. Raises `InputError`."""
    marked = [part for lesson in lessons for part in lesson.parts]
    keys = [*dict.fromkeys(part.key for part in marked if part.key != BACKGROUND), BACKGROUND]
    if len(keys) == 1:
        raise InputError("There is nothing to learn from yet; outline a part or scribble on it, and give it a name.")
    if len(keys) > MOST_PARTS + 1:
        raise InputError(f"The pictures have {len(keys) - 1} parts in all; the limit is {MOST_PARTS}.")
    if unclear := {str(lesson.values.get(BACKGROUND)) for lesson in lessons if BACKGROUND in lesson.values} & {*keys}:
        raise InputError(f"The value {min(unclear)} seems the background in only some label maps; name every value.")
    values: dict[str, int] = {}
    for key, value in [*(each for lesson in lessons for each in lesson.values.items()), (BACKGROUND, 0)]:
        if value not in values.values():
            values.setdefault(key, value)
    free = (each for each in itertools.count(1) if each not in values.values())
    names = {BACKGROUND: BACKGROUND} | {part.key: part.name for part in reversed(marked)}
    colours = {part.key: part.colour for part in reversed(marked) if part.colour}
    return tuple(Part(names[key], colours.get(key, ""), values[key] if key in values else next(free)) for key in keys)


def _prepared(
    sheets: Sequence[Sheet], patches: Sequence[Sequence[Floats]], random: np.random.Generator
) -> tuple[Floats, list[_Material]]:
    """The weights of the hints, and what the stages learn from."""
    weights, without = learn_hints(patches, [each.known for each in sheets])
    hints = [
        hints_from(own[0], weights[:, :-AXES], size_of(sheet.rgb)) for own, sheet in zip(patches, sheets, strict=True)
    ]
    filled = completed(sheets, hints, random)
    if not all(each.is_complete for each in sheets):
        indices = np.arange(len(sheets[0].allowed))[:, None, None]
        weights, without = learn_hints(patches, [(labels == indices) & sure for labels, sure in filled])
    together = zip(sheets, filled, patches, without, strict=True)
    return weights, [_Material(sheet.rgb, *labels, own, others) for sheet, labels, own, others in together]


def _learn_stages(
    material: Sequence[_Material], side: int, count: int, random: np.random.Generator
) -> Task[tuple[Stage, ...]]:
    """Each stage gets new variants, on which those before it make real mistakes."""
    rounds = math.ceil(max(VARIANTS * (USUAL_SIDE / side) ** 2, LEAST_VARIANTS) / len(material))
    variants, stages = list(itertools.product(range(rounds), material)), list[Stage]()
    for _ in range(STAGES):
        rows, wanted = [], []
        for done, (number, each) in enumerate(variants, start=len(stages) * len(variants)):
            yield Progress("Learning the parts", done, STAGES * len(variants))
            looks, labels = each.variant(number if rounds > 1 else done, random)
            chosen = examples(labels, EXAMPLES // len(variants), random)
            features = looks.given(guesses_of(stages, looks)[-1] if stages else None)
            rows.append(features.reshape(-1, labels.size).take(chosen, axis=1).T)
            wanted.append(labels.ravel()[chosen])
        stages.append(
            Stage.learnt(np.concatenate(rows), np.concatenate(wanted)[:, None] == range(count), STEPS, random)
        )
    return tuple(stages)
