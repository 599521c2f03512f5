"""Where the attributes come from: a pack, or photo edits."""

from pathlib import Path

from PySide6.QtWidgets import QComboBox

from counterlens.core.attributes.packs.storage import known_packs
from counterlens.core.attributes.settings import EDITS
from counterlens.gui.widgets import configure


class Sources(QComboBox):
    """Until one is `chosen`, a pack is tried first and photo edits step in where it cannot be used."""

    def __init__(self) -> None:
        super().__init__()
        configure(self, accessibleName="Source of the attributes", minimumContentsLength=10)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setToolTip("A pack changes what an expert would name. Photo edits work for every picture")
        for name in known_packs():
            self.addItem(f"Pack: {name}", name)
        self.addItem("Photo edits", EDITS)
        self.chosen = False
        self.activated.connect(lambda _: self.choose(self.source))

    @property
    def source(self) -> str:
        return self.currentData()

    @property
    def pack(self) -> str:
        """The current pack, or else the first."""
        return self.itemData(0) if self.source == EDITS else self.source

    def choose(self, source: str) -> None:
        self.chosen = True
        self.show_source(source)

    def show_source(self, source: str) -> None:
        if self.findData(source) < 0:
            self.insertItem(self.count() - 1, f"Pack: {Path(source).name}", source)
        self.setCurrentIndex(self.findData(source))
