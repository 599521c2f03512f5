"""Attribute results as tables: one picture's with its waterfall, and several pictures' as in the paper."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon, QKeyEvent, QKeySequence, QPainter, QPixmap
from PySide6.QtWidgets import QApplication, QHeaderView, QTreeWidget, QTreeWidgetItem

from counterlens.core import AttributeExplanation
from counterlens.core.attributes import sheets, wording
from counterlens.gui.images import to_image
from counterlens.gui.item_views import DATA, RIGHT, BarDelegate, embolden, untinted_icon
from counterlens.gui.theme import Role, ThemeWatcher
from counterlens.gui.widgets import as_tooltip, configure

VALUE, WATERFALL, STATUS, EFFECTS = range(1, 5)
THUMBNAIL, PADDING = 40, 11


class SheetView(QTreeWidget):
    """Shows rows of text, and copies them all."""

    def __init__(self, name: str) -> None:
        super().__init__()
        configure(self, rootIsDecorated=False, uniformRowHeights=True, accessibleName=name)
        self.setMinimumSize(200, 60)
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.header().setMinimumSectionSize(30)
        self.sheet: Sequence[Sequence[str]] = []

    def show_sheet(self, sheet: Sequence[Sequence[str]]) -> list[QTreeWidgetItem]:
        self.clear()
        self.sheet = sheet
        self.setColumnCount(len(sheet[0]))
        self.setHeaderLabels([wording.on_two_lines(title) for title in sheet[0]])
        items = [QTreeWidgetItem(self, list(cells)) for cells in sheet[1:]]
        metrics, icon = self.fontMetrics(), self.iconSize().expandedTo(QSize(0, 0))
        for item, cells in zip(items, sheet[1:], strict=True):
            for column, text in enumerate(cells):
                item.setToolTip(column, as_tooltip(text) if text else "")
                width = metrics.horizontalAdvance(text) + PADDING + (icon.width() if column == 0 else 0)
                item.setSizeHint(column, QSize(width, max(metrics.height() + 7, icon.height() + 4)))
        return items

    def copy(self) -> None:
        QApplication.clipboard().setText(sheets.as_text(self.sheet))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)


class WaterfallTable(SheetView):
    """Each bar starts where the one above it ended, so that they lead from the original's score to the new one."""

    def __init__(self) -> None:
        super().__init__("Contribution of each change")
        self._result: AttributeExplanation | None = None
        self.setItemDelegateForColumn(WATERFALL, BarDelegate(self))
        ThemeWatcher(self, lambda: self.show_result(self._result) if self._result else None)

    def show_result(self, result: AttributeExplanation) -> None:
        self._result, sheet = result, sheets.contribution_sheet(result)
        *items, total = self.show_sheet([[*cells[:WATERFALL], "", *cells[WATERFALL:]] for cells in sheet])
        self.sheet = sheet
        self.headerItem().setText(WATERFALL, wording.course(result))
        self.header().setSectionResizeMode(WATERFALL, QHeaderView.ResizeMode.Interactive)
        self.setColumnWidth(WATERFALL, 130)
        effects = [*(row.side_effects for row in result.contributions), result.outcome.side_effects]
        for item, bar, moved in zip([*items, total], sheets.waterfall(result), effects, strict=True):
            item.setData(WATERFALL, DATA, bar)
            item.setTextAlignment(VALUE, RIGHT)
            item.setForeground(EFFECTS, self.palette().color(Role.BrightText if moved else Role.PlaceholderText))
        for item, row in zip(items, result.contributions, strict=True):
            item.setForeground(STATUS, self.palette().color(Role.PlaceholderText if row.reached else Role.BrightText))
        embolden(total, 0, VALUE)


class ComparisonTable(SheetView):
    opened = Signal(object)

    def __init__(self) -> None:
        super().__init__("Pictures and their contributions")
        self._results: Sequence[AttributeExplanation] = ()
        self.setIconSize(QSize(2 * THUMBNAIL + 2, THUMBNAIL))
        self.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.itemActivated.connect(lambda item, _: self.opened.emit(self._results[self.indexOfTopLevelItem(item)]))

    @property
    def selected(self) -> list[AttributeExplanation]:
        return [self._results[self.indexOfTopLevelItem(item)] for item in self.selectedItems()]

    def show_results(self, results: Sequence[AttributeExplanation]) -> None:
        self._results = results
        for item, result in zip(self.show_sheet(sheets.comparison_sheet(results)), results, strict=True):
            item.setIcon(0, pair_icon(result, THUMBNAIL))


def pair_icon(result: AttributeExplanation, side: int) -> QIcon:
    """The original beside the counterfactual, sharp on a screen of twice the density too."""
    pair = QPixmap(4 * side + 4, 2 * side)
    pair.fill(Qt.GlobalColor.transparent)
    smoothly = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
    with QPainter(pair) as painter:
        for left, pixels in ((0, result.pictures[0]), (2 * side + 4, result.outcome.picture)):
            painter.drawImage(left, 0, to_image(pixels).scaled(2 * side, 2 * side, *smoothly))
    return untinted_icon(pair)
