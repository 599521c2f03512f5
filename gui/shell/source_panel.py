"""The left panel: the picture, the model, and the model's top classes."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QPushButton, QWidget

from counterlens.core.models.catalog import BUILT_IN
from counterlens.core.project.document import Change
from counterlens.core.search import wording
from counterlens.gui.session.model_list import ModelList
from counterlens.gui.session.workbench import Workbench
from counterlens.gui.shell.picture_parts import PictureParts
from counterlens.gui.widgets.class_bars import ClassBars, ranking_bars
from counterlens.gui.widgets.controls import STRETCH, OneLine, column, configure, heading, label, row
from counterlens.gui.widgets.theme import Role

TOP_CLASSES = 5


class SourcePanel(QWidget):
    class_clicked = Signal(int)

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(minimumWidth=200, minimumHeight=320)
        document = self._document = workbench.document
        self.open_picture = configure(QPushButton("Open…"), accessibleName="Open a picture")
        self.open_model = configure(
            QPushButton("Open…"), accessibleName="Open a model file", toolTip="Open your own ONNX model"
        )
        self.set_up = configure(QPushButton("Set up…"), toolTip="Preparation, class names and thresholds")
        for each in (self.open_picture, self.open_model, self.set_up):
            each.setFixedWidth(self.fontMetrics().horizontalAdvance(self.set_up.text()) + 16)
        self._picture_name, self._picture_size = OneLine(), OneLine(Role.PlaceholderText)
        self.models = ModelList(workbench)
        self._model_note = label(role=Role.PlaceholderText)
        self._verdict = heading("The model says")
        self.truth = configure(label(bold=True), visible=False)
        self.bars = ClassBars("Top classes")
        self.bars.setToolTip("Click a class to ask why, or why not")
        self.bars.setCursor(Qt.CursorShape.PointingHandCursor)
        self.bars.clicked.connect(self.class_clicked)
        picture = column(row(heading("Picture"), STRETCH, self.open_picture), self._picture_name, spacing=2)
        self.parts = PictureParts(document)
        for line in (self._picture_size, self.parts):
            picture.addWidget(line)
        model = column(
            row(heading("Model"), STRETCH, self.set_up, self.open_model, spacing=4),
            self.models,
            self._model_note,
            spacing=4,
        )
        self.setLayout(
            column(picture, model, column(self._verdict, self.bars, self.truth), STRETCH, margin=10, spacing=10)
        )
        document.listen(Change.PICTURE, self._show_picture)
        document.listen(Change.MODEL, self._show_model)
        document.listen(Change.QUESTION, self._show_truth)
        document.listen(Change.SCORES | Change.WHAT_IF, self._show_scores)

    def _show_model(self) -> None:
        model, classifier = self._document.subject.model, self._document.subject.classifier
        self.models.refresh()
        self.set_up.setEnabled(classifier is not None)
        self._model_note.clear()
        if model and classifier:
            width, height = classifier.profile.size
            classes = f"{len(classifier.record.labels.names):,} classes"
            about = BUILT_IN[model.source].description if model.source in BUILT_IN else classes
            about += "" if classifier.profile.confirmed else ", set-up unconfirmed"
            self._model_note.setText(f"{about}\nSees {width}×{height} pixels")

    def _show_truth(self) -> None:
        name = self._document.question.true_class
        self.truth.setText(f"True class: {name}")
        self.truth.setVisible(bool(name))

    def _show_picture(self) -> None:
        picture = self._document.subject.picture
        self._picture_name.setText(picture.name if picture else "None yet")
        self._picture_size.setText(f"{picture.size.width:,}×{picture.size.height:,} pixels" if picture else "")

    def _show_scores(self) -> None:
        what_if, ranking = self._document.what_if, self._document.ranking(TOP_CLASSES)
        first = ranking[0].index if ranking else None
        ranking = what_if.ranking if what_if else ranking
        self._verdict.setText(wording.what_if_heading(what_if) if what_if else "The model says")
        self._verdict.setVisible(bool(ranking))
        self.bars.setEnabled(what_if is None)
        self.bars.show_bars(ranking_bars(ranking, first))
