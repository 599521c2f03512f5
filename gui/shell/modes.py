"""The two kinds of question as tabs, each with its own results below."""

from dataclasses import replace
from functools import partial
from typing import get_args

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QTabWidget, QWidget

from counterlens.core.project.document import Change, Document
from counterlens.core.project.question import Kind
from counterlens.gui.attributes.panel import AttributePanel
from counterlens.gui.attributes.results import AttributeResults
from counterlens.gui.results.view import ResultView
from counterlens.gui.segments.panel import SegmentQuestionPanel
from counterlens.gui.segments.results import SegmentResults
from counterlens.gui.widgets.controls import column
from counterlens.gui.widgets.window_frame import split

KINDS: tuple[Kind, ...] = get_args(Kind)
TABS = {"Segments": "Which parts made the model say this?", "Attributes": "Which properties matter, and how much?"}
PARTS = len(TABS)


class Modes(QTabWidget):
    """`results` shows the current tab's results, and is hidden while there are none.

    The last tab teaches parts. It has no results, and a question asked there is one about segments.
    """

    results_shown = Signal(bool)

    def __init__(
        self,
        document: Document,
        segment_list: QWidget,
        segments: tuple[SegmentQuestionPanel, SegmentResults],
        attributes: tuple[AttributePanel, AttributeResults],
        parts: QWidget,
    ) -> None:
        super().__init__(documentMode=True)
        for question, _ in (segments, attributes):
            question.setMinimumWidth(question.WIDTH)
        # With the list of segments inside its tab, both pages have one width, and the tabs stay where they are.
        pages = (
            split(Qt.Orientation.Horizontal, {segment_list: 235, segments[0]: segments[0].WIDTH}, grows=0),
            attributes[0],
        )
        self._modes: list[tuple[SegmentQuestionPanel | AttributePanel, ResultView]] = [segments, attributes]
        self._filled = [False, False, False]
        self.results = QWidget()
        self.results.setLayout(column(segments[1], attributes[1], spacing=0))
        for page, (_, results), (title, tip) in zip(pages, self._modes, TABS.items(), strict=True):
            index = self.addTab(page, title)
            self.setTabToolTip(index, tip)
            results.filled.connect(partial(self._set_filled, index))
        self.setTabToolTip(self.addTab(parts, "Parts"), "Teach named parts, and learn which the model relies on")
        self.currentChanged.connect(lambda _: document.ask(replace(document.question, kind=KINDS[self._kind])))
        document.listen(Change.QUESTION, lambda: self._follow(KINDS.index(document.question.kind)))
        self.currentChanged.connect(self.pause)
        self.currentChanged.connect(self._show_results)
        self._show_results()

    @property
    def asks_attributes(self) -> bool:
        return self.currentIndex() == 1

    @property
    def teaches(self) -> bool:
        return self.currentIndex() == PARTS

    @property
    def _kind(self) -> int:
        return int(self.asks_attributes)

    @property
    def question(self) -> SegmentQuestionPanel | AttributePanel:
        return self._modes[self._kind][0]

    @property
    def view(self) -> ResultView:
        return self._modes[self._kind][1]

    def pause(self) -> None:
        for _, results in self._modes:
            results.player.pause()

    def _follow(self, kind: int) -> None:
        if kind != self._kind:
            self.setCurrentIndex(kind)

    def _set_filled(self, index: int, filled: bool) -> None:
        self._filled[index] = filled
        self._show_results()

    def _show_results(self) -> None:
        for index, (_, results) in enumerate(self._modes):
            results.setVisible(index == self.currentIndex() and self._filled[index])
        self.results.setVisible(self._filled[self.currentIndex()])
        self.results_shown.emit(self._filled[self.currentIndex()])
