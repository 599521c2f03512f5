"""What is open: a picture, a model, and what follows from the two."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from counterlens.core.images.formats import read_picture
from counterlens.core.images.geometry import Box
from counterlens.core.images.header import Part
from counterlens.core.images.picture import Picture
from counterlens.core.models.catalog import ModelChoice, load_model
from counterlens.core.models.classifier import Classifier, ScoredView
from counterlens.core.models.profile import ModelView
from counterlens.core.results.identity import digest_of
from counterlens.core.segments.automatic import PAPER_SIDE, Segmentation, segment
from counterlens.core.segments.segment_map import SegmentMap
from counterlens.core.tasks import Progress, Task


@dataclass(frozen=True, eq=False)
class Subject:
    """`view` exists once there is both a picture and a model. `region` is a crop that the user chose.

    `file` is where the picture was read, so that another part of it can be.
    """

    picture: Picture | None = None
    model: ModelChoice | None = None
    classifier: Classifier | None = None
    segmentation: Segmentation = field(default_factory=Segmentation)
    region: Box | None = None
    view: ScoredView | None = None
    file: Path | None = None

    def classified(self) -> "Subject":
        """With a fresh `view`. There is none until the user has said how the picture's deep pixels reach the model."""
        if not (self.picture and self.classifier) or self.picture.needs_choice(self.classifier.profile.deep):
            return replace(self, view=None)
        view = self.classifier.look_at(self.picture, self.region)
        return replace(self, picture=view.picture, view=view)


@dataclass(frozen=True)
class OpenRequest:
    """What should change in the subject. None keeps what is there. `part` goes with the path of a picture."""

    picture: Path | Picture | None = None
    model: ModelChoice | None = None
    segmentation: Segmentation | None = None
    region: Box | Literal["usual"] | None = None
    part: Part | None = None

    def then(self, later: "OpenRequest") -> "OpenRequest":
        earlier = replace(self, region=None, part=None) if later.picture else self
        return replace(earlier, **{name: value for name, value in vars(later).items() if value is not None})


class Prepared(NamedTuple):
    subject: Subject
    automatic: SegmentMap | None


def prepare(old: Subject, request: OpenRequest) -> Task[Prepared]:
    """The subject after `request`, with fresh automatic segments. `old` is untouched, so bad input loses nothing."""
    yield Progress("Opening")
    if isinstance(request.picture, Path):
        file: Path | None = request.picture
        picture: Picture | None = read_picture(request.picture, request.part or Part())
    else:
        file, picture = (None, request.picture) if request.picture else (old.file, old.picture)
    classifier = (yield from load_model(request.model)) if request.model else old.classifier
    region = request.region or (None if request.picture else old.region)
    new = Subject(
        picture,
        request.model or old.model,
        classifier,
        request.segmentation or old.segmentation,
        None if region == "usual" else region,
        old.view,
        file,
    )
    if picture is None:
        return Prepared(new, None)
    digest_of(picture)  # Found here, and not on the window's thread.
    if request.picture or request.model or request.region:
        yield Progress("Classifying")
        new = new.classified()
    yield Progress("Finding segments")
    view = new.view or _placeholder_view(picture, classifier)
    return Prepared(new, segment(view, new.segmentation))


def _placeholder_view(picture: Picture, classifier: Classifier | None) -> ModelView:
    """The whole picture as it is shown, to segment until a model can look at it."""
    width, height = classifier.profile.size if classifier else (PAPER_SIDE, PAPER_SIDE)
    return ModelView(picture, picture.box, np.zeros((height, width, 3), np.uint8))
