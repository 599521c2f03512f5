"""A model at a glance: representative samples of each class, each turned towards another class and explained."""

from collections import defaultdict
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from counterlens.core.arrays import Floats, sigmoid
from counterlens.core.attributes.borrowing.examples import Examples
from counterlens.core.attributes.explainer import AttributeExplainer
from counterlens.core.attributes.explanation import AttributeExplanation
from counterlens.core.attributes.packs.pack import Sample
from counterlens.core.attributes.proposals import ClassifiedPack
from counterlens.core.attributes.settings import AttributeSettings, Direction
from counterlens.core.errors import InputError
from counterlens.core.tasks import Progress, Task, relayed

MOST_CLASSES, PER_CLASS = 8, 4


@dataclass(frozen=True)
class Effect:
    """What changing an attribute does to a class's own score: the mean over the `samples` in which it was changed."""

    label: str
    name: str
    direction: Direction
    value: float
    samples: int


@dataclass(frozen=True, eq=False)
class Glance:
    attributes: tuple[str, ...]
    explanations: tuple[AttributeExplanation, ...]

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(each.predicted.label for each in self.explanations))

    def summary(self) -> dict[str, Any]:
        return {"effects": [asdict(effect) for effect in reversed(self.effects().values())]}

    def effects(self) -> dict[tuple[str, str], Effect]:
        """By class and attribute, in the direction that moves the score most. Failed attempts are left out.

        What is borrowed counts by how far it exceeds the control.
        """
        values = defaultdict(list)
        for each in self.explanations:
            for row in () if each.outcome.out_of_range else each.applied:
                control = (row.loan and row.loan.control) or 0
                if row.reached:
                    values[each.predicted.label, row.name, row.direction].append(row.value - control)
        means = (Effect(*key, sum(found) / len(found), len(found)) for key, found in values.items())
        return {(each.label, each.name): each for each in sorted(means, key=lambda each: abs(each.value))}


def take_glance(
    classified: ClassifiedPack | Examples, settings: AttributeSettings, per_class: int = PER_CLASS
) -> Task[Glance]:
    """Tables for representative samples of the classes that the model gives most often.

    Of `settings`, the changes and classes are not used. Raises `InputError` if all samples get one class.
    """
    if isinstance(classified, Examples):
        return (yield from _glance_at_examples(classified, settings, per_class))
    classifier, pack = classified.classifier, classified.pack
    classes = yield from classified.classes()
    found, counts = np.unique(classes, return_counts=True)
    common = sorted(found[np.argsort(-counts, kind="stable")[:MOST_CLASSES]].tolist())
    chosen = []
    for place, own in enumerate(common):
        members = np.flatnonzero(classes == own)
        rivals = common[place + 1 :] + common[:place]
        for number, row in enumerate(representatives(sigmoid(pack.survey.logits[members]), per_class)):
            chosen += [(Sample(int(members[row])), rivals[number % len(rivals)])] if rivals else []
    explanations = []
    for done, (sample, rival) in enumerate(chosen):
        explainer = AttributeExplainer(classifier, sample, classified, settings)
        question = replace(settings, changes=(), towards=rival, scored=explainer.predicted.index)
        try:
            counted: Progress[None] = Progress("Explaining representative samples", done, len(chosen), "samples")
            explanations.append((yield from relayed(explainer.explain(question), counted)))
        except InputError:  # No attribute sets this sample apart from the rival, or it has itself crossed over.
            continue
    if not explanations:
        labels = ", ".join(classifier.labels.names[index] for index in common)
        raise InputError(f"The model calls the samples of {pack.manifest.name} {labels}, which leaves no contrast.")
    return Glance(pack.manifest.attributes, tuple(explanations))


def _glance_at_examples(examples: Examples, settings: AttributeSettings, per_class: int) -> Task[Glance]:
    """A few examples of each of the largest classes, each borrowing from another. Those it gets wrong are left out."""
    classifier, explanations, problem = examples.classifier, [], "They have only one class of this model."
    common = sorted(sorted(examples.counts, key=lambda index: -examples.counts[index])[:MOST_CLASSES])
    for place, own in enumerate(common):
        rivals = common[place + 1 :] + common[:place]
        for number in range(per_class if rivals else 0):
            counted: Progress[None] = Progress(
                "Explaining examples", place * per_class + number, len(common) * per_class, "pictures"
            )
            question = replace(settings, changes=(), towards=rivals[number % len(rivals)], scored=own, donor=None)
            try:
                for lender in (yield from relayed(examples.lenders(own, number + 1, settings.seed), counted))[number:]:
                    picture, crop = examples.read(lender.file)
                    explainer = AttributeExplainer(classifier, picture, examples, question, crop=crop)
                    if explainer.predicted.index != own:
                        raise InputError("The model gives them other classes than their own.")
                    explanations.append((yield from relayed(explainer.explain(question), counted)))
            except InputError as error:
                problem = str(error)
    if not explanations:
        raise InputError(f"The examples leave no contrast. {problem}")
    return Glance(examples.names, tuple(explanations))


def representatives(points: Floats, count: int) -> list[int]:
    """Rows that have all the others close by: the most typical first, and then whichever covers the rest best."""
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    nearest, chosen = np.full(len(points), np.inf), list[int]()
    for _ in range(min(count, len(points))):
        costs = np.minimum(distances, nearest).sum(axis=1)
        costs[chosen] = np.inf
        chosen.append(int(costs.argmin()))
        nearest = np.minimum(nearest, distances[chosen[-1]])
    return chosen
