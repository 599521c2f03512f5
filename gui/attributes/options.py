"""The settings of an attribute table that are folded away."""

from PySide6.QtWidgets import QFormLayout, QSpinBox, QWidget

from counterlens.core import AttributeSettings
from counterlens.core.attributes.settings import SCORES
from counterlens.core.models.classifier import Prediction
from counterlens.gui.widgets import (
    choice,
    configure,
    seed_box,
    settings_rows,
)


class Options(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.scored, self.score = choice("Score of", {}), choice("Score", SCORES)
        self.budget = configure(
            QSpinBox(), minimum=32, maximum=65_536, singleStep=256, value=AttributeSettings().budget
        )
        self.seed = seed_box()
        form = settings_rows(
            self,
            ("Score of", self.scored, "Automatic is the class to go towards, or else the model's first class"),
            ("Measured as", self.score, "Log-odds still show changes when the model is all but certain"),
            ("Most combinations", self.budget, "Values are exact if every combination fits, and otherwise estimates"),
            ("Seed", self.seed, "The same seed gives the same noise and the same estimates"),
        )
        form.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapAllRows)
        form.setVerticalSpacing(2)

    def show_classes(self, ranking: list[Prediction]) -> None:
        self.scored.clear()
        self.scored.addItem("Automatic")
        for prediction in ranking:
            self.scored.addItem(prediction.label, prediction.index)

    def show_settings(self, settings: AttributeSettings) -> None:
        self.scored.setCurrentIndex(max(0, self.scored.findData(settings.scored)))
        self.score.setCurrentIndex(self.score.findData(settings.score))
        self.budget.setValue(settings.budget)
        self.seed.setValue(settings.seed)

    def settings(self) -> AttributeSettings:
        scored, score = self.scored.currentData(), self.score.currentData()
        return AttributeSettings(scored=scored, score=score, budget=self.budget.value(), seed=self.seed.value())
