"""Asks what to study."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QDialog, QFormLayout, QLineEdit, QPushButton, QWidget

from counterlens.core import AttributeSettings, ModelChoice, SearchSettings
from counterlens.core.documents import project
from counterlens.core.documents.subject import Subject
from counterlens.core.files import unused_folder
from counterlens.core.segments import masks
from counterlens.core.studies.plan import TRUE_CLASS, StudyPlan
from counterlens.core.studies.wording import TARGETS
from counterlens.gui.file_dialogs import FileDialogs, name_filter
from counterlens.gui.settings_form import SettingsForm
from counterlens.gui.theme import Role
from counterlens.gui.widgets import STRETCH, choice, column, configure, heading, label, lay_out_dialog, row

TABLES = name_filter("Tables", (".csv", ".tsv", ".txt"))
MASKS = name_filter("Projects and masks", (project.SUFFIX, *masks.SUFFIXES))


class PathField(QWidget):
    def __init__(self, name: str, otherwise: str, ask: Callable[[], Path | None]) -> None:
        super().__init__()
        self.edit = configure(QLineEdit(), accessibleName=name, placeholderText=otherwise, minimumWidth=290)
        button = configure(QPushButton("Choose…"), autoDefault=False, accessibleName=f"Choose: {name}")
        button.clicked.connect(lambda: self.edit.setText(str(ask() or self.edit.text())))
        self.setLayout(row(self.edit, button))
        self.setFocusProxy(self.edit)

    @property
    def path(self) -> Path | None:
        text = self.edit.text().strip().strip('"')  # Windows copies a path with quotes.
        return Path(os.path.expanduser(text)) if text else None  # noqa: PTH111 (never raises)


class StudyDialog(QDialog):
    """The model and the automatic segments are those of the main window, where they can be tried out first."""

    def __init__(
        self,
        parent: QWidget,
        dialogs: FileDialogs,
        subject: Subject,
        settings: SearchSettings,
        attributes: AttributeSettings | None,
    ) -> None:
        super().__init__(parent)
        assert subject.classifier and subject.model
        self._model: ModelChoice = ModelChoice(subject.model.source, record=subject.classifier.record)
        self._segmentation, self._attributes = subject.segmentation, attributes
        self.folder = PathField("Pictures", "A folder, with its subfolders", lambda: dialogs.ask_for_folder("Pictures"))
        self.truth = PathField(
            "True classes", "From the names of the folders", lambda: dialogs.ask_to_open("True classes", TABLES)
        )
        self.segments = PathField(
            "One map for all", "Each picture's own segments", lambda: dialogs.ask_to_open("Segments", MASKS)
        )
        self.out = PathField("Results", "A new folder beside the pictures", lambda: dialogs.ask_for_folder("Results"))
        self.target = choice("Question", TARGETS)
        for index, name in enumerate(subject.classifier.labels.names):
            self.target.addItem(f"Why not {name}?", index)
        self.target.setCurrentIndex(self.target.findData(""))
        self.masks_beside = configure(QCheckBox("Use masks and projects beside the pictures"), checked=True)
        self.contributions = QCheckBox("Share out each change among its segments")
        self.with_attributes = configure(QCheckBox("Add the table set in the Attributes tab"), enabled=bool(attributes))
        self.form = SettingsForm()
        self.form.show_settings(settings)
        self.form.seed.setValue(settings.seed)
        self.form.replacement.setToolTip("One fill serves the whole study. Automatic chooses it on a sample")
        fields = QFormLayout()
        fields.addRow("Model", label(subject.classifier.record.name, bold=True))
        for name, field in (
            ("&Pictures", self.folder),
            ("&True classes", self.truth),
            ("&Question", self.target),
            ("One &map for all", self.segments),
            ("&Results", self.out),
            *(("", box) for box in (self.masks_beside, self.contributions, self.with_attributes)),
        ):
            fields.addRow(name, field)
        self._remark = label(role=Role.PlaceholderText)
        sides = row(column(heading("Study"), fields), column(heading("Search"), self.form, STRETCH), spacing=24)
        self.start_button = lay_out_dialog(self, "Study a folder", sides, self._remark)
        self.start_button.setText("Start")
        self.setMinimumWidth(820)
        self.folder.edit.textChanged.connect(self._check)
        self.truth.edit.textChanged.connect(lambda: self.target.setCurrentIndex(self.target.findData(TRUE_CLASS)))
        self._check()

    def results_folder(self) -> Path:
        assert self.folder.path
        folder = self.folder.path.resolve()
        return self.out.path or unused_folder(folder.parent, f"{folder.name} study")

    def plan(self) -> StudyPlan:
        assert self.folder.path
        target = self.target.currentData()
        search = self.form.search_settings(None if target == "" else target)
        return StudyPlan(
            self.folder.path,
            self._model,
            search,
            replace(self._segmentation, seed=search.seed),
            truth=self.truth.path,
            segments=self.segments.path,
            masks_beside=self.masks_beside.isChecked(),
            contributions=self.contributions.isChecked(),
            attributes=self._attributes if self.with_attributes.isChecked() else None,
        )

    def _check(self) -> None:
        is_folder = bool(self.folder.path and os.path.isdir(self.folder.path))  # noqa: PTH112 (never raises)
        self.start_button.setEnabled(is_folder)
        ready = "Each result is saved as it finishes, so you can stop at any time and resume later."
        self._remark.setText(ready if is_folder else "Choose the folder with the pictures.")
