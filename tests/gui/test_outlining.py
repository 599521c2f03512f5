"""One click outlines an object, in the real window."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QApplication, QFileDialog

from counterlens.core import Box
from counterlens.core.networks import OUTLINER, catalog
from counterlens.core.segments import shapes
from drawn_cells import CELL, CYTOPLASM, LOBE, NEIGHBOUR, NUCLEUS, RED_CELL, cell_pixels, dice
from driver import LEFT, until_cancelled

SHIFT, CTRL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier


def open_cell(app, folder, pixels):
    Image.fromarray(pixels).save(folder / "cell.png")
    app.open(folder / "cell.png")


def use_part(app, name):
    app.document.set_palette(replace(app.document.palette.adding(name), active=name))


def part(app, name):
    segments = app.document.segments
    return segments.ids.shape_of(segments.find(name)).to_array() > 0


def test_clicks_take_what_is_shown_and_amend_it_as_one_step(networks, app, tmp_path):
    open_cell(app, tmp_path, cell_pixels())
    use_part(app, "nucleus")
    app.key("G")
    app.hover(*LOBE)
    app.settle()
    edges = app.window.toolbox.current.preview.outline.edges
    shown = shapes.union([shapes.polygon(app.document.segments.size, edge) for edge in edges]).to_array() > 0
    assert dice(shown, NUCLEUS) > 0.93 and not app.document.segments.drawn
    app.drag(LOBE)
    drawn = dict(app.document.segments.drawn)
    assert dice(part(app, "nucleus"), NUCLEUS) > 0.93

    use_part(app, "cytoplasm")
    app.key("S")
    assert dice(part(app, "nucleus"), CELL) > 0.95
    app.drag(NEIGHBOUR, keys=SHIFT)
    assert dice(part(app, "nucleus"), CELL | RED_CELL) > 0.95
    app.drag(NEIGHBOUR, keys=CTRL)
    assert part(app, "nucleus")[RED_CELL].mean() < 0.1 < 0.9 < part(app, "nucleus")[CELL].mean()
    assert app.document.segments.drawn == drawn and len(app.document.history.undos) == 1
    app.key("Ctrl+Z")
    app.key("S")
    assert not app.document.segments.drawn

    app.drag(LOBE)
    use_part(app, "nucleus")
    app.drag(LOBE)
    assert list(app.document.segments.names.values()) == ["nucleus"]
    app.key("Ctrl+Z")
    app.key("Ctrl+Z")
    app.drag((64, 56), (164, 148))
    assert dice(app.selected_pixels(), NUCLEUS) > 0.93
    app.drag((200, 24), (272, 96))
    assert dice(app.selected_pixels(), RED_CELL) > 0.93


def test_clicks_on_a_zoomed_view_wait_for_it_and_keep_their_parts(networks, app, tmp_path):
    open_cell(app, tmp_path, np.pad(cell_pixels(), ((1200, 600), (1800, 920), (0, 0)), "edge"))
    app.window.canvas.look_at(Box(1800, 1200, 2080, 1400))
    next(each for each in app.window.toolbox.group.actions() if each.text() == "Smart Outline").trigger()
    for name, point in (("nucleus", LOBE), ("cytoplasm", CYTOPLASM)):
        use_part(app, name)
        for kind in (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonRelease):
            app.mouse(kind, app.window.canvas.viewport(), app.on_canvas(*np.add(point, (1800, 1200))), LEFT)
    assert not app.document.segments.drawn
    app.settle()
    for name, truth in (("nucleus", NUCLEUS), ("cytoplasm", CELL & ~NUCLEUS)):
        assert dice(part(app, name)[1200:1400, 1800:2080], truth) > 0.92


@pytest.fixture
def asked(app, tmp_path, monkeypatch):
    """The question after a click without the network. `downloads` lists those begun, which never end."""
    downloads = []
    monkeypatch.setattr(catalog, "download", lambda file, _: downloads.append(file) or until_cancelled())
    open_cell(app, tmp_path, cell_pixels())
    app.key("G")
    app.drag(LOBE)
    dialog = QApplication.activeModalWidget()
    dialog.downloads = downloads
    return dialog


def test_nothing_is_downloaded_unasked_and_a_download_can_be_cancelled(app, asked, tmp_path, monkeypatch):
    (tmp_path / "empty").mkdir()
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "empty"))
    app.click(asked.folder_button)
    app.settle()
    assert "no whole copy" in asked.banner.message.text() and not asked.downloads
    app.click(asked.download_button)
    app.qtbot.waitUntil(lambda: asked.progress.isVisible() and asked.downloads == [OUTLINER.weights])
    app.click(asked.progress.cancel_button)
    app.settle()
    app.click(asked.download_button)
    app.click(asked.decline_button)
    app.settle()
    assert not OUTLINER.is_ready and not app.document.segments.drawn


def test_the_click_is_answered_once_the_network_is_there(network_files, app, asked, data_folder):
    data_folder.mkdir(exist_ok=True)
    (data_folder / "networks").symlink_to(network_files)
    app.click(asked.download_button)
    app.qtbot.waitUntil(lambda: bool(app.document.segments.drawn), timeout=60_000)
    assert dice(app.selected_pixels(), NUCLEUS) > 0.93
