"""The two things that learn. ONNX Runtime gives no gradients, so M learns through a stand-in for the real networks."""

import numpy as np

from counterlens.core.arrays import Floats, Indices, Mask, sigmoid
from counterlens.core.attributes.learning.examples import Examples, draw_requests
from counterlens.core.attributes.packs.predictor import changes_and_holds, signs
from counterlens.core.parts.mlp import Mlp, schedule
from counterlens.core.tasks import Progress, Task

WIDTH, BATCH = 256, 128
STEPS_PER_REPORT = 50
STAND_IN_RATE, SHIFTER_RATE = 3e-3, 2e-3
STAND_IN_JITTER, START_JITTER, END_JITTER = 0.3, 0.1, 0.15
"""Noise on the codes keeps the stand-in smooth, and M from aiming at narrow spots where only that is satisfied."""
SINGLE_FLIPS = {True: 0.2, False: 0.6}
"""Their share of the requests. Few of them can be met while the rest is kept fixed."""
ALREADY_PRESENT = 0.05
"""How often a request asks for what is there, so that M learns to leave it."""
REQUEST_GAIN = 3.0
"""Makes the few inputs that carry the request stand out among the many of the code."""
STAND_IN_ERROR = 2.0
"""About how far its logits are from the real ones after a shift. The loss is averaged over errors of this size."""
HOLD_WEIGHT, HOLD_STEEPNESS, PULL_TO_CENTRE = 0.4, 1.5, 0.025
"""The terms that keeping the rest fixed adds to the paper's loss."""
KEEP_WEIGHT, RESHAPING = 2.5, 0.3
"""The weight of the change in the picture's sketch, and the share of it that is left where a shape should change."""


class StandIn:
    """Predicts from a code, without rendering, the attribute classifier's logits or the picture's sketch."""

    def __init__(self, codes: Floats, logits: Floats, random: np.random.Generator) -> None:
        self.net = Mlp([codes.shape[1], WIDTH, WIDTH, logits.shape[1]], random, last_gain=0.3)
        self._codes, self._logits, self._random = codes, logits, random

    def add(self, codes: Floats, logits: Floats) -> None:
        self._codes, self._logits = np.concatenate([self._codes, codes]), np.concatenate([self._logits, logits])

    def fit(self, steps: int, stage: str) -> Task[None]:
        for step, rate in enumerate(schedule(steps, STAND_IN_RATE)):
            if step % STEPS_PER_REPORT == 0:
                yield Progress(stage, step, steps, "steps")
            rows = self._random.integers(len(self._codes), size=BATCH)
            guesses, tape = self.net.forward(_jittered(self._codes[rows], STAND_IN_JITTER, self._random))
            huber_gradient = np.clip(guesses - self._logits[rows], -1, 1)
            self.net.learn(tape, huber_gradient, rate, decay=1)


class Shifter:
    """M in the space of codes: from a code and a request to a shift. `effects` is None for the paper's plain loss.

    `gamma` weighs the length of a shift, per unit of code. `looks` are the attributes that leave all shapes alone.
    """

    def __init__(
        self,
        codes: Floats,
        examples: Examples,
        effects: Mask | None,
        looks: Mask,
        gamma: float,
        random: np.random.Generator,
    ) -> None:
        self._looks = looks
        self.keeps_rest = effects is not None
        inputs = codes.shape[1] + examples.logits.shape[1] * (1 + self.keeps_rest)
        self.net = Mlp([inputs, WIDTH, WIDTH, codes.shape[1]], random, last_gain=0.1)
        self._codes, self._examples, self._effects, self._gamma, self._random = codes, examples, effects, gamma, random

    def attempt(self, count: int) -> tuple[Floats, Floats]:
        """Some examples' latents, and the shifts that answer random requests about them."""
        rows = self._examples.pick(self._random, count)
        return self._examples.latents[rows], self.net(self._inputs(self._codes[rows], *self._ask(rows)))

    def fit(self, stand_in: StandIn, sketcher: StandIn, steps: int, stage: str) -> Task[None]:
        """Equation 4 of the paper: cross-entropy on the requested attributes, plus gamma times the shift's length."""
        for step, rate in enumerate(schedule(steps, SHIFTER_RATE)):
            if step % STEPS_PER_REPORT == 0:
                yield Progress(stage, step, steps, "steps")
            rows = self._examples.pick(self._random, BATCH)
            codes = _jittered(self._codes[rows], START_JITTER, self._random)
            requests, held = self._ask(rows)
            shifts, tape = self.net.forward(self._inputs(codes, requests, held))
            logits, stand_in_tape = stand_in.net.forward(_jittered(codes + shifts, END_JITTER, self._random))
            errors = STAND_IN_ERROR * self._random.standard_normal(logits.shape, np.float32)
            of_logits = -requests * sigmoid(-requests * (logits + errors))
            of_shifts = self._gamma * _direction(shifts)
            if held is not None:
                of_logits -= HOLD_WEIGHT * held * sigmoid(-HOLD_STEEPNESS * held * logits)
                of_shifts += PULL_TO_CENTRE * _direction(codes + shifts)
                of_shifts += self._keeping(sketcher, codes, shifts, requests)
            of_shifts += stand_in.net.input_gradient(stand_in_tape, of_logits)
            self.net.learn(tape, of_shifts, rate, decay=0.05)

    def _keeping(self, sketcher: StandIn, codes: Floats, shifts: Floats, requests: Floats) -> Floats:
        """The gradient of the term for keeping the picture: the root mean square of the change in its sketch."""
        sketches, tape = sketcher.net.forward(codes + shifts)
        weights = np.where(requests[:, ~self._looks].any(axis=1, keepdims=True), np.float32(RESHAPING), np.float32(1))
        of_sketches = KEEP_WEIGHT / sketches.shape[1] ** 0.5 * weights * _direction(sketches - sketcher.net(codes))
        return sketcher.net.input_gradient(tape, of_sketches)

    def _ask(self, rows: Indices) -> tuple[Floats, Floats | None]:
        present = signs(self._examples.logits[rows])
        requests = draw_requests(present, self._examples, SINGLE_FLIPS[self.keeps_rest], self._random)
        requests += present * ((requests == 0) & (self._random.random(present.shape) < ALREADY_PRESENT))
        return (requests, None) if self._effects is None else changes_and_holds(requests, present, self._effects)

    def _inputs(self, codes: Floats, requests: Floats, held: Floats | None) -> Floats:
        return np.hstack([codes, REQUEST_GAIN * requests, *([] if held is None else [held])])


def _jittered(codes: Floats, spread: float, random: np.random.Generator) -> Floats:
    """Noise that is `spread` per entry in a space of 128 directions, and less in a smaller one."""
    return codes + spread * (codes.shape[1] / 128) ** 0.5 * random.standard_normal(codes.shape, np.float32)


def _direction(vectors: Floats) -> Floats:
    """The gradient of each row's length."""
    return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-3)
