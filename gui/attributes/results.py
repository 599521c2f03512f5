"""The bottom panel for attributes: one picture's table, all pictures as rows, and the model at a glance."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QPushButton, QSizePolicy, QStackedWidget, QTabBar, QWidget

from counterlens.core import AttributeExplanation, Progress
from counterlens.core.attributes import wording
from counterlens.core.attributes.export import attribute_film
from counterlens.core.documents.document import Change
from counterlens.core.documents.wording import Note, Sentence, count, score_caption
from counterlens.gui.attributes.desk import Desk
from counterlens.gui.attributes.glance_view import GlanceView
from counterlens.gui.attributes.tables import ComparisonTable, SheetView, WaterfallTable
from counterlens.gui.results.panel import OUT_OF_DATE
from counterlens.gui.results.player import Player
from counterlens.gui.results.tile import Tile
from counterlens.gui.theme import Role, ThemeWatcher
from counterlens.gui.widgets import (
    STRETCH,
    OneLine,
    as_html,
    column,
    configure,
    label,
    menu_button,
    notes_as_html,
    rich_label,
    row,
)

ONE, ALL, GLANCE = range(3)
TABLE_TIP = "Shapley values: each change's fair share of the change in the score"
CARRY_TIP = (
    "Build one table from pictures that you open one after another. A project saves every row, with its pictures"
)


class AttributeResults(QWidget):
    filled = Signal(bool)
    view_changed = Signal()

    def __init__(self, desk: Desk) -> None:
        super().__init__(minimumHeight=250)
        self._document = desk.document
        self.result: AttributeExplanation | None = None
        self._rough: AttributeExplanation | None = None
        self.sentence, self.notes = rich_label(scale=1.25), rich_label(role=Role.PlaceholderText)
        self.out_of_date = label(OUT_OF_DATE, role=Role.BrightText, bold=True)
        self.tabs = configure(QTabBar(), drawBase=False, usesScrollButtons=False, accessibleName="View")
        self.export_button = menu_button("Export")
        self.tiles = Tile(), Tile()
        self.player, self.table = Player(self.tiles[1], "Changes made"), configure(WaterfallTable(), toolTip=TABLE_TIP)
        self._table_title = OneLine(Role.PlaceholderText)
        self.comparison, self.glance = ComparisonTable(), GlanceView()
        self.add_button, self.remove_button = QPushButton("Add pictures…"), QPushButton("Remove")
        self.carry = configure(QCheckBox("Keep for the\nnext picture"), toolTip=CARRY_TIP)
        self._lay_out()
        self.tabs.currentChanged.connect(self._show_view)
        self.remove_button.clicked.connect(self._remove_rows)
        self.carry.clicked.connect(lambda on: self._document.set_tables(replace(self._document.tables, carried=on)))
        self.comparison.itemSelectionChanged.connect(
            lambda: self.remove_button.setEnabled(bool(self.comparison.selectedItems()))
        )
        for opened in (desk.explained, self.comparison.opened, self.glance.opened):
            opened.connect(self.show_result)
        desk.glanced.connect(lambda: self.tabs.setCurrentIndex(GLANCE))
        desk.rows_added.connect(lambda: self.tabs.setCurrentIndex(ALL))
        desk.explanation.progressed.connect(self._show_progress)
        desk.explanation.busy_changed.connect(lambda _: self._rough and self.show_result(self.result))
        ThemeWatcher(self, self._show_words)
        self._document.listen(Change.TABLES, self._show_tables)
        self._document.listen(Change.PICTURE, lambda: self.show_result(None))
        self._document.listen(Change.SCENE, self._show_words)

    @property
    def shown(self) -> tuple[AttributeExplanation, ...]:
        """The finished results in the current view."""
        tables = self._document.tables
        own = (self.result,) if self.result and not self._rough else ()
        return (own, tables.rows, tables.glance.explanations if tables.glance else ())[self.tabs.currentIndex()]

    @property
    def sheet_view(self) -> SheetView:
        return (self.table, self.comparison, self.glance.table)[self.tabs.currentIndex()]

    def show_result(self, result: AttributeExplanation | None) -> None:
        self.result, self._rough = result, None
        self._show_one(result)

    def _lay_out(self) -> None:
        one, several = QWidget(), QWidget()
        views = row(row(*self.tiles), self.player, column(self._table_title, self.table, spacing=2), spacing=14)
        for index, stretch in enumerate((5, 7, 13)):
            views.setStretch(index, stretch)
        one.setLayout(views)
        several.setLayout(row(self.comparison, column(self.add_button, self.remove_button, self.carry, STRETCH)))
        self._pages = configure(QStackedWidget(), minimumHeight=130)
        self._pages.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        for title, page in (("One Picture", one), ("All Pictures", several), ("At a Glance", self.glance)):
            self.tabs.addTab(title)
            self._pages.addWidget(page)
        top = row(self.sentence, self.tabs, self.export_button)
        top.setStretch(0, 1)
        layout = column(self.out_of_date, top, self.notes, margin=10, spacing=4)
        layout.addWidget(self._pages, 1)
        self.setLayout(layout)

    def _show_progress(self, progress: Progress) -> None:
        if isinstance(rough := progress.provisional, AttributeExplanation) and rough is not self._rough:
            self._rough = rough
            self._show_one(rough)

    def _show_one(self, result: AttributeExplanation | None) -> None:
        if result:
            after = wording.after_caption(result.outcome, result.class_changed)
            self.tiles[0].show_picture(result.pictures[0], result.name, score_caption(result.predicted))
            self.player.show_film(attribute_film(result), after, score_caption(result.outcome.prediction))
            self._table_title.setText(wording.table_title(result))
            self.table.show_result(result)
        self._show_tabs()
        if result:
            self.tabs.setCurrentIndex(ONE)

    def _show_tables(self) -> None:
        tables = self._document.tables
        if self.result not in tables.results:
            self.result = None
        self.comparison.show_results(tables.rows)
        self.remove_button.setEnabled(False)
        self.carry.setChecked(tables.carried)
        if tables.glance:
            self.glance.show_glance(tables.glance)
        self._show_tabs()

    def _show_tabs(self) -> None:
        tables = self._document.tables
        filled = [bool(self._rough or self.result), bool(tables.rows), bool(tables.glance)]
        for index, shown in enumerate(filled):
            self.tabs.setTabVisible(index, shown)
        if any(filled) and not filled[self.tabs.currentIndex()]:
            self.tabs.setCurrentIndex(filled.index(True))
        self.tabs.setTabText(ALL, f"All Pictures ({len(tables.rows)})")
        self.filled.emit(any(filled))
        self._show_view()

    def _show_view(self) -> None:
        self.player.pause()
        self._pages.setCurrentIndex(self.tabs.currentIndex())
        self._show_words()
        self.view_changed.emit()

    def _show_words(self) -> None:
        sentence, notes = self._words()
        self.sentence.setText(as_html(sentence))
        self.notes.setText(notes_as_html([*notes, Note(wording.SCOPE)], self.palette()))
        self.out_of_date.setVisible(not all(map(self._document.is_table_current, self.shown)))

    def _words(self) -> tuple[Sentence, list[Note]]:
        view, results = self.tabs.currentIndex(), self.shown
        if view == ONE and (result := self._rough or self.result):
            return wording.sentence(result), wording.notes(result)
        if view == GLANCE:
            hint = f"It rests on {count(len(results), 'generated sample')}; double-click a pair for its table."
            return [wording.GLANCE], [Note(wording.GLANCE_KEY), Note(hint)]
        return [wording.COMPARISON], [Note("Double-click a row for its pictures and its waterfall.")]

    def _remove_rows(self) -> None:
        tables, removed = self._document.tables, self.comparison.selected
        rows = tuple(each for each in tables.rows if each not in removed)
        self._document.set_tables(replace(tables, rows=rows))
