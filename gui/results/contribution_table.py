"""How much of the change each removed segment accounts for."""

from PySide6.QtCore import QEvent, Signal
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from counterlens.core import Explanation
from counterlens.core.documents import wording
from counterlens.core.documents.colours import BLUE, ORANGE
from counterlens.core.documents.export import contribution_rows
from counterlens.core.shapley.values import ShapleyValues
from counterlens.gui.item_views import DATA, RIGHT, BarDelegate, embolden
from counterlens.gui.widgets import as_tooltip, configure

NAME, AREA, VALUE, BAR = range(4)


class ContributionTable(QTreeWidget):
    hovered = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        configure(self, rootIsDecorated=False, uniformRowHeights=True, mouseTracking=True)
        self.setAccessibleName("Contribution of each segment")
        self.setMinimumSize(250, 60)
        self.setHeaderLabels(["Removed", "Area", "Points", ""])
        self.setItemDelegateForColumn(BAR, BarDelegate(self))
        for column in (AREA, VALUE):
            self.header().setSectionResizeMode(column, QHeaderView.ResizeMode.ResizeToContents)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(BAR, QHeaderView.ResizeMode.Stretch)
        self.header().setMinimumSectionSize(20)
        self.setColumnWidth(NAME, 105)
        self._items: dict[int, QTreeWidgetItem] = {}
        self.itemEntered.connect(self._point_at)
        self.currentItemChanged.connect(lambda item, _: self._point_at(item) if self.hasFocus() else None)
        self.viewportEntered.connect(lambda: self._point_at(None))

    def show_contributions(self, explanation: Explanation, shares: ShapleyValues | None) -> None:
        """Largest fall first. Before `shares` are known, the rows stand with their values blank."""
        self.clear()
        is_raw = explanation.predicted.is_raw
        self.headerItem().setText(VALUE, "Share" if is_raw else "Points")
        self.headerItem().setToolTip(VALUE, "On the model's own scale" if is_raw else "Percentage points")
        rows = sorted(contribution_rows(explanation, shares), key=lambda row: row["value"] or 0)
        values = (0, *shares.values) if shares else (0,)
        low, span = min(values), max(values) - min(values) or 1
        self._items = {}
        for row in rows:
            value = row["value"]
            text = "…" if value is None else wording.points(value, row["standard_error"], is_raw=is_raw)
            item = self._items[row["segment"]] = self._add(row["name"], row["area"], text)
            item.setData(NAME, DATA, row["segment"])
            if value is not None:
                item.setData(BAR, DATA, (-low / span, value / span, BLUE if value < 0 else ORANGE))
        if shares and len(rows) > 1:
            total = self._add("Together", explanation.area, wording.points(shares.after - shares.before, is_raw=is_raw))
            embolden(total, NAME, AREA, VALUE)

    def highlight(self, segment_id: int | None) -> None:
        self.clearSelection()
        if segment_id is not None and (item := self._items.get(segment_id)):
            item.setSelected(True)
            self.scrollToItem(item)

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self._point_at(None)

    def _add(self, name: str, area: float, value: str) -> QTreeWidgetItem:
        item = QTreeWidgetItem(self, [name, wording.percent(area), value])
        item.setToolTip(NAME, as_tooltip(name))
        item.setTextAlignment(AREA, RIGHT)
        item.setTextAlignment(VALUE, RIGHT)
        return item

    def _point_at(self, item: QTreeWidgetItem | None) -> None:
        self.hovered.emit(item.data(NAME, DATA) if item else None)
