"""What the user is asking. Forms show it and change it, and searches, projects and studies read it here."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from counterlens.core.attributes.settings import BORROWED, EDITS, AttributeChange, AttributeSettings
from counterlens.core.models.classifier import Classifier, Prediction
from counterlens.core.search.settings import SearchSettings
from counterlens.core.segments.background import Colour

Kind = Literal["segments", "attributes"]


@dataclass(frozen=True)
class Question:
    """`own` are the user's search settings. While a study's picture is open, that study's are `lent` over them.

    `proposed` are the changes last proposed for this picture. `strengthen` waits for photo edits to be the source.
    `background` was picked in this picture, so no other picture and no study gets it.
    `parts` is the file of the parts taught in the window, and `taught_on` lends until other examples are chosen.
    """

    kind: Kind = "segments"
    own: SearchSettings = field(default_factory=SearchSettings)
    lent: Mapping[str, Any] = field(default_factory=dict)
    true_class: str = ""
    only_selected: bool = False
    background: Colour | None = None
    edits_in_selection: bool = False
    attributes: AttributeSettings = field(default_factory=AttributeSettings)
    proposed: tuple[AttributeChange, ...] = ()
    strengthen: bool = False
    parts: Path | None = None
    taught_on: Path | None = None

    @property
    def search(self) -> SearchSettings:
        return replace(replace(self.own, **self.lent), background=self.background)

    @property
    def attribute_settings(self) -> AttributeSettings:
        """Without what belongs to another source."""
        asked = self.attributes
        if asked.attributes == BORROWED:
            examples, parts = asked.examples or self.taught_on, self.parts or asked.parts
            return replace(asked, keep_rest=True, examples=_text(examples), parts=_text(parts))
        edits, asked = asked.attributes == EDITS, replace(asked, examples=None, parts=None, truth=None, donor=None)
        return replace(asked, keep_rest=edits or asked.keep_rest, strengthen=edits and self.strengthen)

    @property
    def for_other_pictures(self) -> AttributeSettings:
        """Changes that were proposed and left alone are proposed afresh, since they fit only this picture."""
        changes = self.attributes.changes
        return replace(self.attribute_settings, changes=() if changes == self.proposed else changes)

    @property
    def for_a_study(self) -> AttributeSettings | None:
        """None if nothing is asked. A study goes by several donors for each picture."""
        asked = replace(self.for_other_pictures, donor=None)
        return asked if asked.changes or asked.towards is not None else None

    def searching(self, **changes: Any) -> "Question":
        """A setting that the user changes is theirs from then on."""
        lent = {name: value for name, value in self.lent.items() if name not in changes}
        return replace(self, own=replace(self.own, **changes), lent=lent)

    def changing(self, **changes: Any) -> "Question":
        return replace(self, attributes=replace(self.attributes, **changes))

    def with_search(self, settings: SearchSettings, *, lent: bool = False) -> "Question":
        """The settings of a project, or those of a study, which last only as long as its picture is open."""
        question = replace(self, only_selected=settings.only is not None, background=settings.background)
        if lent:
            return replace(question.searching(target=None), lent=vars(settings))
        return replace(question, own=replace(settings, background=None), lent={})

    def with_attributes(self, settings: AttributeSettings) -> "Question":
        return replace(
            self, attributes=replace(settings, strengthen=False), strengthen=settings.strengthen, proposed=()
        )

    def for_new_picture(self) -> "Question":
        question = self.searching(target=None) if self.lent else self
        return replace(question, lent={}, true_class="", only_selected=False, background=None)

    def for_new_scores(self, before: Classifier | None, ranking: list[Prediction]) -> "Question":
        """The class sought stands while the model knows it, even if it has become the model's answer."""
        question = self.changing(changes=self.for_other_pictures.changes, towards=None, scored=None, donor=None)
        question = replace(question, proposed=(), edits_in_selection=False)
        if (target := self.search.target) is None:
            return question
        name = before.labels.names[target] if before and isinstance(target, int) else target
        same = [each.index for each in ranking if each.label == name] or [each.index for each in ranking[1:2]]
        target = target if target in same else same[0] if same else name
        lent = {**self.lent, "target": target}
        return replace(question, lent=lent) if "target" in self.lent else question.searching(target=target)


def _text(path: Path | str | None) -> str | None:
    return str(path) if path else None
