"""What should change: the switches, and the class to go towards, which proposes them."""

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QPushButton, QSizePolicy

from counterlens.core import AttributeChange
from counterlens.core.models.classifier import Prediction
from counterlens.gui.attributes.desk import Desk
from counterlens.gui.attributes.switches import Switches
from counterlens.gui.widgets import class_choice, configure


class Question(QObject):
    """`target` is the index of the class to go towards, if there is one."""

    changed = Signal()
    refused = Signal(str)

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._desk = desk
        self.target: int | None = None
        self._suggested: int | None = None
        self._proposed: tuple[AttributeChange, ...] = ()
        self.switches, self.towards = Switches(), class_choice("Towards class")
        self.reset_button = configure(QPushButton("Reset"), toolTip="Set every switch to unchanged")
        self.towards.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        editor = self.towards.lineEdit()
        assert editor
        editor.setPlaceholderText("Towards class…")
        editor.textEdited.connect(self._take_whole_name)
        self.towards.activated.connect(lambda index: self.go_towards(self.towards.itemData(index)))
        self.reset_button.clicked.connect(lambda: self.go_towards(None))
        self.switches.changed.connect(self.changed)
        self.switches.changed.connect(desk.proposal.drop)

    @property
    def own_changes(self) -> tuple[AttributeChange, ...]:
        """None, if the switches were proposed and left alone: a proposal fits only the picture that it was made for."""
        return () if self.switches.changes == self._proposed else self.switches.changes

    def show_classes(self, ranking: list[Prediction]) -> None:
        self.switches.show_changes(self.own_changes)
        self.towards.clear()
        for prediction in ranking[1:]:
            self.towards.addItem(prediction.label, prediction.index)
        self._suggested = None
        self._set_target(None)

    def show_attributes(self, names: tuple[str, ...], *, are_edits: bool) -> None:
        if self.switches.show_attributes(names, are_edits=are_edits):
            self._set_target(None)
        if self._suggested is None:
            self.changed.emit()
        else:
            self.go_towards(self._suggested)

    def show(self, target: int | None, changes: tuple[AttributeChange, ...]) -> None:
        self._desk.proposal.drop()
        self._suggested = None
        self._set_target(target)
        self._set_changes(changes)

    def suggest(self, target: int) -> None:
        """Go towards this class once the attributes are shown, which may take loading a pack."""
        self._suggested = target

    def go_towards(self, target: int | None) -> None:
        def propose(changes: tuple[AttributeChange, ...]) -> None:
            self._proposed = changes
            self._set_changes(changes)

        self.show(target, ())
        if target is not None:
            self._desk.propose(target, propose)

    def take_typed_class(self) -> bool:
        """The box announces only a class that is picked. Returns whether its text can be acted on."""
        box, typed = self.towards, self.towards.currentText()
        if typed == box.itemText(box.findData(self.target)):
            return True
        if not typed.strip():
            self._set_target(None)
        elif (index := box.findText(typed.strip(), Qt.MatchFlag.MatchFixedString)) >= 0:
            self.go_towards(box.itemData(index))
        else:
            self.refused.emit(f"“{typed}” is no class to go towards; choose one from the list.")
            return False
        return True

    def _take_whole_name(self, typed: str) -> None:
        """Once the text can mean just one class, no list is left to pick it from."""
        names = [self.towards.itemText(at).casefold() for at in range(self.towards.count())]
        if [name for name in names if typed.casefold() in name] == [typed.casefold()]:
            self.take_typed_class()

    def _set_target(self, target: int | None) -> None:
        self.target, self._proposed = target, ()
        self.towards.setCurrentIndex(self.towards.findData(target))

    def _set_changes(self, changes: tuple[AttributeChange, ...]) -> None:
        self.switches.show_changes(changes)
        self.changed.emit()
