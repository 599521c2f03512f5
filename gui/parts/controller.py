"""Keeps the marks as they are drawn, teaches after each change, and proposes the parts on the open picture."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMessageBox

from counterlens.core import Picture, SegmentMap
from counterlens.core.images.mapping import DeepMapping
from counterlens.core.parts.storage import read_parts
from counterlens.core.parts.taught import TaughtParts
from counterlens.core.project.document import Change
from counterlens.core.project.palette import Palette
from counterlens.core.search.taught_scenes import Outlines
from counterlens.core.segments.edits import Edit, dissolve
from counterlens.core.segments.masks import MaskFile
from counterlens.core.segments.named import divide_named
from counterlens.core.tasks import Task, as_task
from counterlens.core.teaching.marks import accepted, marks_of, renamed, unnamed_values, with_names
from counterlens.core.teaching.notebook import Cover, Marked
from counterlens.core.teaching.teacher import Learnt, Teacher
from counterlens.gui.session.workbench import Workbench
from counterlens.gui.tasks.lanes import Lane
from counterlens.gui.widgets.controls import confirm

Button = QMessageBox.StandardButton
TEACH_ANEW = (
    "{} cannot be taught further. Teach new parts from your own pictures in its place? The file stays as it is."
)


class PartsController(QObject):
    """A picture teaches only once the user edits or accepts it while `is_teaching`. Looking at it changes nothing."""

    changed = Signal()
    taught = Signal()
    picture_ready = Signal()

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.workbench, self._document, self._teacher = workbench, workbench.document, Teacher()
        self.learning, self._proposing = Lane(self), Lane(self)
        self.learnt, self.is_teaching = Learnt(), False
        self.proposal: Outlines | None = None
        self.cover = self._teacher.notebook.cover()
        self._picture: Picture | None = None
        self._unnamed: set[int] = set()
        self._saves: list[Callable[[], object]] = []
        self._document.set_palette(Palette(self.cover.colours))
        for lane in (self.learning, self._proposing):
            lane.failed.connect(workbench.failed)
            lane.busy_changed.connect(lambda _: self.changed.emit())
        self._document.listen(Change.PALETTE, self._follow_palette)
        self._document.listen(Change.PICTURE, self._bring_marks_back)
        self._document.listen(Change.SCORES, self._propose)
        self._document.listen(Change.EDITED, self._keep_marks)
        if self._teacher.notebook.taught_file.exists():
            self.learning.start(self._teacher.recall(), self._show_learnt)

    @property
    def mapping(self) -> DeepMapping:
        classifier = self._document.subject.classifier
        return classifier.profile.deep if classifier else DeepMapping()

    @property
    def has_marks(self) -> bool:
        return bool(self._teacher.notebook.digests())

    def set_teaching(self, teaching: bool) -> None:
        self.is_teaching = self._document.is_teaching = teaching
        if not teaching:
            self._document.set_palette(replace(self._document.palette, active=None))
        elif self.has_marks and not self.learnt.pictures:  # The last marks may have come too late to be learnt.
            self._learn()
        self._propose()

    def set_folder(self, folder: Path | None) -> None:
        self._keep_cover(pictures=folder)

    def accept(self, then: Callable[[], object]) -> None:
        """The marks, and the proposal around them, become this picture's outlines."""

        def take(shown: Outlines | None) -> None:
            before = self._document.segments
            if shown:
                self.workbench.edit("Accept the Parts", partial(accepted, shown=shown.mask))
            if self._document.segments is before:
                self._keep_marks()
            then()

        self.workbench.preview.queue(self._outlines(), take)

    def unmark(self) -> None:
        self.workbench.edit("Remove the Marks", lambda old: dissolve(old, old.names))

    def find_parts(self) -> None:
        """Lay the taught parts on the open picture, in pieces, to explain with."""
        self.workbench.preview.queue(self._outlines(), self._lay_parts)

    def save(self, path: Path | None, then: Callable[[Path], object]) -> None:
        """Once what was marked so far has been learnt. With no `path`, to the notebook."""

        def write(done: Callable[[Path], object]) -> None:
            if parts := self.learnt.parts:
                self.workbench.background.queue(self._teacher.write(parts, self._document.palette, path), done)

        self.workbench.finish_changes()
        if self.learning.busy:
            write(lambda _: None)  # The window may be closed before the learning ends.
            self._saves.append(partial(write, then))
        else:
            write(then)

    def load(self, path: Path) -> None:
        task = as_task("Opening the parts", partial(read_parts, path))
        self.workbench.background.queue(task, partial(self._take, path.name))

    def rename(self, name: str, new: str) -> None:
        """On every marked picture too."""
        self.workbench.finish_changes()
        self._keep_cover(values={value: new if each == name else each for value, each in self.cover.values.items()})
        self.workbench.background.queue(self._teacher.rename(name, new), lambda _: self._learn())
        self._document.set_palette(self._document.palette.renaming(name, new))
        if old := self._document.segments:
            is_kept = old is self._document.kept
            self._document.edit("Rename", Edit(replace(old, drawn=renamed(old.drawn, name, new))))
            if is_kept and self._document.segments:
                self._document.mark_kept(self._document.segments)

    def forget(self) -> None:
        self.workbench.finish_changes()
        self.learning.drop()
        self.workbench.background.queue(self._teacher.forget(), lambda _: None)
        self.workbench.background.finish()
        self.cover = Cover()
        self._show_learnt(Learnt())
        self._document.set_palette(Palette())
        if (segments := self._document.segments) and segments is self._document.kept:
            self._document.lay(dissolve(segments, segments.drawn).segments)

    def _outlines(self) -> Task[Outlines | None]:
        """The taught parts on the open picture, giving way to its marks."""
        subject, segments, parts = self._document.subject, self._document.segments, self.learnt.parts

        def find() -> Outlines | None:
            if parts and segments and subject.picture:
                return Outlines.of(parts, subject.picture, subject.region, marks_of(segments))
            return None

        return as_task("Finding the parts", find)

    def _take(self, name: str, parts: TaughtParts) -> None:
        palette = self._document.palette
        for each in parts.parts:
            palette = palette.adding(each.name, each.colour)
        self.learning.drop()
        self._keep_cover(opened=name)
        self._document.set_palette(palette)
        self._store(Learnt(parts))

    def _follow_palette(self) -> None:
        old, new = self.cover.colours, self._document.palette.colours
        if new != old:
            self._keep_cover(colours=new)
        if old.keys() - new.keys() and self.has_marks:
            self._learn()

    def _keep_cover(self, **changes: Any) -> None:
        self.cover = replace(self.cover, **changes)
        write = partial(self._teacher.notebook.keep_cover, self.cover)
        self.workbench.background.queue(as_task("Keeping the names", write), lambda _: None)

    def _bring_marks_back(self) -> None:
        subject, palette = self._document.subject, self._document.palette
        if (picture := subject.picture) and not picture.is_same_as(self._picture):
            self._picture, self._unnamed = picture, set()
            self._show_proposal(None)
            find = partial(self._teacher.marks_for, picture, subject.file, palette, beside=self.is_teaching)
            self.workbench.preview.queue(as_task("Opening", find), partial(self._lay_marks, picture))

    def _lay_marks(self, picture: Picture, marks: MaskFile | None) -> None:
        if picture.is_same_as(self._document.subject.picture) and (segments := self._document.segments):
            if marks and not segments.drawn:  # A project has its own.
                self._document.lay(laid := with_names(marks.over(segments), self.cover.values))
                self._unnamed = unnamed_values(laid)
            self._propose()
            self.picture_ready.emit()

    def _lay_parts(self, found: Outlines | None) -> None:
        document = self._document
        if found and (before := document.segments) and before.size == found.mask.layer.size:
            is_kept = not before.drawn or before is document.kept
            document.edit("Find the Parts", divide_named(accepted(before, found.mask).segments))
            if found.is_doubtful:
                document.mark_doubtful()
            if is_kept and document.segments:
                document.mark_kept(document.segments)

    def _keep_marks(self) -> None:
        subject, segments = self._document.subject, self._document.segments
        if not (self.is_teaching and segments and subject.picture):
            return
        if named := {each: segments.names[each] for each in self._unnamed & segments.names.keys()}:
            self._keep_cover(values=self.cover.values | named)
        self._unnamed = unnamed_values(segments)
        if (completed := with_names(segments, self.cover.values)) is not segments:  # A label map was just imported.
            self._document.lay(completed)
            self._keep_marks()
            return
        marked = Marked(subject.file, subject.picture.part, subject.region, marks_of(segments))
        self.workbench.background.queue(self._teacher.keep(subject.picture, marked), partial(self._kept, segments))
        self._propose()

    def _kept(self, segments: SegmentMap, _: None) -> None:
        if len(segments.names) == len(segments.drawn):
            self._document.mark_kept(segments)
        if opened := self.cover.opened:
            question = TEACH_ANEW.format(opened)
            if confirm(self.workbench.window, "Teach anew", question, Button.Yes | Button.No) == Button.Yes:
                self._keep_cover(opened="")
        self._learn()

    def _learn(self) -> None:
        if not self.cover.opened:
            self.learning.start(self._teacher.learn(self._document.palette, self.mapping), self._store)

    def _store(self, learnt: Learnt) -> None:
        task: Task[object] = (
            self._teacher.write(learnt.parts, self._document.palette) if learnt.parts else self._teacher.unlearn()
        )
        self.workbench.background.queue(task, lambda _: None)
        self._show_learnt(learnt)

    def _show_learnt(self, learnt: Learnt) -> None:
        self.learnt, saves, self._saves = learnt, self._saves, []
        self._propose()
        self.taught.emit()
        for save in saves:
            save()

    def _propose(self) -> None:
        if self.is_teaching and self.learnt.parts:
            self._proposing.start(self._outlines(), self._show_proposal)
        else:
            self._proposing.drop()
            self._show_proposal(None)

    def _show_proposal(self, proposal: Outlines | None) -> None:
        self.proposal, self._document.proposed = proposal, proposal.mask if proposal else None
        self.changed.emit()
