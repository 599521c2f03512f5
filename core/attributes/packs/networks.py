"""A pack's generator, attribute classifier and encoder, checked against one another."""

import hashlib
import math
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from counterlens.core.arrays import Floats, Pixels
from counterlens.core.attributes.packs.manifest import ENCODER, GENERATOR, JUDGE, MAPPING, SYNTHESIS, PackManifest
from counterlens.core.errors import InputError
from counterlens.core.images.geometry import Box, Size, resample
from counterlens.core.models.inputs import DTYPES, possible_ports
from counterlens.core.models.network import Network
from counterlens.core.models.profile import PRESETS, Profile

PICTURES_PER_RUN = 4
LATENTS_SURVEYED = 2048
RANGE_QUANTILE = 0.9
ROUNDING = 1e-5
"""The runtime's sigmoid can pass 0 and 1 by a little."""


class Networks:
    """A latent is the synthesis network's input. An attribute is present where `read` gives a logit above 0."""

    def __init__(self, folder: Path, manifest: PackManifest) -> None:
        self.manifest = manifest
        self._preset = PRESETS[manifest.pixels]
        in_one = (folder / GENERATOR).exists()
        if not in_one and not any((folder / name).exists() for name in (MAPPING, SYNTHESIS)):
            raise InputError(f"The pack has no generator: it needs {GENERATOR}, or {MAPPING} and {SYNTHESIS}.")
        self.mapping = None if in_one else _required(folder / MAPPING)
        self.synthesis = _required(folder / (GENERATOR if in_one else SYNTHESIS))
        self.judge = _required(folder / JUDGE)
        self.encoder = _required(folder / ENCODER) if (folder / ENCODER).exists() else None
        self.latent_shape = _input_shape(self.synthesis)
        self.layers = 1 if in_one else math.prod(self.latent_shape[:-1])
        self._noise_shape = _input_shape(self.mapping or self.synthesis)
        self._survey_latents()
        pictures = self.render(self.draw(np.random.default_rng(0), 2))
        self.size = Size(pictures.shape[2], pictures.shape[1])
        self._gives_probabilities = self._probe_judge(pictures)
        if self.encoder:
            self.encode(pictures[:1])
        parts = (self.mapping, self.synthesis, self.judge, self.encoder)
        self.fingerprint = hashlib.sha256("".join(each.sha256 for each in parts if each).encode()).hexdigest()

    def draw(self, random: np.random.Generator, count: int) -> Floats:
        """Latents of new samples, pulled towards the mean by the pack's truncation."""
        mapped = self._map(random.standard_normal((count, *self._noise_shape), np.float32))
        return self._centre + np.float32(self.manifest.truncation) * (mapped - self._centre)

    def sample(self, seed: int) -> Floats:
        """The latent of the sample with this number."""
        if seed < 0:
            raise InputError(f"A sample's number is 0 or more, not {seed}.")
        return self.draw(np.random.default_rng(seed), 1)[0]

    def render(self, latents: Floats) -> Pixels:
        images = run_batches(self.synthesis, latents)
        if images.ndim != 4 or not {images.shape[1], images.shape[3]} & {1, 3}:
            name = self.synthesis.path.name
            raise InputError(f"{name} gives no pictures: its output has the shape {list(images.shape)}.")
        pixels = np.clip(images * self._preset.deviation[0] + (self._preset.mean[0] + 0.5), 0, 255).astype(np.uint8)
        pixels = pixels.transpose(0, 2, 3, 1) if images.shape[1] in (1, 3) else pixels
        return np.ascontiguousarray(np.broadcast_to(pixels, (*pixels.shape[:3], 3)))

    def read(self, pictures: Pixels) -> Floats:
        """The logit of each attribute in each picture."""
        scores = self._look(self.judge, pictures).reshape(len(pictures), -1)
        return (
            np.log(scores + 2 * ROUNDING) - np.log(1 - scores + 2 * ROUNDING) if self._gives_probabilities else scores
        )

    def encode(self, pictures: Pixels) -> Floats:
        encoder = self.require_encoder()
        return self._as_latents(self._look(encoder, pictures), encoder)

    def require_encoder(self) -> Network:
        if self.encoder is None:
            raise InputError(f"The pack {self.manifest.name} has no encoder, so it changes only its own samples.")
        return self.encoder

    def remoteness(self, latents: Floats) -> Floats:
        """Distance from the mean latent. 1 is as far as nine in ten samples go without truncation."""
        return np.linalg.norm((latents - self._centre).reshape(len(latents), -1), axis=1) / self._reach

    def _survey_latents(self) -> None:
        noise = np.random.default_rng(0).standard_normal((LATENTS_SURVEYED, *self._noise_shape), np.float32)
        mapped = run_batches(self.mapping, noise, at_once=len(noise)) if self.mapping else noise
        centre = mapped.mean(axis=0, keepdims=True) if self.mapping else np.zeros_like(noise[:1])
        self._centre = self._as_latents(centre, self.mapping or self.synthesis)
        distances = np.linalg.norm((mapped - centre).reshape(len(mapped), -1), axis=1)
        self._reach = float(np.quantile(distances, RANGE_QUANTILE)) * math.sqrt(self._centre.size / centre.size)

    def _map(self, noise: Floats) -> Floats:
        return self._as_latents(run_batches(self.mapping, noise, at_once=256), self.mapping) if self.mapping else noise

    def _as_latents(self, outputs: Floats, network: Network) -> Floats:
        """One `w` serves every layer of a synthesis network that takes a style for each."""
        count, given = len(outputs), outputs[0].size
        if given == math.prod(self.latent_shape):
            return outputs.reshape(count, *self.latent_shape)
        if len(self.latent_shape) == 2 and given == self.latent_shape[1]:
            return np.repeat(outputs.reshape(count, 1, given), self.latent_shape[0], axis=1)
        raise InputError(
            f"The pack's networks do not match: {network.path.name} gives latents of shape {list(outputs.shape[1:])}, "
            f"but {self.synthesis.path.name} takes {list(self.latent_shape)}."
        )

    def _look(self, network: Network, pictures: Pixels) -> Floats:
        port = possible_ports(network)[0]
        profile = Profile(port.size or self.size, self._preset.mean, self._preset.deviation)
        outputs = []
        for start in range(0, len(pictures), PICTURES_PER_RUN):
            part = np.stack([resized(each, profile.size) for each in pictures[start : start + PICTURES_PER_RUN]])
            outputs.append(run_batches(network, port.tensor(part, profile)))
        return np.concatenate(outputs)

    def _probe_judge(self, pictures: Pixels) -> bool:
        """Check the number of attributes, and tell whether their scores already went through a sigmoid."""
        odd = np.stack([np.zeros_like(pictures[0]), np.full_like(pictures[0], 255), 255 - pictures[0]])
        scores, named = self._look(self.judge, np.concatenate([pictures, odd])), len(self.manifest.attributes)
        if scores[0].size != named:
            raise InputError(f"The pack names {named} attributes, but its {JUDGE} gives {scores[0].size} scores.")
        return bool(np.abs(scores - 0.5).max() <= 0.5 + ROUNDING)


def resized(picture: Pixels, size: Size) -> Pixels:
    own = Size(picture.shape[1], picture.shape[0])
    return picture if own == size else resample(picture, Box.around(own), size, "bicubic")


def run_batches(network: Network, *inputs: NDArray[Any], at_once: int = PICTURES_PER_RUN) -> Floats:
    """The network's first output as float32, in batches of the size that it declares, if any."""
    declared = network.inputs[0].shape[0]
    fixed = isinstance(declared, int) and declared > 0
    batch, count, outputs = declared if fixed else at_once, len(inputs[0]), []
    for start in range(0, count, batch):
        parts = [each[start : start + batch] for each in inputs]
        fed = [np.resize(part, (batch, *part.shape[1:])) for part in parts] if fixed else parts
        types = (DTYPES.get(port.type, "float32") for port in network.inputs)
        outputs.append(network(*map(np.ascontiguousarray, fed, types))[0])
    joined = np.concatenate(outputs)[:count].astype(np.float32, copy=False)
    if not np.isfinite(joined).all():
        raise InputError(f"The pack's {network.path.name} returns values that are not numbers.")
    return joined


def _required(path: Path) -> Network:
    if not path.exists():
        raise InputError(f"The pack has no {path.name}.")
    network = Network(path)
    if len(network.inputs) != 1:
        raise InputError(f"The pack's {path.name} takes {len(network.inputs)} inputs, not one.")
    return network


def _input_shape(network: Network) -> tuple[int, ...]:
    shape = network.inputs[0].shape
    if len(shape) < 2 or not all(isinstance(side, int) and side > 0 for side in shape[1:]):
        raise InputError(f"The pack's {network.path.name} takes no latent of a fixed size: its input is {shape}.")
    return tuple(shape[1:])
