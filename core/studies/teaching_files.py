"""Lessons from pictures whose outlines lie beside them, and label maps of the parts in other pictures."""

import itertools
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import numpy as np

from counterlens.core.errors import InputError
from counterlens.core.files import is_file
from counterlens.core.images.formats import read_header, read_part, read_stored, write_png
from counterlens.core.images.geometry import Box
from counterlens.core.images.mapping import DeepMapping
from counterlens.core.images.picture import Picture
from counterlens.core.parts.lessons import Lesson, names_in_map
from counterlens.core.parts.part import Part
from counterlens.core.parts.taught import TaughtParts
from counterlens.core.parts.teaching import check_lesson_count
from counterlens.core.presentation.own_files import drafting_own
from counterlens.core.project.storage import PROJECT_SUFFIX, read_project, read_segments, segments_of
from counterlens.core.segments.masks import JSON_SUFFIXES, MaskFile, Placement, combined, is_mask_file
from counterlens.core.segments.masks.label_maps import NAMES_KEY
from counterlens.core.segments.runs import NOTHING
from counterlens.core.segments.segment_map import Drawn
from counterlens.core.studies.listing import PICTURE_SUFFIXES, list_pictures
from counterlens.core.studies.pairing import MaskFinder
from counterlens.core.tasks import Progress, Task


@dataclass(frozen=True)
class Reading:
    """How every picture is read: its deep pixels, the part of it that counts, and its place on a QuPath slide."""

    mapping: DeepMapping | None = None
    region: Box | None = None
    offset: Placement | None = None

    def picture(self, path: Path) -> tuple[Picture, Box | None]:
        picture, crop = read_part(path, 0, self.region)
        return picture.mapped(self.mapping or DeepMapping()), crop


AS_THEY_ARE = Reading()


@dataclass(frozen=True)
class Applied:
    """What became of a picture: a `label_map`, or else an `error`."""

    picture: Path
    label_map: Path | None = None
    doubt: float | None = None
    is_doubtful: bool = False
    error: str = ""


def lessons_in(
    paths: Sequence[str | Path], names: Mapping[str, str] | None = None, reading: Reading = AS_THEY_ARE
) -> Task[list[Lesson]]:
    """Of the pictures that have outlines, among these files and in these folders. Raises `InputError`.

    `names` names the values of label maps, such as "255", or their colours, such as "#ff0000".
    """
    yield Progress("Listing the pictures")
    found = {picture: files for picture, files in pictures_in(paths).items() if files}
    if not found:
        raise InputError("None of the pictures has outlines; put them beside each, as NAME_mask.png or NAME.json.")
    check_lesson_count(len(found))
    lessons, namer = [], _Namer(names or {})
    for done, (path, files) in enumerate(found.items()):
        yield Progress("Reading the outlines", done, len(found), "pictures")
        picture, crop = reading.picture(path)
        marks, saved_crop = _marks_of(picture, files, namer, reading.offset)
        lessons.append(Lesson.of(picture, marks, crop or saved_crop))
    namer.check_all_used()
    return lessons


def write_label_maps(
    parts: TaughtParts, paths: Sequence[str | Path], folder: Path, reading: Reading = AS_THEY_ARE
) -> Task[list[Applied]]:
    """A PNG in `folder` for each picture. Raises `InputError` first if that would replace a file of the user's."""
    yield Progress("Listing the pictures")
    parts.check_usable()
    pictures = [each for each in pictures_in(paths) if not (each.parent == _whole(folder) and is_mask_file(each))]
    if not pictures:
        raise InputError(f"The pictures in {folder} look like label maps; choose another folder for the new ones.")
    names, outcomes = _map_names(pictures), []
    with drafting_own(folder, set(names)) as drafts:
        for done, (path, name) in enumerate(zip(pictures, names, strict=True)):
            yield Progress("Finding the parts", done, len(pictures), "pictures")
            try:
                proposal = parts.apply(*reading.picture(path))
            except InputError as error:
                outcomes.append(Applied(path, error=str(error)))
                continue
            _write(drafts / name, proposal.mask, parts.parts[-1])
            outcomes.append(Applied(path, folder / name, proposal.doubt, proposal.is_doubtful))
    return outcomes


def pictures_in(paths: Sequence[str | Path]) -> dict[Path, list[Path]]:
    """Each picture once, with the files of its outlines. A pattern may catch those and other files too."""
    find_masks, found, taken = MaskFinder(), dict[Path, list[Path]](), set[Path]()
    for path in map(_whole, paths):
        if is_file(path):
            choices = find_masks(path) if _is_picture(path) else None
            if choices is not None:
                taken.update(*choices)
                found[path] = choices[0] if choices else []
        elif os.path.isdir(path):  # noqa: PTH112 (never raises)
            for file, own in list_pictures(path).masks.items():
                found[path / file] = [_whole((path / file).parent / each) for each in own]
                taken.update(found[path / file])
        else:
            raise InputError(f"There is no file or folder {path}.")
    if not found:
        raise InputError("None of these files is a picture.")
    return {path: files for path, files in found.items() if path not in taken}


def _whole(path: str | Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (a link's outlines lie beside the link)


def _is_picture(path: Path) -> bool:
    try:
        return path.name.lower().endswith(PICTURE_SUFFIXES) or bool(read_header(path))
    except InputError:
        return False


class _Namer:
    """Gives the values of label maps their names, and notices a name that was meant for none of them."""

    def __init__(self, names: Mapping[str, str]) -> None:
        self._names, self._met = names, dict[str, None]()

    def __call__(self, mask: MaskFile, path: Path) -> MaskFile:
        if NOTHING in mask.layer.areas:
            return mask
        colours = _colours_in(mask, path)
        if colours:
            mask, colours = _with_blank_as_zero(mask, colours)
        parts, drawn = names_in_map(mask), {}
        for value, about in mask.drawn.items():
            self._met[label := colours.get(value, str(value))] = None
            name = self._names.get(label, about.name or (label if value in parts else ""))
            drawn[value] = replace(about, name=name, colour=about.colour or (colours.get(value, "") if value else ""))
        return MaskFile(mask.layer, drawn)

    def check_all_used(self) -> None:
        if unused := [each for each in self._names if each not in self._met]:
            met = f"theirs are {', '.join(list(self._met)[:20])}" if self._met else "these outlines have names already"
            raise InputError(f"No label map has the value {unused[0]}; {met}.")


def _colours_in(mask: MaskFile, path: Path) -> dict[int, str]:
    """A map in colours is numbered by those that it happens to have, so only they mean the same in every file."""
    if path.suffix.lower() in JSON_SUFFIXES or read_header(path).format == "JPEG":
        return {}
    samples = read_stored(path, 0).samples
    if samples.ndim == 2 or samples.shape[2] < 3 or not np.ptp(samples[..., :3], axis=2).any():
        return {}
    ids, shift = mask.layer.to_array(), 8 * (samples.itemsize - 1)
    typical = {value: np.median(samples[ids == value, :3], axis=0).astype(int) >> shift for value in mask.drawn}
    return {value: "#{:02x}{:02x}{:02x}".format(*colour) for value, colour in typical.items()}


def _with_blank_as_zero(mask: MaskFile, colours: Mapping[int, str]) -> tuple[MaskFile, dict[int, str]]:
    """Black or white is the background, whichever there is more of."""
    blanks = [value for value, colour in colours.items() if colour in ("#000000", "#ffffff")]
    blank = max(blanks, key=mask.layer.areas.__getitem__, default=None)
    ids = dict(zip((each for each in colours if each != blank), itertools.count(1), strict=False))
    renumbered = MaskFile(
        mask.layer.renumbered({each: ids.get(each, 0) for each in colours}),
        {ids.get(each, 0): about for each, about in mask.drawn.items()},
    )
    return renumbered, {ids.get(each, 0): colour for each, colour in colours.items()}


def _marks_of(
    picture: Picture, files: Sequence[Path], namer: _Namer, offset: Placement | None
) -> tuple[MaskFile, Box | None]:
    """Of a project, only what was drawn, within its region."""
    if files[0].suffix.lower() != PROJECT_SUFFIX:
        return combined([namer(read_segments(each, picture, offset), each) for each in files]), None
    saved = read_project(files[0])
    return replace(segments_of(saved, files[0].name, picture), layer=saved.segments.drawn_layer()), saved.region


def _map_names(pictures: Sequence[Path]) -> list[str]:
    """STEM.png, with the folder's name in front or a number behind where pictures share a stem."""
    stems = Counter(each.stem.casefold() for each in pictures)
    in_folder = Counter((each.parent, each.stem.casefold()) for each in pictures)
    names, used = [], {stem for stem, count in stems.items() if count == 1}
    for path in pictures:
        stem, count = path.stem, stems[path.stem.casefold()]
        if count > 1:
            stem = f"{path.parent.name}-{stem}" if in_folder[path.parent, stem.casefold()] < count else stem
            variants = itertools.chain([stem], map(f"{stem}-".__add__, map(str, itertools.count(2))))
            stem = next(each for each in variants if each.casefold() not in used)
            used.add(stem.casefold())
        names.append(f"{stem}.png")
    return names


def _write(path: Path, mask: MaskFile, background: Part) -> None:
    """In 8 bits if the values allow it, as label maps usually are. All around a region is background."""
    ids = mask.layer.renumbered({NOTHING: background.value}).to_array()
    names = msgspec.json.encode({background.value: Drawn(background.name), **mask.drawn}).decode()
    write_png(path, ids.astype(np.uint8) if ids.max() < 256 else ids, text={NAMES_KEY: names})
