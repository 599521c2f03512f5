"""A look over a generator's first samples. A pack keeps it, so that no question has to render them again."""

import io
import zipfile
import zlib
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

from counterlens.core.arrays import Floats, Pixels
from counterlens.core.attributes.packs.networks import PICTURES_PER_RUN, Networks
from counterlens.core.attributes.packs.subject import SubjectFinder
from counterlens.core.files import writing
from counterlens.core.images.formats import jpeg
from counterlens.core.tasks import Progress, Task

SAMPLES, COLUMNS = 320, 20
LONGEST_SIDE = 256
COMPARED_SIDE = 16
LEAST_MISFIT_LIMIT, MISFIT_ALLOWANCE = 0.85, 1.25
"""Real cells stay below the first, and photos above it. A weak encoder gets a little more than its own misfits."""
SUBJECT_ARRAYS = [field.name for field in fields(SubjectFinder)]


@dataclass(frozen=True, eq=False)
class Survey:
    """`sheet` is a JPEG of samples 0, 1, 2 and so on, and `logits` are their attributes."""

    sheet: bytes
    logits: Floats
    misfit_limit: float
    subject: SubjectFinder | None

    @cached_property
    def pictures(self) -> Pixels:
        sheet = np.asarray(Image.open(io.BytesIO(self.sheet), formats=["JPEG"]).convert("RGB"))
        cells = sheet.reshape(len(self.logits) // COLUMNS, -1, COLUMNS, sheet.shape[1] // COLUMNS, 3).swapaxes(1, 2)
        return cells.reshape(-1, *cells.shape[2:])


def misfit(picture: Pixels, reconstruction: Pixels) -> float:
    """How far the generator is from a picture: 0 is a perfect copy, and 1 no better than one flat colour."""
    wanted, made = (
        cv2.resize(each, (COMPARED_SIDE, COMPARED_SIDE), interpolation=cv2.INTER_AREA).astype(np.float32)
        for each in (picture, reconstruction)
    )
    # Against the weaker contrast of the two, or any dark thing on a light ground would pass.
    contrast = min(float(np.linalg.norm(each - each.mean(axis=(0, 1)))) for each in (wanted, made))
    return float(np.linalg.norm(made - wanted) / (contrast + 1))


def take_survey(networks: Networks) -> Task[Survey]:
    small, logits, misfits = [], [], [0.0]
    for start in range(0, SAMPLES, PICTURES_PER_RUN):
        yield Progress("Looking over the generator", start, SAMPLES, "samples")
        batch = networks.render(np.stack([networks.sample(start + step) for step in range(PICTURES_PER_RUN)]))
        logits.append(networks.read(batch))
        small += [_reduced(picture) for picture in batch]
        if networks.encoder:
            misfits.append(misfit(batch[0], networks.render(networks.encode(batch[:1]))[0]))
    pictures, read = np.stack(small), np.concatenate(logits)
    rows = pictures.reshape(-1, COLUMNS, *pictures.shape[1:]).swapaxes(1, 2)
    sheet = jpeg(rows.reshape(-1, COLUMNS * pictures.shape[2], 3))
    limit = max(LEAST_MISFIT_LIMIT, MISFIT_ALLOWANCE * float(np.quantile(misfits, 0.95)))
    subject = SubjectFinder.learn(pictures, read) if networks.manifest.surroundings else None
    return Survey(sheet, read, limit, subject)


def write_survey(survey: Survey, networks: Networks, path: Path) -> None:
    subject = {name: getattr(survey.subject, name) for name in SUBJECT_ARRAYS if survey.subject}
    sheet = np.frombuffer(survey.sheet, np.uint8)
    with writing(path) as file:
        np.savez_compressed(
            file, of=_key(networks), sheet=sheet, logits=survey.logits, misfit_limit=survey.misfit_limit, **subject
        )


def read_survey(networks: Networks, path: Path) -> Survey | None:
    """None if it is missing, damaged or of other networks, since it can be taken again."""
    try:
        with np.load(path) as stored:
            if str(stored["of"]) != _key(networks):
                return None
            subject = SubjectFinder(*(stored[name] for name in SUBJECT_ARRAYS)) if "core" in stored else None
            return Survey(stored["sheet"].tobytes(), stored["logits"], float(stored["misfit_limit"]), subject)
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error):
        return None


def _key(networks: Networks) -> str:
    manifest = networks.manifest
    return f"{networks.fingerprint} {manifest.pixels} {manifest.truncation:g} {manifest.surroundings}"


def _reduced(picture: Pixels) -> Pixels:
    if max(picture.shape) <= LONGEST_SIDE:
        return picture
    return np.asarray(ImageOps.contain(Image.fromarray(picture), (LONGEST_SIDE, LONGEST_SIDE)))
