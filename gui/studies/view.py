"""A study's pages. They show the study's folder, which a run fills meanwhile."""

import time
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QMenu, QPushButton, QTabWidget, QWidget

from counterlens.core.presentation.file_names import FileNames
from counterlens.core.reports.study_files import export_study, finish_study
from counterlens.core.studies import wording
from counterlens.core.studies.findings import Findings, read_findings
from counterlens.core.studies.journal import Action
from counterlens.core.studies.plan import StudyPlan
from counterlens.core.studies.rows import Row
from counterlens.core.studies.running import run_study
from counterlens.core.studies.store import Store
from counterlens.core.studies.workers import Workers
from counterlens.core.tasks import Task
from counterlens.gui.studies.figures_page import FiguresPage
from counterlens.gui.studies.pictures_page import PicturesPage
from counterlens.gui.studies.probes_page import ProbesPage
from counterlens.gui.studies.review_page import ReviewPage
from counterlens.gui.studies.reviewing import Reviewing
from counterlens.gui.studies.run_bar import RunBar
from counterlens.gui.studies.signoff_page import SignoffPage
from counterlens.gui.studies.versus_page import VersusPage
from counterlens.gui.tasks.lanes import Lane, end_lanes
from counterlens.gui.widgets.banner import Banner
from counterlens.gui.widgets.controls import Key, OneLine, add_action, column, configure, row
from counterlens.gui.widgets.file_dialogs import FileDialogs
from counterlens.gui.widgets.preferences import Preferences
from counterlens.gui.widgets.theme import Role, ThemeWatcher

EXPORTS = {
    "Report as &HTML…": (".html", "Web page"),
    "Report as &PDF…": (".pdf", "PDF"),
    "Results as &CSV…": (".csv", "Table"),
    "Results as &JSON…": (".json", "JSON"),
}
REFRESH_SECONDS, REST_PER_REFRESH = 1.5, 20
FilledOnView = FiguresPage | ProbesPage | VersusPage | SignoffPage


class StudyView(QWidget):
    """The window shows its `menus` and its `status` while it is in view, and what it has `said` for a moment."""

    picture_wanted = Signal(object, object)
    closing_wanted = Signal()
    said = Signal(str)
    changed = Signal()

    def __init__(self, out: Path, preferences: Preferences, names: FileNames) -> None:
        super().__init__()
        self.out, self._names = out, names
        self.findings: Findings | None = None
        self._plan: StudyPlan | None = None
        self._written: Mapping[str, Path] = {}
        self._reading, self._writing = Lane(self), Lane(self, independent=True)
        self._dialogs = FileDialogs(self, preferences)
        self._timer = QTimer(self, singleShot=True)
        self.banner, self.run_bar = Banner(), RunBar()
        self.question, self.status = OneLine(Role.PlaceholderText), QWidget()
        self.resume_button = configure(QPushButton("Resume"), visible=False)
        self.export_button = configure(QPushButton("Export"), enabled=False)
        self.reviewing = reviewing = Reviewing(self)
        self._is_behind, self._up_to_date = False, set[QWidget]()
        self.pictures, self.figures, self.review = (
            PicturesPage(reviewing),
            FiguresPage(reviewing),
            ReviewPage(reviewing),
        )
        self.probes, self.versus = ProbesPage(self._dialogs), VersusPage(self._dialogs)
        self.signoff, self.pages = SignoffPage(reviewing), QTabWidget(documentMode=True)
        self._lay_out()
        self._connect()
        self._add_menus()

    def run(self, plan: StudyPlan) -> None:
        """A run that is under way goes on instead."""
        if self.run_bar.lane.busy:
            return
        self.run_bar.lane.finish()  # A cancelled run may still hold the folder.
        if plan.against and not self.findings:
            self.pages.setCurrentWidget(self.versus)
        self._plan, workers = plan, Workers()
        self.banner.hide()
        self.run_bar.start(self._run(plan, workers), workers)

    def refresh(self) -> None:
        self._is_behind = False
        if Store(self.out).exists:
            self._reading.start(read_findings(self.out), partial(self._show_findings, time.monotonic()))
        else:
            self._refresh_later(0)

    @property
    def is_running(self) -> bool:
        return self.run_bar.lane.busy

    def shut_down(self) -> None:
        """Every finished result is on disk already."""
        self.reviewing.flushing.emit()
        self.run_bar.lane.busy_changed.disconnect(self._show_busy)
        self._timer.stop()
        self._writing.finish()
        end_lanes(self)

    def _run(self, plan: StudyPlan, workers: Workers) -> Task[None]:
        yield from run_study(plan, self.out, workers)
        self._written = (yield from finish_study(self.out, numbered=self._names.numbered)).written

    def _resume(self) -> None:
        manifest = self.findings and self.findings.manifest
        plan = replace(manifest.plan, model=manifest.model_choice) if manifest else self._plan
        if plan:
            self.run(plan)

    def _lay_out(self) -> None:
        for title, page in (
            ("Pictures", self.pictures),
            ("Figures", self.figures),
            ("Review", self.review),
            ("Probes", self.probes),
            ("Two Models", self.versus),
            ("Sign-off", self.signoff),
        ):
            self.pages.addTab(page, title)
        corner = QWidget()
        corner.setLayout(row(self.resume_button, self.export_button))
        self.pages.setCornerWidget(corner)
        self.pages.tabBar().setEnabled(False)
        layout = column(self.banner, self.run_bar, self.pages, margin=4)
        layout.setStretchFactor(self.pages, 1)
        self.setLayout(layout)
        self.status.setLayout(status := row(self.question, self.pictures.counter))
        status.setStretch(0, 3)
        status.setStretch(1, 1)

    def _connect(self) -> None:
        reviewing = self.reviewing
        for source in (self.run_bar.lane, self._reading, self._writing, reviewing, self.probes, self.versus):
            source.failed.connect(self.banner.report)
        self._writing.failed.connect(lambda: self.said.emit(""))
        self.run_bar.lane.busy_changed.connect(self._show_busy)
        self._timer.timeout.connect(self.refresh)
        self.resume_button.clicked.connect(self._resume)
        self.pages.currentChanged.connect(self._turn_page)
        reviewing.marked.connect(self._follow_marks)
        reviewing.signed.connect(self._follow_signoff)
        reviewing.stepped.connect(self._show_step)
        self.pictures.gallery.opened.connect(self._open)
        self.pictures.review_wanted.connect(partial(self.pages.setCurrentWidget, self.review))
        self.pictures.overview.test_wanted.connect(lambda group: self._to_probes().test_group(group))
        self.figures.chosen.connect(self._show_only)
        self.review.editor_wanted.connect(self._open)
        self.review.test_wanted.connect(lambda shown: self._to_probes().test_picture(shown))
        self.probes.lane.busy_changed.connect(self._follow_signoff)
        self.versus.baseline_chosen.connect(lambda folder: reviewing.sign(compared_with=folder))
        self.signoff.report_wanted.connect(partial(self._export, *EXPORTS["Report as &PDF…"]))
        ThemeWatcher(self, self._show_notes)

    def _add_menus(self) -> None:
        edit, menu = self.menus = QMenu("&Edit", self), QMenu("&Study", self)
        for at in range(self.pages.count()):
            add_action(menu, self.pages.tabText(at), partial(self.pages.setCurrentIndex, at), f"Ctrl+{at + 1}")
        menu.addSeparator()
        add_action(menu, "&Explain the Picture", self._open_current, "Ctrl+E")
        add_action(menu, "&Resume, or Add New Pictures", self._resume, "F5")
        exports = QMenu("&Export", self)
        for title, (suffix, kind) in EXPORTS.items():
            add_action(exports, title, partial(self._export, suffix, kind))
        self.export_button.setMenu(exports)
        menu.addMenu(exports)
        menu.addSeparator()
        add_action(menu, "&Close the Study", self.closing_wanted.emit, Key.Close)
        self.undo_action = add_action(edit, "&Undo", self.reviewing.undo, Key.Undo)
        self.redo_action = add_action(edit, "&Redo", self.reviewing.redo, Key.Redo)
        self._name_the_undo()

    def _open_current(self) -> None:
        if shown := self.review.current or self.pictures.gallery.current:
            self._open(shown)

    def _open(self, row: Row) -> None:
        assert self.findings
        self.picture_wanted.emit(self.findings.manifest.plan.folder / row.file, self._files_shown())

    def _files_shown(self) -> list[Path]:
        assert self.findings
        folder = self.findings.manifest.plan.folder
        return [folder / file for file in self.review.files or (row.file for row in self.pictures.gallery.rows)]

    def _export(self, suffix: str, kind: str) -> None:
        name = ("study" if self._names.numbered else self.out.name) + suffix
        self.reviewing.flushing.emit()
        if self.findings and (path := self._dialogs.ask_to_save(name, kind)):
            self.said.emit(f"Writing {path.name}…")
            self._writing.queue(self._write(path), lambda _: self.said.emit(f"Saved {path}"))

    def _write(self, path: Path) -> Task[None]:
        """The findings in view may be a verdict behind."""
        yield from export_study((yield from read_findings(self.out)), path, numbered=self._names.numbered)

    def _show_busy(self, _busy: bool) -> None:
        self._show_notes()
        self.refresh()

    def _refresh_later(self, seconds_to_read: float) -> None:
        """The longer the results take to read, the rarer that is done, so that the study keeps the processor."""
        if self.run_bar.lane.busy:
            self._timer.start(round(1000 * max(REFRESH_SECONDS, REST_PER_REFRESH * seconds_to_read)))

    def _show_findings(self, started: float, findings: Findings) -> None:
        manifest = findings.manifest
        self.reviewing.follow(findings)
        self.findings = findings
        self.question.setText(f"{wording.question(manifest)} · {manifest.model.name} · {manifest.plan.folder}")
        self.export_button.setEnabled(bool(findings.rows))
        self.pages.tabBar().setEnabled(True)
        self.pictures.show_findings(findings)
        self.review.follow()
        self._show_notes()
        self._up_to_date.clear()
        self._follow_signoff()
        self._refresh_later(time.monotonic() - started)

    def _follow_marks(self) -> None:
        """Summing up a large study would hold up the stepping, so it waits until the review's page is left."""
        self._name_the_undo()
        self._is_behind = True
        if self.pages.currentWidget() is not self.review:
            self.refresh()

    def _follow_signoff(self) -> None:
        if not (self.findings and (review := self.reviewing.review)):
            return
        self._name_the_undo()
        if review.signoff.compared_with != self.findings.signoff.compared_with:
            self.refresh()
        if review.signoff != self.findings.signoff:
            self.findings = replace(self.findings, signoff=review.signoff)
        self._up_to_date -= {self.figures, self.signoff}
        self._fill_page()

    def _turn_page(self) -> None:
        self.reviewing.flushing.emit()
        gallery, page = self.pictures.gallery, self.pages.currentWidget()
        self.pictures.counter.setVisible(page is self.pictures)
        if page is self.review:
            self.review.go_through(
                [each.file for each in gallery.rows], gallery.current.file if gallery.current else None
            )
            self.review.setFocus()
            return
        if shown := self.review.current:
            gallery.choose(shown.file)
            self.review.go_through([])
        self._fill_page()
        if self._is_behind:
            self.refresh()

    def _fill_page(self) -> None:
        """Only the page in view, since a running study brings new findings all the time."""
        page = self.pages.currentWidget()
        if self.findings and page not in self._up_to_date and isinstance(page, FilledOnView):
            self._up_to_date.add(page)
            page.show_findings(self.findings)

    def _to_probes(self) -> ProbesPage:
        self.pages.setCurrentWidget(self.probes)
        return self.probes

    def _show_only(self, predicted: int | None, truth: int | None) -> None:
        self.pages.setCurrentWidget(self.pictures)
        self.pictures.show_only(predicted, truth)

    def _show_step(self, action: Action) -> None:
        self.said.emit(f"{'Undone' if action.kind == 'undo' else 'Redone'}: {action.title}")

    def _name_the_undo(self) -> None:
        journal = self.reviewing.review and self.reviewing.review.journal
        stacks = (journal.undos, journal.redos) if journal else ([], [])
        for action, verb, stack in zip((self.undo_action, self.redo_action), ("&Undo", "&Redo"), stacks, strict=True):
            configure(action, text=f"{verb} {stack[-1].title}" if stack else verb, enabled=bool(stack))

    def _show_notes(self) -> None:
        findings, is_running = self.findings, self.run_bar.lane.busy
        notes = wording.notes(replace(findings, written=self._written), is_running=is_running) if findings else []
        self.pictures.show_notes(notes)
        self.changed.emit()
        self.resume_button.setVisible(not is_running and (findings.has_work_left if findings else bool(self._plan)))
