"""A short tour of the window. It floats above the panels and blocks nothing."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QPoint, QRect, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QMainWindow, QWidget

from counterlens.core.examples import EXAMPLES, Example
from counterlens.core.project.document import Change
from counterlens.gui.canvas.view import Canvas, as_rect
from counterlens.gui.session.workbench import Workbench
from counterlens.gui.widgets.controls import STRETCH, button, column, configure, icon_button, label, row
from counterlens.gui.widgets.theme import Role

WIDTH, GAP = 270, 10
MISTAKE = next(example for example in EXAMPLES if example.model == "blood-cells-flawed")


STEPS = {
    "The model is wrong": (
        "This white blood cell is a neutrophil, but the bars show that the model is sure of Basophil. Why?"
    ),
    "It looks at a pen mark": (
        "Counterlens cuts the picture into segments, and finds those that decide. Here it is just the green dot."
    ),
    "The answer": (
        "On the right is the picture without the dot, and there the model says Neutrophil. It has learned the pen mark "
        "as a sign of basophils."
    ),
    "Your own segments": "Draw and name the parts that matter in your field, and the answer will use your names.",
    "Your own question": (
        "Ask why not another class, or open Attributes to ask about size or colour. F1 opens the manual."
    ),
}


class Stops(NamedTuple):
    """What each of `STEPS` points at."""

    scores: QWidget
    canvas: Canvas
    results: QWidget
    tools: QWidget
    question: QWidget


class Outlined(QWidget):
    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(QPen(self.palette().highlight(), 6))  # Half of it falls outside.
            painter.drawRect(self.rect())


class Tour(Outlined):
    """A card that stays put, and an outline that moves. Before the first step, the card only offers the tour."""

    def __init__(
        self, window: QMainWindow, workbench: Workbench, stops: Stops, show: Callable[[Example], object]
    ) -> None:
        super().__init__(window)
        self._window, self._workbench, self._document = window, workbench, workbench.document
        self._stops, self._show_example, self._index = stops, show, -1
        self.setAutoFillBackground(True)
        self.setBackgroundRole(Role.Base)
        self.title, self.text, self._count = label(bold=True, scale=1.15), label(), label(role=Role.PlaceholderText)
        self.back, self.next = button("", partial(self._move, -1)), button("", partial(self._move, 1))
        self.leave = icon_button("close", "Close the tour", self.end)
        self._count.setWordWrap(False)
        foot = row(self._count, STRETCH, self.back, self.next)
        self.setLayout(column(row(self.title, self.leave), self.text, foot, margin=12))
        self.outline = Outlined(window)
        self.outline.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._follow = QTimer(self, interval=100)  # Panels move as results arrive and splitters are dragged.
        self._follow.timeout.connect(self._place)
        self.outline.hide()
        self.hide()
        self._document.listen(Change.PICTURE | Change.MODEL, self._make_way)

    def offer(self) -> None:
        """Once: until it is answered, or the user opens a picture instead."""
        if not self._workbench.preferences.text("tour"):
            self._show(
                "New here?", "Five short steps show you round, on a model's real mistake.", "No thanks", "Take the tour"
            )

    def begin(self) -> None:
        """Always on the example that the steps speak of. The user may refuse to leave unsaved work for it."""
        self.end()
        self._show_example(MISTAKE)
        self._workbench.then(lambda: self._go_to(0) if self._is_on_example else None)

    def end(self) -> None:
        self._workbench.preferences.set("tour", "offered")
        self._index = -1
        self._follow.stop()
        self.outline.hide()
        self.hide()

    @property
    def _is_on_example(self) -> bool:
        subject = self._document.subject
        return bool(subject.file == MISTAKE.picture and subject.model and subject.model.source == MISTAKE.model)

    def _make_way(self) -> None:
        if self.isVisible() and self._document.subject.picture and (self._index < 0 or not self._is_on_example):
            self.end()

    def _move(self, by: int) -> None:
        if self._index < 0 < by:
            self.begin()
        elif 0 <= self._index + by < len(STEPS):
            self._go_to(self._index + by)
        else:
            self.end()

    def _go_to(self, index: int) -> None:
        self._index = index
        self._count.setText(f"{index + 1} of {len(STEPS)}")
        self._show(*list(STEPS.items())[index], "Back", "Done" if index == len(STEPS) - 1 else "Next")
        self.next.setFocus()

    def _show(self, *texts: str) -> None:
        for widget, text in zip((self.title, self.text, self.back, self.next), texts, strict=True):
            configure(widget, text=text)
        self.back.setEnabled(self._index != 0)
        self.outline.raise_()
        self.raise_()
        self.show()
        self._place()
        self._follow.start()

    def _place(self) -> None:
        """Low on the right, where no step points."""
        window, height = self._window, self.heightForWidth(WIDTH)
        floor = window.statusBar().mapTo(window, QPoint()).y()
        self.setGeometry(window.width() - GAP - WIDTH, max(floor - GAP - height, 0), WIDTH, height)
        target = self._stops[self._index] if self._index >= 0 else None
        self.outline.setVisible(bool(target and target.isVisible()))
        if target:
            self.outline.setGeometry(self._area(target).translated(target.mapTo(window, QPoint())))

    def _area(self, target: QWidget) -> QRect:
        """On the canvas it is the evidence, which is too small to catch the eye by itself."""
        canvas, segments, explanation = self._stops.canvas, self._document.segments, self._document.explanation
        if target is canvas and segments and explanation and self._document.is_current and explanation.found:
            evidence = canvas.to_screen.mapRect(as_rect(segments.ids.shape_of(explanation.segments).bounds())).toRect()
            return evidence.adjusted(-GAP, -GAP, GAP, GAP) & canvas.rect()
        return target.rect()
