"""The few directions in which a generator's latents mostly vary. Shifts are learned along them."""

import math
from dataclasses import dataclass

import numpy as np

from counterlens.core.arrays import Floats

DIRECTIONS, SPARE = 128, 64


@dataclass(frozen=True, eq=False)
class Space:
    """A code is a latent's place along `basis`, in steps of `unit`, so that its entries are about 1 on average."""

    centre: Floats
    basis: Floats
    unit: float

    @classmethod
    def spanning(cls, latents: Floats, random: np.random.Generator) -> "Space":
        """Principal components, by Halko, Martinsson and Tropp's randomised method."""
        flat = latents.reshape(len(latents), -1)
        centre = flat.mean(axis=0)
        flat = flat - centre
        sketch = random.standard_normal((flat.shape[1], DIRECTIONS + SPARE), np.float32)
        for _ in range(2):
            sketch = np.linalg.qr(flat.T @ (flat @ sketch)).Q
        _, spreads, directions = np.linalg.svd(flat @ sketch, full_matrices=False)
        kept = min(DIRECTIONS, max(1, int(np.sum(spreads > 1e-3 * spreads[0]))))
        unit = math.sqrt(np.mean(spreads[:kept] ** 2) / len(flat))
        return cls(centre, np.ascontiguousarray(sketch @ directions[:kept].T), unit or 1.0)

    def codes(self, latents: Floats) -> Floats:
        return (latents.reshape(len(latents), -1) - self.centre) @ self.basis / self.unit

    def moved(self, latents: Floats, shifts: Floats) -> Floats:
        return latents + (shifts * self.unit @ self.basis.T).reshape(latents.shape)
