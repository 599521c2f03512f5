"""The study of a second model, with the same pictures, true classes and question."""

from dataclasses import replace

from counterlens.core.errors import InputError
from counterlens.core.models.catalog import ModelChoice, open_model
from counterlens.core.models.classifier import Classifier, ModelRecord
from counterlens.core.studies.inventory import Inventory
from counterlens.core.studies.plan import StudyPlan
from counterlens.core.tables.class_matching import match_classes
from counterlens.core.tables.class_names import ANY_OTHER, Meanings
from counterlens.core.tables.truth import TrueClasses
from counterlens.core.tasks import Progress, Task


def load_baseline(choice: ModelChoice) -> Task[Classifier]:
    """It never takes the other model's set-up, since a new version may well have another. Raises `InputError`."""
    setup = yield from open_model(choice)
    if setup.open:
        raise InputError(
            f"{setup.name}, the model to compare with, is not set up yet; open it once in the window, or write its "
            "profile with “counterlens profile” and give that with --against-profile."
        )
    return setup.classifier()


def shared_classes(
    earlier: ModelRecord, later: ModelRecord, earlier_meanings: Meanings, later_meanings: Meanings
) -> dict[int, int]:
    """The earlier model's class for each of the later one's that it has. Raises `InputError` if they cannot compare."""
    if earlier.profile.rule.is_multi_label != later.profile.rule.is_multi_label:
        several, one = (earlier, later) if earlier.profile.rule.is_multi_label else (later, earlier)
        raise InputError(
            f"{several.name} may give a picture several labels and {one.name} chooses one class, so their mistakes "
            "do not compare."
        )
    if not (shared := match_classes(later.labels, earlier.labels, later_meanings, earlier_meanings)):
        raise InputError(
            f"The two models have no class name in common: {_some_classes(earlier)}, and {_some_classes(later)}. "
            "If some classes are the same, give them the same names in the models' set-ups."
        )
    return shared


def baseline_of(
    plan: StudyPlan, inventory: Inventory, main: Classifier, other: Classifier
) -> tuple[StudyPlan, Inventory]:
    """For `other`, from the settled plan of `main`. Raises `InputError` if the two cannot be asked the same.

    The true classes are carried over and not read again, since a number in a table means a class of `main`.
    """
    assert plan.against
    if _essence(main.record) == _essence(other.record):
        raise InputError(f"{other.record.name} is the very model that is studied; choose another to compare with.")
    theirs = shared_classes(other.record, main.record, (), plan.meanings)
    if main.rule.is_multi_label:
        theirs[len(main.labels.names) - 1] = len(other.labels.names) - 1
    if isinstance(target := plan.search.target, int):
        if target not in theirs:
            raise InputError(f"{other.record.name} has no class “{main.labels.names[target]}”; ask another question.")
        target = theirs[target]

    def translated(known: TrueClasses | None) -> TrueClasses | None:
        if known is None:
            return None
        present, absent = ([theirs[index] for index in each if index in theirs] for each in known)
        return TrueClasses(tuple(sorted(present)), frozenset(absent)) if present or absent else None

    items = [replace(item, truth=translated(item.truth)) for item in inventory.items]
    known = {item.file: item.truth for item in items if item.truth}
    lacking = len(inventory.truth.pictures) - len(known)
    notes = (f"Pictures without a true class, since this model lacks theirs: {lacking:,}.",) * bool(lacking)
    truth = replace(inventory.truth, pictures=known, names=(), notes=inventory.truth.notes + notes)
    meanings = [
        (each.name, None if each.meaning is None else theirs.get(each.meaning)) for each in inventory.truth.names
    ]
    own = replace(
        plan,
        model=plan.against,
        against=None,
        search=replace(plan.search, target=target),
        meanings=(*meanings, (ANY_OTHER, None)),
        contributions=False,
        attributes=None,
    )
    return own.settled(other), replace(inventory, items=items, truth=truth, classes=other.labels.names)


def why_not_compared(plan: StudyPlan, inventory: Inventory, main: Classifier, other: Classifier) -> Task[str]:
    """What a run would say, for a dialog to say first. Empty if the two models compare."""
    yield Progress("Matching the two models")
    try:
        baseline_of(plan.settled(main), inventory, main, other)
    except InputError as error:
        return str(error)
    return ""


def _essence(model: ModelRecord) -> object:
    return model.sha256, replace(model.profile, confirmed=False), model.labels.names


def _some_classes(model: ModelRecord) -> str:
    names = model.labels.names
    return f"{model.name} has {', '.join(names[:3])}{' and more' * (len(names) > 3)}"
