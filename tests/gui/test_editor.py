"""Each tool, through real mouse and key events."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialogButtonBox

from counterlens.core import ModelChoice, read_picture
from counterlens.core.project.subject import OpenRequest
from counterlens.core.segments.shapes import Point
from counterlens.gui.editor.exchange import PlacementDialog
from counterlens.gui.editor.segment_table import LOCK, NAME
from counterlens.gui.editor.tiles import ScaleDialog
from counterlens.resources import RESOURCES
from driver import LEFT, NO_KEY
from toys import DOT, DOTTED, EOSINOPHIL, NEUTROPHIL

SHIFT, CTRL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier
IS_DOT = (read_picture(DOTTED).pixels == (38, 166, 77)).all(axis=2)


@pytest.fixture
def app(start):
    app = start()
    app.open(DOTTED, "blood-cells-flawed")
    return app


def ids(app):
    return app.document.segments.ids.to_array()


def box(left, top, right, bottom):
    return np.pad(np.ones((bottom - top, right - left), bool), ((top, 128 - bottom), (left, 128 - right)))


def test_the_brush_paints_one_step_per_stroke_and_the_eraser_gives_it_back(app):
    before = ids(app)
    app.key("B")
    for _ in range(3):
        app.key("]")
    app.drag((20, 20), (40, 20), (60, 20))
    assert np.flatnonzero(app.selected_pixels()[:, 40]).tolist() == list(range(16, 24))
    app.drag((60, 20), (60, 60))
    assert (len(app.document.segments.drawn), len(app.document.history.undos)) == (1, 2)
    app.key("N")
    app.drag((100, 100))
    assert len(app.document.segments.drawn) == 2
    painted = ids(app)
    app.key("E")
    app.window.toolbox.current.size.setValue(30)
    app.drag((20, 20), (60, 20), (60, 60), (100, 100))
    assert np.array_equal(ids(app), before)
    app.key("Ctrl+Z")
    assert np.array_equal(ids(app), painted)
    app.key("Ctrl+Y")
    assert np.array_equal(ids(app), before)


def test_rectangles_add_with_shift_and_erase_with_ctrl(app):
    app.key("R")
    app.drag((50, 40), (10, 10))
    app.drag((70, 70), (80, 90), keys=SHIFT)
    app.drag((0, 0), (20, 128), keys=CTRL)
    assert np.array_equal(app.selected_pixels(), box(20, 10, 50, 40) | box(70, 70, 80, 90))


def test_the_lasso_closes_itself(app):
    app.key("L")
    app.drag((10, 10), (50, 10), (50, 40), (10, 40))
    assert np.array_equal(app.selected_pixels(), box(10, 10, 50, 40))


@pytest.mark.parametrize("ending", ["enter", "first corner", "double click"])
def test_a_polygon_is_clicked_corner_by_corner(app, ending):
    app.key("P")
    app.drag((90, 90))
    app.key("Esc")
    for corner in ((10, 10), (50, 10), (99, 99)):
        app.drag(corner)
    app.key("Backspace")
    app.drag((50, 40))
    app.drag((10, 40))
    assert not app.document.segments.drawn
    if ending == "double click":
        app.mouse(QEvent.Type.MouseButtonDblClick, app.window.canvas.viewport(), app.on_canvas(10, 40), LEFT, LEFT)
    else:
        app.key("Return") if ending == "enter" else app.drag((10.5, 10.5))
    assert np.array_equal(app.selected_pixels(), box(10, 10, 50, 40))


@pytest.mark.parametrize(("key", "gesture"), [("W", [DOT]), ("G", [(99, 21), (118, 40)])])
def test_the_wand_and_a_box_find_the_dot_without_a_network(app, key, gesture):
    app.key(key)
    app.drag(*gesture)
    assert (app.selected_pixels() != IS_DOT).sum() <= 8


def test_select_merge_split_and_divide(app):
    app.drag((5, 5))
    app.drag((64, 64), keys=SHIFT)
    both = app.selected_pixels()
    app.key("M")
    assert (len(app.document.selection), np.array_equal(app.selected_pixels(), both)) == (1, True)

    app.key("R")
    app.drag((20, 20), (100, 100))
    app.name("cell")
    app.key("V")
    app.drag((50, 50))
    app.key("X")
    app.drag((40, 10), (40, 60))
    assert "cuts nothing off" in app.window.banner.message.text()
    app.drag((40, 10), (40, 110))
    segments = app.document.segments
    assert [segments.ids.areas[each] for each in sorted(segments.find("cell"))] == pytest.approx([4800, 1600], abs=80)
    app.key("D")
    assert len(app.document.selection) > 3
    assert np.array_equal(app.selected_pixels(), box(20, 20, 100, 100))


def test_space_pans_instead_of_drawing(app):
    app.key("B")
    before = app.window.canvas.view.viewRect().left()
    QTest.keyPress(app.window.canvas, Qt.Key.Key_Space)
    app.drag((60, 60), (40, 60))
    QTest.keyRelease(app.window.canvas, Qt.Key.Key_Space)
    assert app.window.canvas.view.viewRect().left() == pytest.approx(before + 20)
    assert not app.document.segments.drawn


def test_one_drag_of_the_detail_slider_is_one_step_and_spares_drawn_segments(app):
    app.key("R")
    app.drag((10, 10), (50, 40))
    before, slider = ids(app), app.window.segments.detail
    slider.setSliderDown(True)
    counts = []
    for notch in (17, 21):
        slider.setValue(notch)
        app.settle()
        counts.append(len(app.document.segments.ids.areas))
    slider.setSliderDown(False)
    assert len(np.unique(before)) < counts[0] < counts[1]
    assert np.array_equal(app.selected_pixels(), box(10, 10, 50, 40))
    app.key("Ctrl+Z")
    assert (np.array_equal(ids(app), before), slider.value()) == (True, 13)


def test_a_name_given_after_the_search_reaches_the_sentence_table_and_animation(app):
    app.explain()
    app.drag(DOT)
    app.name("<i>pen</i> mark")
    assert app.document.is_current
    assert app.sentence.startswith("Replacing <i>pen</i> mark (")
    assert app.window.results.table.topLevelItem(0).text(0) == "<i>pen</i> mark"
    assert app.window.stage.exhibit.film.captions[-1].endswith("without <i>pen</i> mark")


def test_the_list_selects_and_locks(app):
    app.drag(DOT)
    app.name("dot")
    app.drag(DOT)
    (dot,), panel = app.document.selection, app.window.segments
    cell = lambda row, column: panel.list.visualRect(panel.table.index(row, column))  # noqa: E731
    QTest.mouseClick(panel.list.viewport(), LEFT, pos=cell(0, LOCK).topLeft() + QPoint(10, 10))
    assert app.document.segments.locked == {dot}
    assert panel.table.ids == [(dot,)] and not panel.detail.isVisible()
    app.click(panel.fold)
    app.settle()
    assert len(panel.table.ids) == len(app.document.segments.ids.areas) and panel.detail.isVisible()
    QTest.mouseClick(panel.list.viewport(), LEFT, pos=cell(1, NAME).center())
    assert app.document.selection == set(panel.table.ids[1])
    app.window.question.form.max_calls.setValue(60)
    assert dot not in app.explain().segments


def test_parts_take_room_only_once_there_are_some_and_their_pieces_share_a_row(app):
    panel, bar = app.window.segments, app.window.part_bar
    assert not (panel.list.isVisible() or panel.name.isVisible() or bar.isVisible())
    app.key("R")
    app.drag((20, 20), (100, 100))
    app.name("a part with a very long name " * 3)
    app.click(panel.divided)
    app.drag((2, 2), (12, 12))
    assert len(app.document.segments.names) > 3 and panel.table.rowCount() == 2 and bar.isVisible()
    assert max(each.minimumSizeHint().width() for each in (panel, app.window.parts)) <= 310
    panel.list.selectRow(0)
    assert np.array_equal(app.selected_pixels(), box(20, 20, 100, 100))


def test_the_arrow_keys_pan_only_once_zoomed_in(app):
    canvas, taken = app.window.canvas, []
    for factor in (1, 3):
        canvas.zoom(factor)
        before, event = canvas.view.viewRect(), QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_Right, NO_KEY)
        canvas.keyPressEvent(event)
        taken.append((event.isAccepted(), canvas.view.viewRect() != before))
    assert taken == [(False, False), (True, True)]


def test_a_search_inside_a_small_selection_lists_every_answer(start):
    app = start()
    app.open(EOSINOPHIL)
    app.drag((36, 85), (45, 98), (60, 100), (72, 99), (85, 85), (93, 75), (35, 110), (75, 82), keys=SHIFT)
    app.window.question.only_selection.click()
    first, answers = app.explain(), app.window.results.answers
    assert answers.count() == len(first.alternatives) > 1
    assert all(set(each.segments) <= app.document.selection for each in first.alternatives)
    assert f"among the {len(app.document.selection)} segments searched" in app.window.results.notes.text()
    QTest.keyClick(answers, Qt.Key.Key_Down)
    app.settle()
    assert app.document.explanation.segments == first.alternatives[1].segments
    assert len(app.document.contributions.values) == len(first.alternatives[1].segments)


def test_what_if_moves_the_scores_and_changes_nothing(app):
    app.key("I")
    tops = []
    for _ in range(3):
        app.drag(DOT)
        tops.append(app.window.source.bars.bars[0].label)
    app.key("V")
    assert [*tops, app.window.source.bars.bars[0].label] == ["Neutrophil", "Basophil", "Neutrophil", "Basophil"]
    assert not app.document.history.undos


def test_the_models_view_can_be_picked_moved_and_undone(app):
    app.drag(DOT)
    app.name("dot")
    app.key("C")
    app.drag((10, 25), (90, 60))
    assert app.document.subject.view.crop == pytest.approx((10, 25, 90, 105))
    assert app.window.segments.table.index(0, NAME).data() == "⚠ dot"
    app.drag((50, 50), (120, 40))
    assert app.document.subject.view.crop == pytest.approx((48, 15, 128, 95))
    app.key("Ctrl+Z")
    app.key("Ctrl+Z")
    assert app.document.subject.view.crop == (0, 0, 128, 128)


def test_an_own_model_is_asked_about_tiles_once_and_a_click_explains_one(app, tmp_path):
    sheet = np.tile(read_picture(NEUTROPHIL).pixels, (5, 5, 1))
    sheet[128:256, 256:384] = read_picture(EOSINOPHIL).pixels
    Image.fromarray(sheet).save(tmp_path / "sheet.png")
    app.drop(tmp_path / "sheet.png")
    assert not app.window.findChild(ScaleDialog)
    app.window.workbench.open(OpenRequest(model=ModelChoice(str(RESOURCES / "models" / "blood-cells.onnx"), "-1..1")))
    app.settle()
    dialog = app.window.findChild(ScaleDialog)
    dialog.tiled.click()
    dialog.findChild(QDialogButtonBox).accepted.emit()
    app.settle()
    assert [tile.prediction.index for tile in app.window.toolbox.tiles.tiles] == [4] * 7 + [1] + [4] * 17
    app.drag((300, 200))
    assert np.array_equal(app.document.explanation.pictures[0], read_picture(EOSINOPHIL).pixels)
    Image.fromarray(sheet[::-1]).save(tmp_path / "another.png")
    app.drop(tmp_path / "another.png")
    assert not any(each.isVisible() for each in app.window.findChildren(ScaleDialog))
    assert len(app.window.toolbox.tiles.tiles) == 25


def test_overlapping_tiles_part_the_picture_and_no_two_classes_share_a_colour(app, tmp_path):
    Image.fromarray(np.tile(read_picture(NEUTROPHIL).pixels, (2, 3, 1))[:200, :300]).save(tmp_path / "sheet.png")
    app.drop(tmp_path / "sheet.png")
    app.key("T")
    app.window.findChild(ScaleDialog).accept()
    app.settle()
    tool = app.window.toolbox.tiles
    assert [tile.own for tile in tool.tiles[:3]] == [(0, 0, 128, 100), (128, 0, 214, 100), (214, 0, 300, 100)]
    assert sum(tile.own.area for tile in tool.tiles) == 200 * 300
    first = tool.tiles[0]
    tool.tiles = tuple(replace(first, prediction=replace(first.prediction, index=8 * n)) for n in range(11))
    key = tool.colour_key()
    assert len({row.colour for row in key.values()}) == len(key) == 9
    assert key[None].tiles == 3
    app.window.canvas.viewport().repaint()


def test_a_stroke_after_naming_starts_a_new_segment(app):
    app.key("B")
    app.drag((10, 10), (30, 10))
    app.name("kennel")
    app.drag((10, 110), (30, 110))
    assert len(app.document.segments.drawn) == 2
    assert app.document.segments.names[ids(app)[10, 20]] == "kennel"


def test_a_marked_segment_keeps_its_colours_until_a_tint_is_asked_for_which_is_remembered(app, start):
    def shown_inside(app):
        app.qtbot.wait(1)
        return app.window.canvas.viewport().grab().toImage().pixelColor(app.on_canvas(64, 64).toPoint())

    app.menu("Segment Outlines")
    true = shown_inside(app)
    app.key("R")
    app.drag((40, 40), (90, 90))
    app.key("V")
    app.hover(64, 64)
    assert app.window.canvas.overlay_item.image.any() and shown_inside(app) == true
    app.window.toolbox.tint.setValue(40)
    assert shown_inside(app) != true and start().window.toolbox.tint.value() == 40


def test_segments_are_exported_and_imported(app, tmp_path):
    app.key("W")
    app.drag(DOT)
    app.name("dot")
    app.menu_with_file("Export for labelme", tmp_path / "dot.json")
    app.key("V")
    app.drag(DOT)
    app.key("Del")
    assert not app.document.segments.drawn
    app.menu_with_file("Import", tmp_path / "dot.json")
    assert app.document.segments.names[ids(app)[DOT[::-1]]] == "dot"
    assert len(app.document.segments.ids.areas) > 20

    Image.new("L", (5, 6)).save(tmp_path / "small.png")
    app.menu_with_file("Import", tmp_path / "small.png")
    assert "5×6 pixels, but the picture has 128×128" in app.window.banner.message.text()

    geometry = '{"type": "Polygon", "coordinates": [[[510, 10], [550, 10], [550, 40], [510, 40]]]}'
    (tmp_path / "slide.geojson").write_text(f'{{"type": "Feature", "geometry": {geometry}}}')
    app.drop(tmp_path / "slide.geojson")
    dialog = app.window.findChild(PlacementDialog)
    dialog.left.setValue(500)
    dialog.accept()
    app.settle()
    assert np.array_equal(np.isin(ids(app), list(app.document.segments.drawn)), box(10, 10, 50, 40))


def test_an_outline_still_being_found_outlasts_a_new_segmentation(app):
    app.key("W")
    tool = app.window.toolbox.current
    tool.press(Point(*DOT), Qt.KeyboardModifier.NoModifier)
    tool.release()
    app.window.segments.detail.setValue(17)
    app.settle()
    assert (app.document.subject.segmentation.detail, app.selected_pixels()[DOT[::-1]]) == (2, True)


def test_the_question_and_the_history_outlast_another_view_and_model(app):
    app.key("R")
    app.drag((10, 10), (50, 40))
    app.window.question.ask_about(4)
    asked = app.document.search_settings.target
    app.key("C")
    app.drag((10, 25), (90, 60))
    app.choose(app.window.source.models, "blood-cells")
    app.settle()
    assert app.document.search_settings.target == asked
    app.window.canvas.setFocus()
    for _ in range(3):
        app.key("Ctrl+Z")
    assert (app.document.segments.drawn, app.document.subject.classifier.record.name) == ({}, "blood-cells-flawed")


@pytest.mark.parametrize("kind", ["picture", "project"])
def test_nothing_can_be_edited_while_another_picture_is_on_its_way(app, tmp_path, kind):
    app.menu_with_file("Save Project", project := tmp_path / "work.counterlens")
    window, viewport = app.window, app.window.canvas.viewport()
    app.drag(DOT)
    app.key("B")
    window.opener.open_files([EOSINOPHIL if kind == "picture" else project])
    assert viewport.cursor().shape() == Qt.CursorShape.BusyCursor
    app.mouse(QEvent.Type.MouseButtonPress, viewport, app.on_canvas(20, 20), LEFT, LEFT)
    assert not window.toolbox.current.points
    app.mouse(QEvent.Type.MouseButtonRelease, viewport, app.on_canvas(20, 20), LEFT)
    assert window.segments.name.isReadOnly()
    window.edit_actions.lock.trigger()
    assert "was not made" in window.banner.message.text()
    assert not app.document.segments.drawn
    app.settle()
    app.key("B")
    app.drag((20, 20))
    assert len(app.document.segments.drawn) == 1


def test_editing_goes_on_after_a_picture_fails_to_open(app, tmp_path):
    app.key("B")
    app.drop(tmp_path / "missing.png")
    app.drag((20, 20))
    assert len(app.document.segments.drawn) == 1


def test_the_controls_go_back_when_new_segments_are_cancelled(app):
    for control in (app.window.segments.detail, app.window.question.form.seed):
        before, segments = control.value(), app.document.segments
        control.setValue(before + 5)
        app.window.escape()
        app.settle()
        assert (control.value(), app.document.segments) == (before, segments)
