"""Runs a study, or goes on with it."""

import hashlib
import random
import time
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from counterlens.core.errors import InputError
from counterlens.core.files import sha256_of
from counterlens.core.models.catalog import load_model
from counterlens.core.models.classifier import Classifier
from counterlens.core.results.phrases import listed
from counterlens.core.studies.inventory import Item, list_pictures
from counterlens.core.studies.jobs import Job, JobResult, JobRunner
from counterlens.core.studies.plan import TRUE_CLASS, StudyManifest, StudyPlan
from counterlens.core.studies.store import Entry, Store, readable
from counterlens.core.studies.workers import Pool, Workers
from counterlens.core.tables import truth
from counterlens.core.tasks import Progress, Task, time_left


def run_study(plan: StudyPlan, out: str | Path, workers: Workers | None = None) -> Task[None]:
    """Explain every picture that `out` has no current result for. Raises `InputError`.

    Each result is stored as it finishes, so cancelling loses only the pictures under way.
    """
    store, workers = Store(Path(out)), workers or Workers()
    classifier = yield from load_model(plan.model)
    plan = plan.settled(classifier)
    yield Progress("Listing the pictures")
    items, notes = inventory(plan, classifier, store.folder)
    files = [readable(item.file) for item in items]
    job_runner = yield from JobRunner.of(plan, classifier)
    segments = sha256_of(plan.segments) if plan.segments else None
    hashes = segments, job_runner.classified.pack.sha256 if job_runner.classified else None
    classes = classifier.labels.names
    manifest = StudyManifest(plan, classifier.record, classes, *hashes, len(items), notes, version("counterlens"))
    with store.claimed():
        done = {entry.file: entry.stamp for entry in store.read(Entry) if entry.status != "error"}
        if store.exists:
            manifest = _resumed(store, manifest, done.keys() <= set(files))
        todo = [item for item, file in zip(items, files, strict=True) if done.get(file) != item.stamp(plan.folder)]
        del done
        name = hashlib.sha256(f"{store.folder.resolve()!r} {manifest.plan!r}".encode()).hexdigest()
        with workers.start(job_runner, f"counterlens-{name}") as pool:
            store.write_manifest(manifest)
            stale = {readable(item.file) for item in todo}
            store.keep([file for file in files if file not in stale])
            del stale
            yield from Run(store, manifest, workers, pool).work(todo)
        store.keep(files)


def inventory(plan: StudyPlan, classifier: Classifier, out: Path) -> tuple[list[Item], tuple[str, ...]]:
    """The pictures with their true classes, and notes on those."""
    items = list_pictures(plan, out)
    files, labels = [item.file for item in items], classifier.labels
    known = (
        truth.from_table(plan.truth, files, labels) if plan.truth else truth.from_folders(plan.folder, files, labels)
    )
    if plan.search.target == TRUE_CLASS and not known.classes:
        raise InputError(
            "No picture has a true class; put them in folders named after the model's classes, or give a table."
        )
    return [replace(item, truth=known.classes.get(item.file)) for item in items], known.notes


class Run:
    def __init__(self, store: Store, manifest: StudyManifest, workers: Workers, pool: Pool) -> None:
        self._store, self._manifest, self._workers, self._pool = store, manifest, workers, pool
        self._plan = manifest.plan

    def work(self, todo: list[Item]) -> Task[None]:
        total = self._manifest.pictures
        random.Random(0).shuffle(todo)  # The first results and the time left should speak for the whole folder.
        finished, seconds, then = 0, 0.0, time.monotonic()
        for result in self._workers.results(self._pool, (Job(item, item.stamp(self._plan.folder)) for item in todo)):
            if result:
                self._keep(result)
                finished += 1
            is_paused, now = self._workers.paused.is_set(), time.monotonic()
            seconds, then = seconds + (0 if is_paused else now - then), now
            left = time_left(seconds, finished / len(todo))
            stage = "Paused" if is_paused else "Explaining"
            yield Progress(
                stage, total - len(todo) + finished, total, f"pictures, about {left} left" if left else "pictures"
            )

    def _keep(self, result: JobResult) -> None:
        item, facts = result.job.item, result.facts
        true = None if item.truth is None else {"index": item.truth, "label": self._manifest.classes[item.truth]}
        lead = {"file": readable(item.file), "mask": item.mask and readable(item.mask), "truth": true}
        reason = {"error": readable(facts["error"])} if "error" in facts else {}
        self._store.add(lead | facts | reason | {"stamp": result.job.stamp}, result.strip)


def _resumed(store: Store, new: StudyManifest, has_the_same_pictures: bool) -> StudyManifest:
    """A folder may have moved, but must then hold every picture that has a result."""
    old = store.manifest()
    differences = old.differences(new)
    if old.plan.folder != new.plan.folder and not has_the_same_pictures:
        differences.append("folder of pictures")
    if not differences:
        return new
    if not any(entry.status != "error" for entry in store.read(Entry)):
        return new
    raise InputError(
        f"The study in {store.folder} differs in its {''.join(listed([each] for each in differences))}, so its "
        "results would not compare; use the same as before, or another folder for the results."
    )
