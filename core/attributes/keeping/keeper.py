"""One real picture, changed as a pack's generator suggests, in the parts that each attribute concerns and no others."""

from collections.abc import Iterable
from functools import cache, cached_property, lru_cache, partial, reduce
from operator import add

import numpy as np

from counterlens.core.arrays import Floats, Mask, Pixels
from counterlens.core.attributes.keeping.guide import Flips, Guide
from counterlens.core.attributes.keeping.looks import Edit, restyled, retextured
from counterlens.core.attributes.keeping.shapes import Deformation, Shaper, Warp
from counterlens.core.attributes.keeping.specimen import Specimen
from counterlens.core.attributes.packs.anatomy import extent_of, uncovered
from counterlens.core.attributes.packs.manifest import LOOK, SIZE, TEXTURE

REMEMBERED = 16


class Keeper:
    """Each change is worked out once, and a combination is put together from them: looks first, and then shapes."""

    def __init__(self, own: Specimen, guide: Guide, *, is_uncovered: bool = False) -> None:
        self._own, self._guide, self._concerned, self._shaper = own, guide, guide.concerned, Shaper(own)
        self._covers = self._concerned[LOOK].sum(axis=1) > 1
        self._hides = self._covers & (guide.present > 0) & (own.is_fringe(-1) and not is_uncovered)
        self._look, self._styled = lru_cache(2 * REMEMBERED)(self._find_look), lru_cache(REMEMBERED)(self._find_styled)
        self._deformation, self._warp = cache(self._find_deformation), lru_cache(REMEMBERED)(self._find_warp)

    def __call__(self, flips: Flips) -> Pixels:
        if self._hides[list(flips)].any():
            return self._beneath(flips)
        looks, shapes = self._sorted(flips)
        return _edited(self._styled(looks), [self._warp(shapes)] if shapes else [])

    def extent(self, flips: Flips) -> Mask:
        if self._hides[list(flips)].any():
            return self._beneath.extent(flips)
        shapes, before = self._sorted(flips)[1], self._own.layout
        return extent_of(self._guide.manifest, flips, before, self._warp(shapes).layout if shapes else before)

    @cached_property
    def _beneath(self) -> "Keeper":
        """For taking away a look that covers several parts, and so hides where one ends."""
        pixels = _edited(self._own.pixels, [])
        own = Specimen(pixels, uncovered(self._own.layout, pixels), self._own.backdrop)
        return Keeper(own, self._guide, is_uncovered=True)

    def _sorted(self, flips: Flips) -> tuple[Flips, Flips]:
        """Into those of look, and those of shape or size."""
        looks = tuple(each for each in flips if self._concerned[LOOK][each].any())
        return looks, tuple(each for each in flips if each not in looks)

    def _find_styled(self, flips: Flips) -> Floats:
        """A part has one colour, so changes to that are worked out together. Textures are laid on one by one."""
        textures, edits = self._concerned[TEXTURE], []
        for part, concerning in enumerate((self._concerned[LOOK] & ~textures).T):
            if together := tuple(each for each in flips if concerning[each]):
                edits.append(self._look(together)[part])
        edits += [edit for flip in flips if textures[flip].any() for edit in self._look((flip,)).values()]
        return reduce(lambda pixels, edit: edit(pixels), edits, self._own.pixels)

    def _find_look(self, flips: Flips) -> dict[int, Edit]:
        """An edit for each part that they concern."""
        parts = np.flatnonzero(self._concerned[LOOK][list(flips)].any(axis=0)).tolist()
        change = retextured if self._concerned[TEXTURE][flips[0]].any() else restyled
        covered = parts if (self._covers & (self._guide.present < 0))[list(flips)].any() else []

        def steps(model: Specimen) -> Iterable[tuple[Edit, ...]]:
            return zip(*(change(self._own, model, part, covered) for part in parts), strict=True)

        return dict(zip(parts, self._guide.mildest(flips, steps, partial(_edited, self._own.pixels)), strict=True))

    def _find_warp(self, flips: Flips) -> Warp:
        return self._shaper.warp(reduce(add, map(self._deformation, flips)))

    def _find_deformation(self, flip: int) -> Deformation:
        shaper, parts = self._shaper, np.any([each[flip] for each in self._concerned.values()], axis=0)
        steps = partial(shaper.resizing if self._concerned[SIZE][flip].any() else shaper.reshaping, parts=parts)
        return self._guide.mildest((flip,), steps, lambda step: _edited(self._own.pixels, [shaper.warp(step)]))


def _edited(pixels: Floats, edits: Iterable[Edit]) -> Pixels:
    for edit in edits:
        pixels = edit(pixels)
    return np.clip(pixels + 0.5, 0, 255).astype(np.uint8)
