import numpy as np
import pytest
from PySide6.QtCore import QUrl
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from counterlens.core import read_picture
from counterlens.core.examples import EXAMPLES
from counterlens.gui.widgets.theme import Role
from toys import EOSINOPHIL, NEUTROPHIL

OFFLINE = [example for example in EXAMPLES if example.model != "mobilenet-v2"]


@pytest.mark.parametrize("example", OFFLINE, ids=lambda example: example.picture.stem)
def test_an_example_is_explained_with_one_click(app, example):
    app.click(app.window.welcome.buttons[example])
    app.settle()
    assert app.document.explanation.found
    assert example.picture.stem.split("-")[-1].title() in app.sentence


def test_photos_are_marked_as_needing_a_download_until_it_is_there(start, request):
    captions = lambda: [button.text() for button in start().window.welcome.buttons.values()]  # noqa: E731
    assert sum("14 MB download" in caption for caption in captions()) == 3
    request.getfixturevalue("mobilenet")
    assert not any("download" in caption for caption in captions())


def test_opening_by_menu_shows_segments_and_then_the_models_classes(app):
    app.menu_with_file("Open Picture", NEUTROPHIL)
    assert app.window.canvas.overlay_item.image[..., 3].any()
    assert not app.window.question.explain_button.isEnabled()
    app.choose(app.window.source.models, "blood-cells")
    app.settle()
    assert app.window.source.bars.bars[0].label == "Neutrophil"
    assert app.window.question.why.text() == "Why Neutrophil?"


def test_a_pasted_picture_keeps_its_pixels(app):
    QApplication.clipboard().setImage(QImage(str(EOSINOPHIL)).copy(0, 0, 101, 77))
    app.menu("Paste")
    app.settle()
    assert np.array_equal(app.document.subject.picture.pixels, read_picture(EOSINOPHIL).pixels[:77, :101])


def test_a_pasted_picture_past_the_limit_is_refused(app):
    QApplication.clipboard().setImage(QImage(15_000, 15_000, QImage.Format.Format_Mono))
    app.menu("Paste")
    QApplication.clipboard().clear()
    assert "the limit is 200 million" in app.window.banner.message.text()


def test_a_dropped_link_is_not_followed(app):
    app.drop(QUrl("http://127.0.0.1:9/cell.png"))
    assert app.document.subject.picture is None


@pytest.mark.parametrize(("name", "cause"), [("broken.png", "not a picture"), ("broken.onnx", "not an ONNX model")])
def test_a_bad_file_gets_a_message_and_the_open_work_stays(app, tmp_path, name, cause):
    app.open(EOSINOPHIL)
    explanation, subject = app.explain(), app.document.subject
    (tmp_path / name).write_text("no")
    app.drop(tmp_path / name)
    assert app.window.banner.isVisible()
    assert cause in app.window.banner.message.text()
    assert (app.document.subject, app.document.explanation, app.document.is_current) == (subject, explanation, True)
    app.drop(NEUTROPHIL)
    assert not app.window.banner.isVisible()


def test_the_model_theme_and_recent_files_are_remembered(start, tmp_path):
    (tmp_path / "cell.png").write_bytes(EOSINOPHIL.read_bytes())
    first = start()
    first.open(tmp_path / "cell.png", "blood-cells-flawed")
    first.menu("Dark")
    first.window.close()
    second = start()
    assert second.document.subject.classifier.record.name == "blood-cells-flawed"
    assert second.window.palette().color(Role.Window).lightness() < 80
    assert second.window.preferences.recent_files == [tmp_path / "cell.png"]
