"""The work of teaching parts, in the data folder. docs/formats.md describes the format."""

from pathlib import Path

from msgspec import Struct

from counterlens.core.stored.formats import Format
from counterlens.core.stored.picture import Part
from counterlens.core.stored.project import Drawn, Runs
from counterlens.core.stored.questions import Box


class MaskFile(Struct):
    layer: Runs
    drawn: dict[int, Drawn]


class Marked(Struct):
    file: Path | None
    part: Part
    region: Box | None
    marks: MaskFile


class Cover(Struct):
    colours: dict[str, str]
    pictures: Path | None
    values: dict[int, str] = {}
    opened: str = ""


MARKED_FORMAT, COVER_FORMAT = Format(Marked), Format(Cover)
