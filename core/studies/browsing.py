"""The pictures beside the open one, and what there is to say of each at a glance."""

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from counterlens.core.arrays import Pixels
from counterlens.core.errors import InputError
from counterlens.core.images.formats import read_picture
from counterlens.core.models.classifier import Classifier
from counterlens.core.project.keeping import state_of
from counterlens.core.results.phrases import score_caption
from counterlens.core.results.short_names import shortened
from counterlens.core.studies.listing import list_pictures
from counterlens.core.studies.thumbnails import reduced

SIDE = 208


class Card(NamedTuple):
    """`said` is the model's answer, and `state` the work that was kept."""

    pixels: Pixels | None = None
    said: str = ""
    state: str = ""


def pictures_beside(file: Path) -> list[Path]:
    """With `file` itself and without masks, in the order of a file manager: 2 before 10."""
    names = {file.name}
    with suppress(InputError):
        names.update(list_pictures(file.parent, deep=False).masks)
    return [file.parent / name for name in sorted(names, key=_naturally)]


def card_of(file: Path, classifier: Classifier | None) -> Card:
    """Empty for a file that does not open without a question, such as a slide."""
    try:
        picture = read_picture(file)
    except InputError:
        return Card()
    said = ""
    with suppress(InputError):
        if classifier:
            said = score_caption(
                shortened(classifier.prediction(classifier.look_at(picture).logits), classifier.record)
            )
    return Card(reduced(picture.pixels, SIDE), said, ", ".join(state_of(picture)).capitalize())


def _naturally(name: str) -> tuple[list[str], str]:
    return [each.zfill(20) if each.isdecimal() else each for each in re.split(r"(\d+)", name.casefold())], name
