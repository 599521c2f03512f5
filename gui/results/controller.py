"""What the controllers of both kinds of explanation share."""

from PySide6.QtCore import QObject, Signal

from counterlens.core.project.document import Change
from counterlens.gui.session.workbench import Workbench
from counterlens.gui.tasks.lanes import Lane


class Controller(QObject):
    """Turns one kind of question into tasks on its `lane`, and their results into changes of the document."""

    started = Signal()

    def __init__(self, workbench: Workbench, outdated_by: Change) -> None:
        super().__init__(workbench)
        self.workbench, self.document = workbench, workbench.document
        self.lane = Lane(self, keeps_unfinished=True)
        self.document.listen(outdated_by, self.lane.drop)
