"""Asks what to study."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QCheckBox, QDialog, QFormLayout, QLineEdit, QPushButton, QWidget

from counterlens.core import ModelChoice
from counterlens.core.files import unused_folder
from counterlens.core.parts.storage import PARTS_SUFFIX
from counterlens.core.project.storage import PROJECT_SUFFIX
from counterlens.core.segments import masks
from counterlens.core.segments.automatic import PAPER_METHOD, USUAL_METHOD, Segmentation
from counterlens.core.studies.baseline import why_not_compared
from counterlens.core.studies.inventory import Inventory, take_inventory
from counterlens.core.studies.plan import PARTS_OR_SEGMENTS, TRUE_CLASS, StudyPlan
from counterlens.core.studies.wording import TARGETS
from counterlens.gui.session.model_list import ModelList
from counterlens.gui.session.search_form import SearchForm
from counterlens.gui.session.workbench import Workbench
from counterlens.gui.studies.inventory_view import InventoryView
from counterlens.gui.studies.versus_choice import BaselineChoice
from counterlens.gui.tasks.lanes import Lane
from counterlens.gui.widgets.controls import (
    STRETCH,
    button,
    choice,
    column,
    configure,
    heading,
    label,
    lay_out_dialog,
    row,
)
from counterlens.gui.widgets.file_dialogs import name_filter
from counterlens.gui.widgets.theme import Role

SAVED = "Each result is saved as it finishes, so you can stop at any time and resume later."
FILL_TIP = (
    "Automatic seeks firm answers, with each picture's own empty background. "
    "Any other fill, or the paper's search, keeps the paper's criterion, and its weak answers are marked"
)
TABLES = name_filter("Tables", (".csv", ".tsv", ".txt"))
MASKS = name_filter("Projects and masks", (PROJECT_SUFFIX, *masks.SUFFIXES))
PARTS = name_filter("Taught parts", (PARTS_SUFFIX,))


class PathField(QWidget):
    def __init__(self, name: str, otherwise: str, ask: Callable[[], Path | None]) -> None:
        super().__init__()
        self.edit = configure(QLineEdit(), accessibleName=name, placeholderText=otherwise, minimumWidth=290)
        chooser = configure(QPushButton("Choose…"), autoDefault=False, accessibleName=f"Choose: {name}")
        chooser.clicked.connect(lambda: self.edit.setText(str(ask() or self.edit.text())))
        self.setLayout(row(self.edit, chooser))
        self.setFocusProxy(self.edit)

    @property
    def path(self) -> Path | None:
        text = self.edit.text().strip().strip('"')  # Windows copies a path with quotes.
        return Path(os.path.expanduser(text)) if text else None  # noqa: PTH111 (never raises)


class StudyDialog(QDialog):
    """The model and the automatic segments are those of the main window, where they can be tried out first."""

    def __init__(
        self, workbench: Workbench, counting: Lane, ask_for_model: Callable[[], object], against: BaselineChoice
    ) -> None:
        super().__init__(workbench.window)
        self._workbench, self._counting, dialogs, document = workbench, counting, workbench.dialogs, workbench.document
        seed = document.subject.segmentation.seed
        self._search = replace(document.question.own, only=None, background=None, seed=seed)
        attributes = self._attributes = document.question.for_a_study
        self._classifier = self._workbench.document.subject.classifier
        self._lack = ""
        self.inventory = InventoryView()
        self.model, self.against = ModelList(workbench), against
        self.folder = PathField("Pictures", "A folder, with its subfolders", lambda: dialogs.ask_for_folder("Pictures"))
        self.truth = PathField(
            "True classes", "From the names of the folders", lambda: dialogs.ask_to_open("True classes", TABLES)
        )
        self.segments = PathField(
            "Segments for all", "Each picture's own segments", lambda: dialogs.ask_to_open("Segments", MASKS)
        )
        self.parts = PathField(
            "Parts", "Those named in each picture's own mask", lambda: dialogs.ask_to_open("Taught parts", PARTS)
        )
        self.out = PathField("Results", "A new folder beside the pictures", lambda: dialogs.ask_for_folder("Results"))
        self.target = choice("Question", {})
        self.masks_beside = configure(QCheckBox("Use the pictures' own masks and projects"), checked=True)
        self.contributions = QCheckBox("Measure how much each removed segment matters")
        self.with_attributes = configure(QCheckBox("Add the table set in the Attributes tab"), enabled=bool(attributes))
        self.form, self.segmentation = SearchForm(self._edit), label(role=Role.PlaceholderText)
        self._edit()
        self.form.fill.setToolTip(FILL_TIP)
        fields = QFormLayout()
        models = row(self.model, button("Open…", ask_for_model))
        models.setStretch(0, 1)
        fields.addRow("Model", models)
        for name, field in (
            ("Compare &with", self.against),
            ("&Pictures", self.folder),
            ("&True classes", self.truth),
            ("&Question", self.target),
            ("Part&s", self.parts),
            ("Segments for &all", self.segments),
            ("&Results", self.out),
            *(("", box) for box in (self.masks_beside, self.contributions, self.with_attributes)),
        ):
            fields.addRow(name, field)
        self.remark = label(role=Role.PlaceholderText)
        search = column(heading("Search"), self.form, self.segmentation, STRETCH)
        sides = row(column(heading("Study"), fields), search, spacing=24)
        self.start_button = lay_out_dialog(self, "Study a folder", sides, self.inventory, self.remark)
        self.start_button.setText("Start")
        self.setMinimumWidth(820)
        self._workbench.preview.busy_changed.connect(self._show_model)
        counting.failed.connect(self._show_failure)
        self.finished.connect(counting.drop)
        self.truth.edit.textChanged.connect(lambda: self.target.setCurrentIndex(self.target.findData(TRUE_CLASS)))
        for field in (self.folder, self.truth):
            field.edit.textChanged.connect(self._start_over)
        others = self.masks_beside.toggled, self.target.currentIndexChanged, self.inventory.changed, against.changed
        for edited in (self.segments.edit.textChanged, self.parts.edit.textChanged, *others):
            edited.connect(self._take_inventory)
        self._offer_questions()
        self._start_over()
        self._show_model()

    def results_folder(self) -> Path:
        assert self.folder.path
        folder = self.folder.path.resolve()
        return self.out.path or unused_folder(folder.parent, f"{folder.name} study")

    def plan(self) -> StudyPlan:
        subject = self._workbench.document.subject
        assert self.folder.path and subject.model and subject.classifier
        target = self.target.currentData()
        search = replace(self._search, target=None if target == "" else target)
        return StudyPlan(
            self.folder.path,
            ModelChoice(subject.model.source, record=subject.classifier.record),
            search,
            self._segmentation(),
            truth=self.truth.path,
            segments=self.segments.path,
            masks_beside=self.masks_beside.isChecked(),
            contributions=self.contributions.isChecked(),
            attributes=self._attributes if self.with_attributes.isChecked() else None,
            meanings=self.inventory.meanings,
            column=self.inventory.column,
            parts=self.parts.path,
            against=self.against.model,
        )

    def _edit(self, **change: Any) -> None:
        self._search = replace(self._search, **change)
        self.form.show_settings(self._search)
        automatic = self._segmentation()
        self.segmentation.setText(f"Segments: {automatic.method}, detail {automatic.detail:g}")

    def _segmentation(self) -> Segmentation:
        """The main window's, unless the paper's search was taken up or left here."""
        document, is_paper = self._workbench.document, self._search.search == "paper"
        own = replace(document.subject.segmentation, seed=self._search.seed)
        if is_paper == (document.question.own.search == "paper"):
            return own
        return replace(own, method=PAPER_METHOD if is_paper else USUAL_METHOD)

    def _show_model(self) -> None:
        if (classifier := self._workbench.document.subject.classifier) is not self._classifier:
            self._classifier = classifier
            self._offer_questions()
            configure(self.with_attributes, checked=False, enabled=False)  # It was set for the other model's classes.
            self._start_over()
        self._check(self._lack)

    def _offer_questions(self) -> None:
        asked = self.target.currentData()
        self.target.clear()
        for key, title in TARGETS.items():
            self.target.addItem(title, key)
        for index, name in enumerate(self._classifier.labels.names if self._classifier else ()):
            if self._classifier and index not in self._classifier.unused:
                self.target.addItem(f"Why not {name}?", index)
        self.target.setCurrentIndex(self.target.findData(asked if asked in TARGETS else ""))

    def _start_over(self) -> None:
        self.inventory.forget()
        self.inventory.show_text("")
        self._take_inventory()

    def _take_inventory(self) -> None:
        self._counting.drop()
        subject = self._workbench.document.subject
        if not ((folder := self.folder.path) and os.path.isdir(folder)):  # noqa: PTH112 (never raises)
            self._check("Choose the folder with the pictures.")
        elif self.parts.path and self.segments.path:
            self._check(PARTS_OR_SEGMENTS)
        elif subject.model and subject.classifier:
            self._check("Reading the folder…")
            self._counting.start(take_inventory(self.plan(), subject.classifier), self._show_inventory)

    def _show_inventory(self, inventory: Inventory) -> None:
        self.inventory.show_inventory(inventory)
        self._check(inventory.problem and f"{inventory.problem} Choose above.")
        if not inventory.problem and (main := self._classifier) and (other := self.against.classifier):
            self._check("Matching the two models…")
            self._counting.start(why_not_compared(self.plan(), inventory, main, other), self._check)

    def _show_failure(self, reason: str) -> None:
        self.inventory.show_text("")
        self._check(reason)

    def _check(self, lack: str) -> None:
        """`lack` is what keeps the folder from being studied."""
        self._lack, is_loading = lack, self._workbench.preview.busy
        lack = self.against.lack or lack
        lack = "Loading the model…" if is_loading else lack if self._classifier else "Choose the model to study."
        self.start_button.setEnabled(not lack)
        self.remark.setText(lack or SAVED)
        self.remark.setForegroundRole(Role.BrightText if lack and not lack.endswith("…") else Role.PlaceholderText)
