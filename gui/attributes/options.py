"""The settings of an attribute table that are folded away."""

from PySide6.QtWidgets import QSpinBox, QWidget

from counterlens.core import AttributeSettings
from counterlens.core.attributes.settings import SCORES
from counterlens.core.models.classifier import Prediction
from counterlens.core.project.document import Change, Document
from counterlens.gui.widgets.controls import choice, configure, seed_box, settings_rows, show_number


class Options(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.scored, self.score = choice("Score of", {}), choice("Score", SCORES)
        self.budget = configure(
            QSpinBox(),
            minimum=32,
            maximum=65_536,
            singleStep=256,
            value=AttributeSettings().budget,
        )
        self.seed = seed_box()
        settings_rows(
            self,
            ("Score of", self.scored, "Automatic is the class to go towards, or else the model's first class"),
            ("Measured as", self.score, "Log-odds still show changes when the model is all but certain"),
            ("Most combinations", self.budget, "Values are exact if every combination fits, and otherwise estimates"),
            ("Seed", self.seed, "The same seed gives the same noise and the same estimates"),
        )

        def edit(**change: object) -> None:
            document.ask(document.question.changing(**change))

        self.scored.activated.connect(lambda _: edit(scored=self.scored.currentData()))
        self.score.currentIndexChanged.connect(lambda _: edit(score=self.score.currentData()))
        self.budget.valueChanged.connect(lambda budget: edit(budget=budget))
        self.seed.valueChanged.connect(lambda seed: edit(seed=seed))
        document.listen(Change.SCORES, lambda: self._show_classes(document.ranking()))
        document.listen(Change.QUESTION, lambda: self._show_settings(document.question.attributes))

    def _show_classes(self, ranking: list[Prediction]) -> None:
        self.scored.clear()
        self.scored.addItem("Automatic")
        for prediction in ranking:
            self.scored.addItem(prediction.label, prediction.index)

    def _show_settings(self, settings: AttributeSettings) -> None:
        self.scored.setCurrentIndex(max(0, self.scored.findData(settings.scored)))
        self.score.setCurrentIndex(self.score.findData(settings.score))
        show_number(self.budget, settings.budget)
        show_number(self.seed, settings.seed)
