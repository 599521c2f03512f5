import numpy as np
import parted
from PIL import Image
from PySide6.QtTest import QTest

from counterlens.core import edits, read_project
from counterlens.gui.studies.dialog import StudyDialog
from driver import LEFT


def click(chart, item):
    QTest.mouseClick(chart.viewport(), LEFT, pos=chart.visualItemRect(item).center())


def test_start_is_the_only_click_to_the_chart_and_a_click_there_shows_the_pictures(app, tmp_path):
    plan = parted.plan(tmp_path, parted.tint_model(tmp_path), 6)
    noise = np.random.default_rng(0).integers(0, 256, (parted.SIDE, parted.SIDE, 3), np.uint8)
    Image.fromarray(noise).save(plan.folder / "Pink" / "noise.png")
    app.window.opener.open_model(plan.model)
    app.window.studies.ask(plan.folder, plan.parts)
    app.settle()
    dialog = app.window.findChild(StudyDialog)
    assert "Taught parts: cytoplasm, nucleus, background" in dialog.inventory.remarks.text()
    app.click(dialog.start_button)
    (window,) = app.window.studies.views.values()
    app.qtbot.waitUntil(lambda: bool(window.findings and window.findings.is_finished), timeout=60_000)
    chart = window.pictures.overview.reliance
    assert (
        chart.isVisible()
        and "relies most on the" in window.pictures.reliance.text()
        and window.pictures.gallery.view == "outlines"
    )
    assert "never moved" not in window.pictures.notes.text()
    assert window.minimumSizeHint().width() <= 1366
    background = chart.topLevelItem(0).child(0)
    assert (background.text(0), background.text(2)) == ("background", "100%")
    click(chart, background)
    assert {row.file for row in window.pictures.gallery.rows} == {"Pink/1.png", "Pink/3.png", "Pink/5.png"}
    assert "the tint of the background" in window.pictures.overview.reliance_remark.text()
    click(chart, chart.topLevelItem(2))
    assert [row.file for row in window.pictures.gallery.rows] == ["Pink/noise.png"]
    window.pictures.overview.setCurrentIndex(1)
    assert window.pictures.gallery.view == "highlighted"


def test_the_table_follows_the_names_and_is_saved(app, tmp_path):
    plan = parted.plan(tmp_path, parted.nucleus_model(tmp_path), 1, with_parts=False)
    app.window.opener.open_model(plan.model)
    app.drop(plan.folder / "Large" / "0.png")
    table, document = app.window.results.reliance, app.document
    app.explain()
    assert not table.isVisible()
    dark = np.unique(document.explainer.scene.ids[parted.cell().ids == 2]).tolist()
    document.edit("Name", edits.describe(document.segments, dark, name="Nucleus"))
    app.settle()
    assert table.isVisible() and [(row[0], row[2]) for row in table.rows[1:]] == [("Nucleus", "100%"), ("rest", "0%")]
    measured = document.explanation.reliance
    app.menu_with_file("Save", tmp_path / "cell.counterlens")
    assert read_project(tmp_path / "cell.counterlens").explanation.reliance == measured
