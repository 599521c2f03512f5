"""The question about borrowed attributes: which examples, which of their parts, and which donor."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QPushButton, QWidget

from counterlens.core.attributes.borrowing.records import Donor
from counterlens.core.project.document import Change
from counterlens.gui.attributes.controller import AttributeController
from counterlens.gui.attributes.loans import Donors, Loans
from counterlens.gui.widgets.controls import OneLine, as_caption, as_tooltip, column
from counterlens.gui.widgets.theme import Role

EXAMPLES_TIP = "The pictures that lend: a folder with a subfolder for each class, or a study's results"
LONGEST_NAME = 150


class BorrowingForm(QWidget):
    """The shell answers `parts_wanted` with `take_parts`, and calls `forget_parts` once they have changed."""

    parts_wanted = Signal()
    outdated = Signal()
    teaching_wanted = Signal()
    donor_picked = Signal()

    def __init__(self, controller: AttributeController) -> None:
        super().__init__()
        self._controller, self._document = controller, controller.document
        self._listed: tuple[object, ...] = ()
        self.knows_parts = False
        self.loans, self.donors, self._title = Loans(), Donors(), OneLine(Role.PlaceholderText)
        self.examples_button = QPushButton()
        self.setLayout(column(self.loans, self._title, self.donors, spacing=4))
        self.examples_button.clicked.connect(self.ask_for_examples)
        self.donors.picked.connect(self._pick)
        controller.previewed.connect(self._list_donors)
        self._document.listen(Change.QUESTION, self._show_question)

    def take_parts(self, file: Path | None, taught_on: Path | None = None) -> None:
        self._document.ask(replace(self._document.question, parts=file, taught_on=taught_on))
        self.knows_parts = True
        self.outdated.emit()

    def forget_parts(self) -> None:
        self.knows_parts = False
        self._controller.forget_examples()
        self.outdated.emit()

    def ask_for_examples(self) -> None:
        if folder := self._controller.workbench.dialogs.ask_for_folder("Examples: pictures with classes, or a study"):
            self._controller.forget_examples()  # The folder may have changed since it was last chosen.
            self._document.ask(self._document.question.changing(examples=str(folder), truth=None, donor=None))
            self.outdated.emit()

    def show_examples(self) -> None:
        self.loans.show_parts(self._controller.examples if self._controller.explainer else None)
        self._clear_donors()
        self._show_question()

    def _pick(self, donor: str | None) -> None:
        self._document.ask(self._document.question.changing(donor=donor))
        self.donor_picked.emit()

    def _list_donors(self) -> None:
        """After the preview, which has outlined the first of them."""
        asked = self._document.question.attribute_settings
        if asked.examples and asked.changes and asked.towards is not None and self._listed != (asked.towards,):
            self._controller.list_donors(asked, lambda donors: self._show_donors(asked.towards, donors))

    def _show_donors(self, towards: object, donors: list[Donor]) -> None:
        self._listed = (towards,)
        self._title.setText(f"Donor, from the examples of {donors[0].label}")
        self.donors.show_donors(donors)
        self.donors.show_choice(self._document.question.attributes.donor)

    def _clear_donors(self) -> None:
        self._listed = ()
        self._controller.listing.drop()
        self._title.setText("")
        self.donors.show_donors(())

    def _show_question(self) -> None:
        question = self._document.question
        asked, button = question.attribute_settings, self.examples_button
        name = button.fontMetrics().elidedText(
            Path(asked.examples or "").name, Qt.TextElideMode.ElideMiddle, LONGEST_NAME
        )
        button.setText(as_caption(f"Examples: {name}…" if name else "Examples…"))
        button.setToolTip(as_tooltip(f"{EXAMPLES_TIP}. Now {asked.examples}" if name else EXAMPLES_TIP))
        if self._listed != (asked.towards,):
            self._clear_donors()
        self.loans.setEnabled(asked.towards is not None)
        self.loans.show_changes(asked.changes)
        self.donors.show_choice(asked.donor)
