"""What is open: a picture, a model, and what follows from the two."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, NamedTuple

from counterlens.core.arrays import Floats, Pixels
from counterlens.core.images.formats import read_picture
from counterlens.core.images.geometry import Box, Size
from counterlens.core.images.header import Part
from counterlens.core.images.picture import Picture
from counterlens.core.models.catalog import ModelChoice, load_model
from counterlens.core.models.classifier import Classifier
from counterlens.core.models.profile import Profile
from counterlens.core.segments.automatic import PAPER_SIDE, Segmentation, segment
from counterlens.core.segments.scene import checked_crop
from counterlens.core.segments.segment_map import SegmentMap
from counterlens.core.tasks import Progress, Task

UNTIL_A_MODEL_IS_CHOSEN = Profile(Size(PAPER_SIDE, PAPER_SIDE))


@dataclass(frozen=True, eq=False)
class Sight:
    """The part of the picture that the model sees, the pixels that it gets, and its scores for them."""

    crop: Box
    pixels: Pixels
    logits: Floats

    @classmethod
    def of(cls, picture: Picture, classifier: Classifier, region: Box | None) -> "Sight | None":
        """None until the user has said how this picture's deep pixels reach the model."""
        if picture.needs_choice(classifier.profile.deep):
            return None
        crop = checked_crop(picture, region) if region else classifier.profile.default_crop(picture)
        pixels = classifier.profile.model_input(picture, crop)
        return cls(crop, pixels, classifier(pixels[None])[0])


@dataclass(frozen=True, eq=False)
class Subject:
    """`sight` exists once there is both a picture and a model. `region` is a crop that the user chose.

    `file` is where the picture was read, so that another part of it can be.
    """

    picture: Picture | None = None
    model: ModelChoice | None = None
    classifier: Classifier | None = None
    segmentation: Segmentation = field(default_factory=Segmentation)
    region: Box | None = None
    sight: Sight | None = None
    file: Path | None = None


@dataclass(frozen=True)
class Request:
    """What should change in the subject. None keeps what is there. `part` goes with the path of a picture."""

    picture: Path | Picture | None = None
    model: ModelChoice | None = None
    segmentation: Segmentation | None = None
    region: Box | Literal["usual"] | None = None
    part: Part | None = None

    def then(self, later: "Request") -> "Request":
        earlier = replace(self, region=None, part=None) if later.picture else self
        return replace(earlier, **{name: value for name, value in vars(later).items() if value is not None})


class Prepared(NamedTuple):
    subject: Subject
    automatic: SegmentMap | None


def prepare(old: Subject, request: Request) -> Task[Prepared]:
    """The subject after `request`, with fresh automatic segments. `old` is untouched, so bad input loses nothing."""
    yield Progress("Opening")
    if isinstance(request.picture, Path):
        file: Path | None = request.picture
        picture: Picture | None = read_picture(request.picture, request.part or Part())
    else:
        file, picture = (None, request.picture) if request.picture else (old.file, old.picture)
    classifier = (yield from load_model(request.model)) if request.model else old.classifier
    if picture and classifier and not picture.needs_choice(classifier.profile.deep):
        picture = classifier.profile.adapt(picture)
    region = request.region or (None if request.picture else old.region)
    new = Subject(
        picture,
        request.model or old.model,
        classifier,
        request.segmentation or old.segmentation,
        None if region == "usual" else region,
        file=file,
    )
    if picture is None:
        return Prepared(new, None)
    sight = old.sight
    if classifier and (request.picture or request.model or request.region):
        yield Progress("Classifying")
        sight = Sight.of(picture, classifier, new.region)
    yield Progress("Finding segments")
    size = (classifier.profile if classifier else UNTIL_A_MODEL_IS_CHOSEN).size
    automatic = segment(picture, sight.crop if sight else picture.box, size, new.segmentation)
    return Prepared(replace(new, sight=sight), automatic)
