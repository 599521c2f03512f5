"""The left panel: the picture, the model, and the model's top classes."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QPushButton, QWidget

from counterlens.core import ModelChoice
from counterlens.core.documents import wording
from counterlens.core.documents.document import Change, Document
from counterlens.core.models.catalog import BUILT_IN
from counterlens.gui.class_bars import ClassBars, ranking_bars
from counterlens.gui.picture_parts import PictureParts
from counterlens.gui.theme import Role
from counterlens.gui.widgets import (
    STRETCH,
    OneLine,
    choice,
    column,
    configure,
    heading,
    label,
    row,
    widen_list,
)

TOP_CLASSES = 5


class SourcePanel(QWidget):
    model_chosen = Signal(object)
    class_clicked = Signal(int)

    def __init__(self, document: Document) -> None:
        super().__init__(minimumWidth=200, minimumHeight=320)
        self._document = document
        self._own_models: dict[str, ModelChoice] = {}
        self.open_picture = configure(QPushButton("Open…"), accessibleName="Open a picture")
        self.open_model = configure(
            QPushButton("Open…"), accessibleName="Open a model file", toolTip="Open your own ONNX model"
        )
        self.set_up = configure(QPushButton("Set up…"), toolTip="Preparation, class names and thresholds")
        for each in (self.open_picture, self.open_model, self.set_up):
            each.setFixedWidth(self.fontMetrics().horizontalAdvance(self.set_up.text()) + 16)
        self._picture_name, self._picture_size = OneLine(), OneLine(Role.PlaceholderText)
        self.models = choice("Model", {})
        self.models.setPlaceholderText("Choose a model…")
        self.models.activated.connect(self._choose_model)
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
        document.listen(Change.MODEL, self.show_model)
        document.listen(Change.SCORES | Change.WHAT_IF, self._show_scores)

    def show_model(self) -> None:
        """Also puts the list back after a model failed to load."""
        model, classifier = self._document.subject.model, self._document.subject.classifier
        if model and model.source not in BUILT_IN:
            self._own_models[model.source] = model
        self.models.clear()
        for name, built_in in BUILT_IN.items():
            download = f" ({built_in.download_megabytes} MB download)" if built_in.needs_download else ""
            self.models.addItem(name + download, name)
            self.models.setItemData(self.models.count() - 1, built_in.description, Qt.ItemDataRole.ToolTipRole)
        for source in self._own_models:
            self.models.addItem(Path(source).name, source)
        widen_list(self.models)
        self.models.setCurrentIndex(self.models.findData(model.source) if model else -1)
        self.set_up.setEnabled(classifier is not None)
        self._model_note.clear()
        if model and classifier:
            width, height = classifier.profile.size
            classes = f"{len(classifier.record.labels.names):,} classes"
            about = BUILT_IN[model.source].description if model.source in BUILT_IN else classes
            about += "" if classifier.profile.confirmed else ", set-up unconfirmed"
            self._model_note.setText(f"{about}\nSees {width}×{height} pixels")

    def show_truth(self, name: str) -> None:
        self.truth.setText(f"True class: {name}")
        self.truth.setVisible(bool(name))

    def _choose_model(self) -> None:
        source = self.models.currentData()
        self.model_chosen.emit(self._own_models.get(source) or ModelChoice(source))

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
