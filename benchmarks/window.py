"""How long the window's event loop stalls during a search, and how soon Cancel frees it. Run it on a real display."""

import argparse
import os
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from counterlens.core import ModelChoice
from counterlens.core.examples import EXAMPLES
from counterlens.core.project.subject import OpenRequest
from counterlens.gui.shell.app import prepare_process
from counterlens.gui.shell.window import MainWindow
from counterlens.gui.tasks.lanes import Worker


def gaps_until(done: Callable[[], bool]) -> list[float]:
    """Run the event loop, and give the milliseconds between the ticks of a timer that asks for one each millisecond."""
    loop, ticks = QEventLoop(), [time.perf_counter()]

    def tick() -> None:
        ticks.append(time.perf_counter())
        if done():
            loop.quit()

    timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(tick)
    timer.start()
    loop.exec()
    timer.stop()
    return (1000 * np.diff(ticks)).tolist()


def until_idle(window: MainWindow) -> list[float]:
    return gaps_until(lambda: not window.workbench.findChildren(Worker))


def wait(seconds: float) -> list[float]:
    end = time.perf_counter() + seconds
    return gaps_until(lambda: time.perf_counter() > end)


def measure(window: MainWindow, picture: Path, model: str, repeats: int) -> None:
    gaps, freed, cancels = [], [], []
    form, document = window.question.form, window.workbench.document

    def is_answered(before: object) -> bool:
        return document.explanation is not before or not window.workbench.findChildren(Worker)

    for repeat in range(repeats):
        window.workbench.open(OpenRequest(picture, ModelChoice(model)))
        until_idle(window)
        wait(0.1)
        form.fill.setCurrentIndex(0)
        window.question.ask_about(0)
        window.question.explain_button.click()
        gaps += until_idle(window) + wait(0.1)

        # The least likely class keeps the search busy, and inpainting is the slowest fill to stop.
        form.fill.setCurrentIndex(form.fill.findData("inpaint"))
        window.question.ask_about(window.question.target.count())
        window.question.explain_button.click()
        gaps += wait(0.2 + 0.1 * repeat)
        if window.question.progress.isVisible():
            clicked, before = time.perf_counter(), document.explanation
            window.question.progress.cancel_button.click()
            gaps += gaps_until(lambda: not window.question.progress.isVisible())
            freed.append(1000 * (time.perf_counter() - clicked))
            gaps += gaps_until(partial(is_answered, before))
            cancels.append(1000 * (time.perf_counter() - clicked))
            gaps += until_idle(window)  # An EdC that was found by then still gets its table.
    print(
        f"{picture.name}, {model}: longest stall {max(gaps):.0f} ms, 99th percentile {np.percentile(gaps, 99):.0f} ms; "
        f"from Cancel to a free window at most {max(freed, default=np.nan):.0f} ms, "
        f"and to the closest picture at most {max(cancels, default=np.nan):.0f} ms ({len(cancels)} times)"
    )


def open_window() -> MainWindow:
    prepare_process(QApplication([]))
    window = MainWindow()
    window.show()
    wait(0.5)
    return window


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", nargs="*", type=Path, help="default: two of the examples")
    parser.add_argument("--model", default="mobilenet-v2")
    parser.add_argument("--repeats", type=int, default=8)
    options = parser.parse_args()
    cases = [(path, options.model) for path in options.pictures] or [(e.picture, e.model) for e in EXAMPLES[1::4]]
    with tempfile.TemporaryDirectory() as data:
        os.environ.setdefault("COUNTERLENS_DATA", data)
        main_window = open_window()
        for case in cases:
            measure(main_window, *case, options.repeats)
        main_window.close()
