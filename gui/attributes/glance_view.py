"""The model at a glance: a class × attribute summary, and the pairs of pictures behind it."""

from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from counterlens.core.attributes import tables, wording
from counterlens.core.attributes.glance import Glance
from counterlens.core.presentation.colours import BLUE, ORANGE
from counterlens.core.results.phrases import count
from counterlens.gui.attributes.tables import pair_icon
from counterlens.gui.widgets.controls import as_tooltip, column, configure, label
from counterlens.gui.widgets.text_table import TextTable
from counterlens.gui.widgets.theme import Role

SIDE = 72
STRONGEST_TINT = 0.55


class GlanceView(QWidget):
    opened = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._glance: Glance | None = None
        self.table = TextTable("Effect of each attribute on each class")
        self.table.header().setStretchLastSection(False)
        self.pairs = configure(QListWidget(), accessibleName="Samples and their counterfactuals")
        self.pairs.setViewMode(QListWidget.ViewMode.IconMode)
        self.pairs.setMovement(QListWidget.Movement.Static)
        self.pairs.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.pairs.setIconSize(QSize(2 * SIDE + 2, SIDE))
        self.pairs.setGridSize(QSize(2 * SIDE + 30, SIDE + self.fontMetrics().height() + 10))
        self.pairs.itemActivated.connect(self._open)
        self.key = label(role=Role.PlaceholderText)
        layout = column(self.key, self.table, self.pairs)
        layout.setStretch(1, 2)
        layout.setStretch(2, 3)
        self.setLayout(layout)

    def show_glance(self, glance: Glance) -> None:
        self._glance, effects, sheet = glance, glance.effects(), tables.glance_rows(glance)
        is_borrowed = any(each.borrowing for each in glance.explanations)
        largest = max((abs(effect.value) for effect in effects.values()), default=0) or 1
        for item, row in zip(self.table.show_rows(sheet), glance.labels, strict=True):
            for at, name in enumerate(sheet[0][1:], start=1):
                if effect := effects.get((row, name)):
                    tint = QColor(BLUE if effect.value < 0 else ORANGE)
                    tint.setAlphaF(STRONGEST_TINT * abs(effect.value) / largest)
                    item.setBackground(at, tint)
                    change = f"Borrowing {name}" if is_borrowed else f"Turning {name} {effect.direction}"
                    tip = f"{change}: the mean of {count(effect.samples, 'sample')} of {row}"
                    item.setToolTip(at, as_tooltip(tip))
        self.pairs.clear()
        for result in glance.explanations:
            pair = QListWidgetItem(pair_icon(result, SIDE), wording.passage(result), self.pairs)
            pair.setToolTip(as_tooltip("".join(wording.sentence(result))))

    def _open(self, item: QListWidgetItem) -> None:
        assert self._glance
        self.opened.emit(self._glance.explanations[self.pairs.row(item)])
