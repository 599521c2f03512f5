"""Trains both shift predictors of a pack. docs/attribute-methods.md explains the scheme."""

import math
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from counterlens.core.arrays import Floats
from counterlens.core.attributes.learning.examples import CHUNK, Examples, gather, read_robustly, sketched
from counterlens.core.attributes.learning.learners import Shifter, StandIn
from counterlens.core.attributes.learning.quality import measure, real_flips, single_flips
from counterlens.core.attributes.learning.space import Space
from counterlens.core.attributes.packs.manifest import LOOK, PLAIN_SHIFT, SHIFT, Quality, TrainingReport
from counterlens.core.attributes.packs.networks import Networks
from counterlens.core.attributes.packs.predictor import ShiftPredictor, signs
from counterlens.core.errors import InputError
from counterlens.core.tasks import Progress, Task

ROUNDS = 6
GENERATED, RECONSTRUCTED, ATTEMPTS, TESTED = 2400, 1200, 600, 180
STAND_IN_STEPS, SKETCHER_STEPS, SHIFTER_STEPS = 3000, 1200, 3000
LEAST_EFFORT, MOST_EFFORT = 0.01, 20


@dataclass(frozen=True)
class TrainingSettings:
    """`gamma` is the paper's weight on the length of a shift. `effort` scales the pictures and the steps."""

    gamma: float = 0.09
    effort: float = 1.0
    seed: int = 0

    def __post_init__(self) -> None:
        if not 0 <= self.gamma < math.inf:
            raise InputError(f"Gamma must be 0 or more, not {self.gamma:g}.")
        if not LEAST_EFFORT <= self.effort <= MOST_EFFORT:
            raise InputError(f"The effort must be from {LEAST_EFFORT} to {MOST_EFFORT}, not {self.effort:g}.")
        if self.seed < 0:
            raise InputError(f"The seed must be 0 or more, not {self.seed}.")

    def scaled(self, amount: int) -> int:
        return max(CHUNK, round(amount * self.effort))


def train_predictors(networks: Networks, folder: Path, settings: TrainingSettings) -> Task[TrainingReport]:
    """Write both predictors into `folder`, and measure them on samples that training never saw."""
    from counterlens.core.attributes.learning.graph import write_predictor  # Brings in `onnx`, which is slow to import.

    started = time.perf_counter()
    random = np.random.default_rng(settings.seed).spawn(1)[0]  # A stream that no numbered sample comes from.
    examples = yield from gather(networks, settings.scaled(GENERATED), random)
    space = Space.spanning(examples.latents[: 2 * examples.generated], random)
    codes = space.codes(examples.latents)
    stand_in = StandIn(codes[: examples.generated], examples.logits[: examples.generated], random)
    sketcher = StandIn(codes[: examples.generated], examples.sketches, random)
    encoded = examples.latents[examples.generated :][: settings.scaled(RECONSTRUCTED)]
    yield from _teach(stand_in, sketcher, networks, space, encoded, "Rendering encoded examples")
    gamma = settings.gamma * space.unit / math.sqrt(networks.layers)  # The paper measures a shift of one `w`.
    looks = np.asarray(networks.manifest.concerned()[LOOK].any(axis=1))
    shifters = {
        name: Shifter(codes, examples, effects, looks, gamma, random)
        for name, effects in ((SHIFT, networks.manifest.effects()), (PLAIN_SHIFT, None))
    }
    for number in range(1, ROUNDS + 1):
        last, stage = number == ROUNDS, f"Round {number} of {ROUNDS}"
        yield from stand_in.fit(settings.scaled(STAND_IN_STEPS), f"{stage}: learning the attributes")
        yield from sketcher.fit(settings.scaled(SKETCHER_STEPS), f"{stage}: learning the pictures")
        for shifter in shifters.values():
            steps = settings.scaled(SHIFTER_STEPS * (1 + last))
            yield from shifter.fit(stand_in, sketcher, steps, f"{stage}: learning shifts")
            if not last:
                # Where M goes is where the stand-in must be right, so its attempts become the next examples.
                attempts = space.moved(*shifter.attempt(settings.scaled(ATTEMPTS)))
                yield from _teach(stand_in, sketcher, networks, space, attempts, f"{stage}: trying shifts")
    for name, shifter in shifters.items():
        write_predictor(shifter, space, networks, folder / name)
    quality = yield from _test(networks, folder, examples, networks.draw(random, settings.scaled(TESTED)), random)
    return TrainingReport(
        settings.gamma, settings.effort, settings.seed, round(time.perf_counter() - started, 1), quality
    )


def _teach(
    stand_in: StandIn, sketcher: StandIn, networks: Networks, space: Space, latents: Floats, stage: str
) -> Task[None]:
    if len(latents):
        logits, sketches = yield from _seen_in(networks, latents, stage)
        stand_in.add(space.codes(latents), logits)
        sketcher.add(space.codes(latents), sketches)


def _seen_in(networks: Networks, latents: Floats, stage: str, *, robustly: bool = True) -> Task[tuple[Floats, Floats]]:
    """The logits and the sketches of these latents' pictures."""
    logits, sketches = [], []
    for start in range(0, len(latents), CHUNK):
        yield Progress(stage, start, len(latents), "pictures")
        pictures = networks.render(latents[start : start + CHUNK])
        logits.append(read_robustly(networks, pictures) if robustly else networks.read(pictures))
        sketches.append(sketched(pictures))
    return np.concatenate(logits), np.concatenate(sketches)


def _test(
    networks: Networks, folder: Path, examples: Examples, latents: Floats, random: np.random.Generator
) -> Task[tuple[Quality, ...]]:
    present = signs((yield from _seen_in(networks, latents, "Measuring the quality", robustly=False))[0])
    tests = single_flips(present), real_flips(present, signs(examples.logits), 3, random)
    found = []
    for name in (SHIFT, PLAIN_SHIFT):
        predictor = ShiftPredictor(folder / name, networks)
        for flips in filter(np.any, tests):
            found.append((yield from measure(networks, predictor, name == SHIFT, latents, present, flips)))
    return tuple(found)
