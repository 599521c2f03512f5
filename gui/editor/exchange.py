"""Importing and exporting segments."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QDialog, QDoubleSpinBox, QFormLayout, QWidget

from counterlens.core import read_segments
from counterlens.core.presentation.file_names import export_name
from counterlens.core.project.storage import PROJECT_SUFFIX
from counterlens.core.segments import masks
from counterlens.core.segments.edits import Edit
from counterlens.core.tasks import as_task
from counterlens.gui.session.workbench import Workbench
from counterlens.gui.widgets.controls import configure, label, lay_out_dialog
from counterlens.gui.widgets.file_dialogs import name_filter

MASK_FILTER = name_filter("Label maps, labelme, COCO, QuPath and projects", (*masks.SUFFIXES, PROJECT_SUFFIX))


class PlacementDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.left, self.top = (configure(QDoubleSpinBox(), decimals=0, minimum=-1e8, maximum=1e8) for _ in range(2))
        self.downsample = configure(QDoubleSpinBox(), decimals=3, minimum=0.001, maximum=10_000, value=1)
        form = QFormLayout()
        for name, box in (("Left edge (x)", self.left), ("Top edge (y)", self.top), ("Downsample", self.downsample)):
            form.addRow(name, box)
        question = "QuPath's outlines are in the pixels of the whole slide. Where on the slide does this picture lie?"
        lay_out_dialog(self, "Import from QuPath", label(question), form)

    @property
    def placement(self) -> masks.Placement:
        return masks.Placement(self.left.value(), self.top.value(), self.downsample.value())


class Exchange:
    def __init__(self, workbench: Workbench) -> None:
        self._workbench, self._document = workbench, workbench.document
        self._window, self._dialogs, self._names = workbench.window, workbench.dialogs, workbench.file_names

    def ask_for_mask(self) -> None:
        if path := self._dialogs.ask_to_open("Import segments", MASK_FILTER):
            self.import_mask(path)

    def import_mask(self, path: Path) -> None:
        task = as_task("Reading the segments", partial(masks.needs_placement, path))
        self._workbench.preview.queue(task, partial(self._place, path))

    def _place(self, path: Path, needs_placement: bool) -> None:
        picture = self._document.subject.picture
        if needs_placement and not (picture and picture.part.region):  # A slide's region knows where it lies.
            dialog = PlacementDialog(self._window)
            dialog.accepted.connect(lambda: self._import(path, dialog.placement))
            dialog.open()
        else:
            self._import(path, None)

    def _import(self, path: Path, placement: masks.Placement | None) -> None:
        if picture := self._document.subject.picture:
            self._workbench.edit_slowly("Import", lambda old: Edit(read_segments(path, picture, placement).over(old)))
        else:
            self._workbench.failed.emit(f"Open the picture that {path.name} belongs to first.")

    def export(self, suffix: str, kind: str) -> None:
        picture, segments = self._document.subject.picture, self._document.segments
        if not (picture and segments):
            return
        name = self._names.of(picture)
        if path := self._dialogs.ask_to_save(export_name(name, f"segments{suffix}"), kind):
            write = partial(masks.write_mask, path, segments, name)
            self._workbench.export(as_task("Saving the segments", write), path)
