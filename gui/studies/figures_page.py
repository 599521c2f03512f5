"""How often the model is right: by true class, against the criteria, and by a column of the table."""

from PySide6.QtCore import QModelIndex, Signal
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from counterlens.core.presentation.plots import Plot
from counterlens.core.reports.validation import class_table, confusion_cell, split_table
from counterlens.core.studies import review_wording
from counterlens.core.studies.findings import Findings
from counterlens.core.validation import wording
from counterlens.core.validation.criteria import Assessment
from counterlens.gui.studies.criteria_form import CriteriaForm
from counterlens.gui.studies.reviewing import Reviewing
from counterlens.gui.widgets.cell_table import CellTable
from counterlens.gui.widgets.controls import (
    STRETCH,
    as_html,
    choice,
    column,
    configure,
    heading,
    label,
    rich_label,
    row,
)
from counterlens.gui.widgets.plot_view import PlotView
from counterlens.gui.widgets.theme import Role

MOST_ROWS = 12
OPENS = "A double click shows the pictures."
NO_COLUMNS = "A table of true classes with a further column, such as the site or the scanner, can split the figures."


class FiguresPage(QScrollArea):
    """`chosen` carries the model's class and the true class of the pictures to show; None stands for any."""

    chosen = Signal(object, object)

    def __init__(self, reviewing: Reviewing) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self._findings: Findings | None = None
        self._plots: list[Plot] = []
        self._listed: list[int] = []
        self.headline, self.changes = rich_label(scale=1.15), label(role=Role.BrightText)
        self.criteria = CriteriaForm(reviewing)
        self.classes_title, self.classes = heading(""), CellTable("Figures by true class", most_rows=MOST_ROWS)
        self.untested = label(role=Role.PlaceholderText)
        self.split_choice = configure(choice("Split by", {}), minimumWidth=170)
        self.split, self.split_remark = (
            CellTable("Split figures", most_rows=MOST_ROWS),
            label(role=Role.PlaceholderText),
        )
        self.matrix = CellTable("Confusion matrix", 32, most_rows=MOST_ROWS)
        self.matrix.setSelectionBehavior(CellTable.SelectionBehavior.SelectItems)
        self.plot_choice, self.plot = choice("Chart", {}), PlotView()
        self.plot_caption = configure(label(role=Role.PlaceholderText), maximumWidth=self.plot.width())
        self._lay_out()
        self.split_choice.activated.connect(lambda: reviewing.sign(split=self.split_choice.currentData()))
        self.split.selectionModel().selectionChanged.connect(self._show_classes)
        self.plot_choice.activated.connect(self._show_plot)
        for table, slot in ((self.classes, self._choose_class), (self.matrix, self._choose_cell)):
            table.activated.connect(slot)

    def show_findings(self, findings: Findings) -> None:
        self._findings, names, performance = findings, findings.manifest.classes, findings.performance
        self.headline.setText(as_html(review_wording.outcome(findings)))
        is_known = performance.validation.accuracy.total
        changes = review_wording.before_changes(findings) or ("" if is_known else wording.GIVE_TRUTH)
        configure(self.changes, text=changes, visible=bool(changes))
        self._figures.setVisible(bool(performance.validation.accuracy.total))
        self.criteria.show_findings(findings)
        self._show_split(findings)
        self._show_classes()
        confusion, classes = performance.confusion, performance.confusion.classes
        shown = [names[index] for index in classes]
        self.matrix.show_cells(shown, shown, lambda y, x: confusion_cell(confusion, classes[y], classes[x]))
        self._confusion.setVisible(bool(classes))
        self._offer_plots(review_wording.plots(findings))

    def _lay_out(self) -> None:
        def remark(text: str) -> QWidget:
            return label(text, role=Role.PlaceholderText)

        self._figures, self._confusion, self._scores, body = (QWidget() for _ in range(4))
        self._confusion.setLayout(
            column(heading("Which classes are confused"), self.matrix, remark(f"{wording.CONFUSION} {OPENS}"), STRETCH)
        )
        self._scores.setLayout(column(self.plot_choice, self.plot, self.plot_caption, STRETCH))
        self._scores.setFixedWidth(self.plot.width())
        splitting = row(configure(heading("Split by"), wordWrap=False), self.split_choice, self.split_remark)
        splitting.setStretchFactor(self.split_remark, 1)
        left = column(
            column(self.classes_title, self.classes, self.untested, remark(f"{wording.MEANING} {OPENS}")),
            column(splitting, self.split),
            self._confusion,
            STRETCH,
            spacing=14,
        )
        self._figures.setLayout(row(left, self._scores, spacing=20))
        criteria = column(heading("Acceptance criteria"), self.criteria)
        body.setLayout(
            column(column(self.headline, self.changes), criteria, self._figures, STRETCH, margin=8, spacing=14)
        )
        self.setWidget(body)

    def _show_split(self, findings: Findings) -> None:
        box, columns = self.split_choice, ["", *findings.columns]
        if [box.itemData(at) for at in range(box.count())] != columns:
            box.clear()
            for title in columns:
                box.addItem(title or "Nothing", title)
        configure(box, currentIndex=max(box.findData(findings.signoff.split), 0), enabled=len(columns) > 1)
        remark = "Click a row to see its figures by class." * bool(findings.split)
        self.split_remark.setText(remark if findings.columns else NO_COLUMNS)
        self.split.setVisible(bool(findings.split))
        self.split.show_table(split_table(findings))

    def _show_classes(self) -> None:
        """Of all pictures, or of the chosen row of the split."""
        if not (findings := self._findings):
            return
        validation, title, names = findings.performance.validation, "By true class", findings.manifest.classes
        for chosen in self.split.selectionModel().selectedRows():
            if chosen.row() < len(findings.split):
                value, validation = list(findings.split.items())[chosen.row()]
                title += f", where {findings.signoff.split} is {value}"
        self._listed = validation.occurring
        self.classes_title.setText(title)
        self.classes.show_table(
            class_table(validation, names, [Assessment.of(c, validation) for c in findings.signoff.criteria])
        )
        untested = wording.untested(validation, names)
        configure(self.untested, text=untested, visible=bool(untested))

    def _offer_plots(self, plots: list[Plot]) -> None:
        if [each.title for each in plots] != [each.title for each in self._plots]:
            self.plot_choice.clear()
            self.plot_choice.addItems([each.title for each in plots])
        self._plots = plots
        self._scores.setVisible(bool(plots))
        if plots:
            self._show_plot(self.plot_choice.currentIndex())

    def _show_plot(self, at: int) -> None:
        self.plot.show_plot(self._plots[at])
        self.plot_caption.setText(self._plots[at].caption)

    def _choose_class(self, index: QModelIndex) -> None:
        self.chosen.emit(None, self._listed[index.row()])

    def _choose_cell(self, index: QModelIndex) -> None:
        assert self._findings
        classes = self._findings.confusion.classes
        self.chosen.emit(classes[index.column()], classes[index.row()])
