"""The attributes, each with its present value or its strength, and a switch: down, unchanged or up."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QButtonGroup, QPushButton, QSlider, QWidget

from counterlens.core import AttributeChange
from counterlens.core.attributes import wording
from counterlens.core.attributes.edit_units import PIXELS, Unit
from counterlens.core.attributes.explanation import ChangedPicture, Reading
from counterlens.core.attributes.photo_edits import PHOTO_EDITS, unit_of
from counterlens.core.attributes.settings import DEFAULT_STRENGTH, Direction
from counterlens.core.images.geometry import Size
from counterlens.core.presentation.colours import BLUE
from counterlens.gui.widgets.controls import OneLine, as_tooltip, column, configure, row
from counterlens.gui.widgets.theme import Role

POSITIONS: tuple[Direction | None, ...] = ("down", None, "up")
WIDEST_AMOUNT = "88.8 grey levels"


class Switch(QWidget):
    """That of a photo edit is given the `size` of the picture. Its slider counts in the edit's own unit."""

    changed = Signal()

    def __init__(self, name: str, size: Size | None) -> None:
        super().__init__()
        self._size, self._strength = size, DEFAULT_STRENGTH
        self.name, self.value = name, OneLine(Role.PlaceholderText, Qt.AlignmentFlag.AlignRight)
        title = self.title = OneLine()
        title.setText(name)
        edit = PHOTO_EDITS[name] if size else None
        tips = (edit.down, "unchanged", edit.up) if edit else ("make it absent", "unchanged", "make it present")
        self._group = QButtonGroup(self)
        self.buttons = {direction: self._button(direction, tip) for direction, tip in zip(POSITIONS, tips, strict=True)}
        self.slider = configure(QSlider(Qt.Orientation.Horizontal), minimum=1, accessibleName=f"Amount of {name}")
        self.value.setFixedWidth(self.fontMetrics().horizontalAdvance(WIDEST_AMOUNT if size else "yes → yes") + 4)
        buttons = row(*self.buttons.values(), spacing=0)
        if size:
            amount = row(self.slider, self.value)
            amount.setContentsMargins(12, 0, 0, 0)
            self.setLayout(column(row(title, buttons), amount, spacing=0))
        else:
            self.setLayout(row(title, self.value, buttons, spacing=4))
        self._group.buttonClicked.connect(self._announce)
        self.slider.valueChanged.connect(self._take_amount)
        self.show_change(None)

    @property
    def change(self) -> AttributeChange | None:
        direction = POSITIONS[self._group.checkedId()]
        return AttributeChange(self.name, direction, self._strength) if direction else None

    def show_change(self, change: AttributeChange | None) -> None:
        """Announces nothing."""
        self.blockSignals(True)
        self.buttons[change.direction if change else None].setChecked(True)
        if change:
            self._strength = change.strength
        self._announce()
        self.blockSignals(False)

    def show_reading(self, reading: Reading, *, amiss: bool) -> None:
        self.value.setText(wording.presence(reading))
        self.value.setToolTip(as_tooltip(wording.confidence(reading)))
        self.value.setForegroundRole(Role.BrightText if amiss else Role.PlaceholderText)

    def _button(self, direction: Direction | None, tip: str) -> QPushButton:
        text = wording.ARROWS[direction] if direction else "–"
        button = configure(QPushButton(), text=text, checkable=True, toolTip=tip.capitalize())
        button.setAccessibleName(f"{self.name}: {tip}")
        button.setFixedSize(26, self.fontMetrics().height() + 6)
        self._group.addButton(button, POSITIONS.index(direction))
        return button

    def _announce(self) -> None:
        change, lit = self.change, QPalette()
        lit.setColor(Role.Button, QColor(BLUE))
        lit.setColor(Role.ButtonText, QColor("white"))
        for direction, button in self.buttons.items():
            button.setPalette(lit if direction and button.isChecked() else QPalette())
            button.setFlat(not button.isChecked())  # Otherwise a dark theme hardly shows which one is pressed.
        self.slider.setVisible(bool(self._size and change))
        self.value.setVisible(bool(change or not self._size))
        if self._size and change:
            self._show_amount(unit_of(self.name, change.direction, self._size))
        self.changed.emit()

    def _show_amount(self, unit: Unit) -> None:
        with QSignalBlocker(self.slider):  # A strength that lies between two steps stays as it is.
            self.slider.setMaximum(round(unit.full * _steps_in(unit)))
            self.slider.setValue(round(unit.amount(self._strength) * _steps_in(unit)))
        self.value.setText(unit.brief(self._strength))
        self.value.setToolTip(unit.text(self._strength))

    def _take_amount(self, steps: int) -> None:
        assert self._size and self.change
        unit = unit_of(self.name, self.change.direction, self._size)
        self._strength = unit.strength(steps / _steps_in(unit))
        self._announce()


def _steps_in(unit: Unit) -> int:
    return 10 if unit.name == PIXELS else 1


class Switches(QWidget):
    """`changed` is for the user's own changes."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__(accessibleName="Attributes")
        self.setLayout(layout := column(spacing=1))
        self._layout = layout
        self.rows: dict[str, Switch] = {}
        self._size: Size | None = None

    @property
    def changes(self) -> tuple[AttributeChange, ...]:
        return tuple(change for switch in self.rows.values() if (change := switch.change))

    def show_attributes(self, names: tuple[str, ...], size: Size | None = None) -> None:
        """With a `size`, they are photo edits."""
        if (names, size) == (tuple(self.rows), self._size):
            return
        for old in self.rows.values():
            old.hide()
            old.deleteLater()
        self.rows, self._size = {name: Switch(name, size) for name in names}, size
        for switch in self.rows.values():
            switch.changed.connect(self.changed)
            self._layout.addWidget(switch)

    def show_concerns(self, concerns: list[str]) -> None:
        for switch, concern in zip(self.rows.values(), concerns, strict=False):
            switch.title.setToolTip(as_tooltip(f"{switch.name}: changes the {concern}"))

    def show_changes(self, changes: tuple[AttributeChange, ...]) -> None:
        by_name = {change.name: change for change in changes}
        for name, switch in self.rows.items():
            switch.show_change(by_name.get(name))

    def show_outcome(self, outcome: ChangedPicture) -> None:
        amiss = {*outcome.missed, *(each.name for each in outcome.side_effects if not each.declared)}
        for reading in outcome.readings:
            self.rows[reading.name].show_reading(reading, amiss=reading.name in amiss)
