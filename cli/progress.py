"""Runs a task with a progress bar on standard error."""

import signal
from typing import TypeVar

from tqdm import tqdm

from counterlens.core import Progress, Stop, run
from counterlens.core.tasks import Task

T = TypeVar("T")


def run_with_bar(task: Task[T]) -> T:
    """Ctrl+C cancels the task, which may still return what it has. The bar shows only on a terminal."""
    stop = Stop()
    previous = signal.signal(signal.SIGINT, lambda *_: stop.request())
    bar = tqdm(
        disable=None,
        leave=False,
        delay=0.2,
        miniters=0,
        bar_format="{desc} {bar} {n_fmt}/{total_fmt} {unit}, {remaining} left",
    )

    def show(progress: Progress[object]) -> None:
        bar.desc, bar.total, bar.unit = progress.stage, progress.total, progress.unit
        bar.update(progress.done - bar.n)

    try:
        return run(task, on_progress=show, stop=stop)
    finally:
        bar.close()
        signal.signal(signal.SIGINT, previous)
