"""What the lists and tables have in common."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QTreeWidgetItem

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
DATA = Qt.ItemDataRole.UserRole
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class BarDelegate(QStyledItemDelegate):
    """Draws the cell's data: where its bar starts and how long it is, as shares of the width, and its colour."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, at: Index) -> None:
        super().paint(painter, option, at)
        if bar := at.data(DATA):
            start, length, colour = bar
            cell = QRectF(option.rect).adjusted(4, 4, -4, -4)
            shape = QRectF(cell.left() + start * cell.width(), cell.top(), length * cell.width(), cell.height())
            painter.fillRect(shape.normalized(), QColor(colour))


def embolden(item: QTreeWidgetItem, *columns: int) -> None:
    for column in columns:
        font = item.font(column)
        font.setBold(True)
        item.setFont(column, font)


def untinted_icon(picture: QPixmap) -> QIcon:
    """Qt would tint it while its row is selected, and a picture's colour may be the very evidence."""
    icon = QIcon(picture)
    icon.addPixmap(picture, QIcon.Mode.Selected)
    return icon
