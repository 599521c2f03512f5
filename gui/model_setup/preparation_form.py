"""Asks how a picture is prepared for the model."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLabel, QLineEdit, QWidget

from counterlens.core import Picture
from counterlens.core.models import describing
from counterlens.core.models.inputs import InputPort
from counterlens.core.models.profile import PRESETS, Profile, Triple, read_triple
from counterlens.gui.model_setup.deep_form import DeepForm
from counterlens.gui.model_setup.shape_form import ShapeFields
from counterlens.gui.widgets.controls import choice, column, configure, row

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
        self.deep = DeepForm(channels_in_sight=3)
        self._own = row(self.mean, self.deviation)
        self._form = QFormLayout()
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.addRow("Pixel values", self.values)
        self._form.addRow("Mean, deviation", self._own)
        self._form.addRow("", self.bgr)
        self._form.setRowVisible(self.bgr, port.channels == 3)
        self.shape = ShapeFields(port, self._form)
        self.setLayout(column(self._form, self.deep))
        _align_labels(self._form, self.deep.rows)
        self.values.activated.connect(self._choose_values)
        edits = (self.mean.textEdited, self.deviation.textEdited, self.bgr.clicked)
        for edited in (*edits, self.shape.changed, self.deep.changed):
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
        self.shape.show_shape(profile, has_size="size" not in unknown)
        self.deep.show_mapping(profile.deep, picture)
        self.blockSignals(False)

    @property
    def has_values(self) -> bool:
        return self.values.currentIndex() >= 0

    def profile(self) -> Profile:
        """Raises `InputError` for a field that is still wrong. A confirmed profile stays so only while unchanged."""
        shown, name = self._shown, self.values.currentData()
        profile = shown.with_preset(name) if name in PRESETS and name != shown.preset else shown
        if name == OWN:
            profile = replace(
                shown, mean=_triple(self.mean, shown.mean), deviation=_triple(self.deviation, shown.deviation)
            )
        profile = replace(self.shape.applied(profile), bgr=self.bgr.isChecked())
        return replace(profile, confirmed=shown.confirmed and profile == shown, deep=self.deep.mapping())

    def _choose_values(self) -> None:
        name = self.values.currentData()
        self._form.setRowVisible(self._own, name == OWN)
        if name == "caffe" or self._was_caffe:
            self.bgr.setChecked(name == "caffe")
        self._was_caffe = name == "caffe"
        self.changed.emit()


def _align_labels(*forms: QFormLayout) -> None:
    items = (form.itemAt(at, QFormLayout.ItemRole.LabelRole) for form in forms for at in range(form.rowCount()))
    labels = [name for item in items if item and isinstance(name := item.widget(), QLabel)]
    for each in labels:
        each.setMinimumWidth(max(other.sizeHint().width() for other in labels))


def _triple(field: QLineEdit, shown: Triple) -> Triple:
    """An untouched field keeps the digits that it does not show."""
    return shown if field.text() == describing.unit_numbers(shown) else read_triple(field.text())
