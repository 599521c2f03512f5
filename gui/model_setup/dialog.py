"""Asks once what a model's files do not say, and shows what the model makes of each answer."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from counterlens.core import Classifier, InputError, Picture, read_picture
from counterlens.core.models.classifier import ModelRecord
from counterlens.core.models.preview import SetupPreview, preview_setup
from counterlens.core.models.profile import Profile
from counterlens.core.models.profile_files import SUFFIX, write_profile
from counterlens.core.models.setup import Setup
from counterlens.core.tasks import as_task
from counterlens.gui.model_setup.check_panel import CheckPanel
from counterlens.gui.model_setup.classes_form import ClassesForm
from counterlens.gui.model_setup.preparation_form import PreparationForm
from counterlens.gui.tasks.lanes import Lane, end_lanes
from counterlens.gui.widgets.banner import Banner
from counterlens.gui.widgets.class_bars import ClassBars, ranking_bars
from counterlens.gui.widgets.controls import STRETCH, OneLine, button, column, configure, heading, label, row
from counterlens.gui.widgets.file_dialogs import PICTURES, FileDialogs
from counterlens.gui.widgets.picture_tile import PictureTile
from counterlens.gui.widgets.theme import Role

Button = QDialogButtonBox.StandardButton
PROFILE_FILTER = f"Profiles (*{SUFFIX} *.json);;All files (*)"
PREVIEW_SIDE = 230
NO_VALUES = "Choose the pixel values that the model was trained on, or let step 3 find them."
CONFIRMED = "This set-up is confirmed."
UNCONFIRMED = "Results will say that the set-up is unconfirmed, until it matches known answers."


class ModelDialog(QDialog):
    def __init__(self, parent: QWidget, dialogs: FileDialogs, setup: Setup, picture: Picture | None) -> None:
        super().__init__(parent)
        configure(self, windowTitle=f"Set up {setup.name}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._setup, self._picture, self._dialogs = setup, picture, dialogs.over(self)
        self._lane, self._opening = Lane(self), Lane(self)
        self._soon = QTimer(self, singleShot=True, interval=0)
        self.banner = Banner()
        self.preparation, self.classes = PreparationForm(setup.input), ClassesForm(setup, self._dialogs)
        self.check = CheckPanel(self._draft, self._dialogs)
        self.tile, self.bars, self._picture_name = PictureTile(caption_lines=0), ClassBars("Top classes"), OneLine()
        self.status = label()
        self.picture_button = button("Choose a picture…", self._ask_for_picture)
        self.import_button = button("Import a profile…", self._ask_for_profile)
        self.export_button = button("Export the profile…", self._export)
        self._buttons = QDialogButtonBox(Button.Ok | Button.Cancel)
        self.ok = self._buttons.button(Button.Ok)
        self._lay_out()
        self._connect()
        self._show_setup(setup)
        self._show_picture(picture)

    def record(self) -> ModelRecord:
        return self._draft().record

    def accept(self) -> None:
        self.ok.setFocus()  # Ends the editing of a cell, which may turn out to be wrong.
        self._try()
        if self.ok.isEnabled():
            super().accept()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Return finishes a field, and must not close the dialog too."""
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)

    def done(self, result: int) -> None:
        self._soon.stop()
        end_lanes(self)
        super().done(result)

    def _lay_out(self) -> None:
        sources = self._setup.metadata.sources
        known = f"What {' and '.join(sources)} state{'s' * (len(sources) == 1)} is filled in. " if sources else ""
        why = f"{known}A wrongly prepared picture gets a confident but meaningless answer, so check the set-up."
        self.tile.setFixedSize(PREVIEW_SIDE, PREVIEW_SIDE)
        self.bars.setFixedWidth(PREVIEW_SIDE)
        left = column(heading("1. Name the classes"), self.classes)
        middle = column(
            heading("2. Say how pictures were prepared in training"),
            label("Whoever trained the model knows. If you do not, step 3 finds out.", role=Role.PlaceholderText),
            self.preparation,
            heading("3. Check against known answers"),
            self.check,
        )
        middle.setStretchFactor(self.check, 1)
        right = column(
            heading("What the model sees"), self.tile, self._picture_name, self.picture_button, self.bars, STRETCH
        )
        body = row(left, middle, right, spacing=20)
        body.setStretch(0, 4)
        body.setStretch(1, 5)
        foot = row(self.import_button, self.export_button, STRETCH, self._buttons)
        layout = column(label(why), self.banner, body, self.status, foot, margin=14, spacing=10)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self.resize(1120, 620)

    def _connect(self) -> None:
        self._buttons.accepted.connect(self.accept)
        self._buttons.rejected.connect(self.reject)
        self._soon.timeout.connect(self._try)
        for changed in (self.preparation.changed, self.classes.changed):
            changed.connect(self._soon.start)
        for refused in (self.classes.refused, self.check.refused, self._opening.failed):
            refused.connect(self.banner.report)
        self._lane.failed.connect(self._show_problem)
        self.check.chosen.connect(self._take_preparation)

    def _show_setup(self, setup: Setup) -> None:
        unknown = setup.open if setup.is_settled else (*setup.open, "positive")
        self.preparation.show_profile(setup.profile, self._picture, unknown)
        self.classes.show_classes(setup.profile, setup.labels, unknown)

    def _show_picture(self, picture: Picture | None) -> None:
        self._picture = self.check.picture = picture
        self._picture_name.setText(picture.name if picture else "No picture yet")
        self.preparation.deep.show_picture(picture)
        self._soon.start()

    def _take_preparation(self, profile: Profile) -> None:
        self.preparation.show_profile(profile, self._picture)
        self._soon.start()

    def _draft(self) -> Classifier:
        """The set-up as it stands, with a placeholder for pixel values that are not chosen yet."""
        profile = replace(self.preparation.profile(), rule=self.classes.rule(), output=self.classes.port.name)
        return self._setup.answered(profile, self.classes.labels())

    def _try(self) -> None:
        self.banner.hide()
        self._lane.drop()
        if self.preparation.deep.channels.are_all_left_out:
            self.tile.show_picture(np.zeros((1, 1, 3), np.uint8))
        try:
            self.check.show_labels(self.classes.labels())
            classifier = self._draft()
            if self._picture and (question := self._picture.question(classifier.profile.deep)):
                raise InputError(f"{self._picture.name} {question.cause}. Choose in step 2.")
        except InputError as error:
            self._show_problem(str(error))
            return
        if self.preparation.has_values:
            self._show_status(CONFIRMED if classifier.profile.confirmed else UNCONFIRMED, is_ready=True)
        else:
            self._show_problem(NO_VALUES)
        if self._picture:
            self._lane.start(preview_setup(classifier, self._picture), self._show_preview)

    def _show_preview(self, preview: SetupPreview) -> None:
        self.tile.show_picture(preview.seen)
        self.bars.show_bars(ranking_bars(preview.ranking) if self.preparation.has_values else [])

    def _show_problem(self, text: str) -> None:
        self.bars.show_bars([])
        self._show_status(text, is_ready=False)

    def _show_status(self, text: str, *, is_ready: bool) -> None:
        self.status.setText(text)
        self.status.setForegroundRole(Role.WindowText if is_ready else Role.BrightText)
        for control in (self.ok, self.export_button):
            control.setEnabled(is_ready)

    def _ask_for_picture(self) -> None:
        if path := self._dialogs.ask_to_open("A picture to try the model on", PICTURES):
            self._opening.start(as_task("Opening", partial(read_picture, path)), self._show_picture)

    def _ask_for_profile(self) -> None:
        if path := self._dialogs.ask_to_open("Import a profile", PROFILE_FILTER, beside=self._setup.path):
            self._opening.start(as_task("Reading", partial(self._setup.with_profile_file, path)), self._show_setup)

    def _export(self) -> None:
        if path := self._dialogs.ask_to_save(f"{Path(self._setup.name).stem}{SUFFIX}", "Profile"):
            try:
                write_profile(path, self.record())
            except InputError as error:
                self.banner.report(str(error))
