"""Which of a pack's attributes lead towards a class."""

from functools import cached_property

import numpy as np

from counterlens.core.arrays import Floats, Indices, Mask
from counterlens.core.attributes.packs.pack import Pack, Sample
from counterlens.core.attributes.packs.predictor import signs
from counterlens.core.attributes.variations import Request
from counterlens.core.errors import InputError
from counterlens.core.game import BATCH
from counterlens.core.images.picture import Picture
from counterlens.core.models.classifier import Classifier
from counterlens.core.results.goals import goal_for
from counterlens.core.tasks import Progress, Task

TYPICAL_SHARE = 0.7
"""An attribute belongs to a class if this many of its samples agree on it."""


class ClassifiedPack:
    """The class that a model gives each sample of a pack's survey. Keep it to ask about many pictures."""

    def __init__(self, classifier: Classifier, pack: Pack) -> None:
        self.classifier, self.pack = classifier, pack
        self._logits: Floats | None = None

    @cached_property
    def attributes(self) -> Floats:
        return signs(self.pack.survey.logits)

    def classes(self) -> Task[Indices]:
        return np.array([self.classifier.prediction(row).index for row in (yield from self._scores())])

    def outside(self, target: str | int | None) -> Task[list[Sample]]:
        """The samples that the model does not put in the class with this index."""
        inside = (yield from self._members(target)) if isinstance(target, int) else np.zeros(len(self.attributes), bool)
        return [Sample(seed) for seed in np.flatnonzero(~inside).tolist()]

    def propose(self, present: Floats, target: int) -> Task[Request]:
        """What is typical of the class and lacking here. If that is nothing, the way to its nearest sample."""
        members, own = self.attributes[(yield from self._members(target))], signs(present)
        label, pack = self.classifier.labels.names[target], self.pack.manifest.name
        if not len(members):
            raise InputError(f"The model calls no sample of the pack {pack} “{label}”; set the changes yourself.")
        flips = (members != own).mean(axis=0) >= TYPICAL_SHARE
        if not flips.any():
            others = [row for row in members != own if row.any()]
            if not others:
                raise InputError(f"The picture already has all the attributes of “{label}” that the pack {pack} knows.")
            flips = min(others, key=np.count_nonzero)
        return tuple((-own * flips + 0).tolist())

    def _members(self, target: int) -> Task[Mask]:
        """With a multi-label model, a sample may belong to several classes."""
        logits = yield from self._scores()
        return goal_for(self.classifier.rule, logits[0], target).met(logits)

    def _scores(self) -> Task[Floats]:
        if self._logits is None:
            classifier, pictures, found = self.classifier, self.pack.survey.pictures, []
            for start in range(0, len(pictures), BATCH):
                yield Progress("Classifying generated samples", start, len(pictures), "samples")
                inputs = [classifier.profile.model_input(Picture(each)) for each in pictures[start : start + BATCH]]
                found.append(classifier(np.stack(inputs)))
            self._logits = np.concatenate(found)
        return self._logits
