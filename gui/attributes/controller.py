"""Turns attribute questions into tasks, and their results into changes of the document."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import Signal

from counterlens.core import AttributeChange, AttributeExplanation, AttributeSettings, Classifier, Picture, Sample
from counterlens.core.arrays import Mask
from counterlens.core.attributes import wording
from counterlens.core.attributes.borrowing.examples import Examples
from counterlens.core.attributes.borrowing.records import Donor
from counterlens.core.attributes.collection import Batch, explain_each
from counterlens.core.attributes.explainer import AttributeExplainer, Source
from counterlens.core.attributes.glance import Glance, take_glance
from counterlens.core.attributes.packs.pack import Pack, load_pack
from counterlens.core.attributes.proposals import ClassifiedPack
from counterlens.core.attributes.settings import BORROWED, EDITS
from counterlens.core.project.document import Change
from counterlens.core.project.subject import Subject
from counterlens.core.studies.sources import open_attributes
from counterlens.core.tasks import Progress, Task
from counterlens.gui.results.controller import Controller
from counterlens.gui.session.workbench import Workbench
from counterlens.gui.tasks.lanes import Lane

T = TypeVar("T")
DONORS_LISTED = 9


class AttributeController(Controller):
    """`preview` prepares the `explainer` and renders with it, `listing` finds donors, and `lane` makes the tables."""

    prepared = Signal()
    forgotten = Signal()
    previewed = Signal(object)
    estimated = Signal(object)
    explained = Signal(object)
    glanced = Signal()
    rows_added = Signal()

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench, Change.SCORES)
        self.preview, self.proposal, self.listing = Lane(self), Lane(self), Lane(self)
        self.explainer: AttributeExplainer | None = None
        self.examples: Examples | None = None
        self.concerns: list[str] = []
        """What each attribute of the explainer's pack changes, if the pack says."""
        self._pack: tuple[str, Pack] | None = None
        self._classified: ClassifiedPack | None = None
        self._when_prepared: list[Callable[[], object]] = []

    def forget(self) -> None:
        """The explainer no longer fits the picture or the settings."""
        self.explainer, self._when_prepared = None, []
        for lane in (self.preview, self.proposal, self.listing):
            lane.drop()
        self.forgotten.emit()

    def forget_examples(self) -> None:
        self.examples = None

    def reload_pack(self) -> None:
        self._pack = None

    def prepare(self, settings: AttributeSettings, region: Mask | None) -> None:
        self.forget()
        if self.document.subject.view:
            self.preview.start(self._prepare(self.document.subject, settings, region), self._set_explainer)

    def once_prepared(self, action: Callable[[], object]) -> None:
        if self.explainer:
            action()
        elif self.preview.busy:
            self._when_prepared.append(action)

    def show(self, settings: AttributeSettings) -> None:
        if self.explainer:
            self.preview.start(self.explainer.preview(settings.changes, settings), self.previewed.emit)

    def propose(self, towards: str | int, on_done: Callable[[tuple[AttributeChange, ...]], object]) -> None:
        if self.explainer:
            strengthen = self.document.question.attribute_settings.strengthen
            self.proposal.start(self.explainer.propose(towards, strengthen=strengthen), on_done)

    def list_donors(self, settings: AttributeSettings, on_done: Callable[[list[Donor]], object]) -> None:
        if self.explainer and self.examples and settings.towards is not None and not self.listing.busy:
            index = self.explainer.classifier.find_class(settings.towards, self.explainer.logits)
            picture = self.document.subject.picture
            self.listing.start(self.examples.donors(index, DONORS_LISTED, seed=settings.seed, but=picture), on_done)

    def explain(self, settings: AttributeSettings) -> None:
        if self.explainer:
            self.lane.start(self.explainer.explain(settings), self._add_row, self.estimated.emit)
            self.started.emit()

    def explain_others(self, paths: Sequence[Path], settings: AttributeSettings) -> None:
        self._start(
            settings, lambda model, classified: explain_each(model, paths, settings, classified), self._add_rows
        )

    def explain_samples(self, count: int, settings: AttributeSettings) -> None:
        """Samples that are not in the table yet, nor already in the class to go towards."""
        taken = {row.sample for row in self.document.tables.rows}

        def task(classifier: Classifier, classified: Source) -> Task[Batch]:
            assert isinstance(classified, ClassifiedPack)
            samples = [each for each in (yield from classified.outside(settings.towards)) if each.seed not in taken]
            return (yield from explain_each(classifier, samples[:count], settings, classified))

        self._start(settings, task, self._add_rows)

    def glance(self, settings: AttributeSettings) -> None:
        def task(_: Classifier, classified: Source) -> Task[Glance]:
            assert classified
            return take_glance(classified, settings)

        self._start(settings, task, self._set_glance)

    def generate(self, source: str, sample: Sample, on_done: Callable[[Picture], object]) -> None:
        def task() -> Task[Picture]:
            return (yield from self._load(source)).picture(sample)

        self.workbench.preview.queue(task(), on_done)

    def _start(
        self,
        settings: AttributeSettings,
        work: Callable[[Classifier, Source], Task[T]],
        on_done: Callable[[T], object],
    ) -> None:
        def task(classifier: Classifier) -> Task[T]:
            return (yield from work(classifier, (yield from self._open(classifier, settings))))

        if classifier := self.document.subject.classifier:
            self.lane.start(task(classifier), on_done)

    def _load(self, source: str) -> Task[Pack]:
        loaded = self._pack
        if loaded is None or loaded[0] != source:
            loaded = self._pack = source, (yield from load_pack(source))
        return loaded[1]

    def _open(self, classifier: Classifier, settings: AttributeSettings) -> Task[Source]:
        if settings.attributes == EDITS:
            return None
        if settings.attributes == BORROWED:
            kept = self.examples
            return (
                kept
                if kept and kept.serves(classifier, settings)
                else (yield from open_attributes(classifier, settings))
            )
        pack, classified = (yield from self._load(settings.attributes)), self._classified
        if classified is None or classified.pack is not pack or classified.classifier is not classifier:
            classified = self._classified = ClassifiedPack(classifier, pack)
        return classified

    def _prepare(
        self, subject: Subject, settings: AttributeSettings, region: Mask | None
    ) -> Task[tuple[AttributeExplainer, Source]]:
        assert subject.classifier and subject.picture and subject.view
        classified = yield from self._open(subject.classifier, settings)
        yield Progress("Reading the attributes")
        source = (
            classified.pack.recognise(subject.picture) if isinstance(classified, ClassifiedPack) else subject.picture
        )
        explainer = AttributeExplainer(
            subject.classifier,
            source,
            classified,
            settings,
            crop=subject.view.crop,
            region=region,
            shown=subject.picture,
        )
        return explainer, classified

    def _set_explainer(self, prepared: tuple[AttributeExplainer, Source]) -> None:
        (self.explainer, source), actions, self._when_prepared = prepared, self._when_prepared, []
        self.concerns = wording.concerns(source.pack.manifest) if isinstance(source, ClassifiedPack) else []
        if isinstance(source, Examples):
            self.examples = source
        self.prepared.emit()
        for action in actions:
            action()

    def _add_row(self, result: AttributeExplanation) -> None:
        self.document.set_tables(self.document.tables.with_rows([result]))
        self.explained.emit(self.document.tables.rows[-1])

    def _add_rows(self, batch: Batch) -> None:
        if batch.results:
            self.document.set_tables(self.document.tables.with_rows(batch.results))
            self.rows_added.emit()
        if batch.problems:
            more = f" In all, {len(batch.problems)} pictures were left out." if len(batch.problems) > 1 else ""
            self.lane.failed.emit(batch.problems[0] + more)

    def _set_glance(self, glance: Glance) -> None:
        self.document.set_tables(replace(self.document.tables, glance=glance))
        self.glanced.emit()
