"""The bottom panel: the search as it runs, and then its result."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy, QToolButton, QWidget

from counterlens.core import Progress
from counterlens.core.documents import wording
from counterlens.core.documents.animation import film_of, side_by_side
from counterlens.core.documents.document import Change
from counterlens.core.documents.marking import highlighted
from counterlens.core.documents.short_names import shortened, with_short_names
from counterlens.core.search.explanation import Alternative, Explanation, Preview
from counterlens.gui.inquiry import Inquiry
from counterlens.gui.results.contribution_table import ContributionTable
from counterlens.gui.results.player import Player
from counterlens.gui.results.tile import Tile
from counterlens.gui.theme import Role, ThemeWatcher
from counterlens.gui.widgets import (
    OneLine,
    as_html,
    choice,
    column,
    configure,
    label,
    menu_button,
    notes_as_html,
    rich_label,
    row,
    widen_list,
)

OUT_OF_DATE = "Out of date: the model, its view or the segments have changed since. Press Explain again."
IMPROVE_TIP = "Go on looking for fewer segments, less area and other answers, until you press Cancel"
TABLE_TIP = "Shapley values: each segment's fair share of the change in the score"


class ResultsPanel(QWidget):
    provisional_changed = Signal(object)
    hovered = Signal(object)
    filled = Signal(bool)

    def __init__(self, inquiry: Inquiry) -> None:
        super().__init__(minimumHeight=250)
        self._document = inquiry.document
        self._preview: Preview | None = None
        self.sentence, self.notes = rich_label(scale=1.25), rich_label(role=Role.PlaceholderText)
        self.out_of_date = label(OUT_OF_DATE, role=Role.BrightText, bold=True)
        self.export_button = menu_button("Export")
        self.improve_button = configure(QToolButton(), text="Improve", toolTip=IMPROVE_TIP)
        self.improve_button.clicked.connect(inquiry.improve)
        self.share_button = configure(QToolButton(), text="Finish the Table")
        self.share_button.clicked.connect(inquiry.share_out)
        self._lane = inquiry.lane
        self.answers = configure(choice("Answers", {}), minimumWidth=330, toolTip="Other answers, each of them enough")
        self.answers.activated.connect(lambda _: inquiry.switch_answer(self._alternatives[self.answers.currentIndex()]))
        self._alternatives: tuple[Alternative, ...] = ()
        self.tiles = Tile(), Tile(), Tile()
        self.player, self.table = Player(self.tiles[2], "Segments removed"), ContributionTable()
        self._table_title = OneLine(Role.PlaceholderText)
        self._table_box = QWidget(toolTip=TABLE_TIP)
        self._table_box.setLayout(column(self._table_title, self.table, self.share_button, spacing=2))
        views = row(row(*self.tiles), self.player, self._table_box, spacing=18)
        for index, (part, stretch) in enumerate(((self.export_button, 15), (self.player, 14), (self._table_box, 10))):
            views.setStretch(index, stretch)
            policy = part.sizePolicy()
            policy.setRetainSizeWhenHidden(True)  # So that the pictures stay put when the result arrives.
            part.setSizePolicy(policy)
        top = row(self.sentence, self.answers, self.improve_button, self.export_button)
        top.setStretch(0, 1)
        layout = column(self.out_of_date, top, self.notes, margin=10, spacing=4)
        below = QWidget(minimumHeight=130)
        below.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        below.setLayout(views)
        layout.addWidget(below, 1)
        self.setLayout(layout)
        self.table.hovered.connect(lambda segment: self.hovered.emit(segment if self._document.is_current else None))
        inquiry.lane.progressed.connect(self._show_progress)
        inquiry.lane.busy_changed.connect(self._end_search)
        ThemeWatcher(self, self._show_notes)
        self._document.listen(Change.RESULT, self._show_result)
        self._document.listen(Change.SCENE, self._show_parts)
        self._document.listen(Change.CONTRIBUTIONS, self._show_contributions)

    def highlight(self, segment_id: int | None) -> None:
        self.table.highlight(segment_id if self._document.is_current else None)

    def _show_progress(self, progress: Progress) -> None:
        preview, explainer = progress.provisional, self._document.explainer
        if isinstance(preview, Preview) and preview is not self._preview and explainer:
            self._set_preview(preview)
            self.player.pause()
            self.sentence.setText("Searching…")
            scene, (original, tried, best) = explainer.scene, self.tiles
            said = (self._document.ranking(1)[0], preview.prediction)
            before, after = (wording.score_caption(shortened(each, explainer.classifier.record)) for each in said)
            original.show_picture(scene.pixels, "Original", before)
            size = wording.count(len(preview.segments), "segment")
            tried.show_picture(highlighted(scene.pixels, scene.mask(preview.segments)), "Parts tried", size)
            best.show_picture(preview.picture, "Best so far", after)

    def _end_search(self, busy: bool) -> None:
        if self._preview and not busy:
            self._show_result()
        self._show_buttons()

    def _show_buttons(self) -> None:
        document, explanation = self._document, self._document.explanation
        is_open = bool(explanation and explanation.found and document.is_current and not self._lane.busy)
        self.share_button.setVisible(is_open and document.contributions is None)
        self.improve_button.setVisible(bool(explanation and explanation.found and not self._preview))
        self.improve_button.setEnabled(
            is_open and not (explanation and (explanation.all_listed or explanation.smallest))
        )

    def _set_preview(self, preview: Preview | None) -> None:
        self._preview = preview
        self.provisional_changed.emit(preview and preview.segments)
        self._show_parts()
        self._show_notes()

    def _show_parts(self) -> None:
        explanation = None if self._preview else self._document.explanation
        self.filled.emit(bool(self._preview or explanation))
        self.out_of_date.setVisible(bool(explanation) and not self._document.is_current)
        self.answers.setVisible(bool(explanation and len(explanation.alternatives) > 1))
        self.answers.setEnabled(self._document.is_current)
        self._show_buttons()
        self.player.setVisible(bool(explanation))
        self.export_button.setVisible(bool(explanation))
        self._table_box.setVisible(bool(explanation and explanation.found))

    def _show_result(self) -> None:
        self._set_preview(None)
        if explanation := self._document.explanation:
            self.sentence.setText(as_html(wording.sentence(explanation)))
            self._show_pictures(with_short_names(explanation))
            self._list_answers(explanation)

    def _show_pictures(self, explanation: Explanation) -> None:
        (original, first), (evidence, second), (_, third) = side_by_side(explanation)
        self.tiles[0].show_picture(original, first, wording.score_caption(explanation.predicted))
        self.tiles[1].show_picture(evidence, second, wording.size_caption(explanation))
        self.player.show_film(film_of(explanation), third, wording.score_caption(explanation.outcome))

    def _list_answers(self, explanation: Explanation) -> None:
        self._alternatives = explanation.alternatives
        self.answers.clear()
        for number, each in enumerate(with_short_names(explanation).alternatives, start=1):
            line = wording.alternative_line(explanation.scene, each)
            self.answers.addItem(f"{number} of {len(self._alternatives)}: {line}")
            if each.segments == explanation.segments:
                self.answers.setCurrentIndex(number - 1)
        widen_list(self.answers)

    def _show_notes(self) -> None:
        explanation = self._document.explanation
        if self._preview or explanation is None:
            configure(self.notes, text="Removing segments until the class changes.", toolTip="")
            return
        scope = [wording.Note(wording.SCOPE)] if explanation.found else []
        self.notes.setText(notes_as_html([*wording.notes(explanation), *scope], self.palette()))
        self.notes.setToolTip(wording.effort(explanation))

    def _show_contributions(self) -> None:
        if explanation := self._document.explanation:
            self._table_title.setText(wording.table_title(explanation))
            self.table.show_contributions(explanation, self._document.contributions)
