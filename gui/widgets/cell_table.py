"""A table with a report's cells. It asks only for those in view, so its size does not matter."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QApplication, QHeaderView, QSizePolicy, QTableView

from counterlens.core.presentation.colours import INK
from counterlens.core.reports.blocks import Cell, Table
from counterlens.core.tables.writing import as_text
from counterlens.gui.widgets.controls import as_tooltip, configure
from counterlens.gui.widgets.images import to_image
from counterlens.gui.widgets.item_views import ROOT, Index
from counterlens.gui.widgets.theme import Role

Data = Qt.ItemDataRole
WIDEST_COLUMN, MOST_MEASURED, PADDING = 190, 30, 16


class Cells(QAbstractTableModel):
    def __init__(self, view: QTableView) -> None:
        super().__init__(view)
        self._view = view
        self.header: Sequence[str] = ()
        self.names: Sequence[str] = ()
        self.cell: Callable[[int, int], str | Cell] = lambda y, x: ""

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.names)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.header)

    def at(self, y: int, x: int) -> Cell:
        return Cell(cell) if isinstance(cell := self.cell(y, x), str) else cell

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Data.DisplayRole) -> Any:
        titles = self.header if orientation == Qt.Orientation.Horizontal else self.names
        if section >= len(titles) or role not in (Data.DisplayRole, Data.ToolTipRole):
            return None
        return titles[section] if role == Data.DisplayRole else as_tooltip(titles[section])

    def data(self, index: Index, role: int = Data.DisplayRole) -> Any:
        cell = self.at(index.row(), index.column())
        match role:
            case Data.DisplayRole if cell.picture is None:
                return cell.text
            case Data.ToolTipRole if cell.text:
                return as_tooltip(cell.text)
            case Data.DecorationRole if cell.picture is not None:
                return to_image(cell.picture)
            case Data.TextAlignmentRole:
                return Qt.AlignmentFlag.AlignCenter
            case Data.BackgroundRole if cell.colour:
                return QColor(cell.colour)
            case Data.ForegroundRole if cell.colour or cell.warning:
                return QColor(INK) if cell.colour else self._view.palette().color(Role.BrightText)
            case Data.FontRole if cell.bold:
                font = self._view.font()
                font.setBold(True)
                return font
        return None


class CellTable(QTableView):
    """The names of the rows stay in view. With `most_rows`, it is as high as its rows, up to so many."""

    def __init__(self, name: str, row_height: int = 26, *, most_rows: int = 0) -> None:
        super().__init__()
        configure(self, accessibleName=name, wordWrap=False, tabKeyNavigation=False, cornerButtonEnabled=False)
        self.cells, self._most_rows = Cells(self), most_rows
        self._widths: list[int] = []
        self.setModel(self.cells)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        if most_rows:
            self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        configure(self.verticalHeader(), defaultSectionSize=row_height, maximumWidth=WIDEST_COLUMN)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            configure(header, highlightSections=False).setTextElideMode(Qt.TextElideMode.ElideRight)

    def show_table(self, table: Table) -> None:
        """Its first column names the rows."""
        names = [each if isinstance(each, str) else each.text for each, *_ in table.rows]
        self.show_cells(table.header[1:], names, lambda y, x: table.rows[y][x + 1])

    def show_cells(self, header: Sequence[str], names: Sequence[str], cell: Callable[[int, int], str | Cell]) -> None:
        cells, position = self.cells, self.verticalScrollBar().value()
        cells.beginResetModel()
        cells.header, cells.names, cells.cell = header, names, cell
        cells.endResetModel()
        self._widths = [self._width(x) for x in range(len(header))]
        self._share_room()
        self.verticalScrollBar().setValue(position)
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        if not self._most_rows:
            return super().sizeHint()
        rows = min(len(self.cells.names), self._most_rows) * self.verticalHeader().defaultSectionSize()
        is_scrolled = sum(self._widths) > self.viewport().width()
        bars = (
            self.horizontalHeader().sizeHint().height() + self.horizontalScrollBar().sizeHint().height() * is_scrolled
        )
        return QSize(super().sizeHint().width(), rows + bars + 2 * self.frameWidth())

    def minimumSizeHint(self) -> QSize:
        return QSize(120, 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_room()
        self.updateGeometry()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not event.matches(QKeySequence.StandardKey.Copy):
            return super().keyPressEvent(event)
        cells, columns = self.cells, range(len(self.cells.header))
        rows = [[name, *(cells.at(y, x).text for x in columns)] for y, name in enumerate(cells.names)]
        return QApplication.clipboard().setText(as_text([["", *cells.header], *rows]))

    def _width(self, x: int) -> int:
        metrics, cells = self.fontMetrics(), self.cells
        own = [cells.at(y, x) for y in range(min(len(cells.names), MOST_MEASURED) * (x < MOST_MEASURED))]
        widths = [
            metrics.horizontalAdvance(each.text) * (1.15 if each.bold else 1)
            if each.picture is None
            else len(each.picture)
            for each in (Cell(cells.header[x]), *own)
        ]
        return min(round(max(widths)) + PADDING, WIDEST_COLUMN)

    def _share_room(self) -> None:
        spare = max(self.viewport().width() - sum(self._widths), 0) // max(len(self._widths), 1)
        for x, width in enumerate(self._widths):
            self.setColumnWidth(x, width + spare)
