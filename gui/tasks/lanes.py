"""Runs the tasks of `core` off the window's thread."""

import logging
import sys
import time
from collections import deque
from collections.abc import Callable
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QThread, Signal

from counterlens.core import Cancelled, InputError, Progress, Stop, run
from counterlens.core.errors import first_line
from counterlens.core.tasks import LiveTask, Task

T = TypeVar("T")
P = TypeVar("P")
SECONDS_BETWEEN_REPORTS = 0.05


class Worker(QThread):
    """Drives one task. Once it has finished, either `error` is set or `result` holds what the task returned."""

    progressed = Signal(object, object)

    def __init__(self, task: Task[Any], on_done: Callable[[Any], object], parent: QObject) -> None:
        super().__init__(parent)
        self.stop = Stop()
        self.on_done = on_done
        self.result: object = None
        self.error: Exception | None = None
        self._task = task
        self._last_report = (0.0, "")

    def run(self) -> None:
        try:
            self.result = run(self._task, on_progress=self._report, stop=self.stop)
        except (Cancelled, InputError) as error:
            self.error = error
        except Exception as error:
            logging.getLogger(__name__).exception("A task failed")
            self.error = InputError(f"Something unexpected went wrong: {first_line(error)}. Your work is unchanged.")

    def deliver(self) -> None:
        """An error here must not leave the lane busy for ever, since saving waits its turn in one."""
        try:
            self.on_done(self.result)
        except Exception as error:
            sys.excepthook(type(error), error, error.__traceback__)

    def _report(self, progress: Progress[object]) -> None:
        now, (then, stage) = time.monotonic(), self._last_report
        if now - then >= SECONDS_BETWEEN_REPORTS or progress.stage != stage:
            self._last_report = (now, progress.stage)
            self.progressed.emit(self, progress)


class Lane(QObject):
    """Runs one task at a time. `start` replaces the old one, whose late result is dropped, and `queue` waits for it."""

    progressed = Signal(object)
    failed = Signal(str)
    busy_changed = Signal(bool)

    def __init__(self, parent: QObject, *, independent: bool = False, keeps_unfinished: bool = False) -> None:
        """Unless the tasks are `independent`, those waiting behind one that fails or is cancelled are dropped.

        A lane that `keeps_unfinished` delivers what a cancelled task still makes of its work.
        `takes_over` may answer an error with a question to the user, and then it is not reported.
        """
        super().__init__(parent)
        self.busy = False
        self.takes_over: Callable[[InputError], bool] = lambda error: False
        self._independent, self._keeps_unfinished = independent, keeps_unfinished
        self._current: Worker | None = None
        self._provisional: object = None
        self._waiting: deque[tuple[Task[Any], Callable[[Any], object]]] = deque()

    def start(
        self, task: LiveTask[P, T], on_done: Callable[[T], object], on_provisional: Callable[[P], object] | None = None
    ) -> None:
        """`on_provisional` gets each new provisional result, on the window's thread."""
        self._stop()
        self._begin(task, on_done, on_provisional)

    def queue(self, task: Task[T], on_done: Callable[[T], object]) -> None:
        if self.busy:
            self._waiting.append((task, on_done))
        else:
            self.start(task, on_done)

    def cancel(self) -> None:
        """What the user's Cancel does."""
        if self._independent and self._current:
            self._current.stop.request()
        elif self._keeps_unfinished:
            self._stop()
            self._set_busy(False)
        else:
            self.drop()

    def drop(self) -> None:
        """Stop every task, and deliver nothing. The lane is free at once."""
        self._stop()
        self._current = None
        self._set_busy(False)

    def finish(self) -> None:
        """Block until every task has ended and been delivered."""
        while worker := self._current:
            self._deliver(worker)
        for worker in self.findChildren(Worker):
            worker.wait()

    def _stop(self) -> None:
        self._waiting.clear()
        if self._current:
            self._current.stop.request()

    def _begin(
        self, task: Task[T], on_done: Callable[[T], object], on_provisional: Callable[[Any], object] | None = None
    ) -> None:
        self._on_provisional, self._provisional = on_provisional, None
        worker = self._current = Worker(task, on_done, self)
        worker.progressed.connect(self._pass_on)
        worker.finished.connect(self._collect)
        worker.start()
        self._set_busy(True)

    def _pass_on(self, worker: Worker, progress: Progress[object]) -> None:
        if worker is self._current and self.busy:
            self.progressed.emit(progress)
            if (
                self._on_provisional
                and progress.provisional is not None
                and progress.provisional is not self._provisional
            ):
                self._provisional = progress.provisional
                self._on_provisional(progress.provisional)

    def _collect(self) -> None:
        worker = self.sender()
        assert isinstance(worker, Worker)
        self._deliver(worker)
        worker.deleteLater()

    def _deliver(self, worker: Worker) -> None:
        worker.wait()
        if worker is not self._current:
            return
        self._current = None
        if worker.error is None:
            worker.deliver()
        elif not self._independent:
            self._waiting.clear()
        if isinstance(worker.error, InputError) and not self.takes_over(worker.error):
            self.failed.emit(str(worker.error))
        if self._waiting and not self._current:
            self._begin(*self._waiting.popleft())
        self._set_busy(self._current is not None)

    def _set_busy(self, busy: bool) -> None:
        if busy != self.busy:
            self.busy = busy
            self.busy_changed.emit(busy)


def end_lanes(owner: QObject) -> None:
    """Stop all work below `owner` and wait for it, since destroying a thread that still runs aborts the program."""
    for lane in owner.findChildren(Lane):
        lane.drop()
        lane.finish()
