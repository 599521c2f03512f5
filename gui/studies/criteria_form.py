"""The acceptance criteria, each with its outcome."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from counterlens.core.results.phrases import Name
from counterlens.core.studies.findings import Findings
from counterlens.core.studies.performance import real_classes
from counterlens.core.validation import wording
from counterlens.core.validation.criteria import MEASURES, Assessment, Criterion
from counterlens.gui.studies.reviewing import Reviewing
from counterlens.gui.widgets.controls import (
    STRETCH,
    as_html,
    button,
    choice,
    column,
    configure,
    icon_button,
    label,
    rich_label,
    row,
    widen_list,
)
from counterlens.gui.widgets.theme import Role


class CriteriaForm(QWidget):
    def __init__(self, reviewing: Reviewing) -> None:
        super().__init__()
        self._reviewing = reviewing
        self._criteria: tuple[Criterion, ...] = ()
        self._classes: tuple[str, ...] = ()
        self.lines: list[CriterionLine] = []
        self.measure = configure(choice("Measure", {each: each.capitalize() for each in MEASURES}), minimumWidth=120)
        self.least = configure(QDoubleSpinBox(), accessibleName="At least", decimals=1, minimum=0.1, maximum=99.9)
        configure(self.least, value=90.0, suffix="%")
        self.scope = configure(choice("For which class", {}), minimumWidth=170)
        self.add_button = button("Add Criterion", self._add)
        self._list = column()
        words = [configure(label(text), wordWrap=False) for text in ("of at least", "for")]
        adding = row(self.measure, words[0], self.least, words[1], self.scope, self.add_button, STRETCH)
        self.setLayout(column(self._list, adding, label(wording.RULE, role=Role.PlaceholderText)))
        self.measure.currentIndexChanged.connect(
            lambda: self.scope.setEnabled(self.measure.currentData() != "accuracy")
        )
        for each in (self.measure, self.least, self.scope):
            each.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def show_findings(self, findings: Findings) -> None:
        self._criteria, names = findings.signoff.criteria, findings.manifest.classes
        if self._classes != names:
            self._classes = names
            self.scope.clear()
            self.scope.addItem("every class", None)
            for index in real_classes(findings.manifest):
                self.scope.addItem(names[index], index)
            widen_list(self.scope)
        while len(self.lines) < len(self._criteria):
            self.lines.append(CriterionLine(partial(self._remove, len(self.lines))))
            self._list.addWidget(self.lines[-1])
        for at, line in enumerate(self.lines):
            line.setVisible(at < len(self._criteria))
        for line, assessment in zip(self.lines, findings.assessments, strict=False):
            line.show_assessment(assessment, names)

    def _add(self) -> None:
        """In place of any for the same measure and class."""
        index = self.scope.currentData() if self.scope.isEnabled() else None
        new = Criterion(self.measure.currentData(), round(self.least.value() / 100, 3), index)
        self._reviewing.sign(criteria=[*self._other_than(new), new])

    def _remove(self, at: int) -> None:
        self._reviewing.sign(criteria=self._other_than(self._criteria[at]))

    def _other_than(self, one: Criterion) -> list[Criterion]:
        """As they are on the disk, where another window or a command may have added some."""
        assert self._reviewing.review
        now = self._reviewing.review.signoff.criteria
        return [each for each in now if (each.measure, each.index) != (one.measure, one.index)]


class CriterionLine(QWidget):
    def __init__(self, remove: Callable[[], object]) -> None:
        super().__init__()
        self.outcome, self.text = configure(label(bold=True), minimumWidth=90), rich_label()
        self.remove_button = icon_button("close", "Remove this criterion", remove)
        layout = row(self.outcome, self.text, self.remove_button)
        layout.setStretchFactor(self.text, 1)
        self.setLayout(layout)

    def show_assessment(self, assessment: Assessment, names: Sequence[str]) -> None:
        self.outcome.setText(wording.OUTCOMES[assessment.outcome])
        self.outcome.setForegroundRole(Role.BrightText if assessment.outcome == "missed" else Role.WindowText)
        asked = Name(f"{wording.criterion_text(assessment.criterion, names)}. ")
        self.text.setText(as_html([asked, wording.assessment_text(assessment, names)]))
