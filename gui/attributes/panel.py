"""The right panel's second tab: it keeps the attributes ready for the question, and previews and explains it."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QPushButton, QSizePolicy, QWidget

from counterlens.core import AttributeSettings, InputError
from counterlens.core.arrays import Mask
from counterlens.core.attributes import wording
from counterlens.core.attributes.explanation import Outcome
from counterlens.core.attributes.packs.manifest import UntrainedPack
from counterlens.core.attributes.settings import EDITS
from counterlens.core.documents.document import Change
from counterlens.core.documents.wording import score_caption
from counterlens.gui.attributes.desk import Desk
from counterlens.gui.attributes.options import Options
from counterlens.gui.attributes.question import Question
from counterlens.gui.attributes.sources import Sources
from counterlens.gui.messages import Banner
from counterlens.gui.results.tile import Tile
from counterlens.gui.theme import Role
from counterlens.gui.widgets import (
    STRETCH,
    OneLine,
    as_tooltip,
    column,
    configure,
    fold_button,
    menu_button,
    primary_button,
    row,
)

SIDE_WIDTH = 176
KEEP_TIP = "Hold the other attributes still. Without this they follow freely, as in the paper"
HINT = "Turn attributes down or up, or pick a class to go towards. Then press Explain."
NO_SELECTION = "Click segments in the picture to choose where the edits apply."


class AttributePanel(QWidget):
    WIDTH = 545
    training_wanted = Signal()

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._document = desk, desk.document
        self._outdated = True
        self.sources, self.question, self.options = Sources(), Question(desk), Options()
        self.sample_button = configure(QPushButton("New sample"), toolTip="Open a picture from the pack's generator")
        self.more_button = menu_button("More")
        self.keep_rest = configure(QCheckBox("Keep the rest fixed"), checked=True, toolTip=KEEP_TIP)
        self.strengthen = QCheckBox("Strengthen until the class changes")
        self.only_selection = QCheckBox("Only in the selected segments")
        self.preview, self.caution = Tile(), OneLine(Role.BrightText, Qt.AlignmentFlag.AlignHCenter)
        self.explain_button = primary_button("Explain", "Share out the change in the score (Ctrl+E)", self.explain)
        self.fold = fold_button(self.options)
        self.error = Banner()
        self._lay_out()
        self._connect()

    def settings(self) -> AttributeSettings:
        source = self.sources.source
        return replace(
            self.options.settings(),
            attributes=source,
            changes=self.question.switches.changes,
            towards=self.question.target,
            keep_rest=source == EDITS or self.keep_rest.isChecked(),
            strengthen=source == EDITS and self.strengthen.isChecked(),
        )

    def settings_for_others(self) -> AttributeSettings:
        """Switches that were proposed and left alone are proposed afresh for each picture."""
        return replace(self.settings(), changes=self.question.own_changes)

    def show_settings(self, settings: AttributeSettings) -> None:
        target = settings.towards if isinstance(settings.towards, int) else None
        self.sources.choose(settings.attributes)
        self.options.show_settings(settings)
        self.keep_rest.setChecked(settings.keep_rest)
        self.strengthen.setChecked(settings.strengthen)
        self._prepare()
        self._desk.once_prepared(lambda: self.question.show(target, settings.changes))

    def use(self, source: str) -> None:
        self.sources.choose(source)
        self._renew()

    def explain(self) -> None:
        def start() -> None:
            self.error.hide()
            if self.question.take_typed_class():
                settings = self.settings()
                self._desk.explain(replace(settings, changes=()) if self._desk.proposal.busy else settings)

        self._desk.workbench.then(lambda: self._once_prepared(start))

    def ask_about(self, rank: int) -> None:
        """Go towards the class of this rank. The top class clears the question."""
        question = self.question
        self._once_prepared(lambda: question.go_towards(question.towards.itemData(rank - 1) if rank else None))

    def showEvent(self, _event: QShowEvent) -> None:
        if self._outdated:
            self._prepare()

    def _lay_out(self) -> None:
        """Explain is above all that comes and goes, so that it never moves from under the pointer."""
        question, hint, side = self.question, OneLine(Role.PlaceholderText), QWidget()
        hint.setText(HINT)
        self.sources.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        for each in (side, self.explain_button):
            each.setFixedWidth(SIDE_WIDTH)
        self.preview.setMaximumHeight(SIDE_WIDTH + 2 * self.fontMetrics().height() + 4)
        views = column(self.preview, self.caution, STRETCH, self.options, self.fold, spacing=0)
        views.setStretch(0, 100)
        side.setLayout(views)
        ticks = column(self.keep_rest, self.strengthen, self.only_selection, spacing=0)
        source = row(self.sources, self.sample_button, self.more_button)
        asking = row(row(question.towards, question.reset_button), self.explain_button, spacing=10)
        layout = column(source, asking, hint, self.error, margin=8, spacing=4)
        layout.addLayout(row(column(question.switches, ticks, spacing=4), side, spacing=10), 1)
        self.setLayout(layout)

    def _connect(self) -> None:
        desk = self._desk
        for renewing in (self.sources.activated, self.keep_rest.clicked, self.only_selection.clicked):
            renewing.connect(self._renew)
        self.options.seed.valueChanged.connect(self._renew)
        self.question.changed.connect(self._show_preview)
        for view in (self.preview, self.caution):
            self.fold.toggled.connect(view.setHidden)
        desk.prepared.connect(self._show_attributes)
        desk.previewed.connect(self._show_outcome)
        desk.preview.takes_over = self._refuse
        for failure in (self.question.refused, desk.proposal.failed, desk.explanation.failed):
            failure.connect(self.error.report)
        self._document.listen(Change.SCORES, self._show_subject)
        self._document.listen(Change.SCENE | Change.SELECTION, lambda: self._renew() if self._is_confined else None)

    @property
    def _is_confined(self) -> bool:
        return self.sources.source == EDITS and self.only_selection.isChecked()

    def _show_subject(self) -> None:
        ranking = self._document.ranking()
        self.options.show_classes(ranking)
        self.question.show_classes(ranking)
        self.only_selection.setChecked(False)
        if not self.sources.chosen:
            self.sources.setCurrentIndex(0)
        self._renew()

    def _renew(self) -> None:
        """Loading a pack waits until this tab is shown."""
        self._outdated = True
        self._desk.forget()
        if self.isVisible():
            self._prepare()

    def _prepare(self) -> None:
        self._outdated, edits = False, self.sources.source == EDITS
        self.error.hide()
        self.keep_rest.setVisible(not edits)
        for control in (self.strengthen, self.only_selection):
            control.setVisible(edits)
        self.sample_button.setVisible(not edits)
        region = self._region()
        if self._document.subject.sight is None:
            self._wait_for("Choose a model on the left first.")
        elif region is not None and not region.any():
            self._wait_for(NO_SELECTION)
        else:
            self._desk.prepare(self.settings(), region)

    def _once_prepared(self, action: Callable[[], object]) -> None:
        if not (self._desk.explainer or self._desk.preview.busy):  # The user may have cancelled the preparation.
            self._prepare()
        self._desk.once_prepared(action)

    def _region(self) -> Mask | None:
        explainer = self._document.explainer
        return explainer.scene.mask(self._document.selection) if explainer and self._is_confined else None

    def _wait_for(self, message: str) -> None:
        self._desk.forget()
        self.error.report(message)
        self._set_usable(False)

    def _refuse(self, error: InputError) -> bool:
        is_pack = self.sources.source != EDITS
        if is_pack and not self.sources.chosen and not self._desk.explainer:
            self.sources.show_source(EDITS)
            self._prepare()
            return True
        self._set_usable(self._desk.explainer is not None)
        if self._desk.explainer is None:
            self.question.switches.show_attributes((), are_edits=False)
        if isinstance(error, UntrainedPack):
            self.error.report(str(error), {"Train…": self.training_wanted.emit})
        else:
            self.error.report(str(error), {"Use photo edits": lambda: self.use(EDITS)} if is_pack else None)
        return True

    def _set_usable(self, usable: bool) -> None:
        for control in (self.question.towards, self.question.reset_button, self.question.switches, self.explain_button):
            control.setEnabled(usable)
        if not usable:
            self.preview.clear()
            self.caution.setText("")

    def _show_attributes(self) -> None:
        assert self._desk.explainer
        self._set_usable(True)
        self.question.show_attributes(self._desk.explainer.variations.names, are_edits=self.sources.source == EDITS)

    def _show_preview(self) -> None:
        self.error.hide()
        self._desk.show(self.question.switches.changes)

    def _show_outcome(self, outcome: Outcome) -> None:
        caption = "Out of range" if outcome.out_of_range else "Preview"
        self.preview.show_picture(outcome.picture, caption, score_caption(outcome.prediction))
        self.question.switches.show_outcome(outcome)
        cautions = [note.text for note in wording.cautions(outcome, edits=not outcome.readings) if note.warning]
        self.caution.setText(wording.brief_caution(outcome))
        self.caution.setToolTip(as_tooltip(" ".join(cautions)) if cautions else "")
