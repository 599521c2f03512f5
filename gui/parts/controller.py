"""Keeps the marks as they are drawn, teaches after each change, and proposes the parts on the open picture."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from counterlens.core import Picture, SegmentMap
from counterlens.core.images.mapping import DeepMapping
from counterlens.core.parts.storage import read_parts
from counterlens.core.parts.taught import Proposal, TaughtParts
from counterlens.core.project.document import Change
from counterlens.core.project.palette import Palette
from counterlens.core.segments.edits import Edit, dissolve
from counterlens.core.segments.masks import MaskFile
from counterlens.core.tasks import as_task
from counterlens.core.teaching.marks import marks_of, with_proposal
from counterlens.core.teaching.notebook import Cover, Marked
from counterlens.core.teaching.teacher import Learnt, Teacher
from counterlens.gui.session.workbench import Workbench
from counterlens.gui.tasks.lanes import Lane


class PartsController(QObject):
    """Named segments teach only while `is_teaching`, so that a name given in passing changes nothing."""

    changed = Signal()
    taught = Signal()
    picture_ready = Signal()

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.workbench, self._document, self._teacher = workbench, workbench.document, Teacher()
        self.learning, self._proposing = Lane(self), Lane(self)
        self.learnt, self.is_teaching = Learnt(), False
        self.proposal: Proposal | None = None
        self.cover = self._teacher.notebook.cover()
        self._ready: Picture | None = None
        """The picture whose kept marks are back, so that a lack of marks means that they were erased."""
        self._seen: SegmentMap | None = None
        self._unlearnt = 0
        self._document.set_palette(Palette(self.cover.colours))
        for lane in (self.learning, self._proposing):
            lane.failed.connect(workbench.failed)
            lane.busy_changed.connect(lambda _: self.changed.emit())
        self._document.listen(Change.PALETTE, self._follow_palette)
        self._document.listen(Change.PICTURE, self._bring_marks_back)
        self._document.listen(Change.SCORES, self._propose)
        self._document.listen(Change.SEGMENTS, self._keep_marks)
        if self._teacher.notebook.taught_file.exists():
            self.learning.start(self._teacher.recall(), self._show_learnt)

    @property
    def mapping(self) -> DeepMapping:
        classifier = self._document.subject.classifier
        return classifier.profile.deep if classifier else DeepMapping()

    @property
    def is_busy(self) -> bool:
        """Whether the proposal is about to change."""
        return bool(self._unlearnt) or self.learning.busy or self._proposing.busy

    def set_teaching(self, teaching: bool) -> None:
        self.is_teaching = teaching
        if teaching:
            self._keep_marks()
            self._propose()
        else:
            self._document.set_palette(replace(self._document.palette, active=None))
        self.changed.emit()

    def set_folder(self, folder: Path | None) -> None:
        self._keep_cover(replace(self.cover, pictures=folder))

    def accept(self) -> None:
        """What is shown becomes this picture's outlines. A proposal that lags behind the marks is left out."""
        if self.proposal and not self.is_busy:
            self.workbench.edit("Accept the Parts", partial(with_proposal, proposed=self.proposal.mask, divided=False))

    def find_parts(self) -> None:
        """Lay the taught parts on the open picture, in pieces, to explain with."""
        parts, subject = self.learnt.parts, self._document.subject
        if parts and subject.picture:
            task = as_task("Finding the parts", partial(parts.apply, subject.picture, subject.region))
            self.workbench.preview.queue(task, partial(self._lay_parts, subject.picture))

    def save(self, path: Path | None, then: Callable[[Path], object]) -> None:
        """Once what was marked so far has been learnt. With no `path`, to the notebook."""
        self.workbench.finish_changes()

        def write(_: None) -> None:
            if parts := self.learnt.parts:
                self.workbench.background.queue(self._teacher.write(parts, self._document.palette, path), then)

        self.learning.queue(as_task("Learning the parts", lambda: None), write)

    def load(self, path: Path) -> None:
        self.learning.start(as_task("Opening the parts", partial(read_parts, path)), self._take)

    def forget(self) -> None:
        self.workbench.finish_changes()
        self.learning.drop()
        self.workbench.background.queue(self._teacher.forget(), lambda _: self._show_learnt(Learnt()))
        self.cover = Cover()
        self._document.set_palette(Palette())
        if self._document.segments is self._document.kept:
            self.workbench.edit("Start Over", lambda old: dissolve(old, old.drawn))

    def _take(self, parts: TaughtParts) -> None:
        palette = self._document.palette
        for each in parts.parts:
            palette = palette.adding(each.name, each.colour)
        self._document.set_palette(palette)
        self._store(Learnt(parts))

    def _follow_palette(self) -> None:
        old, new = self.cover.colours, self._document.palette.colours
        if new != old:
            self._keep_cover(replace(self.cover, colours=new))
        if old.keys() - new.keys() and self.learnt.files:
            self._learn()

    def _keep_cover(self, cover: Cover) -> None:
        self.cover = cover
        write = partial(self._teacher.notebook.keep_cover, cover)
        self.workbench.background.queue(as_task("Keeping the names", write), lambda _: None)

    def _bring_marks_back(self) -> None:
        subject, segments = self._document.subject, self._document.segments
        if not (picture := subject.picture) or picture.is_same_as(self._ready):
            return
        self._ready = self.proposal = None
        if segments and segments.drawn:  # A project has its own.
            self._lay(picture, None)
        else:
            find = partial(self._teacher.marks_for, picture, subject.file, beside=self.is_teaching)
            self.workbench.preview.queue(as_task("Opening", find), partial(self._lay, picture))

    def _lay(self, picture: Picture, marks: MaskFile | None) -> None:
        document = self._document
        if picture.is_same_as(document.subject.picture) and document.segments:
            if marks and not document.segments.drawn:
                document.edit("Your Outlines", Edit(marks.over(document.segments)))
                document.mark_kept(document.segments)
            self._ready, self._seen = picture, None if document.segments.names else document.segments
            self._keep_marks()
            self._propose()
            self.picture_ready.emit()

    def _lay_parts(self, picture: Picture, proposal: Proposal) -> None:
        document = self._document
        if picture is document.subject.picture and (before := document.segments):
            is_kept = not before.drawn or before is document.kept
            document.edit("Find the Parts", with_proposal(before, proposal.mask, divided=True))
            if proposal.is_doubtful and not before.names:
                document.mark_doubtful()
            if is_kept and document.segments:
                self._seen = document.segments
                document.mark_kept(document.segments)

    def _keep_marks(self) -> None:
        subject, segments, seen = self._document.subject, self._document.segments, self._seen
        if not (self.is_teaching and segments and subject.picture and subject.picture.is_same_as(self._ready)):
            return
        marks, old, self._seen = marks_of(segments), seen and marks_of(seen), segments
        is_new = not (old and old.drawn == marks.drawn and old.layer.equals(marks.layer))
        marked = Marked(subject.file, subject.picture.part, subject.region, marks)
        if is_new:
            self._unlearnt += 1
            self.workbench.background.queue(self._teacher.keep(subject.picture, marked), partial(self._kept, segments))
        elif seen is self._document.kept and len(segments.names) == len(segments.drawn):
            self._document.mark_kept(segments)

    def _kept(self, segments: SegmentMap, _: None) -> None:
        self._unlearnt -= 1
        if len(segments.names) == len(segments.drawn):
            self._document.mark_kept(segments)
        self._learn()

    def _learn(self) -> None:
        self.learning.start(self._teacher.learn(self._document.palette, self.mapping), self._store)

    def _store(self, learnt: Learnt) -> None:
        if learnt.parts:
            self.workbench.background.queue(self._teacher.write(learnt.parts, self._document.palette), lambda _: None)
        self._show_learnt(learnt)

    def _show_learnt(self, learnt: Learnt) -> None:
        self.learnt = learnt
        self._propose()
        self.taught.emit()

    def _propose(self) -> None:
        subject, parts = self._document.subject, self.learnt.parts
        if self.is_teaching and parts and subject.picture:
            task = as_task("Finding the parts", partial(parts.apply, subject.picture, subject.region))
            self._proposing.start(task, self._show_proposal)
        else:
            self._proposing.drop()
            self._show_proposal(None)

    def _show_proposal(self, proposal: Proposal | None) -> None:
        self.proposal = proposal
        self.changed.emit()
