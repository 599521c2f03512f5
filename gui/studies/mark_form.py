"""What the reviewer can say about one picture."""

from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QListWidget, QListWidgetItem, QPushButton, QWidget

from counterlens.core.names import plain
from counterlens.core.studies import review_wording, wording
from counterlens.core.studies.marks import VERDICTS, Verdict
from counterlens.core.studies.performance import real_classes
from counterlens.core.studies.plan import StudyManifest
from counterlens.core.studies.rows import OUTDATED, Row
from counterlens.gui.studies.reviewing import Reviewing
from counterlens.gui.widgets.controls import STRETCH, column, configure, heading, label
from counterlens.gui.widgets.item_views import DATA
from counterlens.gui.widgets.saved_text import SavedText, SuggestingLine
from counterlens.gui.widgets.theme import Role

REASONS = ("Out of focus", "Duplicate", "Not the right kind of picture", "True class cannot be told")


class MarkForm(QWidget):
    """`judged` follows a new verdict, and `done` anything after which the keys should step again."""

    judged = Signal()
    done = Signal()

    def __init__(self, reviewing: Reviewing) -> None:
        super().__init__()
        self.setFixedWidth(290)
        self._reviewing = reviewing
        self._row: Row | None = None
        self._classes: tuple[str, ...] = ()
        self.verdicts = {key: self._verdict_button(at, key) for at, key in enumerate(VERDICTS, start=1)}
        self.outdated = label(f"⚠ {review_wording.CHANGED}.", role=Role.BrightText)
        self.true_class, self.labels = (
            SuggestingLine("True class", "Not known"),
            configure(QListWidget(), accessibleName="True labels"),
        )
        self.true_class.setToolTip("Type part of a name and press Return. Empty it to take a correction back")
        self.given = label(role=Role.PlaceholderText)
        self.comment = configure(QLineEdit(), accessibleName="Comment")
        self.group = SuggestingLine("Group", "In no group of yours")
        self.exclusion = SuggestingLine("Reason for excluding", "Give a reason to leave it out")
        self.pin = configure(QCheckBox("Show it in the report (P)"), focusPolicy=Qt.FocusPolicy.TabFocus)
        fields = {"comment": self.comment, "group": self.group, "exclusion": self.exclusion}
        self._texts = {
            key: SavedText(field, partial(self._save, key), on_pause=key == "comment") for key, field in fields.items()
        }
        self._class_text = SavedText(self.true_class, self._correct, on_pause=False)
        self.setLayout(
            column(
                label(review_wording.QUESTION, bold=True),
                *self.verdicts.values(),
                self.outdated,
                *(heading("Comment (C)"), self.comment),
                *(heading("True class (T)"), self.true_class, self.labels, self.given),
                *(heading("Group (G)"), self.group),
                *(heading("Exclude (X)"), self.exclusion),
                self.pin,
                STRETCH,
                spacing=5,
            )
        )
        for field in fields.values():
            field.returnPressed.connect(self.done)
        for line in (self.true_class, self.group, self.exclusion):
            line.picked.connect(self.done)
        self.true_class.returnPressed.connect(self._complete_class)
        self.labels.itemChanged.connect(self._correct_labels)
        self.pin.clicked.connect(lambda: self._save("pinned", self.pin.isChecked()))
        reviewing.flushing.connect(self.flush)

    def show_row(self, shown: Row, *, insist: bool = False) -> None:
        """`insist` replaces what is being typed, as another picture does."""
        review, mark = self._reviewing.review, shown.mark
        assert review
        manifest, insist = review.findings.manifest, insist or not self._row or self._row.file != shown.file
        self._row = shown
        for key, each in self.verdicts.items():
            each.setChecked(mark.verdict == key)
            each.setEnabled(bool(shown.predicted))
        self.outdated.setVisible(shown.verdict == OUTDATED)
        for name, text in self._texts.items():
            text.show_text(" ".join(getattr(mark, name).splitlines()), insist=insist)
        self.pin.setChecked(mark.pinned)
        self._show_classes(shown, review.uncorrected(shown.file), manifest, insist)
        if insist:
            self.group.suggestions.setStringList(review.used("group"))
            self.exclusion.suggestions.setStringList([*dict.fromkeys([*review.used("exclusion"), *REASONS])])

    def flush(self) -> None:
        for each in (*self._texts.values(), self._class_text):
            each.flush()

    def judge(self, verdict: Verdict) -> None:
        """The same verdict again takes it back."""
        if shown := self._row:
            self.flush()
            is_new = shown.verdict != verdict
            if self._save("verdict", verdict if is_new else None) and is_new:
                self.judged.emit()

    def edit(self, field: QLineEdit | None = None) -> None:
        """By default, the true class."""
        chosen = field or (self.labels if self.labels.isVisible() else self.true_class)
        chosen.setFocus(Qt.FocusReason.ShortcutFocusReason)
        if isinstance(chosen, SuggestingLine):
            chosen.offer()

    def abandon(self) -> None:
        """What has not been confirmed. A comment needs no confirming."""
        for each in (self._class_text, self._texts["group"], self._texts["exclusion"]):
            each.abandon()
        self.done.emit()

    def _verdict_button(self, number: int, verdict: Verdict) -> QPushButton:
        made = QPushButton(f"{VERDICTS[verdict]} ({number})")
        configure(made, checkable=True, minimumHeight=32, focusPolicy=Qt.FocusPolicy.TabFocus)
        made.clicked.connect(lambda: self.judge(verdict))
        return made

    def _save(self, key: str, value: Any) -> bool:
        is_saved = bool(self._row and self._reviewing.mark([self._row.file], **{key: value}))
        if not is_saved and self._row:
            self.show_row(self._row)
        return is_saved

    def _show_classes(self, shown: Row, given: Row, manifest: StudyManifest, insist: bool) -> None:
        is_multi_label = manifest.model.profile.rule.is_multi_label
        self.true_class.setVisible(not is_multi_label)
        self.labels.setVisible(is_multi_label)
        if self._classes != manifest.classes:
            self._offer(manifest)
        with QSignalBlocker(self.labels):
            for item in map(self.labels.item, range(self.labels.count())):
                item.setCheckState(
                    Qt.CheckState.Checked if item.data(DATA) in shown.present else Qt.CheckState.Unchecked
                )
        self._class_text.show_text(manifest.classes[shown.truth.index] if shown.truth else "", insist=insist)
        was = wording.class_list(given.true_classes, manifest.classes) if given.truth else "not known"
        configure(self.given, text=f"Corrected; it was {was}.", visible=shown.mark.classes is not None)

    def _offer(self, manifest: StudyManifest) -> None:
        self._classes = manifest.classes
        self.true_class.suggestions.setStringList([manifest.classes[index] for index in real_classes(manifest)])
        self.labels.clear()
        for index in real_classes(manifest):
            if manifest.model.profile.rule.is_multi_label:
                self.labels.addItem(item := QListWidgetItem(manifest.classes[index]))
                with QSignalBlocker(self.labels):
                    item.setData(DATA, index)

    def _correct(self, text: str) -> None:
        """Only a whole name counts, so that leaving the field corrects nothing by chance."""
        names = self.true_class.suggestions.stringList()
        if not text.strip() or plain(text) in map(plain, names):
            self._save("classes", next((each for each in names if plain(each) == plain(text)), None))

    def _complete_class(self) -> None:
        text = plain(self.true_class.text())
        fitting = [each for each in self.true_class.suggestions.stringList() if text in plain(each)]
        if text and text not in map(plain, fitting) and len(fitting) != 1:
            self._reviewing.failed.emit(
                f"“{self.true_class.text()}” fits {len(fitting) or 'none'} of the model's classes."
            )
            return
        if text and len(fitting) == 1:
            self._save("classes", fitting[0])
        self.abandon()

    def _correct_labels(self) -> None:
        items = map(self.labels.item, range(self.labels.count()))
        self._save("classes", [each.data(DATA) for each in items if each.checkState() == Qt.CheckState.Checked])
