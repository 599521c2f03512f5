"""Runs a study, or goes on with it."""

import hashlib
import random
import time
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from counterlens.core.attributes.borrowing.examples import Examples
from counterlens.core.errors import InputError
from counterlens.core.files import is_file, sha256_of
from counterlens.core.models.catalog import load_model
from counterlens.core.models.classifier import Classifier
from counterlens.core.studies.inventory import Inventory, Item, take_inventory
from counterlens.core.studies.jobs import Job, JobResult, JobRunner, class_data
from counterlens.core.studies.plan import StudyManifest, StudyPlan
from counterlens.core.studies.resuming import compare
from counterlens.core.studies.store import Store, readable
from counterlens.core.studies.workers import Pool, Workers
from counterlens.core.tasks import Progress, Task, time_left


@dataclass(frozen=True)
class PreparedStudy:
    """A settled plan with its model, and what was understood of its folder. Nothing has been written yet."""

    plan: StudyPlan
    classifier: Classifier
    inventory: Inventory

    def run(self, out: str | Path, workers: Workers | None = None) -> Task[None]:
        store, workers, items = Store(Path(out)), workers or Workers(), self.inventory.items
        if self.inventory.problem:
            raise InputError(self.inventory.problem)
        if self.plan.folder == store.folder.resolve():
            raise InputError("The results need a folder of their own, not the one with the pictures.")
        job_runner = yield from JobRunner.of(self.plan, self.classifier)
        if workers.scheduler and self.plan.attributes and isinstance(job_runner.classified, Examples):
            yield from job_runner.classified.gather(self.plan.attributes)
        manifest = self._manifest(job_runner)
        with store.claimed():
            standing = yield from compare(store, manifest, items)
            files = sorted([*(readable(item.file) for item in items), *standing.out_of_reach])
            manifest = replace(manifest, pictures=len(files), notes=manifest.notes + standing.notes)
            name = hashlib.sha256(f"{store.folder.resolve()!r} {manifest.plan!r}".encode()).hexdigest()
            with workers.start(job_runner, f"counterlens-{name}") as pool:
                store.write_manifest(manifest)
                store.number(files)
                stale = {readable(item.file) for item in standing.todo}
                store.keep([file for file in files if file not in stale])
                del stale
                yield from Run(store, manifest, workers, pool).work(standing.todo)
            store.keep(files)

    def _manifest(self, job_runner: JobRunner) -> StudyManifest:
        plan, inventory = self.plan, self.inventory
        segments = sha256_of(plan.segments) if plan.segments else None
        source = job_runner.classified
        if isinstance(source, Examples):  # A study that borrows from its own pictures can still gain some.
            pack = source.sha256 if plan.attributes and plan.attributes.examples else None
        else:
            pack = source.pack.sha256 if source else None
        counted, parts = (len(inventory.items), inventory.notes), sha256_of(plan.parts) if plan.parts else None
        return StudyManifest(
            plan, self.classifier.record, inventory.classes, segments, pack, *counted, version("counterlens"), parts
        )


def with_kept_parts(plan: StudyPlan, out: str | Path) -> StudyPlan:
    """With the copy of the taught parts that the study in `out` keeps, if the original is gone."""
    if plan.parts and not is_file(plan.parts) and is_file(copy := Store(Path(out)).parts_copy(plan.parts)):
        return replace(plan, parts=copy)
    return plan


def prepare_study(plan: StudyPlan) -> Task[PreparedStudy]:
    """Load the model and read the folder, so that `inventory` can be looked at first. Raises `InputError`."""
    classifier = yield from load_model(plan.model)
    plan = plan.settled(classifier)
    return PreparedStudy(plan, classifier, (yield from take_inventory(plan, classifier)))


def run_study(plan: StudyPlan, out: str | Path, workers: Workers | None = None) -> Task[None]:
    """Explain every picture that `out` has no current result for. Raises `InputError`.

    Each result is stored as it finishes, so cancelling loses only the pictures under way.
    """
    prepared = yield from prepare_study(with_kept_parts(plan, out))
    yield from prepared.run(out, workers)


class Run:
    def __init__(self, store: Store, manifest: StudyManifest, workers: Workers, pool: Pool) -> None:
        self._store, self._manifest, self._workers, self._pool = store, manifest, workers, pool
        self._plan = manifest.plan

    def work(self, todo: list[Item]) -> Task[None]:
        total = self._manifest.pictures
        random.Random(0).shuffle(todo)  # The first results and the time left should speak for the whole folder.
        finished, seconds, then = 0, 0.0, time.monotonic()
        for result in self._workers.results(self._pool, (Job(item, item.stamp(self._plan)) for item in todo)):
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
        classes, masks = self._manifest.classes, [readable(each) for each in item.masks]
        true = class_data(next(iter(item.truth.present), len(classes) - 1), classes) if item.truth else None
        lead: dict[str, Any] = {"file": readable(item.file), "mask": next(iter(masks), None), "truth": true}
        lead |= {"masks": masks} if len(masks) > 1 else {}
        reason = {"error": readable(facts["error"])} if "error" in facts else {}
        self._store.add(lead | facts | reason | {"stamp": result.job.stamp}, result.strip, result.outlines)
