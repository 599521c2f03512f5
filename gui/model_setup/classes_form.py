"""Asks what the classes are called, and how the user's own system decides among them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QApplication, QFormLayout, QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from counterlens.core import InputError
from counterlens.core.models.outputs import OutputPort
from counterlens.core.models.profile import Profile
from counterlens.core.models.rule import SCORES, Rule, read_score
from counterlens.core.models.scales import RAW
from counterlens.core.models.setup import Setup, name_classes
from counterlens.core.tables.label_files import parse_labels, read_labels
from counterlens.core.tables.labels import Labels
from counterlens.gui.widgets.controls import STRETCH, button, choice, column, configure, label, row
from counterlens.gui.widgets.file_dialogs import FileDialogs
from counterlens.gui.widgets.theme import Role

NAME, THRESHOLD = 0, 1
RULES = {
    "top": "The top class wins, unless you give a class the threshold from which your system picks it, such as 10%.",
    "multi-label": "Each label counts from 50%, unless you give it another threshold.",
    "raw": "Give the class of a high score the threshold from which your system decides on it.",
}


class ClassesForm(QWidget):
    changed = Signal()
    refused = Signal(str)

    def __init__(self, setup: Setup, dialogs: FileDialogs) -> None:
        super().__init__()
        self._setup, self._dialogs, outputs = setup, dialogs, setup.outputs.values()
        self.output = choice("Output", {each.name: f"{each.name} ({each.columns} scores)" for each in outputs})
        self.scores, self.positive = choice("Kind of scores", {}), choice("A high score means", {})
        self.scores.setToolTip("Read from the model. A logit is a raw score, before it is turned into a probability")
        for box in (self.output, self.scores, self.positive):
            box.setPlaceholderText("Choose…")
        self.table = configure(QTableWidget(0, 2), accessibleName="Class names and thresholds", tabKeyNavigation=False)
        self.table.setHorizontalHeaderLabels(["Name", "Threshold"])
        self.table.setEditTriggers(QTableWidget.EditTrigger.AllEditTriggers & ~QTableWidget.EditTrigger.CurrentChanged)
        self.table.horizontalHeader().setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.load_button = button("Load names…", self._ask_for_names)
        self.paste_button = button("Paste names", partial(self._take_names, _pasted))
        self._rule_note = label(role=Role.PlaceholderText)
        self._form = QFormLayout()
        self._form.addRow("Output", self.output)
        self._form.addRow("It gives", self.scores)
        self._form.addRow("A high score means", self.positive)
        self._form.setRowVisible(self.output, len(outputs) > 1)
        self.setLayout(
            column(row(self.load_button, self.paste_button, STRETCH), self.table, self._form, self._rule_note)
        )
        self.output.activated.connect(self._choose_output)
        for edited in (self.scores.activated, self.positive.activated, self.table.itemChanged):
            edited.connect(self._follow_edit)

    @property
    def port(self) -> OutputPort:
        return self._setup.outputs[self.output.itemData(max(self.output.currentIndex(), 0))]

    def show_classes(self, profile: Profile, labels: Labels, unknown: tuple[str, ...] = ()) -> None:
        rule = profile.rule
        self.output.setCurrentIndex(-1 if "output" in unknown else max(self.output.findData(profile.output), 0))
        self._show_kinds(None if "scores" in unknown else rule.scores)
        self._show_names(labels, None if "positive" in unknown else rule.positive)
        for index, value in rule.thresholds:
            self.table.setItem(index, THRESHOLD, QTableWidgetItem(rule.scale.threshold(value)))

    def labels(self) -> Labels:
        names = tuple(self._cells(NAME))
        return self._labels if names == self._labels.names else Labels(names)

    def rule(self) -> Rule:
        """Raises `InputError` for a question that is still open."""
        if self.output.currentIndex() < 0:
            raise InputError("This model has several outputs. Choose the one with the class scores.")
        if self.scores.currentIndex() < 0:
            raise InputError("This model's numbers may or may not be probabilities. Choose what it gives.")
        if self.port.columns == 1 and self.positive.currentIndex() < 0:
            raise InputError("This model gives one score. Name the two classes, and choose which a high score means.")
        thresholds = tuple((index, read_score(text)) for index, text in enumerate(self._cells(THRESHOLD)) if text)
        positive = self.positive.currentIndex() if self.port.columns == 1 else 1
        return Rule(self._kind, thresholds, positive, overrides=self.port.contradicts(self._kind))

    @property
    def _kind(self) -> str:
        return self.scores.currentData() or self.port.scores

    def _cells(self, which: int) -> list[str]:
        items = (self.table.item(index, which) for index in range(self.table.rowCount()))
        return [item.text().strip() if item else "" for item in items]

    def _show_kinds(self, chosen: str | None) -> None:
        self.scores.clear()
        for kind in self.port.meanings:
            self.scores.addItem(SCORES[kind], kind)
        self.scores.setCurrentIndex(self.scores.findData(chosen))
        self._form.setRowVisible(self.positive, self.port.columns == 1)

    def _show_names(self, labels: Labels, positive: int | None, *, keep_thresholds: bool = False) -> None:
        self._labels = labels
        self.table.blockSignals(True)
        if not keep_thresholds:
            self.table.clearContents()
        self.table.setRowCount(len(labels.names))
        self.table.setVerticalHeaderLabels([str(index) for index in range(len(labels.names))])
        for index, name in enumerate(labels.names):
            self.table.setItem(index, NAME, QTableWidgetItem(name))
        self.table.blockSignals(False)
        self.positive.clear()
        self.positive.addItems(labels.names[:2])
        self.positive.setCurrentIndex(-1 if positive is None else positive)
        self._follow_edit()

    def _follow_edit(self) -> None:
        for index in range(self.positive.count()):
            self.positive.setItemText(index, item.text() if (item := self.table.item(index, NAME)) else "")
        rule = Rule(self._kind)
        note = RULES["raw" if rule.scale is RAW else "multi-label" if rule.is_multi_label else "top"]
        seems = f"It seems to give this instead: {SCORES[self.port.scores].lower()}. "
        self._rule_note.setText(seems * self.port.contradicts(self._kind) + note)
        self.changed.emit()

    def _choose_output(self) -> None:
        port = self.port
        self._show_kinds(port.scores if port.is_sure else None)
        if port.classes == self.table.rowCount():
            self._follow_edit()
        else:
            self._show_names(name_classes(None, port, port.scores, None, "")[0], None)

    def _ask_for_names(self) -> None:
        if path := self._dialogs.ask_to_open("Class names", "All files (*)", beside=self._setup.path):
            self._take_names(partial(read_labels, path))

    def _take_names(self, read: Callable[[], Labels]) -> None:
        try:
            named = name_classes(read(), self.port, self._kind, None, self._setup.path.name)
        except InputError as error:
            self.refused.emit(str(error))
        else:
            self._show_names(*named, keep_thresholds=True)


def _pasted() -> Labels:
    return parse_labels(QApplication.clipboard().text(), "The copied text")
