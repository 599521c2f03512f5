"""Which of a folder's pictures would teach the most."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from counterlens.core.arrays import Pixels
from counterlens.core.errors import InputError
from counterlens.core.images.formats import read_picture
from counterlens.core.images.geometry import Box, Size
from counterlens.core.images.mapping import DeepMapping
from counterlens.core.parts.taught import TaughtParts
from counterlens.core.presentation.viewport import CLEAR, Overlay, Style, picture_view
from counterlens.core.project.palette import Palette
from counterlens.core.segments.masks import MaskFile
from counterlens.core.segments.named import BACKGROUND, part_colour
from counterlens.core.studies.listing import list_pictures
from counterlens.core.tasks import LiveTask, Progress, Task

MOST_LOOKED_AT, MOST_SHOWN, SIDE = 200, 12, 160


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
    parts: TaughtParts, files: Sequence[Path], palette: Palette, mapping: DeepMapping
) -> LiveTask[Review, Review]:
    found, files = Review(), files[:MOST_LOOKED_AT]
    for at, file in enumerate(files):
        yield Progress("Trying the parts", at, len(files), "pictures", found if at else None)
        try:
            picture = read_picture(file).mapped(mapping)
        except InputError:
            continue  # A study will say what is wrong with it.
        proposal, size = parts.apply(picture), picture.box.scaled_size(SIDE / max(picture.size))
        shown = Image.fromarray(picture_view(picture, picture.box, size)).convert("RGBA")
        shown.alpha_composite(Image.fromarray(drawn_parts(proposal.mask, palette, picture.box, size)))
        candidate = Candidate(file, proposal.doubt, proposal.is_doubtful, np.asarray(shown.convert("RGB")))
        ranked = sorted([*found.least_sure, candidate], key=lambda each: -each.doubt)
        found = Review(tuple(ranked[:MOST_SHOWN]), found.seen + 1, found.doubtful + proposal.is_doubtful)
    return found


def drawn_parts(mask: MaskFile, palette: Palette, box: Box, size: Size) -> Pixels:
    """RGBA outlines with a faint tint, so that the specimen keeps its colours. The background is left clear."""
    styles = []
    for each, about in mask.drawn.items():
        if (name := palette.find(about.name) or about.name) != BACKGROUND:
            colour = palette.colours.get(name) or about.colour or part_colour(name)
            styles.append(([each], Style(f"{colour}28", colour, colour)))
    return Overlay(mask.layer.sample(box, size)).coloured(Style(CLEAR), styles)
