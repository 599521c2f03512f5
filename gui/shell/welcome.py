"""The first screen: the three jobs, recent work and examples."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon, QPixmap, QShortcut, QShowEvent
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem, QPushButton, QToolButton, QWidget

from counterlens.core.examples import EXAMPLES, Example
from counterlens.core.images.formats import SUFFIXES
from counterlens.core.models.catalog import BUILT_IN
from counterlens.core.project.storage import PROJECT_SUFFIX
from counterlens.gui.widgets.controls import STRETCH, as_tooltip, button, column, configure, heading, label, row
from counterlens.gui.widgets.item_views import DATA
from counterlens.gui.widgets.theme import Role

THUMBNAIL, TILE_WIDTH, MOST_RECENT = 96, 136, 5

KINDS = {PROJECT_SUFFIX: "Project", **dict.fromkeys(SUFFIXES, "Picture")}


def example_caption(example: Example) -> tuple[str, str]:
    model = BUILT_IN[example.model]
    return example.title, f"{model.download_megabytes} MB download" if model.needs_download else model.name


class Welcome(QWidget):
    example_chosen = Signal(object)
    recent_chosen = Signal(object)
    picture_wanted = Signal()
    study_wanted = Signal()
    comparison_wanted = Signal()
    shown = Signal()
    teaching_wanted = Signal()

    def __init__(self) -> None:
        super().__init__(autoFillBackground=True)
        self.setBackgroundRole(Role.Base)
        self.buttons = {example: self._make_button(example) for example in EXAMPLES}
        self.picture_button = _job("Explain a picture", "Why did the model say that?", self.picture_wanted.emit)
        self.study_button = _job("Audit a model", "What does it get wrong, and may we use it?", self.study_wanted.emit)
        self.compare_button = _job(
            "Compare two models", "What did a new one fix or break?", self.comparison_wanted.emit
        )
        self.teach_button = button("Teach Parts…", self.teaching_wanted.emit)
        self.teach_button.setToolTip(
            "Outline parts such as the nucleus on a few pictures, to get answers in those words"
        )
        self.recent = configure(QListWidget(), accessibleName="Recent work", frameShape=QFrame.Shape.NoFrame)
        self.recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.recent.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.recent.setCursor(Qt.CursorShape.PointingHandCursor)
        self.recent.itemClicked.connect(self._choose)
        QShortcut(Qt.Key.Key_Return, self.recent, self._choose, context=Qt.ShortcutContext.WidgetShortcut)
        self._recent_box = QWidget()
        self._recent_box.setLayout(column(heading("Recent work"), self.recent))
        promise = "You can also drop a picture, a folder or a model here. Nothing leaves this computer."
        content = column(
            label("What would you like to know?", scale=1.8, bold=True),
            row(self.picture_button, self.study_button, self.compare_button, spacing=10),
            row(configure(label(promise, role=Role.PlaceholderText), wordWrap=False), STRETCH, self.teach_button),
            self._recent_box,
            column(heading("Examples: generated blood cells, and photos"), row(*self.buttons.values(), spacing=0)),
            spacing=14,
        )
        self.setLayout(column(STRETCH, row(STRETCH, content, STRETCH), STRETCH, margin=12))
        self.update_captions()

    def show_recent(self, paths: Sequence[Path], unfinished: Collection[Path]) -> None:
        self.recent.clear()
        for path in paths[:MOST_RECENT]:
            kind = "Unfinished study" if path in unfinished else KINDS.get(path.suffix.lower(), "Study")
            self.recent.addItem(item := QListWidgetItem(f"{path.name}  ·  {kind} in {path.parent.name}"))
            item.setData(DATA, str(path))
            item.setToolTip(as_tooltip(str(path)))
            item.setForeground(self.palette().color(Role.BrightText if path in unfinished else Role.Link))
            item.setSizeHint(QSize(0, self.fontMetrics().height() + 8))
        self.recent.setFixedHeight(self.recent.count() * (self.fontMetrics().height() + 8) + 2)
        self._recent_box.setVisible(bool(paths))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.shown.emit()

    def _choose(self) -> None:
        if item := self.recent.currentItem():
            self.recent_chosen.emit(Path(item.data(DATA)))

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


def _job(title: str, question: str, action: Callable[[], object]) -> QPushButton:
    made = configure(button("", action), accessibleName=title, accessibleDescription=question, minimumHeight=76)
    made.setLayout(column(STRETCH, label(title, scale=1.3, bold=True), label(question), STRETCH, margin=12, spacing=2))
    made.setCursor(Qt.CursorShape.PointingHandCursor)
    return made
