"""The papers' settings."""

from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import (
    QCheckBox,
    QColorDialog,
    QDoubleSpinBox,
    QPushButton,
    QSpinBox,
    QWidget,
)

from counterlens.core import SearchSettings
from counterlens.core.search.settings import AUTO
from counterlens.core.segments.replacements import REPLACEMENTS
from counterlens.gui.widgets import (
    choice,
    configure,
    seed_box,
    settings_rows,
    widen_list,
)


class SettingsForm(QWidget):
    def __init__(self) -> None:
        super().__init__()
        defaults = SearchSettings()
        self.search = choice("Search", {"": "Fast", "thorough": "Thorough", "paper": "The paper's"})
        fills = {name: replacement.title for name, replacement in REPLACEMENTS.items()}
        self.replacement = choice("Fill", {AUTO: "Automatic", **fills})
        widen_list(self.replacement)
        self.colour_button = QPushButton("Choose…")
        self.max_calls = QSpinBox(minimum=1, maximum=1_000_000, singleStep=500, value=defaults.max_calls)
        self.time_limit = configure(
            QDoubleSpinBox(), maximum=86_400, decimals=1, singleStep=5, suffix=" s", specialValueText="None"
        )
        self.check_subsets = QCheckBox("Check all subsets")
        self.seed = seed_box()
        self._form = settings_rows(
            self,
            ("Search", self.search, "Thorough goes on to smaller and other answers. The paper's is slower"),
            ("Fill", self.replacement, "What replaces a segment. Automatic tries blur, inpainting, then the mean"),
            ("Colour", self.colour_button, "The colour that replaces a segment"),
            ("Model calls", self.max_calls, "The most pictures that the search may try with each fill"),
            ("Time limit", self.time_limit, "Stop after this long, and keep the closest picture"),
            ("Seed", self.seed, "The same seed gives the same answer"),
            ("", self.check_subsets, "Try every part of the answer, and keep the smallest that is enough"),
        )
        self._set_colour(QColor(*defaults.colour))
        self._show_colour_row()
        self.replacement.currentIndexChanged.connect(self._show_colour_row)
        self.colour_button.clicked.connect(self._ask_colour)

    def show_settings(self, settings: SearchSettings) -> None:
        self.replacement.setCurrentIndex(self.replacement.findData(settings.replacement))
        self.search.setCurrentIndex(max(self.search.findData(settings.search), 0))
        self._set_colour(QColor(*settings.colour))
        self.max_calls.setValue(settings.max_calls)
        self.time_limit.setValue(settings.time_limit or 0)
        self.check_subsets.setChecked(settings.check_subsets)

    def search_settings(self, target: str | int | None) -> SearchSettings:
        return SearchSettings(
            target=target,
            search=self.search.currentData() or None,
            replacement=self.replacement.currentData(),
            colour=(self._colour.red(), self._colour.green(), self._colour.blue()),
            max_calls=self.max_calls.value(),
            time_limit=self.time_limit.value() or None,
            check_subsets=self.check_subsets.isChecked(),
            seed=self.seed.value(),
        )

    def _show_colour_row(self) -> None:
        self._form.setRowVisible(self.colour_button, self.replacement.currentData() == "colour")

    def _ask_colour(self) -> None:
        if (colour := QColorDialog.getColor(self._colour, self, "Fill colour")).isValid():
            self._set_colour(colour)

    def _set_colour(self, colour: QColor) -> None:
        self._colour = colour
        swatch = QPixmap(16, 16)
        swatch.fill(colour)
        self.colour_button.setIcon(QIcon(swatch))
