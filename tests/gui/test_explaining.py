from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QTextDocumentFragment, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from counterlens.core.models.scales import PERCENT
from counterlens.core.results.phrases import Note, score_caption
from counterlens.gui.editor.pointing import PickBackground
from counterlens.gui.tasks.lanes import Worker
from counterlens.gui.widgets.controls import notes_as_html
from counterlens.gui.widgets.picture_tile import PictureTile
from driver import NO_BUTTON, NO_KEY
from material import pictures
from toys import DOT, DOTTED, EOSINOPHIL, NEUTROPHIL


def ask_why_not(app, text):
    target = app.window.question.target
    target.lineEdit().selectAll()
    QTest.keyClicks(target, text)
    target.completer().popup().hide()


def shows(app, pixels):
    return np.array_equal(app.window.stage.after.layer.pixels[..., :3], pixels)


def start_endless_search(app):
    """Blur cannot change this cell's class."""
    app.open(NEUTROPHIL)
    app.click(app.window.question.fold)
    app.choose(app.window.question.form.fill, "blur")
    app.window.question.form.max_calls.setValue(1_000_000)
    app.click(app.window.question.explain_button)
    app.qtbot.waitUntil(lambda: app.captions[1].title == "Best so far")


def test_the_answer_comes_first_and_the_table_fills_after(app):
    app.open(EOSINOPHIL)
    first_values = []
    app.window.results.table.model().rowsInserted.connect(lambda: first_values.append(app.document.contributions))
    explanation, table = app.explain(), app.window.results.table
    assert first_values[0] is None
    assert app.sentence.startswith(f"Replacing these {len(explanation.segments)} segments")
    shown = [table.topLevelItem(row).text(2) for row in range(len(explanation.segments))]
    assert shown == [PERCENT.change(value) for value in sorted(app.document.contributions.values)]
    assert shows(app, explanation.pictures[-1])


def test_the_target_is_searchable_and_reached(app):
    app.open(EOSINOPHIL)
    ask_why_not(app, "nocy")
    assert app.window.question.target.completer().currentCompletion() == "Monocyte"
    ask_why_not(app, "monocyte")
    assert app.explain().outcome.label == "Monocyte"


@pytest.mark.parametrize(("text", "cause"), [("Platelet", "no class “Platelet”"), ("eosinophil", "already says")])
def test_a_bad_target_gets_a_message_and_the_result_stays(app, text, cause):
    app.open(EOSINOPHIL)
    before = app.explain()
    ask_why_not(app, text)
    assert app.explain() is before
    assert app.window.question.error.isVisible()
    assert cause in app.window.question.error.message.text()


def test_one_segment_gets_a_message(app, tmp_path):
    Image.new("RGB", (64, 64), "pink").save(tmp_path / "flat.png")
    app.open(tmp_path / "flat.png")
    app.choose(app.window.segments.method, "felzenszwalb")
    assert app.explain() is None
    assert "only one segment" in app.window.question.error.message.text()


def test_cancel_frees_the_window_and_keeps_the_closest_picture(app):
    start_endless_search(app)
    assert "of 1,000,000 sets tried" in app.window.question.progress.count.text()
    app.click(app.window.question.progress.cancel_button)
    assert not app.window.question.progress.isVisible()
    app.settle()
    assert app.document.explanation.status == "cancelled"
    assert app.sentence.startswith("Stopped before finding")
    assert (app.captions[1].title, app.window.results.headline.mark.text()) == ("Closest", "No answer")


def test_a_new_run_replaces_the_old(app):
    start_endless_search(app)
    app.choose(app.window.question.form.fill, "inpaint")
    explanation = app.explain()
    assert (explanation.status, explanation.fill) == ("found", "inpaint")


def test_another_picture_stops_the_search_and_drops_its_result(app):
    start_endless_search(app)
    app.drop(EOSINOPHIL)
    assert app.document.explanation is None
    assert not app.window.results.isVisible()


def test_another_picture_starts_with_no_result(app):
    app.open(EOSINOPHIL)
    app.explain()
    app.drop(NEUTROPHIL)
    assert app.document.explanation is None
    assert not app.window.results.isVisible()
    assert not app.window.isWindowModified()
    assert not app.window.results.export_button.menu().isEnabled()


def test_closing_in_mid_run_leaves_no_thread(app):
    start_endless_search(app)
    workers = app.window.findChildren(Worker)
    app.window.close()
    assert workers
    assert not any(worker.isRunning() for worker in workers)


def test_a_result_is_out_of_date_while_its_inputs_differ(app):
    app.open(EOSINOPHIL)
    app.explain()
    marked = []
    for model in ("blood-cells-flawed", "blood-cells"):
        app.choose(app.window.source.models, model)
        app.settle()
        marked.append(app.window.results.out_of_date.isVisible())
    app.window.segments.detail.setValue(20)
    app.settle()
    assert [*marked, app.window.results.out_of_date.isVisible()] == [True, False, True]


def test_the_animation_steps_scrubs_plays_and_pauses(app):
    app.open(EOSINOPHIL)
    explanation, player = app.explain(), app.window.results.player
    showing = lambda step: shows(app, explanation.pictures[step])  # noqa: E731
    assert (showing(-1), app.captions[1].title) == (True, "Changed")
    QTest.keyClick(player.slider, Qt.Key.Key_Home)
    assert (showing(0), app.captions[1].title) == (True, "Original")
    QTest.keyClick(player.slider, Qt.Key.Key_Right)
    assert showing(1) and app.captions[1].title.startswith(f"1 of {len(explanation.segments)}: without Segment")
    best = sorted((trace.at(1) for trace in explanation.traces), key=lambda each: -each.probability)
    assert app.captions[1].remark == " · ".join(map(score_caption, best[:2]))
    player.slider.setValue(player.slider.value() + 1)
    assert "%" not in "".join(app.captions[1])
    QTest.keyClick(player.slider, Qt.Key.Key_End)
    assert showing(-1)
    app.menu("One Step Back")
    assert showing(-2)
    app.click(player.play_button)
    app.qtbot.waitUntil(lambda: not player.playing)
    assert showing(-1)
    app.click(player.play_button)
    app.click(player.play_button)
    assert not player.playing
    assert not showing(-1)


def test_hovering_links_the_table_and_the_canvas(app):
    app.open(EOSINOPHIL)
    explanation, table, canvas = app.explain(), app.window.results.table, app.window.canvas
    segment = explanation.segments[0]
    inside = np.argwhere(explanation.scene.ids == segment)
    app.hover(*inside[len(inside) // 2][::-1] + 0.5)
    (item,) = table.selectedItems()
    assert item.text(0) == f"Segment {segment}"
    app.hover(*np.argwhere(~explanation.scene.mask(explanation.segments))[0][::-1] + 0.5)
    assert not table.selectedItems()
    before = canvas.overlay_item.image.copy()
    app.mouse(QEvent.Type.MouseMove, table.viewport(), table.visualItemRect(item).center())
    assert canvas.highlighted == (segment,)
    assert not np.array_equal(before, canvas.overlay_item.image)


def test_the_canvas_shows_the_picture_upright_and_zooms_at_the_pointer(app):
    app.open(DOTTED)
    canvas = app.window.canvas
    colour_at_dot = lambda: canvas.viewport().grab().toImage().pixelColor(app.on_canvas(*DOT).toPoint()).getRgb()  # noqa: E731
    assert colour_at_dot()[:3] == (38, 166, 77)
    width, at = canvas.view.viewRect().width(), app.on_canvas(*DOT)
    phase = Qt.ScrollPhase.NoScrollPhase
    wheel = QWheelEvent(at, canvas.mapToGlobal(at), QPoint(), QPoint(0, 600), NO_BUTTON, NO_KEY, phase, False)
    QApplication.sendEvent(canvas.viewport(), wheel)
    app.settle()
    assert canvas.view.viewRect().width() < width / 2
    assert colour_at_dot()[:3] == (38, 166, 77)


def test_exports(app, tmp_path):
    app.open(EOSINOPHIL)
    app.explain()
    app.menu_with_file("Animation as GIF", tmp_path / "moving")
    app.menu_with_file("Pictures as PNG", tmp_path / "still.png")
    for _ in range(2):
        app.menu_with_file("All Files", tmp_path)
    assert Image.open(tmp_path / "moving.gif").n_frames > 3
    assert Image.open(tmp_path / "still.png").width > 900
    assert len(list(tmp_path.glob("explanation*/counterfactual.png"))) == 2


def test_the_window_fits_a_small_laptop_with_everything_open(app):
    app.open(EOSINOPHIL)
    app.click(app.window.question.fold)
    app.explain()
    least = app.window.minimumSizeHint()
    assert least.width() <= 1366
    assert least.height() <= 690


def test_ctrl_e_and_return_explain_from_inside_the_class_box(app):
    app.open(EOSINOPHIL)
    for keys, wanted in (("Ctrl+E", "Monocyte"), ("Return", "Neutrophil")):
        app.window.question.target.setFocus()
        ask_why_not(app, wanted)
        app.activate()
        app.key(keys)
        assert app.document.explanation.target.label == wanted


def offered_by(app, entry):
    offered = []

    def look():
        dialog = QApplication.activeModalWidget()
        offered.extend(dialog.selectedFiles())
        dialog.reject()

    app.when_modal(look)
    app.menu(entry)
    app.activate()
    return Path(*offered)


def test_files_are_offered_under_the_pictures_name_where_the_last_was_saved(app, tmp_path):
    app.open(EOSINOPHIL)
    app.explain()
    app.menu_with_file("Pictures as PNG", tmp_path / "still.png")
    (model := tmp_path / "models" / "broken.onnx").parent.mkdir()
    model.write_text("no model")
    app.menu_with_file("Open Model", model)
    assert offered_by(app, "Save Project") == tmp_path / "eosinophil.counterlens"
    assert offered_by(app, "Report as PDF") == tmp_path / "eosinophil-report.pdf"
    app.window.workbench.number_pictures(True)
    assert offered_by(app, "Animation as GIF").name == "picture-0001-animation.gif"


def test_the_tabs_stay_under_the_pointer(app):
    app.open(EOSINOPHIL)
    bar, places = app.window.modes.tabBar(), set()
    for index in (0, 1, 0):
        bar.setCurrentIndex(index)
        app.settle()
        places.add(bar.mapToGlobal(bar.tabRect(0).center()).x())
    assert len(places) == 1


def test_each_warning_stands_apart_and_stays_text(app):
    notes = [Note("<b>One</b>.", True), Note("Two.", True), Note("Three.", True), Note("<i>Plain"), Note("words.")]
    text = QTextDocumentFragment.fromHtml(notes_as_html(notes, app.window.palette())).toPlainText()
    assert list(filter(None, text.splitlines())) == ["⚠ <b>One</b>.", "⚠ Two.", "⚠ Three.", "<i>Plain words."]


def test_a_long_caption_keeps_its_start_and_its_score(app):
    tile = PictureTile()
    tile.resize(150, 150)
    name, score = tile.fitted("Neutrophil with a segmented nucleus and toxic granules 75%").split("…")
    assert (name[:10], score) == ("Neutrophil", " 75%")


def test_the_last_animation_cannot_play_over_a_running_search(app):
    app.open(NEUTROPHIL)
    app.explain()
    app.click(app.window.question.fold)
    app.choose(app.window.question.form.fill, "blur")
    app.window.question.form.max_calls.setValue(1_000_000)
    app.click(app.window.question.explain_button)
    player = app.window.results.player
    app.qtbot.waitUntil(lambda: app.captions[1].title == "Best so far")
    app.menu("One Step Back")
    app.menu("Play or Pause")
    assert (app.captions[1].title, player.playing) == ("Best so far", False)


def test_a_result_without_a_table_offers_none_to_copy(app):
    app.open(EOSINOPHIL)
    app.explain()
    copy = next(each for each in app.window.exporter.menu.actions() if "Copy" in each.text())
    assert copy.isEnabled()
    app.window.question.form.max_calls.setValue(1)
    assert not app.explain().found and not copy.isEnabled()


def test_a_finding_shows_the_empty_field_and_its_button_asks_the_next_question(app, shared, tmp_path):
    cell = next(cell for cell, truth in pictures(shared / "blood" / "cells.zip", 30) if truth == "Lymphocyte")
    Image.fromarray(cell.pixels).save(tmp_path / "cell.png")
    results = app.window.results
    app.open(EOSINOPHIL)
    app.explain()
    assert results.headline.mark.text() == "Firm"
    assert not results.step_button.isVisible()
    app.drop(tmp_path / "cell.png")
    app.explain()
    assert app.sentence.startswith("An empty field is also Lymphocyte")
    assert (app.captions[1].title, results.headline.mark.text()) == ("Empty field", "No answer")
    assert results.advice.isVisible() and not results.table.isVisible()
    app.click(results.step_button)
    assert app.window.modes.asks_attributes


def test_one_click_picks_the_background(app):
    app.open(DOTTED)
    app.window.toolbox.pick(PickBackground)
    app.drag(DOT)
    picked = tuple(app.document.subject.picture.pixels[DOT[::-1]])
    assert app.explain().background == picked
    app.click(app.window.toolbox.current.options)
    assert app.explain().background != picked


def test_the_papers_search_brings_its_segments_and_takes_them_away_again(app):
    app.open(EOSINOPHIL)
    app.click(app.window.question.fold)
    app.choose(app.window.segments.method, "quickshift")
    app.settle()
    for search, method in (("thorough", "quickshift"), ("paper", "quickshift"), ("", "slic"), ("paper", "quickshift")):
        app.choose(app.window.question.form.search, search)
        app.settle()
        assert app.document.subject.segmentation.method == method
