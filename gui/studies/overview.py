"""Beside the gallery: reliance, recurring evidence and the evidence by class. A click filters it."""

from PySide6.QtCore import QModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QLabel, QListWidget, QListWidgetItem, QTabWidget, QWidget

from counterlens.core.reports.blocks import Table
from counterlens.core.reports.study import evidence_table
from counterlens.core.results.phrases import Sentence
from counterlens.core.studies import attributes, reliance_wording, wording
from counterlens.core.studies.findings import Findings
from counterlens.core.studies.recurring import Group
from counterlens.gui.studies.gallery import load_picture
from counterlens.gui.studies.reliance_chart import RelianceChart
from counterlens.gui.widgets.cell_table import CellTable
from counterlens.gui.widgets.controls import button, column, configure, label, row
from counterlens.gui.widgets.item_views import untinted_icon
from counterlens.gui.widgets.theme import Role

EXAMPLES, EXAMPLE_SIDE, MAP_SIDE, GAP = 3, 76, 44, 3
RELIANCE = 0


class Overview(QTabWidget):
    """`chosen` carries the model's class, the true class and the files to show; None stands for any."""

    chosen = Signal(object, object, object)
    outlines_wanted = Signal(bool)
    naming_wanted = Signal(object)
    test_wanted = Signal(object)

    def __init__(self) -> None:
        super().__init__(documentMode=True)
        self._findings: Findings | None = None
        self._members: frozenset[str] = frozenset()
        self.groups = configure(QListWidget(), accessibleName="Recurring evidence", wordWrap=True, spacing=3)
        self.groups.setIconSize(QSize(EXAMPLES * (EXAMPLE_SIDE + GAP), EXAMPLE_SIDE))
        self.groups.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.classes, self.shares = CellTable("Evidence by class", MAP_SIDE + 8), CellTable("Attributes")
        self.name_button = button("Name This Group…", lambda: self.naming_wanted.emit(self.group))
        self.test_button = button("Test It on All Pictures", lambda: self.test_wanted.emit(self.group))
        self.test_button.setToolTip(
            "Lift this group's mark, stamp it on all pictures, and count the answers that change"
        )
        self.reliance = RelianceChart()
        self.reliance_remark = self._add("Reliance", self.reliance, reliance_wording.REMARK)
        self.reliance_remark.setMinimumHeight(3 * self.fontMetrics().lineSpacing())  # A click must not move the rows.
        self.reliance_remark.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._group_remark = self._add(
            "Recurring Evidence", self.groups, wording.WAITING, self.name_button, self.test_button
        )
        self._add("Evidence by Class", self.classes, wording.BY_CLASS)
        self._add("Attributes", self.shares, attributes.REMARK)
        self.setTabVisible(self.count() - 1, False)
        self.setTabVisible(RELIANCE, False)
        self.currentChanged.connect(lambda page: self.outlines_wanted.emit(page == RELIANCE))
        self.groups.currentRowChanged.connect(self._name_the_buttons)
        self.reliance.chosen.connect(self._choose_reliance)
        for view, slot in (
            (self.groups, self._choose_group),
            (self.classes, self._choose_class),
        ):
            view.clicked.connect(slot)
            view.activated.connect(slot)

    @property
    def group(self) -> Group:
        """The chosen one, or else the first."""
        assert self._findings
        return self._findings.groups[max(self.groups.currentRow(), 0)]

    def show_findings(self, findings: Findings) -> None:
        self.groups.setCurrentRow(-1)
        self._findings = findings
        if findings.reliance:
            self.reliance.show_reliance(findings.reliance, findings.manifest.classes)
        if bool(findings.reliance) != self.isTabVisible(RELIANCE):
            self.setTabVisible(RELIANCE, bool(findings.reliance))
            self.setCurrentIndex(RELIANCE + (not findings.reliance))
        self._show_groups(findings)
        self.classes.show_table(evidence_table(findings, list(findings.by_class), MAP_SIDE))
        self.shares.show_table(Table(attributes.HEADER, findings.shares))
        self.setTabVisible(self.count() - 1, findings.manifest.plan.attributes is not None)

    def clear_choice(self) -> None:
        self.reliance_remark.setText(reliance_wording.REMARK)
        for view in (self.reliance, self.groups, self.classes):
            view.clearSelection()
        self._members = frozenset()
        self.groups.setCurrentRow(-1)

    def _add(self, title: str, view: QWidget, remark: str, *buttons: QWidget) -> QLabel:
        page, text = QWidget(), label(remark, role=Role.PlaceholderText)
        page.setLayout(column(text, view, row(*buttons), margin=4))
        self.addTab(page, title)
        return text

    def _show_groups(self, findings: Findings) -> None:
        position = self.groups.verticalScrollBar().value()
        for each in (self.name_button, self.test_button):
            each.setVisible(bool(findings.groups))
        self.groups.clear()
        for group in findings.groups:
            text = f"{''.join(wording.group_sentence(group, findings.manifest))}\n{wording.group_remark(group)}"
            self.groups.addItem(QListWidgetItem(self._examples(findings, group), text.strip()))
        self.groups.setCurrentRow(next((at for at, each in enumerate(findings.groups) if self._is_chosen(each)), -1))
        self.groups.verticalScrollBar().setValue(position)
        self._name_the_buttons()
        self._group_remark.setText(wording.recurring_remark(findings) if findings.rows else wording.WAITING)

    def _examples(self, findings: Findings, group: Group) -> QIcon:
        ratio = self.devicePixelRatioF()
        strip, side = QPixmap(self.groups.iconSize() * ratio), round(EXAMPLE_SIDE * ratio)
        strip.fill(Qt.GlobalColor.transparent)
        with QPainter(strip) as painter:
            for at, member in enumerate(group.rows[:EXAMPLES]):
                picture = load_picture(findings.store.picture(member.file), "highlighted", side)
                painter.drawPixmap(at * (side + GAP), 0, picture)
        return untinted_icon(strip)

    def _choose_reliance(self, predicted: int | None, files: tuple[str, ...], sentence: Sentence) -> None:
        self.reliance_remark.setText("".join(sentence))
        self.outlines_wanted.emit(True)
        self.chosen.emit(predicted, None, files)

    def _choose_group(self, index: QModelIndex) -> None:
        assert self._findings
        group = self._findings.groups[index.row()]
        self._members = frozenset(each.file for each in group.rows)
        self.chosen.emit(None, None, self._members)

    def _is_chosen(self, group: Group) -> bool:
        """Groups are made anew with every change."""
        return 2 * sum(each.file in self._members for each in group.rows) > len(group.rows)

    def _name_the_buttons(self) -> None:
        if self._findings and self._findings.groups:
            which = "This" if self.groups.currentRow() >= 0 else "the Top"
            self.name_button.setText(f"{'Rename' if self.group.name else 'Name'} {which} Group…")
            self.test_button.setText(f"Test {which} Group on All Pictures")

    def _choose_class(self, index: QModelIndex) -> None:
        assert self._findings
        self.chosen.emit(list(self._findings.by_class)[index.row()], None, None)
