"""The first screen."""

from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QBoxLayout, QToolButton, QWidget

from counterlens.core.examples import EXAMPLES, Example
from counterlens.core.models.catalog import BUILT_IN
from counterlens.gui.widgets.controls import STRETCH, Item, button, column, configure, heading, label, row
from counterlens.gui.widgets.theme import Role

THUMBNAIL, TILE_WIDTH = 128, 170


def example_caption(example: Example) -> tuple[str, str]:
    model = BUILT_IN[example.model]
    return example.title, f"needs a {model.download_megabytes} MB download" if model.needs_download else model.name


class Welcome(QWidget):
    example_chosen = Signal(object)
    study_wanted = Signal()
    teaching_wanted = Signal()

    def __init__(self) -> None:
        super().__init__(autoFillBackground=True)
        self.setBackgroundRole(Role.Base)
        self.buttons = {example: self._make_button(example) for example in EXAMPLES}
        self.study_button = button("Study a folder…", self.study_wanted.emit)
        self.teach_button = button("Teach parts…", self.teaching_wanted.emit)
        cells = [tile for example, tile in self.buttons.items() if not BUILT_IN[example.model].download_megabytes]
        photos = [tile for tile in self.buttons.values() if tile not in cells]
        promise = "Open, drop or paste a picture, or click an example. Your pictures never leave this computer."
        mistakes = label(
            "What does a model get wrong, and what does it rely on?", role=Role.PlaceholderText, scale=1.15
        )
        content = column(
            _indented(label("Why did the model say that?", scale=2, bold=True)),
            _indented(label(promise, role=Role.PlaceholderText, scale=1.15)),
            _indented(configure(mistakes, wordWrap=False), self.study_button, self.teach_button, STRETCH),
            column(_indented(heading("Generated blood cells")), row(*cells, STRETCH)),
            column(_indented(heading("Photos")), row(*photos, STRETCH)),
            spacing=14,
        )
        self.setLayout(column(STRETCH, row(STRETCH, content, STRETCH), STRETCH, margin=12))
        self.update_captions()

    def update_captions(self) -> None:
        for example, tile in self.buttons.items():
            tile.setText("\n".join(example_caption(example)))

    def _make_button(self, example: Example) -> QToolButton:
        picture = QPixmap(str(example.picture))
        side = min(picture.width(), picture.height())
        centre = picture.copy((picture.width() - side) // 2, (picture.height() - side) // 2, side, side)
        tile = configure(
            QToolButton(),
            autoRaise=True,
            icon=QIcon(centre),
            iconSize=QSize(THUMBNAIL, THUMBNAIL),
            minimumWidth=TILE_WIDTH,
        )
        tile.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        tile.setCursor(Qt.CursorShape.PointingHandCursor)
        tile.clicked.connect(partial(self.example_chosen.emit, example))
        return tile


def _indented(*items: Item) -> QBoxLayout:
    """In line with the thumbnails, which stand in the middle of wider buttons."""
    layout = row(*items, spacing=10)
    layout.setContentsMargins((TILE_WIDTH - THUMBNAIL) // 2, 0, 0, 0)
    return layout
