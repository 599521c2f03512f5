"""The shift predictor M(z, ŷ), where ŷ is −1, 0 or +1 for each attribute."""

from pathlib import Path

import numpy as np

from counterlens.core.arrays import Floats, Mask
from counterlens.core.attributes.packs.manifest import UntrainedPack
from counterlens.core.attributes.packs.networks import Networks, run_batches
from counterlens.core.errors import InputError
from counterlens.core.models.network import Network

TRAINED_FOR = "counterlens.networks"
"""The key under which a predictor records the fingerprint of the networks that it was trained with."""


class ShiftPredictor:
    """Takes the latent and ŷ. One that keeps the rest fixed has a third input: the values to hold, or 0."""

    def __init__(self, path: Path, networks: Networks) -> None:
        self.network = Network(path)
        self._effects = networks.manifest.effects()
        self._holds = len(self.network.inputs) == 3
        attributes = (len(self._effects),)
        wanted = [networks.latent_shape, attributes, *[attributes] * self._holds]
        taken = [tuple(port.shape[1:]) for port in self.network.inputs]
        if taken != wanted:
            raise InputError(
                f"The pack's networks do not match: {path.name} takes inputs of shapes {[*map(list, taken)]}, "
                f"but the latent and the attributes have {[*map(list, wanted)]}."
            )
        if self.network.metadata.get(TRAINED_FOR, networks.fingerprint) != networks.fingerprint:
            raise UntrainedPack(f"The pack's {path.name} was trained for other networks; train the pack again.")
        latent, nothing = networks.sample(0)[None], np.zeros((1, *attributes), np.float32)
        if run_batches(self.network, latent, *[nothing] * (1 + self._holds)).shape != latent.shape:
            raise InputError(f"The pack's networks do not match: {path.name} does not return a latent.")

    def __call__(self, latents: Floats, requests: Floats, present: Floats) -> Floats:
        """Shifted latents. `present` has the sign of each attribute now. A row that asks for nothing new stays."""
        changes, held = changes_and_holds(requests, present, self._effects)
        inputs = (latents, changes, held) if self._holds else (latents, requests)
        shifted = run_batches(self.network, *inputs, at_once=256)
        idle = ~changes.any(axis=1)
        shifted[idle] = latents[idle]
        return shifted


def signs(logits: Floats) -> Floats:
    """+1 where an attribute is present, and −1 where it is absent."""
    return np.where(logits > 0, np.float32(1), np.float32(-1))


def changes_and_holds(requests: Floats, present: Floats, effects: Mask) -> tuple[Floats, Floats]:
    """What really has to change, and what must stay: all else, but for effects of the changes that nobody pinned."""
    changing = requests == -present
    free = changing | ((changing @ effects) & (requests == 0))
    return requests * changing, present * ~free
