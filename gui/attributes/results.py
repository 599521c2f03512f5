"""The bottom panel for attributes: one picture's table, all pictures as rows, and the model at a glance."""

from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QPushButton, QTabBar, QWidget

from counterlens.core import AttributeExplanation
from counterlens.core.attributes import wording
from counterlens.core.attributes.result import AttributeResult
from counterlens.core.presentation.file_names import FileNames
from counterlens.core.project.document import Change
from counterlens.core.results.phrases import Note, count, score_caption
from counterlens.gui.attributes.controller import AttributeController
from counterlens.gui.attributes.glance_view import GlanceView
from counterlens.gui.attributes.tables import ComparisonTable
from counterlens.gui.results.view import ResultView, Shown
from counterlens.gui.widgets.controls import STRETCH, column, configure, row
from counterlens.gui.widgets.text_table import TextTable

ONE, ALL, GLANCE = range(3)
BORROWED_GLANCE = "What borrowing from other classes does to each class's own score, on average and beyond the control."
BORROWED_KEY = "Blue lowers the score, orange raises it, and a blank was not tried."
CARRY_TIP = (
    "Build one table from pictures that you open one after another. A project saves every row, with its pictures"
)


class AttributeResults(ResultView):
    noun = film_noun = "attributes"

    def __init__(self, controller: AttributeController) -> None:
        tabs = configure(QTabBar(), drawBase=False, usesScrollButtons=False, accessibleName="View")
        super().__init__(controller, 3, "Changes made", tabs)
        self.result: AttributeExplanation | None = None
        self._rough: AttributeExplanation | None = None
        names = controller.workbench.file_names
        self.tabs, self.comparison, self.glance, several = tabs, ComparisonTable(names), GlanceView(), QWidget()
        self.add_button, self.remove_button = QPushButton("Add pictures…"), QPushButton("Remove")
        self.carry = configure(QCheckBox("Keep for the\nnext picture"), toolTip=CARRY_TIP)
        several.setLayout(row(self.comparison, column(self.add_button, self.remove_button, self.carry, STRETCH)))
        for page in (several, self.glance):
            self.pages.addWidget(page)
        for title in ("One Picture", "All Pictures", "At a Glance"):
            tabs.addTab(title)

        tabs.currentChanged.connect(self._show_view)
        self.remove_button.clicked.connect(self._remove_rows)
        self.carry.clicked.connect(lambda on: self._document.set_tables(replace(self._document.tables, carried=on)))
        self.comparison.itemSelectionChanged.connect(
            lambda: self.remove_button.setEnabled(bool(self.comparison.selectedItems()))
        )
        for opened in (controller.explained, self.comparison.opened, self.glance.opened):
            opened.connect(self.show_result)
        controller.glanced.connect(lambda: tabs.setCurrentIndex(GLANCE))
        controller.rows_added.connect(lambda: tabs.setCurrentIndex(ALL))
        controller.estimated.connect(self._show_rough)
        controller.lane.busy_changed.connect(lambda _: self._rough and self.show_result(self.result))
        self._document.listen(Change.TABLES, self._show_tables)
        self._document.listen(Change.PICTURE, lambda: self.show_result(None))
        self._document.listen(Change.SCENE, self._show_words)

    def shown(self, names: FileNames) -> Shown:
        rows, view = self._in_view, self.tabs.currentIndex()
        named = [each.called(names.of_digest) for each in rows]
        glance = self._document.tables.glance if view == GLANCE else None
        picture = named[0].name if rows == (self.result,) else None
        has_own = any(each in rows for each in self._document.picture_rows)
        return Shown(list(map(AttributeResult, named)), picture, has_own, glance.summary() if glance else {})

    @property
    def _in_view(self) -> tuple[AttributeExplanation, ...]:
        tables = self._document.tables
        own = (self.result,) if self.result and not self._rough else ()
        return (own, tables.rows, tables.glance.explanations if tables.glance else ())[self.tabs.currentIndex()]

    @property
    def text_table(self) -> TextTable:
        return (self.table, self.comparison, self.glance.table)[self.tabs.currentIndex()]

    def show_result(self, result: AttributeExplanation | None) -> None:
        self.result, self._rough = result, None
        self._show_one(result)

    def _show_rough(self, rough: AttributeExplanation) -> None:
        self._rough = rough
        self._show_one(rough)

    def _show_one(self, result: AttributeExplanation | None) -> None:
        if result:
            self.show_pictures(shown := AttributeResult(result))
            self.show_table(shown.table)
            self.table.resizeColumnToContents(shown.table.values + 1)  # The bars are headed by the score's course.
            self._share_width(*((7, 7, 12) if result.borrowing else (5, 7, 13)))
            # The table may be about another picture than the open one.
            self.tiles[0].show_picture(result.pictures[0], result.title, score_caption(result.predicted))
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
        self.pages.setCurrentIndex(self.tabs.currentIndex())
        self._show_words()
        self.changed.emit()

    def _show_words(self) -> None:
        view, results, scope = self.tabs.currentIndex(), self._in_view, AttributeResult.scope
        if view == ONE and (result := self._rough or self.result):
            self.show_words(wording.sentence(result), wording.notes(result), scope)
        elif view == GLANCE:
            is_borrowed = any(each.borrowing for each in results)
            pairs = count(len(results), "example" if is_borrowed else "generated sample")
            hint = Note(f"It rests on {pairs}; double-click a pair for its table.")
            title, key = (BORROWED_GLANCE, BORROWED_KEY) if is_borrowed else (wording.GLANCE, wording.GLANCE_KEY)
            self.show_words([title], [Note(key), hint], scope)
        else:
            self.show_words(
                [wording.COMPARISON], [Note("Double-click a row for its pictures and its waterfall.")], scope
            )
        self.out_of_date.setVisible(not all(map(self._document.is_table_current, results)))

    def _remove_rows(self) -> None:
        tables, removed = self._document.tables, self.comparison.selected
        rows = tuple(each for each in tables.rows if each not in removed)
        self._document.set_tables(replace(tables, rows=rows))
