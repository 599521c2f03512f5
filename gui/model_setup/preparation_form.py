"""Asks how a picture is prepared for the model."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from counterlens.core import InputError, Picture, Size
from counterlens.core.models import describing
from counterlens.core.models.inputs import InputPort
from counterlens.core.models.profile import FITS, MAX_INPUT_SIDE, PRESETS, Profile, Triple, read_triple
from counterlens.gui.model_setup.deep_form import DeepForm
from counterlens.gui.widgets.controls import STRETCH, choice, configure, label, row

OWN = "own"


class PreparationForm(QWidget):
    changed = Signal()

    def __init__(self, port: InputPort) -> None:
        super().__init__()
        presets = {name: preset.description for name, preset in PRESETS.items()}
        self.values = choice("Pixel values", presets | {OWN: "Another mean and deviation"})
        configure(self.values, placeholderText="Choose, or go on to step 3…", enabled=port.dtype != "uint8")
        self.mean = configure(QLineEdit(), accessibleName="Mean", toolTip="For values from 0 to 1: one, or three")
        self.deviation = configure(QLineEdit(), accessibleName="Deviation", toolTip=self.mean.toolTip())
        self.bgr = QCheckBox("Blue comes first (BGR, as in OpenCV)")
        self.fit = choice("Picture shape", {name: fit.description for name, fit in FITS.items()})
        self.sides = [
            configure(QSpinBox(), maximum=MAX_INPUT_SIDE, specialValueText="?", enabled=not fixed, accessibleName=name)
            for name, fixed in (("Input width", port.width), ("Input height", port.height))
        ]
        self.deep = DeepForm()
        self.deep.setToolTip("How deep pixels, of more than 8 bits, become 256 levels. Ordinary photos have none")
        self._port = port
        self._own = row(self.mean, self.deviation)
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.addRow("Pixel values", self.values)
        self._form.addRow("Mean, deviation", self._own)
        self._form.addRow("", self.bgr)
        self._form.setRowVisible(self.bgr, port.channels == 3)
        self._form.addRow("Picture shape", self.fit)
        self._form.addRow("Width × height", row(self.sides[0], label("×"), self.sides[1], STRETCH))
        self._form.addRow("16-bit or DICOM", self.deep)
        self.values.activated.connect(self._choose_values)
        edits = (self.mean.textEdited, self.deviation.textEdited, self.bgr.clicked, self.fit.activated)
        for edited in (*edits, self.deep.changed, *(side.valueChanged for side in self.sides)):
            edited.connect(self.changed)

    def show_profile(self, profile: Profile, picture: Picture | None, unknown: tuple[str, ...] = ()) -> None:
        """What is `unknown` stays empty, so that no placeholder passes for an answer."""
        self._shown, self._was_caffe = profile, profile.preset == "caffe"
        self.blockSignals(True)
        self.values.setCurrentIndex(-1 if "values" in unknown else self.values.findData(profile.preset or OWN))
        self._form.setRowVisible(self._own, self.values.currentData() == OWN)
        self.mean.setText(describing.unit_numbers(profile.mean))
        self.deviation.setText(describing.unit_numbers(profile.deviation))
        self.bgr.setChecked(profile.bgr)
        self.fit.removeItem(self.fit.findData(OWN))
        name = next((name for name, fit in FITS.items() if fit.crop == profile.crop), OWN)
        if name == OWN:
            self.fit.addItem(f"Cut out the {describing.fit(profile)}", OWN)
        self.fit.setCurrentIndex(self.fit.findData(name))
        for box, side, fixed in zip(self.sides, profile.size, (self._port.width, self._port.height), strict=True):
            box.setValue(fixed or (0 if "size" in unknown else side))
        self.deep.show_mapping(profile.deep, picture)
        self.blockSignals(False)

    @property
    def has_values(self) -> bool:
        return self.values.currentIndex() >= 0

    def profile(self) -> Profile:
        """Raises `InputError` for a field that is still wrong. A confirmed profile stays so only while unchanged."""
        shown, name, fit = self._shown, self.values.currentData(), self.fit.currentData()
        if not all(side.value() for side in self.sides):
            raise InputError("This model takes pictures of any size. Give the width and height that it was trained on.")
        profile = shown.with_preset(name) if name in PRESETS and name != shown.preset else shown
        if name == OWN:
            profile = replace(
                shown, mean=_triple(self.mean, shown.mean), deviation=_triple(self.deviation, shown.deviation)
            )
        size = Size(*(side.value() for side in self.sides))
        profile = replace(
            profile, bgr=self.bgr.isChecked(), crop=shown.crop if fit == OWN else FITS[fit].crop, size=size
        )
        return replace(profile, confirmed=shown.confirmed and profile == shown, deep=self.deep.mapping())

    def _choose_values(self) -> None:
        name = self.values.currentData()
        self._form.setRowVisible(self._own, name == OWN)
        if name == "caffe" or self._was_caffe:
            self.bgr.setChecked(name == "caffe")
        self._was_caffe = name == "caffe"
        self.changed.emit()


def _triple(field: QLineEdit, shown: Triple) -> Triple:
    """An untouched field keeps the digits that it does not show."""
    return shown if field.text() == describing.unit_numbers(shown) else read_triple(field.text())
