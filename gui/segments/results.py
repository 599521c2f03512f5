"""The search as it runs, and then its result."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QToolButton

from counterlens.core import Explanation
from counterlens.core.presentation.exhibit import Exhibit
from counterlens.core.presentation.file_names import FileNames
from counterlens.core.project.document import Change
from counterlens.core.results.phrases import Note, count, duration, score_caption
from counterlens.core.results.result import Still
from counterlens.core.results.short_names import shortened
from counterlens.core.search import reliance_wording, wording
from counterlens.core.search.caveats import firmness, next_step
from counterlens.core.search.explanation import Alternative, Preview
from counterlens.core.search.result import SegmentResult
from counterlens.gui.results.share_table import ShareTableView
from counterlens.gui.results.stage import Stage
from counterlens.gui.results.view import ResultView, Shown
from counterlens.gui.segments.controller import SegmentController
from counterlens.gui.widgets.controls import as_html, choice, configure, label, rich_label, widen_list

IMPROVE_TIP = "Go on looking for fewer segments, less area and other answers, until you press Cancel"
SEARCHING = "Searching… Segments are taken away until the class changes."
WHOLE = "That was one answer. Taking whole parts away, in every combination, weighs all the evidence. "


class SegmentResults(ResultView):
    noun, film_noun = "explanation", "animation"
    provisional_changed = Signal(object)
    hovered = Signal(object)
    step_wanted = Signal(str)
    """The key of a `NextStep`."""

    def __init__(self, controller: SegmentController, stage: Stage) -> None:
        super().__init__(controller, stage, "Segments removed")
        self._lane = controller.lane
        self.answers = configure(choice("Answers", {}), toolTip="Other answers, each of them enough")
        self.improve_button = configure(QToolButton(), text="Improve", toolTip=IMPROVE_TIP)
        self.share_button = configure(QToolButton(), text="Finish the Table")
        self.advice, self.step_button = label(), QToolButton()
        self.reliance = configure(
            ShareTableView(), accessibleName="Share of each part", toolTip=reliance_wording.MEANING
        )
        self._relying = rich_label()
        for each in (self.answers, self.advice, self.step_button, self._relying, self.reliance):
            self._below_table.addWidget(each)
        for each in (self.share_button, self.improve_button):
            self._foot.addWidget(each)
        self._preview: Preview | None = None
        self._alternatives: tuple[Alternative, ...] = ()

        self.improve_button.clicked.connect(controller.improve)
        self.step_button.clicked.connect(lambda: self.step_wanted.emit(self.step_button.property("key")))
        self.share_button.clicked.connect(controller.share_out)
        self.answers.activated.connect(lambda index: controller.switch_answer(self._alternatives[index]))
        for table in (self.table, self.reliance):
            table.hovered.connect(lambda segments: self.hovered.emit(segments if self._document.is_current else None))
        controller.started.connect(self._begin_search)
        controller.previewed.connect(self._show_preview)
        controller.lane.busy_changed.connect(self._end_search)
        self._is_stale = False
        self._document.listen(Change.RESULT, self._show_result)
        self._document.listen(Change.SCENE, self._follow_scene)
        self._document.listen(Change.CONTRIBUTIONS, self._show_shares)

    def shown(self, names: FileNames) -> Shown:
        result, picture = self._result, self._document.subject.picture
        return Shown([result] if result else [], names.of(picture) if picture else None, True, {})

    def highlight(self, segment_id: int | None) -> None:
        for table in (self.table, self.reliance):
            table.highlight(None if self._is_stale else segment_id)

    @property
    def _result(self) -> SegmentResult | None:
        explanation = self._document.explanation
        return SegmentResult(explanation, self._document.contributions) if explanation else None

    def _begin_search(self) -> None:
        """The stage divides at once, and not when the first picture comes. An answer that still holds may stay."""
        subject = self._document.subject
        if subject.view and subject.classifier and not self._document.is_current:
            said = score_caption(shortened(self._document.ranking(1)[0], subject.classifier.record))
            stills = [Still(subject.view.pixels, captions) for captions in (("Original", said), ("Searching…",))]
            self._show_preview(Preview((), stills))

    def _show_preview(self, preview: Preview) -> None:
        view, is_first = self._document.subject.view, self._preview is None
        self._set_preview(preview)
        if is_first:
            self.show_words([SEARCHING])
            self._show_shares()
        self.show_exhibit(Exhibit(preview.stills[0], preview.stills[-1], view.crop if view else None))

    def _end_search(self, busy: bool) -> None:
        if self._preview and not busy:
            self._show_result()
            self._show_shares()
        self._show_buttons()

    def _follow_scene(self) -> None:
        if self._document.explanation and self._is_stale == self._document.is_current:
            self._show_result()

    def _show_buttons(self) -> None:
        document, explanation = self._document, None if self._preview else self._document.explanation
        is_open = bool(explanation and explanation.found and document.is_current and not self._lane.busy)
        self.share_button.setVisible(is_open and document.contributions is None)
        step = next_step(explanation) if explanation else None
        where = " The setting is under Advanced." * bool(step and step.key in ("limits", "firm"))
        configure(self.advice, visible=bool(step), text=step.advice + where if step else "")
        configure(self.step_button, visible=bool(step and step.title), text=step.title if step else "")
        self.step_button.setProperty("key", step and step.key)
        self.improve_button.setVisible(bool(explanation and explanation.found))
        self.improve_button.setEnabled(
            is_open and not (explanation and (explanation.all_listed or explanation.smallest))
        )
        self.answers.setVisible(bool(explanation and len(explanation.alternatives) > 1))
        self.answers.setEnabled(document.is_current)
        self.export_button.setVisible(bool(explanation))

    def _set_preview(self, preview: Preview | None) -> None:
        self._preview = preview
        self.provisional_changed.emit(preview and preview.segments)
        self.filled.emit(bool(preview or self._document.explanation))
        self._show_buttons()

    def _show_result(self) -> None:
        self._set_preview(None)
        self._is_stale = not self._document.is_current
        for each in (self._relying, self.reliance):
            each.setEnabled(not self._is_stale)
        if result := self._result:
            explanation, stills, picture = result.explanation, result.stills, self._document.subject.picture
            sentence = wording.sentence(explanation, plain=True)
            self.show_words(
                sentence, self._notes(result), firmness(explanation), stale=self._is_stale, model=explanation.model
            )
            crop = explanation.scene.crop or (picture.box if picture else None)
            essential = tuple((explanation.evidence_map and explanation.evidence_map.essential) or ())
            shown = (stills[0], stills[-1], crop, result.film, result.evidence_map, essential)
            self.show_exhibit(Exhibit(*shown, is_stale=self._is_stale))
            self._list_answers(explanation)
        else:
            self.show_exhibit(None)
        self.changed.emit()

    def _notes(self, result: SegmentResult) -> list[Note]:
        """The advice and what the model relies on have places of their own."""
        explanation, step = result.explanation, next_step(result.explanation)
        doubts = [each for each in reliance_wording.notes(result.reliance) if each.warning] if result.reliance else []
        effort = f"It tried {count(explanation.model_calls, 'set')} of segments in {duration(explanation.seconds)}."
        own = [each for each in result.notes if not (step and each.text == step.advice)]
        return [*doubts, *own, Note(result.scope), Note(effort)]

    def _show_shares(self) -> None:
        result = None if self._preview else self._result
        self.show_table(result.table if result else None)
        reliance = result and result.reliance
        self._relying.setVisible(bool(reliance))
        self.reliance.setVisible(bool(reliance and not reliance.finding))
        if reliance:
            self._relying.setText(
                as_html([WHOLE * result.explanation.found, *reliance_wording.sentence(reliance)] if result else [])
            )
            self.reliance.show_table(reliance_wording.table(reliance))

    def _list_answers(self, explanation: Explanation) -> None:
        self._alternatives = explanation.alternatives
        self.answers.clear()
        for number, each in enumerate(wording.with_short_names(explanation).alternatives, start=1):
            line = wording.alternative_line(explanation, each)
            self.answers.addItem(f"{number} of {len(self._alternatives)}: {line}")
            if each.segments == explanation.segments:
                self.answers.setCurrentIndex(number - 1)
        widen_list(self.answers)
