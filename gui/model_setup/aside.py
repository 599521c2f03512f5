"""Sets a model up without opening it in the editor."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from counterlens.core import ModelChoice
from counterlens.core.models.profile_files import remember
from counterlens.core.models.setup import Setup
from counterlens.core.tasks import as_task
from counterlens.gui.model_setup.dialog import ModelDialog
from counterlens.gui.session.workbench import Workbench


def ask_for_set_up(
    workbench: Workbench, parent: QWidget, setup: Setup, on_done: Callable[[ModelChoice], object]
) -> None:
    """The answers are remembered, as for the editor's model."""
    dialog = ModelDialog(parent, workbench.dialogs, setup, workbench.document.subject.picture)

    def adopt() -> None:
        record = dialog.record()
        workbench.background.queue(as_task("Saving the profile", partial(remember, record)), lambda _: None)
        on_done(ModelChoice(str(setup.path), record=record))

    dialog.accepted.connect(adopt)
    dialog.open()
