"""Makes parts larger or smaller. They are layers that grow beneath whatever lies beside them, and so cover nothing."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from counterlens.core.arrays import Floats, Indices, Mask
from counterlens.core.attributes.borrowing.specimen import Labels, Specimen, places_in
from counterlens.core.attributes.planes import depth, grown, mixed, ramp, rgb

LEAST_FACTOR, MOST_FACTOR = 0.3, 3
FRINGE, HALO = (1, 2.5), (2, 4)
"""From where to where, outside a part, its blur and the last traces of its edge fade."""
APART, GOES_ON = 3, 0.15
"""Half the gap between separate pieces, and the share of the frame from which a part goes on beyond it."""
HELD = 0.15
"""A part holds another if this much of that lies within its hull, and more than the other way round."""


class Layer(NamedTuple):
    """A part's body without its detail. `edge` is what its rim adds to a smooth step from one wash to the next."""

    cover: Floats
    wash: Floats
    edge: Floats


class Frame(NamedTuple):
    """How a part is scaled: each of its `pieces` around its own middle, and only where it is `free` to go."""

    middles: Floats
    pieces: Floats
    free: Floats
    border: int


class Stack(NamedTuple):
    """Layers laid on each other. `shares` say how much of each part shows."""

    picture: Floats
    shares: dict[int, Floats]
    labels: Labels


class Resizer:
    """A part's size is that of its body: itself with the parts that it holds, as a shell holds a kernel."""

    def __init__(self, specimen: Specimen) -> None:
        self._own = specimen
        self.bodies = _bodies(specimen)
        """From the back to the front."""

    def wanted(self, part: int, donor: Specimen) -> float:
        """The donor's area over the specimen's."""
        return float(donor.areas[self.bodies[part]].sum() / self._own.areas[self.bodies[part]].sum())

    def got(self, part: int, labels: Labels) -> float:
        return float(np.isin(labels, self.bodies[part]).sum() / self._own.areas[self.bodies[part]].sum())

    def scaled(self, part: int, factor: float) -> Layer:
        """With `factor` times the area."""
        middles, pieces, free, border = self._frames[part]
        places = places_in(pieces.shape)
        sources = middles + (places - middles) / np.float32(np.clip(factor, LEAST_FACTOR, MOST_FACTOR) ** 0.5)

        def moved(values: Floats, border: int, interpolation: int = cv2.INTER_LINEAR) -> Floats:
            return np.asarray(cv2.remap(values, sources, None, interpolation, borderMode=border), np.float32)

        old, free = self._layers[part], free * (moved(pieces, cv2.BORDER_REPLICATE, cv2.INTER_NEAREST) == pieces)
        wash = moved(old.wash, cv2.BORDER_REPLICATE)
        return Layer(moved(old.cover, border) * free, wash, moved(old.edge, border) * rgb(free))

    def stacked(self, changed: Mapping[int, Layer]) -> Stack:
        """With these layers in place of the specimen's own. A part grows no further than what holds it."""
        own, layers = self._own, self._layers | dict(changed)
        for holder, held in self.bodies.items():
            for part in changed.keys() & held[1:]:
                room, (cover, wash, edge) = np.maximum(layers[holder].cover, self._layers[part].cover), layers[part]
                layers[part] = Layer(np.minimum(cover, room), wash, edge * rgb(np.minimum(room - cover + 1, 1)))
        stack = self._stack(layers)
        picture = own.pixels + rgb(self._movable) * (stack.picture - self._unchanged.picture)
        shares = {
            part: np.maximum(own.weights[part] + self._movable * (share - self._unchanged.shares[part]), 0)
            for part, share in stack.shares.items()
        }
        is_moved = (stack.labels != self._unchanged.labels) & ~own.things
        return Stack(picture, shares, np.where(is_moved, stack.labels, own.labels))

    def _stack(self, layers: Mapping[int, Layer]) -> Stack:
        own = self._own
        picture, labels = self._ground, np.full_like(own.labels, own.background)
        shares: dict[int, Floats] = {own.background: np.ones(own.labels.shape, np.float32)}
        for part, layer in layers.items():
            picture = mixed(picture, layer.wash, layer.cover) + layer.edge
            shares = {each: share * (1 - layer.cover) for each, share in shares.items()} | {part: layer.cover}
            labels[layer.cover > 0.5] = part
        return Stack(picture, shares, labels)

    @cached_property
    def _frames(self) -> dict[int, Frame]:
        own, frames = self._own, {}
        for part, held in self.bodies.items():
            body = self._body(part)
            apart = ~grown(body, APART * own.unit)
            pieces = cv2.distanceTransformWithLabels(apart.view(np.uint8), cv2.DIST_L2, 5)[1].astype(np.intp)
            rows, columns = np.nonzero(body)
            weights = np.where(own.labels[body] == part, 1e-4, 1)  # Around what it holds, which then stays inside.
            total, x, y = (np.bincount(pieces[body], weights * each) for each in (1, columns, rows))
            middles = (np.stack([x, y], axis=1) / np.maximum(total, 1e-9)[:, None]).astype(np.float32)
            related = [own.background, *held, *(each for each, its in self.bodies.items() if part in its)]
            at_frame = np.concatenate([body[0], body[-1], body[:, 0], body[:, -1]]).mean()
            is_through = (body[0].any() and body[-1].any()) or (body[:, 0].any() and body[:, -1].any())
            border = cv2.BORDER_REPLICATE if is_through or at_frame > GOES_ON else cv2.BORDER_CONSTANT
            free = own.soft(np.isin(own.labels, related))
            frames[part] = Frame(middles.take(pieces, axis=0), pieces.astype(np.float32), free, border)
        return frames

    @cached_property
    def _unchanged(self) -> Stack:
        return self._stack(self._layers)

    @cached_property
    def _movable(self) -> Floats:
        """A part takes its own fringe along, even where that touches a neighbour."""
        own = self._own
        fringe = 1 - ramp(depth(own.labels == own.background) / own.unit, *FRINGE)
        return np.maximum(ramp(-depth(own.things) / own.unit, 0, 1.5), fringe * ~own.strangers)

    @cached_property
    def _ground(self) -> Floats:
        """Where no bare background is to be seen, a part that shrinks leaves the picture's mean colour."""
        own = self._own
        if look := own.looks.get(own.background):
            return look.wash
        return np.full(own.pixels.shape, own.pixels.mean(axis=(0, 1)), np.float32)

    @cached_property
    def _layers(self) -> dict[int, Layer]:
        """What the washes and details leave unexplained belongs to the edge of the foremost part that is near."""
        own, nothing = self._own, np.zeros(self._own.pixels.shape, np.float32)
        layers = {part: Layer(own.soft(self._body(part)), own.looks[part].wash, nothing) for part in self.bodies}
        details = sum(look.detail * rgb(look.core) for look in own.looks.values())
        rest = (own.pixels - self._stack(layers).picture - details) * rgb(self._movable)
        for part in reversed(layers):
            edge = rest * rgb(1 - ramp(-depth(self._body(part)) / own.unit, *HALO))
            layers[part], rest = layers[part]._replace(edge=edge), rest - edge
        return layers

    def _body(self, part: int) -> Mask:
        return np.logical_or.reduce([self._own.labels == each for each in self.bodies[part]])


def _bodies(specimen: Specimen) -> dict[int, list[int]]:
    objects = cv2.connectedComponents((specimen.labels != specimen.background).view(np.uint8))[1]
    hulls = {part: _hulls(specimen.labels == part, objects) for part in specimen.parts if part in specimen.looks}
    within = {
        (inner, outer): np.count_nonzero(hull & (specimen.labels == inner)) / specimen.areas[inner]
        for inner in hulls
        for outer, hull in hulls.items()
    }
    held = {
        outer: [outer, *(each for each in hulls if within[each, outer] > max(HELD, within[outer, each]))]
        for outer in hulls
    }
    return dict(sorted(held.items(), key=lambda each: -specimen.areas[each[1]].sum()))


def _hulls(mask: Mask, objects: Indices) -> Mask:
    """Within each of the `objects` on its own, since scattered specks hold nothing."""
    lines = defaultdict(list)
    for line in cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        lines[objects[line[0, 0, 1], line[0, 0, 0]]].append(line)
    filled = np.zeros(mask.shape, np.uint8)
    for each in lines.values():
        cv2.fillConvexPoly(filled, cv2.convexHull(np.concatenate(each)), (1,))
    return filled > 0
