"""The pieces of the column beside the stage."""

import html
from collections.abc import Sequence

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtWidgets import QFrame, QLayout, QScrollArea, QSizePolicy, QWidget

from counterlens.gui.widgets.controls import configure

WIDTH, MARGIN = 324, 8


class Scrolled(QScrollArea):
    """It asks for the height of what it holds, and scrolls down if it gets less. Nothing in it can widen it."""

    def __init__(self, layout: QLayout, name: str) -> None:
        super().__init__()
        configure(self, widgetResizable=True, frameShape=QFrame.Shape.NoFrame, accessibleName=name)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.body = QWidget()
        self.body.setLayout(layout)
        self.body.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setWidget(self.body)

    def sizeHint(self) -> QSize:
        body = self.body
        return QSize(WIDTH, body.heightForWidth(body.width()) if body.hasHeightForWidth() else body.sizeHint().height())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            self.updateGeometry()
        return super().eventFilter(watched, event)


def as_list(texts: Sequence[str], sign: str) -> str:
    """Each text stands on its own, behind the sign."""
    rows = "".join(f"<tr><td>{sign}&nbsp;</td><td>{html.escape(text)}</td></tr>" for text in texts)
    return rows and f'<table cellspacing="0" cellpadding="1">{rows}</table>'
