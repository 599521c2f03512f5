"""Which changes lead towards a class."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from counterlens.core.arrays import Floats, Indices, Mask, Pixels
from counterlens.core.attributes.packs.pack import Pack, Sample
from counterlens.core.attributes.packs.predictor import signs
from counterlens.core.attributes.photo_edits import PHOTO_EDITS, STAIN_EDITS, looks_stained
from counterlens.core.attributes.settings import DEFAULT_STRENGTH
from counterlens.core.attributes.variations import Request
from counterlens.core.errors import InputError
from counterlens.core.game import BATCH
from counterlens.core.images.picture import Picture
from counterlens.core.models.classifier import Classifier
from counterlens.core.results.goals import Goal, goal_for
from counterlens.core.tasks import Progress, Task

TYPICAL_SHARE = 0.7
"""An attribute belongs to a class if this many of its samples agree on it."""
MOST_EDITS = 5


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


def propose_edits(original: Pixels, score: Callable[[Request], Floats], goal: Goal) -> Task[Request]:
    """The few edits that on their own come closest to the goal, each in its better direction."""
    left_out = () if looks_stained(original) else STAIN_EDITS
    singles = np.eye(len(PHOTO_EDITS))[[name not in left_out for name in PHOTO_EDITS]]
    count, tries = len(singles), DEFAULT_STRENGTH * np.vstack([np.zeros(len(PHOTO_EDITS)), singles, -singles]) + 0
    margins = []
    for done, request in enumerate(tries.tolist()):
        yield Progress("Trying each edit", done, len(tries), "edits")
        margins.append(goal.margin(score(tuple(request))[None])[0])
    gains = (np.array(margins[1:]) - margins[0]).reshape(2, count)
    best = [index for index in np.argsort(-gains.max(axis=0))[:MOST_EDITS] if gains[:, index].max() > 0]
    if not best:
        raise InputError("No photo edit on its own brings the picture closer to that class; set the changes yourself.")
    return tuple(tries[[1 + index + count * gains[:, index].argmax() for index in best]].sum(axis=0).tolist())
