"""A study on a Dask cluster. The model goes to each worker once, and each picture with its task."""

import os
import re
import tempfile
import time
import warnings
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec
from distributed import Client, KilledWorker, WorkerPlugin, get_worker

from counterlens.core.attributes.borrowing.examples import Examples
from counterlens.core.attributes.packs.storage import opened, own_files
from counterlens.core.attributes.proposals import ClassifiedPack
from counterlens.core.errors import InputError, first_line
from counterlens.core.files import reading
from counterlens.core.models.classifier import Classifier
from counterlens.core.stored import study as stored
from counterlens.core.stored.formats import as_fields, converted
from counterlens.core.studies.jobs import Job, JobResult, JobRunner
from counterlens.core.studies.plan import StudyPlan
from counterlens.core.studies.workers import Pool
from counterlens.core.tasks import run

CONNECT_SECONDS, RECOUNT_SECONDS = 10, 2
NOT_ON_WINDOWS = re.compile(r'[<>:"\\|?*\x00-\x1f]')

Parcel = tuple[str, bytes]
"""A file's name and content."""


class ModelPlugin(WorkerPlugin):
    """The scheduler hands this to every worker, also to one that joins or restarts later."""

    def __init__(self, job_runner: JobRunner) -> None:
        files, attributes = job_runner.classifier.files, job_runner.plan.attributes
        self.record, self.version = job_runner.classifier.record, version("counterlens")
        self.plan = as_fields(
            job_runner.plan, stored.StudyPlan, enc_hook=str
        )  # No system can unpickle another's paths.
        self.pack: list[Parcel] = []
        if attributes and isinstance(job_runner.classified, ClassifiedPack):
            with opened(attributes.attributes) as folder:
                self.pack = [_packed(path, folder) for path in own_files(folder)]
        source, parts = job_runner.classified, job_runner.plan.parts
        self.examples = source.packed() if isinstance(source, Examples) else None
        self.parts = parts and _packed(parts, parts.parent)
        self.files = [_packed(path, files[0].parent) for path in files]

    def setup(self, worker: Any) -> None:
        if (own := version("counterlens")) != self.version:
            raise InputError(f"a worker has Counterlens {own}, and this machine {self.version}")
        self.folder = tempfile.TemporaryDirectory(dir=worker.local_directory, ignore_cleanup_errors=True)
        paths = [_unpacked(each, Path(self.folder.name)) for each in self.files]
        plan = converted(
            msgspec.convert(self.plan, stored.StudyPlan, dec_hook=lambda path, text: path(text)), StudyPlan
        )
        if plan.attributes and (pack := [_unpacked(each, Path(self.folder.name, "pack")) for each in self.pack]):
            plan = replace(plan, attributes=replace(plan.attributes, attributes=str(pack[0].parent)))
        plan = replace(plan, parts=self.parts and _unpacked(self.parts, Path(self.folder.name, "parts")))
        classifier = Classifier.from_record(paths[0], self.record)
        examples = plan.attributes and self.examples and Examples.unpacked(classifier, plan.attributes, self.examples)
        self.job_runner = run(JobRunner.of(plan, classifier, examples or None))

    def teardown(self, worker: Any) -> None:
        if hasattr(self, "folder"):
            self.folder.cleanup()


class Cluster:
    def __init__(self, client: Any, plan: StudyPlan, name: str) -> None:
        self._client, self._plan, self._name = client, plan, name
        self._threads, self._counted = 0, -float("inf")

    @property
    def room(self) -> int:
        if time.monotonic() - self._counted > RECOUNT_SECONDS:
            with self._connected():
                self._threads, self._counted = sum(self._client.nthreads().values()), time.monotonic()
        return 2 * max(self._threads, 1)

    def submit(self, job: Job) -> Any:
        picture, masks = job.item.paths(self._plan)
        try:
            parcels = _packed(picture, picture.parent), [_packed(each, each.parent) for each in masks]
        except InputError as error:
            failed: Future[JobResult] = Future()
            failed.set_result(JobResult.failure(job, str(error), picture.parent))
            return failed
        with self._connected(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")  # Scattered data would die with its worker.
            return self._client.submit(_work_on, self._name, job, *parcels, pure=False)

    def result(self, job: Job, future: Any) -> JobResult:
        with self._connected():
            try:
                return future.result()
            except KilledWorker:
                return JobResult.failure(job, "Every worker that tried this picture died, perhaps for lack of memory.")

    @contextmanager
    def _connected(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Dask's errors share no narrower base class.
            raise InputError(
                f"The cluster failed: {first_line(error)}. The results so far are kept; run the study again to go on."
            ) from error


@contextmanager
def connect(address: str, job_runner: JobRunner, name: str) -> Iterator[Pool]:
    """A study that was killed leaves its kit behind; under the same `name`, resuming replaces and then removes it."""
    if not address.strip():  # Dask would start a cluster of its own.
        raise InputError("The scheduler's address is empty; give one such as tcp://127.0.0.1:8786.")
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {first_line(error)}.") from error
    with client:
        try:
            try:
                client.register_plugin(ModelPlugin(job_runner), name=name)
            except Exception as error:
                also = " or the taught parts" * bool(job_runner.parts)
                raise InputError(f"The cluster's workers cannot load the model{also}: {first_line(error)}.") from error
            yield Cluster(client, job_runner.plan, name)
        finally:
            with suppress(Exception):  # The scheduler may be gone.
                client.unregister_worker_plugin(name)


def _work_on(name: str, job: Job, picture: Parcel, masks: list[Parcel]) -> JobResult:
    plugin = get_worker().plugins[name]
    assert isinstance(plugin, ModelPlugin)
    with tempfile.TemporaryDirectory(dir=plugin.folder.name) as folder:
        paths = _unpacked(picture, Path(folder)), [_unpacked(each, Path(folder, "masks")) for each in masks]
        return run(plugin.job_runner.work_on(job, *paths))


def _packed(path: Path, within: Path) -> Parcel:
    with reading(path) as file:
        return path.relative_to(within).as_posix(), file.read()


def _unpacked(parcel: Parcel, folder: Path) -> Path:
    path = folder / (NOT_ON_WINDOWS.sub("_", parcel[0]) if os.name == "nt" else parcel[0])
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(parcel[1])
    return path
