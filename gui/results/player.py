"""Plays a result's changes one by one."""

import math

from PySide6.QtCore import QAbstractAnimation, QSignalBlocker, Qt, QVariantAnimation, Signal
from PySide6.QtWidgets import QSlider, QWidget

from counterlens.core.presentation.animation import STEP_SECONDS
from counterlens.gui.widgets.controls import configure, icon_button, row
from counterlens.gui.widgets.theme import set_icon

TICKS_PER_STEP = 30


class Player(QWidget):
    """The slider holds the position. Playing, stepping and scrubbing all just move it."""

    moved = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.play_button = icon_button("play", "Play or pause (F5)", self.toggle)
        self.slider = configure(
            QSlider(Qt.Orientation.Horizontal), accessibleName="Position in the animation", minimumWidth=130, maximum=0
        )
        configure(self.slider, singleStep=TICKS_PER_STEP, pageStep=TICKS_PER_STEP)
        self._clock = QVariantAnimation(self)
        self._clock.valueChanged.connect(self._follow_clock)
        self._clock.stateChanged.connect(lambda *_: set_icon(self.play_button, "pause" if self.playing else "play"))
        self.slider.valueChanged.connect(self.moved)
        self.slider.actionTriggered.connect(self.pause)
        self.slider.sliderPressed.connect(self.pause)
        self.setLayout(row(self.play_button, self.slider, spacing=2))

    @property
    def playing(self) -> bool:
        return self._clock.state() == QAbstractAnimation.State.Running

    @property
    def position(self) -> float:
        return self.slider.value() / TICKS_PER_STEP

    def rest(self, steps: int) -> None:
        """On the last of so many steps. Announces nothing."""
        self.pause()
        with QSignalBlocker(self):
            self.slider.setRange(0, steps * TICKS_PER_STEP)
            self.slider.setValue(self.slider.maximum())

    def toggle(self) -> None:
        if self.playing:
            self.pause()
        elif self.isVisible() and (end := self.slider.maximum()):
            start = self.slider.value() % end
            start -= start % TICKS_PER_STEP
            self._clock.setStartValue(start)
            self._clock.setEndValue(end)
            self._clock.setDuration(round(1000 * STEP_SECONDS * (end - start) / TICKS_PER_STEP))
            self._clock.start()
            self.slider.setValue(start)

    def pause(self) -> None:
        self._clock.stop()

    def step(self, direction: int) -> None:
        self.pause()
        nearest = math.floor if direction > 0 else math.ceil
        if self.isVisible():
            self.slider.setValue((nearest(self.position) + direction) * TICKS_PER_STEP)

    def _follow_clock(self, tick: int) -> None:
        """It rests for the first half of each step, so that the scores can be read."""
        if self.playing:
            part = tick % TICKS_PER_STEP
            self.slider.setValue(tick - part + max(2 * part - TICKS_PER_STEP, 0))
