"""Beside the gallery: reliance, recurring evidence, the confusion matrix and the classes. A click filters it."""

import itertools
from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import (
    QHeaderView,
    QLabel,
    QListWidget,
    QListWidgetItem,
    QTableWidget,
    QTableWidgetItem,
    QTabWidget,
    QWidget,
)

from counterlens.core.presentation.colours import INK, cell_colour
from counterlens.core.results.phrases import Sentence
from counterlens.core.studies import attributes, reliance_wording, thumbnails, wording
from counterlens.core.studies.findings import Findings
from counterlens.core.studies.recurring import Group
from counterlens.gui.studies.gallery import load_picture
from counterlens.gui.studies.reliance_chart import RelianceChart
from counterlens.gui.widgets.controls import as_tooltip, column, configure, label
from counterlens.gui.widgets.images import to_image
from counterlens.gui.widgets.item_views import untinted_icon
from counterlens.gui.widgets.theme import Role

Data = Qt.ItemDataRole
EXAMPLES, EXAMPLE_SIDE, MAP_SIDE, GAP = 3, 76, 44, 3
RELIANCE = 0


class OverviewTable(QTableWidget):
    def __init__(self, name: str, row_height: int) -> None:
        super().__init__()
        configure(self, accessibleName=name, wordWrap=False, tabKeyNavigation=False)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(row_height)
        self.horizontalHeader().setResizeContentsPrecision(20)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        configure(self.horizontalHeader(), maximumSectionSize=170, highlightSections=False)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)

    def show_cells(self, header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[list[QTableWidgetItem]]:
        position, cells = self.verticalScrollBar().value(), [[*map(QTableWidgetItem, row)] for row in rows]
        self.clear()
        configure(self, rowCount=len(rows), columnCount=len(header))
        for x, title in enumerate(header):
            self.setHorizontalHeaderItem(x, head := QTableWidgetItem(title))
            head.setToolTip(as_tooltip(title))
            for y, cell in enumerate(row[x] for row in cells):
                cell.setToolTip(cell.text() and as_tooltip(cell.text()))
                cell.setTextAlignment(Qt.AlignmentFlag.AlignCenter if x else Qt.AlignmentFlag.AlignVCenter)
                self.setItem(y, x, cell)
        self.verticalScrollBar().setValue(position)
        return cells

    def sizeHintForColumn(self, column: int) -> int:
        """Room to spare is shared among the columns."""
        hint, header = super().sizeHintForColumn, self.horizontalHeader()
        needs = [max(hint(each), header.sectionSizeHint(each)) for each in range(self.columnCount())]
        return needs[column] + max(self.viewport().width() - sum(needs), 0) // len(needs)


class Overview(QTabWidget):
    """`chosen` carries the model's class, the true class and the files to show; None stands for any."""

    chosen = Signal(object, object, object)
    outlines_wanted = Signal(bool)

    def __init__(self) -> None:
        super().__init__(documentMode=True)
        self._findings: Findings | None = None
        self.groups = configure(QListWidget(), accessibleName="Recurring evidence", wordWrap=True, spacing=3)
        self.groups.setIconSize(QSize(EXAMPLES * (EXAMPLE_SIDE + GAP), EXAMPLE_SIDE))
        self.groups.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.matrix, self.classes = OverviewTable("Confusion matrix", 40), OverviewTable("Classes", MAP_SIDE + 8)
        self.classes.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.shares = OverviewTable("Attributes", 26)
        self.reliance = RelianceChart()
        self.reliance_remark = self._add("Reliance", self.reliance, reliance_wording.REMARK)
        self.reliance_remark.setMinimumHeight(3 * self.fontMetrics().lineSpacing())  # A click must not move the rows.
        self.reliance_remark.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._group_remark = self._add("Recurring Evidence", self.groups, wording.WAITING)
        self._matrix_remark = self._add("Confusion", self.matrix, wording.WAITING)
        self._add("Classes", self.classes, wording.BY_CLASS)
        self._add("Attributes", self.shares, attributes.REMARK)
        self.setTabVisible(self.count() - 1, False)
        self.setTabVisible(RELIANCE, False)
        self.currentChanged.connect(lambda page: self.outlines_wanted.emit(page == RELIANCE))
        self.reliance.chosen.connect(self._choose_reliance)
        for view, slot in (
            (self.groups, self._choose_group),
            (self.matrix, self._choose_cell),
            (self.classes, self._choose_class),
        ):
            view.clicked.connect(slot)
            view.activated.connect(slot)

    def show_findings(self, findings: Findings) -> None:
        self._findings = findings
        if findings.reliance:
            self.reliance.show_reliance(findings.reliance, findings.manifest.classes)
        if bool(findings.reliance) != self.isTabVisible(RELIANCE):
            self.setTabVisible(RELIANCE, bool(findings.reliance))
            self.setCurrentIndex(RELIANCE + (not findings.reliance))
        self._show_groups(findings)
        self._show_matrix(findings)
        figures = findings.by_class
        rows = [[*wording.class_cells(findings, index), ""] for index in figures]
        cells = self.classes.show_cells(wording.class_header(findings), rows)
        for (*_, where), each in zip(cells, figures.values(), strict=True):
            if each.has_evidence:
                where.setData(Data.DecorationRole, to_image(thumbnails.heat_map(each.coverage, MAP_SIDE)))
        self.shares.show_cells(attributes.HEADER, findings.shares)
        self.setTabVisible(self.count() - 1, findings.manifest.plan.attributes is not None)

    def clear_choice(self) -> None:
        self.reliance_remark.setText(reliance_wording.REMARK)
        for view in (self.reliance, self.groups, self.matrix, self.classes):
            view.clearSelection()

    def _add(self, title: str, view: QWidget, remark: str) -> QLabel:
        page, text = QWidget(), label(remark, role=Role.PlaceholderText)
        page.setLayout(column(text, view, margin=4))
        self.addTab(page, title)
        return text

    def _show_groups(self, findings: Findings) -> None:
        position = self.groups.verticalScrollBar().value()
        self.groups.clear()
        for group in findings.groups:
            text = f"{''.join(wording.group_sentence(group, findings.manifest))}\n{wording.group_remark(group)}"
            self.groups.addItem(QListWidgetItem(self._examples(findings, group), text.strip()))
        self.groups.verticalScrollBar().setValue(position)
        self._group_remark.setText(wording.recurring_remark(findings) if findings.rows else wording.WAITING)

    def _examples(self, findings: Findings, group: Group) -> QIcon:
        ratio = self.devicePixelRatioF()
        strip, side = QPixmap(self.groups.iconSize() * ratio), round(EXAMPLE_SIDE * ratio)
        strip.fill(Qt.GlobalColor.transparent)
        with QPainter(strip) as painter:
            for at, row in enumerate(group.rows[:EXAMPLES]):
                picture = load_picture(findings.store.picture(row.file), "highlighted", side)
                painter.drawPixmap(at * (side + GAP), 0, picture)
        return untinted_icon(strip)

    def _show_matrix(self, findings: Findings) -> None:
        confusion, names = findings.confusion, findings.manifest.classes
        classes, counts = confusion.classes, confusion.counts
        rows = [[names[t], *(f"{counts[t, said]:,}" if counts[t, said] else "" for said in classes)] for t in classes]
        cells = self.matrix.show_cells(["True class", *(names[index] for index in classes)] if classes else [], rows)
        for (y, true), (x, said) in itertools.product(enumerate(classes), repeat=2):
            if counts[true, said]:
                cells[y][x + 1].setBackground(QColor(cell_colour(true == said, confusion.strength(true, said))))
                cells[y][x + 1].setForeground(QColor(INK))
        self._matrix_remark.setText(wording.confusion_remark(findings))

    def _choose_reliance(self, predicted: int | None, files: tuple[str, ...], sentence: Sentence) -> None:
        self.reliance_remark.setText("".join(sentence))
        self.outlines_wanted.emit(True)
        self.chosen.emit(predicted, None, files)

    def _choose_group(self, index: QModelIndex) -> None:
        assert self._findings
        group = self._findings.groups[index.row()]
        self.chosen.emit(group.predicted, None, frozenset(row.file for row in group.rows))

    def _choose_cell(self, index: QModelIndex) -> None:
        assert self._findings
        classes = self._findings.confusion.classes
        self.chosen.emit(classes[index.column() - 1] if index.column() else None, classes[index.row()], None)

    def _choose_class(self, index: QModelIndex) -> None:
        assert self._findings
        self.chosen.emit(list(self._findings.by_class)[index.row()], None, None)
