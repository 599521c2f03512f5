"""What is open: a picture, a model, and what follows from the two."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from counterlens.core.arrays import Floats, Pixels
from counterlens.core.images.formats import read_picture
from counterlens.core.images.geometry import Box, Size
from counterlens.core.images.picture import Picture
from counterlens.core.models.catalog import ModelChoice, load_model
from counterlens.core.models.classifier import Classifier
from counterlens.core.models.profile import Profile
from counterlens.core.segments.automatic import PAPER_SIDE, Segmentation, segment
from counterlens.core.segments.segment_map import SegmentMap
from counterlens.core.tasks import Progress, Task

UNTIL_A_MODEL_IS_CHOSEN = Profile(Size(PAPER_SIDE, PAPER_SIDE))


@dataclass(frozen=True, eq=False)
class Sight:
    """The part of the picture that the model sees, the pixels that it gets, and its scores for them."""

    crop: Box
    pixels: Pixels
    logits: Floats


@dataclass(frozen=True, eq=False)
class Subject:
    """`segments` exist once there is a picture, and `sight` once there is a model too."""

    picture: Picture | None = None
    model: ModelChoice | None = None
    classifier: Classifier | None = None
    segmentation: Segmentation = field(default_factory=Segmentation)
    segments: SegmentMap | None = None
    sight: Sight | None = None


@dataclass(frozen=True)
class Request:
    """What should change in the subject. None keeps what is there."""

    picture: Path | Picture | None = None
    model: ModelChoice | None = None
    segmentation: Segmentation | None = None

    def then(self, later: "Request") -> "Request":
        return replace(self, **{name: value for name, value in vars(later).items() if value is not None})


def prepare(old: Subject, request: Request) -> Task[Subject]:
    """The subject after `request`. `old` is untouched, so bad input loses nothing."""
    yield Progress("Opening")
    picture = read_picture(request.picture) if isinstance(request.picture, Path) else request.picture or old.picture
    classifier = (yield from load_model(request.model)) if request.model else old.classifier
    new = Subject(picture, request.model or old.model, classifier, request.segmentation or old.segmentation)
    if picture is None:
        return new
    profile = classifier.profile if classifier else UNTIL_A_MODEL_IS_CHOSEN
    crop = profile.default_crop(picture)
    sight = old.sight
    if classifier and (request.picture or request.model):
        yield Progress("Classifying")
        pixels = profile.model_input(picture, crop)
        sight = Sight(crop, pixels, classifier(pixels[None])[0])
    yield Progress("Finding segments")
    return replace(new, sight=sight, segments=segment(picture, crop, profile.size, new.segmentation))
