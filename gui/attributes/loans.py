"""What to borrow, as a tick for each part and respect; and from whom, as small pictures."""

from collections.abc import Sequence

from PySide6.QtCore import QMargins, QModelIndex, QPersistentModelIndex, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtWidgets import (
    QCheckBox,
    QFrame,
    QGridLayout,
    QListWidget,
    QListWidgetItem,
    QScrollArea,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from counterlens.core import AttributeChange
from counterlens.core.attributes.borrowing.examples import DONORS, Examples
from counterlens.core.attributes.borrowing.records import RESPECTS, Donor
from counterlens.gui.widgets.controls import OneLine, as_tooltip, configure, label
from counterlens.gui.widgets.images import to_image
from counterlens.gui.widgets.theme import Role

SIDE, FRAME = 48, 8
TYPICAL_TIP = f"Try the first {DONORS} donors, and show the one with the middle effect"


class Loans(QScrollArea):
    """`changed` is for the user's own changes."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        configure(self, widgetResizable=True, frameShape=QFrame.Shape.NoFrame, accessibleName="What to borrow")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.ticks: dict[str, QCheckBox] = {}

    @property
    def changes(self) -> tuple[AttributeChange, ...]:
        return tuple(AttributeChange(name, "up", 1) for name, tick in self.ticks.items() if tick.isChecked())

    def show_parts(self, examples: Examples | None) -> None:
        body, middle, self.ticks = QWidget(), Qt.AlignmentFlag.AlignHCenter, {}
        grid = QGridLayout(body)
        grid.setHorizontalSpacing(14)
        grid.setVerticalSpacing(2)
        grid.setContentsMargins(0, 0, 4, 0)
        grid.setColumnStretch(0, 1)
        if examples:
            for place, respect in enumerate(RESPECTS, start=1):
                grid.addWidget(label(respect.capitalize(), role=Role.PlaceholderText), 0, place, middle)
            for place, part in enumerate(examples.parts.parts, start=1):
                grid.addWidget(title := OneLine(), place, 0)
                title.setText(part.name[:1].upper() + part.name[1:])
            for player in examples.players:
                tick = self.ticks[player.name] = configure(QCheckBox(), accessibleName=f"Borrow: {player.name}")
                tick.clicked.connect(self.changed)
                grid.addWidget(tick, player.part + 1, RESPECTS.index(player.respect) + 1, middle)
        self.setFixedHeight(body.sizeHint().height())
        self.setWidget(body)

    def show_changes(self, changes: tuple[AttributeChange, ...]) -> None:
        asked = {change.name for change in changes}
        for name, tick in self.ticks.items():
            tick.setChecked(name in asked)


class Framed(QStyledItemDelegate):
    """A frame marks the chosen picture, since a tint would change the very colour that is borrowed."""

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        inside = option.rect - QMargins(*[FRAME // 2] * 4)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, option.palette.highlight())
        painter.fillRect(inside, option.palette.window())
        if icon := index.data(Qt.ItemDataRole.DecorationRole):
            icon.paint(painter, inside)
        painter.setPen(option.palette.color(Role.WindowText))
        painter.drawText(inside, Qt.AlignmentFlag.AlignCenter, index.data() or "")


class Donors(QListWidget):
    """`picked` gives a donor's id, or None for the typical one."""

    picked = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        configure(self, accessibleName="Donors", iconSize=QSize(SIDE, SIDE), frameShape=QFrame.Shape.NoFrame)
        self.setFixedHeight(2 * (SIDE + FRAME) + 2)
        self.setViewMode(QListWidget.ViewMode.IconMode)
        self.setMovement(QListWidget.Movement.Static)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setItemDelegate(Framed(self))
        self._ids: list[str | None] = []
        self.currentRowChanged.connect(lambda row: self.picked.emit(self._ids[row]) if row >= 0 else None)

    def show_donors(self, donors: Sequence[Donor]) -> None:
        """Announces nothing."""
        self._ids = [None, *(donor.id for donor in donors)] if donors else []
        with QSignalBlocker(self):
            self.clear()
        self.setVisible(bool(donors))
        if donors:
            self._add("Typical", TYPICAL_TIP).setText("Typical")
        for donor in donors:
            icon = QIcon(QPixmap.fromImage(to_image(donor.thumbnail)))
            self._add(donor.name, f"Borrow from {donor.name}").setIcon(icon)

    def show_choice(self, donor: str | None) -> None:
        """Announces nothing."""
        with QSignalBlocker(self):
            self.setCurrentRow(self._ids.index(donor) if donor in self._ids else -1)

    def _add(self, name: str, tip: str) -> QListWidgetItem:
        item = QListWidgetItem(self)
        item.setSizeHint(QSize(SIDE + FRAME, SIDE + FRAME))
        item.setData(Qt.ItemDataRole.AccessibleTextRole, name)
        item.setToolTip(as_tooltip(tip))
        return item
