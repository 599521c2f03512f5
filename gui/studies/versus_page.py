"""A study's model against an earlier one: what changed, and each picture as both models saw it."""

from PySide6.QtCore import QStringListModel, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QListView, QTabBar, QTabWidget, QWidget

from counterlens.core import InputError
from counterlens.core.arrays import Pixels
from counterlens.core.results.phrases import Note
from counterlens.core.studies.close_ups import close_up
from counterlens.core.studies.findings import Findings
from counterlens.core.studies.store import Store
from counterlens.core.tasks import as_task
from counterlens.core.versus import wording
from counterlens.core.versus.comparison import Versus, compare_studies
from counterlens.core.versus.pairs import Pair
from counterlens.gui.tasks.lanes import Lane
from counterlens.gui.widgets.controls import (
    STRETCH,
    OneLine,
    as_html,
    button,
    column,
    configure,
    label,
    notes_as_html,
    rich_label,
    row,
)
from counterlens.gui.widgets.file_dialogs import FileDialogs
from counterlens.gui.widgets.picture_tile import PictureTile
from counterlens.gui.widgets.text_table import TextTable
from counterlens.gui.widgets.theme import Role, ThemeWatcher
from counterlens.gui.widgets.window_frame import split

INVITATION = "To see what this model fixes and newly gets wrong, choose an earlier model's study of the same pictures."
SIDE = 900
CENTRE = Qt.AlignmentFlag.AlignHCenter


class ModelSide(QWidget):
    """One model's answer for the picture, with its evidence."""

    def __init__(self) -> None:
        super().__init__()
        self.model, self.answer = OneLine(alignment=CENTRE), OneLine(alignment=CENTRE)
        self.evidence, self.tile = OneLine(Role.PlaceholderText, CENTRE), PictureTile(caption_lines=0)
        self.model.setFont(label(bold=True).font())
        self.setLayout(column(self.model, self.answer, self.evidence, self.tile, spacing=2))

    def show_answer(self, model: str, caption: list[Note], pixels: Pixels) -> None:
        answer, evidence = caption
        self.model.setText(model)
        self.answer.setText(answer.text)
        self.answer.setForegroundRole(Role.BrightText if answer.warning else Role.WindowText)
        self.evidence.setText(evidence.text)
        self.tile.show_picture(pixels)
        self.tile.setAccessibleName(f"{model}: {answer.text}")

    def clear(self) -> None:
        for each in (self.model, self.answer, self.evidence, self.tile):
            each.clear()


class VersusPage(QWidget):
    """`baseline_chosen` carries the folder of another study, or None to stop comparing."""

    baseline_chosen = Signal(object)
    failed = Signal(str)

    def __init__(self, dialogs: FileDialogs) -> None:
        super().__init__()
        self._dialogs = dialogs
        self._findings: Findings | None = None
        self.versus: Versus | None = None
        self._pairs: list[Pair] = []
        self._comparing, self._loading = Lane(self), Lane(self)
        self.headline, self.notes = rich_label(), rich_label(role=Role.PlaceholderText)
        self.choose_button = button("Compare with a study…", self._choose)
        self.stop_button = button("Stop comparing", lambda: self.baseline_chosen.emit(None))
        self.lists = configure(QTabBar(), accessibleName="Lists of pictures", expanding=False, drawBase=False)
        self._files = QStringListModel(self)
        self.files = configure(QListView(), accessibleName="Pictures", uniformItemSizes=True)
        self.files.setModel(self._files)
        self.files.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.files.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.sensitivity, self.reliance = TextTable("Sensitivity"), TextTable("Reliance")
        self.tables = QTabWidget(documentMode=True)
        self.sides = ModelSide(), ModelSide()
        self._body = self._lay_out()
        self._comparing.failed.connect(self._show_text)
        self._loading.failed.connect(self.failed)
        self.lists.currentChanged.connect(self._show_list)
        self.files.selectionModel().currentChanged.connect(self._load_pair)
        ThemeWatcher(self, self._show_notes)
        self._show_text(INVITATION)

    def show_findings(self, findings: Findings) -> None:
        """Nothing is compared while the page is hidden, since every step of a review comes by here."""
        self._findings = findings
        self.stop_button.setVisible(bool(findings.signoff.compared_with))
        if self.isVisible():
            self._compare(findings)

    def showEvent(self, _event: QShowEvent) -> None:
        if self._findings:
            self._compare(self._findings)

    def _compare(self, findings: Findings) -> None:
        if baseline := findings.baseline:
            self._comparing.start(as_task("Comparing", lambda: compare_studies(baseline, findings)), self._show_versus)
        else:
            self._comparing.drop()
            self._show_text(f"{wording.GONE} " * bool(findings.signoff.compared_with) + INVITATION)

    def _lay_out(self) -> QWidget:
        self.stop_button.hide()
        for title in wording.LISTS.values():
            self.lists.addTab(title)
        for at, (table, tip) in enumerate(
            {self.sensitivity: wording.SENSITIVITY, self.reliance: wording.RELIANCE}.items()
        ):
            table.header().setStretchLastSection(False)
            self.tables.addTab(table, table.accessibleName())
            self.tables.setTabToolTip(at, f"<qt>{tip} Changes are in percentage points.</qt>")
        listing, pictures = QWidget(), QWidget()
        listing.setLayout(column(self.lists, self.files, spacing=0))
        pictures.setLayout(row(*self.sides, margin=4, spacing=12))
        left = split(Qt.Orientation.Vertical, {listing: 230, self.tables: 220}, grows=0)
        body = split(Qt.Orientation.Horizontal, {left: 540, pictures: 760}, grows=1)
        top = row(column(self.headline, self.notes, spacing=2), column(self.choose_button, self.stop_button, STRETCH))
        top.setStretch(0, 1)
        layout = column(top, body, margin=4)
        layout.setStretch(1, 1)
        policy = body.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        body.setSizePolicy(policy)
        self.setLayout(layout)
        return body

    def _choose(self) -> None:
        if not (folder := self._dialogs.ask_for_folder("The folder with the earlier model's study")):
            return
        try:
            Store(folder).manifest()
        except InputError as error:
            self.failed.emit(str(error))
            return
        if self._findings and folder.resolve() == self._findings.store.folder.resolve():
            self.failed.emit("That is this very study; choose the study of another model.")
        else:
            self.baseline_chosen.emit(folder)

    def _show_text(self, text: str) -> None:
        """In place of a comparison."""
        self.versus, self._pairs = None, []
        self._loading.drop()
        self.headline.setText(as_html([text]))
        self.notes.hide()
        self._body.hide()

    def _show_versus(self, versus: Versus) -> None:
        self.versus = versus
        sentences = wording.headline(versus), wording.verdict(versus), wording.reliance_sentence(versus)
        self.headline.setText(" ".join(map(as_html, sentences)))
        self._show_notes()
        sizes = [len(getattr(versus, key)) for key in wording.LISTS]
        for at, (key, title) in enumerate(wording.LISTS.items()):
            self.lists.setTabText(at, f"{title} ({sizes[at]:,})")
            self.lists.setTabVisible(at, bool(sizes[at] or not versus.judged if key == "differing" else versus.judged))
        if self._body.isHidden() and any(sizes):
            self.lists.setCurrentIndex(next(at for at, size in enumerate(sizes) if size))
        tables = wording.sensitivity_rows(versus), wording.reliance_rows(versus)
        for at, (table, rows) in enumerate(zip((self.sensitivity, self.reliance), tables, strict=True)):
            if rows != table.rows:
                table.show_rows(rows)
            self.tables.setTabVisible(at, len(rows) > 1)
        self.tables.setVisible(any(len(rows) > 1 for rows in tables))
        self._body.show()
        self._show_list()

    def _show_notes(self) -> None:
        if self.versus:
            notes = wording.notes(self.versus)
            self.notes.setText(notes_as_html(notes, self.palette()))
            self.notes.setVisible(bool(notes))

    def _show_list(self) -> None:
        """The user's place stays, while a running study adds to the list."""
        if not self.versus:
            return
        current, scrolled = self.files.currentIndex().data(), self.files.verticalScrollBar().value()
        self._pairs = getattr(self.versus, list(wording.LISTS)[self.lists.currentIndex()])
        files = [pair.file for pair in self._pairs]
        self._files.setStringList(files)
        self.files.setCurrentIndex(self._files.index(files.index(current) if current in files else 0))
        if current in files:
            self.files.verticalScrollBar().setValue(scrolled)
        if not files:
            self._loading.drop()
            for side in self.sides:
                side.clear()

    def _load_pair(self) -> None:
        if (versus := self.versus) and (at := self.files.currentIndex().row()) >= 0:
            pair = self._pairs[at]
            task = as_task("Reading", lambda: _close_ups(versus, pair))
            self._loading.start(task, lambda pictures: self._show_pair(versus, pair, pictures))

    def _show_pair(self, versus: Versus, pair: Pair, pictures: list[Pixels]) -> None:
        models = wording.model_names(versus.earlier, versus.later)
        for side, model, answer, pixels in zip(self.sides, models, pair.answers, pictures, strict=True):
            side.show_answer(model, wording.caption(pair, answer, versus), pixels)


def _close_ups(versus: Versus, pair: Pair) -> list[Pixels]:
    sides = (versus.earlier, pair.earlier), (versus.later, pair.later)
    return [close_up(findings, answer.row, SIDE).outlined for findings, answer in sides]
