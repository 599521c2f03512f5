"""Rows of text that can be copied."""

from collections.abc import Sequence

from PySide6.QtCore import QSize
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QHeaderView, QTreeWidget, QTreeWidgetItem

from counterlens.core.tables.writing import as_text
from counterlens.gui.widgets.controls import as_tooltip, configure

PADDING, LONGEST_TITLE = 11, 11


class TextTable(QTreeWidget):
    """Shows rows of text, and copies them all."""

    def __init__(self, name: str) -> None:
        super().__init__()
        configure(self, rootIsDecorated=False, uniformRowHeights=True, accessibleName=name)
        self.setMinimumSize(200, 60)
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.header().setMinimumSectionSize(30)
        self.rows: Sequence[Sequence[str]] = []

    def show_rows(self, rows: Sequence[Sequence[str]]) -> list[QTreeWidgetItem]:
        self.clear()
        self.rows = rows
        self.setColumnCount(len(rows[0]))
        self.setHeaderLabels([_on_two_lines(title) for title in rows[0]])
        items = [QTreeWidgetItem(self, list(cells)) for cells in rows[1:]]
        metrics, icon = self.fontMetrics(), self.iconSize().expandedTo(QSize(0, 0))
        for item, cells in zip(items, rows[1:], strict=True):
            for column, text in enumerate(cells):
                item.setToolTip(column, as_tooltip(text) if text else "")
                width = metrics.horizontalAdvance(text) + PADDING + (icon.width() if column == 0 else 0)
                item.setSizeHint(column, QSize(width, max(metrics.height() + 7, icon.height() + 4)))
        return items

    def copy(self) -> None:
        QApplication.clipboard().setText(as_text(self.rows))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)


def _on_two_lines(title: str) -> str:
    """A long column title, broken at the space or hyphen nearest its middle."""
    breaks = [place + 1 for place, letter in enumerate(title) if letter in " -"]
    if len(title) <= LONGEST_TITLE or not breaks:
        return title
    middle = min(breaks, key=lambda place: abs(place - len(title) / 2))
    return f"{title[:middle].rstrip()}\n{title[middle:]}"
