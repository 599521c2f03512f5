"""Trains a pack's shift predictors, while the rest of the window stays usable."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QDialog, QDoubleSpinBox, QFormLayout, QLayout, QMessageBox, QPushButton, QWidget

from counterlens.core.attributes import wording
from counterlens.core.attributes.learning.training import LEAST_EFFORT, MOST_EFFORT, TrainingSettings
from counterlens.core.attributes.packs.assembly import name_at, train_pack
from counterlens.core.attributes.packs.manifest import PackManifest
from counterlens.core.attributes.packs.storage import users_packs
from counterlens.core.files import unused_folder
from counterlens.gui.tasks.lanes import Lane
from counterlens.gui.tasks.progress_strip import ProgressStrip
from counterlens.gui.widgets.banner import Banner
from counterlens.gui.widgets.controls import STRETCH, column, configure, confirm, label, row
from counterlens.gui.widgets.text_table import TextTable
from counterlens.gui.widgets.theme import Role

Button = QMessageBox.StandardButton
STOP = "Stop the training? What it has learned so far is lost."
ABOUT = (
    "Training teaches a pack how to turn each attribute up or down. It runs on this computer, on generated pictures "
    "alone, and takes some minutes. The result is a new pack in your list; the one you start from stays as it is."
)


class TrainingDialog(QDialog):
    trained = Signal(str)

    def __init__(self, window: QWidget, lane: Lane) -> None:
        super().__init__(window)
        configure(self, windowTitle="Train a pack")
        self._lane, self._source, defaults = lane, "", TrainingSettings()
        self.gamma = configure(QDoubleSpinBox(), decimals=3, maximum=10, singleStep=0.01, value=defaults.gamma)
        self.effort = configure(QDoubleSpinBox(), minimum=LEAST_EFFORT, maximum=MOST_EFFORT, value=defaults.effort)
        configure(self.effort, singleStep=0.25, accessibleName="Effort")
        self.gamma.setAccessibleName("Stay close")
        self.train_button, close = QPushButton("Train"), QPushButton("Close")
        self.status, self.error, self.report = label(bold=True), Banner(), TextTable("Quality of the new pack")
        self.report.setFixedHeight(150)
        self.progress = ProgressStrip(lane, stacked=True)
        form = QFormLayout()
        form.addRow(
            "Stay close",
            row(self.gamma, _hint("Higher changes the picture less, but misses more requests (the paper's γ)")),
        )
        form.addRow("Effort", row(self.effort, _hint("Higher learns from more pictures, and takes longer")))
        buttons = row(STRETCH, self.train_button, close)
        parts = (self.status, label(ABOUT), form, self.error, self.progress, self.report, buttons)
        layout = column(*parts, margin=14, spacing=10)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)  # It grows and shrinks with what it shows.
        self.setLayout(layout)
        self.train_button.clicked.connect(self._train)
        close.clicked.connect(self.close)
        lane.failed.connect(self.error.report)
        lane.busy_changed.connect(self._show_busy)

    def offer(self, source: str) -> None:
        """Training that is under way goes on."""
        if not self._lane.busy:
            self._source = source
            self.status.setText(f"Pack: {Path(source).name}")
            self.report.hide()
            self.error.hide()
        self.show()
        self.raise_()

    def reject(self) -> None:
        self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._lane.busy and confirm(self, "Training", STOP, Button.Yes | Button.No) != Button.Yes:
            event.ignore()
            return
        self._lane.drop()
        event.accept()

    def _train(self) -> None:
        self.error.hide()
        self.report.hide()
        out = unused_folder(users_packs(), f"{name_at(Path(self._source))} trained")
        settings = TrainingSettings(self.gamma.value(), self.effort.value())
        self._lane.start(train_pack(self._source, out, settings), self._show_report)

    def _show_busy(self, busy: bool) -> None:
        for control in (self.gamma, self.effort, self.train_button):
            control.setEnabled(not busy)

    def _show_report(self, manifest: PackManifest) -> None:
        assert manifest.report
        self.status.setText(f"“{manifest.name}” was trained in {manifest.report.seconds:.0f} s, and is now in use.")
        self.report.show_rows([wording.QUALITY_HEADER, *map(wording.quality, manifest.report.quality)])
        self.report.show()
        self.trained.emit(manifest.name)


def _hint(text: str) -> QWidget:
    return configure(label(text, role=Role.PlaceholderText), wordWrap=False, minimumWidth=520)
