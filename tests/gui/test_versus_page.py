from dataclasses import replace

import rivals
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import folders
from counterlens.core import compare_studies, read_findings, run
from counterlens.gui.model_setup.dialog import ModelDialog
from counterlens.gui.studies.dialog import StudyDialog
from counterlens.gui.studies.versus_page import VersusPage
from counterlens.gui.tasks.lanes import Worker


def wait(app, widget):
    app.qtbot.waitUntil(lambda: not widget.findChildren(Worker), timeout=60_000)


def test_the_dialog_sets_a_second_model_up_and_leaves_the_editors_alone(app, tmp_path):
    plan = rivals.one_job(tmp_path)
    app.window.opener.open_model(plan.model)
    app.window.opener.open_files([plan.folder])
    app.settle()
    dialog = app.window.findChild(StudyDialog)
    dialog.target.setCurrentIndex(dialog.target.findData("true-class"))
    app.choose(dialog.against.models, "blood-cells")
    app.settle()
    assert "no class name in common" in dialog.remark.text() and not dialog.start_button.isEnabled()
    app.give_file(plan.against.source, dialog.against.open_button.click)
    assert "is not set up yet" in dialog.remark.text() and not dialog.start_button.isEnabled()
    setting_up = dialog.findChild(ModelDialog)
    app.choose(setting_up.preparation.values, "0..1")
    app.settle()
    app.click(setting_up.ok)
    app.settle()
    assert app.document.subject.model.source == plan.model.source
    app.click(dialog.start_button)
    (window,) = app.window.studies.views.values()
    wait(app, window)
    findings = run(read_findings(window.out))
    assert compare_studies(findings.baseline, findings).as_data()["newly_wrong"] == rivals.NEWLY_WRONG


def test_the_page_steps_through_the_changes_and_keeps_its_place(app, tmp_path):
    findings = folders.study(rivals.one_job(tmp_path), tmp_path / "out")
    page, chosen, failures = VersusPage(app.window.workbench.dialogs), [], []
    app.qtbot.addWidget(page)
    page.baseline_chosen.connect(chosen.append)
    page.failed.connect(failures.append)
    page.show()
    page.show_findings(replace(findings, baseline=None))
    assert not page.files.isVisible()
    for folder in (tmp_path / "pictures", tmp_path / "out", tmp_path / "out" / "baseline"):
        app.give_file(folder, page.choose_button.click)
    assert chosen == [tmp_path / "out" / "baseline"] and len(failures) == 2

    page.show_findings(findings)
    wait(app, page)
    assert page.files.model().stringList() == rivals.NEWLY_WRONG
    QTest.keyClick(page.files, Qt.Key.Key_End)
    page.show_findings(findings)
    wait(app, page)
    earlier, later = page.sides
    assert earlier.answer.text().startswith("Says red") and earlier.answer.text().endswith("is right")
    assert later.answer.text().startswith("Says green") and later.answer.text().endswith("but it is RED")
    assert earlier.tile.image.pixelColor(9, 9).getRgb()[:3] == rivals.PICTURES["red/orange.png"]
    QTest.keyClick(page.lists, Qt.Key.Key_Right)
    assert page.files.model().stringList() == rivals.FIXED

    page.show_findings(replace(findings, baseline=replace(findings.baseline, rows=[])))
    wait(app, page)
    assert "has done 0 of 8" in page.headline.text() and not page.files.isVisible()
