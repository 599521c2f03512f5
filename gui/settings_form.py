"""The papers' settings."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import (
    QCheckBox,
    QColorDialog,
    QDoubleSpinBox,
    QFormLayout,
    QPushButton,
    QSlider,
    QSpinBox,
    QWidget,
)

from counterlens.core import SearchSettings, Segmentation
from counterlens.core.search.settings import AUTO
from counterlens.core.segments.replacements import REPLACEMENTS
from counterlens.gui.widgets import choice, configure

SEGMENTATIONS = {"quickshift": "Quickshift", "slic": "SLIC", "felzenszwalb": "Felzenszwalb", "squares": "Squares"}
NOTCHES_PER_DOUBLING = 4


class SettingsForm(QWidget):
    segmentation_changed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        defaults = SearchSettings()
        self.method = choice("Segments", SEGMENTATIONS)
        self.detail = configure(
            QSlider(Qt.Orientation.Horizontal), minimum=-10, maximum=16, pageStep=NOTCHES_PER_DOUBLING
        )
        fills = {name: replacement.title for name, replacement in REPLACEMENTS.items()}
        self.replacement = choice("Fill", {AUTO: "Automatic", **fills})
        self.replacement.view().setMinimumWidth(self.replacement.view().sizeHintForColumn(0) + 30)
        self.colour_button = QPushButton("Choose…")
        self.max_calls = QSpinBox(minimum=1, maximum=1_000_000, singleStep=500, value=defaults.max_calls)
        self.time_limit = configure(
            QDoubleSpinBox(), maximum=86_400, decimals=1, singleStep=5, suffix=" s", specialValueText="None"
        )
        self.check_subsets = QCheckBox("Check all subsets")
        self.seed = configure(QSpinBox(), maximum=999_999_999, keyboardTracking=False)
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        for name, control, tip in (
            ("Segments", self.method, "How the picture is divided into segments"),
            ("Detail", self.detail, "Fewer, larger segments, or more, smaller ones"),
            ("Fill", self.replacement, "What replaces a segment. Automatic tries blur, inpainting, then the mean"),
            ("Colour", self.colour_button, "The colour that replaces a segment"),
            ("Model calls", self.max_calls, "The most pictures that the search may try with each fill"),
            ("Time limit", self.time_limit, "Stop after this long, and keep the closest picture"),
            ("Seed", self.seed, "The same seed gives the same answer"),
            ("", self.check_subsets, "Try every part of the answer, and keep the smallest that is enough"),
        ):
            control.setToolTip(tip)
            control.setAccessibleName(name)
            self._form.addRow(name, control)
        self._set_colour(QColor(*defaults.colour))
        self._show_colour_row()
        self.replacement.currentIndexChanged.connect(self._show_colour_row)
        self.colour_button.clicked.connect(self._ask_colour)
        for changed in (self.method.currentIndexChanged, self.detail.valueChanged, self.seed.valueChanged):
            changed.connect(lambda _: self.segmentation_changed.emit(self.segmentation()))

    def segmentation(self) -> Segmentation:
        detail = round(2 ** (self.detail.value() / NOTCHES_PER_DOUBLING), 2)
        return Segmentation(self.method.currentData(), detail, self.seed.value())

    def search_settings(self, target: str | int | None) -> SearchSettings:
        return SearchSettings(
            target=target,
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
