"""Choosing a DICOM's view and the channels' colours, in the window."""

import numpy as np

from counterlens.core import DeepMapping, read_picture
from counterlens.gui.model_setup.deep_form import DeepDialog, DeepForm
from counterlens.gui.shell.region_dialog import RegionDialog
from scans import voi_table, write_dicom, write_mrxs, write_stack
from toys import EOSINOPHIL

FIVE = np.random.default_rng(0).integers(0, 256, (5, 64, 64), np.uint8)


def write_both(path):
    fields = {"VOILUTSequence": [voi_table(np.arange(4096)[::-1])], "WindowCenter": 2048, "WindowWidth": 4096}
    return write_dicom(path, np.rint(FIVE[0] * (4095 / 255)).astype(np.uint16), bits=12, **fields)


def accept(app, dialog):
    app.click(dialog.ok)
    app.settle()


def saved_and_reopened(app, path):
    app.menu_with_file("Save Project", path)
    app.drop(EOSINOPHIL)
    app.drop(path)
    app.click(app.window.source.parts.mapping)
    return app.window.findChild(DeepDialog)


def test_window_or_table_is_asked_and_can_be_changed_in_a_saved_project(app, tmp_path):
    app.open(write_both(tmp_path / "both.dcm"))
    dialog = app.window.findChild(DeepDialog)
    assert not dialog.ok.isEnabled() and app.window.source.parts.mapping.text() == "Choose a view…"
    app.choose(dialog.form.view, "table")
    accept(app, dialog)
    assert np.array_equal(app.document.subject.picture.pixels[..., 0], 255 - FIVE[0])
    dialog = saved_and_reopened(app, tmp_path / "work.counterlens")
    assert dialog.form.view.currentData() == "table"
    app.choose(dialog.form.view, "window")
    accept(app, dialog)
    assert np.array_equal(app.document.subject.picture.pixels[..., 0], FIVE[0])


def test_colours_are_asked_once_and_kept_with_the_model(app, tmp_path):
    app.open(write_stack(tmp_path / "first.ome.tif", FIVE))
    dialog = app.window.findChild(DeepDialog)
    assert not dialog.ok.isEnabled() and app.document.subject.view is None
    for box, colour in zip(dialog.form.channels.boxes[2:], ("red", "green", "blue"), strict=True):
        app.choose(box, colour)
    accept(app, dialog)
    app.drop(write_stack(tmp_path / "second.ome.tif", FIVE[::-1]))
    assert np.array_equal(app.document.subject.picture.pixels.transpose(2, 0, 1), FIVE[2::-1])
    dialog = saved_and_reopened(app, tmp_path / "work.counterlens")
    app.choose(dialog.form.channels.boxes[2], "none")
    accept(app, dialog)
    assert app.document.subject.picture.pixels[..., 0].max() == 0


def test_the_form_changes_nothing_by_itself_and_follows_the_picture(qtbot, tmp_path):
    qtbot.addWidget(form := DeepForm())
    stack = read_picture(write_stack(tmp_path / "s.tif", FIVE[:3]))
    for mapping in (DeepMapping(), DeepMapping("range", 0, 9, "window:2", ("#ff8000", "none", "blue"))):
        for picture in (None, stack, read_picture(EOSINOPHIL)):
            form.show_mapping(mapping, picture)
            assert form.mapping() == mapping
    form.show_mapping(DeepMapping("stretch"), stack)
    assert form.view.isHidden()
    form.show_picture(read_picture(write_both(tmp_path / "both.dcm")))
    assert not form.view.isHidden() and form.channels.isHidden() and form.mapping() == DeepMapping("stretch")


def test_a_makers_slide_opens_as_a_region(app, tmp_path):
    app.drop(write_mrxs(tmp_path / "slide.mrxs", pixels := np.dstack(FIVE[:3])))
    accept(app, app.window.findChild(RegionDialog))
    assert np.array_equal(app.document.subject.picture.pixels, pixels)


def test_the_preview_shows_only_channels_that_have_a_colour(app, tmp_path):
    app.open(write_stack(tmp_path / "s.ome.tif", FIVE))
    dialog = app.window.findChild(DeepDialog)

    def centre():
        return dialog.tile.grab().toImage().pixelColor(dialog.tile.rect().center()).getRgb()[:3]

    assert centre() == (0, 0, 0)
    app.choose(dialog.form.channels.boxes[4], "green")
    assert [level > 0 for level in centre()] == [False, True, False]
    app.choose(dialog.form.channels.boxes[4], "none")
    assert centre() == (0, 0, 0) and not dialog.ok.isEnabled()
    dialog.reject()


def test_a_list_asks_for_a_choice_only_where_one_is_needed(qtbot, tmp_path):
    qtbot.addWidget(form := DeepForm())
    form.show_picture(read_picture(write_both(tmp_path / "both.dcm")))
    assert (form.view.currentText(), form.mode.currentText()) == ("Choose…", "Automatic (here 0 to 4095)")
    form.show_picture(read_picture(write_stack(tmp_path / "dim.tif", FIVE[:3].astype(np.uint16))))
    assert form.mode.currentText() == "Choose…"
