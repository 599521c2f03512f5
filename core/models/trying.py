"""A set-up tried on a picture, while the user is still choosing it."""

from dataclasses import dataclass
from pathlib import Path

from counterlens.core.arrays import Pixels
from counterlens.core.images.formats import read_picture
from counterlens.core.images.picture import Picture
from counterlens.core.models.choice import ModelChoice
from counterlens.core.models.classifier import Classifier, Prediction
from counterlens.core.models.network import Network
from counterlens.core.models.setup import Setup, set_up
from counterlens.core.tasks import Progress, Task

TOP_CLASSES = 5


@dataclass(frozen=True, eq=False)
class Tryout:
    seen: Pixels
    ranking: list[Prediction]


def try_out(classifier: Classifier, picture: Picture) -> Task[Tryout]:
    yield Progress("Classifying")
    seen = classifier.profile.model_input(picture)
    ranking = classifier.ranking(classifier(seen[None])[0], TOP_CLASSES)
    return Tryout(classifier.runner.input.as_seen(seen), ranking)


def open_picture(path: Path) -> Task[Picture]:
    yield Progress("Opening")
    return read_picture(path)


def with_profile_file(network: Network, path: Path) -> Task[Setup]:
    """Raises `InputError` for a profile that does not fit the model."""
    yield Progress("Reading the profile")
    setup = set_up(network, ModelChoice(str(network.path), str(path)))
    setup.classifier()
    return setup
