"""The Attributes menu: packs, samples, further pictures, and exports."""

import random
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QInputDialog, QMenu

from counterlens.core import AttributeExplanation, Sample
from counterlens.core.attributes import export, sheets
from counterlens.core.attributes.packs.manifest import MANIFEST
from counterlens.core.attributes.packs.storage import locate
from counterlens.core.attributes.settings import EDITS
from counterlens.core.documents.document import Change
from counterlens.core.documents.figures import write_film
from counterlens.core.documents.subject import Request
from counterlens.core.files import unused_folder
from counterlens.gui.attributes.results import GLANCE
from counterlens.gui.attributes.training_dialog import TrainingDialog
from counterlens.gui.file_dialogs import PICTURES
from counterlens.gui.widgets import add_action
from counterlens.gui.worker import Lane

if TYPE_CHECKING:
    from counterlens.gui.window import MainWindow

PACK_FILTER = f"Attribute packs (*.zip {MANIFEST});;All files (*)"
SAMPLE_NUMBERS = 100_000
SAMPLES_ADDED = 4


class AttributeActions:
    def __init__(self, window: "MainWindow") -> None:
        self._window, self._desk, self._document = window, window.desk, window.workbench.document
        self._panel, self._results = window.attributes, window.attribute_results
        self.training = TrainingDialog(window, Lane(window.workbench))
        self.training.trained.connect(self._use)
        self._panel.training_wanted.connect(self.train)
        self._panel.sample_button.clicked.connect(self.new_sample)
        self._results.add_button.clicked.connect(self.add_pictures)
        window.projects.loaded.connect(self._show_project)
        self._desk.explanation.failed.connect(
            lambda text: None if self._panel.isVisible() else window.banner.report(text)
        )
        self._fill_menu(window.menus["Attributes"])

    def new_sample(self) -> None:
        self._open_sample(random.randrange(SAMPLE_NUMBERS))

    def ask_for_sample(self) -> None:
        number, accepted = QInputDialog.getInt(self._window, "Sample", "Number of the sample", 0, 0)
        if accepted:
            self._open_sample(number)

    def add_pictures(self) -> None:
        if paths := self._window.dialogs.ask_to_open_several("Add pictures", PICTURES):
            self._desk.explain_others(paths, self._panel.settings_for_others())

    def add_samples(self) -> None:
        self._desk.explain_samples(SAMPLES_ADDED, self._panel.settings_for_others())

    def glance(self) -> None:
        self._show_tab()
        self._panel.error.hide()
        self._desk.glance(replace(self._panel.settings(), attributes=self._panel.sources.pack, strengthen=False))

    def open_pack(self) -> None:
        if path := self._window.dialogs.ask_to_open(f"Open a pack: a zip archive, or its {MANIFEST}", PACK_FILTER):
            self._use(str(locate(path)))

    def train(self) -> None:
        self.training.offer(self._panel.sources.pack)

    def save_table(self) -> None:
        if (results := self._exported()) and (path := self._ask_to_save(".csv", "Table")):
            self._window.workbench.export(sheets.write_csv(results, path), path)

    def save_animation(self) -> None:
        if (results := self._exported()) and (path := self._ask_to_save(".gif", "Animation")):
            self._window.workbench.export(write_film(export.attribute_film(results[0]), path), path)

    def save_everything(self) -> None:
        results = self._exported()
        glance = self._document.tables.glance if self._results.tabs.currentIndex() == GLANCE else None
        if results and (parent := self._window.dialogs.ask_for_folder("Choose where to make the folder")):
            folder = unused_folder(parent, "attributes")
            one = export.write_attribute_folder(results[0], folder)
            task = one if len(results) == 1 else export.write_joint_folder(results, folder, glance)
            self._window.workbench.export(task, folder)

    def _ask_to_save(self, suffix: str, kind: str) -> Path | None:
        shown, name = self._results.shown, f"attributes{suffix}"
        offered = self._window.file_names.for_export(shown[0].name, name) if len(shown) == 1 else name
        return self._window.dialogs.ask_to_save(offered, kind)

    def _exported(self) -> list[AttributeExplanation]:
        """The results in view, under the names that exports give to files."""
        names = self._window.file_names
        return [replace(each, name=names(each.name)) if each.sample is None else each for each in self._results.shown]

    def _fill_menu(self, menu: QMenu) -> None:
        add_action(menu, "Ask about &Attributes", self._show_tab, "Ctrl+2")
        add_action(self._window.menus["Explain"], "Ask about &Segments", self._show_segments, "Ctrl+1")
        menu.addSeparator()
        more = QMenu(self._panel)
        self._panel.more_button.setMenu(more)

        def add(text: str, slot: Callable[[], object], *keys: str, needs: Callable[[], object] = lambda: True) -> None:
            action = add_action(menu, text, slot, *keys)
            more.addAction(action)
            self._document.listen(Change.MODEL, lambda: action.setEnabled(bool(needs())))
            for signal in (self._desk.prepared, self._panel.sources.currentIndexChanged):
                signal.connect(lambda *_: action.setEnabled(bool(needs())))

        def has_model() -> bool:
            return self._document.subject.classifier is not None

        add("&New Sample", self.new_sample, "Ctrl+G")
        add("Sample by N&umber…", self.ask_for_sample)
        add("Add &Pictures to the Table…", self.add_pictures, needs=lambda: self._desk.explainer)
        add(
            f"Add {SAMPLES_ADDED} &Samples to the Table",
            self.add_samples,
            needs=lambda: self._desk.explainer and self._panel.sources.source != EDITS,
        )
        add("Model at a &Glance", self.glance, needs=has_model)
        add("&Open a Pack…", self.open_pack)
        add("&Train the Pack…", self.train)
        menu.addSeparator()
        exports = menu.addMenu("&Export the Result")
        add_action(exports, "&Copy the Table", lambda: self._results.sheet_view.copy())
        add_action(exports, "&Table as CSV…", self.save_table)
        animation = add_action(exports, "&Animation of the Changes…", self.save_animation)
        add_action(exports, "&Everything in a Folder…", self.save_everything)
        reports = self._window.studies.add_reports(exports)
        self._results.export_button.setMenu(exports)

        def enable_exports() -> None:
            exports.setEnabled(bool(self._results.shown))
            animation.setEnabled(self._results.shown == (self._results.result,))
            for report in reports:  # It is about the open picture, and another's table may be on show.
                report.setEnabled(any(each in self._results.shown for each in self._document.picture_rows))

        self._results.view_changed.connect(enable_exports)
        enable_exports()

    def _show_tab(self) -> None:
        self._window.modes.setCurrentWidget(self._panel)

    def _show_segments(self) -> None:
        self._window.modes.setCurrentIndex(0)

    def _use(self, source: str) -> None:
        self._desk.reload_pack()
        self._panel.use(source)
        self._show_tab()

    def _open_sample(self, number: int) -> None:
        pack = self._panel.sources.pack
        self._desk.generate(pack, Sample(number), lambda picture: self._window.opener.open_picture(Request(picture)))
        self._show_tab()

    def _show_project(self) -> None:
        """Its latest table about the open picture comes back, with the question that it answers."""
        document = self._document
        own = document.picture_rows
        self._results.show_result(own[-1] if own else None)
        if own:
            self._panel.show_settings(own[-1].settings)
        if document.tables.results and not document.explanation:
            self._show_tab()
