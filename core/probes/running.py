"""Runs a probe on every picture of a folder or a study."""

import math
import os
import random
import time
import zlib
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from counterlens.core.arrays import Floats, Pixels
from counterlens.core.errors import InputError, first_line
from counterlens.core.images.formats import jpeg
from counterlens.core.models.classifier import Classifier
from counterlens.core.parts.taught import TaughtParts
from counterlens.core.probes.kinds import PART, STANDARD, Probe, Specimen, Stamp
from counterlens.core.probes.results import ProbeResult
from counterlens.core.probes.storage import keep_probe, set_up_of
from counterlens.core.probes.subjects import Subjects, subjects_of
from counterlens.core.results.phrases import is_unrecognised
from counterlens.core.search.taught_scenes import Outlines
from counterlens.core.segments.masks import MaskFile
from counterlens.core.segments.named import part_key
from counterlens.core.stored.probe import NOT_TRIED, Example, ModelAnswers, ProbeRecord
from counterlens.core.studies import thumbnails
from counterlens.core.studies.findings import Findings
from counterlens.core.studies.inventory import Item, check_unchanged, usable_parts
from counterlens.core.studies.jobs import may_hold_a_region, read_inputs
from counterlens.core.studies.plan import StudyPlan
from counterlens.core.studies.store import readable
from counterlens.core.studies.workers import MOST_USUAL_THREADS
from counterlens.core.tasks import Progress, Task
from counterlens.core.threads import one_thread

PIXELS_PER_BATCH = 256 * 128**2
KEPT_EXAMPLES, EXAMPLE_SIDE, MEASURED = 8, 256, 25

Answer = tuple[int, ...]


@dataclass
class Tried:
    """One picture with its variants, for each model: the original, each step and the control. Or its `error`."""

    item: Item
    pictures: list[list[Pixels]]
    answers: list[list[Answer]]
    error: str = ""


def run_probe(source: Findings | StudyPlan, probe: Probe, *, seed: int | None = None) -> Task[ProbeResult]:
    """Probe the pictures that a study counts, and keep the result there; or those of a plan's folder, with its model.

    A study that is compared with another is probed with both models. `seed` is by default that of the study or plan.
    Pictures that cannot be read are counted. Raises `InputError`, also if no picture could be probed.
    """
    mark = probe.mark if isinstance(probe, Stamp) else None
    subjects = yield from subjects_of(source, Path(mark.source) if mark and not mark.is_lifted else None)
    if (seed := subjects.plan.search.seed if seed is None else seed) < 0:
        raise InputError(f"The seed must be 0 or more, not {seed}.")
    size = subjects.classifiers[0].profile.size
    log = Log(subjects, len(steps := probe.steps(size)))
    yield from Bench(subjects, probe, seed, _parts_for(probe, subjects)).work(log)
    if not log.files:
        raise InputError(f"No picture could be probed. {next(iter(log.errors.values()))}")
    if not any(row[0] != NOT_TRIED for row in log.chosen[0]):
        raise InputError(f"No picture shows a part called “{probe.subject}”; give taught parts, or masks with names.")
    record = ProbeRecord(
        probe.kind,
        probe.subject,
        steps,
        probe.method(size),
        seed,
        time.time(),
        [readable(file) for file in log.files],
        [subjects.contents.get(file, "") for file in log.files],
        log.errors,
        log.models(),
        log.examples(),
    )
    if mark:
        record.mark, record.suspected, record.source = mark.png, mark.suspected, mark.source * mark.is_lifted
        record.altered, record.seen = int(np.median(log.altered)), size.width * size.height
    if isinstance(source, Findings):
        return keep_probe(source, record)
    return ProbeResult(record, range(len(log.files)), len(subjects.items), log.errors)


def _parts_for(probe: Probe, subjects: Subjects) -> TaughtParts | None:
    parts = usable_parts(subjects.plan) if probe.kind == PART else None
    is_drawn = subjects.plan.segments or any(item.masks for item in subjects.items)
    if parts and not is_drawn and part_key(probe.subject) not in (each.key for each in parts.parts):
        names = ", ".join(each.name for each in parts.parts)
        raise InputError(f"There is no part “{probe.subject}”; the taught parts are {names}.")
    return parts


@dataclass(frozen=True)
class Bench:
    """All cores read and alter a batch, and then the model has them all. At once, they only get in each other's way."""

    subjects: Subjects
    probe: Probe
    seed: int
    parts: TaughtParts | None

    def work(self, log: "Log") -> Task[None]:
        """In a seeded order, so that examples come from the whole folder."""
        items, sizes = list(self.subjects.items), (each.profile.size for each in self.subjects.classifiers)
        random.Random(self.seed).shuffle(items)
        count = max(PIXELS_PER_BATCH // (sum(map(math.prod, sizes)) * (log.steps + 2)), 1)
        pool = ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_USUAL_THREADS), "probe")
        try:
            for start in range(0, len(items), count):
                batch: list[Tried] = []
                with one_thread():
                    for tried in pool.map(self._altered, items[start : start + count]):
                        yield Progress("Probing", start + len(batch), len(items), "pictures")
                        batch.append(tried)
                self._classify([each for each in batch if not each.error])
                for tried in batch:
                    log.add(tried)
        finally:
            pool.shutdown(cancel_futures=True)

    def _classify(self, batch: Sequence[Tried]) -> None:
        for at, classifier in enumerate(self.subjects.classifiers):
            pictures = [picture for each in batch for picture in each.pictures[at]]
            rows = iter(classifier(np.stack(pictures)) if pictures else ())
            for each in batch:
                each.answers.append(self._answers(classifier, np.array(list(islice(rows, len(each.pictures[at]))))))

    def _altered(self, item: Item) -> Tried:
        """Whatever goes wrong with a picture is its outcome, and never ends the probe."""
        plan = self.subjects.plan
        try:
            path, masks = item.paths(plan)
            check_unchanged(path, self.subjects.contents.get(item.file, ""))
            picture, crop, drawn = read_inputs(plan, path, masks if self._needs(masks) else ())
            views = [each.profile.view(picture, crop) for each in self.subjects.classifiers]

            def outlines() -> MaskFile | None:
                return Outlines.of(self.parts, picture, crop, drawn).mask if self.parts else drawn

            chance = np.random.default_rng([self.seed, zlib.crc32(readable(item.file).encode())])
            variants = self.probe.variants(Specimen(views, outlines, chance, plan.search.background))
        except Exception as error:
            reason = str(error) if isinstance(error, InputError) else f"Something went wrong: {first_line(error)}."
            return Tried(item, [], [], reason.replace(f"{plan.folder}{os.sep}", ""))
        return Tried(item, [own and [view.pixels, *own] for view, own in zip(views, variants, strict=True)], [])

    def _needs(self, masks: Sequence[Path]) -> bool:
        return self.probe.kind == PART or any(map(may_hold_a_region, masks))

    def _answers(self, classifier: Classifier, logits: Floats) -> list[Answer]:
        if not len(logits):
            return []
        rule = classifier.rule
        standing = rule.standing(logits)
        answers: list[Answer] = [(index,) for index in standing.argmax(axis=1).tolist()]
        if rule.is_multi_label:
            answers = [tuple(np.flatnonzero(row[:-1] > 0).tolist()) or (len(row) - 1,) for row in standing]
        if self.probe.kind == STANDARD and is_unrecognised(classifier.prediction(logits[1]), rule):
            answers[1] = ()  # A blank field is not named after a class that is on top only because none is likely.
        return answers


class Log:
    """Keeps a few numbers of each picture, and a few pictures of each step."""

    def __init__(self, subjects: Subjects, steps: int) -> None:
        self.files: list[str] = []
        self.errors: dict[str, str] = {}
        self.altered: list[int] = []
        self.chosen: list[list[list[int]]] = [[] for _ in subjects.classifiers]
        self._subjects, self.steps = subjects, steps
        self._answers: list[dict[Answer, int]] = [{} for _ in subjects.classifiers]
        self._examples: list[tuple[bool, Example]] = []
        self._kept = Counter[tuple[int, bool]]()

    def add(self, tried: Tried) -> None:
        if tried.error:
            self.errors[readable(tried.item.file)] = readable(tried.error)
            return
        for known, chosen, answers in zip(self._answers, self.chosen, tried.answers, strict=True):
            chosen.append([known.setdefault(each, len(known)) for each in answers] or [NOT_TRIED] * (self.steps + 2))
        if tried.answers[0]:
            self._keep_example(tried)
            if len(self.altered) < MEASURED:
                self.altered.append(int(np.not_equal(*tried.pictures[0][:2]).any(axis=2).sum()))
        self.files.append(tried.item.file)

    def models(self) -> list[ModelAnswers]:
        return [
            ModelAnswers(
                each.record.name,
                each.record.sha256,
                set_up_of(each.record),
                classes,
                each.rule.is_multi_label,
                list(map(list, answers)),
                chosen,
            )
            for each, classes, answers, chosen in zip(
                self._subjects.classifiers, self._subjects.classes, self._answers, self.chosen, strict=True
            )
        ]

    def examples(self) -> list[Example]:
        """Those whose answer changed come first."""
        return [each for _, each in sorted(self._examples, key=lambda pair: not pair[0])]

    def _keep_example(self, tried: Tried) -> None:
        """Of the weakest step that changes the answer and still lacks examples, or else of the last."""
        before, *afters = tried.answers[0]
        changed = [at for at in range(self.steps) if afters[at] != before]
        most = max(KEPT_EXAMPLES // self.steps, 2)
        step = next((at for at in changed if self._kept[at, True] < most), self.steps - 1)
        if self._kept[kind := (step, step in changed)] < most:
            self._kept[kind] += 1
            shown = (thumbnails.reduced(tried.pictures[0][at], EXAMPLE_SIDE) for at in (0, step + 1, -1))
            self._examples.append((step in changed, Example(len(self.files), step, *map(jpeg, shown))))
