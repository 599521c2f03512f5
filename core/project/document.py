"""The open document. Views draw it, ask it to change, and hear when it has."""

from collections.abc import Callable, Collection
from dataclasses import replace
from enum import Flag, auto
from pathlib import Path

from counterlens.core.attributes.collection import AttributeTables
from counterlens.core.attributes.explanation import AttributeExplanation
from counterlens.core.models.classifier import Prediction
from counterlens.core.project.correcting import before_outlining
from counterlens.core.project.history import History, State
from counterlens.core.project.palette import Palette
from counterlens.core.project.question import Question
from counterlens.core.project.returning import Arrival
from counterlens.core.project.storage import OpenedProject, Project, StoredModel, save_project
from counterlens.core.project.subject import Prepared, Subject
from counterlens.core.search.explainer import Explainer
from counterlens.core.search.explanation import Explanation, WhatIf
from counterlens.core.search.memory import ScoreMemory
from counterlens.core.search.settings import SearchSettings
from counterlens.core.segments.edits import Edit
from counterlens.core.segments.masks.mask_file import MaskFile
from counterlens.core.segments.runs import Runs
from counterlens.core.segments.scene import Scene
from counterlens.core.segments.segment_map import SegmentMap
from counterlens.core.shapley.values import ShapleyValues
from counterlens.core.tasks import Task


class Change(Flag):
    PICTURE = auto()
    MODEL = auto()
    SCORES = auto()
    SEGMENTS = auto()
    SCENE = auto()
    """What a search would work on is no longer the same. A new name or colour changes only the segments."""
    SELECTION = auto()
    WHAT_IF = auto()
    RESULT = auto()
    CONTRIBUTIONS = auto()
    TABLES = auto()
    QUESTION = auto()
    FILE = auto()
    PALETTE = auto()
    EDITED = auto()
    """The user has changed the segments, by an edit, undo or redo."""


class Document:
    """`revision` counts the changes that are worth saving. `missing_model` is a project's, while it is not found.

    `kept` are segments that can be had again without saving a project, as those that teach parts can.
    `proposed` are the parts shown beneath the drawn segments, while they are being taught.
    """

    def __init__(self) -> None:
        self.subject = Subject()
        self.segments: SegmentMap | None = None
        self.selection: frozenset[int] = frozenset()
        self.history = History()
        self.palette = Palette()
        self.kept: SegmentMap | None = None
        self.stored: SegmentMap | None = None
        """The segments that were last kept with the picture."""
        self.proposed: MaskFile | None = None
        self.is_teaching = False
        self.question = Question()
        self.explainer: Explainer | None = None
        self.what_if: WhatIf | None = None
        self.explanation: Explanation | None = None
        self.contributions: ShapleyValues | None = None
        self.tables = AttributeTables()
        self.path: Path | None = None
        self.file_sha256: str | None = None
        """That of the file at `path`, as it was opened or last saved here."""
        self.missing_model: StoredModel | None = None
        self.revision = 0
        self._saved_revision = 0
        self._listeners: list[tuple[Change, Callable[[], object]]] = []

    def listen(self, changes: Change, listener: Callable[[], object]) -> None:
        """Call `listener` now, and after each of `changes`."""
        self._listeners.append((changes, listener))
        listener()

    @property
    def is_current(self) -> bool:
        """Whether the explanation still belongs to the picture, model, crop and segments."""
        explanation, explainer = self.explanation, self.explainer
        if explanation is None or explainer is None:
            return False
        return explanation.model == explainer.classifier.record and explanation.scene.matches(explainer.scene)

    @property
    def is_modified(self) -> bool:
        """Whether closing would lose work. What one click makes again is none, unless it is part of a project."""
        return self.loses_work(keeping_rows=False)

    @property
    def is_outlined(self) -> bool:
        """Whether the drawn segments are the user's work, and nothing else holds them."""
        return bool(self.segments and self.segments.drawn and self.segments is not self.kept)

    @property
    def has_unstored_outlines(self) -> bool:
        return self.is_outlined and self.segments is not self.stored

    def loses_work(self, *, keeping_rows: bool) -> bool:
        """`keeping_rows` is for a change of picture, which the rows outlast if the user has asked for that."""
        gathered = not (keeping_rows and self.tables.carried) and self.tables.is_gathered(self.subject.picture)
        is_work = self.path or gathered or self.has_unstored_outlines
        return self.revision != self._saved_revision and bool(is_work)

    @property
    def picture_rows(self) -> list[AttributeExplanation]:
        """The attribute tables about the open picture, oldest first."""
        return self.tables.rows_about(self.subject.picture)

    @property
    def search_settings(self) -> SearchSettings:
        """The question about segments in full. One seed governs the segments and the search."""
        only = tuple(sorted(self.selection)) if self.question.only_selected else None
        return replace(self.question.search, only=only, seed=self.subject.segmentation.seed)

    def ranking(self, count: int | None = None) -> list[Prediction]:
        """The model's classes for the picture, best first."""
        classifier, view = self.subject.classifier, self.subject.view
        return classifier.ranking(view.logits, count) if classifier and view else []

    def set_subject(self, prepared: Prepared, gesture: object = None) -> None:
        """Drawn segments stay for as long as the picture does."""
        (new, automatic), old = prepared, self.subject
        segments, stays_kept = automatic, False
        if not (new.picture and new.picture.is_same_as(old.picture)):
            self.path, self.missing_model, self.selection = None, None, frozenset()
            self.history, self.question = History(), self.question.for_new_picture()
            # Results hold the last picture's pixels, which must not be shown or saved with this one.
            if self.explanation:
                self.set_explanation(None)
            if self.tables.rows and not self.tables.carried:
                self.set_tables(replace(self.tables, rows=()))
        elif self.segments and automatic:
            segments, stays_kept = self.segments.over(automatic), self.segments is self.kept
            self.selection &= frozenset(segments.drawn)
            title = "Automatic Segments" if new.view is old.view else "Model's View"
            if new.picture is not old.picture or new.classifier is not old.classifier:
                title = "Change of Model"
            self.history.record(title, State(old, self.segments), State(new, segments), gesture)
        self._show(new, segments)
        if stays_kept and self.segments:
            self.mark_kept(self.segments)

    def arrive(self, arrival: Arrival, gesture: object = None) -> None:
        """While parts are taught, the marks must not be hidden under the parts that an answer was sought with."""
        prepared, work, is_outlined, _ = arrival
        is_new = prepared.subject.picture and not prepared.subject.picture.is_same_as(self.subject.picture)
        if not (work and is_new) or (self.is_teaching and work.segments.drawn and not is_outlined):
            self.set_subject(prepared, gesture)
            return
        self.set_subject(prepared._replace(automatic=work.segments))
        self.kept = None if is_outlined else self.segments
        self.set_explanation(work.explanation, work.contributions)
        if work.explanation and work.explanation.question.target is not None and self.is_current:
            self.ask(self.question.with_search(replace(work.explanation.question, only=None), lent=True))
        if not self.tables.carried and (rows := work.tables.rows_about(self.subject.picture)):
            self.set_tables(self.tables.with_rows(rows))

    def edit(self, title: str, edit: Edit, gesture: object = None) -> None:
        """One step of the history, unless it changes nothing."""
        if not (old := self.segments):
            return
        new = self._in_colour(self.palette.naming(old, edit).segments, old)
        if not (old.drawn == new.drawn and old.ids.equals(new.ids)):
            self.history.record(title, State(self.subject, old), State(self.subject, new), gesture)
            self.selection = frozenset(edit.selection or self.selection)
            self._show(self.subject, new)
            self._announce(Change.EDITED)

    def lay(self, segments: SegmentMap) -> None:
        """Segments that were kept elsewhere. They are where the history starts, so that no undo takes them away."""
        self.history = History()
        self._show(self.subject, segments)
        self.kept = self.segments
        self._announce(Change.FILE)

    def before_outlining(self, segments: SegmentMap, shape: Runs, name: str | None) -> SegmentMap:
        """The map on which to outline the part `name`."""
        return before_outlining(segments, shape, name, self.proposed) if name else segments

    def set_palette(self, palette: Palette) -> None:
        old, self.palette = self.segments, palette
        self._announce(Change.PALETTE)
        if old and (new := palette.applied(old)) is not old:
            self.kept = new if self.kept is old else self.kept
            self._show(self.subject, new)

    def mark_kept(self, segments: SegmentMap) -> None:
        self.kept = segments
        self._announce(Change.FILE)

    def mark_stored(self, segments: SegmentMap | None) -> None:
        self.stored = segments
        self._announce(Change.FILE)

    def mark_doubtful(self) -> None:
        """Of segments that taught parts proposed. It lasts until they are edited."""
        if self.explainer:
            self.explainer.scene = replace(self.explainer.scene, doubtful=True)

    def undo(self) -> None:
        if self.segments and self.history.undos:
            self._show(*self.history.undo(State(self.subject, self.segments)))
            self._announce(Change.EDITED)

    def redo(self) -> None:
        if self.segments and self.history.redos:
            self._show(*self.history.redo(State(self.subject, self.segments)))
            self._announce(Change.EDITED)

    def select(self, segments: Collection[int]) -> None:
        if self.segments and (selection := frozenset(self.segments.ids.areas.keys() & segments)) != self.selection:
            self.selection = selection
            self._announce(Change.SELECTION)

    def ask(self, question: Question) -> None:
        if question != self.question:
            self.question = question
            self._announce(Change.QUESTION)

    def set_what_if(self, what_if: WhatIf | None) -> None:
        self.what_if = what_if
        self._announce(Change.WHAT_IF)

    def set_explanation(self, explanation: Explanation | None, contributions: ShapleyValues | None = None) -> None:
        self.explanation, self.contributions = explanation, contributions
        self._follow_names()
        self._touch(Change.RESULT | Change.CONTRIBUTIONS)

    def set_contributions(self, contributions: ShapleyValues) -> None:
        self.contributions = contributions
        self._touch(Change.CONTRIBUTIONS)

    def set_tables(self, tables: AttributeTables) -> None:
        self.tables = tables
        self._touch(Change.TABLES)

    def is_table_current(self, result: AttributeExplanation) -> bool:
        """A row about another picture than the open one depends on the model alone."""
        if result not in self.tables.results or not (classifier := self.subject.classifier):
            return False
        if self.explainer and result in self.picture_rows and not result.fits(self.explainer.scene):
            return False
        return result.model == classifier.record

    def to_project(self) -> Project:
        """A snapshot that another thread may write."""
        subject = self.subject
        assert subject.picture
        assert self.segments
        model = self.missing_model
        if subject.model and subject.classifier:
            model = StoredModel(subject.model, subject.classifier.record)
        view = (subject.picture, self.segments, subject.segmentation, self.search_settings, subject.region)
        results = (self.explanation, self.contributions, self.tables)
        return Project(*view, model, *results, self.path and self.path.absolute())

    def load(self, opened: OpenedProject, path: Path | None, *, lent: bool = False) -> None:
        """With no `path` it is recovered work, which is still unsaved and belongs to the file it was a copy of.

        Settings that are only `lent` leave with the picture.
        """
        project = opened.project
        self.path, self.history, self.selection = path or project.copy_of, History(), frozenset()
        self.file_sha256 = opened.sha256
        self.missing_model, self.question = project.model, self.question.for_new_picture()
        self._show(opened.subject, project.segments)
        self.ask(self.question.with_search(project.settings, lent=lent))
        self.select(project.settings.only or ())
        self.set_explanation(project.explanation, project.contributions)
        view = opened.subject.view
        self.set_tables(project.tables.identified(project.picture, view.pixels if view else None))
        if path:
            self.mark_saved(path, self.revision, opened.sha256)

    def save_again(self, project: Project, path: Path) -> Task[str]:
        """To the document's own file. What that should hold is read late, since an earlier save may be under way."""
        return (yield from save_project(project, path, known=self.file_sha256))

    def attach_model(self, subject: Subject) -> None:
        """The project's own model was found again, so the segments stay as they are."""
        self.history = History()
        self._show(subject, self.segments)

    def mark_saved(self, path: Path | None, revision: int, sha256: str | None = None) -> None:
        self.path, self._saved_revision, self.file_sha256 = path, revision, sha256
        self._announce(Change.FILE)

    def _show(self, subject: Subject, segments: SegmentMap | None) -> None:
        is_same = subject.picture and subject.picture.is_same_as(self.subject.picture)
        segments = segments and self._in_colour(segments, self.segments if is_same else None)
        old, self.subject, self.segments = self.subject, subject, segments
        self.selection = frozenset(self.selection & segments.ids.areas.keys() if segments else ())
        changes = Change.SEGMENTS | Change.SELECTION | Change.QUESTION
        for change, part in {Change.PICTURE: "picture", Change.MODEL: "classifier", Change.SCORES: "view"}.items():
            if getattr(old, part) is not getattr(subject, part):
                changes |= change
        if Change.SCORES in changes:
            self.question = self.question.for_new_scores(old.classifier, self.ranking())
        if subject.classifier:
            self.missing_model = None
        if self._renew_explainer():
            self.what_if = None
            changes |= Change.SCENE | Change.WHAT_IF
        if self._follow_names():
            changes |= Change.RESULT | Change.CONTRIBUTIONS
        self._touch(changes)

    def _in_colour(self, segments: SegmentMap, old: SegmentMap | None) -> SegmentMap:
        if (palette := self.palette.following(old, segments)) != self.palette:
            self.palette = palette
            self._announce(Change.PALETTE)
        return palette.applied(segments)

    def _renew_explainer(self) -> bool:
        """Returns whether searches must start afresh."""
        classifier, view, old = self.subject.classifier, self.subject.view, self.explainer
        if not (classifier and view and self.segments):
            self.explainer = None
            return True
        scene = Scene.of(view, self.segments)
        if old and old.classifier is classifier and old.scene.matches(scene):
            old.scene = scene
            return False
        memory = old.score if old and old.classifier is classifier else ScoreMemory(classifier)
        self.explainer = Explainer(classifier, scene, view.logits, memory)
        return True

    def _follow_names(self) -> bool:
        """A segment that is named after the search goes by that name in the result too."""
        if not (self.explanation and self.explainer and self.is_current):
            return False
        names, scene = self.explainer.scene.names, self.explanation.scene
        if names != scene.names:
            self.explanation = replace(self.explanation, scene=replace(scene, names=names))
        return names != scene.names

    def _touch(self, changes: Change) -> None:
        self.revision += 1
        self._announce(changes | Change.FILE)

    def _announce(self, changes: Change) -> None:
        for wanted, listener in self._listeners:
            if wanted & changes:
                listener()
