"""The first screen."""

from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QToolButton, QWidget

from counterlens.core.examples import EXAMPLES, Example
from counterlens.core.models.catalog import BUILT_IN
from counterlens.gui.theme import Role
from counterlens.gui.widgets import STRETCH, column, configure, heading, label, row

THUMBNAIL = 128


def example_caption(example: Example) -> tuple[str, str]:
    model = BUILT_IN[example.model]
    return example.title, f"needs a {model.download_megabytes} MB download" if model.needs_download else model.name


class Welcome(QWidget):
    example_chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__(autoFillBackground=True)
        self.setBackgroundRole(Role.Base)
        self.buttons = {example: self._make_button(example) for example in EXAMPLES}
        cells = [button for example, button in self.buttons.items() if not BUILT_IN[example.model].download_megabytes]
        photos = [button for button in self.buttons.values() if button not in cells]
        promise = "Open, drop or paste a picture, or click an example. Your pictures never leave this computer."
        content = column(
            label("Why did the model say that?", scale=2, bold=True),
            label(promise, role=Role.PlaceholderText, scale=1.15),
            label("To find what a model gets wrong, drop a whole folder.", role=Role.PlaceholderText, scale=1.15),
            column(heading("Generated blood cells"), row(*cells, STRETCH)),
            column(heading("Photos"), row(*photos, STRETCH)),
            spacing=14,
        )
        self.setLayout(column(STRETCH, row(STRETCH, content, STRETCH), STRETCH, margin=12))
        self.update_captions()

    def update_captions(self) -> None:
        for example, button in self.buttons.items():
            button.setText("\n".join(example_caption(example)))

    def _make_button(self, example: Example) -> QToolButton:
        picture = QPixmap(str(example.picture))
        side = min(picture.width(), picture.height())
        centre = picture.copy((picture.width() - side) // 2, (picture.height() - side) // 2, side, side)
        button = configure(
            QToolButton(), autoRaise=True, icon=QIcon(centre), iconSize=QSize(THUMBNAIL, THUMBNAIL), minimumWidth=170
        )
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        button.setCursor(Qt.CursorShape.PointingHandCursor)
        button.clicked.connect(partial(self.example_chosen.emit, example))
        return button
