"""The top of the column: the model, what it gets of the picture, and its top classes."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSizePolicy, QToolButton, QWidget

from counterlens.core.models.catalog import BUILT_IN
from counterlens.core.project.document import Change
from counterlens.core.search import wording
from counterlens.gui.results.column import MARGIN
from counterlens.gui.session.model_list import ModelList
from counterlens.gui.session.workbench import Workbench
from counterlens.gui.shell.picture_parts import PictureParts
from counterlens.gui.widgets.class_bars import ClassBars, ranking_bars
from counterlens.gui.widgets.controls import OneLine, as_tooltip, column, configure, label, row
from counterlens.gui.widgets.theme import Role

TOP_CLASSES = 3


class SourcePanel(QWidget):
    class_clicked = Signal(int)

    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        document = self._document = workbench.document
        self.open_model = configure(
            QToolButton(), text="Open…", accessibleName="Open a model file", toolTip="Open your own ONNX model"
        )
        self.set_up = configure(QToolButton(), text="Set up…", toolTip="Preparation, class names and thresholds")
        self.models, self.parts = ModelList(workbench), PictureParts(document)
        self.models.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self._model_note = OneLine(Role.PlaceholderText)
        self.truth = configure(label(bold=True), visible=False)
        self.bars = ClassBars("Top classes")
        self.bars.setToolTip("Click a class to ask why, or why not")
        self.bars.setCursor(Qt.CursorShape.PointingHandCursor)
        self.bars.clicked.connect(self.class_clicked)
        model = row(self.models, self.set_up, self.open_model, spacing=4)
        self.setLayout(column(model, self.parts, self._model_note, self.bars, self.truth, margin=MARGIN, spacing=4))
        document.listen(Change.MODEL, self._show_model)
        document.listen(Change.QUESTION, self._show_truth)
        document.listen(Change.MODEL | Change.SCORES | Change.WHAT_IF, self._show_scores)

    def _show_model(self) -> None:
        model, classifier = self._document.subject.model, self._document.subject.classifier
        self.models.refresh()
        self.set_up.setEnabled(classifier is not None)
        self.models.setToolTip("")
        if model and classifier:
            width, height = classifier.profile.size
            classes = f"{len(classifier.record.labels.names):,} classes"
            about = BUILT_IN[model.source].description if model.source in BUILT_IN else classes
            self.models.setToolTip(as_tooltip(f"{about}. Sees {width}×{height} pixels"))

    def _show_truth(self) -> None:
        name = self._document.question.true_class
        self.truth.setText(f"True class: {name}")
        self.truth.setVisible(bool(name))

    def _show_scores(self) -> None:
        what_if, ranking = self._document.what_if, self._document.ranking(TOP_CLASSES)
        first = ranking[0].index if ranking else None
        ranking = what_if.ranking if what_if else ranking
        classifier = self._document.subject.classifier
        is_doubted = classifier and not classifier.profile.confirmed and not what_if
        said = "Set-up unconfirmed. The model says" if is_doubted else "The model says" * bool(ranking)
        self._model_note.setText(wording.what_if_heading(what_if) if what_if else said)
        self.bars.setEnabled(what_if is None)
        self.bars.show_bars(ranking_bars(ranking, first))
