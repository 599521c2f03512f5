"""A picture that is opened again comes back with the work done on it."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from counterlens.core.errors import InputError
from counterlens.core.project.keeping import kept_work
from counterlens.core.project.storage import Project
from counterlens.core.project.subject import OpenRequest, Prepared, prepare
from counterlens.core.tasks import Task


class Arrival(NamedTuple):
    """The segments of `work` lie over the right automatic ones, and `is_outlined` if they are the user's own."""

    prepared: Prepared
    work: Project | None = None
    is_outlined: bool = False
    problem: str = ""


def with_its_work(prepared: Prepared, request: OpenRequest) -> Task[Arrival]:
    subject = prepared.subject
    if not (isinstance(request.picture, Path) and subject.picture):
        return Arrival(prepared)
    try:
        found = kept_work(subject.picture, request.picture)
    except InputError as error:
        return Arrival(prepared, problem=str(error))
    if not found:
        return Arrival(prepared)
    work, is_outlined = found
    if work.region and not request.region:
        prepared = yield from prepare(subject, OpenRequest(region=work.region))
    subject, automatic = prepared
    assert automatic
    is_same_model = work.model and subject.classifier and work.model.record == subject.classifier.record
    if work.explanation and is_same_model and not (request.segmentation or request.region):
        # The answer is about the automatic segments of its day.
        return Arrival(Prepared(replace(subject, segmentation=work.segmentation), automatic), work, is_outlined)
    return Arrival(
        prepared,
        replace(work, segments=work.segments.over(automatic) if is_outlined or work.explanation else automatic),
        is_outlined,
    )
