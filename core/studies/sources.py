"""Opens a source of attributes. It is here since examples are a folder as a study reads it, or a study."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from counterlens.core.attributes.borrowing.examples import Examples, Shelf
from counterlens.core.attributes.explainer import Source, open_pack
from counterlens.core.attributes.settings import BORROWED, AttributeSettings
from counterlens.core.errors import InputError
from counterlens.core.models.catalog import ModelChoice
from counterlens.core.models.classifier import Classifier
from counterlens.core.studies.inventory import take_inventory, usable_parts
from counterlens.core.studies.plan import StudyPlan
from counterlens.core.studies.store import Store
from counterlens.core.tasks import Task


def open_attributes(classifier: Classifier, attributes: str | AttributeSettings) -> Task[Source]:
    """A pack by name or path, None for "edits", or the examples that settings borrow from. Raises `InputError`."""
    settings = AttributeSettings(attributes) if isinstance(attributes, str) else attributes
    if settings.attributes != BORROWED:
        return (yield from open_pack(classifier, settings.attributes))
    if not settings.examples:
        raise InputError("Borrowing needs examples: a folder of pictures with classes, or a study.")
    store = Store(folder := Path(settings.examples))
    plan = store.manifest().plan if store.exists else StudyPlan(folder, ModelChoice(classifier.record.name))
    given = {name: Path(path) for name, path in (("parts", settings.parts), ("truth", settings.truth)) if path}
    plan = replace(plan, **given, column=None if settings.truth else plan.column)  # type: ignore[arg-type]
    return (yield from examples_of(plan, classifier, settings))


def examples_of(plan: StudyPlan, classifier: Classifier, settings: AttributeSettings) -> Task[Examples]:
    """The pictures of a study by their true classes, with its taught parts."""
    if not (parts := usable_parts(plan)):
        raise InputError("Borrowing needs taught parts, which say what is borrowed.")
    inventory = yield from take_inventory(replace(plan, parts=None), classifier)
    files = defaultdict(list)
    for item in inventory.items:
        for index in (item.truth.present or [len(inventory.classes) - 1]) if item.truth else ():
            files[index].append(item.file)
    if inventory.truth.doubt:
        raise InputError(f"The examples' classes are unclear. {inventory.truth.doubt}")
    if not files:
        raise InputError("No example has a class of this model; name their folders after the classes, or give a table.")
    return Examples(classifier, settings, parts, Shelf(plan.folder, dict(files), plan.region))
