"""The pictures of a folder or a study, beside the open one. It reads only those in view."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QAbstractListModel, QRect, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QPainter, QPixmap
from PySide6.QtWidgets import QFrame, QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from counterlens.core.project.document import Change
from counterlens.core.results.phrases import Note
from counterlens.core.studies.browsing import Card, card_of
from counterlens.core.tasks import as_task
from counterlens.gui.session.workbench import Workbench
from counterlens.gui.tasks.lanes import Lane
from counterlens.gui.widgets.controls import as_tooltip, configure
from counterlens.gui.widgets.images import to_image
from counterlens.gui.widgets.item_views import ROOT, Index
from counterlens.gui.widgets.theme import Role

WIDTH, PICTURE, PADDING, LINES, MOST_CARDS = 132, QSize(104, 78), 5, 3, 300
Data = Qt.ItemDataRole
ROLES = (Role.PlaceholderText, Role.Text, Role.Link)


class Files(QAbstractListModel):
    def __init__(self, strip: "Strip") -> None:
        super().__init__(strip)
        self._strip = strip
        self.files: Sequence[Path] = ()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.files)

    def data(self, index: Index, role: int = Data.DisplayRole) -> Any:
        if role not in (Data.DisplayRole, Data.ToolTipRole, Data.AccessibleTextRole):
            return None
        text = ", ".join(each.text for each in self._strip.lines(self.files[index.row()]) if each.text)
        return as_tooltip(text) if role == Data.ToolTipRole else text


class Strip(QListView):
    """`remark` says what a study knows of a file. `chosen` carries the file that the user picked."""

    chosen = Signal(object)

    def __init__(self, workbench: Workbench, remark: Callable[[Path], Note | None]) -> None:
        super().__init__()
        configure(self, accessibleName="Pictures in the folder", uniformItemSizes=True, frameShape=QFrame.Shape.NoFrame)
        self.setFixedWidth(WIDTH)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._workbench, self._remark, self._is_showing = workbench, remark, False
        self._files, self._lane = Files(self), Lane(workbench)
        self.cards: dict[Path, tuple[Card, QPixmap]] = {}
        self._stale: set[Path] = set()
        self._soon = QTimer(self, singleShot=True, interval=60)
        self._soon.timeout.connect(self._read_next)
        self.setModel(self._files)
        self.setItemDelegate(CardDelegate(self))
        self.selectionModel().currentChanged.connect(self._announce)
        workbench.document.listen(Change.MODEL, self.outdate)

    @property
    def files(self) -> Sequence[Path]:
        return self._files.files

    def show_files(self, files: Sequence[Path]) -> None:
        self._files.beginResetModel()
        self._files.files = files
        self._files.endResetModel()
        self.setVisible(len(files) > 1)

    def point_at(self, file: Path | None) -> None:
        """Without opening it."""
        at = self.currentIndex().row()
        if at < 0 or self.files[at] != file:
            self._is_showing = True
            self.setCurrentIndex(self._files.index(self.files.index(file) if file in self.files else -1))
            self._is_showing = False
            self.scrollTo(self.currentIndex(), QListView.ScrollHint.PositionAtCenter)

    def neighbour(self, by: int) -> Path | None:
        at = self.currentIndex().row() + by
        return self.files[at] if 0 <= at < len(self.files) else None

    def step(self, by: int) -> None:
        if self.neighbour(by):
            self.setCurrentIndex(self._files.index(self.currentIndex().row() + by))

    def outdate(self, file: Path | None = None) -> None:
        """By default, all. A card stays in view until it has been read again."""
        if file is None:
            self._lane.drop()
        self._stale.update([file] if file else self.cards)
        self.viewport().update()

    def lines(self, file: Path) -> list[Note]:
        card = self.cards[file][0] if file in self.cards else Card()
        return [Note(file.name), Note(card.said), self._remark(file) or Note(card.state)]

    def note_painted(self, file: Path) -> None:
        if (file not in self.cards or file in self._stale) and not self._soon.isActive():
            self._soon.start()

    def _announce(self, index: Index) -> None:
        if index.isValid() and not self._is_showing:
            self.chosen.emit(self.files[index.row()])

    def _read_next(self) -> None:
        """It gives way to the picture that is being opened."""
        top, bottom = (self.indexAt(each).row() for each in (self.rect().topLeft(), self.rect().bottomLeft()))
        in_view = self.files[max(top, 0) : bottom + 1 if bottom >= 0 else None]
        file = next((each for each in in_view if each not in self.cards or each in self._stale), None)
        if file and (self._workbench.preview.busy or self._lane.busy):
            self._soon.start()
        elif file and self.isVisible():
            self._stale.discard(file)
            read = partial(card_of, file, self._workbench.document.subject.classifier)
            self._lane.start(as_task("Reading", read), partial(self._keep, file))

    def _keep(self, file: Path, card: Card) -> None:
        picture, ratio = QPixmap(), self.devicePixelRatioF()
        if card.pixels is not None:
            smoothly = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
            picture = QPixmap.fromImage(to_image(card.pixels).scaled(PICTURE * ratio, *smoothly))
            picture.setDevicePixelRatio(ratio)
        self.cards[file] = card, picture
        for oldest in list(self.cards)[:-MOST_CARDS]:
            del self.cards[oldest]
        self.viewport().update()
        QTimer.singleShot(0, self, self._read_next)


class CardDelegate(QStyledItemDelegate):
    def __init__(self, strip: Strip) -> None:
        super().__init__(strip)
        self._strip = strip

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return PICTURE + QSize(PADDING, 2 * PADDING + 2 + LINES * self._strip.fontMetrics().height())

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        strip, file = self._strip, self._strip.files[index.row()]
        colours, metrics = strip.palette(), strip.fontMetrics()
        is_selected = bool(option.state & QStyle.StateFlag.State_Selected)
        if is_selected:
            painter.fillRect(option.rect, colours.color(Role.Highlight))
        frame = QRect(option.rect.left(), option.rect.top() + PADDING, option.rect.width(), PICTURE.height())
        strip.note_painted(file)
        if file in strip.cards:
            strip.style().drawItemPixmap(painter, frame, Qt.AlignmentFlag.AlignCenter, strip.cards[file][1])
        for number, (note, role) in enumerate(zip(strip.lines(file), ROLES, strict=True)):
            line = QRect(
                frame.left() + 2, frame.bottom() + 3 + number * metrics.height(), frame.width() - 4, metrics.height()
            )
            painter.setPen(
                colours.color(Role.HighlightedText if is_selected else Role.BrightText if note.warning else role)
            )
            text = metrics.elidedText(note.text, Qt.TextElideMode.ElideMiddle, line.width())
            painter.drawText(line, Qt.AlignmentFlag.AlignCenter, text)
