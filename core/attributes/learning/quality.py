"""How well a shift predictor works, judged by the attribute classifier on the rendered pictures."""

import numpy as np

from counterlens.core.arrays import Floats, Mask
from counterlens.core.attributes.learning.examples import CHUNK, jpeg_copies
from counterlens.core.attributes.packs.manifest import Quality
from counterlens.core.attributes.packs.networks import Networks
from counterlens.core.attributes.packs.predictor import ShiftPredictor, changes_and_holds, signs
from counterlens.core.tasks import Progress, Task


def single_flips(present: Floats) -> Mask:
    """Each attribute in turn, whether or not the result is a combination that occurs."""
    return np.arange(present.shape[1]) == np.arange(len(present))[:, None] % present.shape[1]


def real_flips(present: Floats, occurring: Floats, flips: int, random: np.random.Generator) -> Mask:
    """For each row, `flips` attributes that turn it into one of the `occurring` combinations; none if none do."""
    chosen = np.zeros(present.shape, bool)
    for row, own in zip(chosen, present, strict=True):
        differences = occurring != own
        if len(options := differences[differences.sum(axis=1) == flips]):
            row[:] = random.choice(options)
    return chosen


def measure(
    networks: Networks, predictor: ShiftPredictor, keep_rest: bool, latents: Floats, present: Floats, flips: Mask
) -> Task[Quality]:
    """Rows without flips are left out. Effects that the pack declares do not count as moved."""
    asked = flips.any(axis=1)
    latents, present, flips = latents[asked], present[asked], flips[asked]
    requests = -present * flips
    shifted = predictor(latents, requests, present)
    flipped = np.empty((2, *present.shape), bool)
    for start in range(0, len(shifted), CHUNK):
        yield Progress("Measuring the quality", start, len(shifted), "pictures")
        rows = slice(start, start + CHUNK)
        pictures = networks.render(shifted[rows])
        flipped[:, rows] = [signs(networks.read(each)) != present[rows] for each in (pictures, jpeg_copies(pictures))]
    held = changes_and_holds(requests, present, networks.manifest.effects())[1] != 0
    shares = [round(float(each[part].sum() / max(part.sum(), 1)), 4) for each in flipped for part in (flips, held)]
    return Quality(keep_rest, int(flips[0].sum()), len(flips), *shares)
