"""The question in plain words, the Explain button, and the settings folded away."""

from dataclasses import replace

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QRadioButton, QSizePolicy, QWidget

from counterlens.core.project.document import Change
from counterlens.core.project.subject import OpenRequest
from counterlens.core.results.short_names import shortened
from counterlens.gui.segments.controller import SegmentController
from counterlens.gui.session.search_form import SearchForm
from counterlens.gui.tasks.progress_strip import ProgressStrip
from counterlens.gui.widgets.banner import Banner
from counterlens.gui.widgets.controls import (
    STRETCH,
    as_caption,
    class_choice,
    column,
    configure,
    fold_button,
    label,
    menu_button,
    primary_button,
    row,
)
from counterlens.gui.widgets.theme import Role

LONGEST_CLASS_NAME = 140
EXPLAIN_SIZE = QSize(84, 46)


class SegmentQuestionPanel(QWidget):
    """Its owner lays out `advanced` and `progress`."""

    def __init__(self, controller: SegmentController) -> None:
        super().__init__()
        workbench = self._workbench = controller.workbench
        self._document, self.explain = workbench.document, controller.explain
        self._is_showing, self._true_class = False, ""
        self.why = configure(QRadioButton(), checked=True, toolTip="Find the segments without which the class changes")
        self.why_not = configure(QRadioButton("Why not"), toolTip="Find the segments without which it is this class")
        self.target = self._make_target()
        self.only_selection = QCheckBox("Search only the selected segments")
        self.explain_button = primary_button("Explain", "Search for the answer (Ctrl+E)", self.explain)
        self._hint = label(role=Role.PlaceholderText)
        self.error = Banner()
        self.progress = ProgressStrip(controller.lane, stacked=True)
        self.form = SearchForm(self._edit)
        self.advanced, folded = QWidget(), QWidget()
        folded.setLayout(column(self.only_selection, self.form))
        self.fold = fold_button("Advanced", folded)
        self.more_button = configure(menu_button("More Ways to Ask"), autoRaise=True)
        self.advanced.setLayout(column(row(self.fold, STRETCH, self.more_button), folded))
        self._limited = label("Only the selected segments are searched.", role=Role.PlaceholderText)
        why_not = row(self.why_not, self.target, spacing=2)
        why_not.setStretch(1, 1)
        self.why.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.explain_button.setFixedSize(EXPLAIN_SIZE)
        asking = row(column(self.why, why_not, spacing=2), self.explain_button, spacing=8)
        self._offers = column()
        self.setLayout(column(asking, self._offers, self._limited, self._hint, self.error))
        controller.lane.failed.connect(self.error.report)
        controller.started.connect(self.error.hide)
        self._document.listen(Change.SCENE, self.error.hide)
        for asked in (self.why_not.toggled, self.target.editTextChanged, self.target.currentIndexChanged):
            asked.connect(lambda _: None if self._is_showing else self._edit(target=self._target_shown))
        self.only_selection.toggled.connect(
            lambda on: self._document.ask(replace(self._document.question, only_selected=on))
        )
        workbench.opening_ended.connect(self._show_question)
        self._document.listen(Change.SCORES | Change.MODEL, self._show_classes)
        self._document.listen(Change.QUESTION, self._show_question)

    def add_offer(self, offer: QWidget) -> None:
        """Another way to ask, right under the question."""
        self._offers.addWidget(offer)

    def ask_about(self, rank: int) -> None:
        """Ask why the top class, or why not the class of any other rank."""
        (self.why_not if rank else self.why).setChecked(True)
        if rank:
            self.target.setCurrentIndex(rank - 1)

    def _make_target(self) -> QComboBox:
        target = class_choice("Target class")
        editor = target.lineEdit()
        assert editor
        for touched in (target.activated, editor.textEdited):
            touched.connect(lambda _: self.why_not.setChecked(True))
        target.currentIndexChanged.connect(lambda _: None if editor.hasFocus() else editor.home(False))
        editor.returnPressed.connect(self.explain)
        return target

    @property
    def _target_shown(self) -> str | int | None:
        """A class picked from the list goes by its index, since two classes may share a name."""
        box, text = self.target, self.target.currentText()
        if self.why_not.isChecked():
            return box.currentData() if text and text == box.itemText(box.currentIndex()) else text
        return None

    def _edit(self, seed: int | None = None, **changes: object) -> None:
        document, old = self._document, self._document.subject.segmentation
        before = document.question.search.search
        if changes:
            document.ask(document.question.searching(**changes))
        search, new = document.question.search.search, old if seed is None else replace(old, seed=seed)
        if search != before and "paper" in (search, before):
            new = new.for_search(search)
        if new != old or seed is not None:
            self._workbench.open(OpenRequest(segmentation=new))

    def _show_question(self) -> None:
        question, classifier, box = self._document.question, self._document.subject.classifier, self.target
        target, self._is_showing = question.search.target, True
        settings = self._document.search_settings  # Its seed is the old one until the segments are made anew.
        self.form.show_settings(
            replace(settings, seed=self.form.seed.value()) if self._workbench.is_opening else settings
        )
        self.only_selection.setChecked(question.only_selected)
        self._limited.setVisible(question.only_selected)
        if question.true_class != self._true_class and box.findText(question.true_class) >= 0:
            box.setCurrentIndex(box.findText(question.true_class))
        if target is None:
            self.why.setChecked(True)
        elif target != self._target_shown:
            self.why_not.setChecked(True)
            box.setCurrentIndex(box.findData(target))
            box.setEditText(classifier.labels.names[target] if classifier and isinstance(target, int) else str(target))
        self._is_showing, self._true_class = False, question.true_class

    def _show_classes(self) -> None:
        ranking, classifier = self._document.ranking(), self._document.subject.classifier
        name = shortened(ranking[0], classifier.record).label if ranking and classifier else "this class"
        name = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, LONGEST_CLASS_NAME)
        self.why.setText(f"Why {as_caption(name)}?")
        self._is_showing = True
        self.target.clear()
        for prediction in ranking[1:]:
            self.target.addItem(prediction.label, prediction.index)
        self._is_showing = False
        for control in (self.why, self.why_not, self.target, self.only_selection, self.explain_button):
            control.setEnabled(bool(ranking))
        is_waiting = self._document.subject.classifier is not None
        self._hint.setText(f"Choose {'how its pixels reach the model' if is_waiting else 'a model'} above first.")
        self._hint.setVisible(not ranking)
