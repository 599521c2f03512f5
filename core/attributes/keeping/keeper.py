"""One real picture, changed as a pack's generator suggests, in the parts that each attribute concerns and no others."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property, lru_cache, partial, reduce
from operator import add
from typing import TypeVar

import numpy as np

from counterlens.core.arrays import Floats, Mask, Pixels, sigmoid
from counterlens.core.attributes.keeping.looks import restyled, retextured
from counterlens.core.attributes.keeping.shapes import Deformation, Shaper, Warp
from counterlens.core.attributes.keeping.specimen import Specimen
from counterlens.core.attributes.packs.anatomy import Anatomy, extent_of
from counterlens.core.attributes.packs.manifest import LOOK, SIZE, TEXTURE
from counterlens.core.attributes.packs.networks import resized
from counterlens.core.attributes.packs.pack import Pack
from counterlens.core.attributes.packs.predictor import signs
from counterlens.core.images.geometry import Size

T = TypeVar("T")
Flips = tuple[int, ...]
"""The attributes that are to change."""

CLEARLY = 1.5
"""The logit at which a step has gone far enough."""
REACHED, STRAY = 10, 1
"""What a step is worth beyond its logit if it reaches the flips, and what each other attribute that it moves costs."""
SAMPLES, REMEMBERED = 2, 64


class Keeper:
    """`picture` may be larger than the generator's `reconstruction` of it, from `latent`.

    The generator runs once for each change of shape, and once for each set of changes to the look of one part.
    """

    def __init__(
        self,
        pack: Pack,
        anatomy: Anatomy,
        picture: Pixels,
        reconstruction: Pixels,
        latent: Floats,
    ) -> None:
        networks, survey = pack.networks, pack.survey
        self._networks, self._predictor, self._anatomy = networks, pack.shift, anatomy
        self._latent, self._concerned = latent, networks.manifest.concerned()
        self._present = signs(networks.read(picture[None])[0])
        self._size = Size(*picture.shape[1::-1])
        self._finder = anatomy.subject.attuned(np.stack([resized(picture, networks.size), reconstruction]))
        self.own, self._survey = self._taken_apart(picture), survey
        self._look, self._warp = lru_cache(REMEMBERED)(self._find_look), lru_cache(REMEMBERED)(self._find_warp)
        self._deformation = cache(self._find_deformation)

    def __call__(self, flips: Flips) -> Pixels:
        pixels, looks = self.own.pixels, self._concerned[LOOK]
        for part in range(looks.shape[1]):
            if together := tuple(each for each in flips if looks[each, part]):
                pixels = pixels + self._look(together)[part]
        if shapes := tuple(each for each in flips if not looks[each].any()):
            pixels = self._warp(shapes)(pixels)
        return _rounded(pixels)

    def extent(self, flips: Flips) -> Mask:
        shapes = tuple(each for each in flips if not self._concerned[LOOK][each].any())
        after = self._warp(shapes).layout if shapes else self.own.layout
        return extent_of(self._networks.manifest, flips, self.own.layout, after)

    @cached_property
    def _shaper(self) -> Shaper:
        return Shaper(self.own)

    def _find_look(self, flips: Flips) -> dict[int, Floats]:
        """What to add for each part that they concern."""
        parts = np.flatnonzero(self._concerned[LOOK][list(flips)].any(axis=0)).tolist()
        change = retextured if self._concerned[TEXTURE][list(flips)].any(axis=1).all() else restyled

        def steps(model: Specimen) -> Iterable[tuple[Floats, ...]]:
            return zip(*(change(self.own, model, part, parts) for part in parts), strict=True)

        added = self._mildest(flips, steps, lambda step: reduce(add, step, self.own.pixels))
        return dict(zip(parts, added, strict=True))

    def _find_warp(self, flips: Flips) -> Warp:
        return self._shaper.warp(reduce(add, map(self._deformation, flips)))

    def _find_deformation(self, flip: int) -> Deformation:
        shaper, parts = self._shaper, np.any([each[flip] for each in self._concerned.values()], axis=0)
        steps = partial(shaper.resizing if self._concerned[SIZE][flip].any() else shaper.reshaping, parts=parts)
        return self._mildest((flip,), steps, lambda step: shaper.warp(step)(self.own.pixels))

    def _mildest(self, flips: Flips, steps: Callable[[Specimen], Iterable[T]], apply: Callable[[T], Floats]) -> T:
        """The first step in which the attribute classifier clearly sees the flips and no others, or else the closest."""
        tried: list[tuple[float, T]] = []
        asked = np.isin(np.arange(len(self._present)), flips)
        for model in self._models(asked):
            for step in steps(model):
                turned = -self._present * self._networks.read(_rounded(apply(step))[None])[0]
                margin, strays = float(turned[asked].min()), int((turned[~asked] > CLEARLY).sum())
                tried.append((min(margin, CLEARLY) + (margin > 0) * REACHED - STRAY * strays, step))
                if margin >= CLEARLY and not strays:
                    return step
            if max(worth for worth, _ in tried) > REACHED - STRAY:
                break
        return max(tried, key=lambda each: each[0])[1]

    def _models(self, asked: Mask) -> Iterator[Specimen]:
        """Generated pictures with the flips: this one shifted, and then the surveyed samples that are most like it."""
        wanted = -self._present * asked
        latent = self._predictor(self._latent, wanted[None], self._present[None])
        yield self._taken_apart(self._networks.render(latent)[0])
        logits = self._survey.logits
        clarity = np.minimum((logits * wanted)[:, asked].min(axis=1), 4 * CLEARLY)
        unlike = sigmoid(-logits * self._present)[:, ~asked].sum(axis=1)
        for sample in np.lexsort([2 * unlike - clarity, clarity < 0])[:SAMPLES]:
            yield self._taken_apart(self._survey.pictures[sample])

    def _taken_apart(self, picture: Pixels) -> Specimen:
        small, large = resized(picture, self._networks.size), resized(picture, self._size)
        layout = self._anatomy.find(small, self._finder)
        return Specimen(large, layout.at(large.shape), self._anatomy.subject.backdrop(small, layout.wholes[-1]))


def _rounded(pixels: Floats) -> Pixels:
    return np.clip(pixels + 0.5, 0, 255).astype(np.uint8)
