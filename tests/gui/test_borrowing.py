import csv

import parted
import pytest
from PIL import Image
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPushButton

import folders
from counterlens.core import SearchSettings, StudyPlan, read_project
from counterlens.gui.studies.dialog import StudyDialog
from driver import LEFT

SMALL, LARGE = 0, 1


@pytest.fixture
def cells(tmp_path):
    """The model goes by the size of the nucleus alone. It has no examples of its third class."""
    for label, radius in (("Small", 5), ("Large", 8)):
        (folder := tmp_path / "cells" / label).mkdir(parents=True)
        for number in range(3):
            Image.fromarray(parted.cell(nucleus=radius, centre=(23 + number, 24)).pixels).save(folder / f"{number}.png")
    (tmp_path / "cells.parts").write_bytes(parted.taught())
    return tmp_path / "cells"


@pytest.fixture
def panel(app, cells, tmp_path):
    classes = ("Small", "Large", "Other")
    model = parted.model(tmp_path, classes, corner=[(0, 0, 0)] * 3, dark=(0, 100, 0), offsets=(0, -4, -9))
    app.window.opener.open_model(model)
    app.drop(cells / "Small" / "0.png")
    app.menu("Ask about Attributes")
    app.settle()
    choose(app, app.window.attributes.sources, "borrowed")
    return app.window.attributes


def choose(app, box, key):
    app.choose(box, key)
    app.settle()


def offer(panel):
    (button,) = (each for each in panel.error.findChildren(QPushButton) if each.isVisible())
    return button


def get_ready(app, panel, cells):
    app.drop(cells.with_suffix(".parts"))
    app.give_file(cells, lambda: app.click(offer(panel)))
    choose(app, panel.changes.towards, LARGE)


def explain(app):
    app.click(app.window.attributes.explain_button)
    app.settle()
    return app.window.attribute_results.result


def test_from_no_parts_to_a_chosen_donors_table_and_its_files(app, panel, cells, tmp_path):
    form, results = panel.changes.borrowing, app.window.attribute_results
    assert offer(panel).text() == "Teach Parts…" and not panel.explain_button.isEnabled()
    get_ready(app, panel, cells)
    assert panel.changes.towards.count() == 1 and app.captions[1].scores.startswith("Large")
    assert (form.donors.count(), form.donors.currentRow()) == (4, 0)
    result = explain(app)
    assert result.contributions[0].name == "Nucleus size" and result.target_reached
    holds = {row.name: row.loan.holds for row in result.contributions if row.loan.holds}
    assert holds == {"Cytoplasm size": ("nucleus",)}
    assert "the nucleus the size" in QTextDocumentFragment.fromHtml(results.sentence.text()).toPlainText()
    assert app.captions[1].title == "All 6 changes" and app.window.stage.donor.isVisible()
    assert app.stage_share >= 0.5 and not app.cut_off
    assert app.window.minimumSizeHint().width() <= 1366 and app.window.minimumSizeHint().height() <= 700

    other = next(row for row in (1, 2, 3) if result.borrowing.shown.name not in form.donors.item(row).toolTip())
    QTest.mouseClick(form.donors.viewport(), LEFT, pos=form.donors.visualItemRect(form.donors.item(other)).center())
    app.click(form.loans.ticks["Nucleus size"])
    app.settle()
    assert app.captions[1].scores.startswith("Small")
    result = explain(app)
    assert result.borrowing.shown.name in form.donors.item(other).toolTip() and not result.class_changed

    app.menu_with_file("Table as CSV", tmp_path / "table.csv")
    rows = list(csv.DictReader((tmp_path / "table.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert {row["donor"] for row in rows} == {result.borrowing.shown.name} and len(rows) == 5
    app.menu_with_file("Report as HTML", tmp_path / "report.html")
    assert "Nucleus size" in (tmp_path / "report.html").read_text(encoding="utf-8")
    app.menu_with_file("Save", saved := tmp_path / "cell.counterlens")
    assert len(read_project(saved).tables.rows) == 2
    app.drop(cells / "Large" / "0.png")
    assert not form.donors.isVisible() and app.document.question.attributes.donor is None
    app.drop(saved)
    assert form.donors.currentRow() == other and not form.loans.ticks["Nucleus size"].isChecked()


def test_several_pictures_the_glance_and_a_study(app, panel, cells):
    results = app.window.attribute_results
    app.window.part_actions.controller.set_folder(cells)
    app.drop(cells.with_suffix(".parts"))
    assert not panel.error.isVisible()  # The folder that they were taught on lends.
    choose(app, panel.changes.towards, LARGE)
    panel.changes.borrowing.donors.setCurrentRow(2)
    app.menu_with_file("Add Pictures", cells / "Small" / "1.png")
    assert results.comparison.rows[1][:3] == ["1.png", "Small", "Large"] and results.comparison.rows[0][-1] == "Control"

    app.menu("Model at a Glance")
    app.settle()
    header, *rows = results.glance.table.rows
    assert [row[0] for row in rows] == ["Small", "Large"] and "generated" not in results.glance.key.text()
    assert all(row[header.index("Nucleus size")].startswith("−") for row in rows)

    app.window.studies.ask(cells)
    app.settle()
    dialog = app.window.findChild(StudyDialog)
    dialog.with_attributes.setChecked(True)
    app.click(dialog.start_button)
    (window,) = app.window.studies.views.values()
    app.qtbot.waitUntil(lambda: bool(window.findings and window.findings.is_finished), timeout=60_000)
    assert "Nucleus size" in window.findings.shares[0][1]


def test_a_study_lends_with_its_own_parts(app, panel, cells, tmp_path):
    plan = StudyPlan(cells, app.document.subject.model, SearchSettings(max_calls=4), parts=cells.with_suffix(".parts"))
    folders.study(plan, tmp_path / "study")
    app.give_file(tmp_path / "study", lambda: app.click(panel.changes.borrowing.examples_button))
    choose(app, panel.changes.towards, LARGE)
    assert explain(app).contributions[0].name == "Nucleus size"


def test_examples_without_classes_are_refused_and_other_sources_still_work(app, panel, cells, tmp_path):
    get_ready(app, panel, cells)
    (tmp_path / "loose").mkdir()
    Image.fromarray(parted.cell().pixels).save(tmp_path / "loose" / "cell.png")
    app.give_file(tmp_path / "loose", lambda: app.click(panel.changes.borrowing.examples_button))
    assert "No example has a class" in panel.error.message.text() and not panel.explain_button.isEnabled()
    choose(app, panel.sources, "edits")
    app.click(panel.changes.switches.rows["Zoom"].buttons["up"])
    app.settle()
    result = explain(app)
    assert result.borrowing is None and result.settings.examples is None


def test_with_nothing_ticked_nothing_is_borrowed(app, panel, cells):
    get_ready(app, panel, cells)
    app.document.ask(app.document.question.changing(changes=()))
    app.settle()
    assert explain(app) is None and "Tick something" in app.window.banner.message.text()
