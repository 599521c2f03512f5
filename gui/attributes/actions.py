"""The Attributes menu: packs, samples and further pictures."""

import random
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QInputDialog, QMenu

from counterlens.core import Sample
from counterlens.core.attributes.packs.manifest import MANIFEST
from counterlens.core.attributes.packs.storage import locate
from counterlens.core.attributes.settings import BORROWED, EDITS
from counterlens.core.project.document import Change
from counterlens.core.project.subject import OpenRequest
from counterlens.gui.attributes.controller import AttributeController
from counterlens.gui.attributes.panel import AttributePanel
from counterlens.gui.attributes.results import AttributeResults
from counterlens.gui.attributes.training_dialog import TrainingDialog
from counterlens.gui.session.projects import Projects
from counterlens.gui.tasks.lanes import Lane
from counterlens.gui.widgets.controls import add_action
from counterlens.gui.widgets.file_dialogs import PICTURES

PACK_FILTER = f"Attribute packs (*.zip {MANIFEST});;All files (*)"
SAMPLE_NUMBERS = 100_000
SAMPLES_ADDED = 4


class AttributeActions:
    def __init__(
        self,
        controller: AttributeController,
        panel: AttributePanel,
        results: AttributeResults,
        projects: Projects,
        menu: QMenu,
    ) -> None:
        workbench = self._workbench = controller.workbench
        self._controller, self._document = controller, controller.document
        self._panel, self._results, self._projects = panel, results, projects
        self.training = TrainingDialog(workbench.window, Lane(workbench))
        self.training.trained.connect(self._use)
        self._panel.training_wanted.connect(self.train)
        self._panel.sample_button.clicked.connect(self.new_sample)
        self._results.add_button.clicked.connect(self.add_pictures)
        projects.loaded.connect(self._show_project)
        workbench.opened.connect(self._show_kept_table)
        self._controller.lane.failed.connect(
            lambda text: None if self._panel.isVisible() else workbench.failed.emit(text)
        )
        self._fill_menu(menu)

    def new_sample(self) -> None:
        self._open_sample(random.randrange(SAMPLE_NUMBERS))

    def ask_for_sample(self) -> None:
        number, accepted = QInputDialog.getInt(self._workbench.window, "Sample", "Number of the sample", 0, 0)
        if accepted:
            self._open_sample(number)

    def add_pictures(self) -> None:
        if paths := self._workbench.dialogs.ask_to_open_several("Add pictures", PICTURES):
            self._controller.explain_others(paths, self._document.question.for_other_pictures)

    def add_samples(self) -> None:
        self._controller.explain_samples(SAMPLES_ADDED, self._document.question.for_other_pictures)

    def glance(self) -> None:
        self._show_tab()
        self._panel.error.hide()
        question, sources = self._document.question, self._panel.sources
        asked = question.changing(attributes=sources.pack) if sources.source == EDITS else question
        self._controller.glance(asked.attribute_settings)

    def open_pack(self) -> None:
        if path := self._workbench.dialogs.ask_to_open(f"Open a pack: a zip archive, or its {MANIFEST}", PACK_FILTER):
            self._use(str(locate(path)))

    def train(self) -> None:
        self.training.offer(self._panel.sources.pack)

    def _fill_menu(self, menu: QMenu) -> None:
        add_action(menu, "Ask about &Attributes", self._show_tab, "Ctrl+2")
        menu.addSeparator()
        more = QMenu(self._panel)
        self._panel.more_button.setMenu(more)

        def add(text: str, slot: Callable[[], object], *keys: str, needs: Callable[[], object] = lambda: True) -> None:
            action = add_action(menu, text, slot, *keys)
            more.addAction(action)
            self._document.listen(Change.MODEL, lambda: action.setEnabled(bool(needs())))
            for signal in (self._controller.prepared, self._panel.sources.currentIndexChanged):
                signal.connect(lambda *_: action.setEnabled(bool(needs())))

        def has_model() -> bool:
            return self._document.subject.classifier is not None

        add("&Borrow from Your Examples", partial(self._use_source, BORROWED), needs=has_model)
        add("&New Sample", self.new_sample, "Ctrl+G")
        add("Sample by N&umber…", self.ask_for_sample)
        add("Add &Pictures to the Table…", self.add_pictures, needs=lambda: self._controller.explainer)
        add(
            f"Add {SAMPLES_ADDED} &Samples to the Table",
            self.add_samples,
            needs=lambda: self._controller.explainer and self._panel.sources.is_pack,
        )
        add("Model at a &Glance", self.glance, needs=has_model)
        add("&Open a Pack…", self.open_pack)
        add("&Train the Pack…", self.train)

    def _show_tab(self) -> None:
        self._document.ask(replace(self._document.question, kind="attributes"))

    def _use_source(self, source: str) -> None:
        self._panel.sources.choose(source)
        self._show_tab()

    def _use(self, source: str) -> None:
        self._controller.reload_pack()
        self._panel.use(source)
        self._show_tab()

    def _open_sample(self, number: int) -> None:
        pack = self._panel.sources.pack
        self._controller.generate(
            pack, Sample(number), lambda picture: self._projects.open_picture(OpenRequest(picture))
        )
        self._show_tab()

    def _show_kept_table(self, request: OpenRequest) -> None:
        if request.picture and self._document.picture_rows:
            self._show_project()

    def _show_project(self) -> None:
        """Its latest table about the open picture comes back, with the question that it answers."""
        document = self._document
        own = document.picture_rows
        if own:
            self._panel.sources.chosen = True
            document.ask(document.question.with_attributes(own[-1].settings))
        self._results.show_result(own[-1] if own else None)
        if document.tables.results and not (document.explanation or document.is_teaching):
            self._show_tab()
