"""The one way in which a study's pages change its review."""

from collections.abc import Callable, Iterable
from typing import Any

from PySide6.QtCore import QObject, Signal

from counterlens.core import InputError, Review
from counterlens.core.studies.findings import Findings
from counterlens.core.studies.journal import Action


class Reviewing(QObject):
    """`flushing` asks the pages for what is still being typed. `stepped` carries what was undone or redone."""

    marked = Signal()
    signed = Signal()
    stepped = Signal(object)
    flushing = Signal()
    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.review: Review | None = None

    def follow(self, findings: Findings) -> None:
        if self.review:
            self._try(lambda review: review.follow(findings))
        else:
            self.review = Review(findings)

    def mark(self, files: Iterable[str], **changes: Any) -> bool:
        if is_saved := self._try(lambda review: review.mark(files, **changes)):
            self.marked.emit()
        return is_saved

    def sign(self, **changes: Any) -> bool:
        is_saved = self._try(lambda review: review.sign(**changes))
        self.signed.emit()
        return is_saved

    def undo(self) -> None:
        self.flushing.emit()
        self._try(lambda review: self._announce(review.undo()))

    def redo(self) -> None:
        self.flushing.emit()
        self._try(lambda review: self._announce(review.redo()))

    def _announce(self, action: Action | None) -> None:
        if action:
            self.stepped.emit(action)
            (self.marked if action.marks else self.signed).emit()

    def _try(self, act: Callable[[Review], object]) -> bool:
        try:
            if self.review:
                act(self.review)
        except InputError as error:
            self.failed.emit(str(error))
            return False
        return bool(self.review)
