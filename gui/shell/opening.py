"""Every way to open something: dialogs, drops, pastes, recent files and examples."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, QObject, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from counterlens.core import InputError, ModelChoice, Part
from counterlens.core.examples import EXAMPLES, Example
from counterlens.core.images.formats import SUFFIXES, Slide, look_at_slide
from counterlens.core.parts.storage import PARTS_SUFFIX
from counterlens.core.project.storage import PROJECT_SUFFIX
from counterlens.core.project.subject import OpenRequest
from counterlens.core.segments import masks
from counterlens.gui.model_setup.asking import ModelSetup
from counterlens.gui.session.projects import MODEL_FILTER, Projects
from counterlens.gui.session.workbench import Workbench
from counterlens.gui.shell.region_dialog import RegionDialog
from counterlens.gui.widgets.file_dialogs import name_filter
from counterlens.gui.widgets.images import to_picture

PICTURE_FILTER = name_filter("Pictures and projects", (*SUFFIXES, PROJECT_SUFFIX))
KINDS = {
    PROJECT_SUFFIX: "project",
    PARTS_SUFFIX: "parts",
    ".onnx": "model",
    ".ort": "model",
    **dict.fromkeys(masks.JSON_SUFFIXES, "mask"),
}


def local_files(data: QMimeData) -> list[Path]:
    """Links to anywhere else are ignored, so that a drop never starts a download."""
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]


class Opener(QObject):
    mask_dropped = Signal(object)
    folder_dropped = Signal(object)
    parts_dropped = Signal(object)

    def __init__(self, workbench: Workbench, projects: Projects) -> None:
        super().__init__(workbench)
        self._workbench, self._projects, self._window = workbench, projects, workbench.window
        self._preferences, self._dialogs = workbench.preferences, workbench.dialogs
        self.models = ModelSetup(workbench)
        workbench.region_needed.connect(self._look_at_slide)
        workbench.opened.connect(self._remember)
        projects.used.connect(self._remember_file)

    def ask_for_picture(self) -> None:
        if path := self._dialogs.ask_to_open("Open a picture or a project", PICTURE_FILTER):
            self.open_files([path])

    def ask_for_model(self) -> None:
        if path := self._dialogs.ask_to_open("Open a model", MODEL_FILTER):
            self.models.open_file(path)

    def open_model(self, model: ModelChoice) -> None:
        self._workbench.open(OpenRequest(model=model))

    def open_example(self, example: Example, then: Callable[[], None]) -> None:
        if self._projects.open_picture(OpenRequest(example.picture, ModelChoice(example.model))):
            then()

    def open_files(self, paths: list[Path]) -> None:
        """A project, or else the first picture, model and file of outlines among `paths`. A folder is studied."""
        if os.path.isdir(paths[0]):  # noqa: PTH112 (never raises)
            self.folder_dropped.emit(paths[0].absolute())
            return
        first = {KINDS.get(path.suffix.lower(), "picture"): path.absolute() for path in reversed(paths)}
        if "parts" in first:
            self.parts_dropped.emit(first["parts"])
        if "project" in first:
            self._projects.open(first["project"])
        elif "picture" not in first or self._projects.open_picture(OpenRequest(first["picture"])):
            if "mask" in first:
                self.mask_dropped.emit(first["mask"])
            if "model" in first:
                self.models.open_file(first["model"])

    def open_page(self, page: int) -> bool:
        subject = self._workbench.document.subject
        assert subject.picture
        return self._projects.open_picture(OpenRequest(subject.file, part=replace(subject.picture.part, page=page)))

    def choose_region(self) -> None:
        subject = self._workbench.document.subject
        if subject.picture and self._projects.may_discard(keeping_rows=True):
            self._look_at_slide(OpenRequest(subject.file, part=subject.picture.part))

    def paste(self) -> None:
        self.open_data(QApplication.clipboard().mimeData())

    def open_data(self, data: QMimeData | None) -> None:
        if data and (paths := local_files(data)):
            self.open_files(paths)
        elif data and data.hasImage() and not (image := QImage(data.imageData())).isNull():
            self._open_image(image)
        else:
            self._workbench.failed.emit("There is no picture to paste; copy a picture or its file first.")

    def _open_image(self, image: QImage) -> None:
        try:
            picture = to_picture(image, "Pasted picture")
        except InputError as error:
            self._workbench.failed.emit(str(error))
        else:
            self._projects.open_picture(OpenRequest(picture))

    def _look_at_slide(self, request: OpenRequest) -> None:
        assert isinstance(request.picture, Path)
        self._workbench.open_instead(look_at_slide(request.picture), partial(self._ask_for_region, request))

    def _ask_for_region(self, request: OpenRequest, slide: Slide) -> None:
        part = request.part or Part()
        dialog = RegionDialog(self._window, slide, part.region)
        dialog.accepted.connect(lambda: self._workbench.open(replace(request, part=Part(part.page, dialog.region()))))
        dialog.open()

    def _remember(self, request: OpenRequest) -> None:
        if isinstance(request.picture, Path) and all(request.picture != example.picture for example in EXAMPLES):
            self._remember_file(request.picture)

    def _remember_file(self, path: Path) -> None:
        """One picture stands for its folder, or stepping through that would crowd out all else."""

        def place(file: Path) -> Path:
            return file.parent / "*" if file.suffix.lower() in SUFFIXES else file

        others = (each for each in self._preferences.recent_files if place(each) != place(path))
        self._preferences.set_recent_files([path, *others])
