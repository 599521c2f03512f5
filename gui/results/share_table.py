"""Each player's share of the change in the score, with a bar, in the width of the column."""

from PySide6.QtCore import QEvent, QRect, QSize, Qt, Signal
from PySide6.QtGui import QFocusEvent, QPainter
from PySide6.QtWidgets import QFrame, QHeaderView, QStyleOptionViewItem, QTreeWidgetItem

from counterlens.core.models.scales import PERCENT
from counterlens.core.presentation.colours import bar_colour
from counterlens.core.results.result import ShareRow, ShareTable
from counterlens.gui.widgets.controls import as_tooltip, configure
from counterlens.gui.widgets.item_views import DATA, RIGHT, BarDelegate, Index, embolden
from counterlens.gui.widgets.text_table import TextTable
from counterlens.gui.widgets.theme import Role

BAR_WIDTH, MOST_ROWS, INDENT = 56, 12, 14
MEANING = "Each row's fair share of the change in the score. Blue lowers it, and orange raises it"


def plain_title(table: ShareTable) -> str:
    return table.title + ", out of 100" * (table.header[table.values] == PERCENT.unit)


def is_trivial(table: ShareTable) -> bool:
    """A single row says no more than the headline."""
    return sum(not each.is_total for each in table.rows) < 2


def unseen_lines(table: ShareTable) -> list[str]:
    """What the window's table leaves out, with a line for each row."""
    lines, is_hidden = [], is_trivial(table)
    for row in table.rows[: 1 if is_hidden else None]:
        value = [f"{plain_title(table)}: {row.cells[table.values]}"] * is_hidden
        if told := [*value, *(text for at, text in _remarks(table, row).items() if table.header[at])]:
            lines.append(". ".join([row.cells[0], *told]) + ".")
    return lines


class FirstLine(BarDelegate):
    """Leaves the rest of a tall row to its remarks."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, at: Index) -> None:
        line = QStyleOptionViewItem(option)
        line.rect = QRect(option.rect.topLeft(), QSize(option.rect.width(), option.fontMetrics.height() + 6))
        super().paint(painter, line, at)


class ShareTableView(TextTable):
    """The cells after the bar are remarks. Only those that call for caution are shown, below their row."""

    hovered = Signal(object)
    """The segments of the row that is pointed at, or None."""

    def __init__(self) -> None:
        super().__init__("Share of each change")
        configure(self, mouseTracking=True, toolTip=MEANING, uniformRowHeights=False, frameShape=QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.header().setStretchLastSection(False)
        self._doubts: list[list[str]] = []
        self._segments: list[tuple[int, ...]] = []
        self.setItemDelegate(FirstLine(self))
        self.itemEntered.connect(self._point_at)
        self.currentItemChanged.connect(lambda item, _: self._point_at(item) if self.hasFocus() else None)
        self.viewportEntered.connect(lambda: self._point_at(None))

    def show_table(self, table: ShareTable) -> None:
        bars, metrics, header = table.values + 1, self.fontMetrics(), self.header()
        items = self.show_rows([(*cells[:bars], "") for cells in table.text])
        self.rows = table.text
        self._segments = [row.segments for row in table.rows]
        self._doubts = [[text for at, text in _remarks(table, row).items() if at in row.doubts] for row in table.rows]
        self.headerItem().setText(bars, table.bar_title)
        if table.header[table.values] == PERCENT.unit:
            self.headerItem().setText(table.values, "Effect")
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        header.setSectionResizeMode(bars, QHeaderView.ResizeMode.Fixed)
        self.setColumnWidth(bars, max(BAR_WIDTH, metrics.horizontalAdvance(table.bar_title) + 10))
        heights = [metrics.height() * (1 + len(each)) + 6 for each in self._doubts]
        for item, row, height in zip(items, table.rows, heights, strict=True):
            item.setData(bars, DATA, row.bar and (*row.bar, bar_colour(row)))
            told = "; ".join([row.cells[0], *_remarks(table, row).values()])
            item.setData(0, Qt.ItemDataRole.AccessibleTextRole, told)
            for column in range(bars + 1):
                item.setSizeHint(column, QSize(item.sizeHint(column).width() + 4 * row.is_total, height))
                item.setToolTip(column, as_tooltip(told))
            for column in range(1, bars):
                item.setTextAlignment(column, RIGHT)
            if row.is_total:
                embolden(item, *range(bars))
        self.setFixedHeight(header.sizeHint().height() + sum(heights[:MOST_ROWS]))

    def drawRow(self, painter: QPainter, option: QStyleOptionViewItem, at: Index) -> None:
        super().drawRow(painter, option, at)
        metrics = self.fontMetrics()
        line = QRect(INDENT, option.rect.top() + 4, self.viewport().width() - INDENT, metrics.height())
        painter.setPen(self.palette().color(Role.BrightText))
        for text in self._doubts[at.row()]:
            line.translate(0, metrics.height())
            painter.drawText(line, metrics.elidedText(f"⚠ {text}", Qt.TextElideMode.ElideRight, line.width()))

    def highlight(self, segment_id: int | None) -> None:
        self.clearSelection()
        at = next((at for at, segments in enumerate(self._segments) if segment_id in segments), -1)
        if item := self.topLevelItem(at):
            item.setSelected(True)
            self.scrollToItem(item)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self._point_at(None)

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self._point_at(None)

    def _point_at(self, item: QTreeWidgetItem | None) -> None:
        self.hovered.emit((self._segments[self.indexOfTopLevelItem(item)] or None) if item else None)


def _remarks(table: ShareTable, row: ShareRow) -> dict[int, str]:
    """By column."""
    cells = list(enumerate(zip(table.header, row.cells, strict=True)))[table.values + 1 :]
    return {at: f"{title}: {text}" if title else text for at, (title, text) in cells if text}
