"""The named and drawn segments, what can be done to the selected ones, and the automatic ones under a fold."""

import itertools
from dataclasses import replace
from functools import partial

from PySide6.QtCore import (
    QEvent,
    QItemSelection,
    QItemSelectionModel,
    QSignalBlocker,
    QStringListModel,
    Qt,
    QTimer,
    Signal,
)
from PySide6.QtWidgets import (
    QCheckBox,
    QCompleter,
    QHeaderView,
    QLineEdit,
    QScrollArea,
    QSizePolicy,
    QSlider,
    QTableView,
    QToolButton,
    QWidget,
)

from counterlens.core import Segmentation
from counterlens.core.project.document import Change
from counterlens.core.project.subject import OpenRequest
from counterlens.core.segments import edits
from counterlens.core.segments.automatic import SEGMENTERS
from counterlens.core.segments.named import by_part, divide_named, join_named
from counterlens.gui.editor.actions import EditActions
from counterlens.gui.editor.segment_table import AREA, LOCK, NAME, SegmentTable
from counterlens.gui.session.workbench import Workbench
from counterlens.gui.widgets.controls import (
    STRETCH,
    choice,
    column,
    configure,
    fold_button,
    heading,
    row,
    settings_rows,
)

DETAILS = [round(2 ** (notch / 4), 2) for notch in range(-13, 18)]
METHODS = {"slic": "Even patches", "quickshift": "By colour", "felzenszwalb": "By edges"}
MOST_ROWS, FEWEST_ROWS = 5, 2
DIVIDED_TIP = "In pieces, an answer can be “most of the cytoplasm”. Otherwise all segments of one name act as one"


class SegmentPanel(QWidget):
    left = Signal()

    def __init__(self, workbench: Workbench, actions: EditActions) -> None:
        super().__init__()
        self._workbench = workbench
        self._document = workbench.document
        self._gesture: object = None
        self._naming: frozenset[int] = frozenset()
        self._syncing = False
        titles = {
            name: f"{METHODS[name]} ({each.title})" if name in METHODS else each.title
            for name, each in SEGMENTERS.items()
        }
        self.method = choice("Shapes", titles)
        self.detail = configure(QSlider(Qt.Orientation.Horizontal), maximum=len(DETAILS) - 1, pageStep=4)
        automatic = QWidget()
        settings_rows(
            automatic,
            ("Shapes", self.method, "How automatic segments are found"),
            ("Detail", self.detail, "Fewer or more automatic segments. Drawn ones stay"),
        )
        self.fold = configure(fold_button("", automatic), accessibleName="Automatic segments")
        self.fold.setToolTip("List the automatic segments, and change how they are found")
        self.table = SegmentTable(workbench)
        self.list = self._make_list()
        self.name = configure(QLineEdit(), accessibleName="Name of the selected segment", maxLength=200)
        self.name.setPlaceholderText("Name it (F2)")
        self._offered = QStringListModel(self)
        self.name.setCompleter(completer := QCompleter(self._offered, self))
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.divided = configure(QCheckBox("Named parts in pieces"), toolTip=DIVIDED_TIP)
        self.divided.clicked.connect(self._divide_parts)
        buttons = []
        for action in (actions.lock, actions.merge, actions.divide):
            buttons.append(button := QToolButton())
            button.setDefaultAction(action)
        self._selected = QWidget()
        self._selected.setLayout(row(self.name, *buttons, spacing=2))
        for compact in (automatic, self.list, self._selected):
            compact.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        top = row(configure(heading("Segments"), wordWrap=False), STRETCH, self.fold)
        self.setLayout(
            layout := column(top, automatic, self.list, row(self.divided, STRETCH), self._selected, spacing=4)
        )
        layout.setAlignment(Qt.AlignmentFlag.AlignTop)
        # While the slider is dragged, each segmentation is let finish before the next starts, so the canvas keeps up.
        self._catch_up = QTimer(self, singleShot=True, interval=30)
        self._catch_up.timeout.connect(self._resegment)
        self.method.activated.connect(self._resegment)
        self.detail.valueChanged.connect(self._resegment)
        self.detail.sliderPressed.connect(self._begin_gesture)
        self.name.editingFinished.connect(self._rename)
        self.name.returnPressed.connect(self._finish_naming)
        workbench.replacing_changed.connect(self.name.setReadOnly)
        workbench.opening_ended.connect(self._show_segmentation)
        actions.rename.triggered.connect(self._start_naming)
        self._document.listen(Change.SEGMENTS, self._show_segmentation)
        self._document.listen(Change.SEGMENTS | Change.PALETTE, self._show_parts)
        self._document.listen(Change.SELECTION, self._show_selection)
        self.fold.toggled.connect(self._unfold)
        self.table.modelReset.connect(self._fit_list)
        self._fit_list()

    def leaveEvent(self, _event: QEvent) -> None:
        self.left.emit()

    def _make_list(self) -> QTableView:
        view = configure(QTableView(), showGrid=False, wordWrap=False, tabKeyNavigation=False, mouseTracking=True)
        view.setAccessibleName("Segments")
        view.setModel(self.table)
        view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        view.setEditTriggers(QTableView.EditTrigger.DoubleClicked)
        view.verticalHeader().hide()
        view.verticalHeader().setMinimumSectionSize(0)
        view.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        header = view.horizontalHeader()
        header.hide()
        header.setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        for section, widest in ((AREA, "<0.1%"), (LOCK, "MM Lock")):
            header.resizeSection(section, self.fontMetrics().horizontalAdvance(widest) + 10)
        view.selectionModel().selectionChanged.connect(self._select_rows)
        return view

    def _fit_list(self) -> None:
        """It is only as tall as its rows, and gives way to the result."""
        rows, step = len(self.table.ids), self.list.verticalHeader().defaultSectionSize()
        least, most = (min(rows, limit) * step + 2 * self.list.frameWidth() for limit in (FEWEST_ROWS, MOST_ROWS))
        configure(self.list, minimumHeight=least, maximumHeight=most, visible=rows > 0)

    def _unfold(self, shown: bool) -> None:
        self.table.list_automatic(shown)
        self._show_selection()

    def _begin_gesture(self) -> None:
        self._gesture = object()

    def _resegment(self) -> None:
        if self.detail.isSliderDown() and self._workbench.is_opening:
            self._catch_up.start()
            return
        self._catch_up.stop()
        old = self._document.subject.segmentation
        wanted = replace(old, method=self.method.currentData(), detail=DETAILS[self.detail.value()])
        gesture = self._gesture
        if not self.detail.isSliderDown():
            self._gesture = None
        self._workbench.open(OpenRequest(segmentation=wanted), gesture=gesture)

    def _show_segmentation(self) -> None:
        shown: Segmentation = self._document.subject.segmentation
        if segments := self._document.segments:
            self.fold.setText(f"{len(segments.ids.areas) - len(segments.drawn):,} automatic")
        if not (self.detail.isSliderDown() or self._catch_up.isActive() or self._workbench.is_opening):
            with QSignalBlocker(self.detail):
                self.detail.setValue(min(range(len(DETAILS)), key=lambda notch: abs(DETAILS[notch] - shown.detail)))
            self.method.setCurrentIndex(self.method.findData(shown.method))

    def _show_parts(self) -> None:
        names = self._document.segments.names if self._document.segments else {}
        configure(self.divided, visible=bool(names), checked=len(by_part(names)) < len(names))
        self._offered.setStringList(list(self._document.palette.colours))

    def _divide_parts(self, divided: bool) -> None:
        self._workbench.edit(*(("Divide the Parts", divide_named) if divided else ("Join the Parts", join_named)))
        self._show_parts()

    def _select_rows(self) -> None:
        if not self._syncing:
            ranges = self.list.selectionModel().selection().toList()
            rows = (ids for each in ranges for ids in self.table.ids[each.top() : each.bottom() + 1])
            self._document.select(list(itertools.chain.from_iterable(rows)))

    def _show_selection(self) -> None:
        segments, selection = self._document.segments, self._document.selection
        if self.name.isModified():  # A name that was being typed belongs to the segment that was selected then.
            QTimer.singleShot(0, self, partial(self._give_name, self._naming, self.name.text()))
        rows = QItemSelection()
        for is_selected, run in itertools.groupby(enumerate(self.table.ids), lambda at: selection.issuperset(at[1])):
            (first, _), *rest = run
            if is_selected:
                rows.select(self.table.index(first, NAME), self.table.index(first + len(rest), LOCK))
        self._syncing = True
        self.list.selectionModel().select(rows, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self._syncing = False
        if len(selection) == 1 and not rows.isEmpty():
            self.list.scrollTo(rows.first().topLeft())
        self._naming = selection
        self._selected.setVisible(bool(selection))
        names = {segments.names.get(each, "") for each in selection} if segments else set()
        self.name.setText(min(names) if len(names) == 1 else "")

    def _start_naming(self) -> None:
        self.name.setFocus()
        self.name.selectAll()
        for area in self.window().findChildren(QScrollArea):
            if area.isAncestorOf(self):
                area.ensureWidgetVisible(self._selected)

    def _finish_naming(self) -> None:
        """A named segment is done with, so the next brush stroke must not join it."""
        self._rename()
        self._document.select(())

    def _rename(self) -> None:
        if self.name.isModified():
            self.name.setModified(False)
            self._give_name(self._naming, self.name.text())

    def _give_name(self, segments: frozenset[int], name: str) -> None:
        self._workbench.edit(
            "Rename", lambda old: edits.Edit(edits.describe(old, segments, name=name.strip()).segments)
        )
