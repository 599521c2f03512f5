"""Runs a study, or goes on with it."""

import hashlib
import random
import time
from collections.abc import Mapping
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from counterlens.core.attributes.borrowing.examples import Examples
from counterlens.core.errors import InputError
from counterlens.core.files import is_file, sha256_of
from counterlens.core.models.catalog import load_model
from counterlens.core.models.classifier import Classifier
from counterlens.core.studies.baseline import baseline_of, load_baseline
from counterlens.core.studies.inventory import Inventory, Item, take_inventory
from counterlens.core.studies.jobs import Job, JobResult, JobRunner, class_data
from counterlens.core.studies.plan import StudyManifest, StudyPlan
from counterlens.core.studies.resuming import compare
from counterlens.core.studies.store import BASELINE, Store, readable
from counterlens.core.studies.workers import Pool, Workers
from counterlens.core.tasks import Progress, Task, time_left


@dataclass(frozen=True)
class PreparedStudy:
    """A settled plan with its model, and what was understood of its folder. Nothing has been written yet.

    `baseline` is the same for the model to compare with.
    """

    plan: StudyPlan
    classifier: Classifier
    inventory: Inventory
    baseline: "PreparedStudy | None" = None

    def run(self, out: str | Path, workers: Workers | None = None) -> Task[None]:
        """Whatever could refuse either model does so before a picture is studied."""
        if self.inventory.problem:
            raise InputError(self.inventory.problem)
        workers = workers or Workers()
        with ExitStack() as claims:
            runs = [(yield from self.claim(Store(Path(out)), workers, claims))]
            if self.baseline:
                runs.append((yield from self.baseline.claim(Store(Path(out) / BASELINE), workers, claims)))
            for at, each in enumerate(runs):
                with each.start_workers() as pool:
                    # Only now, so that a cluster that does not answer leaves no study behind. The baseline comes
                    # first, so that a study that names it always finds its set-up.
                    for unopened in reversed(runs) if at == 0 else ():
                        unopened.open()
                    which = f" with {each.manifest.model.name} (model {at + 1} of 2)" * bool(self.baseline)
                    yield from each.work(pool, f"Explaining{which}")

    def claim(self, store: Store, workers: Workers, claims: ExitStack) -> Task["Run"]:
        items = self.inventory.items
        if self.plan.folder == store.folder.resolve():
            raise InputError("The results need a folder of their own, not the one with the pictures.")
        job_runner = yield from JobRunner.of(self.plan, self.classifier)
        if workers.scheduler and self.plan.attributes and isinstance(job_runner.classified, Examples):
            yield from job_runner.classified.gather(self.plan.attributes)
        manifest = self._manifest(job_runner)
        claims.enter_context(store.claimed())
        standing = yield from compare(store, manifest, items)
        files = sorted([*(readable(item.file) for item in items), *standing.out_of_reach])
        manifest = replace(manifest, pictures=len(files), notes=manifest.notes + standing.notes)
        return Run(store, manifest, workers, job_runner, files, standing.todo, self.inventory.truth.further)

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


def as_kept(plan: StudyPlan, out: str | Path) -> StudyPlan:
    """With what the study in `out` keeps: its taught parts if their file is gone, and its second model's set-up."""
    if plan.parts and not is_file(plan.parts) and is_file(copy := Store(Path(out)).parts_copy(plan.parts)):
        plan = replace(plan, parts=copy)
    if plan.against and not plan.against.record and (baseline := Store(Path(out) / BASELINE)).exists:
        kept, source = baseline.manifest(), plan.against.source
        if kept.plan.model.source == source or (is_file(Path(source)) and sha256_of(Path(source)) == kept.model.sha256):
            plan = replace(plan, against=replace(plan.against, record=kept.model))
    return plan


def prepare_study(plan: StudyPlan) -> Task[PreparedStudy]:
    """Load the models and read the folder, so that `inventory` can be looked at first. Raises `InputError`."""
    classifier = yield from load_model(plan.model)
    plan = plan.settled(classifier)
    other = (yield from load_baseline(plan.against)) if plan.against else None
    inventory = yield from take_inventory(plan, classifier)
    if not other or inventory.problem:
        return PreparedStudy(plan, classifier, inventory)
    own, carried_over = baseline_of(plan, inventory, classifier, other)
    return PreparedStudy(
        replace(plan, against=own.model), classifier, inventory, PreparedStudy(own, other, carried_over)
    )


def run_study(plan: StudyPlan, out: str | Path, workers: Workers | None = None) -> Task[None]:
    """Explain every picture that `out` has no current result for. Raises `InputError`.

    Each result is stored as it finishes, so cancelling loses only the pictures under way.
    """
    prepared = yield from prepare_study(as_kept(plan, out))
    yield from prepared.run(out, workers)


@dataclass(frozen=True)
class Run:
    """One model's part of the work, in a folder that is claimed. `columns` are the further ones of the table."""

    store: Store
    manifest: StudyManifest
    workers: Workers
    job_runner: JobRunner
    files: list[str]
    todo: list[Item]
    columns: Mapping[str, Mapping[str, str]]

    def start_workers(self) -> AbstractContextManager[Pool]:
        name = hashlib.sha256(f"{self.store.folder.resolve()!r} {self.manifest.plan!r}".encode()).hexdigest()
        return self.workers.start(self.job_runner, f"counterlens-{name}")

    def open(self) -> None:
        """Record the plan, and drop the results that no longer stand."""
        self.store.write_manifest(self.manifest)
        self.store.number(self.files)
        self.store.write_columns(self.columns)
        stale = {readable(item.file) for item in self.todo}
        self.store.keep([file for file in self.files if file not in stale])

    def work(self, pool: Pool, stage: str) -> Task[None]:
        total, todo = self.manifest.pictures, self.todo
        random.Random(0).shuffle(todo)  # The first results and the time left should speak for the whole folder.
        finished, seconds, then = 0, 0.0, time.monotonic()
        for result in self.workers.results(pool, (Job(item, item.stamp(self.manifest.plan)) for item in todo)):
            if result:
                self._keep(result)
                finished += 1
            is_paused, now = self.workers.paused.is_set(), time.monotonic()
            seconds, then = seconds + (0 if is_paused else now - then), now
            left = time_left(seconds, finished / len(todo))
            unit = f"pictures, about {left} left" if left else "pictures"
            yield Progress("Paused" if is_paused else stage, total - len(todo) + finished, total, unit)
        self.store.keep(self.files)

    def _keep(self, result: JobResult) -> None:
        item, facts = result.job.item, result.facts
        classes, masks = self.manifest.classes, [readable(each) for each in item.masks]
        true = class_data(next(iter(item.truth.present), len(classes) - 1), classes) if item.truth else None
        lead: dict[str, Any] = {"file": readable(item.file), "mask": next(iter(masks), None), "truth": true}
        lead |= {"masks": masks} if len(masks) > 1 else {}
        reason = {"error": readable(facts["error"])} if "error" in facts else {}
        self.store.add(
            lead | facts | reason | {"stamp": result.job.stamp}, result.strip, result.outlines, result.evidence
        )
