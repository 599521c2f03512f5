"""Gives real parts the shape or size of generated ones, by moving their own pixels."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from counterlens.core.arrays import Floats, Mask
from counterlens.core.attributes.keeping.specimen import RIM, Specimen
from counterlens.core.attributes.packs.anatomy import Layout
from counterlens.core.attributes.planes import depth, mixed, ramp, softened

RAYS = 96
SHAPE_STEPS, SIZE_STEPS = (0.6, 1), (0.3, 0.5, 0.7, 1, 1.4)
"""From mild to strong: how much of the way to the generated parts."""
MOST_ZOOM, MOST_GROWTH, MOST_BULGE = 0.4, 1.0, 0.35
"""Limits, as logarithms: on the subject's width, on an inner part's area, and on the length of one ray."""
MOST_FILLED = 0.75
"""An inner part grows to this share of the part around it, which would otherwise vanish."""


@dataclass(frozen=True, eq=False)
class Deformation:
    """They add up. `zoom` scales the whole subject, and `rays` its outline alone, both as logarithms.

    Each inner part has a change in its `depths`, and the logarithm of one in its area, `growths`.
    """

    zoom: float
    rays: Floats
    depths: Floats
    growths: Floats

    def __add__(self, other: "Deformation") -> "Deformation":
        return Deformation(
            self.zoom + other.zoom, self.rays + other.rays, self.depths + other.depths, self.growths + other.growths
        )

    def __mul__(self, factor: float) -> "Deformation":
        return Deformation(factor * self.zoom, factor * self.rays, factor * self.depths, factor * self.growths)


class Shaper:
    """Works out deformations of one specimen, and applies them."""

    def __init__(self, own: Specimen) -> None:
        self._own, self._inner = own, len(own.depths) - 1
        self._grid = np.stack(np.meshgrid(*map(np.arange, own.subject.shape[::-1]), indexing="xy")).astype(np.float32)
        self._offsets = self._grid - own.centre[:, None, None]
        self._distance = np.hypot(*self._offsets) + np.float32(1e-3)
        self._bearing = (np.arctan2(*self._offsets[::-1]) / (2 * np.pi) * 8 * RAYS).round().astype(int) % (8 * RAYS)
        self._rays = _rays(own.subject, own.centre)

    def reshaping(self, after: Specimen, parts: Mask) -> list[Deformation]:
        """Towards the outlines that these parts have in `after`, with their areas kept."""
        own, way = self._own, self._nothing()
        if parts[-1]:
            rays = np.log(_rays(after.subject, after.centre) / self._rays)
            way.rays[:] = rays - rays.mean()
        scale = (_area(after.subject) / _area(own.subject)) ** 0.5
        aligned = self._offsets * scale + after.centre[:, None, None]
        for part in np.flatnonzero(parts[:-1]):
            way.depths[part] = _fetched(after.depths[part], aligned) / scale - own.depths[part]
        return [way * step for step in SHAPE_STEPS]

    def resizing(self, after: Specimen, parts: Mask) -> list[Deformation]:
        """Towards the sizes that these parts have in `after`. An inner part's size is its share of the subject."""
        pairs = zip(self._own.layout.wholes, after.layout.wholes, strict=True)
        *inner, whole = (float(np.log(_area(new) / _area(old))) for old, new in pairs)
        way = self._nothing(whole / 2 if parts.all() else 0)
        if not parts.all():
            way.rays[:] = parts[-1] * whole / 2
            way.growths[:] = parts[:-1] * (np.array(inner) - whole)
        return [way * step for step in SIZE_STEPS]

    def warp(self, deformation: Deformation) -> "Warp":
        own, wholes, outlines = self._own, [], list[tuple[int, Floats, Floats]]()
        room = own.depths[-1]
        for part in reversed(range(self._inner)):
            whole = own.layout.wholes[part]
            if deformation.depths[part].any() or deformation.growths[part]:
                whole = self._redrawn(part, deformation, room)
                room = depth(whole) / own.scale
                moved = ramp(softened(whole ^ own.layout.wholes[part], 2 * own.scale), 0.02, 0.2)
                outlines.append((part, softened(whole, 0.7 * own.scale), moved * ramp(own.depths[-1], 0, RIM)))
            else:
                room = own.depths[part]
            wholes.append(whole)
        is_still = not deformation.zoom and not deformation.rays.any()
        return Warp(own, wholes[::-1], outlines, None if is_still else self._origins(deformation, wholes))

    def _redrawn(self, part: int, deformation: Deformation, room: Floats) -> Mask:
        """An inner part's new outline. It stays within the part around it, whose depth is `room`."""
        own, old = self._own, self._own.layout.wholes[part]
        wish = softened(own.depths[part] + deformation.depths[part], 1.5 * own.scale)
        allowed = old | (room > RIM)
        if not allowed.any():
            return old
        area = _area(old) * np.exp(np.clip(deformation.growths[part], -MOST_GROWTH, MOST_GROWTH))
        area = min(area, max(_area(old), MOST_FILLED * _area(room > 0)))
        return np.asarray(allowed & (wish >= np.quantile(wish[allowed], max(0, 1 - area / allowed.sum()))))

    def _origins(self, deformation: Deformation, inner: list[Mask]) -> Floats:
        """Where each pixel comes from. Along a ray, the inner parts are only zoomed, and the outermost one gives."""
        own, old = self._own, self._rays
        firm = np.minimum(_rays(inner[0], own.centre), old - own.scale) if inner else old / 2
        new = old * np.exp(np.clip(deformation.rays, -MOST_BULGE, MOST_BULGE))
        new = np.maximum(new, np.minimum(old, firm + RIM * own.scale))
        around = np.arange(8 * RAYS) / 8
        firm, old, new = (
            np.interp(around, np.arange(RAYS), each, period=RAYS).astype(np.float32)[self._bearing]
            for each in (firm, old, new)
        )
        distance = self._distance / np.float32(np.exp(np.clip(deformation.zoom, -MOST_ZOOM, MOST_ZOOM)))
        distance += (old - new) * np.clip((distance - firm) / (new - firm), 0, 1)
        return np.asarray(self._offsets * (distance / self._distance) + own.centre[:, None, None])

    def _nothing(self, zoom: float = 0) -> Deformation:
        depths = np.zeros((self._inner, *self._own.subject.shape), np.float32)
        return Deformation(zoom, np.zeros(RAYS, np.float32), depths, np.zeros(self._inner, np.float32))


class Warp:
    """`outlines` holds, for each redrawn inner part, its new cover and where that differs from the old."""

    def __init__(
        self, own: Specimen, inner: list[Mask], outlines: list[tuple[int, Floats, Floats]], origins: Floats | None
    ) -> None:
        self._own, self._inner, self._outlines, self._origins = own, inner, outlines, origins
        if origins is not None:
            cover = ramp(own.depths[-1], -RIM, -0.5)
            # The subject grows beneath its neighbours, and moves beneath a mark.
            self._vacated = ramp(own.depths[-1], -2 * RIM, -RIM) * (1 - own.things)
            self._cover = _fetched(cover, origins, cv2.BORDER_CONSTANT) * (1 - own.things)

    def __call__(self, pixels: Floats) -> Floats:
        own = self._own
        for part, cover, moved in self._outlines:
            redrawn = mixed(own.texture(part + 1, pixels), own.texture(part, pixels), cover)
            pixels = mixed(pixels, redrawn, moved * own.unmarked)
        if self._origins is None:
            return pixels
        return mixed(mixed(pixels, own.ground, self._vacated), _fetched(self._bare(pixels), self._origins), self._cover)

    @property
    def layout(self) -> Layout:
        """Where the parts lie afterwards."""
        wholes, origins = [*self._inner, self._own.subject], self._origins
        if origins is not None:
            wholes = [_fetched(each.astype(np.float32), origins, cv2.BORDER_CONSTANT) > 0.5 for each in wholes]
        return Layout(tuple(wholes), self._own.layout.marks)

    def _bare(self, pixels: Floats) -> Floats:
        """Without the marks, which must not move along."""
        own = self._own
        if not (own.layout.marks & (own.depths[-1] > -RIM)).any():
            return pixels
        beneath = own.ground
        for part in reversed(range(len(own.depths))):
            beneath = mixed(beneath, own.texture(part, pixels), ramp(own.depths[part], -0.5, 1.5))
        return mixed(beneath, pixels, own.unmarked)


def _rays(mask: Mask, centre: Floats) -> Floats:
    """How far the mask reaches in each direction."""
    steps = np.arange(1, max(mask.shape), dtype=np.float32)
    places = _directions()[:, :, None] * steps + centre[:, None, None]
    reach = ((_fetched(mask.astype(np.float32), places, cv2.BORDER_CONSTANT) > 0.5) * steps).max(axis=1) + 1
    return np.convolve(np.pad(reach, 2, "wrap"), np.array([1, 4, 6, 4, 1], np.float32) / 16, "valid")


@cache
def _directions() -> Floats:
    angles = np.arange(RAYS, dtype=np.float32) * np.float32(2 * np.pi / RAYS)
    return np.stack([np.cos(angles), np.sin(angles)])


def _fetched(plane: Floats, places: Floats, border: int = cv2.BORDER_REPLICATE) -> Floats:
    """Colours are fetched bicubically, since a softer picture would be a change of its own."""
    kind = cv2.INTER_CUBIC if plane.ndim == 3 else cv2.INTER_LINEAR
    return np.asarray(cv2.remap(plane, places[0], places[1], kind, borderMode=border))


def _area(mask: Mask) -> int:
    return max(1, int(np.count_nonzero(mask)))
