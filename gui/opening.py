"""Every way to open something: dialogs, drops, pastes, recent files and examples."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, QObject, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QWidget

from counterlens.core import InputError, ModelChoice, Part
from counterlens.core.documents import project
from counterlens.core.documents.subject import Request
from counterlens.core.examples import EXAMPLES, Example
from counterlens.core.images.formats import SUFFIXES, Slide, look_at_slide
from counterlens.core.models.catalog import BUILT_IN
from counterlens.core.segments import masks
from counterlens.gui.file_dialogs import FileDialogs, name_filter
from counterlens.gui.images import to_picture
from counterlens.gui.model_setup.asking import ModelSetup
from counterlens.gui.preferences import Preferences
from counterlens.gui.projects import MODEL_FILTER, Projects
from counterlens.gui.region_dialog import RegionDialog
from counterlens.gui.workbench import Workbench

PICTURE_FILTER = name_filter("Pictures and projects", (*SUFFIXES, project.SUFFIX))
KINDS = {project.SUFFIX: "project", ".onnx": "model", ".ort": "model", **dict.fromkeys(masks.JSON_SUFFIXES, "mask")}


def local_files(data: QMimeData) -> list[Path]:
    """Links to anywhere else are ignored, so that a drop never starts a download."""
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]


class Opener(QObject):
    refused = Signal(str)
    mask_dropped = Signal(object)
    folder_dropped = Signal(object)

    def __init__(
        self, window: QWidget, workbench: Workbench, preferences: Preferences, dialogs: FileDialogs, projects: Projects
    ) -> None:
        super().__init__(window)
        self._window = window
        self._workbench = workbench
        self._preferences = preferences
        self._dialogs = dialogs
        self._projects = projects
        self.models = ModelSetup(window, workbench, dialogs)
        workbench.region_needed.connect(self._look_at_slide)
        workbench.opened.connect(self._remember)
        projects.used.connect(self._remember_file)

    def restore_model(self) -> None:
        """Go on with the last built-in model, unless that would mean a download."""
        model = BUILT_IN.get(self._preferences.text("model"))
        if model and not model.needs_download:
            self.open_model(ModelChoice(model.name))

    def ask_for_picture(self) -> None:
        if path := self._dialogs.ask_to_open("Open a picture or a project", PICTURE_FILTER):
            self.open_files([path])

    def ask_for_model(self) -> None:
        if path := self._dialogs.ask_to_open("Open a model", MODEL_FILTER):
            self.models.open_file(path)

    def open_model(self, model: ModelChoice) -> None:
        self._workbench.open(Request(model=model))

    def open_example(self, example: Example, then: Callable[[], None]) -> None:
        if self.open_picture(Request(example.picture, ModelChoice(example.model))):
            then()

    def open_files(self, paths: list[Path]) -> None:
        """A project, or else the first picture, model and file of outlines among `paths`. A folder is studied."""
        if os.path.isdir(paths[0]):  # noqa: PTH112 (never raises)
            self.folder_dropped.emit(paths[0].absolute())
            return
        first = {KINDS.get(path.suffix.lower(), "picture"): path.absolute() for path in reversed(paths)}
        if "project" in first:
            self._projects.open(first["project"])
        elif "picture" not in first or self.open_picture(Request(first["picture"])):
            if "mask" in first:
                self.mask_dropped.emit(first["mask"])
            if "model" in first:
                self.models.open_file(first["model"])

    def open_page(self, page: int) -> bool:
        subject = self._workbench.document.subject
        assert subject.picture
        return self.open_picture(Request(subject.file, part=replace(subject.picture.part, page=page)))

    def choose_region(self) -> None:
        subject = self._workbench.document.subject
        if subject.picture and self._projects.may_discard():
            self._look_at_slide(Request(subject.file, part=subject.picture.part))

    def paste(self) -> None:
        self.open_data(QApplication.clipboard().mimeData())

    def open_data(self, data: QMimeData | None) -> None:
        if data and (paths := local_files(data)):
            self.open_files(paths)
        elif data and data.hasImage() and not (image := QImage(data.imageData())).isNull():
            self._open_image(image)
        else:
            self.refused.emit("There is no picture to paste; copy a picture or its file first.")

    def open_picture(self, request: Request) -> bool:
        if allowed := self._projects.may_discard():
            self._workbench.open(request)
        return allowed

    def _open_image(self, image: QImage) -> None:
        try:
            picture = to_picture(image, "Pasted picture")
        except InputError as error:
            self.refused.emit(str(error))
        else:
            self.open_picture(Request(picture))

    def _look_at_slide(self, request: Request) -> None:
        assert isinstance(request.picture, Path)
        self._workbench.open_instead(look_at_slide(request.picture), partial(self._ask_for_region, request))

    def _ask_for_region(self, request: Request, slide: Slide) -> None:
        part = request.part or Part()
        dialog = RegionDialog(self._window, slide, part.region)
        dialog.accepted.connect(lambda: self._workbench.open(replace(request, part=Part(part.page, dialog.region()))))
        dialog.open()

    def _remember(self, request: Request) -> None:
        if isinstance(request.picture, Path) and all(request.picture != example.picture for example in EXAMPLES):
            self._remember_file(request.picture)
        if request.model:
            self._preferences.set("model", request.model.source if request.model.source in BUILT_IN else "")

    def _remember_file(self, path: Path) -> None:
        self._preferences.set_recent_files([path, *self._preferences.recent_files])
