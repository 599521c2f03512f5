"""What a pack says about itself, and the names of its files. docs/packs.md describes the format."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
import numpy as np

from counterlens.core.arrays import Mask
from counterlens.core.errors import InputError, first_line
from counterlens.core.files import read_text, write_bytes
from counterlens.core.stored.formats import converted
from counterlens.core.stored.pack import PACK_FORMAT

MANIFEST, SURVEY, CREDITS = "manifest.json", "survey.npz", "CREDITS.md"
GENERATOR, MAPPING, SYNTHESIS = "generator.onnx", "mapping.onnx", "synthesis.onnx"
JUDGE, ENCODER = "attributes.onnx", "encoder.onnx"
SHIFT, PLAIN_SHIFT = "shift.onnx", "shift-plain.onnx"
FILES = (GENERATOR, MAPPING, SYNTHESIS, JUDGE, ENCODER, SHIFT, PLAIN_SHIFT, SURVEY, CREDITS, MANIFEST)
PIXEL_RANGES = ("-1..1", "0..1", "0..255")
LOOK, TEXTURE, SHAPE, SIZE = RESPECTS = ("look", "texture", "shape", "size")
"""A change of texture is a change of look that keeps the colour."""
MOST_PARTS = 4


class UntrainedPack(InputError):
    """Training the pack would put this right."""


@dataclass(frozen=True)
class Quality:
    """How a shift predictor did on `requests` samples: shares of attributes, as rendered and after JPEG."""

    keep_rest: bool
    flips: int
    requests: int
    reached: float
    moved: float
    reached_after_jpeg: float
    moved_after_jpeg: float


@dataclass(frozen=True)
class TrainingReport:
    """How the shift predictors were trained, and how well they work."""

    gamma: float
    effort: float
    seed: int
    seconds: float
    quality: tuple[Quality, ...]


@dataclass(frozen=True)
class Concern:
    """The parts that an attribute is about, and which of `RESPECTS` it `changes` in them."""

    parts: tuple[str, ...]
    changes: str


@dataclass(frozen=True)
class PackManifest:
    """`causes` maps an attribute to those that may follow it. `surroundings` marks pictures of one central subject.

    `parts` are that subject's, from the innermost and darkest outwards. With them, each attribute has its `concerns`.
    """

    name: str
    attributes: tuple[str, ...]
    description: str = ""
    pixels: str = PIXEL_RANGES[0]
    truncation: float = 1.0
    surroundings: bool = False
    causes: dict[str, tuple[str, ...]] = field(default_factory=dict)
    parts: tuple[str, ...] = ()
    concerns: dict[str, Concern] = field(default_factory=dict)
    report: TrainingReport | None = None

    def __post_init__(self) -> None:
        folded = {_folded(name) for name in self.attributes} - {""}
        if not folded or len(folded) != len(self.attributes):
            raise InputError("A pack needs at least one attribute, and a different name for each.")
        if self.pixels not in PIXEL_RANGES:
            raise InputError(f"“{self.pixels}” is no range of pixel values; choose from {', '.join(PIXEL_RANGES)}.")
        if not 0 < self.truncation <= 1:
            raise InputError(f"The truncation must be above 0 and at most 1, not {self.truncation:g}.")
        if len({_folded(name) for name in self.parts} - {""}) != len(self.parts) or len(self.parts) > MOST_PARTS:
            raise InputError(f"A pack can have up to {MOST_PARTS} parts, with a different name for each.")
        if self.parts and not self.surroundings:
            raise InputError("Parts belong to one central subject, so a pack with parts must declare surroundings.")
        self.effects()
        self.concerned()

    def concerned(self) -> dict[str, Mask]:
        """For each of `RESPECTS`, whether the attribute of each row changes the part of each column in it."""
        found = {respect: np.zeros((len(self.attributes), len(self.parts)), bool) for respect in RESPECTS}
        for name, concern in self.concerns.items():
            if concern.changes not in RESPECTS:
                raise InputError(f"“{name}” cannot change “{concern.changes}”; choose from {', '.join(RESPECTS)}.")
            columns = [_find("part", part, self.parts) for part in concern.parts]
            found[concern.changes][find_attribute(name, self.attributes), columns] = True
        ways = sum(each.any(axis=1).astype(int) for each in found.values())
        if self.parts and (unclear := [self.attributes[row] for row in np.flatnonzero(ways != 1)]):
            raise InputError(f"Say once for each attribute which parts it concerns; see {', '.join(unclear)}.")
        return found | {LOOK: found[LOOK] | found[TEXTURE]}

    def effects(self) -> Mask:
        """Whether the attribute of each column may follow that of each row, directly or through others."""
        follows = np.zeros((len(self.attributes),) * 2, bool)
        for cause, effects in self.causes.items():
            columns = [find_attribute(effect, self.attributes) for effect in effects]
            follows[find_attribute(cause, self.attributes), columns] = True
        for between in range(len(follows)):
            follows |= follows[:, [between]] & follows[between]
        return follows


def find_attribute(wanted: str, names: Sequence[str]) -> int:
    """The attribute that `wanted` names, in any letter case and spacing."""
    return _find("attribute", wanted, names)


def _find(kind: str, wanted: str, names: Sequence[str]) -> int:
    for index, name in enumerate(names):
        if _folded(name) == _folded(wanted):
            return index
    raise InputError(f"There is no {kind} “{wanted}”; the {kind}s are {', '.join(names) or 'not named'}.")


def read_concerns(texts: Sequence[str]) -> dict[str, Concern]:
    """From such as “Large cell=size:Nucleus,Cytoplasm”."""
    concerns = {}
    for text in texts:
        name, _, rest = text.rpartition("=")
        respect, _, parts = rest.partition(":")
        if not name or not parts:
            raise InputError(f"“{text}” does not say what an attribute concerns; write ATTRIBUTE=RESPECT:PART,PART.")
        if name.strip() in concerns:
            raise InputError(f"What “{name.strip()}” concerns is given twice; list its parts together.")
        concerns[name.strip()] = Concern(tuple(map(str.strip, parts.split(","))), _folded(respect))
    return concerns


def read_manifest(folder: Path) -> PackManifest:
    try:
        fields = {"version": 1} | msgspec.json.decode(read_text(folder / MANIFEST), type=dict)
        return converted(PACK_FORMAT.load(fields, "This pack"), PackManifest)
    except msgspec.DecodeError as error:
        raise InputError(f"The pack's {MANIFEST} cannot be read: {first_line(error)}.") from error


def write_manifest(manifest: PackManifest, folder: Path) -> None:
    write_bytes(folder / MANIFEST, msgspec.json.format(msgspec.json.encode(PACK_FORMAT.dump(manifest))) + b"\n")


def _folded(name: str) -> str:
    return " ".join(name.casefold().split())
