"""The right panel's second tab: what should change, a live preview, and the Explain button."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QPushButton, QSizePolicy, QWidget

from counterlens.core import AttributeChange, AttributeSettings
from counterlens.core.arrays import Mask
from counterlens.core.attributes import wording
from counterlens.core.attributes.explanation import Outcome
from counterlens.core.attributes.packs.manifest import UNTRAINED
from counterlens.core.attributes.settings import EDITS
from counterlens.core.documents.document import Change
from counterlens.core.documents.wording import score_caption
from counterlens.gui.attributes.desk import Desk
from counterlens.gui.attributes.options import Options
from counterlens.gui.attributes.sources import Sources
from counterlens.gui.attributes.switches import Switches
from counterlens.gui.messages import Banner
from counterlens.gui.results.tile import Tile
from counterlens.gui.theme import Role
from counterlens.gui.widgets import (
    STRETCH,
    OneLine,
    as_tooltip,
    class_choice,
    column,
    configure,
    fold_button,
    menu_button,
    primary_button,
    row,
)

SIDE_WIDTH = 176
KEEP_TIP = "Hold the other attributes still. Without this they follow freely, as in the paper"
NO_SELECTION = "Click segments in the picture to choose where the edits apply."


class AttributePanel(QWidget):
    WIDTH = 545
    training_wanted = Signal()

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._document = desk, desk.document
        self._outdated, self._towards, self._proposed = True, -1, tuple[AttributeChange, ...]()
        self.sources, self.switches, self.options = Sources(), Switches(), Options()
        self.sample_button = configure(QPushButton("New Sample"), toolTip="Open a picture from the pack's generator")
        self.more_button = menu_button("More")
        self.towards = class_choice("Towards class")
        self.reset_button = configure(QPushButton("Reset"), toolTip="Set every switch to unchanged")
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
            changes=self.switches.changes,
            towards=None if self._towards < 0 else self._towards,
            keep_rest=source == EDITS or self.keep_rest.isChecked(),
            strengthen=source == EDITS and self.strengthen.isChecked(),
        )

    def settings_for_others(self) -> AttributeSettings:
        """Switches that were proposed and left alone are proposed afresh for each picture."""
        settings = self.settings()
        return replace(settings, changes=()) if settings.changes == self._proposed else settings

    def show_settings(self, settings: AttributeSettings) -> None:
        def finish() -> None:
            self._set_towards(settings.towards if isinstance(settings.towards, int) else -1)
            self._set_changes(settings.changes)

        self.sources.choose(settings.attributes)
        self.options.show_settings(settings)
        self.keep_rest.setChecked(settings.keep_rest)
        self.strengthen.setChecked(settings.strengthen)
        self._prepare()
        self._desk.once_prepared(finish)

    def use(self, source: str) -> None:
        self.sources.choose(source)
        self._renew()

    def explain(self) -> None:
        def start() -> None:
            self.error.hide()
            if self._take_typed_class():
                settings = self.settings()
                self._desk.explain(replace(settings, changes=()) if self._desk.proposal.busy else settings)

        self._desk.workbench.then(lambda: self._once_prepared(start))

    def ask_about(self, rank: int) -> None:
        """Go towards the class of this rank. The top class clears the question."""
        self._once_prepared(lambda: self._go_towards(self.towards.itemData(rank - 1) if rank else -1))

    def showEvent(self, _event: QShowEvent) -> None:
        if self._outdated:
            self._prepare()

    def _lay_out(self) -> None:
        editor = self.towards.lineEdit()
        assert editor
        editor.setPlaceholderText("Towards class…")
        for box in (self.sources, self.towards):
            box.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        ticks = column(self.keep_rest, self.strengthen, self.only_selection, spacing=0)
        self._question = QWidget()
        self._question.setLayout(column(row(self.towards, self.reset_button), self.switches, ticks, spacing=4))
        self._side = QWidget()
        self._side.setFixedWidth(SIDE_WIDTH)
        views = column(self.preview, self.caution, self.options, STRETCH, spacing=0)
        views.setStretch(0, 100)
        self.preview.setMaximumHeight(SIDE_WIDTH + 2 * self.fontMetrics().height() + 4)
        side = column(views, self.fold, self.explain_button, spacing=2)
        side.setStretch(0, 1)
        self._side.setLayout(side)
        layout = column(row(self.sources, self.sample_button, self.more_button), self.error, margin=8, spacing=4)
        layout.addLayout(row(self._question, self._side, spacing=10), 1)
        self.setLayout(layout)

    def _connect(self) -> None:
        desk = self._desk
        for renewing in (self.sources.activated, self.keep_rest.clicked, self.only_selection.clicked):
            renewing.connect(self._renew)
        self.options.seed.valueChanged.connect(self._renew)
        self.switches.changed.connect(self._show_preview)
        self.switches.changed.connect(desk.proposal.drop)
        self.towards.activated.connect(lambda index: self._go_towards(self.towards.itemData(index)))
        self.reset_button.clicked.connect(lambda: self._go_towards(-1))
        for view in (self.preview, self.caution):
            self.fold.toggled.connect(view.setHidden)
        desk.prepared.connect(self._show_attributes)
        desk.previewed.connect(self._show_outcome)
        desk.preview.failed.connect(self._refuse)
        desk.proposal.failed.connect(self.error.report)
        desk.explanation.failed.connect(self.error.report)
        self._document.listen(Change.SCORES, self._show_subject)
        self._document.listen(Change.SCENE | Change.SELECTION, lambda: self._renew() if self._is_confined else None)

    @property
    def _is_confined(self) -> bool:
        return self.sources.source == EDITS and self.only_selection.isChecked()

    def _show_subject(self) -> None:
        ranking = self._document.ranking()
        self.options.show_classes(ranking)
        self.towards.clear()
        for prediction in ranking[1:]:
            self.towards.addItem(prediction.label, prediction.index)
        self._set_towards(-1)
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

    def _refuse(self, message: str) -> None:
        if self.sources.source != EDITS and not self.sources.chosen and not self._desk.explainer:
            self.sources.show_source(EDITS)
            self._prepare()
            return
        self._set_usable(self._desk.explainer is not None)
        if self._desk.explainer is None:
            self.switches.show_attributes((), are_edits=False)
        needs_training = UNTRAINED in message
        offers = (
            {"Train…": self.training_wanted.emit} if needs_training else {"Use Photo Edits": lambda: self.use(EDITS)}
        )
        self.error.report(message, offers if self.sources.source != EDITS else None)

    def _set_usable(self, usable: bool) -> None:
        for control in (self.towards, self.reset_button, self.switches, self.explain_button):
            control.setEnabled(usable)
        if not usable:
            self.preview.clear()
            self.caution.setText("")

    def _show_attributes(self) -> None:
        assert self._desk.explainer
        names = self._desk.explainer.variations.names
        if self.switches.show_attributes(names, are_edits=self.sources.source == EDITS):
            self._set_towards(-1)
        self._set_usable(True)
        self._show_preview()

    def _go_towards(self, target: int) -> None:
        def propose(changes: tuple[AttributeChange, ...]) -> None:
            self._proposed = changes
            self._set_changes(changes)

        self._desk.proposal.drop()
        self._set_towards(target)
        self._set_changes(())
        if target >= 0:
            self._desk.propose(target, propose)

    def _take_typed_class(self) -> bool:
        """The box announces only a class that is picked. Returns whether its text can be acted on."""
        box, typed = self.towards, self.towards.currentText()
        if typed == box.itemText(box.findData(self._towards)):
            return True
        if not typed.strip():
            self._set_towards(-1)
        elif (index := box.findText(typed.strip(), Qt.MatchFlag.MatchFixedString)) >= 0:
            self._go_towards(box.itemData(index))
        else:
            self.error.report(f"“{typed}” is no class to go towards; choose one from the list.")
            return False
        return True

    def _set_towards(self, target: int) -> None:
        self._towards, self._proposed = target, ()
        self.towards.setCurrentIndex(self.towards.findData(target))

    def _set_changes(self, changes: tuple[AttributeChange, ...]) -> None:
        self.switches.show_changes(changes)
        self._show_preview()

    def _show_preview(self) -> None:
        self.error.hide()
        self._desk.show(self.switches.changes)

    def _show_outcome(self, outcome: Outcome) -> None:
        caption = "Out of range" if outcome.out_of_range else "Preview"
        self.preview.show_picture(outcome.picture, caption, score_caption(outcome.prediction))
        self.switches.show_outcome(outcome)
        cautions = [note.text for note in wording.cautions(outcome, edits=not outcome.readings) if note.warning]
        self.caution.setText(wording.brief_caution(outcome))
        self.caution.setToolTip(as_tooltip(" ".join(cautions)) if cautions else "")
