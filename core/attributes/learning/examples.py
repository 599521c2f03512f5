"""What training learns from: generated pictures, their encoded look-alikes, and requests to change them."""

from dataclasses import dataclass

import cv2
import numpy as np

from counterlens.core.arrays import Floats, Indices, Pixels
from counterlens.core.attributes.packs.networks import Networks
from counterlens.core.attributes.packs.predictor import signs
from counterlens.core.images.formats import after_jpeg
from counterlens.core.tasks import Progress, Task

CHUNK = 8
VARIANTS = 3
"""Encoded variants of each generated picture. Encoding costs far less than rendering."""
JPEG_QUALITY = 75
SKETCH_SIDE = 16
WILD_REQUESTS, ODD_FLIPS = 0.06, 0.05
"""Shares of random requests, and of random flips in the others: users also ask for the rare and the impossible."""
WHOLE_WAY = 0.6
"""The share of requests that are no partial coalition, since the grand coalition's picture is the one shown."""


@dataclass(frozen=True, eq=False)
class Examples:
    """The first `generated` latents are the generator's own, and the rest are the encoder's. Only those first
    ones were rendered, and so have `sketches`.
    """

    latents: Floats
    logits: Floats
    generated: int
    sketches: Floats

    def pick(self, random: np.random.Generator, count: int) -> Indices:
        """Rows, as many of one kind as of the other."""
        own = random.integers(self.generated, size=count)
        if self.generated == len(self.latents):
            return own
        return np.where(random.random(count) < 0.5, own, random.integers(self.generated, len(self.latents), count))


def gather(networks: Networks, count: int, random: np.random.Generator) -> Task[Examples]:
    latents = networks.draw(random, count)
    logits, sketches, encoded, encoded_logits = [], [], [], []
    for start in range(0, count, CHUNK):
        yield Progress("Generating examples", start, count, "pictures")
        pictures = networks.render(latents[start : start + CHUNK])
        logits.append(read_robustly(networks, pictures))
        sketches.append(sketched(pictures))
        if networks.encoder:
            variants = np.stack([_roughened(each, random) for each in pictures for _ in range(VARIANTS)])
            encoded.append(networks.encode(variants))
            encoded_logits.append(networks.read(variants))
    latents = np.concatenate([latents, *encoded])
    return Examples(latents, np.concatenate([*logits, *encoded_logits]), count, np.concatenate(sketches))


def sketched(pictures: Pixels) -> Floats:
    """Where each picture is light and dark, whatever its colours and contrast: a row of mean 0 and spread 1."""
    greys = (cv2.cvtColor(each, cv2.COLOR_RGB2GRAY) for each in pictures)
    small = [cv2.resize(each, (SKETCH_SIDE, SKETCH_SIDE), interpolation=cv2.INTER_AREA).ravel() for each in greys]
    rows = np.array(small, np.float32)
    return np.asarray((rows - rows.mean(axis=1, keepdims=True)) / (rows.std(axis=1, keepdims=True) + 1))


def read_robustly(networks: Networks, pictures: Pixels) -> Floats:
    """Half the vote goes to a JPEG copy, so that faint patterns which only fool the judge do not pay."""
    return (networks.read(pictures) + networks.read(jpeg_copies(pictures))) / 2


def jpeg_copies(pictures: Pixels) -> Pixels:
    return np.stack([after_jpeg(picture, JPEG_QUALITY) for picture in pictures])


def draw_requests(present: Floats, examples: Examples, single_share: float, random: np.random.Generator) -> Floats:
    """Mostly the way to another example's attributes, or part of the way, as in a coalition. Else a single flip."""
    count, attributes = present.shape
    goals = signs(examples.logits[random.integers(len(examples.logits), size=count)])
    oddness = np.where(random.random((count, 1)) < WILD_REQUESTS, 0.5, ODD_FLIPS)
    goals[random.random(goals.shape) < oddness] *= -1
    share = np.where(random.random((count, 1)) < WHOLE_WAY, 1, random.random((count, 1)))
    flips = (goals != present) & (random.random(goals.shape) < share)
    single = (random.random(count) < single_share) | ~flips.any(axis=1)
    flips[single] = np.arange(attributes) == random.integers(attributes, size=(single.sum(), 1))
    return -present * flips


def _roughened(picture: Pixels, random: np.random.Generator) -> Pixels:
    """Turned, moved and tinted. The generator cannot copy that exactly, so it encodes as a real picture does."""
    height, width = picture.shape[:2]
    motion = cv2.getRotationMatrix2D((width / 2, height / 2), random.uniform(-30, 30), random.uniform(0.9, 1.1))
    motion = motion + np.outer(random.normal(0, 0.02, 2) * (width, height), (0, 0, 1))
    source = np.ascontiguousarray(picture[:, :: random.choice([-1, 1])])
    moved = cv2.warpAffine(source, motion, (width, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)
    tint = np.hstack([np.eye(3) * random.normal(1, 0.02), random.normal(0, 2, (3, 1))])
    return np.asarray(cv2.transform(moved, tint))
