"""A short tour of the window. It floats above the panels and blocks nothing."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, QRect, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from counterlens.core.documents.document import Change
from counterlens.core.examples import EXAMPLES
from counterlens.gui.theme import Role
from counterlens.gui.widgets import STRETCH, button, column, configure, label, row

if TYPE_CHECKING:
    from counterlens.gui.window import MainWindow

WIDTH, GAP = 330, 10
MISTAKE = next(example for example in EXAMPLES if example.model == "blood-cells-flawed")


@dataclass(frozen=True)
class Step:
    title: str
    text: str
    target: QWidget


def _steps(window: "MainWindow") -> list[Step]:
    return [
        Step(
            "What the model says",
            "The bars are its top classes. Your own picture and model open here too.",
            window.source,
        ),
        Step(
            "Why it says so",
            "The picture is cut into segments. Those few whose removal changes the class are marked.",
            window.canvas,
        ),
        Step(
            "The answer",
            "The sentence says what was removed, and what the model said then. The table gives each segment's share.",
            window.modes.results,
        ),
        Step(
            "Your own segments",
            "Draw and name the parts that matter in your field, and the answer will use your names.",
            window.toolbox,
        ),
        Step(
            "Your own question",
            "Ask why not another class, or open Attributes to ask about size or colour. F1 opens the manual.",
            window.modes,
        ),
    ]


class Outlined(QWidget):
    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(QPen(self.palette().highlight(), 6))  # Half of it falls outside.
            painter.drawRect(self.rect())


class Tour(Outlined):
    """A card beside an outlined part of the window. Before the first step, the card only offers the tour."""

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window, self._steps, self._index = window, _steps(window), -1
        self.setAutoFillBackground(True)
        self.setBackgroundRole(Role.Base)
        self.title, self.text, self._count = label(bold=True, scale=1.15), label(), label(role=Role.PlaceholderText)
        self.leave, self.next = button("", self.end), button("", self._go_on)
        self._count.setWordWrap(False)
        self.setLayout(column(self.title, self.text, row(self._count, STRETCH, self.leave, self.next), margin=12))
        self._outline = Outlined(window)
        self._outline.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._follow = QTimer(self, interval=100)  # Panels move as results arrive and splitters are dragged.
        self._follow.timeout.connect(self._place)
        self._outline.hide()
        self.hide()
        window.workbench.document.listen(Change.PICTURE, self._make_way)

    def offer(self) -> None:
        """Once: until it is answered, or the user opens a picture instead."""
        if not self._window.preferences.text("tour"):
            self._show(
                "New here?", "Five short steps show you round, on a model's real mistake.", "No Thanks", "Take the Tour"
            )

    def begin(self) -> None:
        """On the open picture if there is one, so that no work is disturbed."""
        self._index = -1
        self._go_on()

    def end(self) -> None:
        self._window.preferences.set("tour", "offered")
        self._index = -1
        self._follow.stop()
        self._outline.hide()
        self.hide()

    def _make_way(self) -> None:
        if self.isVisible() and self._index < 0:
            self.end()

    def _go_on(self) -> None:
        self._index += 1
        if self._index == len(self._steps):
            self.end()
            return
        self._window.preferences.set("tour", "offered")
        if self._index == 0 and self._window.workbench.document.subject.picture is None:
            self._window.show_example(MISTAKE)
        step = self._steps[self._index]
        self._count.setText(f"{self._index + 1} of {len(self._steps)}")
        self._show(step.title, step.text, "Close", "Done" if step is self._steps[-1] else "Next")
        self._window.workbench.then(self.next.setFocus)  # A picture that is still opening would take the focus.

    def _show(self, *texts: str) -> None:
        for widget, text in zip((self.title, self.text, self.leave, self.next), texts, strict=True):
            configure(widget, text=text)
        self._outline.raise_()
        self.raise_()
        self.show()
        self._place()
        self._follow.start()

    def _place(self) -> None:
        room = self._window.rect().adjusted(GAP, GAP, -GAP, -GAP - self._window.statusBar().height())
        card = QRect(0, 0, WIDTH, self.heightForWidth(WIDTH))
        card.moveBottomRight(room.bottomRight())
        target = self._steps[self._index].target if self._index >= 0 else None
        self._outline.setVisible(bool(target and target.isVisible()))
        if target and target.isVisible():
            area = QRect(target.mapTo(self._window, QPoint()), target.size())
            self._outline.setGeometry(area)
            beside = (QRect(corner, card.size()) for corner in _corners(area, card))
            card = next(filter(room.contains, beside), card)
        self.setGeometry(card)


def _corners(area: QRect, card: QRect) -> list[QPoint]:
    """Where the card could start: right of the area, left of it, or above it."""
    return [
        area.topRight() + QPoint(GAP, GAP),
        area.topLeft() + QPoint(-GAP - card.width(), GAP),
        area.topLeft() + QPoint(GAP, -GAP - card.height()),
    ]
