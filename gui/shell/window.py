"""The main window. It assembles the panels and connects them."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QWidget

from counterlens.core.examples import Example
from counterlens.core.project.document import Change
from counterlens.gui.attributes.actions import AttributeActions
from counterlens.gui.attributes.controller import AttributeController
from counterlens.gui.attributes.panel import AttributePanel
from counterlens.gui.attributes.results import AttributeResults
from counterlens.gui.canvas.view import Canvas
from counterlens.gui.editor.actions import EditActions
from counterlens.gui.editor.exchange import Exchange
from counterlens.gui.editor.pointing import Select
from counterlens.gui.editor.segment_panel import SegmentPanel
from counterlens.gui.editor.toolbox import Toolbox
from counterlens.gui.help.menu import Help
from counterlens.gui.help.tour import Stops, Tour
from counterlens.gui.model_setup.aside import ask_for_set_up
from counterlens.gui.parts.actions import PartActions
from counterlens.gui.parts.bar import PartBar
from counterlens.gui.parts.panel import PartsPanel
from counterlens.gui.results.exporter import Exporter
from counterlens.gui.results.stage import Stage
from counterlens.gui.segments.comparisons import ComparisonWindow
from counterlens.gui.segments.controller import SegmentController
from counterlens.gui.segments.panel import SegmentQuestionPanel
from counterlens.gui.segments.results import SegmentResults
from counterlens.gui.session.autosave import Autosave
from counterlens.gui.session.projects import Projects
from counterlens.gui.session.workbench import Workbench
from counterlens.gui.shell.menus import build_menus
from counterlens.gui.shell.modes import Modes
from counterlens.gui.shell.opening import Opener, local_files
from counterlens.gui.shell.picture_view import PictureView
from counterlens.gui.shell.source_panel import SourcePanel
from counterlens.gui.shell.teaching import Teaching
from counterlens.gui.shell.welcome import Welcome
from counterlens.gui.shell.workspace import Workspace
from counterlens.gui.studies.actions import StudyActions
from counterlens.gui.tasks.progress_strip import ProgressStrip
from counterlens.gui.widgets.banner import Banner
from counterlens.gui.widgets.controls import OneLine, column, configure
from counterlens.gui.widgets.preferences import Preferences
from counterlens.gui.widgets.theme import THEMES, Role, apply_theme
from counterlens.gui.widgets.window_frame import restore_size, show_saved

MENUS = ("&File", "&Edit", "&Segments", "&Parts", "&Attributes", "E&xplain", "&View", "&Help")


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        configure(self, acceptDrops=True)
        self.preferences = Preferences()
        self.set_theme(self.preferences.text("theme", THEMES[0]))
        workbench = self.workbench = Workbench(self, self.preferences)
        menus = self.menus = {title.replace("&", ""): self.menuBar().addMenu(title) for title in MENUS}
        self.banner, self.recovery_banner = Banner(), Banner()
        self.source, self.welcome, self.canvas = SourcePanel(workbench), Welcome(), Canvas(workbench.document)
        searches = self.segment_controller = SegmentController(workbench)
        stage = self.stage = Stage(self.canvas, workbench.document)
        self.question, self.results = SegmentQuestionPanel(searches), SegmentResults(searches, stage)
        self.toolbox = Toolbox(self.canvas, workbench)
        self.edit_actions = EditActions(workbench, self.toolbox, menus["Edit"], menus["Segments"])
        self.segments = SegmentPanel(workbench, self.edit_actions)
        self.projects = Projects(workbench)
        self.autosave = Autosave(workbench, self.projects, self.recovery_banner)
        self.opener, self.exchange = Opener(workbench, self.projects), Exchange(workbench)
        tables = self.attribute_controller = AttributeController(workbench)
        attributes = self.attributes, self.attribute_results = AttributePanel(tables), AttributeResults(tables, stage)
        self.part_actions = PartActions(workbench, self.projects, menus["Parts"])
        self.parts = PartsPanel(self.part_actions)
        self.part_bar = PartBar(
            workbench, lambda: isinstance(self.toolbox.current, Select), self.canvas, menus["Parts"]
        )
        self.modes = Modes(workbench.document, self.segments, (self.question, self.results), attributes, self.parts)
        self.exporter = Exporter(workbench, lambda: self.modes.view)
        self.studies = StudyActions(workbench, self.projects, self._explain_segments, ask_for_set_up)
        self.attribute_actions = AttributeActions(tables, *attributes, self.projects, menus["Attributes"])
        self.comparisons = ComparisonWindow(workbench)
        self._side_lanes = (self.toolbox.tiles.lane, tables.preview, tables.proposal, tables.listing, tables.lane)

        self.workspace = Workspace(self)
        self._lay_out()
        self._connect()
        self._connect_editor()
        self.teaching = Teaching(self)
        stops = Stops(self.source, self.canvas, stage.after, self.toolbox, self.question)
        self.help = Help(self, menus["Help"], Tour(self, workbench, stops, self.show_example))
        build_menus(self)
        self.workspace.add_actions()
        workbench.document.listen(Change.FILE, self._show_title)

    def start(self, file: Path | None) -> None:
        self.autosave.offer_recovery()
        self.workspace.carrying_on.start(file)

    def escape(self) -> None:
        """Back out of one thing: a gesture, or running work, or the selection."""
        if self.toolbox.abandon():
            return
        lanes = (self.workbench.preview, self.segment_controller.lane, *self._side_lanes)  # A stray Esc stops no save.
        running = [lane for lane in lanes if lane.busy]
        for lane in running:
            lane.cancel()
        if not running:
            self.workbench.document.select(())

    def explain(self) -> None:
        if self.modes.teaches:
            self.teaching.explain()
        else:
            self.modes.question.explain()

    def show_example(self, example: Example) -> None:
        self.opener.open_example(example, self._ask_why)

    def set_theme(self, theme: str) -> None:
        self.theme = theme
        self.preferences.set("theme", theme)
        apply_theme(self, theme)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if local_files(event.mimeData()) or event.mimeData().hasImage():
            event.setDropAction(Qt.DropAction.CopyAction)  # A move would let the file manager delete the original.
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        self.opener.open_data(event.mimeData())
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not (self.workspace.may_close() and self.projects.may_discard() and self.attribute_actions.training.close()):
            event.ignore()
            return
        self.preferences.set("geometry", self.saveGeometry())
        self.modes.pause()
        self.workspace.shut_down()
        self.workbench.shut_down()
        self.autosave.close()
        event.accept()

    def _lay_out(self) -> None:
        self.picture_view = PictureView(self.stage, self.toolbox, self.part_bar, self.source, self.modes)
        self.stage.show_progress_of(self.question.progress)
        body = QWidget()
        body.setLayout(column(self.recovery_banner, self.banner, self.workspace, spacing=0))
        self.setCentralWidget(body)
        self._hint = OneLine(Role.PlaceholderText)
        self.workspace.set_picture_view(self.picture_view, self._hint)
        self.statusBar().setContentsMargins(8, 0, 0, 0)
        self.statusBar().addWidget(self._hint, 1)
        for lane in (self.workbench.preview, self.workbench.background, *self._side_lanes):
            strip = ProgressStrip(lane)
            self.statusBar().addPermanentWidget(strip)
            self.statusBar().setFixedHeight(strip.sizeHint().height() + 4)
            strip.hide()
        restore_size(self, self.preferences.state("geometry"))

    def _connect(self) -> None:
        workbench, source, results, canvas = self.workbench, self.source, self.results, self.canvas
        source.open_model.clicked.connect(self.opener.ask_for_model)
        source.set_up.clicked.connect(self.opener.models.adjust_model)
        source.parts.mapping_wanted.connect(self.opener.models.adjust_deep_pixels)
        source.parts.region_wanted.connect(self.opener.choose_region)
        source.parts.page_chosen.connect(self._open_page)
        source.class_clicked.connect(lambda rank: self.modes.question.ask_about(rank))
        self.opener.folder_dropped.connect(self.studies.open)
        self.welcome.example_chosen.connect(self.show_example)
        self.welcome.picture_wanted.connect(self.opener.ask_for_picture)
        self.welcome.study_wanted.connect(self.studies.ask)
        self.welcome.comparison_wanted.connect(lambda: self.studies.ask(compare=True))
        canvas.hovered.connect(results.highlight)
        results.step_wanted.connect(self._take_step)
        results.hovered.connect(canvas.highlight)
        results.provisional_changed.connect(self._mark_evidence)
        self.modes.currentChanged.connect(lambda _: self._mark_evidence(None))
        workbench.failed.connect(self.banner.report)
        for view in (results, self.attribute_results):
            view.export_button.setMenu(self.exporter.menu)
            view.changed.connect(self.exporter.refresh)
        self.modes.currentChanged.connect(lambda _: self.exporter.refresh())
        self.exporter.refresh()
        for refresh in (source.parts.refresh, self.welcome.update_captions):
            workbench.opening_ended.connect(refresh)
        workbench.saved.connect(lambda path: show_saved(self, path))
        QApplication.styleHints().colorSchemeChanged.connect(self._follow_system_theme)

    def _connect_editor(self) -> None:
        segments, projects = self.segments, self.projects
        self.toolbox.hint_changed.connect(self._hint.setText)
        self.toolbox.group.triggered.connect(lambda _: self.stage.as_seen.setChecked(False))  # It covers the canvas.
        self.toolbox.tiles.on_chosen = self._ask_why
        self.question.form.fill.activated.connect(lambda _: self.toolbox.what_if.refresh())
        segments.list.entered.connect(lambda index: self.canvas.highlight(segments.table.ids[index.row()]))
        segments.left.connect(lambda: self.canvas.highlight(None))
        segments.name.returnPressed.connect(self.canvas.setFocus)
        self.opener.mask_dropped.connect(self.exchange.import_mask)
        projects.troubled.connect(self.banner.report)
        projects.used.connect(lambda _: self.banner.hide())
        self.workbench.document.listen(Change.SEGMENTS, self.banner.hide)

    def _open_page(self, page: int) -> None:
        if not self.opener.open_page(page):
            self.source.parts.refresh()

    def _explain_segments(self) -> None:
        self.modes.setCurrentIndex(0)
        self.explain()

    def _ask_why(self) -> None:
        self.modes.setCurrentIndex(0)
        self.question.ask_about(0)
        self.explain()

    def _take_step(self, key: str) -> None:
        if key == "setup":
            self.opener.models.adjust_model()
        else:
            self.modes.setCurrentIndex(1)

    def _mark_evidence(self, provisional: tuple[int, ...] | None) -> None:
        """An EdC's marks would be misread beside an answer about attributes, or as a part."""
        self.canvas.show_provisional(() if self.modes.currentIndex() else provisional)

    def _follow_system_theme(self) -> None:
        self.set_theme(self.theme)

    def _show_title(self) -> None:
        document = self.workbench.document
        named = document.path or document.subject.picture
        self.setWindowTitle(f"{named.name}[*] – Counterlens" if named else "Counterlens")
        self.setWindowModified(document.is_modified)
