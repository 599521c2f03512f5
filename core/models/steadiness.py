"""Whether a picture's scores depend on that picture alone. If not, any removal could seem to change its class."""

from collections.abc import Callable

import numpy as np

from counterlens.core.arrays import Floats, Pixels
from counterlens.core.errors import InputError
from counterlens.core.models.network import Network

FirstLogits = Callable[[Pixels], Floats]
"""From a batch to the logits of its first picture. Probabilities would hide any difference once they saturate."""

# As protobuf stores them: BatchNormalization's `training_mode` set to 1, and the start of some operators' names.
TRAINING_MODE = b"\n\x0dtraining_mode\x18\x01"
DYNAMIC_QUANTISATION = b"DynamicQuantize"
CURE = "export it again in evaluation mode (in PyTorch, call model.eval() first)"


def check_single(network: Network, logits: FirstLogits, picture: Pixels, first: Floats) -> None:
    """For a model that gets one `picture` at a time, and gave it the logits `first`. Raises `InputError`."""
    _check_repeatable(network, logits(picture), first)
    if network.holds(TRAINING_MODE):
        raise InputError(
            f"{network.path.name} has batch norm left in training mode, so it does not score pictures as it was "
            f"trained to; {CURE}."
        )


def check_batch(network: Network, logits: FirstLogits, batch: Pixels, first: Floats) -> None:
    """For a model that gave the first picture of `batch` the logits `first`. Raises `InputError`."""
    # A batch of the same size, since one of another size may be rounded differently.
    if alike(logits(batch[:1].repeat(len(batch), axis=0)), first):
        return
    _check_repeatable(network, logits(batch), first)
    if not network.holds(DYNAMIC_QUANTISATION):  # It rounds to a range that the whole batch shares.
        raise InputError(
            f"{network.path.name} gives a picture scores that depend on the other pictures in its batch, as when "
            f"batch norm is left in training mode; {CURE}."
        )


def alike(one: Floats, other: Floats, tolerance: float = 1e-4) -> bool:
    return np.allclose(one, other, rtol=tolerance, atol=tolerance)


def _check_repeatable(network: Network, again: Floats, first: Floats) -> None:
    if not alike(again, first):
        raise InputError(
            f"{network.path.name} is random: it gives the same picture other scores each time, as when dropout is "
            f"left in training mode; {CURE}."
        )
