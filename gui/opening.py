"""Every way to open something: dialogs, drops, pastes, recent files and examples."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, QObject, Qt, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from counterlens.core import ModelChoice, Size
from counterlens.core.documents.subject import Request
from counterlens.core.examples import EXAMPLES, Example
from counterlens.core.images.formats import SUFFIXES
from counterlens.core.models.catalog import BUILT_IN, declared_size
from counterlens.gui.images import to_picture
from counterlens.gui.model_dialog import ModelDialog
from counterlens.gui.preferences import Preferences
from counterlens.gui.workbench import Workbench

PICTURE_FILTER = f"Pictures ({' '.join(f'*{suffix} *{suffix.upper()}' for suffix in SUFFIXES)});;All files (*)"
MODEL_FILTER = "ONNX models (*.onnx *.ONNX);;All files (*)"


def local_files(data: QMimeData) -> list[Path]:
    """Links to anywhere else are ignored, so that a drop never starts a download."""
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]


class Opener(QObject):
    refused = Signal(str)

    def __init__(self, window: QWidget, workbench: Workbench, preferences: Preferences) -> None:
        super().__init__(window)
        self._window = window
        self._workbench = workbench
        self._preferences = preferences
        workbench.opened.connect(self._remember)

    def restore_model(self) -> None:
        """Go on with the last built-in model, unless that would mean a download."""
        model = BUILT_IN.get(self._preferences.text("model"))
        if model and not model.needs_download:
            self.open_model(ModelChoice(model.name))

    def ask_for_picture(self) -> None:
        if path := self._ask("Open a picture", PICTURE_FILTER):
            self.open_files([path])

    def ask_for_model(self) -> None:
        if path := self._ask("Open a model", MODEL_FILTER):
            self._set_up_model(path)

    def open_model(self, model: ModelChoice) -> None:
        self._workbench.open(Request(model=model))

    def open_example(self, example: Example, then: Callable[[], None]) -> None:
        self._workbench.open(Request(example.picture, ModelChoice(example.model)), then)

    def open_files(self, paths: list[Path]) -> None:
        """The first picture and the first model among `paths`."""
        model = next((path for path in paths if path.suffix.lower() == ".onnx"), None)
        picture = next((path for path in paths if path.suffix.lower() != ".onnx"), None)
        if picture:
            self._workbench.open(Request(picture.absolute()), partial(self._set_up_model, model) if model else None)
        elif model:
            self._set_up_model(model)

    def paste(self) -> None:
        self.open_data(QApplication.clipboard().mimeData())

    def open_data(self, data: QMimeData | None) -> None:
        if data and (paths := local_files(data)):
            self.open_files(paths)
        elif data and data.hasImage() and not (image := QImage(data.imageData())).isNull():
            self._workbench.open(Request(to_picture(image, "Pasted picture")))
        else:
            self.refused.emit("There is no picture to paste; copy a picture or its file first.")

    def _ask(self, title: str, kinds: str) -> Path | None:
        name, _ = QFileDialog.getOpenFileName(self._window, title, self._preferences.text("folder"), kinds)
        if name:
            self._preferences.set("folder", str(Path(name).parent))
        return Path(name) if name else None

    def _set_up_model(self, path: Path) -> None:
        path = path.absolute()
        self._workbench.look(declared_size(str(path)), partial(self._ask_set_up, path))

    def _ask_set_up(self, path: Path, size: Size | None) -> None:
        dialog = ModelDialog(self._window, path, size)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.accepted.connect(lambda: self.open_model(dialog.model_choice()))
        dialog.open()

    def _remember(self, request: Request) -> None:
        if isinstance(request.picture, Path) and all(request.picture != example.picture for example in EXAMPLES):
            self._preferences.set_recent_files([request.picture, *self._preferences.recent_files])
        if request.model:
            self._preferences.set("model", request.model.source if request.model.source in BUILT_IN else "")
