"""Turns questions about segments into searches, and their results into changes of the document."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal

from counterlens.core import Explanation, SearchSettings
from counterlens.core.project.document import Change
from counterlens.core.search.explanation import Alternative, Preview
from counterlens.core.search.improving import kept_shares, with_earlier
from counterlens.core.search.reliance import Reliance
from counterlens.gui.results.controller import Controller
from counterlens.gui.session.workbench import Workbench
from counterlens.gui.tasks.lanes import Lane


class SegmentController(Controller):
    """Its `lane` runs the search, and then fills the answer's table."""

    previewed = Signal(object)

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench, Change.SCENE)
        self._earlier: Explanation | None = None
        """The answer that is being improved."""
        self._weighing = Lane(self)
        self.document.listen(Change.SEGMENTS, self._follow_names)

    def explain(self) -> None:
        """The question is read when the search starts, since the classes on offer may change until then."""
        self.workbench.then(lambda: self._search(self.document.search_settings))

    def improve(self) -> None:
        """Ask the last question again, thoroughly, with the fill that answered it."""
        if earlier := self.document.explanation:
            self._search(replace(earlier.question, search="thorough"), earlier)

    def share_out(self) -> None:
        explainer, explanation = self.document.explainer, self.document.explanation
        if explainer and explanation and explanation.found and self.document.is_current:
            show = self.document.set_contributions
            self.lane.start(explainer.contributions(explanation), show, show)

    def switch_answer(self, alternative: Alternative) -> None:
        explainer, explanation = self.document.explainer, self.document.explanation
        if explainer and explanation and self.document.is_current:
            self._earlier = None
            self.lane.start(explainer.switch(explanation, alternative), self._finish)

    def _search(self, settings: SearchSettings, earlier: Explanation | None = None) -> None:
        if explainer := self.document.explainer:
            self._earlier = earlier
            self.lane.start(explainer.search(settings), self._finish, self._show_provisional)
            self.started.emit()

    def _finish(self, found: Explanation) -> None:
        self._show(found)
        self.share_out()
        self._follow_names()

    def _show(self, found: Explanation) -> None:
        document, best = self.document, with_earlier(found, self._earlier)
        shares = kept_shares(best, document.explanation, document.contributions) if self._earlier else None
        document.set_explanation(best, shares)

    def _follow_names(self) -> None:
        """Segments that are named after the search make other parts, which are weighed without a new search."""
        self._weighing.drop()
        explainer, explanation = self.document.explainer, self.document.explanation
        if explainer and explanation and self.document.is_current and explanation.lacks_reliance:
            self._weighing.start(explainer.reliance(explanation.settings), partial(self._show_reliance, explanation))

    def _show_reliance(self, explanation: Explanation, reliance: Reliance | None) -> None:
        if self.document.explanation is explanation:
            self.document.set_explanation(replace(explanation, reliance=reliance), self.document.contributions)

    def _show_provisional(self, best: Preview | Explanation) -> None:
        if isinstance(best, Preview):
            self.previewed.emit(best)
        else:
            self._show(best)
