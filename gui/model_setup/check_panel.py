"""Ranks the presets by answers that the user knows."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QHeaderView, QLineEdit, QSizePolicy, QTreeWidget, QTreeWidgetItem, QWidget

from counterlens.core import Classifier, InputError, Picture
from counterlens.core.models import describing
from counterlens.core.models.calibration import Known, Match, labelled_pictures, rank_preparations, verdict
from counterlens.core.models.setup import find_label
from counterlens.core.tables.labels import Labels
from counterlens.gui.tasks.lanes import Lane
from counterlens.gui.tasks.progress_strip import ProgressStrip
from counterlens.gui.widgets.controls import STRETCH, button, class_choice, column, configure, label, row
from counterlens.gui.widgets.file_dialogs import PICTURES, FileDialogs
from counterlens.gui.widgets.theme import Role

INVITATION = "Give a few pictures of known classes, or the score that your own system gave the picture on the right."
ALL_ALIKE = "All my pictures are like these"


class CheckPanel(QWidget):
    """`classifier` gives the set-up as it stands, and raises `InputError` while that is not possible."""

    chosen = Signal(object)
    refused = Signal(str)

    def __init__(self, classifier: Callable[[], Classifier], dialogs: FileDialogs) -> None:
        super().__init__()
        self.picture: Picture | None = None
        self.lane = Lane(self)
        self._classifier, self._dialogs = classifier, dialogs
        self._labelled: list[Known] = []
        self._scored: list[Known] = []
        self._matches: list[Match] = []
        self._names: tuple[str, ...] = ()
        self.known_class = configure(class_choice("Known class"), toolTip="Type to search the classes")
        self.score = configure(QLineEdit(), placeholderText="e.g. 64.25%", accessibleName="Its score", maximumWidth=100)
        self.pictures_button = button("Add its pictures…", lambda: self._check(self._add_pictures))
        self.score_button = button("Match this score", lambda: self._check(self._add_score))
        self.folder_button = button("Add a folder…", lambda: self._check(self._add_folder))
        self.folder_button.setToolTip("Pictures in subfolders named after their classes, or beside a table of them")
        self.all_alike = configure(QCheckBox(ALL_ALIKE), visible=False)
        self.all_alike.setToolTip("They have the size of the scored pictures, and are grey if those are")
        self.note = label(INVITATION, role=Role.PlaceholderText)
        self.list = configure(QTreeWidget(), rootIsDecorated=False, accessibleName="Presets, best match first")
        # The list gives way, or else the rows above it would be squeezed on a low screen.
        self.list.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.list.setMinimumHeight(4 * self.fontMetrics().height())
        self.list.setHeaderLabels(["Preparation", "Gives"])
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.list.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        first = row(label("Class"), self.known_class, self.pictures_button, self.folder_button)
        first.setStretch(1, 1)
        second = row(label("Score"), self.score, self.score_button, STRETCH, button("Start over", self.clear))
        progress = ProgressStrip(self.lane, stacked=True)
        layout = column(first, second, self.note, row(self.all_alike, STRETCH), self.list, progress)
        layout.setStretchFactor(self.list, 1)
        self.setLayout(layout)
        self.list.currentItemChanged.connect(self._choose)
        self.all_alike.clicked.connect(lambda: self._check(lambda _: True))
        self.score.returnPressed.connect(self.score_button.click)
        self.lane.failed.connect(self._give_up)

    def show_labels(self, labels: Labels) -> None:
        if labels.names != self._names:
            self._names, kept = labels.names, self.known_class.currentIndex()
            self.known_class.clear()
            self.known_class.addItems(labels.names)
            self.known_class.setCurrentIndex(min(max(kept, 0), len(labels.names) - 1))

    def clear(self) -> None:
        self.lane.drop()
        self._labelled, self._scored = [], []
        configure(self.all_alike, checked=False, visible=False)
        self.list.clear()
        self.note.setText(INVITATION)

    def _check(self, add: Callable[[Labels], bool]) -> None:
        try:
            classifier = self._classifier()
            if add(classifier.record.labels):
                answers = [*self._scored, *self._labelled]
                task = rank_preparations(classifier, answers, all_alike=self.all_alike.isChecked())
                self.lane.start(task, lambda matches: self._show_matches(matches, classifier.input.channels))
        except InputError as error:
            self.refused.emit(str(error))

    def _known_index(self, labels: Labels) -> int:
        text, picked = self.known_class.currentText(), self.known_class.currentIndex()
        return picked if text == self.known_class.itemText(picked) else find_label(labels, text)

    def _add_pictures(self, labels: Labels) -> bool:
        index = self._known_index(labels)
        paths = self._dialogs.ask_to_open_several(f"Pictures of {labels.names[index]}", PICTURES)
        self._add([Known(path, index) for path in paths])
        return bool(paths)

    def _add_folder(self, labels: Labels) -> bool:
        if folder := self._dialogs.ask_for_folder("A folder of pictures with known classes"):
            self._add(labelled_pictures(folder, labels))
        return folder is not None

    def _add(self, answers: list[Known]) -> None:
        self._labelled = list({known.picture: known for known in (*self._labelled, *answers)}.values())

    def _add_score(self, labels: Labels) -> bool:
        if self.picture is None:
            raise InputError("First choose the picture that got this score, on the right.")
        known = Known.scored(self.picture, self._known_index(labels), self.score.text())
        others = [each for each in self._scored if not _is_same(each.picture, self.picture)]
        self._scored = [*others, known]
        return True

    def _show_matches(self, matches: list[Match], channels: int) -> None:
        self._matches = matches
        self.list.clear()
        for match in matches:
            preparation = describing.preparation(match.profile, channels)
            QTreeWidgetItem(self.list, [preparation, describing.match(match)]).setToolTip(0, preparation)
        best = matches[0]
        is_short = best.fits and best.scores and not best.profile.confirmed
        how = " Choose the next picture on the right." if is_short else ""
        self.note.setText(f"{verdict(matches, 'tick the box')}{how} Click a row to use it.")
        self.all_alike.setVisible(bool(best.telling_size) or self.all_alike.isChecked())
        if matches[0].profile.confirmed and (first := self.list.topLevelItem(0)):
            self.list.setCurrentItem(first)

    def _choose(self, item: QTreeWidgetItem | None) -> None:
        if item:
            self.chosen.emit(self._matches[self.list.indexOfTopLevelItem(item)].profile)

    def _give_up(self, message: str) -> None:
        self.clear()
        self.refused.emit(message)


def _is_same(one: Path | Picture, other: Picture) -> bool:
    """A picture that was chosen again is a new object, and its new score replaces the old."""
    return isinstance(one, Picture) and (one.name, one.size) == (other.name, other.size)
