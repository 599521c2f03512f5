"""Generated pictures to go by, and the choice of how far to follow them."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import TypeVar

import numpy as np

from counterlens.core.arrays import Floats, Mask, Pixels, sigmoid
from counterlens.core.attributes.keeping.specimen import Specimen
from counterlens.core.attributes.packs.anatomy import Anatomy
from counterlens.core.attributes.packs.manifest import SHAPE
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


class Guide:
    """For one real `picture`, which may be larger than the generator's `reconstruction` of it from `latent`."""

    def __init__(self, pack: Pack, anatomy: Anatomy, picture: Pixels, reconstruction: Pixels, latent: Floats) -> None:
        self.manifest, self.concerned = pack.manifest, pack.manifest.concerned()
        self.present = signs(pack.networks.read(picture[None])[0])
        self._pack, self._anatomy, self._latent, self._size = pack, anatomy, latent, Size(*picture.shape[1::-1])
        self._finder = anatomy.subject.attuned(np.stack([resized(picture, pack.networks.size), reconstruction]))
        self._sample = lru_cache(16)(lambda number: self.taken_apart(pack.survey.pictures[number]))

    def taken_apart(self, picture: Pixels) -> Specimen:
        small, large = resized(picture, self._pack.networks.size), resized(picture, self._size)
        layout = self._anatomy.find(small, self._finder)
        return Specimen(large, layout.at(large.shape), self._anatomy.subject.backdrop(small, layout.wholes[-1]))

    def mildest(self, flips: Flips, steps: Callable[[Specimen], Iterable[T]], apply: Callable[[T], Pixels]) -> T:
        """The first step in which the attribute classifier clearly sees these flips alone, or else the closest."""
        tried: list[tuple[float, T]] = []
        asked = np.isin(np.arange(len(self.present)), flips)
        held = ~(asked | asked @ self.manifest.effects())
        for model in self._models(asked):
            for step in steps(model):
                turned = -self.present * self._pack.networks.read(apply(step)[None])[0]
                margin, strays = float(turned[asked].min()), int((turned[held] > CLEARLY).sum())
                if margin >= CLEARLY and not strays:
                    return step
                tried.append((min(margin, CLEARLY) + (margin > 0) * REACHED - STRAY * strays, step))
            if max(worth for worth, _ in tried) > REACHED - STRAY:
                break
        return max(tried, key=lambda each: each[0])[1]

    def _models(self, asked: Mask) -> Iterator[Specimen]:
        """Generated pictures that have the flips: this one shifted, and the surveyed samples that are most like it.

        An outline should resemble this picture's own. All else is clearer in a sample, which also needs no rendering.
        """
        wanted, logits = -self.present * asked, self._pack.survey.logits
        clarity = np.minimum((logits * wanted)[:, asked].min(axis=1), 4 * CLEARLY)
        unlike = sigmoid(-logits * self.present)[:, ~asked].sum(axis=1)
        best, second = np.lexsort([2 * unlike - clarity, clarity < 0])[:2].tolist()
        samples = [None, best] if self.concerned[SHAPE][asked].any() else [best, second, None]
        for sample in samples if clarity[best] > 0 else [None]:
            yield self._shifted(wanted) if sample is None else self._sample(sample)

    def _shifted(self, wanted: Floats) -> Specimen:
        latent = self._pack.shift(self._latent, wanted[None], self.present[None])
        return self.taken_apart(self._pack.networks.render(latent)[0])
