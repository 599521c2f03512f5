"""A running study's progress, with Pause and Cancel."""

from PySide6.QtWidgets import QProgressBar, QPushButton, QWidget

from counterlens.core import Progress
from counterlens.core.studies.workers import Workers
from counterlens.core.tasks import Task
from counterlens.gui.tasks.lanes import Lane
from counterlens.gui.widgets.controls import OneLine, configure, row


class RunBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.lane = Lane(self)
        self._workers = Workers()
        self.text = OneLine()
        self._bar = configure(QProgressBar(), textVisible=False, maximumHeight=10, accessibleName="Progress")
        self.pause_button = configure(QPushButton("Pause"), checkable=True)
        self.cancel_button = configure(QPushButton("Cancel"), toolTip="Stop. The results so far are kept")
        layout = row(self._bar, self.text, self.pause_button, self.cancel_button, spacing=10)
        layout.setStretch(0, 1)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.hide()
        self.pause_button.toggled.connect(self._pause)
        self.cancel_button.clicked.connect(self.lane.cancel)
        self.lane.progressed.connect(self._show_progress)
        self.lane.busy_changed.connect(self.setVisible)

    def start(self, task: Task[object], workers: Workers) -> None:
        self._workers = workers
        self.pause_button.setChecked(False)
        self._show_progress(Progress("Starting"))
        self.lane.start(task, lambda _: None)

    def _pause(self, paused: bool) -> None:
        (self._workers.paused.set if paused else self._workers.paused.clear)()
        self.pause_button.setText("Go on" if paused else "Pause")

    def _show_progress(self, progress: Progress[object]) -> None:
        counted = f": {progress.done:,} of {progress.total:,} {progress.unit}" if progress.total else ""
        self.text.setText(progress.stage + counted)
        self._bar.setRange(0, progress.total)
        self._bar.setValue(progress.done)
