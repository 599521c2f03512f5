"""The papers' settings."""

from collections.abc import Callable

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QCheckBox, QColorDialog, QDoubleSpinBox, QPushButton, QSpinBox, QWidget

from counterlens.core import SearchSettings
from counterlens.core.search.settings import AUTO, SEARCHES
from counterlens.core.segments.fills import FILLS
from counterlens.gui.widgets.controls import choice, configure, seed_box, settings_rows, show_number, widen_list
from counterlens.gui.widgets.images import swatch


class SearchForm(QWidget):
    """It holds no settings: `on_edit` gets each change as a field of `SearchSettings`, by name."""

    def __init__(self, on_edit: Callable[..., object]) -> None:
        super().__init__()
        self._on_edit, self._colour, self._is_showing = on_edit, QColor(), False
        self.search = choice("Search", {name if name != "fast" else "": title for name, title in SEARCHES.items()})
        fills = {name: fill.title for name, fill in FILLS.items()}
        self.fill = choice("Fill", {AUTO: "Automatic", **fills})
        widen_list(self.fill)
        self.colour_button = QPushButton("Choose…")
        self.max_calls = QSpinBox(minimum=1, maximum=1_000_000, singleStep=500)
        self.time_limit = configure(
            QDoubleSpinBox(), maximum=86_400, decimals=1, singleStep=5, suffix=" s", specialValueText="None"
        )
        self.check_subsets = QCheckBox("Check all subsets")
        self.seed = seed_box()
        self._form = settings_rows(
            self,
            ("Search", self.search, "Thorough goes on to smaller and other answers. The paper's may give a weak one"),
            ("Fill", self.fill, "What replaces a segment. Automatic seeks a firm answer, except in the paper's search"),
            ("Colour", self.colour_button, "The colour that replaces a segment"),
            ("Sets to try", self.max_calls, "The most sets of segments that the search may try"),
            ("Time limit", self.time_limit, "Stop after this long, and keep the closest picture"),
            ("Seed", self.seed, "The same seed gives the same answer"),
            ("", self.check_subsets, "Try every part of the answer, and keep the smallest that is enough"),
        )
        self.search.currentIndexChanged.connect(lambda _: self._edit(search=self.search.currentData() or None))
        self.fill.currentIndexChanged.connect(lambda _: self._edit(fill=self.fill.currentData()))
        self.max_calls.valueChanged.connect(lambda calls: self._edit(max_calls=calls))
        self.time_limit.valueChanged.connect(lambda seconds: self._edit(time_limit=seconds or None))
        self.check_subsets.toggled.connect(lambda on: self._edit(check_subsets=on))
        self.seed.valueChanged.connect(lambda seed: self._edit(seed=seed))
        self.colour_button.clicked.connect(self._ask_colour)

    def show_settings(self, settings: SearchSettings) -> None:
        self._is_showing, self._colour = True, QColor(*settings.colour)
        self.fill.setCurrentIndex(self.fill.findData(settings.fill))
        self.search.setCurrentIndex(max(self.search.findData(settings.search), 0))
        self.colour_button.setIcon(swatch(settings.colour))
        self._form.setRowVisible(self.colour_button, settings.fill in FILLS and FILLS[settings.fill].uses_colour)
        show_number(self.max_calls, settings.max_calls)
        show_number(self.time_limit, settings.time_limit or 0)
        show_number(self.seed, settings.seed)
        self.check_subsets.setChecked(settings.check_subsets)
        self._is_showing = False

    def _edit(self, **change: object) -> None:
        if not self._is_showing:
            self._on_edit(**change)

    def _ask_colour(self) -> None:
        if (colour := QColorDialog.getColor(self._colour, self, "Fill colour")).isValid():
            self._edit(colour=(colour.red(), colour.green(), colour.blue()))
