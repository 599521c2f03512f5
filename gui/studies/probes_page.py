"""A study's probes: the controls that start one, those that were run, and the chosen one's result."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QLabel, QListWidget, QListWidgetItem, QMenu, QPushButton, QStackedWidget, QWidget

from counterlens.core.attributes.photo_edits import PHOTO_EDITS
from counterlens.core.attributes.settings import SIGNS, AttributeChange
from counterlens.core.errors import InputError
from counterlens.core.probes import wording
from counterlens.core.probes.cutouts import read_mark
from counterlens.core.probes.kinds import PhotoEdits, Probe, RemovePart, Stamp, StandardSet, edit_title
from counterlens.core.probes.lifting import lift_mark
from counterlens.core.probes.results import ProbeResult
from counterlens.core.probes.running import run_probe
from counterlens.core.probes.showing import Shown
from counterlens.core.probes.storage import StudyProbes, read_probes, remove_probe
from counterlens.core.probes.subjects import part_names
from counterlens.core.studies.findings import Findings
from counterlens.core.studies.recurring import Group
from counterlens.core.studies.rows import Row
from counterlens.core.tasks import LiveTask, Progress, as_task, relayed
from counterlens.gui.studies.gallery import load_picture
from counterlens.gui.studies.probe_view import ProbeView
from counterlens.gui.tasks.lanes import Lane
from counterlens.gui.tasks.progress_strip import ProgressStrip
from counterlens.gui.widgets.controls import (
    add_action,
    as_caption,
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
from counterlens.gui.widgets.file_dialogs import FileDialogs, name_filter
from counterlens.gui.widgets.theme import Role

SIDE_WIDTH, EXAMPLES, EXAMPLE_SIDE = 300, 3, 96
NAME = Qt.ItemDataRole.UserRole
HINT = f"Test a suspicion on all the pictures. Your files stay as they are.\n\n{wording.REMARK}"
NO_GROUP = "The study has found no recurring evidence to test."


class ProbesPage(QWidget):
    failed = Signal(str)

    def __init__(self, dialogs: FileDialogs) -> None:
        super().__init__()
        self._dialogs, self._parts = dialogs, list[str]()
        self._findings: Findings | None = None
        self._probes, self._wanted = StudyProbes([], {}), ""
        self.lane, self._reading = Lane(self, independent=True), Lane(self)
        self.strip = ProgressStrip(self.lane, stacked=True)
        self.suggestion, self._examples = rich_label(), [QLabel() for _ in range(EXAMPLES)]
        self.test_button = primary_button("Test This Mark", "Lift it, and stamp it on every picture", self._test_top)
        self.standard_button = button("Run the Standard Set", lambda: self._run(StandardSet()))
        self.stamp_button = button("Stamp a Mark from a File…", self._stamp_file)
        self.edit_button, self.part_button = QPushButton("Try a Photo Edit"), QPushButton("Remove a Part")
        self.list = configure(QListWidget(), accessibleName="Probes that were run", wordWrap=True, spacing=3)
        self.remove_button = configure(button("Delete This Result", self._remove), enabled=False)
        self.view, self.hint = ProbeView(), label(HINT, role=Role.PlaceholderText, scale=1.15)
        self._pages, self._controls = QStackedWidget(), configure(QWidget(), enabled=False)
        self._add_menus()
        self._lay_out()
        self.list.currentItemChanged.connect(self._show_chosen)
        self.lane.busy_changed.connect(self._show_busy)
        for lane in (self.lane, self._reading):
            lane.failed.connect(self.failed)

    def show_findings(self, findings: Findings) -> None:
        self._findings = findings
        group = next(iter(findings.groups), None)
        self.suggestion.setText(as_html(wording.suggestion(group, findings.manifest.classes) if group else [NO_GROUP]))
        self.test_button.setEnabled(bool(group))
        self._show_examples(findings, group.rows if group else ())
        self._controls.setEnabled(bool(findings.counted) and not self.lane.busy)
        if (parts := part_names(findings)) != self._parts:
            self._parts = parts
            self._part_menu.clear()
            for name in parts:
                add_action(self._part_menu, as_caption(name), partial(self._run, RemovePart(name)))
        self.part_button.setVisible(bool(parts))
        self._read()

    def test_group(self, group: Group) -> None:
        self._stamp(group)

    def test_picture(self, row: Row) -> None:
        self._stamp(row)

    def _add_menus(self) -> None:
        edits, self._part_menu = QMenu(self), QMenu(self)
        for name in PHOTO_EDITS:
            for change in (AttributeChange(name, direction, 1) for direction in reversed(SIGNS)):
                add_action(edits, f"{name}: {edit_title(change).lower()}", partial(self._run, PhotoEdits([change])))
        self.edit_button.setMenu(edits)
        self.part_button.setMenu(self._part_menu)
        self.part_button.hide()
        self.standard_button.setToolTip("Blank field, JPEG, blur, brightness, colour cast, rotation, zoom and mirror")
        self.stamp_button.setToolTip("A PNG that is transparent around the mark")
        self.edit_button.setToolTip("One photo edit, at four rising strengths")
        self.part_button.setToolTip("Replace it with the empty background in every picture")

    def _lay_out(self) -> None:
        others = self.standard_button, self.stamp_button, row(self.edit_button, self.part_button)
        self._controls.setLayout(
            column(row(*self._examples), self.suggestion, self.test_button, heading("Other probes"), *others)
        )
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        side = QWidget()
        side.setFixedWidth(SIDE_WIDTH)
        side.setLayout(column(self._controls, self.strip, heading("Results"), self.list, self.remove_button))
        self.hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.hint.setMargin(80)
        self._pages.addWidget(self.hint)
        self._pages.addWidget(self.view)
        self.setLayout(row(side, self._pages, margin=6, spacing=14))

    def _test_top(self) -> None:
        if self._findings and self._findings.groups:
            self.test_group(self._findings.groups[0])

    def _stamp_file(self) -> None:
        if path := self._dialogs.ask_to_open("Choose the Mark", name_filter("PNG pictures", [".png"])):
            self._stamp(path)

    def _stamp(self, source: Group | Row | Path) -> None:
        if self._findings and self.lane.busy:  # It waits, so that the probe under way is not lost.
            self.lane.queue(_stamping(self._findings, source), self._show_new)
        elif self._findings:
            self.lane.start(_stamping(self._findings, source), self._show_new, self._show_mark)

    def _run(self, probe: Probe) -> None:
        if self._findings:
            self.lane.start(run_probe(self._findings, probe), self._show_new)

    def _remove(self) -> None:
        if self._findings and (item := self.list.currentItem()):
            try:
                remove_probe(self._findings, item.data(NAME))
            except InputError as error:
                self.failed.emit(str(error))
            self._read()

    def _read(self) -> None:
        if self._findings:
            self._reading.start(as_task("Reading the probes", partial(_counted, self._findings)), self._show_probes)

    def _show_examples(self, findings: Findings, rows: Sequence[Row]) -> None:
        ratio = self.devicePixelRatioF()
        for at, example in enumerate(self._examples):
            example.setVisible(at < len(rows))
            if at < len(rows):
                picture = load_picture(
                    findings.store.picture(rows[at].file), "highlighted", round(EXAMPLE_SIDE * ratio)
                )
                (picture := picture.copy()).setDevicePixelRatio(ratio)
                example.setPixmap(picture)

    def _show_mark(self, mark: Shown) -> None:
        self.list.setCurrentRow(-1)
        self.view.show_mark(mark)
        self._pages.setCurrentWidget(self.view)

    def _show_new(self, result: ProbeResult) -> None:
        self._wanted = result.name
        self._read()

    def _show_busy(self, busy: bool) -> None:
        self._controls.setEnabled(bool(self._findings and self._findings.counted) and not busy)
        if not busy:
            self._read()

    def _show_probes(self, probes: StudyProbes) -> None:
        current = self.list.currentItem()
        wanted, self._wanted, self._probes = self._wanted or (current and current.data(NAME)), "", probes
        entries = {each.name: wording.entry(each) for each in reversed(probes.results)}
        entries |= dict.fromkeys(probes.damaged, "A probe that cannot be opened")
        with QSignalBlocker(self.list):
            self.list.clear()
            for name, text in entries.items():
                QListWidgetItem(text, self.list).setData(NAME, name)
            self.list.setCurrentRow([*entries].index(wanted) if wanted in entries else -1 if self.lane.busy else 0)
        self._show_chosen()

    def _show_chosen(self) -> None:
        item = self.list.currentItem()
        name = item.data(NAME) if item else ""
        self.remove_button.setEnabled(bool(name))
        if result := next((each for each in self._probes.results if each.name == name), None):
            self.view.show_result(result)
            self._pages.setCurrentWidget(self.view)
        elif name or not self.lane.busy:
            self.hint.setText(self._probes.damaged.get(name, HINT))
            self._pages.setCurrentWidget(self.hint)


def _stamping(findings: Findings, source: Group | Row | Path) -> LiveTask[Shown, ProbeResult]:
    yield Progress("Lifting the mark")
    mark = read_mark(source) if isinstance(source, Path) else (yield from lift_mark(findings, source))
    shown = Shown.of_mark(mark.png)
    return (yield from relayed(run_probe(findings, Stamp(mark)), lambda progress: progress.carrying(shown)))


def _counted(findings: Findings) -> StudyProbes:
    probes = read_probes(findings)
    for each in probes.results:
        each.models  # noqa: B018 (counted here, and not on the window's thread)
    return probes
