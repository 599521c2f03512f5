"""Each player's share of the change in the score, with a bar."""

from PySide6.QtCore import QEvent, Signal
from PySide6.QtWidgets import QHeaderView, QTreeWidgetItem

from counterlens.core.presentation.colours import bar_colour
from counterlens.core.results.result import ShareTable
from counterlens.gui.widgets.controls import configure
from counterlens.gui.widgets.item_views import DATA, RIGHT, BarDelegate, embolden
from counterlens.gui.widgets.text_table import TextTable
from counterlens.gui.widgets.theme import Role, ThemeWatcher

BAR_WIDTH, WIDEST_COLUMN = 64, 240


class ShareTableView(TextTable):
    hovered = Signal(object)

    def __init__(self) -> None:
        super().__init__("Share of each change")
        configure(self, mouseTracking=True, toolTip="Shapley values: each row's fair share of the change in the score")
        self.header().setMaximumSectionSize(WIDEST_COLUMN)
        self._table: ShareTable | None = None
        self._items: dict[int | None, QTreeWidgetItem] = {}
        self.setItemDelegate(BarDelegate(self))
        self.itemEntered.connect(self._point_at)
        self.currentItemChanged.connect(lambda item, _: self._point_at(item) if self.hasFocus() else None)
        self.viewportEntered.connect(lambda: self._point_at(None))
        ThemeWatcher(self, lambda: self.show_table(self._table) if self._table else None)

    def show_table(self, table: ShareTable) -> None:
        bars = table.values + 1
        items = self.show_rows([(*cells[:bars], "", *cells[bars:]) for cells in table.text])
        self._table, self.rows = table, table.text
        self._items = {row.segment: item for row, item in zip(table.rows, items, strict=True)}
        self.headerItem().setText(bars, table.bar_title)
        if bars < len(table.header):
            self.header().setSectionResizeMode(bars, QHeaderView.ResizeMode.Interactive)
            self.setColumnWidth(bars, BAR_WIDTH)
        for item, row in zip(items, table.rows, strict=True):
            item.setData(bars, DATA, row.bar and (*row.bar, bar_colour(row)))
            for column in range(1, bars):
                item.setTextAlignment(column, RIGHT)
            for cell in range(bars, len(row.cells)):
                role = Role.BrightText if cell in row.doubts else Role.PlaceholderText
                item.setForeground(cell + 1, self.palette().color(role))
            if row.is_total:
                embolden(item, *range(bars))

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
