"""A set-up tried on a picture, while the user is still choosing it."""

from dataclasses import dataclass

from counterlens.core.arrays import Pixels
from counterlens.core.images.picture import Picture
from counterlens.core.models.classifier import Classifier, Prediction
from counterlens.core.tasks import Progress, Task

TOP_CLASSES = 5


@dataclass(frozen=True, eq=False)
class SetupPreview:
    seen: Pixels
    ranking: list[Prediction]


def preview_setup(classifier: Classifier, picture: Picture) -> Task[SetupPreview]:
    yield Progress("Classifying")
    seen = classifier.profile.model_input(picture)
    ranking = classifier.ranking(classifier(seen[None])[0], TOP_CLASSES)
    return SetupPreview(classifier.input.as_seen(seen), ranking)
