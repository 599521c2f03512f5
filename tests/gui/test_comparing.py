from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt

from counterlens.core.project.document import Change
from counterlens.gui.tasks.progress_strip import ProgressStrip
from toys import DOT, DOTTED, EOSINOPHIL, NEUTROPHIL


def test_several_targets_stand_side_by_side(app):
    app.open(EOSINOPHIL)
    app.window.question.form.max_calls.setValue(80)
    app.menu("Several Classes")
    app.settle()
    window = app.window.comparisons
    assert [window.tiles[row, 0].captions[0] for row in (0, 1)] == ["Why not Monocyte?", "Closest"]
    assert [window.tiles[row, 1].captions[0] for row in (0, 1)] == ["Why not Neutrophil?", "Counterfactual"]
    assert window.sheet.shape == (2, 4)
    window.targets.item(0).setCheckState(Qt.CheckState.Unchecked)
    app.settle()
    assert (window.sheet.shape, window.tiles[0, 0].captions[0]) == ((2, 3), "Why not Neutrophil?")
    items = [window.targets.item(row) for row in range(4)]
    for text, hidden in (("lymph", ["Monocyte"]), ("MONO", [])):
        window.search.setText(text)
        assert [item.text().split()[0] for item in items if item.isHidden()] == hidden


def test_the_grid_agrees_on_the_dot_and_goes_out_of_date(app, tmp_path):
    app.open(DOTTED, "blood-cells-flawed")
    app.window.question.form.max_calls.setValue(200)
    app.menu("Every Segmentation")
    app.settle()
    window = app.window.comparisons
    assert len(window.sheet.cells) == 12
    assert "with every fill" in window.summary.text()
    orange = np.subtract(*window.sheet.feature.picture[..., ::2].astype(int).transpose(2, 0, 1))
    assert orange[DOT[::-1]] == orange.max() > 2 * orange[100, 20]
    app.give_file(tmp_path / "grid.png", window.save_button.click)
    assert Image.open(tmp_path / "grid.png").width > 900
    app.drop(EOSINOPHIL)
    assert window.banner.isVisible()
    assert not (window.tiles or window.feature.isVisible() or window.heading.text() or window.save_button.isEnabled())


def test_methods_are_compared_and_closing_stops_the_work(app):
    app.open(DOTTED, "blood-cells-flawed")
    app.menu("Compare Methods")
    window = app.window.comparisons
    app.qtbot.waitUntil(lambda: (1, 1) in window.sheet.cells, timeout=30_000)
    assert [window.tiles[0, column].captions[0] for column in (0, 1)] == ["SEDC (Counterlens)", "Occlusion"]
    assert window.tiles[1, 0].captions == (
        "Its top segment",
        "Without it, the class changes firmly",
        "It changed in 3 of 3 runs",
        "Firmly in 3",
    )
    assert window.tiles[0, 0].captions[2:] == ("Stability over seeds 100%", "Stability when re-saved 100%")
    window.close()
    assert not window.lane.busy


def test_a_cancelled_comparison_says_so(app):
    app.open(EOSINOPHIL)
    app.menu("Every Segmentation")
    window = app.window.comparisons
    assert window.summary.text() == "Comparing…"
    window.findChild(ProgressStrip).cancel_button.click()
    assert window.summary.text() == "Stopped before the end."


def test_improve_looks_for_a_smaller_answer(app):
    app.open(NEUTROPHIL)
    first = app.explain()
    app.click(app.window.results.improve_button)
    app.settle()
    improved = app.document.explanation
    assert (improved.settings.search, improved.fill) == ("thorough", first.fill)
    assert (len(improved.segments), improved.area) <= (len(first.segments), first.area)
    assert app.window.results.answers.count() > 1
    assert app.document.contributions is not None

    kept = [set(each.segments) for each in improved.alternatives].index(set(first.segments))
    assert kept > 0
    app.window.results.answers.setCurrentIndex(kept)
    app.window.results.answers.activated.emit(kept)
    app.settle()
    assert (set(app.document.explanation.segments), app.document.explanation.checks) == (
        set(first.segments),
        first.checks,
    )


@pytest.mark.parametrize("ending", ["cancelled", "out of calls"])
def test_improve_that_finds_nothing_leaves_the_answer(app, ending):
    app.open(EOSINOPHIL)
    first = app.explain()
    if ending == "out of calls":
        app.document.set_explanation(replace(first, settings=replace(first.settings, max_calls=2)))
    app.click(app.window.results.improve_button)
    if ending == "cancelled":
        app.window.escape()
    app.settle()
    assert app.document.explanation.found
    assert len(app.document.explanation.segments) <= len(first.segments)
    assert app.document.contributions is not None


def test_the_table_keeps_its_values_while_improve_has_the_same_answer(app):
    app.open(DOTTED, "blood-cells-flawed")
    app.explain()
    document, shown = app.document, []
    document.listen(Change.RESULT, lambda: shown.append((document.explanation.segments, document.contributions)))
    app.click(app.window.results.improve_button)
    app.settle()
    assert len(shown) > 1
    assert all(each == shown[0] for each in shown)
