"""A lane's progress, shown in place."""

import time

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QPushButton, QSizePolicy, QWidget

from counterlens.core import Progress
from counterlens.core.tasks import time_left
from counterlens.gui.tasks.lanes import Lane
from counterlens.gui.widgets.controls import OneLine, column, configure, row
from counterlens.gui.widgets.theme import Role


class ProgressStrip(QWidget):
    """What a lane is doing, while it is busy."""

    def __init__(self, lane: Lane, *, stacked: bool = False) -> None:
        super().__init__()
        self._stage = ("", 0.0)
        self.stage, self.count = OneLine(), OneLine(Role.PlaceholderText)
        self._bar = configure(QProgressBar(), textVisible=False, maximumHeight=8, accessibleName="Progress")
        self.cancel_button = configure(QPushButton("Cancel"), toolTip="Stop (Esc)")
        self.cancel_button.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.cancel_button.clicked.connect(lane.cancel)
        if stacked:
            self.setLayout(column(self.stage, self._bar, row(self.count, self.cancel_button), spacing=3))
        else:
            self.stage.setMinimumWidth(200)
            self.count.setMinimumWidth(150)
            self._bar.setFixedWidth(160)
            self.setLayout(row(self.stage, self._bar, self.count, self.cancel_button))
        self.hide()
        # Most work in the status bar is over before it could be read.
        self._appear = QTimer(self, singleShot=True, interval=0 if stacked else 250)
        self._appear.timeout.connect(self.show)
        lane.busy_changed.connect(self._reset)
        lane.progressed.connect(self._show_progress)

    def _reset(self, busy: bool) -> None:
        self._show_progress(Progress("Working"))
        if busy:
            self._appear.start()
        else:
            self._appear.stop()
            self.hide()

    def _show_progress(self, progress: Progress[object]) -> None:
        if progress.stage != self._stage[0] or progress.done < self._bar.value():
            self._stage = (progress.stage, time.monotonic())
        left = time_left(time.monotonic() - self._stage[1], progress.done / (progress.total or 1))
        self.stage.setText(f"{progress.stage} (≤ {left})" if left else progress.stage)  # A search may well end sooner.
        self.count.setText(f"{progress.done:,} of {progress.total:,} {progress.unit}" if progress.total else "")
        self._bar.setRange(0, progress.total)
        self._bar.setValue(progress.done)
