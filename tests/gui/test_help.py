import pytest
from PySide6.QtCore import QUrl
from PySide6.QtGui import QAction, QTextDocument
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox, QStyle

from counterlens.core.examples import EXAMPLES
from counterlens.gui.help.page import DOCS
from counterlens.gui.studies.dialog import StudyDialog
from toys import DOT, EOSINOPHIL


@pytest.fixture
def manual(app):
    app.key("F1")
    assert app.window.help.manual.isVisible()
    return app.window.help.manual


def test_every_page_of_the_docs_is_shown(manual):
    pages = sorted(DOCS.glob("*.md"))
    assert len(pages) > 5
    for path in pages:
        manual.open_page(path.name)
        assert manual.page.toPlainText().startswith(path.read_text(encoding="utf-8").splitlines()[0].lstrip("# "))
        assert "| --- |" not in manual.page.toPlainText()


def test_a_link_leads_to_its_heading_and_never_out_of_the_app(manual, qapp):
    manual.page.anchorClicked.emit(QUrl("models.md#the-data-folder"))
    assert manual.page.textCursor().block().text() == "The data folder"
    assert manual.page.verticalScrollBar().value() > 0
    manual.page.anchorClicked.emit(QUrl("https://example.invalid/models.md"))
    assert manual.page.textCursor().block().text() == "The data folder"
    assert qapp.clipboard().text() == "https://example.invalid/models.md"


def test_pictures_fit_the_page(manual):
    image = manual.page.document().resource(QTextDocument.ResourceType.ImageResource, QUrl("images/window.png"))
    assert 300 < image.width() < manual.page.viewport().width()


def test_search_narrows_the_pages_and_finds_the_words(manual):
    QTest.keyClicks(manual.search, "LABELME")
    shown = [row for row in range(manual.contents.count()) if not manual.contents.isRowHidden(row)]
    assert manual.contents.currentRow() in shown and len(shown) < manual.contents.count()
    assert manual.page.textCursor().selectedText().lower() == "labelme"


def test_a_hit_is_scrolled_to_the_middle(manual):
    QTest.keyClicks(manual.search, "Confidence is not used")
    assert manual.page.cursorRect().center().y() == pytest.approx(manual.page.viewport().height() / 2, abs=2)


def test_every_shortcut_is_listed_and_none_is_bound_twice(app):
    app.menu("Keyboard Shortcuts")
    cells = app.window.help.manual.page.toPlainText().splitlines()
    actions = [action for action in app.window.findChildren(QAction) if action.shortcuts()]
    for action in actions:
        name = action.text().replace("&", "").rstrip("…")
        listed = [cells[row + 1].split(" or ") for row, cell in enumerate(cells) if cell.split(" > ")[-1] == name]
        assert any(action.shortcut().toString() in keys for keys in listed), name
    bound = [keys for action in actions for keys in {each.toString() for each in action.shortcuts()}]
    assert len(bound) == len(set(bound)) > 30


def test_the_tour_explains_an_example_and_is_offered_once(start):
    app = start()
    tour = app.window.help.tour
    tour.offer()
    titles = set()
    while tour.isVisible():
        assert app.window.rect().contains(tour.geometry())
        titles.add(tour.title.text())
        app.click(tour.next)
        app.settle()
    assert len(titles) == 6
    assert "Basophil" in app.sentence
    again = start().window.help.tour
    again.offer()
    assert not again.isVisible()


def test_the_offer_covers_no_example_and_leaves_when_one_is_clicked(app):
    tour, buttons = app.window.help.tour, app.window.welcome.buttons
    tour.offer()
    for button in buttons.values():
        assert app.window.childAt(button.mapTo(app.window, button.rect().center())) is button
    app.click(buttons[EXAMPLES[0]])
    app.settle()
    assert app.document.explanation.found and not tour.isVisible()


def test_the_tour_points_at_the_dot_goes_back_and_keeps_its_button_in_place(app):
    app.open(EOSINOPHIL)
    app.menu("Guided Tour")
    app.settle()
    tour = app.window.help.tour
    app.qtbot.wait(150)
    first, place = tour.title.text(), tour.geometry().bottomRight()
    app.click(tour.next)
    assert tour.outline.width() < 100
    assert tour.outline.geometry().contains(app.window.canvas.mapTo(app.window, app.on_canvas(*DOT).toPoint()))
    assert tour.geometry().bottomRight() == place
    app.click(tour.back)
    assert tour.title.text() == first and not tour.back.isEnabled()
    app.drop(EOSINOPHIL)
    assert not tour.isVisible()


def test_the_tour_loses_no_work(app):
    app.open(EOSINOPHIL)
    app.key("R")
    app.drag((10, 10), (50, 50))
    app.menu("Guided Tour")
    app.settle()
    assert app.window.help.tour.isVisible()
    app.drop(EOSINOPHIL)
    assert app.document.segments.drawn


def test_the_first_screen_offers_a_study(app):
    app.choose(app.window.source.models, "blood-cells")
    app.settle()
    app.click(app.window.welcome.study_button)
    dialog = app.window.findChild(StudyDialog)
    assert dialog.isVisible() and dialog.model.models.currentData() == "blood-cells"
    dialog.reject()


def test_a_dialogs_buttons_have_no_stock_icons(app):
    box = QMessageBox(app.window, standardButtons=QMessageBox.StandardButton.Ok | QMessageBox.StandardButton.Discard)
    assert [each.icon().isNull() for each in box.buttons()] == [True, True]
    assert box.style().standardIcon(QStyle.StandardPixmap.SP_DialogOkButton).isNull()
