"""What a pixel is judged by. A change here changes the meaning of stored weights, so it needs a new format."""

from dataclasses import dataclass

import cv2
import numpy as np

from counterlens.core.arrays import Floats

LAB_UNITS = np.array([1 / 25, 1 / 15, 1 / 15], np.float32)
COLOUR_BINS = 12
OWN_DEPTH, CONTEXT_DEPTH = 29, 8
"""Features of a pixel: its own, and those for each part that an earlier guess adds."""
NEAR_DEPTH = 10
"""The first of its own, which are colours alone."""

_ONES = np.ones(3, np.float32)


@dataclass(frozen=True, eq=False)
class Looks:
    """`colours` is H×W×3 Lab after white balance. `own` is features×H×W."""

    colours: Floats
    own: Floats

    @classmethod
    def of(cls, rgb: Floats, hints: Floats) -> "Looks":
        """From H×W×3 values of 0 to 1, and the planes of `hints`."""
        colours = lab(np.minimum(rgb * (0.9 / np.maximum(_white(rgb), 0.05)), 1))
        sample = colours[::2, ::2].reshape(-1, 3)
        darkest, dark, bright = np.percentile(sample[:, 0], [2, 4, 90]).tolist()
        lightness = (colours[..., 0] - darkest) * (3 / max(bright - darkest, 0.2))
        planes = [
            *np.ascontiguousarray(colours.transpose(2, 0, 1)),
            lightness,
            _length(colours - sample[sample[:, 0] <= dark].mean(axis=0)),
        ]
        blurs = [blurred(plane, sigma) for sigma in (1, 2.5, 6) for plane in planes]
        height, width = lightness.shape
        from_middle = np.hypot(*np.ogrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j])
        own = [*planes, *blurs, *_texture(colours, np.dstack(blurs[:3])), from_middle, *hints]
        return cls(colours, np.stack(own, dtype=np.float32))

    def given(self, guess: Floats | None) -> Floats:
        """The features, with what a `guess` of parts×H×W probabilities says of each pixel's place and colour."""
        if guess is None:
            return self.own
        colours = self.colours.reshape(-1, 3)
        weights = guess.reshape(len(guess), -1) ** 2 + 1e-6
        context = [*colour_shares(colours, weights)]
        for plane, weight in zip(guess, weights, strict=True):
            context += [each.ravel() for each in _surroundings(plane)] + _colour_distances(colours, weight)
        return np.concatenate([self.own, np.stack(context, dtype=np.float32).reshape(-1, *guess.shape[1:])])


def lab(rgb: Floats) -> Floats:
    return cv2.cvtColor(rgb, cv2.COLOR_RGB2Lab) * LAB_UNITS


def blurred(plane: Floats, sigma: float) -> Floats:
    """A wide blur is made on a smaller copy."""
    step = 1 if sigma < 3 else 2 if sigma < 6 else 4
    if step == 1:
        return np.asarray(cv2.GaussianBlur(plane, (0, 0), sigma))
    height, width = plane.shape[:2]
    small = cv2.resize(plane, (width // step, height // step), interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.resize(cv2.GaussianBlur(small, (0, 0), sigma / step), (width, height)))


def _white(rgb: Floats) -> Floats:
    sample = rgb[::2, ::2].reshape(-1, 3)
    brightness = sample @ _ONES
    return np.median(sample[brightness >= np.percentile(brightness, 75)], axis=0)


def _length(colours: Floats) -> Floats:
    return np.sqrt(np.square(colours) @ _ONES)


def _texture(colours: Floats, smooth: Floats) -> list[Floats]:
    """Grain, edges, and dark and bright details of two sizes."""
    grain = np.square(colours - smooth) @ _ONES
    edges = np.hypot(*(_length(np.asarray(cv2.Sobel(smooth, -1, across, 1 - across))) for across in (1, 0)))
    lightness = smooth[..., 0].copy()
    details: list[Floats] = [
        np.asarray(cv2.morphologyEx(lightness, kind, np.ones((size, size), np.uint8)))
        for size in (5, 13)
        for kind in (cv2.MORPH_BLACKHAT, cv2.MORPH_TOPHAT)
    ]
    return [*(np.log(blurred(grain, sigma) + 1e-4) for sigma in (1.5, 4)), np.sqrt(edges), blurred(edges, 3), *details]


def _surroundings(probability: Floats) -> list[Floats]:
    """How much of a part lies near, and how far its border is."""
    near = [blurred(probability, sigma) for sigma in (1, 3, 7, 14)]
    inside = (near[0] > 0.5).astype(np.uint8)
    outwards, inwards = (np.minimum(cv2.distanceTransform(each, cv2.DIST_L2, 3), 60) for each in (1 - inside, inside))
    return [*near, np.arcsinh((outwards - inwards) / 3)]


def _colour_distances(colours: Floats, weights: Floats) -> list[Floats]:
    """From the colour that a part has in this very picture: plain, and in units of its spread."""
    shares = weights[::3] / weights[::3].sum()
    offsets = colours - shares @ colours[::3]
    spread = (offsets[::3].T * shares) @ offsets[::3] + 0.003 * np.eye(3)
    whitened = offsets @ np.linalg.cholesky(np.linalg.inv(spread)).astype(np.float32)
    return [_length(offsets), np.log1p(np.square(whitened) @ _ONES)]


def colour_shares(colours: Floats, weights: Floats) -> Floats:
    """Of the pixels with each pixel's colour, the share that each part has."""
    bins = np.zeros(len(colours), np.intp)
    for channel in colours.T:
        bins = bins * COLOUR_BINS + ((channel - channel.min()) * (COLOUR_BINS / (np.ptp(channel) + 0.01))).astype(int)
    counts = np.stack([np.bincount(bins, each) for each in weights]) + 0.1
    return (counts / counts.sum(axis=0)).astype(np.float32).take(bins, axis=1)
