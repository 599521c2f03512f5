"""Where the attributes come from: a pack, or photo edits."""

from pathlib import Path

from PySide6.QtWidgets import QComboBox

from counterlens.core.attributes.packs.storage import known_packs
from counterlens.core.attributes.settings import EDITS
from counterlens.core.project.document import Change, Document
from counterlens.gui.widgets.controls import configure


class Sources(QComboBox):
    """Until one is `chosen`, a pack is tried first and photo edits step in where it cannot be used."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        configure(self, accessibleName="Source of the attributes", minimumContentsLength=10)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setToolTip("A pack changes what an expert would name. Photo edits work for every picture")
        for name in known_packs():
            self.addItem(f"Pack: {name}", name)
        self.addItem("Photo edits", EDITS)
        self._document, self.chosen = document, False
        self.activated.connect(lambda _: self.choose(self.currentData()))
        document.listen(Change.SCORES, lambda: None if self.chosen else self.suggest(self.itemData(0)))
        document.listen(Change.QUESTION, self._show_source)

    @property
    def source(self) -> str:
        return self._document.question.attributes.attributes

    @property
    def pack(self) -> str:
        """The current pack, or else the first."""
        return self.itemData(0) if self.source == EDITS else self.source

    def choose(self, source: str) -> None:
        self.chosen = True
        self.suggest(source)

    def suggest(self, source: str) -> None:
        self._document.ask(self._document.question.changing(attributes=source))

    def _show_source(self) -> None:
        if self.findData(self.source) < 0:
            self.insertItem(self.count() - 1, f"Pack: {Path(self.source).name}", self.source)
        self.setCurrentIndex(self.findData(self.source))
