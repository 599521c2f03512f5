"""The bottom panel for segments: the search as it runs, and then its result."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QToolButton, QWidget

from counterlens.core import Explanation
from counterlens.core.presentation.file_names import FileNames
from counterlens.core.project.document import Change
from counterlens.core.results.phrases import Note
from counterlens.core.search import reliance_wording, wording
from counterlens.core.search.caveats import next_step
from counterlens.core.search.explanation import Alternative, Preview
from counterlens.core.search.result import SegmentResult
from counterlens.gui.results.share_table import ShareTableView
from counterlens.gui.results.view import ResultView, Shown
from counterlens.gui.segments.controller import SegmentController
from counterlens.gui.widgets.controls import OneLine, choice, column, configure, widen_list
from counterlens.gui.widgets.theme import Role

IMPROVE_TIP = "Go on looking for fewer segments, less area and other answers, until you press Cancel"


class SegmentResults(ResultView):
    noun, film_noun = "explanation", "animation"
    provisional_changed = Signal(object)
    hovered = Signal(object)
    step_wanted = Signal(str)
    """The key of a `NextStep`."""

    def __init__(self, controller: SegmentController) -> None:
        answers = configure(choice("Answers", {}), minimumWidth=330, toolTip="Other answers, each of them enough")
        improve = configure(QToolButton(), text="Improve", toolTip=IMPROVE_TIP)
        step = QToolButton()
        super().__init__(controller, 4, "Segments removed", answers, improve, step)
        self.answers, self.improve_button, self.step_button, self._lane = answers, improve, step, controller.lane
        self.share_button = configure(QToolButton(), text="Finish the Table")
        self._below_table.addWidget(self.share_button)
        self.reliance = configure(
            ShareTableView(), accessibleName="Share of each part", toolTip=reliance_wording.MEANING
        )
        self._reliance_title, self._reliance_box = OneLine(Role.PlaceholderText), QWidget()
        self._reliance_box.setLayout(column(self._reliance_title, self.reliance, spacing=2))
        self._views.addWidget(self._reliance_box)
        self._share_width(18, 12, 11, 9)
        self._preview: Preview | None = None
        self._alternatives: tuple[Alternative, ...] = ()

        improve.clicked.connect(controller.improve)
        step.clicked.connect(lambda: self.step_wanted.emit(step.property("key")))
        self.share_button.clicked.connect(controller.share_out)
        answers.activated.connect(lambda index: controller.switch_answer(self._alternatives[index]))
        self.table.hovered.connect(lambda segment: self.hovered.emit(segment if self._document.is_current else None))
        controller.previewed.connect(self._show_preview)
        controller.lane.busy_changed.connect(self._end_search)
        self._document.listen(Change.RESULT, self._show_result)
        self._document.listen(Change.SCENE, self._show_parts)
        self._document.listen(Change.CONTRIBUTIONS, self._show_shares)

    def shown(self, names: FileNames) -> Shown:
        result, picture = self._result, self._document.subject.picture
        return Shown([result] if result else [], names.of(picture) if picture else None, True, {})

    def highlight(self, segment_id: int | None) -> None:
        self.table.highlight(segment_id if self._document.is_current else None)

    @property
    def _result(self) -> SegmentResult | None:
        explanation = self._document.explanation
        return SegmentResult(explanation, self._document.contributions) if explanation else None

    def _show_preview(self, preview: Preview) -> None:
        self._set_preview(preview)
        self.player.pause()
        self.show_words(["Searching…"], [Note("Removing segments until the class changes.")])
        self.show_stills(preview.stills)

    def _end_search(self, busy: bool) -> None:
        if self._preview and not busy:
            self._show_result()
        self._show_buttons()

    def _show_buttons(self) -> None:
        document, explanation = self._document, self._document.explanation
        is_open = bool(explanation and explanation.found and document.is_current and not self._lane.busy)
        self.share_button.setVisible(is_open and document.contributions is None)
        step = next_step(explanation) if explanation and not self._preview else None
        configure(self.step_button, visible=bool(step and step.title), text=step.title if step else "")
        self.step_button.setProperty("key", step and step.key)
        self.improve_button.setVisible(bool(explanation and explanation.found and not self._preview))
        self.improve_button.setEnabled(
            is_open and not (explanation and (explanation.all_listed or explanation.smallest))
        )

    def _set_preview(self, preview: Preview | None) -> None:
        self._preview = preview
        self.provisional_changed.emit(preview and preview.segments)
        self._show_parts()
        self._show_shares()

    def _show_parts(self) -> None:
        explanation = None if self._preview else self._document.explanation
        self.filled.emit(bool(self._preview or explanation))
        self.out_of_date.setVisible(bool(explanation) and not self._document.is_current)
        self.answers.setVisible(bool(explanation and len(explanation.alternatives) > 1))
        self.answers.setEnabled(self._document.is_current)
        self._show_buttons()
        self.player.setVisible(bool(explanation and explanation.segments))
        self.export_button.setVisible(bool(explanation))
        self.notes.setToolTip(wording.effort(explanation) if explanation else "")

    def _show_result(self) -> None:
        self._set_preview(None)
        if result := self._result:
            relying = reliance_wording.notes(result.reliance) if result.reliance else []
            self.show_words(result.sentence, [*relying, *result.notes], result.scope)
            self.show_pictures(result)
            self._list_answers(result.explanation)
        self.changed.emit()

    def _show_shares(self) -> None:
        result = None if self._preview else self._result
        self.show_table(result.table if result else None)
        self._reliance_box.setVisible(bool(result and result.reliance))
        if result and result.reliance:
            self.reliance.show_table(table := reliance_wording.table(result.reliance))
            self._reliance_title.setText(table.title)

    def _list_answers(self, explanation: Explanation) -> None:
        self._alternatives = explanation.alternatives
        self.answers.clear()
        for number, each in enumerate(wording.with_short_names(explanation).alternatives, start=1):
            line = wording.alternative_line(explanation, each)
            self.answers.addItem(f"{number} of {len(self._alternatives)}: {line}")
            if each.segments == explanation.segments:
                self.answers.setCurrentIndex(number - 1)
        widen_list(self.answers)
