"""Small pieces that every panel uses. Names from users' files always stay text here, never markup."""

import html
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from PySide6.QtCore import QEvent, QObject, QSize, Qt, QTimer
from PySide6.QtGui import QAction, QColor, QFont, QKeyEvent, QKeySequence, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QCompleter,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QMessageBox,
    QPushButton,
    QSizePolicy,
    QSpinBox,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from counterlens.core.presentation.colours import BLUE
from counterlens.core.reports.directions import HAS_RIGHT_TO_LEFT
from counterlens.core.results.phrases import Name, Note, Sentence, unbroken
from counterlens.gui.widgets.theme import Role, set_icon

L = TypeVar("L", bound=QBoxLayout)
Q = TypeVar("Q", bound=QObject)
Key = QKeySequence.StandardKey
STRETCH = None
WIDEST_LIST = 800
Item = QWidget | QLayout | None


def configure(target: Q, **properties: object) -> Q:
    """Set Qt properties by name. Constructors do this too, but their type stubs lack the inherited properties."""
    for name, value in properties.items():
        if not target.setProperty(name, value):
            raise TypeError(f"{type(target).__name__} has no property {name} that takes {value!r}")
    return target


def column(*items: Item, margin: int = 0, spacing: int = 6) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, margin, spacing)


def row(*items: Item, margin: int = 0, spacing: int = 6) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, margin, spacing)


def _filled(layout: L, items: Iterable[Item], margin: int, spacing: int) -> L:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for item in items:
        if item is STRETCH:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout


def label(text: str = "", *, role: Role = Role.WindowText, scale: float = 1, bold: bool = False) -> QLabel:
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=True)
    made.setForegroundRole(role)
    font = QFont()
    font.setPointSizeF(font.pointSizeF() * scale)
    font.setBold(bold)
    made.setFont(font)
    return made


def heading(text: str) -> QLabel:
    return label(text, role=Role.PlaceholderText, bold=True)


def button(text: str, action: Callable[[], object]) -> QPushButton:
    """In a dialog, Return does not press it."""
    made = QPushButton(text, autoDefault=False)
    made.clicked.connect(lambda: action())
    return made


def icon_button(icon: str, name: str, action: Callable[[], object]) -> QToolButton:
    button = configure(QToolButton(), autoRaise=True, toolTip=name, accessibleName=name)
    set_icon(button, icon)
    button.clicked.connect(lambda: action())
    return button


def menu_button(text: str) -> QToolButton:
    """The space keeps the text clear of the menu's arrow."""
    return configure(QToolButton(), text=f"{text} ", popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)


def fold_button(title: str, folded: QWidget) -> QToolButton:
    """Shows and hides what starts `folded`."""
    made = configure(QToolButton(), text=title, checkable=True, autoRaise=True)
    made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)

    def unfold(shown: bool) -> None:
        made.setArrowType(Qt.ArrowType.DownArrow if shown else Qt.ArrowType.RightArrow)
        folded.setVisible(shown)

    made.toggled.connect(unfold)
    unfold(False)
    return made


def seed_box() -> QSpinBox:
    return configure(QSpinBox(), maximum=999_999_999, keyboardTracking=False)


def show_number(box: QSpinBox | QDoubleSpinBox, number: float) -> None:
    """Setting the number that it already has would undo what is being typed."""
    if box.property("value") != number:
        configure(box, value=number)


def settings_rows(owner: QWidget, *rows: tuple[str, QWidget, str]) -> QFormLayout:
    """Lay `owner` out as a form. Each row is a name, a control and its tooltip."""
    form = QFormLayout(owner)
    form.setContentsMargins(0, 0, 0, 0)
    for name, control, tip in rows:
        form.addRow(name, configure(control, toolTip=tip, accessibleName=name))
    return form


def choice(name: str, options: dict[str, str], kind: type[QComboBox] = QComboBox) -> QComboBox:
    """A list that shows the values of `options` and holds their keys as data. Long entries do not widen it."""
    box = configure(kind(), accessibleName=name, minimumContentsLength=7)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    for key, title in options.items():
        box.addItem(title, key)
    return box


def widen_list(box: QComboBox) -> None:
    """Let the open list show its longest entry, however narrow the box is."""
    box.view().setMinimumWidth(min(box.view().sizeHintForColumn(0) + 30, WIDEST_LIST))


class _ClassBox(QComboBox):
    def event(self, event: QEvent) -> bool:
        """On Linux a text field claims Ctrl+E for itself, which here should explain."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            is_explain = event.key() == Qt.Key.Key_E and event.modifiers() == Qt.KeyboardModifier.ControlModifier
            return is_explain or super().event(event)
        return super().event(event)


def class_choice(name: str) -> QComboBox:
    """A list of classes that can be searched by typing."""
    box = configure(
        choice(name, {}, _ClassBox), editable=True, toolTip="Type to search the classes; the likeliest come first"
    )
    box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
    completer = box.completer()
    assert completer
    completer.setFilterMode(Qt.MatchFlag.MatchContains)
    completer.setCompletionMode(QCompleter.CompletionMode.PopupCompletion)

    def close_list_once_named() -> None:
        """An open list would swallow the next click, which is likely to be on Explain."""
        is_named = box.findText(box.currentText(), Qt.MatchFlag.MatchFixedString) >= 0
        if is_named and completer.completionCount() == 1 and (popup := completer.popup()):
            popup.hide()

    box.editTextChanged.connect(lambda _: QTimer.singleShot(0, box, close_list_once_named))
    return box


def primary_button(text: str, tip: str, action: Callable[[], object]) -> QPushButton:
    button = configure(QPushButton(text), minimumHeight=36, toolTip=tip)
    font, palette = button.font(), QPalette()
    font.setBold(True)
    for group in (QPalette.ColorGroup.Active, QPalette.ColorGroup.Inactive):
        palette.setColor(group, Role.Button, QColor(BLUE).darker(115))
        palette.setColor(group, Role.ButtonText, QColor("white"))
    button.setFont(font)
    button.setPalette(palette)
    button.clicked.connect(lambda: action())
    return button


def add_action(menu: QMenu, text: str, slot: Callable[[], object], *keys: str | Key) -> QAction:
    action = menu.addAction(text)
    bindings = [QKeySequence.keyBindings(key) if isinstance(key, Key) else [QKeySequence(key)] for key in keys]
    action.setShortcuts([sequence for each in bindings for sequence in each])
    action.triggered.connect(lambda: slot())
    return action


def lay_out_dialog(dialog: QDialog, title: str, *items: Item) -> QPushButton:
    """`items` above OK and Cancel, in a dialog that is deleted once it closes. Returns the OK button."""
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    configure(dialog, windowTitle=title, minimumWidth=520)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setLayout(column(*items, buttons, margin=14, spacing=10))
    return buttons.button(QDialogButtonBox.StandardButton.Ok)


def confirm(parent: QWidget, title: str, question: str, buttons: QMessageBox.StandardButton) -> int:
    """Wait for the user's answer, and return its button."""
    box = configure(QMessageBox(parent, standardButtons=buttons), windowTitle=title, text=question)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box.exec()


def as_html(sentence: Sentence) -> str:
    return "".join(
        f"<b>{html.escape(_isolated(p))}</b>" if isinstance(p, Name) else html.escape(unbroken(p)) for p in sentence
    )


def _isolated(name: str) -> str:
    """An Arabic or Hebrew name must not turn the English around it."""
    return f"\u200e\u2068{name}\u2069" if HAS_RIGHT_TO_LEFT.search(name) else name


def notes_as_html(notes: Sequence[Note], palette: QPalette) -> str:
    """Each warning stands apart, two to a row, above one paragraph of the other notes."""
    colour = palette.color(Role.BrightText).name()
    cells = [f'<td style="padding-right: 24px">⚠&nbsp;{html.escape(note.text)}</td>' for note in notes if note.warning]
    rows = "".join(f"<tr>{''.join(cells[at : at + 2])}</tr>" for at in range(0, len(cells), 2))
    remarks = html.escape(" ".join(note.text for note in notes if not note.warning))
    return (rows and f'<table cellspacing="0" style="color: {colour}">{rows}</table>') + remarks


def rich_label(*, role: Role = Role.WindowText, scale: float = 1) -> QLabel:
    """For the output of `as_html` and `notes_as_html`. It can be selected, and never widens the layout."""
    made = label(role=role, scale=scale)
    made.setTextFormat(Qt.TextFormat.RichText)
    made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    made.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Minimum)
    return made


def as_tooltip(text: str) -> str:
    return f"<qt>{html.escape(text)}</qt>"


def as_caption(text: str) -> str:
    """For buttons and menus, which would take an ampersand for a shortcut."""
    return text.replace("&", "&&")


class OneLine(QLabel):
    """A label that shortens its text to fit, and never widens the layout."""

    def __init__(self, role: Role = Role.WindowText, alignment: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, alignment=alignment | Qt.AlignmentFlag.AlignVCenter)
        self.setForegroundRole(role)

    def setText(self, text: str) -> None:
        super().setText(text)
        self.setToolTip(as_tooltip(text) if text else "")

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height())

    sizeHint = minimumSizeHint

    def paintEvent(self, _event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideMiddle, self.width())
        with QPainter(self) as painter:
            painter.setPen(self.palette().color(self.foregroundRole()))
            painter.drawText(self.rect(), self.alignment(), text)
