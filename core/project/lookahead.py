"""The picture that is likely to be opened next, made ready while the user looks at this one."""

from pathlib import Path

from counterlens.core.errors import InputError
from counterlens.core.project.returning import Arrival, with_its_work
from counterlens.core.project.subject import OpenRequest, Prepared, Subject, prepare
from counterlens.core.tasks import Task


class Lookahead:
    def __init__(self) -> None:
        self._ready: dict[object, Prepared] = {}

    def get_ready(self, subject: Subject, file: Path) -> Task[None]:
        if (key := _key(subject, OpenRequest(file))) and key not in self._ready:
            self._ready = {}
            try:
                prepared = yield from prepare(subject, OpenRequest(file))
            except InputError:  # Said when it is really opened.
                return
            assert prepared.subject.picture
            prepared.subject.picture.pyramid  # noqa: B018 (made here, and not at the first redraw)
            self._ready = {key: prepared}

    def open(self, subject: Subject, request: OpenRequest) -> Task[Arrival]:
        """The same as without it, but quicker if the guess was right."""
        prepared = self._ready.pop(_key(subject, request), None) or (yield from prepare(subject, request))
        return (yield from with_its_work(prepared, request))


def _key(subject: Subject, request: OpenRequest) -> object:
    file = request.picture
    if not isinstance(file, Path) or request != OpenRequest(file):
        return None
    try:
        state = file.stat()
    except OSError:
        return None
    return file, state.st_mtime_ns, state.st_size, subject.classifier, subject.segmentation
