"""The window's size, its splitters and its status line."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QSize, Qt
from PySide6.QtWidgets import QMainWindow, QSplitter, QWidget

FIRST_SIZE = QSize(1400, 900)
STATUS_MILLISECONDS = 8000


def restore_size(window: QMainWindow, geometry: QByteArray) -> None:
    """With no saved `geometry`, it nearly fills a small screen."""
    window.resize(window.screen().availableSize().boundedTo(FIRST_SIZE) * 0.96)
    window.restoreGeometry(geometry)


def split(orientation: Qt.Orientation, sizes: dict[QWidget, int], *, grows: int) -> QSplitter:
    splitter = QSplitter(orientation, childrenCollapsible=False)
    for widget in sizes:
        splitter.addWidget(widget)
    splitter.setStretchFactor(grows, 1)
    splitter.setSizes(list(sizes.values()))
    return splitter


def show_saved(window: QMainWindow, path: Path) -> None:
    window.statusBar().showMessage(f"Saved {path}", STATUS_MILLISECONDS)
