"""The right panel: the question in plain words, the Explain button, and the settings folded away."""

from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFrame,
    QRadioButton,
    QScrollArea,
    QWidget,
)

from counterlens.core import SearchSettings
from counterlens.core.documents.document import Change
from counterlens.core.documents.short_names import shortened
from counterlens.core.documents.subject import Request
from counterlens.gui.inquiry import Inquiry
from counterlens.gui.messages import Banner, ProgressStrip
from counterlens.gui.settings_form import SettingsForm
from counterlens.gui.theme import Role
from counterlens.gui.widgets import (
    STRETCH,
    as_caption,
    class_choice,
    column,
    configure,
    fold_button,
    heading,
    label,
    menu_button,
    primary_button,
    row,
)
from counterlens.gui.workbench import Workbench

LONGEST_CLASS_NAME = 170


class MethodPanel(QScrollArea):
    WIDTH = 280
    explain_requested = Signal()

    def __init__(self, workbench: Workbench, inquiry: Inquiry) -> None:
        super().__init__()
        configure(self, widgetResizable=True, frameShape=QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._workbench = workbench
        self._document = workbench.document
        self.why = configure(
            QRadioButton(), checked=True, toolTip="Find the segments without which the class changes (SEDC)"
        )
        self.why_not = configure(
            QRadioButton("Why not"), toolTip="Find the segments without which it is this class (SEDC-T)"
        )
        self.target = self._make_target()
        self.only_selection = QCheckBox("Search only the selected segments")
        self.explain_button = primary_button("Explain", "Search for the answer (Ctrl+E)", self.explain_requested.emit)
        self._hint = label(role=Role.PlaceholderText)
        self.error = Banner()
        self.progress = ProgressStrip(inquiry.lane, stacked=True)
        self.form = SettingsForm()
        self.fold = fold_button(self.form)
        self.more_button = configure(menu_button("More Ways to Ask"), autoRaise=True)
        why_not = row(self.why_not, self.target, label("?"), spacing=2)
        why_not.setStretch(1, 1)
        question = column(heading("Question"), self.why, why_not, self.only_selection)
        action = column(self.explain_button, self._hint, self.error, self.progress)
        body = QWidget()
        body.setLayout(
            column(
                question, action, row(self.fold, STRETCH, self.more_button), self.form, STRETCH, margin=10, spacing=8
            )
        )
        self.setWidget(body)
        inquiry.lane.failed.connect(self.error.report)
        inquiry.started.connect(self.error.hide)
        self._document.listen(Change.SCENE, self.error.hide)
        self._document.listen(Change.PICTURE, lambda: self.only_selection.setChecked(False))
        self._document.listen(Change.SEGMENTS, self._show_seed)
        workbench.opening_ended.connect(self._show_seed)
        self.form.seed.valueChanged.connect(self._reseed)
        self._document.listen(Change.SCORES | Change.MODEL, self._show_classes)

    def settings(self) -> SearchSettings:
        text, target = self.target.currentText(), None
        if self.why_not.isChecked():
            # A class picked from the list goes by its index, since two classes may share a name.
            target = self.target.currentData() if text == self.target.itemText(self.target.currentIndex()) else text
        only = tuple(sorted(self._document.selection)) if self.only_selection.isChecked() else None
        return replace(self.form.search_settings(target), only=only)

    def show_settings(self, settings: SearchSettings) -> None:
        self.form.show_settings(settings)
        (self.why if settings.target is None else self.why_not).setChecked(True)
        if isinstance(settings.target, int):
            self.target.setCurrentIndex(self.target.findData(settings.target))
        elif settings.target:
            self.target.setEditText(settings.target)
        self._document.select(settings.only or ())
        self.only_selection.setChecked(settings.only is not None)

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
        editor.returnPressed.connect(self.explain_requested)
        return target

    def _reseed(self, seed: int) -> None:
        if seed != (segmentation := self._document.subject.segmentation).seed:
            self._workbench.open(Request(segmentation=replace(segmentation, seed=seed)))

    def _show_seed(self) -> None:
        self.form.seed.setValue(self._document.subject.segmentation.seed)

    def _show_classes(self) -> None:
        ranking, classifier = self._document.ranking(), self._document.subject.classifier
        name = shortened(ranking[0], classifier.record).label if ranking and classifier else "this class"
        name = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, LONGEST_CLASS_NAME)
        self.why.setText(f"Why {as_caption(name)}?")
        asked = self.target.currentText()
        self.target.clear()
        for prediction in ranking[1:]:
            self.target.addItem(prediction.label, prediction.index)
        # The user's question stands while the model knows that class, even if it has become the model's answer.
        if self.why_not.isChecked() and classifier and asked in classifier.labels.names:
            self.target.setCurrentIndex(self.target.findText(asked))
            self.target.setEditText(asked)
        for control in (self.why, self.why_not, self.target, self.only_selection, self.explain_button):
            control.setEnabled(bool(ranking))
        is_waiting = self._document.subject.classifier is not None
        self._hint.setText(f"Choose {'a range for the deep pixels' if is_waiting else 'a model'} on the left first.")
        self._hint.setVisible(not ranking)
