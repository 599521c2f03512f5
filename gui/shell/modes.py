"""The two kinds of question as tabs of the column, each with its own results."""

from dataclasses import replace
from functools import partial
from typing import get_args

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTabWidget, QWidget

from counterlens.core.presentation.file_names import FileNames
from counterlens.core.project.document import Change, Document
from counterlens.core.project.question import Kind
from counterlens.core.results.phrases import Name, scored
from counterlens.core.results.short_names import shortened
from counterlens.gui.attributes.panel import AttributePanel
from counterlens.gui.attributes.results import AttributeResults
from counterlens.gui.results.column import MARGIN, Scrolled
from counterlens.gui.results.headline import Headline
from counterlens.gui.results.view import ResultView
from counterlens.gui.segments.panel import SegmentQuestionPanel
from counterlens.gui.segments.results import SegmentResults
from counterlens.gui.widgets.controls import column, configure

KINDS: tuple[Kind, ...] = get_args(Kind)
TABS = {"Segments": "Which parts made the model say this?", "Attributes": "Which properties matter, and how much?"}
PARTS = len(TABS)


class Modes(QTabWidget):
    """The current tab's results are on the stage and in the `headline`, which otherwise names the picture.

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
        configure(self.tabBar(), accessibleName="Kind of question", expanding=True)
        self._document, self._stage = document, segments[1].stage
        self._modes: list[tuple[SegmentQuestionPanel | AttributePanel, ResultView]] = [segments, attributes]
        self._filled = [False, False, False]
        self.headline, self._idle = QWidget(), Headline()
        self.headline.setLayout(column(segments[1].headline, attributes[1].headline, self._idle, spacing=0))
        layout = column(*segments, segments[0].advanced, margin=MARGIN)
        layout.addWidget(segment_list, 1)
        attributes[0].show_below(attributes[1])
        pages = (Scrolled(layout, "Segments"), attributes[0])
        for page, (_, results), (title, tip) in zip(pages, self._modes, TABS.items(), strict=True):
            index = self.addTab(page, title)
            self.setTabToolTip(index, tip)
            results.filled.connect(partial(self._set_filled, index))
        self.setTabToolTip(self.addTab(parts, "Parts"), "Teach named parts, and learn which the model relies on")
        self.currentChanged.connect(lambda _: document.ask(replace(document.question, kind=KINDS[self._kind])))
        document.listen(Change.QUESTION, lambda: self._follow(KINDS.index(document.question.kind)))
        document.listen(Change.PICTURE | Change.SCORES, self._name_picture)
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
        """The current tab's results, or the other kind's while only those exist."""
        own, other = self._modes[self._kind][1], self._modes[1 - self._kind][1]
        return other if not own.shown(FileNames()).results and other.shown(FileNames()).results else own

    def pause(self) -> None:
        self._stage.player.pause()

    def _follow(self, kind: int) -> None:
        if kind != self._kind:
            self.setCurrentIndex(kind)

    def _set_filled(self, index: int, filled: bool) -> None:
        if filled != self._filled[index]:
            self._filled[index] = filled
            self._show_results()

    def _show_results(self) -> None:
        current = self.currentIndex()
        self._idle.setVisible(not self._filled[current])
        for index, (_, results) in enumerate(self._modes):
            results.setVisible(self._filled[index])
            results.headline.setVisible(index == current and self._filled[index])
            results.set_in_front(index == current)
        if self.teaches:
            self._stage.show_exhibit(None)
        self.results_shown.emit(self._filled[current])

    def _name_picture(self) -> None:
        if picture := (subject := self._document.subject).picture:
            words = [Name(picture.name), f" ({picture.size.width:,}×{picture.size.height:,} pixels)"]
            if subject.classifier and (ranking := self._document.ranking(1)):
                words += [": the model says ", *scored(shortened(ranking[0], subject.classifier.record)), "."]
            self._idle.show_sentence(words)
