"""A small multilayer perceptron that learns with Adam, in NumPy."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from counterlens.core.arrays import Floats
from counterlens.core.threads import one_thread

LEAK = 0.1
MOMENTUM, SMOOTHING = 0.9, 0.99

Tape = list[tuple[Floats, Floats | None]]
"""Per layer, its input and the slope of the activation that gave that input."""


class Mlp:
    """Dense layers of the given `widths`, with leaky ReLUs between them. All arrays are float32."""

    def __init__(self, widths: Sequence[int], random: np.random.Generator, *, last_gain: float = 1) -> None:
        shapes = list(itertools.pairwise(widths))
        self.weights = [random.standard_normal(shape, np.float32) * (2 / shape[0]) ** 0.5 for shape in shapes]
        self.weights[-1] *= last_gain
        self.biases = [np.zeros(width, np.float32) for width in widths[1:]]
        self._moments = [(np.zeros_like(each), np.zeros_like(each)) for each in (*self.weights, *self.biases)]

    def __call__(self, inputs: Floats) -> Floats:
        return self.forward(inputs)[0]

    def forward(self, inputs: Floats) -> tuple[Floats, Tape]:
        tape: Tape = [(inputs, None)]
        for weights, biases in zip(self.weights[:-1], self.biases[:-1], strict=True):
            hidden = tape[-1][0] @ weights
            hidden += biases
            slope = np.maximum(hidden > 0, np.float32(LEAK))
            hidden *= slope
            tape.append((hidden, slope))
        return tape[-1][0] @ self.weights[-1] + self.biases[-1], tape

    def input_gradient(self, tape: Tape, gradient: Floats) -> Floats:
        """Carry the gradient of a loss from the outputs back to the inputs."""
        for weights, (_, slope) in zip(reversed(self.weights), reversed(tape), strict=True):
            gradient = gradient @ weights.T
            if slope is not None:
                gradient *= slope
        return gradient

    def learn(self, tape: Tape, gradient: Floats, rate: float, decay: float = 0) -> None:
        """One step of AdamW, given the gradient of each row's loss at the outputs."""
        gradient = gradient / len(gradient)
        layers = len(self.weights)
        for layer in reversed(range(layers)):
            inputs, slope = tape[layer]
            of_weights, of_biases = inputs.T @ gradient, gradient.sum(axis=0)
            if slope is not None:
                gradient = (gradient @ self.weights[layer].T) * slope
            self.weights[layer] *= 1 - rate * decay
            _adam(self.weights[layer], of_weights, *self._moments[layer], rate)
            _adam(self.biases[layer], of_biases, *self._moments[layers + layer], rate)


def _adam(values: Floats, gradient: Floats, mean: Floats, square: Floats, rate: float) -> None:
    """In place, `gradient` included. With these two constants the first steps need no correction for bias."""
    mean *= MOMENTUM
    mean += (1 - MOMENTUM) * gradient
    gradient *= gradient
    square *= SMOOTHING
    square += (1 - SMOOTHING) * gradient + 1e-20  # Keeps clear of subnormal numbers, which are very slow.
    np.sqrt(square, out=gradient)
    np.divide(mean, gradient, out=gradient)
    gradient *= rate
    values -= gradient


def schedule(steps: int, peak: float) -> Iterator[float]:
    """A learning rate for each step, which warms up and then falls to zero. Meanwhile NumPy has one thread."""
    with one_thread():
        for step in range(steps):
            yield peak * min((step + 1) / 30, 1 - step / steps)
