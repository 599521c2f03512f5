"""Teaching parts from pictures whose outlines lie beside them, and writing what is proposed for others."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from counterlens.core.errors import InputError
from counterlens.core.images.formats import read_picture
from counterlens.core.parts.lessons import Lesson
from counterlens.core.project.storage import read_segments
from counterlens.core.segments.masks import MaskFile, combined
from counterlens.core.segments.runs import NOTHING
from counterlens.core.studies.listing import list_pictures
from counterlens.core.studies.pairing import MaskFinder
from counterlens.core.tasks import Progress, Task


def lessons_in(paths: Sequence[Path], names: Mapping[int, str] | None = None) -> Task[list[Lesson]]:
    """From pictures and folders. `names` names the values of label maps. Raises `InputError`."""
    yield Progress("Listing the pictures")
    found = {picture: files for picture, files in pictures_in(paths).items() if files}
    if not found:
        raise InputError("None of the pictures has outlines; put them beside each, as NAME_mask.png or NAME.json.")
    lessons = []
    for done, (path, files) in enumerate(found.items()):
        yield Progress("Reading the outlines", done, len(found), "pictures")
        picture = read_picture(path)
        marks = combined([_named(read_segments(each, picture), names or {}) for each in files])
        lessons.append(Lesson.of(picture, marks))
    return lessons


def pictures_in(paths: Sequence[Path]) -> dict[Path, list[Path]]:
    """Each picture once, with the files of its outlines. Those files do not count as pictures themselves."""
    find_masks, found, taken = MaskFinder(), dict[Path, list[Path]](), set[Path]()
    for path in (Path(os.path.abspath(each)) for each in paths):  # noqa: PTH100 (a link's masks lie beside the link)
        if os.path.isdir(path):  # noqa: PTH112 (never raises)
            for file, own in list_pictures(path).masks.items():
                found[path / file] = [Path(os.path.normpath((path / file).parent / each)) for each in own]
        else:
            choices = find_masks(path)
            taken.update(*choices)
            found[path] = choices[0] if choices else []
    return {path: files for path, files in found.items() if path not in taken}


def _named(mask: MaskFile, names: Mapping[int, str]) -> MaskFile:
    if NOTHING in mask.layer.areas:
        return mask
    drawn = {value: replace(about, name=names.get(value, about.name)) for value, about in mask.drawn.items()}
    return MaskFile(mask.layer, drawn)
