import parted
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

import folders
from counterlens.core import read_probes
from counterlens.gui.studies.probes_page import ProbesPage
from counterlens.gui.tasks.lanes import Lane, end_lanes
from counterlens.gui.widgets.file_dialogs import FileDialogs
from counterlens.gui.widgets.preferences import Preferences


class Page:
    def __init__(self, qtbot):
        self.qtbot, self.window, self.failures = qtbot, QWidget(), []
        self.dialogs = FileDialogs(self.window, Preferences())
        self.page = ProbesPage(self.dialogs)
        self.page.failed.connect(self.failures.append)
        qtbot.addWidget(self.page, before_close_func=end_lanes)
        self.page.show()

    def settle(self):
        self.qtbot.waitUntil(lambda: not any(lane.busy for lane in self.page.findChildren(Lane)), timeout=60_000)

    def show(self, findings):
        self.page.show_findings(findings)
        self.settle()

    def click(self, button):
        self.qtbot.mouseClick(button, Qt.MouseButton.LeftButton)
        self.settle()

    def choose(self, button, text):
        next(each for each in button.menu().actions() if each.text() == text).trigger()
        self.settle()

    @property
    def listed(self):
        return [self.page.list.item(at).text() for at in range(self.page.list.count())]


@pytest.fixture
def user(qtbot):
    return Page(qtbot)


def test_the_top_group_is_tested_and_results_stay_until_removed(user, tmp_path, monkeypatch):
    findings, page = folders.study(folders.spotted(tmp_path, 24), tmp_path / "study"), user.page
    user.show(findings)
    assert not page.part_button.isVisible()
    user.click(page.test_button)
    assert user.listed == ["Stamping the mark\n100% turn to faulty"]
    assert "takes the mark for <b>faulty</b>" in page.view.sentence.text()
    mark, before, after = page.view.tiles[:3]
    assert mark.image.pixelColor(mark.image.rect().center()).name() == "#ff0000"
    assert (before.captions, after.captions) == (("Before", "clean"), ("With the mark", "faulty"))

    user.choose(page.edit_button, "Brightness: darker")
    user.click(page.standard_button)
    page.list.setCurrentRow(1)
    user.show(findings)
    assert "darker" in page.view.sentence.text()
    user.click(page.remove_button)
    assert [each.record.kind for each in read_probes(findings).results] == ["stamp", "standard"]

    Image.new("RGB", (3, 3), "blue").save(tmp_path / "blue.png")
    monkeypatch.setattr(user.dialogs, "ask_to_open", lambda *_: tmp_path / "blue.png")
    user.click(page.stamp_button)
    assert user.listed[0] == "Stamping the mark\nNo clear effect"

    page.test_picture(next(row for row in findings.rows if not row.found))
    user.settle()
    assert "no evidence" in user.failures[0]
    page.standard_button.click()
    user.click(page.strip.cancel_button)
    assert (len(user.listed), page.standard_button.isEnabled()) == (3, True)


def test_a_studys_parts_can_be_removed(user, tmp_path):
    plan = parted.plan(tmp_path, parted.nucleus_model(tmp_path), 4, with_parts=False)
    for picture in plan.folder.rglob("*.png"):
        parted.outline(picture, nucleus=8.5)
    user.show(folders.study(plan, tmp_path / "study"))
    user.choose(user.page.part_button, "nucleus")
    assert user.page.view.table.rows[1][:3] == ["Without nucleus", "2 of 4: 50% (15% to 85%)", "Small 2"]
