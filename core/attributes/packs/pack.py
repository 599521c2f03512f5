"""A pack, loaded and checked."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from counterlens.core.attributes.packs.anatomy import Anatomy
from counterlens.core.attributes.packs.manifest import (
    PLAIN_SHIFT,
    SHIFT,
    SURVEY,
    PackManifest,
    UntrainedPack,
    read_manifest,
)
from counterlens.core.attributes.packs.networks import Networks
from counterlens.core.attributes.packs.predictor import ShiftPredictor
from counterlens.core.attributes.packs.storage import opened
from counterlens.core.attributes.packs.survey import Survey, read_survey, take_survey
from counterlens.core.images.picture import Picture
from counterlens.core.tasks import Progress, Task


@dataclass(frozen=True)
class Sample:
    """One of a pack's generated pictures, by its number."""

    seed: int

    @property
    def name(self) -> str:
        return f"Sample {self.seed}"


@dataclass(frozen=True, eq=False)
class Pack:
    networks: Networks
    survey: Survey
    shift: ShiftPredictor
    plain_shift: ShiftPredictor | None

    @property
    def manifest(self) -> PackManifest:
        return self.networks.manifest

    @property
    def sha256(self) -> str:
        """Changes with any of its networks, and with what its attributes concern."""
        shifts = (each.network.sha256 for each in (self.shift, self.plain_shift) if each)
        concerns = (each.tobytes().hex() for each in self.manifest.concerned().values())
        return hashlib.sha256("".join([self.networks.fingerprint, *shifts, *concerns]).encode()).hexdigest()

    @cached_property
    def anatomy(self) -> Anatomy | None:
        """None if it declares no parts, or no subject stands out."""
        parts, subject = len(self.manifest.parts), self.survey.subject
        return Anatomy.learn(self.survey.pictures, subject, parts) if parts and subject else None

    def predictor(self, keep_rest: bool) -> ShiftPredictor:
        predictor = self.shift if keep_rest else self.plain_shift
        if predictor is None:
            raise UntrainedPack(
                f"The pack {self.manifest.name} has no {PLAIN_SHIFT}; train the pack, or keep the rest fixed."
            )
        return predictor

    def picture(self, sample: Sample) -> Picture:
        pixels = self.networks.render(self.networks.sample(sample.seed)[None])[0]
        return Picture(pixels, sample.name)

    def recognise(self, picture: Picture) -> Picture | Sample:
        """The sample that `picture` is, by its name and its pixels, so that it needs no encoder. Otherwise itself."""
        number = picture.name.removeprefix("Sample ")
        if number.isdecimal() and picture.size == self.networks.size:
            sample = Sample(int(number))
            if abs(self.picture(sample).pixels.astype(int) - picture.pixels).max() <= 1:  # Processors round apart.
                return sample
        return picture


def load_pack(source: str | Path) -> Task[Pack]:
    """Load a pack by name, or from a folder or a zip archive. Raises `InputError`."""
    yield Progress("Loading the attributes")
    with opened(source) as folder:
        networks = Networks(folder, read_manifest(folder))
        if not (folder / SHIFT).exists():
            raise UntrainedPack(f"The pack has no shift predictor ({SHIFT}) yet; train the pack first.")
        shift = ShiftPredictor(folder / SHIFT, networks)
        plain = ShiftPredictor(folder / PLAIN_SHIFT, networks) if (folder / PLAIN_SHIFT).exists() else None
        survey = read_survey(networks, folder / SURVEY) or (yield from take_survey(networks))
    return Pack(networks, survey, shift, plain)
