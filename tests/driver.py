"""Drives the real window as a user would."""

import time

from PySide6.QtCore import QEvent, QMimeData, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QAction, QDragEnterEvent, QDropEvent, QKeySequence, QMouseEvent, QTextDocumentFragment
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QFileDialog, QLineEdit, QWidget

from counterlens.core import Progress
from counterlens.gui.shell.window import MainWindow
from counterlens.gui.tasks.lanes import Worker
from counterlens.gui.tasks.progress_strip import ProgressStrip

LEFT, NO_BUTTON, NO_KEY = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier


def until_cancelled():
    while True:
        yield Progress("Waiting")
        time.sleep(0.01)


class Driver:
    def __init__(self, qtbot):
        self.qtbot = qtbot
        self.window = MainWindow()
        self.window.resize(1366, 700)
        self.window.show()
        self.activate()

    @property
    def document(self):
        return self.window.workbench.document

    @property
    def sentence(self):
        return QTextDocumentFragment.fromHtml(self.window.results.sentence.text()).toPlainText()

    @property
    def captions(self):
        """Of the original and of the changed picture."""
        return tuple(card.caption for card in self.window.stage.captions)

    @property
    def stage_share(self):
        """Of a window of 1366×768, less the controls that float on the stage."""
        self.window.resize(1366, 768)
        self.settle()
        assert self.window.size().toTuple() == (1366, 768)
        stage = self.window.stage
        assert stage.after.isVisible()
        controls = stage.player.parentWidget()
        return (stage.width() * stage.height() - controls.width() * controls.height()) / (1366 * 768)

    @property
    def cut_off(self):
        """What reaches beyond the side of the column, or would have to be scrolled sideways."""
        column = self.window.picture_view.column
        shown = [each for each in column.findChildren(QWidget) if each.isVisible() and not each.isWindow()]
        return [
            each
            for each in shown
            if each.mapTo(column, each.rect().topRight()).x() > column.width()
            or (isinstance(each, QAbstractScrollArea) and each.horizontalScrollBar().maximum())
        ]

    def settle(self):
        QApplication.processEvents()
        self.qtbot.waitUntil(lambda: not self.window.findChildren(Worker), timeout=60_000)

    def click(self, widget):
        assert widget.isVisible()
        assert widget.isEnabled()
        QTest.mouseClick(widget, LEFT)

    def choose(self, box, key):
        box.showPopup()
        box.view().setCurrentIndex(box.model().index(box.findData(key), 0))
        QTest.keyClick(box.view(), Qt.Key.Key_Return)
        self.activate()

    def activate(self):
        """With no window manager, nothing else gives the focus back after a pop-up or dialog.

        A worker that ends during the wait may open a dialog, so the front window is looked up again each time.
        """

        def front_has_focus():
            front = QApplication.activeModalWidget() or self.window
            front.activateWindow()
            QApplication.processEvents()
            return QApplication.focusWindow() is front.windowHandle()

        self.qtbot.waitUntil(front_has_focus)

    def menu(self, text):
        action = next(a for a in self.window.findChildren(QAction) if a.text().replace("&", "").startswith(text))
        assert action.isEnabled()
        action.trigger()

    def menu_with_file(self, text, path):
        """Choose a menu entry, and type `path` into the file dialog that it opens."""
        self.give_file(path, lambda: self.menu(text))

    def give_file(self, path, open_dialog):
        def answer():
            dialog = QApplication.activeModalWidget()
            assert isinstance(dialog, QFileDialog)
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
            dialog.accept()

        self.when_modal(answer)
        open_dialog()
        self.activate()
        self.settle()

    def when_modal(self, action):
        QTimer.singleShot(0, lambda: action() if QApplication.activeModalWidget() else self.when_modal(action))

    def drop(self, *paths):
        data = QMimeData()
        data.setUrls([path if isinstance(path, QUrl) else QUrl.fromLocalFile(str(path)) for path in paths])
        centre, copy = self.window.rect().center(), Qt.DropAction.CopyAction
        QApplication.sendEvent(self.window, QDragEnterEvent(QPointF(centre), copy, data, LEFT, NO_KEY))
        QApplication.sendEvent(self.window, QDropEvent(QPointF(centre), copy, data, LEFT, NO_KEY))
        self.settle()

    def open(self, picture, model="blood-cells"):
        self.choose(self.window.source.models, model)
        self.drop(picture)

    def explain(self):
        self.click(self.window.question.explain_button)
        self.settle()
        return self.document.explanation

    def on_canvas(self, x, y):
        canvas = self.window.canvas
        return canvas.to_screen.map(QPointF(x, y))

    def mouse(self, kind, widget, position, button=NO_BUTTON, held=NO_BUTTON, keys=NO_KEY):
        event = QMouseEvent(kind, QPointF(position), widget.mapToGlobal(QPointF(position)), button, held, keys)
        QApplication.sendEvent(widget, event)

    def hover(self, x, y):
        self.mouse(QEvent.Type.MouseMove, self.window.canvas.viewport(), self.on_canvas(x, y))

    def key(self, keys):
        """Press keys such as "Ctrl+Z", wherever the focus is."""
        QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(keys))
        self.settle()

    def drag(self, *points, keys=NO_KEY):
        """Press on the picture at the first point, and release at the last. One point is a click."""
        viewport, positions = self.window.canvas.viewport(), [self.on_canvas(*point) for point in points]
        self.mouse(QEvent.Type.MouseButtonPress, viewport, positions[0], LEFT, LEFT, keys)
        for position in positions[1:]:
            self.mouse(QEvent.Type.MouseMove, viewport, position, NO_BUTTON, LEFT, keys)
            viewport.repaint()
        self.mouse(QEvent.Type.MouseButtonRelease, viewport, positions[-1], LEFT, NO_BUTTON, keys)
        self.settle()

    def name(self, text):
        self.key("F2")
        QTest.keyClicks(QApplication.focusWidget(), text)
        self.key("Return")

    def answer(self, button):
        """Press this button of the next message box."""
        self.when_modal(lambda: QApplication.activeModalWidget().button(button).click())

    def cancel_in_status_bar(self):
        """Returns whether there was a button to press."""
        strips = [each for each in self.window.statusBar().findChildren(ProgressStrip) if each.isVisible()]
        if strips:
            self.click(strips[0].cancel_button)
        return bool(strips)

    def selected_pixels(self):
        return self.document.segments.ids.shape_of(self.document.selection).to_array() > 0
