"""The visible part of a picture and of its segments, at the screen's resolution, whatever the picture's size."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from counterlens.core.arrays import Ids, Mask, Pixels
from counterlens.core.images.geometry import Box, Size
from counterlens.core.images.picture import Picture
from counterlens.core.presentation.outlines import Layer, Outlines, Style, clear_layer, ink, laid_over
from counterlens.core.segments.runs import NOTHING, Runs

CLEAR = "#00000000"
BLOCKY = 12
"""From this enlargement on, pixels show as squares, and outlines follow their edges exactly."""
MARGIN = 12
"""The overlay reaches so far beyond the view that the view's own edge is not outlined."""
CROWDED = 15_000
"""Outlines that are longer than this in all are drawn thin, which is clearer and quicker."""


class Marks(NamedTuple):
    """Each group of `ids` gets one outline round the whole of it. Of two groups, the later keeps a shared id."""

    ids: Runs
    groups: tuple[tuple[Collection[int], Style], ...]


class Borders(NamedTuple):
    """Faint lines between all `ids`, light beside dark so that they show on any picture. It is a first step."""

    ids: Runs
    opacity: float


def picture_view(picture: Picture, box: Box, size: Size, density: float = 1) -> Pixels:
    """Smooth when reduced. When much enlarged it shows the pixels, since they are what the model gets."""
    level, on_level = picture.reduced(box, size)
    across, down = on_level.width / size.width, on_level.height / size.height
    to_level = np.array([[across, 0, on_level.left + across / 2 - 0.5], [0, down, on_level.top + down / 2 - 0.5]])
    flags = cv2.WARP_INVERSE_MAP | (cv2.INTER_NEAREST if across * density <= 1 / BLOCKY else cv2.INTER_LINEAR)
    return np.asarray(cv2.warpAffine(level, to_level, size, flags=flags, borderMode=cv2.BORDER_REPLICATE))


class Overlay:
    """Outlines for one view of a picture, to lay over its `box`. `size` has `density` pixels for each of a line's."""

    def __init__(self, whole: Box, view: Box, size: Size, density: float = 1) -> None:
        scale = max(size) / max(view.width, view.height) / density
        self.box = view.grown(MARGIN / scale).whole_pixels().within(whole)
        self._size, self._density = self.box.scaled_size(scale * density), density
        self._grid = self.box.scaled_size(scale if scale >= BLOCKY else min(scale, 1))
        self._shows_stairs = 2 < scale < BLOCKY
        self._clear = clear_layer(self._size)
        self._done: list[tuple[tuple[Marks | Borders, float], Layer]] = []
        self._sampled: tuple[Runs, Ids] | None = None

    def drawn(self, steps: Sequence[Marks | Borders], tint: float = 0) -> Layer:
        """The steps that are as they were last time are not drawn again, so that pointing is instant."""
        layer = self._clear
        for at, step in enumerate(steps):
            key = step, tint * isinstance(step, Marks)
            if at == len(self._done) or self._done[at][0] != key:
                layer = self._borders(step) if isinstance(step, Borders) else self._marked(layer.copy(), step, tint)
                self._done[at:] = [(key, layer)]
            layer = self._done[at][1]
        return layer

    def _sample(self, ids: Runs) -> Ids:
        if not (self._sampled and self._sampled[0] is ids):
            self._sampled = ids, ids.sample(self.box, self._grid)
        return self._sampled[1]

    def _borders(self, borders: Borders) -> Layer:
        ids = self._sample(borders.ids)
        if self._shows_stairs:  # These lines are thinner on a dense display.
            lines, strength = Outlines(ids + 1, self._size).coverage(), self._density**0.5
        else:
            lines, strength = _softened(_edges(ids).view(np.uint8) * 255, self._size), 1
        dark = cv2.convertScaleAbs(lines, alpha=borders.opacity * strength)
        light = np.zeros_like(dark)
        light[1:, 1:] = dark[:-1, :-1]
        return np.asarray(cv2.merge([light, light, light, cv2.max(light, dark)]), np.uint8)

    def _marked(self, layer: Layer, marks: Marks, tint: float) -> Layer:
        labels = np.zeros(NOTHING + 1, np.uint16)
        for label, (members, _) in enumerate(marks.groups, 1):
            labels[list(members)] = label
        shown, styles = labels.take(self._sample(marks.ids)), [style for _, style in marks.groups]
        edges = _edges(shown)
        is_crowded = np.count_nonzero(edges) * self._size.width / self._density / self._grid.width > CROWDED
        if is_crowded and not self._shows_stairs:
            colours = [ink(CLEAR)] * 2
            for style in styles:
                colours += [ink(style.tint or CLEAR, tint), ink(style.bands[-1].colour)]
            edges |= _edges(shown[::-1, ::-1])[::-1, ::-1]  # Each side of a border has its own colour.
            lines = np.array(colours, np.uint8).view(np.uint32).ravel().take(2 * shown + edges)
            return laid_over(layer, _softened(lines[..., None].view(np.uint8), self._size))
        Outlines(shown, self._size, self._density).draw(
            layer, [s.thinned() for s in styles] if is_crowded else styles, tint
        )
        return layer


def _edges(ids: Ids) -> Mask:
    """The last pixels before a border, from the left and from above."""
    edges = np.zeros(ids.shape, bool)
    edges[:, :-1] = ids[:, 1:] != ids[:, :-1]
    edges[:-1] |= ids[1:] != ids[:-1]
    return edges


def _softened(lines: NDArray[np.uint8], size: Size) -> NDArray[np.uint8]:
    """Much quicker than tracing them, and nearly as smooth where the ids are as fine as the screen."""
    return np.asarray(cv2.resize(cv2.GaussianBlur(lines, (3, 3), 0.5), size), np.uint8)


def changed_part(pixels: Pixels, mask: Mask) -> NDArray[np.uint8]:
    """RGBA pixels that are clear outside `mask`, to lay over the full picture."""
    return np.dstack([pixels, mask.view(np.uint8) * 255])
