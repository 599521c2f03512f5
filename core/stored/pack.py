"""A pack's `manifest.json`, which may be written by hand. docs/packs.md describes the format."""

from msgspec import Struct

from counterlens.core.stored.formats import Format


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


class PackManifest(Struct):
    name: str
    attributes: list[str]
    description: str = ""
    pixels: str = "-1..1"
    truncation: float = 1.0
    surroundings: bool = False
    causes: dict[str, list[str]] = {}
    report: TrainingReport | None = None


PACK_FORMAT = Format(PackManifest)
