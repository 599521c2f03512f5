"""What a study understands of a folder: its pictures, their masks and their true classes."""

import hashlib
import os
from dataclasses import dataclass, replace
from pathlib import Path

from counterlens.core.errors import InputError
from counterlens.core.files import sha256_of
from counterlens.core.models.classifier import Classifier
from counterlens.core.parts.storage import read_parts
from counterlens.core.parts.taught import TaughtParts
from counterlens.core.project.keeping import KEPT_SUFFIX, kept_outlines, work_folder
from counterlens.core.studies.listing import FolderContents, list_pictures
from counterlens.core.studies.plan import TRUE_CLASS, StudyPlan
from counterlens.core.tables.class_names import ClassNames
from counterlens.core.tables.truth import TrueClasses, Truth, from_folders, from_table
from counterlens.core.tasks import Progress, Task


@dataclass(frozen=True, slots=True)
class Item:
    """`file` is a path within the folder, with forward slashes. `masks` are paths from the picture's own folder."""

    file: str
    masks: tuple[str, ...] = ()
    truth: TrueClasses | None = None

    def paths(self, plan: StudyPlan) -> tuple[Path, list[Path]]:
        """The picture, and the files with its segments."""
        picture = plan.folder / self.file
        own = [Path(os.path.normpath(picture.parent / each)) for each in self.masks]
        return picture, [plan.segments] if plan.segments else own

    def with_kept_outlines(self, folder: Path) -> "Item":
        """They come before its other masks, unless a project beside it is newer."""
        masks = tuple(each for each in self.masks if not each.endswith(KEPT_SUFFIX))
        kept = kept_outlines(folder / self.file)
        return replace(self, masks=(kept.as_posix(), *masks) if kept else masks)

    def stamp(self, plan: StudyPlan) -> str:
        """Changes with the content of the picture, its masks or its true classes. Empty if a file cannot be read."""
        picture, masks = self.paths(plan)
        try:
            own, *others = (sha256_of(each) for each in (picture, *masks[: len(self.masks)]))
        except InputError:
            return ""
        known = self.truth and (self.truth.present, sorted(self.truth.absent))
        return f"{own[:32]} {hashlib.sha256(repr((others, known)).encode()).hexdigest()[:16]}"


@dataclass(frozen=True)
class Inventory:
    """`classes` are the model's.

    `problem` says why the study cannot start, and `unmet` names have a meaning but no use.

    `parts` are taught.
    """

    items: list[Item]
    contents: FolderContents
    truth: Truth
    classes: tuple[str, ...]
    problem: str
    unmet: list[str]
    parts: tuple[str, ...] = ()

    @property
    def notes(self) -> tuple[str, ...]:
        """These go into reports, so they name no file or folder."""
        closed = len(self.contents.unreadable)
        return self.truth.notes + (f"Subfolders that could not be opened: {closed:,}.",) * bool(closed)


def usable_parts(plan: StudyPlan) -> TaughtParts | None:
    """Raises `InputError` for a bad file, and for a helper network that is missing, before any picture could fail."""
    parts = read_parts(plan.parts) if plan.parts else None
    if parts:
        parts.check_usable()
    return parts


def take_inventory(plan: StudyPlan, classifier: Classifier) -> Task[Inventory]:
    """Raises `InputError` for a folder with no pictures, and for a table or parts that cannot be read."""
    yield Progress("Listing the pictures")
    folder, taught = plan.folder.resolve(), usable_parts(plan)
    names = ClassNames(classifier.record.labels, plan.meanings, multi_label=classifier.rule.is_multi_label)
    contents = list_pictures(folder, plan.segments and plan.segments.resolve(), lambda name: names(name) is not None)
    files = list(contents.masks)
    yield Progress("Reading the true classes")
    truth = (
        from_table(plan.truth, files, names, folder, plan.column) if plan.truth else from_folders(folder, files, names)
    )
    has_own = plan.masks_beside and not plan.segments
    items = [Item(file, masks if has_own else (), truth.pictures.get(file)) for file, masks in contents.masks.items()]
    if has_own and plan.kept_outlines and work_folder().exists():
        items = [each.with_kept_outlines(folder) for each in items]
    problem = truth.doubt
    if plan.search.target == TRUE_CLASS and not truth.pictures and not problem:
        problem = "No picture has a true class; say which classes the folders' names mean, or give a table."
    parts = tuple(each.name for each in taught.parts) if taught else ()
    return Inventory(
        items, contents, truth, classifier.labels.names, problem, names.unmet(each.name for each in truth.names), parts
    )


def check_unchanged(path: Path, content: str) -> None:
    """`content` is from its stamp, and empty where that is not known. Raises `InputError`."""
    if content and not sha256_of(path).startswith(content):
        raise InputError(f"{path.name} has changed since it was studied; resume the study.")
