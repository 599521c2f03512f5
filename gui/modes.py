"""The two kinds of question as tabs, each with its own results below."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QTabWidget, QWidget

from counterlens.gui.attributes.panel import AttributePanel
from counterlens.gui.attributes.results import AttributeResults
from counterlens.gui.method_panel import MethodPanel
from counterlens.gui.results.panel import ResultsPanel
from counterlens.gui.results.player import Player
from counterlens.gui.widgets import column
from counterlens.gui.window_frame import split

TABS = {"Segments": "Which parts made the model say this?", "Attributes": "Which properties matter, and how much?"}


class Modes(QTabWidget):
    """`results` shows the current tab's results, and is hidden while there are none."""

    results_shown = Signal(bool)

    def __init__(
        self,
        segment_list: QWidget,
        segments: tuple[MethodPanel, ResultsPanel],
        attributes: tuple[AttributePanel, AttributeResults],
    ) -> None:
        super().__init__(documentMode=True)
        for question, _ in (segments, attributes):
            question.setMinimumWidth(question.WIDTH)
        # With the list of segments inside its tab, both pages have one width, and the tabs stay where they are.
        pages = (
            split(Qt.Orientation.Horizontal, {segment_list: 235, segments[0]: segments[0].WIDTH}, grows=0),
            attributes[0],
        )
        self._modes: list[tuple[MethodPanel | AttributePanel, ResultsPanel | AttributeResults]] = [segments, attributes]
        self._filled = [False, False]
        self.results = QWidget()
        self.results.setLayout(column(segments[1], attributes[1], spacing=0))
        for page, (_, results), (title, tip) in zip(pages, self._modes, TABS.items(), strict=True):
            index = self.addTab(page, title)
            self.setTabToolTip(index, tip)
            results.filled.connect(partial(self._set_filled, index))
        self.currentChanged.connect(self.pause)
        self.currentChanged.connect(self._show_results)
        self._show_results()

    @property
    def asks_attributes(self) -> bool:
        return self.currentIndex() == 1

    @property
    def question(self) -> MethodPanel | AttributePanel:
        return self._modes[self.currentIndex()][0]

    @property
    def player(self) -> Player:
        return self._modes[self.currentIndex()][1].player

    def pause(self) -> None:
        for _, results in self._modes:
            results.player.pause()

    def _set_filled(self, index: int, filled: bool) -> None:
        self._filled[index] = filled
        self._show_results()

    def _show_results(self) -> None:
        for index, (_, results) in enumerate(self._modes):
            results.setVisible(index == self.currentIndex() and self._filled[index])
        self.results.setVisible(self._filled[self.currentIndex()])
        self.results_shown.emit(self._filled[self.currentIndex()])
