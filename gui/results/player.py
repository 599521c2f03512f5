"""Plays a result's changes one by one."""

import math

from PySide6.QtCore import QAbstractAnimation, Qt, QVariantAnimation
from PySide6.QtWidgets import QSlider, QWidget

from counterlens.core.presentation.animation import STEP_SECONDS, caption_at, picture_at, probability_at, score_text_at
from counterlens.core.presentation.colours import TRACES
from counterlens.core.results.result import Film
from counterlens.gui.results.score_chart import ScoreChart
from counterlens.gui.widgets.class_bars import Bar, ClassBars
from counterlens.gui.widgets.controls import STRETCH, OneLine, column, configure, icon_button, row
from counterlens.gui.widgets.picture_tile import PictureTile
from counterlens.gui.widgets.theme import set_icon

TICKS_PER_STEP = 30


class Player(QWidget):
    """The slider holds the position. Playing, stepping and scrubbing all just move it.

    It plays in `tile`, which its owner lays out, and rests on the last picture. `steps` says what the chart counts.
    """

    def __init__(self, tile: PictureTile, steps: str) -> None:
        super().__init__()
        self._film: Film | None = None
        self._last_captions: tuple[str, ...] = ()
        self.tile, self.caption = tile, OneLine()
        self.bars, self.chart = ClassBars("Scores at this step", keyed=True), ScoreChart(steps)
        self.back_button = icon_button("previous", "One step back", lambda: self.step(-1))
        self.play_button = icon_button("play", "Play or pause", self.toggle)
        self.next_button = icon_button("next", "One step on", lambda: self.step(1))
        self.slider = configure(
            QSlider(Qt.Orientation.Horizontal), accessibleName="Position in the animation", minimumWidth=90
        )
        self.slider.setSingleStep(TICKS_PER_STEP)
        self.slider.setPageStep(TICKS_PER_STEP)
        self._clock = QVariantAnimation(self)
        self._clock.valueChanged.connect(self._follow_clock)
        self._clock.stateChanged.connect(lambda *_: set_icon(self.play_button, "pause" if self.playing else "play"))
        self.slider.valueChanged.connect(self._show_position)
        self.slider.actionTriggered.connect(self.pause)
        self.slider.sliderPressed.connect(self.pause)
        views = row(column(self.bars, STRETCH), self.chart, spacing=8)
        views.setStretch(0, 2)
        views.setStretch(1, 3)
        controls = row(self.back_button, self.play_button, self.next_button, self.slider, self.caption, spacing=4)
        controls.setStretch(3, 1)
        controls.setStretch(4, 2)
        self.setLayout(column(views, controls, spacing=2))

    @property
    def playing(self) -> bool:
        return self._clock.state() == QAbstractAnimation.State.Running

    def show_film(self, film: Film, *last_captions: str) -> None:
        self.pause()
        self._film, self._last_captions = film, last_captions
        self.chart.show_traces(film.traces)
        self.slider.setRange(0, film.steps * TICKS_PER_STEP)
        self.slider.setValue(self.slider.maximum())
        self.setEnabled(bool(film.steps))
        self._show_position()

    def toggle(self) -> None:
        if self.playing:
            self.pause()
        elif self.isVisible() and (end := self.slider.maximum()):
            start = self.slider.value() % end
            self._clock.setStartValue(start)
            self._clock.setEndValue(end)
            self._clock.setDuration(round(1000 * STEP_SECONDS * (end - start) / TICKS_PER_STEP))
            self._clock.start()

    def pause(self) -> None:
        self._clock.stop()

    def step(self, direction: int) -> None:
        self.pause()
        nearest = math.floor if direction > 0 else math.ceil
        if self.isVisible():  # While it is hidden, a search may be using the tile.
            self.slider.setValue((nearest(self.slider.value() / TICKS_PER_STEP) + direction) * TICKS_PER_STEP)

    def _follow_clock(self, tick: int) -> None:
        if self.playing:
            self.slider.setValue(tick)

    def _show_position(self) -> None:
        if film := self._film:
            position = self.slider.value() / TICKS_PER_STEP
            on_the_way = (
                "Fading…" if position % 1 else f"Step {position:.0f} of {film.steps}" if position else "Original",
            )
            captions = on_the_way if position < film.steps else self._last_captions
            self.tile.show_picture(picture_at(film, position), *captions)
            self.caption.setText(caption_at(film, position))
            self.chart.playhead.setValue(position)
            self.bars.show_bars(
                [
                    Bar.of(trace.at(int(position)), colour, probability_at(trace, position))._replace(
                        score=score_text_at(trace, position)
                    )
                    for trace, colour in zip(film.traces, TRACES, strict=False)
                ]
            )
