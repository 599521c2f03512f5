"""A network tried out as an image classifier: what it really takes and gives, whatever it declares."""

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

PIXELS_PER_RUN = 2 * 256**2
"""A larger batch is slower per picture, because its activations no longer fit in the processor's cache."""
USUAL_SIDES = (224, 256, 299, 384, 512, 128, 96, 64, 48, 32, 28)
USUAL_BATCHES = (2, 4, 8, 16, 32, 64)


class Runner:
    """Raises `InputError` for a network that is no image classifier.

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
                self.outputs = score_ports(network, outputs, count)
            except InputError as error:
                if not all(getattr(each, "ndim", 0) == 2 and len(each) != count for each in outputs):
                    raise  # It ran, and its answer is not just that of another batch size.
                errors.append(error)
            else:
                if self.input.batch is None and not self._takes_batches(pictures, profile, outputs):
                    self.input = replace(self.input, batch=1)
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

    def _takes_batches(self, pictures: Pixels, profile: Profile, alone: list[object]) -> bool:
        """Whether a picture scores the same beside another as it does alone."""
        try:
            together = self.network(self.input.tensor(pictures, profile))
            pairs = [(each.rows(self.network, alone, 1), each.rows(self.network, together, 2)) for each in self.outputs]
        except InputError:
            return False
        return all(np.allclose(one, two[:1], rtol=0.01, atol=1e-3) for one, two in pairs)


def _test_pictures(count: int, size: Size) -> Pixels:
    pictures = np.random.default_rng(0).integers(1, 256, (count, size.height, size.width, 3), np.uint8)
    pictures[1::2] = pictures[1::2] // 4 + 1
    return pictures
