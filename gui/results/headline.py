"""One sentence above the stage, with one mark of how firm it is."""

import math

from PySide6.QtCore import QEvent, QObject, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPaintEvent, QPen, QResizeEvent, QTextDocument
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from counterlens.core.results.phrases import Sentence
from counterlens.gui.widgets.controls import as_html, as_tooltip, rich_label, row
from counterlens.gui.widgets.theme import Role

SCALES = (1.2, 1.1, 1.0)
OUT_OF_DATE = "Out of date"
MARKS = {
    "Firm": (Role.Link, 360),
    "Weak": (Role.BrightText, 180),
    "No answer": (Role.PlaceholderText, 0),
    OUT_OF_DATE: (Role.BrightText, 0),
}
"""Each word's colour, and how many degrees of its disc are filled."""
DISC, PADDING = 10, 10


class Mark(QLabel):
    def __init__(self) -> None:
        super().__init__()
        font = QFont()
        font.setBold(True)
        self.setFont(font)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    def show_word(self, word: str, reason: str = "") -> None:
        self.setText(word)
        self.setToolTip(as_tooltip(reason))
        self.setAccessibleName(f"{word}. {reason}")
        self.setVisible(bool(word))

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        return QSize(metrics.horizontalAdvance(self.text()) + DISC + 2 * PADDING + 6, metrics.height() + PADDING)

    def paintEvent(self, _event: QPaintEvent) -> None:
        role, degrees = MARKS[self.text()]
        ink, whole = self.palette().color(role), QRectF(self.rect()).adjusted(1, 1, -1, -1)
        disc = QRectF(PADDING, whole.center().y() - DISC / 2, DISC, DISC)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(ink, 1.3))
            painter.setBrush(QColor(ink.red(), ink.green(), ink.blue(), 24))
            painter.drawRoundedRect(whole, whole.height() / 2, whole.height() / 2)
            painter.drawEllipse(disc)
            painter.drawText(whole.adjusted(PADDING + DISC + 4, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, self.text())
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(ink)
            painter.drawPie(disc, 90 * 16, degrees * 16)


class Headline(QWidget):
    """It has room for two lines, so that the stage stays put. A long sentence gets smaller type before more room."""

    def __init__(self, *controls: QWidget) -> None:
        super().__init__()
        self.sentence, self.mark = rich_label(scale=SCALES[0]), Mark()
        self._room = 2 * self.sentence.fontMetrics().lineSpacing() + 2
        self.sentence.setFixedHeight(self._room)
        self.mark.hide()
        layout = row(self.sentence, self.mark, *controls, spacing=8)
        layout.setContentsMargins(10, 2, 6, 0)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.sentence.installEventFilter(self)

    def show_sentence(self, sentence: Sentence, word: str = "", reason: str = "") -> None:
        self.sentence.setText(as_html(sentence))
        self.sentence.setForegroundRole(Role.PlaceholderText if word == OUT_OF_DATE else Role.WindowText)
        self.mark.show_word(word, reason)
        self._fit()

    def eventFilter(self, _sentence: QObject, event: QEvent) -> bool:
        if isinstance(event, QResizeEvent) and event.size().width() != event.oldSize().width():
            self._fit()
        return False

    def _fit(self) -> None:
        text, font = QTextDocument(documentMargin=0, textWidth=self.sentence.width()), QFont()
        text.setHtml(self.sentence.text())
        for scale in SCALES:
            font.setPointSizeF(QFont().pointSizeF() * scale)
            text.setDefaultFont(font)
            if text.size().height() <= self._room:
                break
        self.sentence.setFont(font)
        self.sentence.setFixedHeight(max(self._room, math.ceil(text.size().height())))
