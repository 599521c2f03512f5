"""When the set-up dialogs appear, and what becomes of their answers."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from counterlens.core import ModelChoice
from counterlens.core.models.catalog import open_model
from counterlens.core.models.classifier import ModelRecord
from counterlens.core.models.profile_files import remember
from counterlens.core.models.setup import Setup
from counterlens.core.project.subject import OpenRequest
from counterlens.core.tasks import as_task
from counterlens.gui.model_setup.deep_form import DeepDialog
from counterlens.gui.model_setup.dialog import ModelDialog
from counterlens.gui.session.workbench import Workbench


class ModelSetup:
    def __init__(self, workbench: Workbench) -> None:
        self._workbench, self._document = workbench, workbench.document
        self._window, self._dialogs = workbench.window, workbench.dialogs
        workbench.opened.connect(self._ask_if_needed)

    def open_file(self, path: Path) -> None:
        """A model opens at once if its set-up is remembered, or its files state all of it."""
        choice = ModelChoice(str(path.absolute()))
        self._workbench.preview.queue(open_model(choice), partial(self._open_or_ask, choice))

    def adjust_model(self) -> None:
        model, classifier = self._document.subject.model, self._document.subject.classifier
        if model and classifier:
            choice = ModelChoice(model.source, record=classifier.record)
            self._workbench.preview.queue(open_model(choice), partial(self._ask, model.source))

    def adjust_deep_pixels(self) -> None:
        subject = self._document.subject
        if subject.picture and subject.picture.deep and subject.model and subject.classifier:
            source, record = subject.model.source, subject.classifier.record
            dialog = DeepDialog(self._window, subject.picture, record.profile.deep, record.name)

            def adopt() -> None:
                self._adopt(source, replace(record, profile=replace(record.profile, deep=dialog.form.mapping())))

            dialog.accepted.connect(adopt)
            dialog.open()

    def _open_or_ask(self, choice: ModelChoice, setup: Setup) -> None:
        if setup.is_settled:
            self._workbench.open(OpenRequest(model=choice))
        else:
            self._ask(choice.source, setup)

    def _ask(self, source: str, setup: Setup) -> None:
        dialog = ModelDialog(self._window, self._dialogs, setup, self._document.subject.picture)
        dialog.accepted.connect(lambda: self._adopt(source, dialog.record()))
        dialog.open()

    def _ask_if_needed(self, request: OpenRequest) -> None:
        subject = self._document.subject
        if (request.picture or request.model) and subject.view is None:
            self.adjust_deep_pixels()

    def _adopt(self, source: str, record: ModelRecord) -> None:
        self._workbench.background.queue(as_task("Saving the profile", partial(remember, record)), lambda _: None)
        self._workbench.open(OpenRequest(model=ModelChoice(source, record=record)))
