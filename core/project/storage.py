"""Project files. docs/formats.md describes the format."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from counterlens.core.attributes.collection import AttributeTables
from counterlens.core.errors import InputError
from counterlens.core.files import is_file, sha256_of, writing
from counterlens.core.images.geometry import Box
from counterlens.core.images.picture import Picture
from counterlens.core.models.catalog import BUILT_IN, ModelChoice
from counterlens.core.models.classifier import Classifier, ModelRecord
from counterlens.core.project.archive import read_archive, read_comment, write_archive
from counterlens.core.project.subject import Subject
from counterlens.core.results.identity import digest_of
from counterlens.core.search.explanation import Explanation
from counterlens.core.search.settings import SearchSettings
from counterlens.core.segments.automatic import Segmentation
from counterlens.core.segments.fills import FILLS
from counterlens.core.segments.masks import MaskFile, Placement, read_mask
from counterlens.core.segments.masks.geojson import Stack
from counterlens.core.segments.masks.mask_file import matching_size
from counterlens.core.segments.runs import NOTHING
from counterlens.core.segments.segment_map import Drawn, SegmentMap
from counterlens.core.shapley.values import ShapleyValues
from counterlens.core.stored.project import PROJECT_FORMAT
from counterlens.core.tasks import Progress, Task

PROJECT_SUFFIX = ".counterlens"
KIND = "Counterlens project"


class ProjectChanged(InputError):
    """A save would replace what another window or program has written."""


@dataclass(frozen=True)
class StoredModel:
    """Where a project's model was, and how to recognise it. The model itself is not stored."""

    choice: ModelChoice
    record: ModelRecord


@dataclass(frozen=True, eq=False)
class Project:
    """`copy_of` is the file that a recovery copy stands for. A saved project may be sent on, so it has none."""

    picture: Picture
    segments: SegmentMap
    segmentation: Segmentation = field(default_factory=Segmentation)
    settings: SearchSettings = field(default_factory=SearchSettings)
    region: Box | None = None
    model: StoredModel | None = None
    explanation: Explanation | None = None
    contributions: ShapleyValues | None = None
    tables: AttributeTables = field(default_factory=AttributeTables)
    copy_of: Path | None = None


@dataclass(frozen=True, eq=False)
class OpenedProject:
    """`problem` says why the subject lacks the project's model, if it does. `sha256` is that of the project's file."""

    project: Project
    subject: Subject
    problem: str | None
    sha256: str | None = None


def read_project(path: str | Path) -> Project:
    """All that a `.counterlens` file holds, without loading its model. Raises `InputError` for a bad file."""
    path = Path(path)
    return checked(read_archive(path, Project, KIND, PROJECT_FORMAT), path.name)


def checked(project: Project, name: str) -> Project:
    if not all(_consistency(project)):
        raise InputError(f"{name} is damaged: its parts do not fit each other.")
    return project


def read_segments(path: str | Path, picture: Picture, placement: Placement | None = None) -> MaskFile:
    """The segments in a mask file, or all those of a project, at the size of `picture`. Raises `InputError`."""
    path = Path(path)
    if path.suffix.lower() != PROJECT_SUFFIX:
        region = picture.part.region
        placement = placement or (region and Placement(region.left, region.top))
        header = picture.header
        stack = Stack(header.pages, header.depth or header.pages, header.times_first) if header else Stack(1, 1)
        return read_mask(path, picture.size, picture.name, placement, page=picture.part.page, stack=stack)
    return segments_of(read_project(path), path.name, picture)


def segments_of(project: Project, name: str, picture: Picture) -> MaskFile:
    segments = project.segments
    matching_size(name, segments.size, picture.size)
    return MaskFile(segments.ids, {each: segments.drawn.get(each, Drawn()) for each in segments.ids.areas})


def save_project(project: Project, path: str | Path, *, known: str | None = None) -> Task[str]:
    """Write a `.counterlens` file, whole or not at all, and return its SHA-256.

    Raises `InputError` for parts that do not fit each other, and for a file at `path` that this version cannot read,
    which may still be of value. With `known`, it replaces only a file that still has that SHA-256.
    """
    path = Path(path)
    yield Progress("Saving the project")
    if not all(_consistency(project)):
        raise InputError("The project cannot be saved: its picture, segments and results do not fit each other.")
    if is_file(path) and path.stat().st_size:
        try:
            read_project(path)
        except InputError as error:
            raise InputError(f"{error} It was left as it is; save under another name.") from error
    with writing(path) as file:
        write_archive(file, replace(project, copy_of=None), KIND, PROJECT_FORMAT)
        file.seek(0)
        written = hashlib.file_digest(file, "sha256").hexdigest()
        if known and is_file(path) and sha256_of(path) != known:  # Last, since the other may have saved meanwhile.
            raise ProjectChanged(
                f"Another window or program has changed {path.name}, so it was left as it is. "
                "Save your work under another name to keep both."
            )
    return written


def write_project(project: Project, path: Path, known: str | None = None) -> None:
    """For a recovery copy. `known` is the SHA-256 of its project's file, as that was last opened or saved."""
    with writing(path) as file:
        write_archive(file, project, KIND, PROJECT_FORMAT, known or "")


def open_project(path: Path) -> Task[OpenedProject]:
    """The project with its model, which is also sought beside the file. It opens without one that is not found."""
    yield Progress("Opening the project")
    sha256 = sha256_of(path)  # First, so that a change during the reading counts as one.
    project = read_project(path)
    folder = (project.copy_of or path).parent
    if original := project.copy_of:
        if is_file(original) and sha256_of(original) == (known := read_comment(path)):
            sha256 = known
        else:  # Saving there would replace later work.
            project = replace(project, copy_of=None)
    digest_of(project.picture)  # Found here, and not on the window's thread.
    project.picture.pyramid  # noqa: B018 (made here, and not at the first redraw)
    subject = Subject(project.picture, segmentation=project.segmentation, region=project.region)
    if project.model is None:
        return OpenedProject(project, subject, None, sha256)
    source = project.model.choice.source
    problem = None
    for candidate in (source, str(folder / Path(project.model.record.name).name)):
        try:
            return OpenedProject(project, (yield from attach_model(subject, project.model, candidate)), None, sha256)
        except InputError as error:
            problem = problem or str(error)
    return OpenedProject(project, subject, problem, sha256)


def attach_model(subject: Subject, stored: StoredModel, source: str) -> Task[Subject]:
    """The subject with the model at `source`, which must be the very one that the project was made with."""
    yield Progress("Loading the model")
    record, built_in = stored.record, BUILT_IN.get(source)
    if subject.classifier and subject.classifier.record == record:
        return replace(subject, model=replace(stored.choice, source=source)).classified()
    path = built_in.path if built_in else Path(source)
    if built_in and built_in.needs_download:
        raise InputError(
            f"This project's model, {source}, is not downloaded yet; choose it in the list of models to do so."
        )
    if not is_file(path):
        raise InputError(f"This project's model, {record.name}, is no longer at {path}.")
    model = replace(stored.choice, source=source)
    return replace(subject, model=model, classifier=Classifier.from_record(path, record)).classified()


def _consistency(project: Project) -> Iterator[bool]:
    """What the types alone do not guarantee. Each check may rely on those before it."""
    segments, explanation, shares = project.segments, project.explanation, project.contributions
    for runs in (segments.ids, segments.automatic):
        yield runs.size == project.picture.size and NOTHING not in runs.areas
    yield segments.drawn.keys() <= segments.ids.areas.keys() - segments.automatic.areas.keys()
    yield project.region is None or project.region.lies_in(project.picture.box)
    yield project.picture.deep is None or project.picture.deep.fits(project.picture.size)
    yield from project.tables.consistency()
    if explanation:
        scene, steps = explanation.scene, len(explanation.segments) + 1
        yield explanation.pictures.shape == (steps, *scene.pixels.shape) and explanation.pictures.dtype == np.uint8
        fills = explanation.checks.other_fills if explanation.checks else None
        yield (fills != {} and {explanation.fill, *explanation.fills_tried, *(fills or ())} <= FILLS.keys())
        yield bool(explanation.traces) and all(len(trace.probabilities) == steps for trace in explanation.traces)
        yield shares is None or len(shares.values) == len(shares.errors or shares.values) == steps - 1
