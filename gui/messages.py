"""Errors and progress, shown in place and never in a dialog."""

import time
from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QProgressBar, QPushButton, QSizePolicy, QWidget

from counterlens.core import Progress
from counterlens.core.documents.wording import time_left
from counterlens.gui.theme import Role
from counterlens.gui.widgets import OneLine, column, configure, icon_button, label, row
from counterlens.gui.worker import Lane


class Banner(QFrame):
    """One error, until it is dismissed or put right."""

    def __init__(self) -> None:
        super().__init__()
        configure(self, frameShape=QFrame.Shape.StyledPanel, autoFillBackground=True)
        self.setBackgroundRole(Role.Base)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.message = label(role=Role.BrightText, bold=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.message.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._offers = row()
        self.setLayout(
            row(self.message, self._offers, icon_button("close", "Dismiss the message", self.hide), margin=6)
        )
        self.hide()

    def report(self, message: str, offers: Mapping[str, Callable[[], object]] | None = None) -> None:
        """`offers` are buttons that may put the matter right."""
        self.message.setText(message)
        for old in self.findChildren(QPushButton):
            old.hide()
            old.deleteLater()
        for title, action in (offers or {}).items():
            button = QPushButton(title)
            button.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
            button.clicked.connect(lambda _=False, action=action: action())
            self._offers.addWidget(button)
        self.show()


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

    def _show_progress(self, progress: Progress) -> None:
        if progress.stage != self._stage[0] or progress.done < self._bar.value():
            self._stage = (progress.stage, time.monotonic())
        left = time_left(progress.done / (progress.total or 1), time.monotonic() - self._stage[1])
        self.stage.setText(f"{progress.stage} ({left})" if left else progress.stage)
        self.count.setText(f"{progress.done:,} of {progress.total:,} {progress.unit}" if progress.total else "")
        self._bar.setRange(0, progress.total)
        self._bar.setValue(progress.done)
