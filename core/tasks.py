"""Long work is a generator that yields progress and returns its result. `run` drives one, and `Stop` cancels it."""

import math
import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

T = TypeVar("T")
P = TypeVar("P", covariant=True)
Q = TypeVar("Q")


@dataclass(frozen=True)
class Progress(Generic[P]):
    """How far a task has come. A `total` of 0 means that the end is not known. `provisional` is the work so far."""

    stage: str
    done: int = 0
    total: int = 0
    unit: str = ""
    provisional: P | None = None

    def carrying(self, provisional: Q | None) -> "Progress[Q]":
        return Progress(self.stage, self.done, self.total, self.unit, provisional)


LiveTask = Generator[Progress[P], None, T]
"""A task whose progress carries provisional results of a known type."""

Task = LiveTask[Any, T]


class Cancelled(Exception):
    """Raised inside a task that was stopped. A task may catch it and return what it has."""


class Stop:
    """A request to cancel, safe to make from any thread."""

    def __init__(self) -> None:
        self._event = threading.Event()
        self.interrupt: Callable[[], None] | None = None

    @property
    def requested(self) -> bool:
        return self._event.is_set()

    def request(self) -> None:
        self._event.set()
        if interrupt := self.interrupt:
            interrupt()


# Held per thread, so that a model deep inside a task can be stopped without every function passing the request on.
_current_stop: ContextVar[Stop | None] = ContextVar("stop", default=None)


def run(task: Task[T], *, on_progress: Callable[[Progress[Any]], object] | None = None, stop: Stop | None = None) -> T:
    """Drive `task` to its end and return its result. Raises `Cancelled` if it is stopped and has nothing to show."""
    token = _current_stop.set(stop)
    try:
        while True:
            progress = task.throw(Cancelled()) if stop and stop.requested else next(task)
            if on_progress:
                on_progress(progress)
    except StopIteration as end:
        return end.value
    finally:
        _current_stop.reset(token)


def relayed(task: LiveTask[P, T], progress: Progress[Q] | Callable[[Progress[P]], Progress[Q]]) -> LiveTask[Q, T]:
    """`task` as part of a larger one, which reports `progress` instead, or makes it from the part's."""
    try:
        while True:
            own = next(task)
            yield progress if isinstance(progress, Progress) else progress(own)
    except StopIteration as end:
        return end.value
    finally:
        task.close()


def check_cancelled() -> None:
    """Let a long loop that cannot yield be stopped."""
    stop = _current_stop.get()
    if stop and stop.requested:
        raise Cancelled


@contextmanager
def uninterrupted() -> Iterator[None]:
    """For a few last calls that a stopped task needs to finish its result."""
    token = _current_stop.set(None)
    try:
        yield
    finally:
        _current_stop.reset(token)


@contextmanager
def interruptible(interrupt: Callable[[], None]) -> Iterator[None]:
    """While inside, stopping the task calls `interrupt`, which should make the blocking call return."""
    stop = _current_stop.get() or Stop()
    stop.interrupt = interrupt
    try:
        check_cancelled()
        yield
    finally:
        stop.interrupt = None


def as_task(stage: str, work: Callable[[], T]) -> Task[T]:
    """One plain call, for a worker to make."""
    yield Progress(stage)
    return work()


def time_left(seconds: float, share_done: float) -> str:
    """After `seconds` of work, at the pace so far, such as "3 min". Empty until that can be told."""
    if seconds < 1 or not 0 < share_done < 1:
        return ""
    left = seconds * (1 - share_done) / share_done
    return f"{math.ceil(left)} s" if left < 90 else f"{left / 60:.0f} min" if left < 5400 else f"{left / 3600:.1f} h"
