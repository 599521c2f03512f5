"""Gives a real part the look of a generated one. Its outline, and all around it, stay.

Both functions yield what to add to the picture, from mild to strong. `parts` are all that change along with `part`.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from counterlens.core.arrays import Floats
from counterlens.core.attributes.keeping.specimen import Specimen, covering, taken
from counterlens.core.attributes.planes import mixed, ramp, rgb, softened

TINTS = (0.7, 1.1)
"""How much of the way to the generated colour."""
GRAINS = (0.7, 1)
"""The share of the generated grain."""
SPOTS = ((0.25, 0.5, 1.2), (0.15, 0.35, 1.6))
"""By how much a spot's stain differs from its part's where it begins to be taken and where it fully is; its contrast."""


def restyled(own: Specimen, model: Specimen, part: int, parts: Sequence[int]) -> Iterator[Floats]:
    """The model's colour on the part's own grain, and then with the model's grain too."""
    lit, supply = _lit_like(own, model), model.supply(part, parts)
    old, was, wanted = own.texture(part, own.pixels), own.mean(part), lit[supply].mean(axis=0)
    weight, tint = rgb(own.share(part)), rgb(_density(old, was, own.backdrop)) * (wanted - was)
    for amount in TINTS:
        yield weight * amount * tint
    new = taken(lit, covering(supply, own.share(part) > 0))
    for grain in GRAINS:
        yield weight * (wanted + (1 - grain**2) ** 0.5 * (old + tint - wanted) + grain * (new - wanted) - old)


def retextured(own: Specimen, model: Specimen, part: int, parts: Sequence[int]) -> Iterator[Floats]:
    """The spots that stand out in the model, and then all of its grain, in the part's own colour."""
    lit, supply, inside = _lit_like(own, model), model.supply(part, parts), own.interiors[part]
    old, weight = own.texture(part, own.pixels), rgb(own.share(part))
    new = taken(lit, covering(supply, own.share(part) > 0))
    density, stain = _density(new, _ground(new[inside]), own.backdrop), _ground(old[inside]) - own.backdrop
    apart = abs(softened(density, 0.8 * own.scale) - 1)
    for least, full, contrast in SPOTS:
        spots = own.backdrop + rgb(np.maximum(0, 1 + contrast * (density - 1))) * stain
        yield weight * (mixed(old, spots, ramp(apart, least, full)) - old)
    yield weight * (own.backdrop + rgb(density) * stain - old)


def _lit_like(own: Specimen, model: Specimen) -> Floats:
    return np.asarray(model.pixels * ((own.backdrop + 1) / (model.backdrop + 1)))


def _ground(colours: Floats) -> Floats:
    """The colour between the holes: the mean of the darker half, less its darkest grains."""
    order = np.argsort(colours.sum(axis=1), kind="stable")
    return np.asarray(colours[order[len(order) // 6 : len(order) // 2 + 1]].mean(axis=0))


def _density(texture: Floats, usual: Floats, backdrop: Floats) -> Floats:
    """How much each pixel is stained, 1 being `usual`. A change of colour goes by it, so that holes stay empty."""
    stain = usual - backdrop
    return np.clip((texture - backdrop) @ stain / (stain @ stain + 1), 0, 1.4)
