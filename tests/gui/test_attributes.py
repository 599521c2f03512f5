import csv
import shutil

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox, QPushButton

from counterlens.core import read_picture, read_project
from counterlens.core.examples import EXAMPLES
from marked import leaks, marked, text_of
from toys import DOTTED, EOSINOPHIL, NEUTROPHIL

CAT = next(each.picture for each in EXAMPLES if each.title == "Cat")


@pytest.fixture
def panel(app):
    app.open(NEUTROPHIL)
    bar = app.window.modes.tabBar()
    QTest.mouseClick(bar, Qt.MouseButton.LeftButton, pos=bar.tabRect(1).center())
    app.settle()
    return app.window.attributes


def turn(app, name, direction):
    app.click(app.window.attributes.changes.switches.rows[name].buttons[direction])
    app.settle()


def explain(app):
    app.click(app.window.attributes.explain_button)
    app.settle()
    return app.window.attribute_results.result


def choose(app, box, key):
    app.choose(box, key)
    app.settle()


def sentence(app):
    return QTextDocumentFragment.fromHtml(app.window.attribute_results.sentence.text()).toPlainText()


def test_from_a_proposal_to_a_table_its_animation_and_its_exports(app, panel, tmp_path):
    results, rows = app.window.attribute_results, panel.changes.switches.rows
    assert (rows["Large cell"].value.text(), rows["Red granules"].value.text()) == ("yes", "no")
    choose(app, panel.changes.towards, 1)
    assert rows["Red granules"].value.text() == "no → yes"
    assert app.captions[1].title == "Preview" and app.captions[1].scores.startswith("Eosinophil")
    turn(app, "Large cell", "up")
    explain(app)
    assert sentence(app).startswith("Turning Red granules up changes Neutrophil")
    assert "Large cell. Result: already present" in results.row_notes.text()
    assert results.headline.mark.text() == "Firm" and app.stage_share >= 0.5 and not app.cut_off
    assert app.window.minimumSizeHint().width() <= 1366 and app.window.minimumSizeHint().height() <= 700

    app.menu("One Step Back")
    assert app.captions[1].title == "Original"
    app.menu("Copy the Table")
    assert QApplication.clipboard().text().splitlines()[1].startswith("↑ Red granules\t+9")
    app.menu_with_file("Table as CSV", tmp_path / "table.csv")
    saved = csv.DictReader((tmp_path / "table.csv").read_text("utf-8-sig").splitlines())
    assert [row["attribute"] for row in saved] == ["Red granules", "Large cell"]


def test_no_change_is_an_error_beside_the_switches(app, panel):
    assert explain(app) is None
    assert panel.error.isVisible() and "No change is requested" in panel.error.message.text()


def test_results_come_back_from_a_project_and_go_out_of_date_with_the_model(app, panel, start, tmp_path):
    turn(app, "Red granules", "up")
    explain(app)
    app.menu_with_file("Add Pictures", EOSINOPHIL)
    assert [row[0] for row in app.window.attribute_results.comparison.rows[1:]] == ["neutrophil.png", "eosinophil.png"]
    app.menu_with_file("Save Project", tmp_path / "cells.counterlens")

    again = start()
    again.drop(tmp_path / "cells.counterlens")
    results = again.window.attribute_results
    assert results.isVisible() and not results.out_of_date.isVisible()
    assert results.comparison.rows == app.window.attribute_results.comparison.rows
    assert again.window.attributes.changes.switches.changes == panel.changes.switches.changes
    choose(again, again.window.source.models, "blood-cells-flawed")
    assert results.out_of_date.isVisible()
    again.menu("Save Project")
    again.settle()


def test_rows_reach_the_next_pictures_project_only_on_request(app, panel, tmp_path):
    results = app.window.attribute_results
    turn(app, "Blue cytoplasm", "up")
    explain(app)
    app.drop(EOSINOPHIL)
    assert (results.result, app.captions[1].title) == (None, "Preview")
    app.menu_with_file("Save Project", tmp_path / "a.counterlens")
    assert not read_project(tmp_path / "a.counterlens").tables.rows
    explain(app)
    results.tabs.setCurrentIndex(1)
    results.carry.click()
    app.menu("Save Project")
    results.tabs.setCurrentIndex(0)
    app.drop(NEUTROPHIL)
    report = results.export_button.menu().actions()[-1]
    assert (results.result, report.isEnabled()) == (None, False)
    explain(app)
    assert report.isEnabled()
    assert [row.name for row in app.document.tables.rows] == ["eosinophil.png", "neutrophil.png"]


def test_rows_about_a_namesake_are_shown_apart_and_are_unsaved_work(app, panel, tmp_path):
    first, second = marked(NEUTROPHIL, tmp_path, "a"), marked(EOSINOPHIL, tmp_path, "b")
    app.drop(first)
    turn(app, "Blue cytoplasm", "up")
    explain(app)
    app.menu_with_file("Add Pictures", second)
    results = app.window.attribute_results
    assert not results.out_of_date.isVisible()
    assert explain(app) is app.document.picture_rows[0]
    assert [row[0] for row in results.comparison.rows[1:]] == [f"{first.name} (2)", first.name]
    app.answer(QMessageBox.StandardButton.Cancel)
    app.drop(DOTTED)
    assert len(app.document.tables.rows) == 2

    results.tabs.setCurrentIndex(1)
    results.carry.click()
    app.drop(DOTTED)
    assert app.document.subject.file == DOTTED and app.window.autosave.write_now()
    app.answer(QMessageBox.StandardButton.Cancel)
    assert not app.window.close()


def test_a_numbered_picture_has_one_number_and_no_name_in_any_export(app, panel, start, tmp_path):
    def export(app, *entries):
        for entry in entries:
            app.when_modal(lambda: QApplication.activeModalWidget().accept())
            app.menu(entry)
            app.activate()
            app.settle()

    (out := tmp_path / "out").mkdir()
    app.window.preferences.set("save_folder", str(out))
    app.menu("Number Pictures")
    app.drop(marked(NEUTROPHIL, tmp_path, "a"))
    turn(app, "Blue cytoplasm", "up")
    explain(app)
    export(app, "Export for labelme", "Report as HTML", "Report as PDF", "Animation as", "Pictures as", "Table as")
    app.menu_with_file("Add Pictures", second := marked(EOSINOPHIL, tmp_path, "b"))
    export(app, "Table as")
    app.menu_with_file("All Files", out)
    app.menu("Copy the Table")
    copied = [line.split("\t")[0] for line in QApplication.clipboard().text().splitlines()[1:]]
    assert copied == ["picture-0001.png", "picture-0002.png"]

    again = start()
    again.drop(second)
    export(again, "Export as a Label", "Export for labelme")
    assert leaks(out) == []
    assert [len(list(out.glob(f"picture-000{number}-*"))) for number in (1, 2)] == [6, 2]
    for name in ("segments.json", "report.html", "report.pdf", "attributes.csv"):
        assert "picture-0001.png" in text_of(out / f"picture-0001-{name}")


def test_a_cat_gets_photo_edits_and_is_refused_by_the_pack_with_the_reason(app, panel):
    app.drop(CAT)
    assert panel.sources.source == "edits" and not panel.error.isVisible()
    choose(app, panel.sources, "blood-cells")
    assert "cannot reproduce chelsea.png" in panel.error.message.text() and not panel.explain_button.isEnabled()
    app.click(next(button for button in panel.error.findChildren(QPushButton) if button.isVisible()))
    app.settle()
    assert "Zoom" in panel.changes.switches.rows and panel.explain_button.isEnabled()


def test_an_edit_of_chosen_segments_at_a_chosen_strength(app, panel):
    choose(app, panel.sources, "edits")
    panel.only_selection.click()
    assert "Click segments" in panel.error.message.text()
    scene = app.document.explainer.scene
    app.document.select([int(scene.ids[64, 64])])
    app.settle()
    turn(app, "Brightness", "down")
    QTest.keyClick(panel.changes.switches.rows["Brightness"].slider, Qt.Key.Key_PageUp)
    result = explain(app)
    assert result.contributions[0].strength == 48 / 128 and "down by 48 grey levels" in sentence(app)
    assert np.array_equal((result.pictures[0] != result.outcome.picture).any(axis=2), scene.ids == scene.ids[64, 64])


def test_a_new_sample_is_explained_without_the_encoder(app, panel):
    app.click(panel.sample_button)
    app.settle()
    turn(app, "Vacuoles", "down")
    assert f"Sample {explain(app).sample}" == app.document.subject.picture.name


def test_an_untrained_pack_is_trained_and_then_gives_a_glance(app, panel, toy_pack, tmp_path):
    folder = shutil.copytree(toy_pack, tmp_path / "tints", ignore=shutil.ignore_patterns("shift*"))
    app.menu_with_file("Open a Pack", folder / "manifest.json")
    app.click(next(button for button in panel.error.findChildren(QPushButton) if button.text() == "Train…"))
    dialog = app.window.attribute_actions.training
    app.click(dialog.train_button)
    app.qtbot.waitUntil(dialog.progress.isVisible)
    app.click(dialog.progress.cancel_button)
    app.settle()
    assert panel.sources.findData("tints trained") < 0
    dialog.effort.setValue(0.02)
    app.click(dialog.train_button)
    app.settle()
    assert dialog.report.isVisible() and panel.sources.source == "tints trained"
    dialog.close()

    app.menu("Model at a Glance")
    app.settle()
    results, glance = app.window.attribute_results, app.document.tables.glance
    assert results.glance.isVisible() and results.glance.pairs.count() == len(glance.explanations)
    results.glance.pairs.setCurrentRow(0)
    QTest.keyClick(results.glance.pairs, Qt.Key.Key_Return)
    assert results.result is glance.explanations[0] and not results.glance.isVisible()
    assert np.array_equal(app.window.stage.before.layer.pixels, results.result.pictures[0])  # Not the open picture.


@pytest.mark.parametrize("how", ["Esc", "button"])
def test_stopping_a_batch_keeps_its_finished_rows(app, panel, how):
    turn(app, "Blue cytoplasm", "up")
    lane, stages = app.window.attribute_controller.lane, []
    lane.progressed.connect(lambda progress: stages.append(progress.stage))
    app.window.attribute_controller.explain_others(
        [EOSINOPHIL, *[NEUTROPHIL] * 1000], app.document.question.attribute_settings
    )
    app.qtbot.waitUntil(lambda: "Explaining neutrophil.png" in stages, timeout=30_000)
    if how == "Esc":
        app.key("Esc")
    else:
        app.qtbot.waitUntil(app.cancel_in_status_bar)
    app.settle()
    rows = app.document.tables.rows
    assert rows[0].name == "eosinophil.png" and len(rows) < 1001


def test_explain_works_after_the_preparation_was_cancelled(app, panel):
    turn(app, "Red granules", "up")
    panel.keep_rest.click()
    app.window.escape()
    assert app.window.attribute_controller.explainer is None
    assert explain(app).class_changed


def test_a_question_asked_while_the_pack_loads_is_not_forgotten(app, panel):
    panel.keep_rest.click()
    app.window.source.class_clicked.emit(1)
    assert explain(app).settings.towards == app.document.ranking()[1].index


def test_a_typed_class_counts_and_an_unknown_one_gets_a_message(app, panel):
    choose(app, panel.changes.towards, 0)
    panel.changes.towards.setEditText("platelet")
    assert explain(app) is None
    assert "“platelet” is no class" in panel.error.message.text()
    panel.changes.towards.setEditText("eosinophil")
    assert explain(app).settings.towards == 1


def test_a_whole_name_is_taken_as_it_is_typed(app, panel):
    QTest.keyClicks(panel.changes.towards, "eosinophil")
    app.settle()
    assert app.document.question.attributes.towards == 1 and panel.changes.switches.changes


def test_a_proposal_ends_with_its_picture(app, panel):
    choose(app, panel.changes.towards, 1)
    assert panel.changes.switches.changes
    app.drop(DOTTED)
    assert (panel.changes.towards.currentText(), panel.changes.switches.changes) == ("", ())


def test_explain_stays_under_the_pointer(app, panel):
    def place():
        app.settle()
        return panel.explain_button.mapTo(app.window, panel.explain_button.rect().center())

    first = place()
    assert explain(app) is None and place() == first
    turn(app, "Red granules", "up")
    assert explain(app) and place() == first
    app.click(panel.fold)
    assert place() == first


def test_switches_set_by_hand_are_neither_proposed_over_nor_taken_for_a_proposal(app, panel):
    choose(app, panel.changes.towards, 1)
    (proposed,) = panel.changes.switches.changes
    turn(app, proposed.name, None)
    app.click(panel.keep_rest)
    app.settle()
    assert panel.changes.switches.changes == ()
    app.click(panel.changes.reset_button)
    turn(app, proposed.name, proposed.direction)
    app.drop(EOSINOPHIL)
    assert panel.changes.switches.changes == app.document.question.attributes.changes == (proposed,)


def test_a_number_counts_as_it_is_typed_and_looking_numbers_no_picture(app, panel):
    app.window.workbench.number_pictures(True)
    app.click(panel.fold)
    panel.options.budget.selectAll()
    QTest.keyClicks(panel.options.budget, "64")
    turn(app, "Red granules", "up")
    assert explain(app).settings.budget == 64
    assert app.window.workbench.file_names.of(read_picture(CAT)) == "picture-0001.png"


def test_a_change_outside_the_parts_has_its_own_row_which_a_project_keeps(app, panel, tmp_path):
    app.window.attribute_actions._open_sample(7)
    app.settle()
    turn(app, "Red granules", "up")
    explain(app)
    assert app.window.attribute_results.table.rows[-2][::2] == ("Outside their parts", "not credited")
    assert "of Cytoplasm" in panel.changes.switches.rows["Red granules"].title.toolTip()
    app.menu_with_file("Save", tmp_path / "sample.counterlens")
    assert read_project(tmp_path / "sample.counterlens").tables.rows[0].uncredited
