"""Asks what an ONNX file does not say about itself."""

from pathlib import Path

from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QPushButton,
    QSpinBox,
    QWidget,
)

from counterlens.core import ModelChoice, Size
from counterlens.core.models.catalog import MAX_INPUT_SIDE
from counterlens.core.models.profile import FITS, PRESETS
from counterlens.gui.widgets import STRETCH, choice, column, configure, label, row

Button = QDialogButtonBox.StandardButton


class ModelDialog(QDialog):
    def __init__(self, parent: QWidget, path: Path, size: Size | None) -> None:
        super().__init__(parent)
        configure(self, windowTitle="Set up the model", minimumWidth=520)
        self._path = path
        self.preprocess = choice("Pixel values", {name: preset.description for name, preset in PRESETS.items()})
        self.preprocess.setPlaceholderText("Choose…")
        self.preprocess.setCurrentIndex(-1)
        self.fit = choice("Picture shape", {name: fit.description for name, fit in FITS.items()})
        self.bgr = QCheckBox("Blue comes first (BGR, as in OpenCV)")
        self.labels = QLineEdit(placeholderText="A text file with one name per line (optional)")
        browse = QPushButton("Browse…", autoDefault=False)
        browse.clicked.connect(self._browse)
        self.sides = [
            configure(QSpinBox(), minimum=1, maximum=MAX_INPUT_SIDE, value=n, enabled=not size)
            for n in size or (224, 224)
        ]
        form = QFormLayout()
        form.addRow("Pixel values", self.preprocess)
        form.addRow("", self.bgr)
        form.addRow("Picture shape", self.fit)
        form.addRow("Input size", row(self.sides[0], label("×"), self.sides[1], STRETCH))
        form.addRow("Class names", row(self.labels, browse))
        buttons = QDialogButtonBox(Button.Ok | Button.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.ok = buttons.button(Button.Ok)
        self.ok.setEnabled(False)
        self.preprocess.currentIndexChanged.connect(lambda _: self.ok.setEnabled(True))
        why = (
            f"{path.name} does not say how pictures must be prepared for it. A wrong choice gives confident but "
            "meaningless answers, so ask the person who trained it if you are unsure."
        )
        self.setLayout(column(label(why), form, buttons, margin=14, spacing=12))

    def model_choice(self) -> ModelChoice:
        labels = self.labels.text().strip()
        return ModelChoice(
            str(self._path),
            self.preprocess.currentData(),
            Path(labels) if labels else None,
            self.bgr.isChecked(),
            Size(*(side.value() for side in self.sides)),
            self.fit.currentData(),
        )

    def _browse(self) -> None:
        if name := QFileDialog.getOpenFileName(self, "Class names", str(self._path.parent))[0]:
            self.labels.setText(name)
