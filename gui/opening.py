"""Every way to open something: dialogs, drops, pastes, recent files and examples."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, QObject, Qt, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QWidget

from counterlens.core import ModelChoice, Size
from counterlens.core.documents import project
from counterlens.core.documents.subject import Request
from counterlens.core.examples import EXAMPLES, Example
from counterlens.core.images.formats import SUFFIXES
from counterlens.core.models.catalog import BUILT_IN, declared_size
from counterlens.core.segments import masks
from counterlens.gui.file_dialogs import FileDialogs, name_filter
from counterlens.gui.images import to_picture
from counterlens.gui.model_dialog import ModelDialog
from counterlens.gui.preferences import Preferences
from counterlens.gui.projects import MODEL_FILTER, Projects
from counterlens.gui.workbench import Workbench

PICTURE_FILTER = name_filter("Pictures and projects", (*SUFFIXES, project.SUFFIX))


def local_files(data: QMimeData) -> list[Path]:
    """Links to anywhere else are ignored, so that a drop never starts a download."""
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]


class Opener(QObject):
    refused = Signal(str)
    mask_dropped = Signal(object)

    def __init__(
        self, window: QWidget, workbench: Workbench, preferences: Preferences, dialogs: FileDialogs, projects: Projects
    ) -> None:
        super().__init__(window)
        self._window = window
        self._workbench = workbench
        self._preferences = preferences
        self._dialogs = dialogs
        self._projects = projects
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
            self._set_up_model(path)

    def open_model(self, model: ModelChoice) -> None:
        self._workbench.open(Request(model=model))

    def open_example(self, example: Example, then: Callable[[], None]) -> None:
        if self._open_picture(Request(example.picture, ModelChoice(example.model))):
            then()

    def open_files(self, paths: list[Path]) -> None:
        """A project, or else the first picture, model and file of outlines among `paths`."""
        kinds = {project.SUFFIX: "project", ".onnx": "model"} | dict.fromkeys(masks.JSON_SUFFIXES, "mask")
        first = {kinds.get(path.suffix.lower(), "picture"): path.absolute() for path in reversed(paths)}
        if "project" in first:
            self._projects.open(first["project"])
        elif "picture" not in first or self._open_picture(Request(first["picture"])):
            if "mask" in first:
                self.mask_dropped.emit(first["mask"])
            if "model" in first:
                self._set_up_model(first["model"])

    def paste(self) -> None:
        self.open_data(QApplication.clipboard().mimeData())

    def open_data(self, data: QMimeData | None) -> None:
        if data and (paths := local_files(data)):
            self.open_files(paths)
        elif data and data.hasImage() and not (image := QImage(data.imageData())).isNull():
            self._open_picture(Request(to_picture(image, "Pasted picture")))
        else:
            self.refused.emit("There is no picture to paste; copy a picture or its file first.")

    def _open_picture(self, request: Request) -> bool:
        if allowed := self._projects.may_discard():
            self._workbench.open(request)
        return allowed

    def _set_up_model(self, path: Path) -> None:
        path = path.absolute()
        self._workbench.preview.queue(declared_size(str(path)), partial(self._ask_set_up, path))

    def _ask_set_up(self, path: Path, size: Size | None) -> None:
        dialog = ModelDialog(self._window, path, size)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.accepted.connect(lambda: self.open_model(dialog.model_choice()))
        dialog.open()

    def _remember(self, request: Request) -> None:
        if isinstance(request.picture, Path) and all(request.picture != example.picture for example in EXAMPLES):
            self._remember_file(request.picture)
        if request.model:
            self._preferences.set("model", request.model.source if request.model.source in BUILT_IN else "")

    def _remember_file(self, path: Path) -> None:
        self._preferences.set_recent_files([path, *self._preferences.recent_files])
