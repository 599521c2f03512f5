"""The Parts menu. The tab's buttons trigger the same commands."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu, QMessageBox

from counterlens.core.parts.storage import PARTS_SUFFIX
from counterlens.core.project.document import Change
from counterlens.gui.parts.controller import PartsController
from counterlens.gui.parts.course import Course
from counterlens.gui.session.projects import Projects
from counterlens.gui.session.workbench import Workbench
from counterlens.gui.widgets.controls import add_action, confirm
from counterlens.gui.widgets.file_dialogs import name_filter

Button = QMessageBox.StandardButton
KIND = "Taught parts"
FORGET = (
    "Forget the parts' names, what was taught, and the outlines that taught it? Saved projects and .parts files stay."
)
ADD = "Add to what you have taught on other pictures? Otherwise those names and outlines are discarded."


class PartActions(QObject):
    study_wanted = Signal(object, object)
    """With the folder, if there is one, and the file of parts."""
    explanation_wanted = Signal()

    def __init__(self, workbench: Workbench, projects: Projects, menu: QMenu) -> None:
        super().__init__(workbench)
        self._workbench, self._dialogs = workbench, workbench.dialogs
        controller = self.controller = PartsController(workbench)
        course = self.course = Course(controller, projects)
        self.teach = add_action(menu, "&Teach on a Folder…", self._ask_for_folder, "Ctrl+T")
        self.resume = add_action(menu, "Go On Teachin&g", self._resume)
        self.accept = add_action(menu, "&Accept and Go On", lambda: workbench.then(self._accept))
        self.unmark = add_action(menu, "Remove This Picture's &Marks", controller.unmark)
        self.skip = add_action(menu, "S&kip the Picture", course.go_on, "PgDown")
        self.back = add_action(menu, "&Back", course.go_back, "PgUp")
        menu.addSeparator()
        self.explain = add_action(menu, "&Explain with the Parts", self.explanation_wanted.emit, "Ctrl+Shift+E")
        self.study = add_action(menu, "What Does the Model &Rely On?…", self._study, "Ctrl+R")
        menu.addSeparator()
        add_action(menu, "&Open Parts…", self._ask_to_open)
        self.save = add_action(menu, "&Save Parts As…", self._ask_to_save)
        add_action(menu, "Start O&ver…", self._start_over)
        for changed in (controller.changed, course.changed):
            changed.connect(self._enable)
        workbench.document.listen(Change.SCORES | Change.SEGMENTS, self._enable)

    def _ask_for_folder(self) -> None:
        if not (folder := self._dialogs.ask_for_folder("Pictures to teach the parts on")):
            return
        if self.controller.has_marks and folder != self.controller.cover.pictures:
            answer = confirm(self._workbench.window, "Another folder", ADD, Button.Yes | Button.Discard | Button.Cancel)
            if answer == Button.Cancel:
                return
            if answer == Button.Discard:
                self.controller.forget()
        self.course.start(folder)

    def _resume(self) -> None:
        if folder := self.controller.cover.pictures:
            self.course.start(folder)

    def _accept(self) -> None:
        self.controller.accept(self._go_on)

    def _go_on(self) -> None:
        """Teaching that began on a single picture goes on in its folder, or in the one that it was last in."""
        file, last = self._workbench.document.subject.file, self.controller.cover.pictures
        if self.course.files or not file:
            self.course.go_on()
        else:
            self.course.start(last if last and last in file.parents else file.parent)

    def _study(self) -> None:
        self.course.reviewing.drop()
        self.controller.save(None, lambda path: self.study_wanted.emit(self.controller.cover.pictures, path))

    def _ask_to_open(self) -> None:
        if path := self._dialogs.ask_to_open("Open taught parts", name_filter(KIND, [PARTS_SUFFIX])):
            self.controller.load(path)

    def _ask_to_save(self) -> None:
        if path := self._dialogs.ask_to_save(f"parts{PARTS_SUFFIX}", KIND):
            self.controller.save(path, self._workbench.saved.emit)

    def _start_over(self) -> None:
        if confirm(self._workbench.window, "Start over", FORGET, Button.Yes | Button.Cancel) == Button.Yes:
            self.course.end()
            self.controller.forget()

    def _enable(self) -> None:
        controller, course, subject = self.controller, self.course, self._workbench.document.subject
        is_taught, is_teaching = controller.learnt.parts is not None, controller.is_teaching
        self.resume.setVisible(controller.cover.pictures is not None and not course.files)
        self.accept.setEnabled(is_teaching and subject.picture is not None)
        segments = self._workbench.document.segments
        self.unmark.setEnabled(is_teaching and bool(segments and segments.names))
        self.skip.setEnabled(is_teaching and bool(course.files))
        self.back.setEnabled(is_teaching and len(course.trail) > 1)
        self.explain.setEnabled(is_taught and subject.view is not None)
        for action in (self.study, self.save):
            action.setEnabled(is_taught)
