"""A study's window. It shows the study's folder, which a run fills meanwhile."""

import time
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QMainWindow, QMenu, QPushButton, QWidget

from counterlens.core.presentation.file_names import FileNames
from counterlens.core.reports.study_files import export_study, finish_study
from counterlens.core.results.phrases import count
from counterlens.core.studies import reliance_wording, thumbnails, wording
from counterlens.core.studies.findings import Findings, read_findings
from counterlens.core.studies.plan import StudyPlan
from counterlens.core.studies.rows import Row
from counterlens.core.studies.running import run_study
from counterlens.core.studies.store import Store
from counterlens.core.studies.workers import Workers
from counterlens.core.tasks import Task
from counterlens.gui.studies.filters import Filters
from counterlens.gui.studies.gallery import Gallery
from counterlens.gui.studies.overview import Overview
from counterlens.gui.studies.run_bar import RunBar
from counterlens.gui.tasks.lanes import Lane, end_lanes
from counterlens.gui.widgets.banner import Banner
from counterlens.gui.widgets.controls import (
    Key,
    OneLine,
    add_action,
    as_html,
    column,
    configure,
    label,
    notes_as_html,
    rich_label,
    row,
)
from counterlens.gui.widgets.file_dialogs import FileDialogs
from counterlens.gui.widgets.preferences import Preferences
from counterlens.gui.widgets.theme import Role, ThemeWatcher
from counterlens.gui.widgets.window_frame import restore_size, show_saved, split

EXPORTS = {
    "Report as &HTML…": (".html", "Web page"),
    "Report as &PDF…": (".pdf", "PDF"),
    "Results as &CSV…": (".csv", "Table"),
    "Results as &JSON…": (".json", "JSON"),
}
REFRESH_SECONDS, REST_PER_REFRESH = 1.5, 20
HINT = "Double-click a picture to open it in the editor."


class StudyWindow(QMainWindow):
    picture_wanted = Signal(object, object)
    closed = Signal()

    def __init__(self, out: Path, preferences: Preferences, names: FileNames) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(f"{out.name} – Counterlens")
        self.out, self._preferences, self._names = out, preferences, names
        self.findings: Findings | None = None
        self._plan: StudyPlan | None = None
        self._written: Mapping[str, Path] = {}
        self._reading, self._writing = Lane(self), Lane(self, independent=True)
        self._dialogs = FileDialogs(self, preferences)
        self._timer = QTimer(self, singleShot=True)
        self.banner, self.run_bar = Banner(), RunBar()
        self.question, self.headline = OneLine(Role.PlaceholderText), label(scale=1.15)
        self.reliance = configure(rich_label(scale=1.15), visible=False)
        self.notes = rich_label(role=Role.PlaceholderText)
        self.resume_button = configure(QPushButton("Resume"), visible=False)
        self.export_button = configure(QPushButton("Export"), enabled=False)
        self.overview, self.filters, self.gallery = Overview(), Filters(), Gallery()
        self.counter, self.detail = OneLine(Role.PlaceholderText), label()
        self._lay_out()
        self._connect()
        self._add_menus()

    def run(self, plan: StudyPlan) -> None:
        """A run that is under way goes on instead."""
        if self.run_bar.lane.busy:
            return
        self.run_bar.lane.finish()  # A cancelled run may still hold the folder.
        self._plan, workers = plan, Workers()
        self.banner.hide()
        self.run_bar.start(self._run(plan, workers), workers)

    def refresh(self) -> None:
        if Store(self.out).exists:
            self._reading.start(read_findings(self.out), partial(self._show_findings, time.monotonic()))
        else:
            self._refresh_later(0)

    def closeEvent(self, event: QCloseEvent) -> None:
        """Every finished result is on disk already, so there is nothing to ask."""
        self._preferences.set("study geometry", self.saveGeometry())
        self.run_bar.lane.busy_changed.disconnect(self._show_busy)
        self._timer.stop()
        self._writing.finish()
        end_lanes(self)
        self.closed.emit()
        event.accept()

    def _run(self, plan: StudyPlan, workers: Workers) -> Task[None]:
        yield from run_study(plan, self.out, workers)
        self._written = (yield from finish_study(self.out, numbered=self._names.numbered)).written

    def _resume(self) -> None:
        manifest = self.findings and self.findings.manifest
        plan = replace(manifest.plan, model=manifest.model_choice) if manifest else self._plan
        if plan:
            self.run(plan)

    def _lay_out(self) -> None:
        self.detail.setFixedHeight(3 * self.fontMetrics().lineSpacing())
        self.detail.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.detail.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.detail.setSizePolicy(self.notes.sizePolicy())
        right = QWidget()
        right.setLayout(column(self.filters, self.gallery, self.detail, margin=4))
        splitter = split(Qt.Orientation.Horizontal, {self.overview: 530, right: 770}, grows=1)
        words = column(self.question, self.reliance, self.headline, self.notes, spacing=2)
        top = row(words, self.resume_button, self.export_button)
        top.setStretch(0, 1)
        layout = column(self.banner, top, self.run_bar, splitter, margin=8)
        layout.setStretchFactor(splitter, 1)
        body = QWidget()
        body.setLayout(layout)
        self.setCentralWidget(body)
        self.statusBar().setContentsMargins(12, 0, 0, 0)
        self.statusBar().addWidget(self.counter, 1)
        restore_size(self, self._preferences.state("study geometry"))

    def _connect(self) -> None:
        for lane in (self.run_bar.lane, self._reading, self._writing):
            lane.failed.connect(self.banner.report)
        self.run_bar.lane.busy_changed.connect(self._show_busy)
        self._timer.timeout.connect(self.refresh)
        self.resume_button.clicked.connect(self._resume)
        self.overview.chosen.connect(self.filters.show_only)
        self.filters.changed.connect(self._show_rows)
        self.filters.cleared.connect(self.overview.clear_choice)
        self.overview.outlines_wanted.connect(self._show_outlines)
        self.filters.view.currentIndexChanged.connect(lambda: self.gallery.show_view(self.filters.view.currentData()))
        self.gallery.chosen.connect(self._show_detail)
        self.gallery.opened.connect(self._open)
        ThemeWatcher(self, self._show_notes)

    def _add_menus(self) -> None:
        menu = self.menuBar().addMenu("&Study")
        add_action(menu, "&Open the Picture in the Editor", self.gallery.open_current, Key.Open)
        add_action(menu, "&Resume, or Add New Pictures", self._resume, "F5")
        exports = QMenu("&Export", self)
        for title, (suffix, kind) in EXPORTS.items():
            add_action(exports, title, partial(self._export, suffix, kind))
        self.export_button.setMenu(exports)
        menu.addMenu(exports)
        menu.addSeparator()
        add_action(menu, "&Close", self.close, Key.Close)

    def _open(self, row: Row) -> None:
        assert self.findings
        self.picture_wanted.emit(self.findings.manifest, row)

    def _export(self, suffix: str, kind: str) -> None:
        name = ("study" if self._names.numbered else self.out.name) + suffix
        if self.findings and (path := self._dialogs.ask_to_save(name, kind)):
            task = export_study(self.findings, path, numbered=self._names.numbered)
            self._writing.queue(task, lambda _: show_saved(self, path))

    def _show_busy(self, _busy: bool) -> None:
        self._show_notes()
        self.refresh()

    def _refresh_later(self, seconds_to_read: float) -> None:
        """The longer the results take to read, the rarer that is done, so that the study keeps the processor."""
        if self.run_bar.lane.busy:
            self._timer.start(round(1000 * max(REFRESH_SECONDS, REST_PER_REFRESH * seconds_to_read)))

    def _show_findings(self, started: float, findings: Findings) -> None:
        self.findings, manifest = findings, findings.manifest
        self.question.setText(f"{wording.question(manifest)} · {manifest.model.name} · {manifest.plan.folder}")
        self.headline.setText(wording.headline(findings) if findings.rows else "No results yet.")
        self.reliance.setVisible(bool(findings.reliance))
        if findings.reliance:
            self.reliance.setText(as_html(reliance_wording.headline(findings.reliance, manifest.classes)))
        self.export_button.setEnabled(bool(findings.rows))
        self.filters.offer_classes(findings)
        self.overview.show_findings(findings)
        self._show_notes()
        self._show_rows()
        self._refresh_later(time.monotonic() - started)

    def _show_outlines(self, wanted: bool) -> None:
        """The other pages are about the evidence."""
        if wanted or self.gallery.view == thumbnails.OUTLINES:
            self.filters.show_view(thumbnails.OUTLINES if wanted else next(iter(thumbnails.VIEWS)))

    def _show_notes(self) -> None:
        findings, is_running = self.findings, self.run_bar.lane.busy
        notes = wording.notes(replace(findings, written=self._written), is_running=is_running) if findings else []
        self.notes.setText(notes_as_html(notes, self.palette()))
        self.resume_button.setVisible(not is_running and not (findings.is_finished if findings else not self._plan))

    def _show_rows(self) -> None:
        if self.findings:
            self.gallery.show_rows(self.findings, self.filters.selection().of(self.findings.rows))
            self.counter.setText(f"Showing {len(self.gallery.rows):,} of {count(len(self.findings.rows), 'picture')}")

    def _show_detail(self, row: Row | None) -> None:
        if row and self.findings:
            verdict = wording.verdict(row, self.findings.manifest)
            self.detail.setText(f"{row.file}{verdict and ' · '}{verdict}\n{row.error or row.sentence}")
        elif self.findings and self.findings.rows:
            self.detail.setText(HINT if self.gallery.rows else "No picture fits these filters.")
