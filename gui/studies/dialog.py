"""Asks what to study."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QFormLayout, QLineEdit, QPushButton, QWidget

from counterlens.core.files import unused_folder
from counterlens.core.parts.storage import PARTS_SUFFIX
from counterlens.core.project.storage import PROJECT_SUFFIX
from counterlens.core.segments import masks
from counterlens.core.segments.automatic import PAPER_METHOD, USUAL_METHOD, Segmentation
from counterlens.core.studies.baseline import why_not_compared
from counterlens.core.studies.inventory import Inventory, take_inventory
from counterlens.core.studies.plan import PARTS_OR_SEGMENTS, TRUE_CLASS, StudyPlan
from counterlens.core.studies.wording import TARGETS
from counterlens.gui.session.search_form import SearchForm
from counterlens.gui.session.workbench import Workbench
from counterlens.gui.studies.inventory_view import InventoryView
from counterlens.gui.studies.versus_choice import AskForSetUp, BaselineChoice, ModelField
from counterlens.gui.tasks.lanes import Lane
from counterlens.gui.widgets.controls import STRETCH, choice, column, configure, fold_button, label, lay_out_dialog, row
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
        self.edit = configure(QLineEdit(), accessibleName=name, placeholderText=otherwise, minimumWidth=200)
        chooser = configure(QPushButton("Choose…"), autoDefault=False, accessibleName=f"Choose: {name}")
        chooser.clicked.connect(lambda: self.edit.setText(str(ask() or self.edit.text())))
        self.setLayout(row(self.edit, chooser))
        self.setFocusProxy(self.edit)

    @property
    def path(self) -> Path | None:
        text = self.edit.text().strip().strip('"')  # Windows copies a path with quotes.
        return Path(os.path.expanduser(text)) if text else None  # noqa: PTH111 (never raises)


def _form(*rows: tuple[str, QWidget]) -> QFormLayout:
    form = QFormLayout()
    for name, field in rows:
        form.addRow(name, field)
    return form


class StudyDialog(QDialog):
    """It starts with the editor's model, question and automatic segments, and changes none of them."""

    def __init__(
        self, workbench: Workbench, counting: Lane, ask_for_set_up: AskForSetUp, against: BaselineChoice
    ) -> None:
        super().__init__(workbench.window)
        self._workbench, self._counting, dialogs, document = workbench, counting, workbench.dialogs, workbench.document
        seed = document.subject.segmentation.seed
        self._search = replace(document.question.own, only=None, background=None, seed=seed)
        attributes = self._attributes = document.question.for_a_study
        self._editors = self._classifier = document.subject.classifier
        self._must_compare = False
        self.inventory = InventoryView()
        # Nothing can be counted until the model is loaded, so the two share a lane.
        self.model, self.against = ModelField(workbench, counting, ask_for_set_up, "Model"), against
        self.model.take_the_editors()
        self.folder = PathField("Pictures", "A folder, with its subfolders", lambda: dialogs.ask_for_folder("Pictures"))
        self.truth = PathField(
            "True classes", "From the names of the folders", lambda: dialogs.ask_to_open("True classes", TABLES)
        )
        self.segments = PathField(
            "Segments for all", "Each picture's own segments", lambda: dialogs.ask_to_open("Segments", MASKS)
        )
        self.parts = PathField(
            "Parts",
            "Optional: parts that you have taught and saved",
            lambda: dialogs.ask_to_open("Taught parts", PARTS),
        )
        self.out = PathField("Results", "A new folder beside the pictures", lambda: dialogs.ask_for_folder("Results"))
        self.target = choice("Question", {})
        self.masks_beside = configure(QCheckBox("Use the pictures' own masks and projects"), checked=True)
        self.contributions = QCheckBox("Measure how much each removed segment matters")
        self.with_attributes = configure(QCheckBox("Add the table set in the Attributes tab"), enabled=bool(attributes))
        self.form, self.segmentation = SearchForm(self._edit), label(role=Role.PlaceholderText)
        self._edit()
        self.form.fill.setToolTip(FILL_TIP)
        self._lay_out()
        self.model.changed.connect(self._show_model)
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

    def ask_to_compare(self) -> None:
        """The open model is taken for the one in use, since the report is on the other."""
        self.setWindowTitle("Compare two models")
        self._must_compare = True
        for field, name in ((self.model, "&New model"), (self.against, "&Model in use")):
            configure(self._fields.labelForField(field), text=name)
        self.against.set_optional(False)
        self.against.take_the_editors()
        self.model.clear()
        self.model.setFocus()

    def results_folder(self) -> Path:
        assert self.folder.path
        folder = self.folder.path.resolve()
        return self.out.path or unused_folder(folder.parent, f"{folder.name} study")

    def plan(self) -> StudyPlan:
        model = self.model.model
        assert self.folder.path and model
        target = self.target.currentData()
        search = replace(self._search, target=None if target == "" else target)
        return StudyPlan(
            self.folder.path,
            model,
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

    def _lay_out(self) -> None:
        """What the folder turns out to hold comes last, so that no field moves when it has been read."""
        fields = self._fields = _form(
            ("&Model", self.model),
            ("&Earlier model", self.against),
            ("&Pictures", self.folder),
            ("&True classes", self.truth),
            ("&Question", self.target),
            ("Part&s", self.parts),
        )
        places = _form(("&Results", self.out), ("Segments for &all", self.segments))
        study = column(places, self.masks_beside, self.contributions, self.with_attributes, self.segmentation, STRETCH)
        advanced = QWidget()
        advanced.setLayout(row(study, column(self.form, STRETCH), spacing=24))
        self.advanced_button = fold_button("A&dvanced", advanced)
        self.remark = label(role=Role.PlaceholderText)
        for steady in (self.remark, self.inventory.remarks):
            configure(steady, minimumHeight=2 * self.fontMetrics().lineSpacing(), alignment=Qt.AlignmentFlag.AlignTop)
        body = column(fields, row(self.advanced_button, STRETCH), advanced, self.inventory, self.remark)
        body.setStretchFactor(self.inventory, 1)
        self.start_button = lay_out_dialog(self, "Study a folder", body)
        self.start_button.setText("Start")
        self.setMinimumWidth(780)
        (self.folder if self._classifier else self.model).setFocus()

    def _edit(self, **change: Any) -> None:
        self._search = replace(self._search, **change)
        self.form.show_settings(self._search)
        automatic = self._segmentation()
        self.segmentation.setText(f"Automatic segments: {automatic.method}, detail {automatic.detail:g}")

    def _segmentation(self) -> Segmentation:
        """The main window's, unless the paper's search was taken up or left here."""
        document, is_paper = self._workbench.document, self._search.search == "paper"
        own = replace(document.subject.segmentation, seed=self._search.seed)
        if is_paper == (document.question.own.search == "paper"):
            return own
        return replace(own, method=PAPER_METHOD if is_paper else USUAL_METHOD)

    def _show_model(self) -> None:
        self._classifier = self.model.classifier
        self._offer_questions()
        fits = bool(self._attributes) and self._classifier is self._editors  # It was set for that model's classes.
        configure(self.with_attributes, enabled=fits, checked=fits and self.with_attributes.isChecked())
        self._start_over()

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
        if self._classifier is None:
            self._check(f"Choose the {'new ' * self._must_compare}model, which the report will be on.")
            return
        self._counting.drop()
        if not ((folder := self.folder.path) and os.path.isdir(folder)):  # noqa: PTH112 (never raises)
            self._check("Choose the folder with the pictures.")
        elif self.parts.path and self.segments.path:
            self._check(PARTS_OR_SEGMENTS)
        else:
            self._check("Reading the folder…")
            self._counting.start(take_inventory(self.plan(), self._classifier), self._show_inventory)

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
        lack = self.model.lack or self.against.lack or lack
        if self._must_compare and not (lack or self.against.model):
            lack = "Choose the model in use."
        self.start_button.setEnabled(not lack)
        self.remark.setText(lack or SAVED)
        self.remark.setForegroundRole(Role.BrightText if lack and not lack.endswith("…") else Role.PlaceholderText)
