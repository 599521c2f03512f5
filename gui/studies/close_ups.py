"""Large pictures for the review, read ahead of the reviewer."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QObject, Signal

from counterlens.core.studies.close_ups import CloseUp, close_up
from counterlens.core.studies.findings import Findings
from counterlens.core.studies.rows import Row
from counterlens.core.tasks import as_task
from counterlens.gui.tasks.lanes import Lane

SIDE = 760


class CloseUps(QObject):
    """They are not veiled, since the reviewer judges the specimen too.

    `ready` carries the picture to show: at once, and again sharp if its file had yet to be read.
    """

    ready = Signal(object, bool)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._lane = Lane(self)
        self._kept: dict[tuple[str, str], CloseUp] = {}
        self._wanted: Sequence[Row] = ()

    def want(self, findings: Findings, rows: Sequence[Row]) -> None:
        """The first is to be shown, and the others may be next."""
        self._findings, self._wanted = findings, rows
        sharp = self._kept.get(_key(rows[0]))
        self.ready.emit(sharp or close_up(findings, rows[0], SIDE, from_original=False, veiled=False), bool(sharp))
        if not self._lane.busy:
            self._read_next()

    def clear(self) -> None:
        self._lane.drop()
        self._kept, self._wanted = {}, ()

    def _read_next(self) -> None:
        if row := next((each for each in self._wanted if _key(each) not in self._kept), None):
            self._lane.queue(
                as_task("Reading", partial(close_up, self._findings, row, SIDE, veiled=False)), partial(self._keep, row)
            )

    def _keep(self, row: Row, read: CloseUp) -> None:
        wanted = [*map(_key, self._wanted)]
        self._kept[_key(row)] = read
        for key in [each for each in self._kept if each not in wanted]:
            del self._kept[key]
        if _key(row) == wanted[0]:
            self.ready.emit(read, True)
        self._read_next()


def _key(row: Row) -> tuple[str, str]:
    return row.file, row.result
