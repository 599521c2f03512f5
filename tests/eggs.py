"""Drawn fried eggs, whose parts are known exactly. Crumbs of the yolk's colour lie around them."""

import cv2
import numpy as np
from PIL import Image

from counterlens.core import Picture
from counterlens.core.segments.masks import MaskFile
from counterlens.core.segments.runs import NOTHING, Runs
from counterlens.core.segments.segment_map import Drawn

YOLK, WHITE = 255, 128
NAMED = {YOLK: Drawn("Yolk", "#ffaa00"), WHITE: Drawn("white")}


def egg(seed, size=(150, 120), yolk=True):
    """A picture, and its label map."""
    random, scale = np.random.default_rng(seed), min(size) / 120
    centre = (np.array(size) / 2 + random.uniform(-10, 10, 2) * scale).astype(int).tolist()
    truth = np.zeros(size[::-1], np.uint8)
    axes = (random.uniform(30, 42, 2) * scale).astype(int).tolist()
    cv2.ellipse(truth, centre, axes, random.uniform(0, 180), 0, 360, WHITE, cv2.FILLED)
    if yolk:
        cv2.circle(truth, centre, int(random.uniform(13, 18) * scale), YOLK, cv2.FILLED)
    colours = np.zeros((256, 3), np.float32)
    colours[[0, WHITE, YOLK]] = np.array([(60, 70, 90), (225, 220, 205), (235, 165, 40)]) + random.normal(0, 5, (3, 3))
    pixels = colours[truth]
    cv2.circle(pixels, (int(random.uniform(8, 14) * scale),) * 2, int(3 * scale), colours[YOLK].tolist(), cv2.FILLED)
    pixels += 5 * random.standard_normal((*truth.shape, 1), np.float32)
    return Picture(cv2.GaussianBlur(pixels, (0, 0), 0.7).clip(0, 255).astype(np.uint8), f"egg-{seed}.png"), truth


def outlines(truth, drawn=NAMED):
    return MaskFile(Runs.from_array(np.where(np.isin(truth, list(drawn)), truth.astype(int), NOTHING)), drawn)


def scribbled(truth, values=(YOLK, WHITE, 0)):
    """Ids with a thin stroke well inside each of these parts, and NOTHING elsewhere."""
    ids, row = np.full(truth.shape, NOTHING), int(np.nonzero(truth == YOLK)[0].mean())
    for value in values:
        inside = cv2.erode((truth == value).astype(np.uint8), np.ones((7, 7))) > 0
        ids[row : row + 2][inside[row : row + 2]] = value
    return ids


def scribbles(truth, values=(YOLK, WHITE, 0)):
    return MaskFile(Runs.from_array(scribbled(truth, values)), NAMED | {0: Drawn("Background")})


def write_eggs(folder, seeds, masks=True):
    folder.mkdir(parents=True, exist_ok=True)
    for seed in seeds:
        picture, truth = egg(seed)
        Image.fromarray(picture.pixels).save(folder / picture.name)
        if masks:
            Image.fromarray(truth).save(folder / f"egg-{seed}_mask.png")
    return folder


def dice(found, true):
    return 2 * (found & true).sum() / (found.sum() + true.sum())
