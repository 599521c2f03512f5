"""The column's second tab: it keeps the attributes ready for the question, and previews and explains it."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QPushButton, QSizePolicy, QWidget

from counterlens.core import InputError
from counterlens.core.arrays import Mask
from counterlens.core.attributes.packs.manifest import UntrainedPack
from counterlens.core.attributes.settings import BORROWED, EDITS
from counterlens.core.project.document import Change
from counterlens.gui.attributes.changes import ChangesForm
from counterlens.gui.attributes.controller import AttributeController
from counterlens.gui.attributes.options import Options
from counterlens.gui.attributes.results import AttributeResults
from counterlens.gui.attributes.sources import Sources
from counterlens.gui.results.column import MARGIN, Scrolled
from counterlens.gui.widgets.banner import Banner
from counterlens.gui.widgets.controls import (
    STRETCH,
    column,
    configure,
    fold_button,
    label,
    menu_button,
    primary_button,
    row,
)
from counterlens.gui.widgets.theme import Role

EXPLAIN_WIDTH, LEAST_HEIGHT = 84, 150
KEEP_TIP = "Hold the other attributes and parts still. Without this they follow freely, as in the paper"
HINT = "Turn attributes down or up, or pick a class to go towards. Then press Explain."
BORROWING_HINT = "Pick a class to borrow from, and if you like a donor. Then press Explain."
NO_PARTS = "Borrowing goes by named parts, such as nucleus and cytoplasm. Teach them on a few pictures first."
NO_EXAMPLES = "Choose the pictures that lend: a folder with a subfolder for each class, or a study."
NO_SELECTION = "Click segments in the picture to choose where the edits apply."


class AttributePanel(QWidget):
    training_wanted = Signal()

    def __init__(self, controller: AttributeController) -> None:
        super().__init__()
        self._controller, self._document = controller, controller.document
        self._outdated = True
        self._prepared_for: tuple[object, ...] = ()
        self.sources, self.changes, self.options = (
            Sources(self._document),
            ChangesForm(controller),
            Options(self._document),
        )
        self.sample_button = configure(QPushButton("New sample"), toolTip="Open a picture from the pack's generator")
        self.more_button = menu_button("More")
        self.keep_rest = configure(QCheckBox("Keep the rest fixed"), checked=True, toolTip=KEEP_TIP)
        self.strengthen = QCheckBox("Strengthen until the class changes")
        self.only_selection = QCheckBox("Only in the selected segments")
        self.explain_button = primary_button("Explain", "Share out the change in the score (Ctrl+E)", self.explain)
        self.fold = fold_button("Advanced", self.options)
        self.error, self._hint = Banner(), label(role=Role.PlaceholderText)
        self._lay_out()
        self._connect()

    def use(self, source: str) -> None:
        self.sources.choose(source)
        self._renew()

    def explain(self) -> None:
        def start() -> None:
            if self.changes.take_typed_class():
                settings = self._document.question.attribute_settings
                is_emptied = self._document.question.proposed and not (
                    settings.changes or self._controller.proposal.busy
                )
                if settings.attributes == BORROWED and is_emptied:
                    self._controller.workbench.failed.emit("Tick something to borrow.")
                    return
                self._controller.explain(replace(settings, changes=()) if self._controller.proposal.busy else settings)

        self._controller.workbench.then(lambda: self._once_prepared(start))

    def ask_about(self, rank: int) -> None:
        """Go towards the class of this rank. The top class clears the question."""
        changes = self.changes
        self._once_prepared(lambda: changes.go_towards(changes.towards.itemData(rank - 1) if rank else None))

    def showEvent(self, _event: QShowEvent) -> None:
        if self._outdated:
            self._prepare()

    def show_below(self, results: AttributeResults) -> None:
        """The switches and the results scroll apart, so that neither pushes the other out of sight.

        The tabs come last, where they stay put whatever they show.
        """
        area = Scrolled(column(results, STRETCH, spacing=0), "Result")
        area.hide()
        self._layout.addWidget(area)
        self._layout.addWidget(results.tabs)
        results.filled.connect(area.setVisible)

    def _lay_out(self) -> None:
        """Explain is above all that comes and goes, so that it never moves from under the pointer."""
        changes = self.changes
        self.sources.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.explain_button.setFixedSize(EXPLAIN_WIDTH, 30)
        ticks = column(self.keep_rest, self.strengthen, self.only_selection, spacing=0)
        foot = row(self.fold, STRETCH, self.sample_button)
        asked = (changes.switches, changes.borrowing, changes.borrowing.examples_button, ticks, self._hint)
        choices = Scrolled(column(*asked, foot, self.options, STRETCH, spacing=4), "Changes")
        choices.setMinimumHeight(LEAST_HEIGHT)
        choices.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        asking = row(changes.towards, changes.reset_button, self.explain_button, spacing=4)
        self._layout = column(
            row(self.sources, self.more_button, spacing=4), asking, self.error, margin=MARGIN, spacing=4
        )
        self._layout.addWidget(choices, 1)
        self.setLayout(self._layout)
        self._show_controls()

    def _connect(self) -> None:
        controller = self._controller
        document = self._document
        self.sources.activated.connect(self._renew)
        self.keep_rest.toggled.connect(lambda on: document.ask(document.question.changing(keep_rest=on)))
        self.strengthen.toggled.connect(lambda on: document.ask(replace(document.question, strengthen=on)))
        self.strengthen.clicked.connect(self.changes.propose_again)
        self.only_selection.toggled.connect(lambda on: document.ask(replace(document.question, edits_in_selection=on)))
        controller.started.connect(self.error.hide)
        self.changes.changed.connect(self._show_preview)
        self.changes.borrowing.outdated.connect(lambda: self._renew() if self.sources.source == BORROWED else None)
        controller.prepared.connect(self._show_attributes)
        controller.previewed.connect(self.changes.switches.show_outcome)
        controller.preview.takes_over = self._refuse
        for failure in (
            self.changes.refused,
            controller.proposal.failed,
            controller.listing.failed,
            controller.lane.failed,
        ):
            failure.connect(self.error.report)
        document.listen(Change.SCORES, self._renew)
        document.listen(Change.QUESTION, self._show_question)
        self._document.listen(Change.SCENE | Change.SELECTION, lambda: self._renew() if self._is_confined else None)

    @property
    def _is_confined(self) -> bool:
        return self.sources.source == EDITS and self._document.question.edits_in_selection

    def _show_question(self) -> None:
        question = self._document.question
        self.keep_rest.setChecked(question.attributes.keep_rest)
        self.strengthen.setChecked(question.strengthen)
        self.only_selection.setChecked(question.edits_in_selection)
        asked = question.attribute_settings
        self._hint.setVisible(not asked.changes)
        needs = (asked.attributes, asked.keep_rest, asked.seed, asked.examples, asked.parts, self._is_confined)
        if needs != self._prepared_for:
            self._prepared_for = needs
            self._renew()

    def _renew(self) -> None:
        """Loading a pack waits until this tab is shown."""
        self._outdated = True
        self._controller.forget()
        if self.isVisible():
            self._prepare()

    def _prepare(self) -> None:
        self._outdated, borrowing = False, self.changes.borrowing
        self.error.hide()
        self._show_controls()
        region, settings = self._region(), self._document.question.attribute_settings
        borrows = settings.attributes == BORROWED
        if self._document.subject.view is None:
            self._wait_for("Choose a model above first.")
        elif region is not None and not region.any():
            self._wait_for(NO_SELECTION)
        elif borrows and not borrowing.knows_parts:
            self._set_usable(False)
            borrowing.parts_wanted.emit()
        elif borrows and not (settings.parts or settings.examples):
            self._wait_for(NO_PARTS, {"Teach Parts…": borrowing.teaching_wanted.emit})
        elif borrows and not settings.examples:
            self._wait_for(NO_EXAMPLES, {"Choose…": borrowing.ask_for_examples})
        else:
            self._controller.prepare(settings, region)

    def _show_controls(self) -> None:
        source, borrowing = self.sources.source, self.changes.borrowing
        for controls, shown in (
            ((self.keep_rest, self.sample_button), self.sources.is_pack),
            ((self.strengthen, self.only_selection), source == EDITS),
            ((borrowing, borrowing.examples_button), source == BORROWED),
            ((self.changes.switches,), source != BORROWED),
        ):
            for control in controls:
                control.setVisible(shown)
        self._hint.setText(BORROWING_HINT if source == BORROWED else HINT)

    def _once_prepared(self, action: Callable[[], object]) -> None:
        if not (
            self._controller.explainer or self._controller.preview.busy
        ):  # The user may have cancelled the preparation.
            self._prepare()
        self._controller.once_prepared(action)

    def _region(self) -> Mask | None:
        explainer = self._document.explainer
        return explainer.scene.mask(self._document.selection) if explainer and self._is_confined else None

    def _wait_for(self, message: str, offers: Mapping[str, Callable[[], object]] | None = None) -> None:
        self._controller.forget()
        self.error.report(message, offers)
        self._set_usable(False)

    def _refuse(self, error: InputError) -> bool:
        is_pack = self.sources.is_pack
        if is_pack and not self.sources.chosen and not self._controller.explainer:
            self.sources.suggest(EDITS)
            return True
        self._set_usable(self._controller.explainer is not None)
        if self._controller.explainer is None:
            self.changes.show_attributes()
        if isinstance(error, UntrainedPack):
            self.error.report(str(error), {"Train…": self.training_wanted.emit})
        elif self.sources.source == BORROWED and not self._document.question.attribute_settings.parts:
            self.error.report(str(error), {"Teach Parts…": self.changes.borrowing.teaching_wanted.emit})
        else:
            self.error.report(str(error), {"Use photo edits": lambda: self.use(EDITS)} if is_pack else None)
        return True

    def _set_usable(self, usable: bool) -> None:
        changes = self.changes
        for control in (
            changes.towards,
            changes.reset_button,
            changes.switches,
            changes.borrowing,
            self.explain_button,
        ):
            control.setEnabled(usable)

    def _show_attributes(self) -> None:
        self._set_usable(True)
        self.changes.show_attributes()

    def _show_preview(self) -> None:
        self.error.hide()
        self._controller.show(self._document.question.attribute_settings)
