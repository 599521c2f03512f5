"""The manual's window: the pages of docs/, the shortcuts and, in an installed bundle, the licences."""

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QApplication, QDialog, QLineEdit, QListWidget, QMainWindow, QToolTip

from counterlens.gui.help.page import DOCS, Page
from counterlens.gui.help.shortcuts import shortcuts_page
from counterlens.gui.widgets.controls import column, configure, row
from counterlens.gui.widgets.theme import ThemeWatcher

FIRST_PAGE, SHORTCUTS, LICENCES = "tutorial.md", "shortcuts.md", "LICENCES.txt"
CONTENTS = {
    "Start": "tutorial installing shortcuts",
    "Explain a picture": "window models pictures editor parts attributes borrowing project-files",
    "Audit a model": "studies reliance probes sign-off",
    "Compare two": "two-models",
    "Reference": "exporting model-io input-files formats packs command-line python "
    "methods attribute-methods study-methods teaching networks figures architecture LICENCES",
}
ORDER = [name for heading, pages in CONTENTS.items() for name in (heading, *pages.split())]


class Manual(QDialog):
    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self.setWindowTitle("Counterlens Manual")
        texts = {
            path.name: path.read_text(encoding="utf-8") for path in DOCS.iterdir() if path.suffix in (".md", ".txt")
        }
        texts |= {SHORTCUTS: shortcuts_page(window), **dict.fromkeys(CONTENTS, "")}
        self._texts = {name: texts[name] for name in sorted(texts, key=_place)}
        self.search = configure(QLineEdit(), placeholderText="Search", accessibleName="Search", clearButtonEnabled=True)
        self.contents = configure(QListWidget(), spacing=2, accessibleName="Pages", wordWrap=True)
        self.contents.addItems([text.partition("\n")[0].lstrip("# ") for text in self._texts.values()])
        bold = self.contents.font()
        bold.setBold(True)
        for heading in CONTENTS:
            item = self.contents.item(list(self._texts).index(heading))
            item.setText(heading)
            item.setFont(bold)
            item.setFlags(Qt.ItemFlag.NoItemFlags)
        self.page = Page()
        for side in (self.search, self.contents):
            side.setFixedWidth(210)
        self.setLayout(row(column(self.search, self.contents), self.page, margin=8))
        self.resize(min(1060, window.width()), window.height() - 40)
        self.contents.currentRowChanged.connect(self._show_page)
        ThemeWatcher(self.page, self._show_page)
        self.page.anchorClicked.connect(self._follow)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._find_next)

    def open_page(self, name: str | None = None) -> None:
        """With no name, the page that was open last."""
        self.show()
        self.activateWindow()
        if name:
            self.search.clear()
        if name or self.contents.currentRow() < 0:
            self.contents.setCurrentRow(list(self._texts).index(name or FIRST_PAGE))

    def _show_page(self) -> None:
        if (index := self.contents.currentRow()) < 0:
            return
        name, text = list(self._texts.items())[index]
        if name.endswith(".md"):
            self.page.show_markdown(text)
        else:
            self.page.show_text(text)
        self.page.seek(self.search.text())

    def _follow(self, link: QUrl) -> None:
        if link.isRelative() and link.path() in ("", *self._texts):
            self.open_page(link.path())
            self.page.go_to(link.fragment())
        else:
            QApplication.clipboard().setText(link.toString())
            QToolTip.showText(QCursor.pos(), "This is not part of the manual. Its address has been copied.", self)

    def _filter(self, words: str) -> None:
        found = [index for index, text in enumerate(self._texts.values()) if words.casefold() in text.casefold()]
        for index in range(self.contents.count()):
            self.contents.setRowHidden(index, index not in found)
        if found and self.contents.currentRow() not in found:
            self.contents.setCurrentRow(found[0])
        else:
            self._find_first()

    def _find_next(self) -> None:
        if not self.page.seek(self.search.text()):
            self._find_first()

    def _find_first(self) -> None:
        self.page.moveCursor(self.page.textCursor().MoveOperation.Start)
        self.page.seek(self.search.text())


def _place(name: str) -> tuple[int, str]:
    """Pages that are not listed come last."""
    stem = name.partition(".")[0]
    return ORDER.index(stem) if stem in ORDER else len(ORDER), name
