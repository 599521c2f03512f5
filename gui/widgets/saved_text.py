"""Text fields that hand over what was typed without being asked, so that none of it is lost."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QStringListModel, Qt, QTimer, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QCompleter, QLineEdit, QPlainTextEdit

from counterlens.gui.widgets.controls import configure

PAUSE_MILLISECONDS = 700


class SavedText(QObject):
    """Calls `save` when `field` loses the focus, on Return in a line, and `on_pause` whenever the typing rests."""

    def __init__(
        self, field: QLineEdit | QPlainTextEdit, save: Callable[[str], object], *, on_pause: bool = True
    ) -> None:
        super().__init__(field)
        self.field, self._save, self._is_edited, self._on_pause = field, save, False, on_pause
        self._shown = ""
        self._timer = QTimer(self, singleShot=True, interval=PAUSE_MILLISECONDS)
        self._timer.timeout.connect(self.flush)
        field.textChanged.connect(self._note_edit)
        field.installEventFilter(self)
        if isinstance(field, QLineEdit):
            field.returnPressed.connect(self.flush)
        if isinstance(field, SuggestingLine):
            field.picked.connect(self.flush)

    @property
    def text(self) -> str:
        return self.field.text() if isinstance(self.field, QLineEdit) else self.field.toPlainText()

    def show_text(self, text: str, *, insist: bool = False) -> None:
        """What is being typed stays, with its spaces, unless this must `insist`."""
        self._shown = text
        is_typing = self._is_edited or (self.field.hasFocus() and self.text.split() == text.split())
        if self.text != text and (insist or not is_typing):
            self.field.setText(text) if isinstance(self.field, QLineEdit) else self.field.setPlainText(text)
            self._is_edited = False

    def abandon(self) -> None:
        """Back to what is saved."""
        self.show_text(self._shown, insist=True)
        self._is_edited = False

    def flush(self) -> None:
        """If `save` gives False, the text still counts as unsaved."""
        if self._is_edited:
            self._is_edited = False
            self._is_edited = self._save(self.text) is False

    def eventFilter(self, _field: QObject, event: QEvent) -> bool:
        if isinstance(event, QFocusEvent) and event.lostFocus() and event.reason() != Qt.FocusReason.PopupFocusReason:
            self.flush()
        return False

    def _note_edit(self) -> None:
        self._is_edited = True
        if self._on_pause:
            self._timer.start()


def text_area(name: str, hint: str) -> QPlainTextEdit:
    return configure(QPlainTextEdit(), accessibleName=name, placeholderText=hint, tabChangesFocus=True)


class SuggestingLine(QLineEdit):
    """A click shows all suggestions, and typing narrows them. Only Return or a click on one takes it."""

    picked = Signal()

    def __init__(self, name: str, hint: str) -> None:
        super().__init__()
        configure(self, accessibleName=name, placeholderText=hint)
        self.suggestions = QStringListModel(self)
        completer = self._completer = QCompleter(self.suggestions, self)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        completer.setWidget(self)
        completer.activated.connect(self._take)
        self.textEdited.connect(self._narrow)

    def offer(self) -> None:
        self.selectAll()
        self._narrow("")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        self._narrow("")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        popup = self._completer.popup()
        if popup and popup.isVisible() and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if popup.currentIndex().isValid():
                event.ignore()  # The list takes it.
                return
            popup.hide()
        super().keyPressEvent(event)

    def _narrow(self, text: str) -> None:
        self._completer.setCompletionPrefix(text)
        self._completer.complete()

    def _take(self, text: str) -> None:
        self.setText(text)
        self.picked.emit()
