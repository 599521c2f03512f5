"""One picture after another, large, for the reviewer to judge by keyboard."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from counterlens.core.results.phrases import Name
from counterlens.core.studies import wording
from counterlens.core.studies.close_ups import CloseUp
from counterlens.core.studies.journal import Action
from counterlens.core.studies.marks import VERDICTS
from counterlens.core.studies.rows import Row
from counterlens.gui.studies.close_ups import CloseUps
from counterlens.gui.studies.mark_form import MarkForm
from counterlens.gui.studies.reviewing import Reviewing
from counterlens.gui.widgets.controls import OneLine, as_html, button, column, icon_button, label, rich_label, row
from counterlens.gui.widgets.picture_tile import PictureTile
from counterlens.gui.widgets.theme import Role

KEYS = "← and → step. A verdict moves on to the next picture. Everything is saved at once, and Ctrl+Z undoes it."
NOTHING = "There is no picture to review. The Pictures page chooses them, with its filters."
STEPS = (("previous", "Previous picture", -1), ("next", "Next picture", 1))
SMALL_COPY = "The file is gone or has changed, so this is the study's small copy"


class ReviewPage(QWidget):
    """It keeps to the files that it was given, also when a verdict takes one out of the gallery's filter."""

    editor_wanted = Signal(object)
    test_wanted = Signal(object)

    def __init__(self, reviewing: Reviewing) -> None:
        super().__init__(focusPolicy=Qt.FocusPolicy.StrongFocus, accessibleName="Review")
        self._reviewing, self._close_ups = reviewing, CloseUps(self)
        self.files: Sequence[str] = ()
        self.at = 0
        self.form = MarkForm(reviewing)
        self.place, self.name = label(bold=True), OneLine(Role.PlaceholderText)
        self.answer, self.sentence, self.keys = rich_label(scale=1.2), OneLine(), OneLine(Role.PlaceholderText)
        self.picture, self.replaced = PictureTile(1), PictureTile(1)
        self.test_button = button("Test This Mark", lambda: self.test_wanted.emit(self.current))
        self.test_button.setToolTip("Lift the evidence off this picture, and stamp it on all the others")
        self.place.setWordWrap(False)
        steps = [icon_button(icon, name, partial(self.step, by)) for icon, name, by in STEPS]
        top = row(steps[0], self.place, steps[1], self.name, self.test_button, button("Open the Picture", self._open))
        top.setStretchFactor(self.name, 1)
        self._body = QWidget()
        left = column(top, self.answer, row(self.picture, self.replaced), self.sentence)
        left.setStretch(2, 1)
        self._body.setLayout(row(left, self.form, spacing=16))
        self.setLayout(column(self._body, self.keys, margin=6))
        self._add_keys()
        self._close_ups.ready.connect(self._show_pictures)
        self.form.judged.connect(lambda: self.step(1))
        self.form.done.connect(self.setFocus)
        reviewing.marked.connect(self.show_marks)
        reviewing.stepped.connect(self._go_to_change)

    @property
    def current(self) -> Row | None:
        review = self._reviewing.review
        return review.row(self.files[self.at]) if review and self.files else None

    def go_through(self, files: Sequence[str], start: str | None = None) -> None:
        self.form.flush()
        self.files, self.at = files, files.index(start) if start in files else 0
        self._show()

    def step(self, by: int) -> None:
        self.form.flush()
        is_past_the_end = self.at + by == len(self.files)
        self.at = max(min(self.at + by, len(self.files) - 1), 0)
        self._show()
        self.setFocus()
        if is_past_the_end and self.files:
            self.keys.setText(f"That was the last of these. {KEYS}")

    def follow(self) -> None:
        """Newer findings may have dropped pictures, or changed their results."""
        if review := self._reviewing.review:
            shown, known = self.files[self.at] if self.files else None, {each.file for each in review.findings.rows}
            self.files = [each for each in self.files if each in known]
            self.at = self.files.index(shown) if shown in known else max(min(self.at, len(self.files) - 1), 0)
            self._show()

    def show_marks(self) -> None:
        if (review := self._reviewing.review) and (shown := self.current):
            lines = wording.caption(shown, review.findings.manifest)[: 1 + bool(shown.truth)]
            classes = review.findings.manifest.classes
            others = sorted(shown.said - {shown.predicted.index}) if shown.predicted else []
            also = f" · It also says {', '.join(classes[each] for each in others)}" * bool(others)
            said = [Name(", ".join(line.text for line in lines)), also, " · Excluded" * bool(shown.mark.exclusion)]
            self.answer.setText(as_html(said))
            self.answer.setForegroundRole(Role.BrightText if shown.mistake else Role.WindowText)
            self.form.show_row(shown)

    def _show(self) -> None:
        review, shown = self._reviewing.review, self.current
        self._body.setVisible(bool(shown))
        self.keys.setText(KEYS if shown else NOTHING)
        if review and shown:
            self.place.setText(f"{self.at + 1:,} of {len(self.files):,}")
            self.name.setText(shown.file)
            self.sentence.setText(shown.error or shown.sentence)
            self.test_button.setEnabled(shown.found)
            self.show_marks()
            near = [self.files[at] for at in (self.at + 1, self.at + 2, self.at - 1) if 0 <= at < len(self.files)]
            self._close_ups.want(review.findings, [shown, *map(review.uncorrected, near)])
        else:
            self._close_ups.clear()

    def _show_pictures(self, pictures: CloseUp, is_final: bool) -> None:
        if (review := self._reviewing.review) and (shown := self.current):
            after = " ".join(
                line.text for line in wording.caption(shown, review.findings.manifest)[1 + bool(shown.truth) :]
            )
            title = "The evidence is outlined" if shown.found else after
            is_copy = is_final and not pictures.is_original and not shown.error
            self.picture.show_picture(pictures.outlined, SMALL_COPY if is_copy else title)
            self.replaced.setVisible(pictures.replaced is not None)
            if pictures.replaced is not None:
                self.replaced.show_picture(pictures.replaced, after)

    def _go_to_change(self, action: Action) -> None:
        if len(action.marks) == 1 and (file := next(iter(action.marks))) in self.files:
            self.at = self.files.index(file)
            self._show()
        if shown := self.current:
            self.form.show_row(shown, insist=True)

    def _open(self) -> None:
        self.editor_wanted.emit(self.current)

    def _add_keys(self) -> None:
        """A text field keeps its own keys."""
        form = self.form
        keys: dict[str, Callable[[], object]] = {
            **{str(number): form.verdicts[key].click for number, key in enumerate(VERDICTS, start=1)},
            "Left": partial(self.step, -1),
            "Right": partial(self.step, 1),
            "Home": lambda: self.step(-len(self.files)),
            "End": lambda: self.step(len(self.files) + 1),
            "C": partial(form.edit, form.comment),
            "T": form.edit,
            "G": partial(form.edit, form.group),
            "X": partial(form.edit, form.exclusion),
            "P": form.pin.click,
            "Esc": form.abandon,
        }
        for key, action in keys.items():
            shortcut = QShortcut(QKeySequence(key), self, action, context=Qt.ShortcutContext.WidgetWithChildrenShortcut)
            shortcut.setAutoRepeat(key in ("Left", "Right"))  # A key held down must not judge pictures unseen.
