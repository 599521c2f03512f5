"""Class by part: a table whose bars make a chart."""

from collections.abc import Sequence

from PySide6.QtCore import QLineF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPen, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTreeWidget, QTreeWidgetItem

from counterlens.core.results.phrases import count
from counterlens.core.studies import reliance_wording as wording
from counterlens.core.studies.reliance import ClassReliance, StudyReliance
from counterlens.core.studies.reliance_wording import ChartLine
from counterlens.gui.widgets.controls import as_tooltip, configure
from counterlens.gui.widgets.item_views import DATA, RIGHT, Index, embolden
from counterlens.gui.widgets.theme import Role

BARS, SHORTEST_BARS, WIDEST_NAME, MOST_CLASSES = 1, 70, 170, 200


class RelianceChart(QTreeWidget):
    """`chosen` carries the model's class or None, the files to show in their order, and the sentence about them."""

    chosen = Signal(object, object, object)

    def __init__(self) -> None:
        super().__init__()
        configure(self, accessibleName=wording.TITLE, rootIsDecorated=False, itemsExpandable=False, indentation=12)
        self.setHeaderLabels([wording.HEADER[0], "", *wording.HEADER[1:]])
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        configure(self.header(), stretchLastSection=False, minimumSectionSize=40)
        self.setItemDelegateForColumn(BARS, IntervalBars(self))
        self._reliance: StudyReliance | None = None
        self._classes: Sequence[str] = ()
        self.itemClicked.connect(self._choose)
        self.itemActivated.connect(self._choose)

    def show_reliance(self, reliance: StudyReliance, classes: Sequence[str]) -> None:
        """Of very many classes, those with most pictures."""
        self._reliance, self._classes, position = reliance, classes, self.verticalScrollBar().value()
        self.clear()
        for figures in reliance.largest(MOST_CLASSES):
            first, *parts = wording.chart(figures, classes)
            self.addTopLevelItem(top := self._item(first, figures))
            embolden(top, 0)
            top.addChildren([self._item(line, figures) for line in parts])
        if reliance.doubtful:
            left_out = QTreeWidgetItem(self, [f"Left out: {count(len(reliance.doubtful), 'doubtful picture')}"])
            left_out.setFirstColumnSpanned(True)
            left_out.setForeground(0, self.palette().color(Role.BrightText))
            left_out.setSizeHint(0, QSize(0, self.fontMetrics().height() + 14))
        self.expandAll()
        self.doItemsLayout()
        self.verticalScrollBar().setValue(position)

    def sizeHintForColumn(self, column: int) -> int:
        """The bars get the room that the others leave."""
        if column != BARS:
            return max(min(super().sizeHintForColumn(column), WIDEST_NAME), self.header().sectionSizeHint(column))
        taken = sum(self.sizeHintForColumn(each) for each in range(self.columnCount()) if each != BARS)
        return max(self.viewport().width() - taken, SHORTEST_BARS)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.header().resizeSections()

    def _item(self, line: ChartLine, figures: ClassReliance) -> QTreeWidgetItem:
        item = QTreeWidgetItem([line.cells[0], "", *line.cells[1:]])
        item.setData(0, DATA, figures)
        item.setData(BARS, DATA, lambda: line)  # Qt would turn a tuple into a list.
        item.setSizeHint(BARS, QSize(0, self.fontMetrics().height() + (4 if line.part else 14)))
        tip = as_tooltip("".join(wording.class_sentence(figures, self._classes)))
        for column in range(item.columnCount()):
            item.setToolTip(column, tip)
            if column > BARS:
                item.setTextAlignment(column, RIGHT)
        return item

    def _choose(self, item: QTreeWidgetItem) -> None:
        assert self._reliance
        if figures := item.data(0, DATA):
            files = figures.files(item.data(BARS, DATA)().part)
            self.chosen.emit(figures.index, files, wording.class_sentence(figures, self._classes))
        else:
            self.chosen.emit(None, tuple(row.file for row in self._reliance.doubtful), [wording.LEFT_OUT])


class IntervalBars(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, at: Index) -> None:
        super().paint(painter, option, at)
        if not (held := at.data(DATA)):
            return
        line: ChartLine = held()
        inset = 4 if line.part else 6
        cell = QRectF(option.rect).adjusted(6, inset, -6, -inset)
        for start, length, colour in line.bars:
            bar = QRectF(cell.left() + start * cell.width(), cell.top(), length * cell.width(), cell.height())
            painter.fillRect(bar, QColor(colour))
        if line.interval:
            low, high = (cell.left() + end * cell.width() for end in line.interval)
            middle = cell.center().y()
            painter.save()
            painter.setPen(QPen(option.palette.color(Role.Text), 1, c=Qt.PenCapStyle.FlatCap))
            painter.drawLines(
                [QLineF(low, middle, high, middle), *(QLineF(x, middle - 3, x, middle + 4) for x in (low, high))]
            )
            painter.restore()
