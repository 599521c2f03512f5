"""The Parts tab: what to do next, and the pictures on which the taught parts are least sure."""

from collections.abc import Iterator

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QTabBar, QWidget

from counterlens.core.project.document import Change
from counterlens.core.results.phrases import count
from counterlens.core.teaching.marks import are_tiny, marks_of, unnamed_values
from counterlens.core.teaching.review import Candidate
from counterlens.gui.parts.actions import PartActions
from counterlens.gui.widgets.controls import as_tooltip, button, column, configure, label, primary_button, row
from counterlens.gui.widgets.images import to_image
from counterlens.gui.widgets.item_views import untinted_icon
from counterlens.gui.widgets.theme import Role

ICON_SIDE = 82
NAME_THEM = "Type the names of the parts under the picture, and press Return."
MARK_THEM = "Press a part's number, then click that part in the picture, innermost first."
SCRIBBLES = "If you scribble with the brush, mark some background (0) too."
NAME_VALUES = (
    "With Select (V), click each region of the mask and press its part's number. The folder's other masks will follow."
)
TINY = "These parts are too small to learn in so large a picture. Choose a region around them first (C)."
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
        self.folder_button = button("Choose Folder…", actions.teach.trigger)
        self.explain_button = button("Explain This Picture", actions.explain.trigger)
        self.unmark_button = button("Remove Marks", actions.unmark.trigger)
        self.lists = configure(QTabBar(), drawBase=False, expanding=False, accessibleName="Pictures to show")
        for _ in range(2):
            self.lists.addTab("")
        self.lists.currentChanged.connect(self._show)
        self.pictures = configure(
            QListWidget(), accessibleName="Least sure pictures", iconSize=QSize(ICON_SIDE, ICON_SIDE), spacing=1
        )
        self.pictures.setViewMode(QListWidget.ViewMode.IconMode)
        self.pictures.setMovement(QListWidget.Movement.Static)
        self.pictures.setResizeMode(QListWidget.ResizeMode.Adjust)
        for chosen in (self.pictures.itemClicked, self.pictures.itemActivated):
            chosen.connect(lambda item: self._course.open(self._shown[self.pictures.row(item)].file))
        for control, action in (
            *((self.accept_button, actions.accept), (self.back_button, actions.back), (self.skip_button, actions.skip)),
            *(
                (self.study_button, actions.study),
                (self.explain_button, actions.explain),
                (self.unmark_button, actions.unmark),
            ),
        ):
            action.enabledChanged.connect(control.setEnabled)
            control.setEnabled(action.isEnabled())
        steps = column(self.accept_button, row(self.back_button, self.skip_button, self.unmark_button))
        ends = column(row(self.folder_button, self.explain_button), self.study_button)
        self.setLayout(column(self.state, self.advice, steps, self.warning, self.lists, self.pictures, ends, margin=8))
        for changed in (self._controller.changed, self._course.changed):
            changed.connect(self._show)
        self._document.listen(Change.PALETTE | Change.SEGMENTS, self._show)

    def _show(self) -> None:
        controller, course = self._controller, self._course
        parts, found = controller.learnt.parts, course.review
        state = f"Taught on {count(parts.pictures, 'picture')}" if parts else "Teach the parts on a few pictures"
        state = f"Using {controller.cover.opened}" if parts and controller.cover.opened else state
        self.state.setText(state + " · learning…" * controller.learning.busy)
        self.advice.setText(self._advice())
        configure(self.warning, text=(warning := " ".join(self._warnings())), visible=bool(warning))
        tally = f"Least sure ({found.doubtful:,}/{found.seen:,} doubtful)"
        self.lists.setTabText(0, tally if found.seen else "Pick a clear one")
        self.lists.setTabText(1, f"Marked ({len(controller.learnt.pictures)})")
        wanted = list(controller.learnt.pictures) if self.lists.currentIndex() else course.least_sure
        # While they are being ranked, the pictures stay put under the pointer.
        if wanted != self._shown and not (course.reviewing.busy and self.pictures.underMouse() and self._shown):
            self._shown = wanted
            self.pictures.clear()
            for each in wanted:
                icon = untinted_icon(QPixmap(to_image(each.outlined)))
                item = QListWidgetItem(icon, "⚠ doubtful" * each.is_doubtful, self.pictures)
                item.setToolTip(as_tooltip(each.file.name))
                item.setData(Qt.ItemDataRole.AccessibleTextRole, each.file.name)

    def _advice(self) -> str:
        segments = self._document.segments
        if len(self._document.palette.colours) < 2:
            return NAME_THEM
        if segments and unnamed_values(segments):
            return NAME_VALUES
        return f"{JUDGE_THEM if self._controller.proposal else self._controller.learnt.lack or MARK_THEM} {SCRIBBLES}"

    def _warnings(self) -> Iterator[str]:
        controller, segments = self._controller, self._document.segments
        if controller.is_teaching and segments and are_tiny(marks_of(segments), self._document.subject.region):
            yield TINY
        elif controller.proposal and controller.proposal.is_doubtful:
            yield "These outlines are doubtful, so correcting them would teach much."
        if missing := controller.learnt.missing:
            yield f"Marked pictures that have moved or changed, and no longer teach: {missing}."
