import pytest
from pypdf import PdfReader
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QInputDialog

import folders
from counterlens.core import Review, read_findings, run, run_study
from counterlens.gui.tasks.lanes import Worker


@pytest.fixture
def window(app, tmp_path):
    run(run_study(folders.spotted(tmp_path, 12), tmp_path / "out"))
    app.window.studies.open(tmp_path / "out")
    (window,) = app.window.studies.views.values()
    settle(app, window)
    return window


def settle(app, window):
    app.qtbot.waitUntil(lambda: not window.findChildren(Worker), timeout=60_000)


def turn_to(app, window, page):
    window.pages.setCurrentWidget(page)
    settle(app, window)
    return page


def press(*keys):
    for key in keys:
        QTest.keySequence(QApplication.focusWidget(), QKeySequence(key))


def type_text(text):
    QTest.keyClicks(QApplication.focusWidget(), text)


def on_disk(window, file):
    return Review(window.findings).row(file)


def test_a_review_by_keyboard_is_saved_at_once_and_the_figures_follow(app, window):
    page = turn_to(app, window, window.review)
    first, second, third = page.files[:3]
    press("P", "C")
    type_text("spot 1, top x")
    press("Return", "2")
    mark = on_disk(window, first).mark
    assert (mark.verdict, mark.comment, mark.pinned, page.current.file) == ("wrong", "spot 1, top x", True, second)
    page.form.exclusion.setFocus()
    type_text("blurred")
    page.step(1)  # Unconfirmed text belongs to the picture that it was typed for.
    assert (on_disk(window, second).mark.exclusion, page.form.exclusion.text()) == ("blurred", "")
    press("T")
    type_text("fau")
    window.refresh()
    settle(app, window)
    assert page.form.true_class.text() == "fau" and on_disk(window, third).mistake
    press("Return")
    assert not on_disk(window, third).mistake and "it was clean" in page.form.given.text()
    press("Home", "Ctrl+Z")
    assert page.current.file == third and on_disk(window, third).mistake
    window.redo_action.trigger()
    figures = turn_to(app, window, window.figures)
    assert "right about 9 of 11" in figures.headline.text() and "8 of 12" in figures.changes.text()


def test_verdicts_do_not_shift_a_list_of_pictures_not_yet_reviewed(app, window):
    box = window.pictures.filters.review
    box.setCurrentIndex(box.findData("open"))
    box.activated.emit(box.currentIndex())
    page = turn_to(app, window, window.review)
    press("1", "3", "Left")
    assert (page.place.text(), page.form.verdicts["unsure"].isChecked()) == ("2 of 12", True)
    press("3")
    assert len(turn_to(app, window, window.pictures).gallery.rows) == 11


def test_half_an_entry_changes_nothing(app, window):
    page = turn_to(app, window, window.review)
    page.form.exclusion.setFocus()
    type_text("ou")
    page.form.exclusion._completer.popup().hide()
    press("Esc")
    page.form.true_class.setFocus()
    page.form.true_class.setText("f")
    page.step(1)
    assert not Review(window.findings).journal.actions


def test_a_criterion_from_elsewhere_is_not_overwritten(app, window):
    criteria = turn_to(app, window, window.figures).criteria
    Review(window.findings).sign(criteria="accuracy=50%")
    app.click(criteria.add_button)
    assert [each.measure for each in window.findings.signoff.criteria] == ["accuracy", "sensitivity"]


def test_a_group_is_named_and_pictures_are_moved_in_and_out(app, window):
    page = window.pictures
    app.click(page.overview.name_button)
    dialog = page.findChild(QInputDialog)
    dialog.setTextValue("R&D <spot>")
    dialog.accept()
    settle(app, window)
    assert "“R&D <spot>”: 4 mistakes" in page.overview.groups.item(0).text()
    for at, wanted in ((0, "Take &Out of the Group"), (-1, "R&&D <spot>")):
        page.gallery.choose(page.gallery.rows[at].file)
        actions = [
            inner for each in page.menu().actions() for inner in (each.menu().actions() if each.menu() else [each])
        ]
        next(each for each in actions if each.text() == wanted).trigger()
        settle(app, window)
    assert "3 mistakes in 4 pictures" in page.overview.groups.item(0).text()


def test_criteria_a_decision_and_the_report(app, window, tmp_path):
    criteria = turn_to(app, window, window.figures).criteria
    app.click(criteria.add_button)
    assert criteria.lines[0].outcome.text() == "Missed" and window.figures.classes.cells.at(0, 3).warning
    page = turn_to(app, window, window.signoff)
    assert "misses" in page.summary.text()
    page.decisions["reject"].click()
    window.reviewing.sign(criteria=["sensitivity=80%"])
    assert page.outdated.isVisible()
    app.click(page.confirm_button)
    assert not page.outdated.isVisible()
    page.findings.setFocus()
    type_text("Spots mislead it")
    app.give_file(tmp_path / "r.pdf", page.report_button.click)
    settle(app, window)
    first = " ".join(PdfReader(tmp_path / "r.pdf").pages[0].extract_text().split())
    assert "Spots mislead it" in first and "Rejected" in first and "have changed since" not in first


def test_closing_keeps_what_was_being_typed(app, window, tmp_path):
    turn_to(app, window, window.signoff).conclusion.setFocus()
    type_text("half a sent")
    app.window.close()
    assert run(read_findings(tmp_path / "out")).signoff.conclusion == "half a sent"


def test_a_verdict_that_cannot_be_saved_says_so_and_stays_on_the_picture(app, window, tmp_path):
    page = turn_to(app, window, window.review)
    (tmp_path / "out" / "review.jsonl").mkdir()
    press("1")
    assert "Cannot save the review" in window.banner.message.text()
    assert page.at == 0 and not page.form.verdicts["right"].isChecked()
    assert page.form.pin.checkState() == Qt.CheckState.Unchecked
