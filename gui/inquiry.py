"""Turns questions about segments into searches, and their results into changes of the document."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from counterlens.core import Explanation, Progress, SearchSettings
from counterlens.core.documents.document import Change
from counterlens.core.documents.improving import kept_shares, with_earlier
from counterlens.core.search.explanation import Alternative
from counterlens.core.shapley.values import ShapleyValues
from counterlens.gui.workbench import Workbench
from counterlens.gui.worker import Lane


class Inquiry(QObject):
    """Its `lane` runs the search, and then fills the answer's table."""

    started = Signal()

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self._workbench, self.document = workbench, workbench.document
        self.lane = Lane(self, keeps_unfinished=True)
        self._provisional: object = None
        self._earlier: Explanation | None = None
        """The answer that is being improved."""
        self.lane.progressed.connect(self._show_estimates)
        self.document.listen(Change.SCENE, self.lane.drop)

    def explain(self, settings: Callable[[], SearchSettings]) -> None:
        """`settings` are read when the search starts, since the classes on offer may change until then."""
        self._workbench.then(lambda: self._search(settings()))

    def improve(self) -> None:
        """Ask the last question again, thoroughly, with the fill that answered it."""
        if earlier := self.document.explanation:
            self._search(replace(earlier.settings, search="thorough", replacement=earlier.replacement), earlier)

    def share_out(self) -> None:
        explainer, explanation = self.document.explainer, self.document.explanation
        if explainer and explanation and explanation.found and self.document.is_current:
            self.lane.start(explainer.contributions(explanation), self.document.set_contributions)

    def switch_answer(self, alternative: Alternative) -> None:
        explainer, explanation = self.document.explainer, self.document.explanation
        if explainer and explanation and self.document.is_current:
            self._earlier = None
            self.lane.start(explainer.switch(explanation, alternative), self._finish)

    def _search(self, settings: SearchSettings, earlier: Explanation | None = None) -> None:
        if explainer := self.document.explainer:
            self._earlier = earlier
            self.lane.start(explainer.search(settings), self._finish)
            self.started.emit()

    def _finish(self, found: Explanation) -> None:
        self._show(found)
        self.share_out()

    def _show(self, found: Explanation) -> None:
        document, best = self.document, with_earlier(found, self._earlier)
        shares = kept_shares(best, document.explanation, document.contributions) if self._earlier else None
        document.set_explanation(best, shares)

    def _show_estimates(self, progress: Progress) -> None:
        if progress.provisional is not self._provisional:
            self._provisional = progress.provisional
            if isinstance(progress.provisional, ShapleyValues):
                self.document.set_contributions(progress.provisional)
            elif isinstance(progress.provisional, Explanation):
                self._show(progress.provisional)
