"""Gives a real part the look of a generated one. Its outline, and all around it, stay.

Both functions yield edits, from mild to strong. `covered` are the parts that one new look is to lie over.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from counterlens.core.arrays import Floats
from counterlens.core.attributes.keeping.covering import Covering
from counterlens.core.attributes.keeping.specimen import Specimen
from counterlens.core.attributes.planes import ramp, rgb, softened

Edit = Callable[[Floats], Floats]

TINTS = (0.7, 1.1)
"""How much of the way to the generated colour."""
GRAINS = (0.7, 1)
"""The share of the generated grain."""
SPOTS = ((0.25, 0.5, 1.2), (0.15, 0.35, 1.6))
"""How far a spot must stand out to be taken in part, and in full; and the contrast that it then gets."""


def restyled(own: Specimen, model: Specimen, part: int, covered: Sequence[int]) -> Iterator[Edit]:
    """The model's colour on the part's own grain, and then with the model's grain too."""
    lit, supply = _lit_like(own, model), model.supply(part, covered)
    old, was, wanted = own.texture(part, own.pixels), own.mean(part), lit[supply].mean(axis=0)
    weight, tint = rgb(own.share(part)), rgb(_density(old, was, own.backdrop)) * (wanted - was)
    for amount in TINTS:
        yield partial(np.add, weight * amount * tint)
    new = Covering(supply, own.share(part) > 0)(lit)
    for grain in GRAINS:
        grains = (1 - grain**2) ** 0.5 * (old + tint - wanted) + grain * (new - wanted)
        yield partial(np.add, weight * (wanted + grains - old))


def retextured(own: Specimen, model: Specimen, part: int, covered: Sequence[int]) -> Iterator[Edit]:
    """The spots that stand out in the model, and then all of its grain, in whatever colour the part has by then."""
    share, inside = own.share(part), own.interiors[part]
    new = Covering(model.supply(part, covered), share > 0)(_lit_like(own, model))
    density = _density(new, _ground(new[inside]), own.backdrop)
    apart = abs(softened(density, 0.8 * own.scale) - 1)

    def laid(weight: Floats, stained: Floats, pixels: Floats) -> Floats:
        old = own.texture(part, pixels)
        return np.asarray(pixels + weight * (own.backdrop + stained * (_ground(old[inside]) - own.backdrop) - old))

    for least, full, contrast in SPOTS:
        yield partial(laid, rgb(share * ramp(apart, least, full)), rgb(np.maximum(0, 1 + contrast * (density - 1))))
    yield partial(laid, rgb(share), rgb(density))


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
