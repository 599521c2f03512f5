"""The views of the work, as tabs: the first screen, the picture, and each open study."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabBar, QTabWidget, QWidget

from counterlens.core.project.document import Change
from counterlens.core.project.subject import OpenRequest
from counterlens.gui.shell.browsing import Browsing
from counterlens.gui.shell.carrying_on import CarryingOn
from counterlens.gui.widgets.controls import add_action, as_caption, as_tooltip, icon_button
from counterlens.gui.widgets.window_frame import STATUS_MILLISECONDS

if TYPE_CHECKING:
    from counterlens.gui.shell.window import MainWindow
    from counterlens.gui.studies.view import StudyView

START, PICTURE = range(2)
ALWAYS = ("File", "View", "Help")
LONGEST_TITLE = 190


class Workspace(QTabWidget):
    """The picture's menus, and with them its shortcuts, give way to a study's while that is in view."""

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(documentMode=True)
        self.tabBar().setAccessibleName("Views")
        self._window, self._studies, workbench = window, window.studies, window.workbench
        self._hint: QWidget | None = None
        self.browsing = Browsing(workbench, window.projects, window.studies)
        self.carrying_on = CarryingOn(window, self)
        self.addTab(window.welcome, "Start")
        self.addTab(self.browsing, "Picture")
        self.currentChanged.connect(self._follow_view)
        self._studies.wanted.connect(self._show_study)
        self._studies.closed.connect(self._remove_study)
        self._studies.picture_opened.connect(self.show_picture)
        window.projects.loaded.connect(self.show_picture)
        workbench.opened.connect(self._follow_opening)
        workbench.document.listen(Change.PICTURE, self._follow_picture)

    def set_picture_view(self, view: QWidget, hint: QWidget) -> None:
        """`hint` is its line in the status bar."""
        self.browsing.add_view(view)
        self._hint = hint

    def add_actions(self) -> None:
        menu = self._window.menus["View"]
        menu.addSeparator()
        add_action(menu, "&Next Picture", partial(self.browsing.step, 1), "Alt+Right")
        add_action(menu, "&Previous Picture", partial(self.browsing.step, -1), "Alt+Left")
        add_action(menu, "First &Screen", partial(self.setCurrentIndex, START), "Alt+Home")

    def show_picture(self) -> None:
        if self.currentIndex() != PICTURE and not self.carrying_on.is_in_the_background:
            self.setCurrentIndex(PICTURE)
            self._window.canvas.setFocus()

    def may_close(self) -> bool:
        return self._studies.may_stop(self._studies.views.values())

    def shut_down(self) -> None:
        for view in self._studies.views.values():
            view.shut_down()

    def _follow_picture(self) -> None:
        self.setTabEnabled(PICTURE, self._window.workbench.document.subject.picture is not None)

    def _follow_opening(self, request: OpenRequest) -> None:
        classifier = self._window.workbench.document.subject.classifier
        if request.picture:
            self.show_picture()
        elif request.model and classifier and self.currentIndex() == START:
            self._say(f"The model {classifier.record.name} is ready.")

    def _show_study(self, view: "StudyView") -> None:
        if self.indexOf(view) < 0:
            at = self.addTab(view, "")
            self.setTabToolTip(at, as_tooltip(str(view.out)))
            closer = icon_button("close", f"Close the study {view.out.name}", partial(self._studies.close, view))
            closer.setFixedSize(18, 18)
            self.tabBar().setTabButton(at, QTabBar.ButtonPosition.RightSide, closer)
            self._window.statusBar().addWidget(view.status, 1)
            for menu in view.menus:
                self._window.menuBar().insertMenu(self._window.menus["View"].menuAction(), menu)
            view.said.connect(self._say)
            view.changed.connect(partial(self._name, view))
            self._name(view)
        self.setCurrentWidget(view)

    def _remove_study(self, view: "StudyView") -> None:
        self._window.statusBar().removeWidget(view.status)
        view.status.deleteLater()
        for menu in view.menus:
            self._window.menuBar().removeAction(menu.menuAction())
        self.removeTab(self.indexOf(view))

    def _name(self, view: "StudyView") -> None:
        name = self.fontMetrics().elidedText(view.out.name, Qt.TextElideMode.ElideMiddle, LONGEST_TITLE)
        model = view.findings and view.findings.manifest.model.name
        name += (
            f" · {self.fontMetrics().elidedText(model, Qt.TextElideMode.ElideMiddle, LONGEST_TITLE)}" if model else ""
        )
        self.setTabText(self.indexOf(view), as_caption(name) + " (running)" * view.is_running)

    def _follow_view(self) -> None:
        is_study = self.currentIndex() > PICTURE
        self._window.statusBar().clearMessage()
        self._window.projects.keeper.flush()  # A study that is resumed takes up the outlines.
        for name, menu in self._window.menus.items():
            menu.menuAction().setVisible(name in ALWAYS or not is_study)
        for view in self._studies.views.values():
            view.reviewing.flushing.emit()
            view.status.setVisible(view is self.currentWidget())
            for menu in view.menus:
                menu.menuAction().setVisible(view is self.currentWidget())
        if self._hint:
            self._hint.setVisible(self.currentIndex() == PICTURE)

    def _say(self, text: str) -> None:
        self._window.statusBar().showMessage(text, STATUS_MILLISECONDS)
