"""Who does the work: threads on this machine, or a Dask cluster."""

import os
import queue
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from threading import Event
from typing import Any, Protocol

from counterlens.core.errors import InputError
from counterlens.core.studies.jobs import Job, JobResult, JobRunner
from counterlens.core.tasks import Stop, run

MOST_USUAL_THREADS, MOST_THREADS = 8, 256
HEARTBEAT_SECONDS = 0.1


class Pool(Protocol):
    @property
    def room(self) -> int:
        """How many jobs to have under way, so that no worker waits and few pictures are in memory."""

    def submit(self, job: Job) -> Future[Any]: ...

    def result(self, job: Job, future: Future[Any]) -> JobResult: ...


@dataclass(frozen=True)
class Workers:
    """`count` threads, by default one per core, or the cluster at `scheduler`. While `paused`, no picture starts."""

    count: int | None = None
    scheduler: str | None = None
    paused: Event = field(default_factory=Event)

    def __post_init__(self) -> None:
        if self.count is not None and not 1 <= self.count <= MOST_THREADS:
            raise InputError(f"The number of workers must be from 1 to {MOST_THREADS}, not {self.count}.")

    def start(self, job_runner: JobRunner, name: str) -> AbstractContextManager[Pool]:
        if self.scheduler is None:
            return _threads(job_runner, self.count or min(os.cpu_count() or 1, MOST_USUAL_THREADS))
        try:
            from counterlens.core.studies.cluster import connect
        except ModuleNotFoundError as error:
            raise InputError("A scheduler needs Dask; install Counterlens with its “cluster” extra.") from error
        return connect(self.scheduler, job_runner, name)

    def results(self, pool: Pool, jobs: Iterable[Job]) -> Iterator[JobResult | None]:
        """Outcomes as they finish, and None now and then, so that the caller can report and be stopped."""
        waiting = iter(jobs)
        upcoming = next(waiting, None)
        finished: queue.SimpleQueue[tuple[Job, Future[Any]]] = queue.SimpleQueue()
        under_way: set[Future[Any]] = set()
        while upcoming or under_way:
            while upcoming and len(under_way) < pool.room and not self.paused.is_set():
                future = pool.submit(upcoming)
                under_way.add(future)
                future.add_done_callback(lambda done, job=upcoming: finished.put((job, done)))  # type: ignore[misc]
                upcoming = next(waiting, None)
            try:
                job, future = finished.get(timeout=HEARTBEAT_SECONDS)
            except queue.Empty:
                yield None
            else:
                under_way.discard(future)
                yield pool.result(job, future)


class Threads:
    """ONNX Runtime and OpenCV release Python's lock, and threads share one model and work in a frozen app."""

    def __init__(self, job_runner: JobRunner, count: int) -> None:
        self.room = count
        self._job_runner = job_runner
        self._pool = ThreadPoolExecutor(count, "study")
        self._stops: dict[Job, Stop] = {}

    def submit(self, job: Job) -> Future[JobResult]:
        stop = self._stops[job] = Stop()
        task = self._job_runner.work_on(job, *job.item.paths(self._job_runner.plan))
        return self._pool.submit(run, task, stop=stop)

    def result(self, job: Job, future: Future[JobResult]) -> JobResult:
        del self._stops[job]
        return future.result()

    def close(self) -> None:
        """What the stopped searches still return is dropped, so no unfinished result is ever stored."""
        for stop in self._stops.values():
            stop.request()
        self._pool.shutdown()


@contextmanager
def _threads(job_runner: JobRunner, count: int) -> Iterator[Pool]:
    pool = Threads(job_runner, count)
    try:
        yield pool
    finally:
        pool.close()
