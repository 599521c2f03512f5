"""Asks how a picture gets the model's size."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFormLayout, QSpinBox

from counterlens.core import InputError, Size
from counterlens.core.models.inputs import InputPort
from counterlens.core.models.profile import MAX_INPUT_SIDE, Profile
from counterlens.core.models.resizing import FILTERS, Resize
from counterlens.gui.widgets.controls import STRETCH, choice, configure, label, row

FITS = {
    "stretch": "Stretch the whole picture",
    "crop": "Scale the short side, and cut out the centre",
    "stretch-crop": "Stretch, and cut out the centre",
}
LONG_SIDES = {
    "down": "Round down to whole pixels (most programs)",
    "nearest": "Round to the nearest pixel (Albumentations)",
    "up": "Round up to whole pixels",
}
MARGINS = {
    "down": "Cut the odd pixel off the right or bottom",
    "nearest": "Cut the odd pixel as torchvision and timm do",
    "up": "Cut the odd pixel off the left or top",
}


class ShapeFields(QObject):
    """Adds its rows to `form`. Those for cutting out the centre show only when they apply."""

    changed = Signal()

    def __init__(self, port: InputPort, form: QFormLayout) -> None:
        super().__init__(form)
        self._port, self._form = port, form
        self.sides = [
            configure(QSpinBox(), maximum=MAX_INPUT_SIDE, specialValueText="?", enabled=not fixed, accessibleName=name)
            for name, fixed in (("Input width", port.width), ("Input height", port.height))
        ]
        self.fit, self.filter = choice("Picture shape", FITS), choice("Resizing method", FILTERS)
        self.scaled = [
            configure(QSpinBox(), maximum=2 * MAX_INPUT_SIDE, accessibleName=name)
            for name in ("Resized width or short side", "Resized height")
        ]
        self.roundings = [choice("Long side", LONG_SIDES), choice("Uneven edges", MARGINS)]
        self.roundings[1].setToolTip("Where the centre cannot be cut out evenly, one edge loses a pixel more")
        self._times = label("×")
        self._scaled_row = row(self.scaled[0], self._times, self.scaled[1], STRETCH)
        form.addRow("Width × height", row(self.sides[0], label("×"), self.sides[1], STRETCH))
        form.addRow("Picture shape", self.fit)
        form.addRow("First resize to", self._scaled_row)
        form.addRow("Long side", self.roundings[0])
        form.addRow("Uneven edges", self.roundings[1])
        form.addRow("Resizing method", self.filter)
        self.fit.activated.connect(self._choose_fit)
        for box in (self.filter, *self.roundings):
            box.activated.connect(self.changed)
        for field in (*self.sides, *self.scaled):
            field.valueChanged.connect(self.changed)

    def show_shape(self, profile: Profile, *, has_size: bool) -> None:
        resize = profile.resizing
        fit = "crop" if resize.keeps_shape else "stretch-crop" if profile.resize else "stretch"
        chosen = (fit, profile.resampling, *resize.rounding)
        for box, key in zip((self.fit, self.filter, *self.roundings), chosen, strict=True):
            box.setCurrentIndex(box.findData(key))
        for field, side, fixed in zip(self.sides, profile.size, (self._port.width, self._port.height), strict=True):
            field.setValue(fixed or (side if has_size else 0))
        for field, side in zip(self.scaled, resize.size, strict=True):
            field.setValue(side if has_size else 0)
        self._covers_oblong = resize.keeps_shape and resize.size.width != resize.size.height
        self._show_rows()
        self._shown = self._entered()

    def applied(self, profile: Profile) -> Profile:
        """`profile` with this shape. Untouched, the fields leave it as it is, though they show a share only roughly."""
        if not all(side.value() for side in self.sides):
            raise InputError("This model takes pictures of any size. Give the width and height that it was trained on.")
        size, resize, method = entered = self._entered()
        return profile if entered == self._shown else replace(profile.with_resize(resize, size), resampling=method)

    def _entered(self) -> tuple[Size, Resize | None, str]:
        fit, (width, height) = self.fit.currentData(), (field.value() for field in self.scaled)
        rounding = (self.roundings[0].currentData(), self.roundings[1].currentData())
        resize = Resize(Size(width, height if self._has_two_sides else width), fit == "crop", rounding)
        size = Size(*(side.value() for side in self.sides))
        return size, None if fit == "stretch" else resize, self.filter.currentData()

    @property
    def _has_two_sides(self) -> bool:
        return self.fit.currentData() != "crop" or self._covers_oblong

    def _choose_fit(self) -> None:
        self._covers_oblong = False
        sides = [side.value() for side in self.sides]
        for field, least in zip(self.scaled, sides if self._has_two_sides else [max(sides)] * 2, strict=True):
            field.setValue(max(field.value(), least))
        self._show_rows()
        self.changed.emit()

    def _show_rows(self) -> None:
        fit = self.fit.currentData()
        for each in (self._scaled_row, self.roundings[1]):
            self._form.setRowVisible(each, fit != "stretch")
        for widget in (self._times, self.scaled[1]):
            widget.setVisible(fit != "stretch" and self._has_two_sides)
        self._form.setRowVisible(self.roundings[0], fit == "crop")
