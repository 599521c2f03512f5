"""Each player's share of the change in the score, with a bar, in the width of the column."""

from PySide6.QtCore import QEvent, QRect, QSize, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QFrame, QHeaderView, QStyleOptionViewItem, QTreeWidgetItem

from counterlens.core.models.scales import PERCENT
from counterlens.core.presentation.colours import bar_colour
from counterlens.core.results.result import ShareRow, ShareTable
from counterlens.gui.widgets.controls import as_tooltip, configure
from counterlens.gui.widgets.item_views import DATA, RIGHT, BarDelegate, Index, embolden
from counterlens.gui.widgets.text_table import TextTable
from counterlens.gui.widgets.theme import Role

BAR_WIDTH, MOST_ROWS, INDENT = 56, 8, 14
MEANING = "Each row's fair share of the change in the score. Blue lowers it, and orange raises it"


def plain_title(table: ShareTable) -> str:
    return table.title + ", out of 100" * (table.header[table.values] == PERCENT.unit)


class FirstLine(BarDelegate):
    """Leaves the rest of a tall row to its remarks."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, at: Index) -> None:
        line = QStyleOptionViewItem(option)
        line.rect = QRect(option.rect.topLeft(), QSize(option.rect.width(), option.fontMetrics.height() + 6))
        super().paint(painter, line, at)


class ShareTableView(TextTable):
    """The cells after the bar are remarks. Those that call for caution stand below their row, and all if `detailed`."""

    hovered = Signal(object)

    def __init__(self) -> None:
        super().__init__("Share of each change")
        configure(self, mouseTracking=True, toolTip=MEANING, uniformRowHeights=False, frameShape=QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.header().setStretchLastSection(False)
        self._remarks: list[list[tuple[str, bool]]] = []
        self._items: dict[int | None, QTreeWidgetItem] = {}
        self.setItemDelegate(FirstLine(self))
        self.itemEntered.connect(self._point_at)
        self.currentItemChanged.connect(lambda item, _: self._point_at(item) if self.hasFocus() else None)
        self.viewportEntered.connect(lambda: self._point_at(None))

    def show_table(self, table: ShareTable, *, detailed: bool = False) -> None:
        bars, metrics, header = table.values + 1, self.fontMetrics(), self.header()
        items = self.show_rows([(*cells[:bars], "") for cells in table.text])
        self.rows = table.text
        self._items = {row.segment: item for row, item in zip(table.rows, items, strict=True)}
        self._remarks = [[each for each in _remarks(table, row) if detailed or each[1]] for row in table.rows]
        self.headerItem().setText(bars, table.bar_title)
        if table.header[table.values] == PERCENT.unit:
            self.headerItem().setText(table.values, "Effect")
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        header.setSectionResizeMode(bars, QHeaderView.ResizeMode.Fixed)
        self.setColumnWidth(bars, max(BAR_WIDTH, metrics.horizontalAdvance(table.bar_title) + 10))
        heights = [metrics.height() * (1 + len(each)) + 6 for each in self._remarks]
        for item, row, height in zip(items, table.rows, heights, strict=True):
            item.setData(bars, DATA, row.bar and (*row.bar, bar_colour(row)))
            told = "; ".join([row.cells[0], *(text for text, _ in _remarks(table, row))])
            item.setData(0, Qt.ItemDataRole.AccessibleTextRole, told)
            for column in range(bars + 1):
                item.setSizeHint(column, QSize(item.sizeHint(column).width() + 4 * row.is_total, height))
                item.setToolTip(column, as_tooltip(told))
            for column in range(1, bars):
                item.setTextAlignment(column, RIGHT)
            if row.is_total:
                embolden(item, *range(bars))
        self.setFixedHeight(header.sizeHint().height() + sum(heights if detailed else heights[:MOST_ROWS]))

    def drawRow(self, painter: QPainter, option: QStyleOptionViewItem, at: Index) -> None:
        super().drawRow(painter, option, at)
        metrics = self.fontMetrics()
        line = QRect(INDENT, option.rect.top() + 4, self.viewport().width() - INDENT, metrics.height())
        for text, is_doubt in self._remarks[at.row()]:
            line.translate(0, metrics.height())
            painter.setPen(self.palette().color(Role.BrightText if is_doubt else Role.PlaceholderText))
            painter.drawText(
                line, metrics.elidedText("⚠ " * is_doubt + text, Qt.TextElideMode.ElideRight, line.width())
            )

    def highlight(self, segment_id: int | None) -> None:
        self.clearSelection()
        if segment_id is not None and (item := self._items.get(segment_id)):
            item.setSelected(True)
            self.scrollToItem(item)

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self._point_at(None)

    def _point_at(self, item: QTreeWidgetItem | None) -> None:
        self.hovered.emit(next((segment for segment, own in self._items.items() if own is item), None))


def _remarks(table: ShareTable, row: ShareRow) -> list[tuple[str, bool]]:
    """Each with whether it calls for caution."""
    cells = list(enumerate(zip(table.header, row.cells, strict=True)))[table.values + 1 :]
    return [(f"{title}: {text}" if title else text, at in row.doubts) for at, (title, text) in cells if text]
