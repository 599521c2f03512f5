"""Which of a folder's pictures would teach the most."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from counterlens.core.arrays import Pixels
from counterlens.core.errors import InputError
from counterlens.core.images.formats import read_picture
from counterlens.core.images.mapping import DeepMapping
from counterlens.core.images.picture import Picture
from counterlens.core.parts.taught import Proposal, TaughtParts
from counterlens.core.presentation.marking import with_parts
from counterlens.core.presentation.viewport import picture_view
from counterlens.core.project.palette import Palette
from counterlens.core.segments.masks import MaskFile
from counterlens.core.segments.named import BACKGROUND, part_colour
from counterlens.core.studies.listing import list_pictures
from counterlens.core.tasks import LiveTask, Progress, Task

MOST_LOOKED_AT, MOST_SHOWN, SIDE = 200, 12, 108


@dataclass(frozen=True, eq=False)
class Candidate:
    file: Path
    doubt: float
    is_doubtful: bool
    outlined: Pixels


@dataclass(frozen=True, eq=False)
class Review:
    """Of the pictures `seen` so far, so many are `doubtful`. The `least_sure` come first."""

    least_sure: tuple[Candidate, ...] = ()
    seen: int = 0
    doubtful: int = 0


def pictures_in(folder: Path) -> Task[list[Path]]:
    """In a fixed random order, so that the first few come from all over the folder. Raises `InputError`."""
    yield Progress("Listing the pictures")
    files = [folder / file for file in list_pictures(folder).masks]
    random.Random(0).shuffle(files)
    return files


def review(
    parts: TaughtParts | None, files: Sequence[Path], palette: Palette, mapping: DeepMapping
) -> LiveTask[Review, Review]:
    """With no `parts` yet, it just shows the first few pictures, to choose a clear one from."""
    found, files = Review(), files[: MOST_LOOKED_AT if parts else MOST_SHOWN]
    for at, file in enumerate(files):
        yield Progress("Trying the parts", at, len(files), "pictures", found if at else None)
        try:
            picture = read_picture(file).mapped(mapping)
        except InputError:
            continue  # A study will say what is wrong with it.
        candidate = _candidate(file, picture, parts.apply(picture) if parts else None, palette)
        ranked = sorted([*found.least_sure, candidate], key=lambda each: -each.doubt)
        found = Review(tuple(ranked[:MOST_SHOWN]), found.seen + bool(parts), found.doubtful + candidate.is_doubtful)
    return found


def _candidate(file: Path, picture: Picture, proposal: Proposal | None, palette: Palette) -> Candidate:
    if proposal is None:
        return Candidate(file, 0, False, thumbnail(picture, None, palette))
    return Candidate(file, proposal.doubt, proposal.is_doubtful, thumbnail(picture, proposal.mask, palette))


def thumbnail(picture: Picture, parts: MaskFile | None, palette: Palette) -> Pixels:
    size = picture.box.scaled_size(SIDE / max(picture.size))
    shown = picture_view(picture, picture.box, size)
    if parts is None:
        return shown
    ids = parts.layer.sample(picture.box, picture.box.scaled_size(min(3 * SIDE / max(picture.size), 1)))
    return with_parts(shown, [(np.isin(ids, own), colour) for colour, own in part_colours(parts, palette).items()])


def part_colours(mask: MaskFile, palette: Palette) -> dict[str, list[int]]:
    """The ids that have each colour. The background has none."""
    colours: dict[str, list[int]] = {}
    for each, about in mask.drawn.items():
        if (name := palette.find(about.name) or about.name) != BACKGROUND:
            colours.setdefault(palette.colours.get(name) or about.colour or part_colour(name), []).append(each)
    return colours
