"""The Parts tab: what to do next, and the pictures on which the taught parts are least sure."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from counterlens.core.project.document import Change
from counterlens.core.results.phrases import count
from counterlens.core.teaching.review import SIDE, Candidate
from counterlens.gui.parts.actions import PartActions
from counterlens.gui.widgets.controls import as_tooltip, button, column, configure, heading, label, primary_button, row
from counterlens.gui.widgets.images import to_image
from counterlens.gui.widgets.item_views import untinted_icon
from counterlens.gui.widgets.theme import Role

NAME_THEM = "Type the names of the parts under the picture, and press Return."
MARK_THEM = (
    "Press a part's number, then click that part in the picture or scribble on it with the brush. "
    "Start with the innermost. Scribbles need some background (0) too."
)
JUDGE_THEM = (
    "If these outlines are right, accept them. Otherwise press a part's number, and click or paint where it belongs."
)


class PartsPanel(QWidget):
    def __init__(self, actions: PartActions) -> None:
        super().__init__()
        self._controller, self._course = actions.controller, actions.course
        self._document = self._controller.workbench.document
        self._shown: list[Candidate] = []
        self.state, self.advice = label(scale=1.15), configure(label(role=Role.PlaceholderText), minimumHeight=36)
        self.warning = label(role=Role.BrightText)
        self.accept_button = primary_button("Accept and Go On", "Return", actions.accept.trigger)
        self.study_button = primary_button(
            "What Does the Model Rely On?…", "Study the whole folder with these parts", actions.study.trigger
        )
        self.back_button, self.skip_button = button("Back", actions.back.trigger), button("Skip", actions.skip.trigger)
        self.folder_button = button("Choose a Folder…", actions.teach.trigger)
        self.explain_button = button("Explain This Picture", actions.explain.trigger)
        self.tally = heading("")
        self.pictures = configure(
            QListWidget(), accessibleName="Least sure pictures", iconSize=QSize(SIDE, SIDE), spacing=3
        )
        self.pictures.setViewMode(QListWidget.ViewMode.IconMode)
        self.pictures.setMovement(QListWidget.Movement.Static)
        self.pictures.setResizeMode(QListWidget.ResizeMode.Adjust)
        for chosen in (self.pictures.itemClicked, self.pictures.itemActivated):
            chosen.connect(lambda item: self._course.open(self._shown[self.pictures.row(item)].file))
        for control, action in (
            *((self.accept_button, actions.accept), (self.back_button, actions.back), (self.skip_button, actions.skip)),
            *((self.study_button, actions.study), (self.explain_button, actions.explain)),
        ):
            action.enabledChanged.connect(control.setEnabled)
            control.setEnabled(action.isEnabled())
        steps = row(self.back_button, self.skip_button, self.accept_button)
        steps.setStretch(2, 1)
        ends = row(self.folder_button, self.explain_button, self.study_button)
        ends.setStretch(2, 1)
        self.setLayout(column(self.state, self.advice, steps, self.warning, self.tally, self.pictures, ends, margin=8))
        for changed in (self._controller.changed, self._course.changed):
            changed.connect(self._show)
        self._document.listen(Change.PALETTE, self._show)

    def _show(self) -> None:
        controller, course = self._controller, self._course
        learnt, proposal = controller.learnt, controller.proposal
        state = (
            f"Taught on {count(learnt.parts.pictures, 'picture')}"
            if learnt.parts
            else "Teach the parts on a few pictures"
        )
        self.state.setText(state + (" · learning…" if controller.learning.busy else ""))
        has_names = len(self._document.palette.colours) > 1
        self.advice.setText(JUDGE_THEM if proposal else learnt.lack or MARK_THEM if has_names else NAME_THEM)
        warnings = ["These outlines are doubtful, so correcting them would teach much."] * bool(
            proposal and proposal.is_doubtful
        )
        if learnt.missing:
            warnings.append(f"Marked pictures that have moved or changed, and no longer teach: {learnt.missing}.")
        self.warning.setText(" ".join(warnings))
        self.warning.setVisible(bool(warnings))
        found = course.review
        tally = f"Least sure: {found.doubtful:,} doubtful of {found.seen:,} tried"
        self.tally.setText(
            tally
            if found.seen
            else f"{count(len(course.files), 'picture')}. Start with a clear one" * bool(course.files)
        )
        # While they are being ranked, the pictures stay put under the pointer.
        is_held = course.reviewing.busy and self.pictures.underMouse() and self._shown
        if not is_held and (least_sure := course.least_sure) != self._shown:
            self._shown = least_sure
            self.pictures.clear()
            for each in least_sure:
                item = QListWidgetItem(
                    untinted_icon(QPixmap(to_image(each.outlined))), "⚠ doubtful" * each.is_doubtful, self.pictures
                )
                item.setToolTip(as_tooltip(each.file.name))
                item.setData(Qt.ItemDataRole.AccessibleTextRole, each.file.name)
