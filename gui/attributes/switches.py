"""The attributes, each with its present value or its strength, and a switch: down, unchanged or up."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QButtonGroup, QFrame, QScrollArea, QSlider, QToolButton, QWidget

from counterlens.core import AttributeChange
from counterlens.core.attributes import wording
from counterlens.core.attributes.explanation import ChangedPicture, Reading
from counterlens.core.attributes.photo_edits import PHOTO_EDITS
from counterlens.core.attributes.settings import DEFAULT_STRENGTH, Direction
from counterlens.core.presentation.colours import BLUE
from counterlens.gui.widgets.controls import STRETCH, OneLine, as_tooltip, column, configure, row
from counterlens.gui.widgets.theme import Role

POSITIONS: tuple[Direction | None, ...] = ("down", None, "up")
STEPS = 100


class Switch(QWidget):
    changed = Signal()

    def __init__(self, name: str, *, is_edit: bool) -> None:
        super().__init__()
        self.name, self.value = name, OneLine(Role.PlaceholderText, Qt.AlignmentFlag.AlignRight)
        title = OneLine()
        title.setText(name)
        edit = PHOTO_EDITS[name] if is_edit else None
        tips = (edit.down, "unchanged", edit.up) if edit else ("make it absent", "unchanged", "make it present")
        self._group = QButtonGroup(self)
        self.buttons = {direction: self._button(direction, tip) for direction, tip in zip(POSITIONS, tips, strict=True)}
        self.strength = configure(QSlider(Qt.Orientation.Horizontal), minimum=1, maximum=STEPS)
        configure(self.strength, value=round(DEFAULT_STRENGTH * STEPS), accessibleName=f"Strength of {name}")
        self.strength.setFixedWidth(90)
        self.value.setFixedWidth(self.fontMetrics().horizontalAdvance("100%" if is_edit else "yes → yes") + 4)
        self.setLayout(row(title, self.strength, self.value, row(*self.buttons.values(), spacing=0), spacing=4))
        self._is_edit = is_edit
        self._group.buttonClicked.connect(self._announce)
        self.strength.valueChanged.connect(self._announce)
        self.show_change(None)

    @property
    def change(self) -> AttributeChange | None:
        direction = POSITIONS[self._group.checkedId()]
        return AttributeChange(self.name, direction, self.strength.value() / STEPS) if direction else None

    def show_change(self, change: AttributeChange | None) -> None:
        """Announces nothing."""
        self.blockSignals(True)
        self.buttons[change.direction if change else None].setChecked(True)
        if change:
            self.strength.setValue(round(change.strength * STEPS))
        self._announce()
        self.blockSignals(False)

    def show_reading(self, reading: Reading, *, amiss: bool) -> None:
        self.value.setText(wording.presence(reading))
        self.value.setToolTip(as_tooltip(wording.confidence(reading)))
        self.value.setForegroundRole(Role.BrightText if amiss else Role.PlaceholderText)

    def _button(self, direction: Direction | None, tip: str) -> QToolButton:
        text = wording.ARROWS[direction] if direction else "–"
        button = configure(
            QToolButton(), text=text, checkable=True, autoRaise=direction is not None, toolTip=tip.capitalize()
        )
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
            button.setAutoRaise(not button.isChecked())  # Otherwise a dark theme hardly shows which one is pressed.
        self.strength.setVisible(self._is_edit and change is not None)
        if self._is_edit:
            self.value.setText(f"{change.strength:.0%}" if change else "")
        self.changed.emit()


class Switches(QScrollArea):
    """`changed` is for the user's own changes."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        configure(self, widgetResizable=True, frameShape=QFrame.Shape.NoFrame, accessibleName="Attributes")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.rows: dict[str, Switch] = {}
        self._are_edits = False

    @property
    def changes(self) -> tuple[AttributeChange, ...]:
        return tuple(change for switch in self.rows.values() if (change := switch.change))

    def show_attributes(self, names: tuple[str, ...], *, are_edits: bool) -> None:
        if (names, are_edits) == (tuple(self.rows), self._are_edits):
            return
        self.rows, self._are_edits = {name: Switch(name, is_edit=are_edits) for name in names}, are_edits
        for switch in self.rows.values():
            switch.changed.connect(self.changed)
        body = QWidget()
        body.setLayout(column(*self.rows.values(), STRETCH, spacing=1))
        self.setWidget(body)

    def show_changes(self, changes: tuple[AttributeChange, ...]) -> None:
        by_name = {change.name: change for change in changes}
        for name, switch in self.rows.items():
            switch.show_change(by_name.get(name))

    def show_outcome(self, outcome: ChangedPicture) -> None:
        amiss = {*outcome.missed, *(each.name for each in outcome.side_effects if not each.declared)}
        for reading in outcome.readings:
            self.rows[reading.name].show_reading(reading, amiss=reading.name in amiss)
