"""The open document. Views draw it, ask it to change, and hear when it has."""

from collections.abc import Callable
from enum import Flag, auto

from counterlens.core.documents.subject import Subject
from counterlens.core.models.classifier import Prediction
from counterlens.core.search.explainer import Explainer
from counterlens.core.search.explanation import Explanation
from counterlens.core.segments.scene import Scene
from counterlens.core.shapley.values import ShapleyValues


class Change(Flag):
    PICTURE = auto()
    MODEL = auto()
    SCORES = auto()
    SEGMENTS = auto()
    RESULT = auto()
    CONTRIBUTIONS = auto()


class Document:
    def __init__(self) -> None:
        self.subject = Subject()
        self.explainer: Explainer | None = None
        self.explanation: Explanation | None = None
        self.contributions: ShapleyValues | None = None
        self._listeners: list[tuple[Change, Callable[[], None]]] = []

    def listen(self, changes: Change, listener: Callable[[], None]) -> None:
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

    def ranking(self, count: int | None = None) -> list[Prediction]:
        """The model's classes for the picture, best first."""
        classifier, sight = self.subject.classifier, self.subject.sight
        return classifier.ranking(sight.logits, count) if classifier and sight else []

    def set_subject(self, new: Subject) -> None:
        old, self.subject = self.subject, new
        self.explainer = None
        if new.classifier and new.sight and new.segments:
            scene = Scene.of(new.sight.pixels, new.segments, new.sight.crop)
            self.explainer = Explainer(new.classifier, scene, new.sight.logits)
        changes = Change.SEGMENTS
        parts = {Change.PICTURE: "picture", Change.MODEL: "classifier", Change.SCORES: "sight"}
        for change, part in parts.items():
            if getattr(old, part) is not getattr(new, part):
                changes |= change
        self._announce(changes)

    def set_explanation(self, explanation: Explanation) -> None:
        self.explanation, self.contributions = explanation, None
        self._announce(Change.RESULT | Change.CONTRIBUTIONS)

    def set_contributions(self, contributions: ShapleyValues | None) -> None:
        self.contributions = contributions
        self._announce(Change.CONTRIBUTIONS)

    def _announce(self, changes: Change) -> None:
        for wanted, listener in self._listeners:
            if wanted & changes:
                listener()
