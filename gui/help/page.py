"""Shows one page of Markdown. It reads local files only."""

import re
from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import (
    QFontDatabase,
    QImage,
    QTextBlock,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFrameFormat,
    QTextLength,
    QTextTable,
)
from PySide6.QtWidgets import QTextBrowser

from counterlens.gui.widgets.controls import configure
from counterlens.gui.widgets.theme import Role
from counterlens.resources import RESOURCES

DOCS = RESOURCES.resolve().parent / "docs"
MARGIN = 18
Feature = QTextDocument.MarkdownFeature


class Page(QTextBrowser):
    def __init__(self) -> None:
        super().__init__()
        configure(self, openLinks=False, accessibleName="Page of the manual")
        self.document().setDocumentMargin(MARGIN)

    def show_markdown(self, text: str) -> None:
        self.document().clear()  # Its pictures were scaled for an earlier width.
        text = text.replace("```\n\n|", "```\n\n&nbsp;\n\n|")  # Qt garbles a table that follows code directly.
        self.document().setMarkdown(text, Feature.MarkdownDialectGitHub | Feature.MarkdownNoHTML)
        for frame in self.document().rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                self._style_table(frame)
        for block in self._blocks():
            self._style_block(block)
        self.moveCursor(QTextCursor.MoveOperation.Start)

    def show_text(self, text: str) -> None:
        self.document().clear()
        typewriter = QTextCharFormat()  # Licences are laid out with spaces and rules.
        typewriter.setFontFamilies(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).families())
        QTextCursor(self.document()).insertText(text, typewriter)
        self.moveCursor(QTextCursor.MoveOperation.Start)

    def seek(self, words: str) -> bool:
        """Select the next hit, and scroll it to the middle so that it can be read in context."""
        if found := self.find(words):
            bar = self.verticalScrollBar()
            bar.setValue(bar.value() + self.cursorRect().center().y() - self.viewport().height() // 2)
        return found

    def go_to(self, anchor: str) -> None:
        """Scroll to the heading that has this anchor on a code host. Qt gives headings none."""
        for block in self._blocks():
            if (
                block.blockFormat().headingLevel()
                and re.sub(r"[^\w -]", "", block.text().lower()).replace(" ", "-") == anchor
            ):
                self.setTextCursor(QTextCursor(block))
                self.verticalScrollBar().setValue(int(self.document().documentLayout().blockBoundingRect(block).top()))
                return

    def loadResource(self, _kind: int, name: QUrl | str) -> QImage:
        image = QImage(str(DOCS / Path(QUrl(name).path())))
        ratio = self.devicePixelRatio()
        width = min(image.width(), self.viewport().width() - 3 * MARGIN)
        if not image.isNull():
            image = image.scaledToWidth(round(width * ratio), Qt.TransformationMode.SmoothTransformation)
            image.setDevicePixelRatio(ratio)
        return image

    def _blocks(self) -> Iterator[QTextBlock]:
        return map(self.document().findBlockByNumber, range(self.document().blockCount()))

    def _style_table(self, table: QTextTable) -> None:
        style = table.format()
        style.setWidth(QTextLength(QTextLength.Type.PercentageLength, 100))
        style.setBorderCollapse(True)
        style.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
        style.setBorderBrush(self.palette().brush(Role.AlternateBase))
        style.setCellPadding(5)
        style.setTopMargin(6)
        style.setBottomMargin(10)
        table.setFormat(style)

    def _style_block(self, block: QTextBlock) -> None:
        style = block.blockFormat()
        if style.headingLevel() > 1:
            style.setTopMargin(20)
        if style.hasProperty(style.Property.BlockCodeLanguage):
            style.setBackground(self.palette().brush(Role.Window))
            style.setNonBreakableLines(False)
        QTextCursor(block).setBlockFormat(style)
