"""A part's texture, woven from random patches to fill a whole picture."""

from functools import lru_cache

import cv2
import numpy as np

from counterlens.core.arrays import Floats, Indices
from counterlens.core.attributes.borrowing.specimen import Specimen, places_in
from counterlens.core.attributes.planes import rgb, softened

PATCH = 14
"""In a specimen's units."""
ROOMY = 0.65
"""A part that fills less of its best patch is a sliver. Its detail is mostly edge, and is lent only faintly."""
CORNERS = ((0, 0), (0.5, 0), (0, 0.5), (0.5, 0.5))


def woven(source: Specimen, part: int, random: np.random.Generator) -> Floats:
    """H×W×3 around 0, as strong everywhere as the part's own detail.

    Four staggered layers of patches overlap. Dividing by the root of their squared weights keeps the overlaps from
    being flatter, which would show as a lattice. Patches turn only by half, so that a grain keeps its direction.
    """
    core, side = source.looks[part].core, PATCH * source.unit
    room = softened(core, side / 5) * (core > 0)
    spots = np.argwhere(room >= 0.75 * room.max())[:, ::-1].astype(np.float32)
    clear = core * softened(core, 1.5 * source.unit) ** 3  # Near an edge lie traces of the next part.
    trust = np.clip(float(room.max()) / ROOMY, 0, 1) ** 2
    cloth = cv2.merge([source.looks[part].detail * np.float32(trust), clear / clear.max()])
    total, power = np.zeros(source.pixels.shape, np.float32), np.full(core.shape, 1e-9, np.float32)
    for tiles, offsets, window in _layers(core.shape, side):
        count = int(tiles[-1, -1]) + 1
        centres, turns = (
            spots[random.integers(len(spots), size=count)],
            random.choice([-1, 1], count).astype(np.float32),
        )
        at = centres.take(tiles, axis=0) + offsets * np.repeat(turns[:, None], 2, axis=1).take(tiles, axis=0)
        patches = cv2.remap(cloth, at, None, cv2.INTER_NEAREST)
        weight = window * patches[..., 3] ** 2
        total += cv2.cvtColor(patches, cv2.COLOR_RGBA2RGB) * rgb(weight)
        power += weight**2
    return total / rgb(np.sqrt(power))


@lru_cache(maxsize=4)
def _layers(shape: tuple[int, int], side: float) -> list[tuple[Indices, Floats, Floats]]:
    """For each layer and pixel: the number of its tile, its place from that tile's middle, and its weight."""
    grid = places_in(shape)
    layers = []
    for corner in np.array(CORNERS, np.float32):
        tiles, within = np.divmod(grid + np.rint(corner * side), round(side))
        window = np.sin(np.pi * (within + 0.5) / round(side)).prod(axis=2) ** 2
        numbers = (tiles[..., 1] * (tiles[..., 0].max() + 1) + tiles[..., 0]).astype(np.intp)
        layers.append((numbers, within - round(side) // 2, window))
    return layers
