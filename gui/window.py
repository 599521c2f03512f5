"""The main window. It assembles the panels and connects them."""

from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QSplitter, QWidget

from counterlens.core.documents.document import Change
from counterlens.core.documents.subject import Request
from counterlens.core.examples import Example
from counterlens.gui.canvas import Canvas
from counterlens.gui.exporting import Exporter
from counterlens.gui.menus import build_menus
from counterlens.gui.messages import Banner, ProgressStrip
from counterlens.gui.method_panel import MethodPanel
from counterlens.gui.opening import Opener, local_files
from counterlens.gui.preferences import Preferences
from counterlens.gui.results.panel import ResultsPanel
from counterlens.gui.source_panel import SourcePanel
from counterlens.gui.theme import THEMES, apply_theme
from counterlens.gui.welcome import Welcome
from counterlens.gui.widgets import column, configure, row
from counterlens.gui.workbench import Workbench

STATUS_MILLISECONDS = 8000


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        configure(self, acceptDrops=True)
        self.preferences = Preferences()
        self.set_theme(self.preferences.text("theme", THEMES[0]))
        self.workbench = Workbench(self)
        self.opener = Opener(self, self.workbench, self.preferences)
        self.exporter = Exporter(self, self.workbench, self.preferences)
        self.banner = Banner()
        self.source = SourcePanel(self.workbench.document)
        self.welcome = Welcome()
        self.canvas = Canvas(self.workbench.document)
        self.method = MethodPanel(self.workbench)
        self.results = ResultsPanel(self.workbench)
        self._lay_out()
        self._connect()
        build_menus(self)
        self.workbench.document.listen(Change.PICTURE, self._show_picture)

    def start(self, file: Path | None) -> None:
        self.opener.restore_model()
        if file:
            self.opener.open_files([file])

    def explain(self) -> None:
        self.workbench.explain(self.method.settings)

    def show_example(self, example: Example) -> None:
        self.method.ask_about(0)
        self.opener.open_example(example, self.explain)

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
        self.preferences.set("geometry", self.saveGeometry())
        for name, splitter in self._splitters.items():
            self.preferences.set(name, splitter.saveState())
        self.results.player.pause()
        self.workbench.shut_down()
        event.accept()

    def _lay_out(self) -> None:
        centre = QWidget()
        centre.setLayout(row(self.welcome, self.canvas))
        across = _splitter(Qt.Orientation.Horizontal, {self.source: 240, centre: 760, self.method: 300}, grows=1)
        down = _splitter(Qt.Orientation.Vertical, {across: 380, self.results: 270}, grows=0)
        self._splitters = {"across": across, "down": down}
        body = QWidget()
        body.setLayout(column(self.banner, down, spacing=0))
        self.setCentralWidget(body)
        for lane in (self.workbench.preview, self.workbench.background):
            strip = ProgressStrip(lane, lane.drop)
            self.statusBar().addPermanentWidget(strip)
            self.statusBar().setFixedHeight(strip.sizeHint().height() + 4)
            strip.hide()
        self.resize(self.screen().availableSize().boundedTo(QSize(1400, 900)) * 0.96)
        self.restoreGeometry(self.preferences.state("geometry"))
        for name, splitter in self._splitters.items():
            splitter.restoreState(self.preferences.state(name))

    def _connect(self) -> None:
        workbench, source, results, canvas = self.workbench, self.source, self.results, self.canvas
        source.open_picture.clicked.connect(self.opener.ask_for_picture)
        source.open_model.clicked.connect(self.opener.ask_for_model)
        source.model_chosen.connect(self.opener.open_model)
        source.class_clicked.connect(self.method.ask_about)
        self.welcome.example_chosen.connect(self.show_example)
        self.method.explain_requested.connect(self.explain)
        self.method.form.segmentation_changed.connect(lambda wanted: workbench.open(Request(segmentation=wanted)))
        canvas.hovered.connect(results.highlight)
        results.hovered.connect(canvas.highlight)
        results.provisional_changed.connect(canvas.show_provisional)
        for failure in (workbench.preview.failed, workbench.background.failed, self.opener.refused):
            failure.connect(self.banner.report)
        workbench.opened.connect(self.banner.hide)
        workbench.preview.busy_changed.connect(self._show_models)
        workbench.saved.connect(lambda path: self.statusBar().showMessage(f"Saved {path}", STATUS_MILLISECONDS))
        QApplication.styleHints().colorSchemeChanged.connect(self._follow_system_theme)

    def _follow_system_theme(self) -> None:
        self.set_theme(self.theme)

    def _show_models(self, busy: bool) -> None:
        if not busy:
            self.source.show_model()
            self.welcome.update_captions()

    def _show_picture(self) -> None:
        picture = self.workbench.document.subject.picture
        self.setWindowTitle(f"{picture.name} – Counterlens" if picture else "Counterlens")
        self.welcome.setVisible(picture is None)
        self.canvas.setVisible(picture is not None)
        self.method.setVisible(picture is not None)


def _splitter(orientation: Qt.Orientation, sizes: dict[QWidget, int], *, grows: int) -> QSplitter:
    splitter = QSplitter(orientation, childrenCollapsible=False)
    for widget in sizes:
        splitter.addWidget(widget)
    splitter.setStretchFactor(grows, 1)
    splitter.setSizes(list(sizes.values()))
    return splitter
