"""A pack's `manifest.json`, which may be written by hand. docs/packs.md describes the format."""

from msgspec import Struct

from counterlens.core.stored.formats import Fields, Format


class Quality(Struct):
    keep_rest: bool
    flips: int
    requests: int
    reached: float
    moved: float
    reached_after_jpeg: float
    moved_after_jpeg: float


class TrainingReport(Struct):
    gamma: float
    effort: float
    seed: int
    seconds: float
    quality: list[Quality]


class Concern(Struct):
    parts: list[str]
    changes: str


class PackManifest(Struct):
    name: str
    attributes: list[str]
    description: str = ""
    pixels: str = "-1..1"
    truncation: float = 1.0
    surroundings: bool = False
    causes: dict[str, list[str]] = {}
    parts: list[str] = []
    concerns: dict[str, Concern] = {}
    report: TrainingReport | None = None


def _without_parts(fields: Fields) -> None:
    """Version 1 had no parts, and ignored keys that it did not know."""
    fields.update(parts=[], concerns={})


PACK_FORMAT = Format(PackManifest, (_without_parts,))
