"""Several pictures' attribute results as one table, as in the paper."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QApplication, QTreeWidget

from counterlens.core import AttributeExplanation
from counterlens.core.attributes import tables
from counterlens.core.presentation.file_names import FileNames
from counterlens.core.tables.writing import as_text
from counterlens.gui.widgets.images import to_image
from counterlens.gui.widgets.item_views import untinted_icon
from counterlens.gui.widgets.text_table import TextTable

THUMBNAIL, WIDEST_COLUMN = 56, 260


class ComparisonTable(TextTable):
    opened = Signal(object)

    def __init__(self, names: FileNames) -> None:
        super().__init__("Pictures and their contributions")
        self._names = names
        self._results: Sequence[AttributeExplanation] = ()
        self.setIconSize(QSize(2 * THUMBNAIL + 2, THUMBNAIL))
        self.header().setMaximumSectionSize(WIDEST_COLUMN)
        self.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.itemActivated.connect(lambda item, _: self.opened.emit(self._results[self.indexOfTopLevelItem(item)]))

    @property
    def selected(self) -> list[AttributeExplanation]:
        return [self._results[self.indexOfTopLevelItem(item)] for item in self.selectedItems()]

    def copy(self) -> None:
        named = [each.called(self._names.of_digest) for each in self._results]
        QApplication.clipboard().setText(as_text(tables.comparison_rows(named)))

    def show_results(self, results: Sequence[AttributeExplanation]) -> None:
        self._results = results
        for item, result in zip(self.show_rows(tables.comparison_rows(results)), results, strict=True):
            item.setIcon(0, pair_icon(result, THUMBNAIL))
            item.setSizeHint(0, item.sizeHint(0) + QSize(8, 0))


def pair_icon(result: AttributeExplanation, side: int) -> QIcon:
    """The original beside the counterfactual, sharp on a screen of twice the density too."""
    pair = QPixmap(4 * side + 4, 2 * side)
    pair.fill(Qt.GlobalColor.transparent)
    smoothly = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
    with QPainter(pair) as painter:
        for left, pixels in ((0, result.pictures[0]), (2 * side + 4, result.outcome.picture)):
            painter.drawImage(left, 0, to_image(pixels).scaled(2 * side, 2 * side, *smoothly))
    return untinted_icon(pair)
