"""A network tried out as an image classifier: what it really takes and gives, whatever it declares."""

from contextlib import suppress
from dataclasses import replace
from itertools import product

import numpy as np

from counterlens.core.arrays import Floats, Pixels
from counterlens.core.errors import InputError
from counterlens.core.images.geometry import Size
from counterlens.core.models.inputs import InputPort, possible_ports
from counterlens.core.models.network import Network
from counterlens.core.models.outputs import OutputPort, score_ports
from counterlens.core.models.profile import Profile
from counterlens.core.models.rule import Rule
from counterlens.core.models.steadiness import alike, check_batch, check_single

PIXELS_PER_RUN = 2 * 256**2
"""A larger batch is slower per picture, because its activations no longer fit in the processor's cache."""
USUAL_SIDES = (224, 256, 299, 384, 512, 128, 96, 64, 48, 32, 28)
USUAL_BATCHES = (2, 4, 8, 16, 32, 64)
PROBE_DEVIATIONS = (64, 1, 1 / 8)
"""Around mid-grey, these give the usual ranges of values and reach those of X-ray models, ±1024."""
BATCH_ROUNDING = 0.01
"""A model whose rounding moves its logits by more than this in a batch gets its pictures singly."""


class Runner:
    """Raises `InputError` for a network that is no image classifier, is random, or mixes the pictures of a batch.

    `input` is the reading of the input that works, `size` a size at which it does, and `outputs` those with scores.
    """

    def __init__(self, network: Network, size: Size | None = None) -> None:
        self.network = network
        ports = possible_ports(network)
        sizes = [size] if size else [Size(side, side) for side in USUAL_SIDES]
        tries = list(dict.fromkeys((port, port.nearest(each)) for each, port in product(sizes, ports)))
        # A model may declare a free batch size and still manage only the one that it was exported with.
        first, first_size = tries[0]
        if first.batch is None and first_size.width * first_size.height <= 2 * PIXELS_PER_RUN:
            tries += [(replace(first, batch=batch), first_size) for batch in USUAL_BATCHES]
        errors = []
        for port, tried in tries:
            self.input: InputPort = port
            self.size: Size = tried
            count, profile = self.input.batch or 1, Profile(self.size)
            pictures = _test_pictures(max(count, 2), self.size)
            outputs = []
            try:
                outputs = network(self.input.tensor(pictures[:count], profile))
                self.outputs = score_ports(network, outputs, count, self._probe)
            except InputError as error:
                if not all(getattr(each, "ndim", 0) == 2 and len(each) != count for each in outputs):
                    raise  # It ran, and its answer is not just that of another batch size.
                errors.append(error)
            else:
                self.input = replace(self.input, batch=self._steady_batch(pictures, outputs))
                return
        raise errors[0]

    def scores(self, pictures: Pixels, profile: Profile, output: OutputPort) -> Floats:
        """The model's own numbers, one row per picture."""
        fixed = self.input.batch
        batch = fixed or max(1, PIXELS_PER_RUN // pictures[0, ..., 0].size)
        rows = []
        for start in range(0, len(pictures), batch):
            part = pictures[start : start + batch]
            fed = np.resize(part, (batch, *part.shape[1:])) if fixed else part
            rows.append(output.rows(self.network, self.network(self.input.tensor(fed, profile)), len(fed)))
        return np.concatenate(rows)[: len(pictures)]

    def output_named(self, name: str | None) -> OutputPort:
        """None means the first output with scores."""
        for port in self.outputs:
            if name in (port.name, None):
                return port
        names = ", ".join(port.name for port in self.outputs)
        raise InputError(f"{self.network.path.name} has no scores in an output “{name}”; choose from {names}.")

    def _probe(self) -> list[list[object]]:
        """The outputs for noisy, dark and bright pictures, on each scale of values that the model bears."""
        noise, dark = _test_pictures(2, self.size)
        runs = []
        for picture, deviation in product((noise, dark, 255 - dark), PROBE_DEVIATIONS):
            profile = Profile(self.size, (127.5,) * 3, (deviation,) * 3)
            with suppress(InputError):
                runs.append(self.network(self.input.tensor(np.stack([picture] * (self.input.batch or 1)), profile)))
        return runs

    def _steady_batch(self, pictures: Pixels, outputs: list[object]) -> int | None:
        """The batch size to use, given the `outputs` of the first run. Raises `InputError` for unsteady scores."""
        network, fixed = self.network, self.input.batch

        def logits(batch: Pixels) -> Floats:
            return self._first_logits(network(self.input.tensor(batch, Profile(self.size))), len(batch))

        first = self._first_logits(outputs, fixed or 1)
        if fixed and fixed > 1:
            check_batch(network, logits, pictures, first)
            return fixed
        try:
            together = None if fixed else logits(pictures)
        except InputError:
            together = None
        if together is None:
            check_single(network, logits, pictures[:1], first)
            return 1
        if not alike(first, together):  # A sound model is spared any further run.
            check_batch(network, logits, pictures, together)
        return None if alike(first, together, BATCH_ROUNDING) else 1

    def _first_logits(self, outputs: list[object], count: int) -> Floats:
        rows = ((each, each.rows(self.network, outputs, count)) for each in self.outputs)
        return np.hstack([Rule(port.scores).logits(port.read_as(port.scores, own))[0] for port, own in rows])


def _test_pictures(count: int, size: Size) -> Pixels:
    pictures = np.random.default_rng(0).integers(1, 256, (count, size.height, size.width, 3), np.uint8)
    pictures[1::2] = pictures[1::2] // 4 + 1
    return pictures
