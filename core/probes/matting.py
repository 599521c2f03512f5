"""Cuts a mark out of the segments that hold it, leaving behind the ground that it lies on."""

import math

import cv2
import numpy as np

from counterlens.core.arrays import Floats, Mask, Pixels

REACH = 0.04
"""Of the picture's side: how far a mark may run on beyond the evidence."""
LEAST_FOREIGN = 14.0
"""The distance in Lab from which a colour is not one of the ground's."""
RARE_IN_PICTURE, RARE_AROUND = 0.01, 0.12
"""The share of the rest of the picture, or of the rim, that a colour needs to count as ground."""
CORE, EDGE = 0.6, 0.35
"""Of the most foreign colour's distance: what a piece of the mark must reach, and where it ends."""
FEWEST_PIXELS, MOST_GROUND, MOST_COLOURS, FAINTEST = 4, 1500, 1024, 0.2
NEIGHBOURS = np.ones((3, 3), np.uint8)


def matte(pixels: Pixels, evidence: Mask) -> Pixels:
    """RGBA of the same size. Where no colour in the `evidence` stands out, the mark is all of it."""
    lab = np.asarray(cv2.cvtColor(pixels.astype(np.float32) / 255, cv2.COLOR_RGB2LAB), np.float32)
    reach = max(round(REACH * math.sqrt(evidence.size)), 2)
    distance = cv2.distanceTransform((~evidence).view(np.uint8), cv2.DIST_L2, 3)
    near, rim = distance <= reach, (distance > 1) & (distance <= 1 + reach)
    # A colour that the picture has nowhere else comes first, or a cell that lies beside the mark would count too.
    for ground, rare in ((~near, RARE_IN_PICTURE), (rim, RARE_AROUND)):
        if ground.any():
            foreign = np.zeros(evidence.shape, np.float32)
            foreign[near] = _distances(lab[near], lab[ground], rare)
            if (solid := _standing_out(foreign, evidence)).any():
                return _with_soft_edge(pixels, solid)
    return np.dstack([pixels, evidence * np.uint8(255)])


def _distances(colours: Floats, ground: Floats, rare: float) -> Floats:
    """How far one must go from each colour to take in the share `rare` of the ground."""
    ground = ground[np.linspace(0, len(ground) - 1, min(len(ground), MOST_GROUND)).astype(int)]
    distinct, places = np.unique(np.round(colours / 2) * 2, axis=0, return_inverse=True)
    rank, found = int(rare * len(ground)), []
    for part in np.array_split(distinct, math.ceil(len(distinct) / MOST_COLOURS)):
        squares = (part**2).sum(axis=1)[:, None] - 2 * part @ ground.T + (ground**2).sum(axis=1)
        found.append(np.partition(squares, rank, axis=1)[:, rank])
    return np.sqrt(np.maximum(np.concatenate(found), 0))[places.ravel()]


def _standing_out(foreign: Floats, evidence: Mask) -> Mask:
    peak = np.sort(foreign[evidence])[-FEWEST_PIXELS:][0]
    if peak < LEAST_FOREIGN:
        return np.zeros_like(evidence)
    _, pieces = cv2.connectedComponents((foreign >= max(EDGE * peak, 0.75 * LEAST_FOREIGN)).view(np.uint8))
    return np.isin(pieces, np.unique(pieces[evidence & (foreign >= CORE * peak)]))


def _with_soft_edge(pixels: Pixels, solid: Mask) -> Pixels:
    """A pixel on the edge is a blend of mark and ground. It gets the share and the colour of the mark alone."""
    wide, inner = (each(solid.view(np.uint8), NEIGHBOURS) for each in (cv2.dilate, cv2.erode))
    ground = cv2.inpaint(np.ascontiguousarray(pixels), wide, 2, cv2.INPAINT_TELEA).astype(np.float32)
    change = pixels - ground
    amount = np.linalg.norm(change, axis=2)
    alpha = np.minimum(amount / np.maximum(cv2.dilate(amount * solid, NEIGHBOURS), 1), 1) * wide
    alpha[(alpha < FAINTEST) | (~solid & (alpha < EDGE))] = 0
    alpha[(inner > 0) | (solid & (alpha > 1 - FAINTEST))] = 1
    colour = np.clip(ground + change / np.maximum(alpha, FAINTEST)[..., None], 0, 255) * (alpha > 0)[..., None]
    return np.dstack([colour, 255 * alpha]).round().astype(np.uint8)
