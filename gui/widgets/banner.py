"""Errors, shown in place and never in a dialog."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QPushButton, QSizePolicy

from counterlens.gui.widgets.controls import configure, icon_button, label, row
from counterlens.gui.widgets.theme import Role


class Banner(QFrame):
    """One error, until it is dismissed or put right."""

    def __init__(self) -> None:
        super().__init__()
        configure(self, frameShape=QFrame.Shape.StyledPanel, autoFillBackground=True)
        self.setBackgroundRole(Role.Base)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.message = label(role=Role.BrightText, bold=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.message.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._offers = row()
        self.setLayout(
            row(self.message, self._offers, icon_button("close", "Dismiss the message", self.hide), margin=6)
        )
        self.hide()

    def report(self, message: str, offers: Mapping[str, Callable[[], object]] | None = None) -> None:
        """`offers` are buttons that may put the matter right."""
        self.message.setText(message)
        for old in self.findChildren(QPushButton):
            old.hide()
            old.deleteLater()
        for title, action in (offers or {}).items():
            button = QPushButton(title)
            button.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
            button.clicked.connect(lambda _=False, action=action: action())
            self._offers.addWidget(button)
        self.show()
