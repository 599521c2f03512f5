import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QAccessible, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolButton, QWidget

from counterlens.core.results.phrases import Note
from counterlens.gui.widgets.images import to_picture
from driver import LEFT, NO_BUTTON, NO_KEY
from toys import DOT, DOTTED, EOSINOPHIL, NEUTROPHIL

GREEN = (38, 166, 77)


@pytest.fixture
def stage(app):
    """The answer is the green dot."""
    app.open(DOTTED, "blood-cells-flawed")
    app.explain()
    app.window.canvas.setFocus()
    return app.window.stage


def colour(app, side, point):
    """As it is on screen, on the left or the right."""
    stage = app.window.stage
    at = app.on_canvas(*point).toPoint() + QPoint(stage.after.x() * side, 0)
    return stage.grab().toImage().pixelColor(at).getRgb()[:3]


def test_the_stage_has_half_of_the_window_and_stays_put_through_a_search(app):
    app.open(NEUTROPHIL)
    app.window.resize(1366, 768)
    app.settle()
    stage, places = app.window.stage, set()
    whole = stage.geometry()
    app.click(app.window.question.explain_button)
    places.add(stage.canvas.geometry())
    app.window.segment_controller.lane.progressed.connect(lambda _: places.add(stage.canvas.geometry()))
    assert app.stage_share >= 0.5 and not app.cut_off
    assert (stage.geometry(), places) == (whole, {stage.canvas.geometry()})
    for fold in (app.window.results.details, app.window.question.fold):
        app.click(fold)
    assert app.stage_share >= 0.5 and not app.cut_off and app.window.results.chart.isVisible()


def test_both_sides_zoom_and_pan_together(app, stage):
    assert colour(app, 0, DOT) == GREEN != colour(app, 1, DOT)
    width, at = stage.canvas.view.viewRect().width(), app.on_canvas(*DOT)
    turn = (QPoint(), QPoint(0, 600), NO_BUTTON, NO_KEY, Qt.ScrollPhase.NoScrollPhase, False)
    QApplication.sendEvent(stage.after, QWheelEvent(at, stage.after.mapToGlobal(at), *turn))
    app.settle()
    app.mouse(QEvent.Type.MouseButtonPress, stage.after, QPoint(300, 300), LEFT, LEFT)
    app.mouse(QEvent.Type.MouseMove, stage.after, QPoint(200, 330), NO_BUTTON, LEFT)
    app.settle()
    stage.grab()
    assert stage.canvas.view.viewRect().width() < width / 2
    assert (app.on_canvas(*DOT) - at - QPointF(-100, 30)).manhattanLength() < 3
    assert colour(app, 0, DOT) == GREEN != colour(app, 1, DOT)


def test_each_view_has_its_key_and_the_wipe_follows_its_edge(app, stage):
    app.key("Shift+Y")
    assert stage.canvas.size() == stage.size() and colour(app, 0, DOT) != GREEN
    QTest.keyClick(stage.edge, Qt.Key.Key_End)
    assert colour(app, 0, DOT) == GREEN
    app.mouse(QEvent.Type.MouseMove, stage.edge, stage.edge.mapFromParent(QPoint(200, 50)), NO_BUTTON, LEFT)
    assert abs(stage.after.x() - 200) <= 1
    app.key("J")
    red, green, blue = colour(app, 1, DOT)
    assert red > green > 2 * blue and len(set(colour(app, 1, (10, 118)))) == 1
    app.key("H")
    assert stage.canvas.size() == stage.size() and not stage.after.isVisible()
    app.explain()
    assert stage.view == "wipe"


def test_a_large_picture_keeps_its_own_pixels_and_the_models_are_one_key_away(app, tmp_path):
    pixels = np.array(Image.open(DOTTED).convert("RGB").resize((1024, 1024)))
    pixels[800:1000:4, 100:300] = pixels[801:1000:4, 100:300] = 190  # Too fine for the model.
    Image.fromarray(pixels).save(tmp_path / "large.png")
    app.open(tmp_path / "large.png", "blood-cells-flawed")
    explanation, stage = app.explain(), app.window.stage
    assert app.captions[1].remark == "What changed is at the model's size, 128×128"
    stage.canvas.look_at(app.document.subject.picture.box._make((150, 850, 250, 950)))
    stage.canvas.setFocus()
    app.settle()

    def contrast(widget):
        return np.ptp(to_picture(widget.grab().toImage(), "").pixels[200:300, 200, 1])

    own = contrast(stage.after)
    app.key("A")
    assert app.captions[1].remark == "As the model saw it, 128×128"
    assert max(contrast(stage.before), contrast(stage.after)) < own / 2
    assert np.array_equal(stage.after.layer.pixels, explanation.pictures[-1])


def test_an_edit_beside_the_result_outdates_it_and_moves_nothing(app, stage):
    mark, place = app.window.results.headline.mark, stage.canvas.geometry()
    app.key("R")
    app.drag((10, 10), (50, 50))
    assert mark.text() == app.captions[1].title == "Out of date" and not app.captions[1].scores
    assert stage.after.layer.veiled and stage.canvas.geometry() == place
    app.key("Shift+Y")
    assert not stage.after.isVisible()
    app.key("Ctrl+Z")
    assert mark.text() == "Firm" and stage.after.isVisible()


def test_a_tool_uncovers_the_canvas_and_a_what_if_is_not_called_the_original(app, stage):
    app.key("A")
    assert stage.before.isVisible()
    app.key("I")
    assert not stage.before.isVisible() and app.captions[0].title == "Original"
    app.drag(DOT)
    assert app.document.what_if and not stage.captions[0].isVisible()


def test_a_small_result_has_no_table_or_chart_and_its_notes_are_a_list(app, stage):
    results = app.window.results
    assert not (results.table.isVisible() or results.notes.isVisible())
    app.click(results.details)
    assert "out of 100: −" in results.row_notes.text() and not results.chart.isVisible()
    results.show_words(["Words."], [Note("<b>One</b>.", True), Note("Two.", True), Note("Plain.")])
    assert results.warnings.isVisible() and results.warnings.text().count("<tr>") == 2
    assert "&lt;b&gt;One" in results.warnings.text() and "One" not in results.notes.text()


def test_a_preview_replaces_an_answer_only_while_the_question_differs(app):
    app.open(EOSINOPHIL)
    app.menu("Ask about Attributes")
    app.settle()
    app.choose(app.window.attributes.sources, "edits")
    app.settle()
    rows, mark = app.window.attributes.changes.switches.rows, app.window.attribute_results.headline.mark
    app.click(rows["Noise"].buttons["up"])
    rows["Noise"].slider.setValue(1)
    app.key("Ctrl+E")
    seen = []
    for direction in ("up", None):
        app.click(rows["Zoom"].buttons[direction])
        app.settle()
        seen.append((app.captions[1].title, mark.text()))
    assert seen == [("Preview", ""), ("Changed", "No answer")] and not app.cut_off


def test_an_attribute_result_alone_can_be_exported_from_any_tab(app, tmp_path):
    app.open(NEUTROPHIL)
    app.menu("Ask about Attributes")
    app.settle()
    app.window.attributes.ask_about(1)
    app.settle()
    app.key("Ctrl+E")
    for tab in range(app.window.modes.count()):
        app.window.modes.tabBar().setCurrentIndex(tab % 2)
        assert app.window.exporter.menu.menuAction().isEnabled()
    app.menu_with_file("Table as CSV", tmp_path / "table.csv")
    assert (tmp_path / "table.csv").exists()


def test_every_control_has_a_name_and_can_be_reached_with_the_tab_key(app, stage):
    window, reached = app.window, set()
    app.key("Shift+Y")
    for _ in range(80):
        window.focusNextChild()
        reached.add(QApplication.focusWidget())
    results = window.results
    wanted = {stage.edge, stage.player.slider, stage.player.play_button, results.export_button, results.details}
    assert wanted | {*stage.switch.findChildren(QToolButton)} <= reached
    inside = [each for each in reached if isinstance(each, QWidget) and window.picture_view.isAncestorOf(each)]
    assert not [each for each in inside if not QAccessible.queryAccessibleInterface(each).text(QAccessible.Text.Name)]
