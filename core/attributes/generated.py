"""Variations of a picture from a pack's generator.

A sample becomes G(M(z, ŷ)), as in the paper. A real picture keeps its specimen if the pack has parts and the rest is
to stay fixed. Otherwise the generated subject is grafted in.
"""

from collections.abc import Callable
from functools import cached_property, lru_cache

import numpy as np

from counterlens.core.arrays import Floats, Mask, Pixels
from counterlens.core.attributes.grafting import Graft, Grafter
from counterlens.core.attributes.keeping.guide import Guide
from counterlens.core.attributes.keeping.keeper import Keeper
from counterlens.core.attributes.packs.anatomy import Layout, extent_of
from counterlens.core.attributes.packs.manifest import LOOK, SHAPE, SIZE
from counterlens.core.attributes.packs.pack import Pack, Sample
from counterlens.core.attributes.packs.predictor import signs
from counterlens.core.attributes.packs.survey import misfit
from counterlens.core.attributes.variations import Inspection, Request, cache_size
from counterlens.core.errors import InputError
from counterlens.core.images.geometry import Box, Size, resample
from counterlens.core.images.picture import Picture
from counterlens.core.models.profile import Profile

FURTHER_OUT = 1.1
"""A picture that was unusual from the start is flagged only if the shift made it this much more remote."""
SAME_SHAPE = 0.05
"""How far two ratios of width to height may differ."""
MOST_ENLARGED = 4
"""A specimen is changed at the model's resolution, up to this many times the generator's."""


class Generated:
    """Raises `InputError` for a picture that the generator cannot reproduce. `crop` is the part that the model sees."""

    def __init__(
        self, pack: Pack, source: Picture | Sample, profile: Profile, crop: Box | None = None, *, keep_rest: bool = True
    ) -> None:
        networks = self._networks = pack.networks
        self._predictor, self._profile = pack.predictor(keep_rest), profile
        picture = pack.picture(source) if isinstance(source, Sample) else source
        view = profile.view(picture, crop)
        self.names = pack.manifest.attributes
        picture, self._crop, self.original = view.picture, view.crop, view.pixels
        self._anatomy = pack.anatomy if keep_rest else None
        self._grafter: Grafter | None = None
        self._keeper: Keeper | None = None
        if isinstance(source, Sample):
            self._own, self._latent = picture.pixels, networks.sample(source.seed)[None]
        else:
            self._encode(pack, picture)
        self._logits = networks.read(self._own[None])[0]
        self.present: Floats | None = self._logits
        self._rendering = lru_cache(cache_size(self._own, self.original))(self._render)

    def render(self, request: Request) -> Pixels:
        return self._rendering(request)[0]

    def inspect(self, request: Request) -> Inspection:
        _, own, remoteness = self._rendering(request)
        logits = self._logits if own is self._own else self._networks.read(own[None])[0]
        moved = (signs(logits) != signs(self._logits)) & (np.array(request) == 0)
        if self._keeper:
            moved &= self._within_reach(self._flips(request))
        out_of_range = remoteness > max(1, FURTHER_OUT * self._networks.remoteness(self._latent)[0])
        declared = (request == -signs(self._logits)) @ self._networks.manifest.effects()
        return Inspection(signs(logits) == request, moved, logits, declared, bool(out_of_range))

    def extent(self, request: Request) -> Mask | None:
        if self._anatomy is None:
            return None
        if self._keeper:
            extent = self._keeper.extent(self._flips(request))
        else:
            after = self._anatomy.find(self._rendering(request)[1])
            extent = extent_of(self._networks.manifest, self._flips(request), self._layout, after)
        return resample(np.dstack([extent * np.uint8(255)] * 3), self._crop, self._profile.size, "bilinear")[..., 0] > 0

    @cached_property
    def _layout(self) -> Layout:
        assert self._anatomy
        return self._anatomy.find(self._own)

    def _within_reach(self, flips: tuple[int, ...]) -> Mask:
        """A new look changes no outline and no other part, whatever the attribute classifier then makes of them."""
        concerned, rows = self._networks.manifest.concerned(), list(flips)
        if (concerned[SHAPE] | concerned[SIZE])[rows].any():
            return np.ones(len(self.names), bool)
        return np.asarray(concerned[LOOK] @ concerned[LOOK][rows].any(axis=0))

    def _flips(self, request: Request) -> tuple[int, ...]:
        return tuple(np.flatnonzero(request == -signs(self._logits)).tolist())

    def _encode(self, pack: Pack, picture: Picture) -> None:
        """A generator knows whole pictures of its shape, so a margin that the model drops is left on for it."""
        size, crop = self._networks.size, self._crop
        same_shape = abs(picture.size.width / picture.size.height * size.height / size.width - 1) < SAME_SHAPE
        frame = picture.box if same_shape and crop == self._profile.default_crop(picture) else crop
        self._own = resample(picture.pixels, frame, size, "bicubic")
        self._latent = self._networks.encode(self._own[None])
        reconstruction = self._networks.render(self._latent)[0]
        if misfit(self._own, reconstruction) > pack.survey.misfit_limit:
            made = pack.manifest.description[:1].lower() + pack.manifest.description[1:]
            raise InputError(
                f"The pack {pack.manifest.name} cannot reproduce {picture.name}: its closest picture is far from it"
                f"{f', since it knows only {made}' if made else ''}. Use photo edits, or a pack for such pictures."
            )
        if self._anatomy:
            finer = np.clip(self._profile.size.width / crop.width * frame.width / size.width, 1, MOST_ENLARGED)
            size = Size(round(finer * size.width), round(finer * size.height))
            self._own = resample(picture.pixels, frame, size, "bicubic")
            guide = Guide(pack, self._anatomy, self._own, reconstruction, self._latent)
            self._keeper = Keeper(guide.taken_apart(self._own), guide)
        else:
            self._grafter = Grafter(self._own, reconstruction, pack.survey.subject)
        across, down = size.width / frame.width, size.height / frame.height
        left, top = (crop.left - frame.left) * across, (crop.top - frame.top) * down
        self._crop = Box(left, top, left + crop.width * across, top + crop.height * down)

    def _render(self, request: Request) -> tuple[Pixels, Pixels, float]:
        """The picture for the model, the picture as the pack frames it, and the latent's remoteness."""
        wanted, present = np.array([request], np.float32), signs(self._logits)[None]
        if not (wanted == -present).any():
            return self.original, self._own, 0
        if self._keeper:
            own = self._keeper(self._flips(request))
            return self._for_model(own, lambda: Graft.between(self._own, own)), own, 0
        latent = self._predictor(self._latent, wanted, present)
        changed, remoteness = self._networks.render(latent)[0], float(self._networks.remoteness(latent)[0])
        if self._grafter is None:
            return self._profile.model_input(Picture(changed), self._crop), changed, remoteness
        graft = self._grafter(changed)
        own = graft.onto(self._own)
        return self._for_model(own, lambda: graft), own, remoteness

    def _for_model(self, own: Pixels, graft: Callable[[], Graft]) -> Pixels:
        if np.array_equal(self._own, self.original):
            return own
        return graft().seen(self._crop, self._profile.size).onto(self.original)
