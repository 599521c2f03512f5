"""A drawn cell whose parts are known exactly."""

import cv2
import numpy as np

LOBE, OTHER_LOBE, CYTOPLASM, NEIGHBOUR = (92, 84), (138, 122), (88, 140), (236, 60)
SIZE = (280, 200)


def disc(centre, radius):
    rows, columns = np.indices(SIZE[::-1]) + 0.5
    return np.hypot(columns - centre[0], rows - centre[1]) < radius


NUCLEUS, CELL, RED_CELL = disc(LOBE, 24) | disc(OTHER_LOBE, 22), disc((114, 104), 68), disc(NEIGHBOUR, 30)


def cell_pixels():
    pixels = np.full((*SIZE[::-1], 3), (248, 232, 210), np.float32)
    pixels[CELL], pixels[NUCLEUS], pixels[RED_CELL] = (196, 176, 208), (80, 36, 124), (214, 140, 140)
    grain = np.random.default_rng(0).normal(0, 6, (*SIZE[::-1], 1))
    return cv2.GaussianBlur(pixels + grain, (0, 0), 1).clip(0, 255).astype(np.uint8)


def dice(a, b):
    return 2 * (a & b).sum() / (a.sum() + b.sum())
