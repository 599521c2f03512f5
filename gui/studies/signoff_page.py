"""The reviewer's findings and decision, beside what the report's first page will say."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QFrame, QLineEdit, QRadioButton, QScrollArea, QWidget

from counterlens.core.reports.blocks import Paragraph
from counterlens.core.reports.signoff import summary
from counterlens.core.studies import review_wording
from counterlens.core.studies.findings import Findings
from counterlens.core.tasks import as_task
from counterlens.gui.studies.reviewing import Reviewing
from counterlens.gui.tasks.lanes import Lane
from counterlens.gui.widgets.controls import (
    STRETCH,
    as_html,
    button,
    column,
    configure,
    heading,
    label,
    primary_button,
    rich_label,
    row,
)
from counterlens.gui.widgets.saved_text import SavedText, text_area
from counterlens.gui.widgets.theme import Role

DECISIONS = {None: "Not yet", "accept": "Accept", "limit": "Accept with limits", "reject": "Reject"}


class SignoffPage(QWidget):
    report_wanted = Signal()

    def __init__(self, reviewing: Reviewing) -> None:
        super().__init__()
        self._reviewing, self._lane = reviewing, Lane(self)
        self.findings = text_area("Findings", "What you found, in your own words")
        self.conclusion = text_area("Conclusion", "Why, and on what conditions")
        self.reviewer = configure(QLineEdit(), accessibleName="Your name", placeholderText="Or write it on the paper")
        self._texts = {
            key: SavedText(getattr(self, key), partial(self._save, key))
            for key in ("findings", "conclusion", "reviewer")
        }
        self.decisions, group = {key: QRadioButton(title) for key, title in DECISIONS.items()}, QButtonGroup(self)
        for key, each in self.decisions.items():
            group.addButton(each)
            each.clicked.connect(partial(self._decide, key))
        self.decision_title = label(bold=True)
        self.confirm_button = button("The Decision Stands", self._confirm)
        self.outdated = QWidget()
        self.outdated.setLayout(
            row(label(f"⚠ {review_wording.DECISION_OUTDATED}", role=Role.BrightText), self.confirm_button)
        )
        self.report_button = primary_button(
            "Save the Report as PDF…", "It opens with one page to sign", self.report_wanted.emit
        )
        self.summary, paper = rich_label(), QWidget()
        paper.setLayout(column(self.summary, STRETCH, margin=12))
        scroll = configure(QScrollArea(), widgetResizable=True, frameShape=QFrame.Shape.StyledPanel)
        scroll.setBackgroundRole(Role.Base)
        scroll.setWidget(paper)
        form = column(
            *(heading("Your findings"), self.findings),
            *(self.decision_title, row(*self.decisions.values(), STRETCH, spacing=14), self.outdated, self.conclusion),
            *(heading("Your name"), self.reviewer),
            self.report_button,
        )
        layout = row(column(heading("What was measured"), scroll), form, margin=8, spacing=16)
        for side in range(2):
            layout.setStretch(side, 1)
        self.setLayout(layout)
        self._lane.failed.connect(reviewing.failed)
        reviewing.flushing.connect(self._flush)
        reviewing.stepped.connect(lambda: self._show_texts(insist=True))

    def show_findings(self, findings: Findings) -> None:
        self._show_texts()
        self.decision_title.setText(f"Decision on the model {findings.manifest.model.name}")
        self.decisions[findings.signoff.decision].setChecked(True)
        self.outdated.setVisible(findings.is_decision_outdated)
        self._lane.start(as_task("Summing up", partial(summary, findings)), self._show_summary)

    def _show_texts(self, *, insist: bool = False) -> None:
        if review := self._reviewing.review:
            for key, text in self._texts.items():
                text.show_text(getattr(review.signoff, key), insist=insist)

    def _show_summary(self, paragraphs: list[Paragraph]) -> None:
        warning = f' style="color: {self.palette().color(Role.BrightText).name()}"'
        texts = (f"<p{warning * (each.tone == 'warning')}>{as_html(each.pieces)}</p>" for each in paragraphs)
        self.summary.setText("".join(texts))

    def _save(self, key: str, text: str) -> bool:
        return self._reviewing.sign(**{key: text})

    def _decide(self, decision: str | None, _checked: bool = True) -> None:
        self._reviewing.sign(decision=decision)

    def _confirm(self) -> None:
        self._decide(next(key for key, each in self.decisions.items() if each.isChecked()))

    def _flush(self) -> None:
        for each in self._texts.values():
            each.flush()
