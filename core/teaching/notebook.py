"""Keeps the parts' names and each picture's marks in the data folder, so that teaching needs no saving."""

import shutil
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from counterlens.core.errors import InputError
from counterlens.core.files import data_folder, is_file, writing
from counterlens.core.images.geometry import Box
from counterlens.core.images.header import Part
from counterlens.core.parts.storage import PARTS_SUFFIX
from counterlens.core.project.archive import read_archive, write_archive
from counterlens.core.project.palette import Palette
from counterlens.core.segments.masks import MaskFile
from counterlens.core.stored.notebook import COVER_FORMAT, MARKED_FORMAT

KIND, COVER, MARKS_SUFFIX = "Counterlens notebook", "cover.zip", ".marks"


@dataclass(frozen=True)
class Marked:
    """A picture's named segments, and where the picture was read. Its pixels are not kept."""

    file: Path | None
    part: Part
    region: Box | None
    marks: MaskFile


@dataclass(frozen=True)
class Cover:
    """The palette's colours, and the folder of `pictures` that is being gone through.

    `values` are the names given to a label map's values. `opened` names the .parts file in use, if it is not our own.
    """

    colours: dict[str, str] = field(default_factory=lambda: Palette().colours)
    pictures: Path | None = None
    values: dict[int, str] = field(default_factory=dict)
    opened: str = ""


class Notebook:
    """Marks go by the digest of their picture, so they follow it under any name."""

    def __init__(self) -> None:
        self.folder = data_folder() / "parts"
        self.taught_file = self.folder / f"taught{PARTS_SUFFIX}"

    def cover(self) -> Cover:
        with suppress(InputError):  # The names come back with the marks.
            return read_archive(self.folder / COVER, Cover, KIND, COVER_FORMAT)
        return Cover()

    def keep_cover(self, cover: Cover) -> None:
        with writing(self.folder / COVER) as file:
            write_archive(file, cover, KIND, COVER_FORMAT)

    def digests(self) -> list[str]:
        return sorted(path.stem for path in self.folder.glob(f"*{MARKS_SUFFIX}"))

    def marked(self, digest: str) -> Marked | None:
        path = self.folder / f"{digest}{MARKS_SUFFIX}"
        return read_archive(path, Marked, KIND, MARKED_FORMAT) if is_file(path) else None

    def keep(self, digest: str, marked: Marked) -> None:
        path = self.folder / f"{digest}{MARKS_SUFFIX}"
        if not marked.marks.drawn:
            path.unlink(missing_ok=True)
            return
        with writing(path) as file:
            write_archive(file, marked, KIND, MARKED_FORMAT)

    def clear(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
