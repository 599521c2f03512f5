"""What should change: the switches or what to borrow, and the class to go towards, which proposes them."""

from dataclasses import replace

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QSizePolicy, QToolButton

from counterlens.core import AttributeChange
from counterlens.core.attributes.settings import BORROWED, EDITS
from counterlens.core.project.document import Change
from counterlens.gui.attributes.borrowing import BorrowingForm
from counterlens.gui.attributes.controller import AttributeController
from counterlens.gui.attributes.switches import Switches
from counterlens.gui.widgets.controls import class_choice, configure


class ChangesForm(QObject):
    changed = Signal()
    refused = Signal(str)

    def __init__(self, controller: AttributeController) -> None:
        super().__init__(controller)
        self._controller, self._document = controller, controller.document
        self.switches, self.towards = Switches(), class_choice("Towards class")
        self.borrowing = BorrowingForm(controller)
        self.reset_button = configure(QToolButton(), text="Reset", toolTip="Set every switch to unchanged")
        self.towards.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        editor = self.towards.lineEdit()
        assert editor
        editor.setPlaceholderText("Towards class…")
        self.towards.currentIndexChanged.connect(lambda _: None if editor.hasFocus() else editor.home(False))
        editor.textEdited.connect(self._take_whole_name)
        self.towards.activated.connect(lambda index: self.go_towards(self.towards.itemData(index)))
        self.reset_button.clicked.connect(lambda: self.go_towards(None))
        self.switches.changed.connect(lambda: self._ask(changes=self.switches.changes))
        self.borrowing.loans.changed.connect(lambda: self._ask(changes=self.borrowing.loans.changes))
        self.borrowing.donor_picked.connect(self.changed)
        self._document.listen(Change.SCORES, self._show_classes)
        self._document.listen(Change.QUESTION, self._show_question)

    def show_attributes(self) -> None:
        """Changes of other attributes are dropped, and a class that is left without any gets them proposed."""
        explainer, question = self._controller.explainer, self._document.question
        asked, names = question.attributes, explainer.variations.names if explainer else ()
        size = explainer.classifier.profile.size if explainer and asked.attributes == EDITS else None
        self.switches.show_attributes(() if self._borrows else names, size)
        self.switches.show_concerns(self._controller.concerns)
        self.borrowing.show_examples()
        self._show_classes()
        if not explainer:
            return
        is_offered = asked.towards is not None and (isinstance(asked.towards, str) or self.towards.currentIndex() >= 0)
        fits = all(change.name in names for change in asked.changes)
        if self._borrows and not is_offered:
            self.go_towards(None)
        elif is_offered and not (asked.changes or question.proposed):
            self.go_towards(asked.towards)
        elif fits:
            self.changed.emit()
        else:
            self.go_towards(asked.towards if is_offered and asked.changes == question.proposed else None)

    def propose_again(self) -> None:
        """If the switches were proposed, and the user has left them alone."""
        question = self._document.question
        if question.attributes.towards is not None and question.attributes.changes == question.proposed:
            self.go_towards(question.attributes.towards)

    def go_towards(self, target: str | int | None) -> None:
        def propose(changes: tuple[AttributeChange, ...]) -> None:
            self._document.ask(replace(self._document.question.changing(changes=changes), proposed=changes))
            self.changed.emit()

        self._document.ask(replace(self._document.question, proposed=()))
        self._ask(towards=target, changes=(), donor=None)
        self.towards.setCurrentIndex(self.towards.findData(target))
        if target is not None:
            self._controller.propose(target, propose)

    def take_typed_class(self) -> bool:
        """The box announces only a class that is picked. Returns whether its text can be acted on."""
        box, typed = self.towards, self.towards.currentText()
        if typed == box.itemText(box.findData(self._document.question.attributes.towards)):
            return True
        if not typed.strip():
            self._document.ask(replace(self._document.question.changing(towards=None), proposed=()))
        elif (index := box.findText(typed.strip(), Qt.MatchFlag.MatchFixedString)) >= 0:
            self.go_towards(box.itemData(index))
        else:
            self.refused.emit(f"“{typed}” is no class to go towards; choose one from the list.")
            return False
        return True

    @property
    def _borrows(self) -> bool:
        return self._document.question.attributes.attributes == BORROWED

    def _ask(self, **changes: object) -> None:
        self._controller.proposal.drop()
        self._document.ask(self._document.question.changing(**changes))
        self.changed.emit()

    def _take_whole_name(self, typed: str) -> None:
        """Once the text can mean just one class, no list is left to pick it from."""
        names = [self.towards.itemText(at).casefold() for at in range(self.towards.count())]
        if [name for name in names if typed.casefold() in name] == [typed.casefold()]:
            self.take_typed_class()

    def _show_classes(self) -> None:
        """To borrow from, only those that have examples."""
        examples = self._controller.examples if self._borrows else None
        self.towards.clear()
        for prediction in self._document.ranking()[1:]:
            if not examples or prediction.index in examples.counts:
                self.towards.addItem(prediction.label, prediction.index)
        self._show_question()

    def _show_question(self) -> None:
        asked = self._document.question.attributes
        if self.switches.changes != asked.changes:
            self.switches.show_changes(asked.changes)
        if self.towards.currentData() != asked.towards:
            self.towards.setCurrentIndex(self.towards.findData(asked.towards))
