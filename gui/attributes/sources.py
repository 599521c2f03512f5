"""Where the attributes come from: a pack, examples to borrow from, or photo edits."""

from pathlib import Path

from PySide6.QtWidgets import QComboBox

from counterlens.core.attributes.packs.storage import known_packs
from counterlens.core.attributes.settings import BORROWED, EDITS
from counterlens.core.project.document import Change, Document
from counterlens.gui.widgets.controls import configure

TIP = (
    "A pack changes what an expert would name. Borrowing gives your taught parts the colour, texture and size "
    "of another class's. Photo edits work for every picture"
)


class Sources(QComboBox):
    """Until one is `chosen`, a pack is tried first and photo edits step in where it cannot be used."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        configure(self, accessibleName="Source of the attributes", minimumContentsLength=10)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setToolTip(TIP)
        for name in known_packs():
            self.addItem(f"Pack: {name}", name)
        self.addItem("Borrowed from examples", BORROWED)
        self.addItem("Photo edits", EDITS)
        self._document, self.chosen = document, False
        self.activated.connect(lambda _: self.choose(self.currentData()))
        document.listen(Change.SCORES, lambda: None if self.chosen else self.suggest(self.itemData(0)))
        document.listen(Change.QUESTION, self._show_source)

    @property
    def source(self) -> str:
        return self._document.question.attributes.attributes

    @property
    def is_pack(self) -> bool:
        return self.source not in (BORROWED, EDITS)

    @property
    def pack(self) -> str:
        """The current pack, or else the first."""
        return self.source if self.is_pack else self.itemData(0)

    def choose(self, source: str) -> None:
        self.chosen = True
        self.suggest(source)

    def suggest(self, source: str) -> None:
        self._document.ask(self._document.question.changing(attributes=source))

    def _show_source(self) -> None:
        if self.findData(self.source) < 0:
            self.insertItem(self.findData(BORROWED), f"Pack: {Path(self.source).name}", self.source)
        self.setCurrentIndex(self.findData(self.source))
