"""Windows that show several answers side by side."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QGridLayout, QLineEdit, QListWidget, QListWidgetItem, QPushButton, QWidget

from counterlens.core.comparisons import sheets
from counterlens.core.comparisons.sheets import Sheet
from counterlens.core.files import write_bytes
from counterlens.core.project.document import Change
from counterlens.core.results.phrases import score_caption
from counterlens.core.results.short_names import shortened
from counterlens.core.tasks import LiveTask, as_task
from counterlens.gui.session.workbench import Workbench
from counterlens.gui.tasks.lanes import Lane
from counterlens.gui.tasks.progress_strip import ProgressStrip
from counterlens.gui.widgets.banner import Banner
from counterlens.gui.widgets.controls import STRETCH, column, configure, heading, label, row
from counterlens.gui.widgets.images import to_png
from counterlens.gui.widgets.picture_tile import PictureTile
from counterlens.gui.widgets.theme import Role

FIRST_TARGETS, MOST_TARGETS = 4, 8
COMPARISONS = {"targets": "Several Classes", "grid": "Every Segmentation and Fill", "methods": "Compare Methods"}
LEGEND = "Orange supports the class, and blue speaks against it."


class ComparisonWindow(QWidget):
    """One window for all three comparisons. It has a lane of its own, so the main window stays free."""

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench.window, Qt.WindowType.Window)
        self._workbench, self._document, self._dialogs = workbench, workbench.document, workbench.dialogs
        self._kind = "grid"
        self.sheet: Sheet | None = None
        self.lane = Lane(workbench)
        self.banner, self.summary = Banner(), label(scale=1.1)
        self.heading = label(bold=True)
        self._legend = label(LEGEND, role=Role.PlaceholderText)
        self.search = configure(QLineEdit(), placeholderText="Search", accessibleName="Search", clearButtonEnabled=True)
        self.targets = configure(QListWidget(), accessibleName="Classes to ask about")
        self.targets.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.targets.setTextElideMode(Qt.TextElideMode.ElideMiddle)  # The score comes last.
        self._chooser = QWidget(maximumWidth=220)
        self._chooser.setLayout(column(heading(f"Why not… (up to {MOST_TARGETS})"), self.search, self.targets))
        self.tiles: dict[tuple[int, int], PictureTile] = {}
        self.feature, self._grid, self._page = PictureTile(), QGridLayout(), QWidget()
        pictures = row(self._grid, self.feature, spacing=16)
        pictures.setStretch(0, 5)
        pictures.setStretch(1, 3)
        self._page.setLayout(column(self.banner, self.heading, self.summary, self._legend, pictures, margin=8))
        self.again, self.save_button = QPushButton("Compare Again"), QPushButton("Save as PNG…")
        buttons = row(ProgressStrip(self.lane), STRETCH, self.again, self.save_button)
        body = row(self._chooser, self._page)
        body.setStretch(1, 1)
        layout = column(body, buttons, margin=8)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.again.clicked.connect(self._run)
        self.save_button.clicked.connect(self._save)
        self.targets.itemChanged.connect(self._run)
        self.search.textChanged.connect(self._filter_targets)
        self.lane.failed.connect(self.banner.report)
        self.lane.busy_changed.connect(self._show_summary)
        self._document.listen(Change.SCORES, self._list_targets)
        self._document.listen(Change.SCENE, self._mark_out_of_date)
        self._document.listen(Change.PICTURE, self._clear)

    def open(self, kind: str) -> None:
        self._kind = kind
        self.setWindowTitle(f"{COMPARISONS[kind]} – Counterlens")
        self._chooser.setVisible(kind == "targets")
        self._legend.setVisible(kind == "methods")
        if not self.isVisible() and (parent := self.parentWidget()):
            self.resize(parent.size() * 0.94)
        self.show()
        self.raise_()
        self._workbench.then(self._run)

    def closeEvent(self, _event: QCloseEvent) -> None:
        self.lane.drop()

    def _task(self) -> LiveTask[Sheet, Sheet] | None:
        explainer, segments, settings = (
            self._document.explainer,
            self._document.segments,
            self._document.search_settings,
        )
        if not (explainer and segments):
            return None
        self.heading.setText(sheets.sheet_heading(explainer, None if self._kind == "targets" else settings.target))
        if self._kind == "grid":
            return sheets.grid_sheet(self._document.subject, segments, settings)
        if self._kind == "methods":
            return sheets.methods_sheet(explainer, settings)
        items = map(self.targets.item, range(self.targets.count()))
        ticked = [item.data(Qt.ItemDataRole.UserRole) for item in items if item.checkState() == Qt.CheckState.Checked]
        return sheets.targets_sheet(explainer, settings, ticked[:MOST_TARGETS])

    def _run(self) -> None:
        self._clear()
        if self.isVisible() and (task := self._task()):  # It may have been closed while a picture was opening.
            self.banner.hide()
            self.lane.start(task, self._finish, self._show_sheet)
            self._show_summary()

    def _clear(self) -> None:
        self._show_sheet(Sheet((0, 0), "", {}))
        self.heading.clear()
        self.summary.clear()
        self.save_button.setEnabled(False)

    def _finish(self, sheet: Sheet) -> None:
        self._show_sheet(sheet)
        self.save_button.setEnabled(True)

    def _list_targets(self) -> None:
        self.targets.clear()
        self.search.clear()
        if not (classifier := self._document.subject.classifier):
            return
        for rank, prediction in enumerate(self._document.ranking()[1:]):
            item = QListWidgetItem(score_caption(shortened(prediction, classifier.record)))
            item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, prediction.label)
            item.setData(Qt.ItemDataRole.UserRole, prediction.index)
            item.setCheckState(Qt.CheckState.Checked if rank < FIRST_TARGETS else Qt.CheckState.Unchecked)
            self.targets.addItem(item)

    def _filter_targets(self, text: str) -> None:
        """Ticked classes stay in view, since they are what is compared."""
        for item in map(self.targets.item, range(self.targets.count())):
            fits = text.strip().casefold() in item.data(Qt.ItemDataRole.AccessibleDescriptionRole).casefold()
            item.setHidden(not fits and item.checkState() != Qt.CheckState.Checked)

    def _mark_out_of_date(self) -> None:
        self.lane.drop()
        self.banner.report("Out of date: the picture, model or segments have changed since. Press Compare Again.")

    def _show_summary(self) -> None:
        unfinished = "Comparing…" if self.lane.busy else "Stopped before the end."
        self.summary.setText((self.sheet and self.sheet.summary) or unfinished)

    def _show_sheet(self, sheet: Sheet) -> None:
        if self.sheet is None or sheet.shape != self.sheet.shape:
            for old in self.tiles.values():
                old.hide()
                old.deleteLater()
            rows, columns = sheet.shape
            lines = 4 if self._kind == "methods" else 3
            self.tiles = {(down, across): PictureTile(lines) for down in range(rows) for across in range(columns)}
            for place, tile in self.tiles.items():
                self._grid.addWidget(tile, *place)
        self.sheet = sheet
        self._show_summary()
        for place, cell in sheet.cells.items():
            self.tiles[place].show_still(cell)
        self.feature.setVisible(sheet.feature is not None)
        if sheet.feature:
            self.feature.show_still(sheet.feature)

    def _save(self) -> None:
        if path := self._dialogs.ask_to_save(f"{COMPARISONS[self._kind].lower().replace(' ', '-')}.png", "Picture"):
            write = partial(write_bytes, path, to_png(self._page.grab().toImage()))
            self._workbench.export(as_task("Saving the comparison", write), path)
