"""Any result in the window: its headline, what it puts on the stage, and its part of the column."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from counterlens.core.models.classifier import ModelRecord
from counterlens.core.presentation.exhibit import Exhibit
from counterlens.core.presentation.file_names import FileNames
from counterlens.core.results.firmness import Firmness
from counterlens.core.results.phrases import Note, Sentence
from counterlens.core.results.result import Result, ShareTable
from counterlens.gui.results.column import as_list
from counterlens.gui.results.controller import Controller
from counterlens.gui.results.headline import OUT_OF_DATE, Headline
from counterlens.gui.results.score_chart import ScoreChart
from counterlens.gui.results.share_table import ShareTableView, is_trivial, plain_title, unseen_lines
from counterlens.gui.results.stage import Stage
from counterlens.gui.widgets.controls import (
    STRETCH,
    column,
    configure,
    fold_button,
    label,
    menu_button,
    rich_label,
    row,
)
from counterlens.gui.widgets.text_table import TextTable
from counterlens.gui.widgets.theme import Role

OTHER_MODEL = "Out of date: this answer is about the model {}. Choose that again, or press Explain."
WHY_OUT_OF_DATE = "Out of date: the model, its view or the segments have changed since. Press Explain again."
FEWEST_STEPS = 2


class Shown(NamedTuple):
    """The finished results in view. `picture` names theirs if there is just one, and `overall` joins their JSON."""

    results: Sequence[Result]
    picture: str | None
    has_open_picture: bool
    overall: dict[str, Any]


class ResultView(QWidget):
    """The widget is the part in the column: warnings, the table and the details. The nouns name its exports.

    Only the view that is in front draws on the `stage`. Each kind lays its own controls into `_below_table` and
    `_foot`.
    """

    noun: str
    film_noun: str
    filled = Signal(bool)
    changed = Signal()

    def __init__(self, controller: Controller, stage: Stage, steps: str) -> None:
        super().__init__()
        self._workbench, self._document = controller.workbench, controller.document
        self.stage, self.player, self._is_in_front = stage, stage.player, False
        self._exhibit: Exhibit | None = None
        self._cover: QWidget | None = None
        self.export_button = configure(menu_button("Export"), accessibleName="Export")
        self.headline = Headline(self.export_button)
        self.sentence = self.headline.sentence
        self.out_of_date = label(WHY_OUT_OF_DATE, role=Role.BrightText, bold=True)
        self.warnings, self.notes, self.row_notes = rich_label(role=Role.BrightText), rich_label(), rich_label()
        self.table, self._table_title = ShareTableView(), label(role=Role.PlaceholderText)
        self.chart, details = ScoreChart(steps), QWidget()
        details.setLayout(column(self.notes, self.row_notes, self.chart, spacing=0))
        self.details, self._folded = fold_button("Details", details), details
        self._below_table, self._foot = column(), row(self.details, STRETCH)
        shares = column(self._table_title, self.table, spacing=2)
        self.setLayout(column(self.out_of_date, self.warnings, shares, self._below_table, self._foot, details))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Minimum)
        self.details.toggled.connect(self._show_chart)
        self.player.moved.connect(lambda: self.chart.show_position(self.player.position))
        controller.started.connect(stage.reveal)

    def shown(self, names: FileNames) -> Shown:
        """With the pictures called as `names` says."""
        raise NotImplementedError

    @property
    def text_table(self) -> TextTable:
        return self.table

    def set_in_front(self, in_front: bool) -> None:
        was_in_front, self._is_in_front = self._is_in_front, in_front
        if not was_in_front:
            self.show_exhibit(self._exhibit, self._cover)

    def show_words(
        self,
        sentence: Sentence,
        notes: Sequence[Note] = (),
        firmness: Firmness | None = None,
        *,
        stale: bool = False,
        model: ModelRecord | None = None,
    ) -> None:
        """`model` is the one that the result is about."""
        now = self._document.subject.classifier
        is_other = model and now and model.name != now.record.name
        why = OTHER_MODEL.format(model.name) if model and is_other else WHY_OUT_OF_DATE
        self.headline.show_sentence(sentence, *((OUT_OF_DATE, why) if stale else firmness or ()))
        configure(self.out_of_date, text=why, visible=stale)
        self.table.setEnabled(not stale)
        self.warnings.setText(as_list([note.text for note in notes if note.warning], "⚠"))
        self.notes.setText(as_list([note.text for note in notes if note.text and not note.warning], "•"))
        self.warnings.setVisible(bool(self.warnings.text()))
        self.details.setVisible(bool(self.notes.text()))
        self._folded.setVisible(bool(self.notes.text()) and self.details.isChecked())

    def show_exhibit(self, exhibit: Exhibit | None, cover: QWidget | None = None) -> None:
        self._exhibit, self._cover = exhibit, cover
        if self._is_in_front:
            self.stage.show_exhibit(exhibit, cover)
        self._show_chart()

    def show_table(self, table: ShareTable | None) -> None:
        for each in (self._table_title, self.table):
            each.setVisible(bool(table and not is_trivial(table)))
        self.row_notes.setText(as_list(unseen_lines(table), "•") if table else "")
        self.row_notes.setVisible(bool(self.row_notes.text()))
        if table:
            self._table_title.setText(plain_title(table))
            self.table.show_table(table)

    def _show_chart(self) -> None:
        film = self._exhibit and self._exhibit.film
        is_shown = film is not None and film.steps >= FEWEST_STEPS and self.details.isChecked()
        self.chart.setVisible(is_shown)
        if film and is_shown:
            self.chart.show_traces(film.traces)
            self.chart.show_position(self.player.position)
