"""Attribute results: a preview, one picture's table, all pictures as rows, and the model at a glance."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QPushButton, QTabBar, QWidget

from counterlens.core import AttributeExplanation
from counterlens.core.attributes import wording
from counterlens.core.attributes.explanation import ChangedPicture
from counterlens.core.attributes.result import AttributeResult
from counterlens.core.presentation.exhibit import Exhibit
from counterlens.core.presentation.file_names import FileNames
from counterlens.core.project.document import Change
from counterlens.core.results.phrases import Note, count, score_caption
from counterlens.core.results.result import Still
from counterlens.gui.attributes.controller import AttributeController
from counterlens.gui.attributes.glance_view import GlanceView
from counterlens.gui.attributes.tables import ComparisonTable
from counterlens.gui.results.stage import Stage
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
    """The preview of a question that has no answer yet takes the place of the last result.

    Its owner lays out the `tabs`.
    """

    noun = film_noun = "attributes"

    def __init__(self, controller: AttributeController, stage: Stage) -> None:
        super().__init__(controller, stage, "Changes made")
        tabs = configure(QTabBar(self), drawBase=False, usesScrollButtons=False, accessibleName="View")
        tabs.setElideMode(Qt.TextElideMode.ElideRight)
        tabs.setShape(QTabBar.Shape.RoundedSouth)
        self.result: AttributeExplanation | None = None
        self._rough: AttributeExplanation | None = None
        self._preview: ChangedPicture | None = None
        self._answered: tuple[object, ...] = ()
        names = controller.workbench.file_names
        self.tabs, self.comparison, self.glance, self._several = tabs, ComparisonTable(names), GlanceView(), QWidget()
        self.add_button, self.remove_button = QPushButton("Add pictures…"), QPushButton("Remove")
        self.carry = configure(QCheckBox("Keep for the next picture"), toolTip=CARRY_TIP)
        self._several.setLayout(column(self.comparison, row(self.add_button, self.remove_button, self.carry, STRETCH)))
        for page in (self._several, self.glance):
            page.setParent(stage)
            page.setContentsMargins(8, 0, 0, 0)
            page.hide()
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
        for opened in (self.comparison.opened, self.glance.opened):
            opened.connect(stage.reveal)
        controller.glanced.connect(lambda: tabs.setCurrentIndex(GLANCE))
        controller.rows_added.connect(lambda: tabs.setCurrentIndex(ALL))
        controller.previewed.connect(self._show_preview)
        controller.forgotten.connect(self._drop_preview)
        controller.estimated.connect(self._show_rough)
        controller.lane.busy_changed.connect(lambda _: self._rough and self.show_result(self.result))
        self._document.listen(Change.TABLES, self._show_tables)
        self._document.listen(Change.PICTURE, lambda: self.show_result(None))
        self._document.listen(Change.SCENE, lambda: self._show_view() if self._in_view else None)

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

    @property
    def _question(self) -> tuple[object, ...]:
        """What decides the changed picture."""
        question = self._document.question
        asked, where = question.attribute_settings, question.edits_in_selection and self._document.selection
        return asked.attributes, asked.changes, asked.donor, asked.keep_rest, where

    def show_result(self, result: AttributeExplanation | None) -> None:
        self.result, self._rough, self._preview = result, None, None
        self._answered = self._question if result else ()
        self._show_tabs(ONE if result else None)

    def _show_rough(self, rough: AttributeExplanation) -> None:
        self._rough, self._preview = rough, None
        self._show_tabs(ONE)

    def _show_preview(self, outcome: ChangedPicture) -> None:
        is_answered = self.result and self._question == self._answered
        if is_answered or not self._document.question.attribute_settings.changes:
            self._drop_preview()
        else:
            self._preview = outcome
            self._show_tabs(None if self.tabs.currentIndex() and self._answered == self._question else ONE)

    def _drop_preview(self) -> None:
        if self._preview:
            self._preview = None
            self._show_tabs()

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

    def _show_tabs(self, wanted: int | None = None) -> None:
        tables, tabs = self._document.tables, self.tabs
        filled = [bool(self._rough or self._preview or self.result), bool(tables.rows), bool(tables.glance)]
        wanted = tabs.currentIndex() if wanted is None else wanted
        with QSignalBlocker(tabs):
            for index, shown in enumerate(filled):
                tabs.setTabVisible(index, shown)
            tabs.setCurrentIndex(wanted if filled[wanted] else filled.index(True) if any(filled) else ONE)
        tabs.setTabText(ALL, f"All Pictures ({len(tables.rows)})")
        tabs.setVisible(sum(filled) > 1)
        self.filled.emit(any(filled))
        self._show_view()

    def _show_view(self) -> None:
        view, results = self.tabs.currentIndex(), self._in_view
        stale, scope = not all(map(self._document.is_table_current, results)), Note(AttributeResult.scope)
        self.export_button.setVisible(bool(results) and not (view == ONE and self._preview))
        self.show_table(None)
        if view == GLANCE:
            is_borrowed = any(each.borrowing for each in results)
            pairs = count(len(results), "example" if is_borrowed else "generated sample")
            title, key = (BORROWED_GLANCE, BORROWED_KEY) if is_borrowed else (wording.GLANCE, wording.GLANCE_KEY)
            self.glance.key.setText(f"{key} It rests on {pairs}; double-click a pair for its table.")
            self.show_words([title], [scope], stale=stale)
            self.show_exhibit(None, self.glance)
        elif view == ALL:
            self.show_words([wording.COMPARISON, " Double-click a row for its pictures."], [scope], stale=stale)
            self.show_exhibit(None, self._several)
        elif self._preview:
            self._present_preview(self._preview)
        elif result := self._rough or self.result:
            self._present(AttributeResult(result), stale=stale)
        else:
            self.show_exhibit(None)
        self.changed.emit()

    def _present(self, shown: AttributeResult, *, stale: bool) -> None:
        """The table may be about another picture than the open one."""
        result, view, (first, *donor, last) = shown.explanation, self._document.subject.view, shown.stills
        firmness = wording.firmness(result) if result.settled else None
        is_untold = bool(firmness and firmness.word == "Weak" and not any(each.warning for each in shown.notes))
        reason = [Note(firmness.reason, is_untold)] if firmness else []
        self.show_words(
            shown.sentence, [*reason, *shown.notes, Note(shown.scope)], firmness, stale=stale, model=shown.model
        )
        self.show_table(shown.table)
        is_own = result is self._rough or result in self._document.picture_rows
        if not is_own:
            first = first._replace(captions=(result.title, *first.captions[1:]))
        crop = view.crop if view and is_own else None
        self.show_exhibit(Exhibit(first, last, crop, shown.film, donor=next(iter(donor), None), is_stale=stale))

    def _present_preview(self, outcome: ChangedPicture) -> None:
        if view := self._document.subject.view:
            self.show_words(wording.preview_sentence(outcome), wording.preview_warnings(outcome))
            before = Still(view.pixels, ("Original", score_caption(self._document.ranking(1)[0])))
            title = "Out of range" if outcome.out_of_range else "Preview"
            after = Still(outcome.picture, (title, score_caption(outcome.prediction)))
            self.show_exhibit(Exhibit(before, after, view.crop))

    def _remove_rows(self) -> None:
        tables, removed = self._document.tables, self.comparison.selected
        rows = tuple(each for each in tables.rows if each not in removed)
        self._document.set_tables(replace(tables, rows=rows))
