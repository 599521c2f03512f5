"""Continues the texture of one region over another, in a few large pieces so that its grains and holes stay whole."""

import cv2
import numpy as np

from counterlens.core.arrays import Floats, Indices, Mask
from counterlens.core.attributes.planes import mixed, ramp, scale_of, softened

PIECES, COARSE = 8, 32


class Covering:
    """Fills `wanted` from `source`, whose own pixels stay."""

    def __init__(self, source: Mask, wanted: Mask) -> None:
        self._places, self._scale = _places(source, wanted), scale_of(source)
        across, down = (abs(np.diff(self._places, axis=axis, prepend=0)) for axis in (1, 0))
        seams = (across != 1) | (down != source.shape[1])
        self._seams = ramp(softened(seams, 0.7 * self._scale), 0, 0.4 / self._scale) * ~source

    def __call__(self, pixels: Floats) -> Floats:
        pieces = pixels.reshape(-1, 3).take(self._places, axis=0)
        return mixed(pieces, softened(pieces, 0.7 * self._scale), self._seams)


def _places(source: Mask, wanted: Mask) -> Indices:
    """For each pixel, the flat place of one in `source`: itself if it can, and else in a few large shifted pieces."""
    height, width = source.shape
    own = np.arange(height * width).reshape(height, width)
    places, step = np.where(source, own, -1), max(1, round(min(height, width) / COARSE))
    # Pieces come upright and upside down in turn, so that nothing repeats side by side.
    stocks = places.copy(), places[::-1, ::-1].copy()
    spectra = [np.fft.rfft2(each[::step, ::step] >= 0).conj() for each in stocks]
    for piece in range(1, PIECES + 1):
        bare = wanted & (places < 0)
        if not bare.any():
            break
        small = bare[::step, ::step]
        overlap = np.fft.irfft2(np.fft.rfft2(small) * spectra[piece % 2], small.shape).round()
        down, across = np.unravel_index(overlap.argmax(), overlap.shape)
        places = np.where(places < 0, np.roll(stocks[piece % 2], (down * step, across * step), (0, 1)), places)
    bare = places < 0
    _, nearest = cv2.distanceTransformWithLabels(bare.view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL)
    return np.asarray(places[~bare][nearest.astype(int) - 1])
