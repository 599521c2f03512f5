"""The gallery. It reads and draws only the pictures in view, so its size does not matter."""

from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import Any

from PySide6.QtCore import QAbstractListModel, QRect, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPixmap, QShortcut
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from counterlens.core.studies import review_wording, thumbnails, wording
from counterlens.core.studies.findings import Findings
from counterlens.core.studies.rows import Row
from counterlens.gui.widgets.controls import as_tooltip, configure
from counterlens.gui.widgets.images import to_image
from counterlens.gui.widgets.item_views import ROOT, Index
from counterlens.gui.widgets.theme import Role

SIDE, PADDING, LINES, KEPT_PICTURES = 136, 8, 5, 400


def load_picture(path: Path, view: str, side: int) -> QPixmap:
    picture = QPixmap.fromImage(to_image(thumbnails.read_view(path, view)))
    return picture.scaled(side, side, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation)


class Rows(QAbstractListModel):
    def __init__(self, parent: QListView) -> None:
        super().__init__(parent)
        self.rows: list[Row] = []

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        row = self.rows[index.row()]
        if role == Qt.ItemDataRole.ToolTipRole:
            return as_tooltip(f"{row.file}: {row.error or row.sentence}")
        if role == Qt.ItemDataRole.AccessibleTextRole:
            return f"{row.file}: {row.error or row.sentence}"
        return PurePosixPath(row.file).name if role == Qt.ItemDataRole.DisplayRole else None


class Gallery(QListView):
    chosen = Signal(object)
    opened = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        configure(self, accessibleName="Gallery", uniformItemSizes=True, isWrapping=True)
        self.setFlow(QListView.Flow.LeftToRight)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.findings: Findings | None = None
        self.view = next(iter(thumbnails.VIEWS))
        self.picture = lru_cache(KEPT_PICTURES)(load_picture)
        self._rows = Rows(self)
        self.setModel(self._rows)
        self.setItemDelegate(CardDelegate(self))
        self.selectionModel().currentChanged.connect(lambda: self.chosen.emit(self.current))
        for key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            QShortcut(key, self, self.open_current, context=Qt.ShortcutContext.WidgetShortcut)

    @property
    def rows(self) -> list[Row]:
        return self._rows.rows

    @property
    def current(self) -> Row | None:
        return self.rows[self.currentIndex().row()] if self.currentIndex().isValid() else None

    @property
    def selected(self) -> list[Row]:
        return [self.rows[index.row()] for index in self.selectedIndexes()]

    def choose(self, file: str) -> None:
        self.setCurrentIndex(self._rows.index(next((at for at, each in enumerate(self.rows) if each.file == file), -1)))

    def open_current(self) -> None:
        if self.current:
            self.opened.emit(self.current)

    def show_view(self, view: str) -> None:
        self.view = view
        self.viewport().update()

    def show_rows(self, findings: Findings, rows: list[Row]) -> None:
        """The chosen picture stays chosen. New results of a running study leave the scrolling alone too."""
        current, is_update = self.current, findings is not self.findings
        position = self.verticalScrollBar().value() if is_update else 0
        if is_update:
            self.picture.cache_clear()
        self._rows.beginResetModel()
        self.findings, self._rows.rows = findings, rows
        self._rows.endResetModel()
        if current:
            self.choose(current.file)
        if position or current:
            self.executeDelayedItemsLayout()
            self.verticalScrollBar().setValue(position)
        self.chosen.emit(self.current)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Qt's own signal stays silent if new results arrived between the two clicks."""
        if event.button() == Qt.MouseButton.LeftButton and self.indexAt(event.position().toPoint()).isValid():
            self.open_current()

    def updateGeometries(self) -> None:
        super().updateGeometries()
        self.verticalScrollBar().setSingleStep(SIDE // 4)


class CardDelegate(QStyledItemDelegate):
    def __init__(self, gallery: Gallery) -> None:
        super().__init__(gallery)
        self._gallery = gallery

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(SIDE + 2 * PADDING, SIDE + 2 * PADDING + LINES * self._gallery.fontMetrics().height())

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        gallery, row, findings = self._gallery, self._gallery.rows[index.row()], self._gallery.findings
        assert findings
        colours, metrics, ratio = gallery.palette(), gallery.fontMetrics(), gallery.devicePixelRatioF()
        is_selected = bool(option.state & QStyle.StateFlag.State_Selected)
        if is_selected:
            painter.fillRect(option.rect, colours.color(Role.Highlight))
        frame = QRect(option.rect.left() + PADDING, option.rect.top() + PADDING, SIDE, SIDE)
        if row.error:
            painter.fillRect(frame, colours.color(Role.AlternateBase))
            painter.setPen(colours.color(Role.BrightText))
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(frame.adjusted(4, 4, -4, -4), flags, row.error)
        else:
            picture = gallery.picture(findings.store.picture(row.file), gallery.view, round(SIDE * ratio))
            picture.setDevicePixelRatio(ratio)
            gallery.style().drawItemPixmap(painter, frame, Qt.AlignmentFlag.AlignCenter, picture)
        if badges := " · ".join(review_wording.badges(row)):
            band = QRect(frame.left(), frame.top(), SIDE, metrics.height() + 2)
            painter.fillRect(band, colours.color(Role.Base))
            painter.setPen(colours.color(Role.Link))
            painter.drawText(
                band, Qt.AlignmentFlag.AlignCenter, metrics.elidedText(badges, Qt.TextElideMode.ElideRight, SIDE)
            )
        caption = wording.parts_caption if gallery.view == thumbnails.OUTLINES else wording.caption
        notes = caption(row, findings.manifest)
        lines = [(note.text, Role.BrightText if note.warning else Role.Text) for note in notes]
        lines.insert(0, (PurePosixPath(row.file).name, Role.PlaceholderText))
        for number, (text, role) in enumerate(lines):
            top = frame.bottom() + 4 + number * metrics.height()
            line = QRect(option.rect.left() + 2, top, option.rect.width() - 4, metrics.height())
            painter.setPen(colours.color(Role.HighlightedText if is_selected else role))
            shortened = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, line.width())
            painter.drawText(line, Qt.AlignmentFlag.AlignCenter, shortened)
