"""Studies and reports in the main window. Their windows load on first use, so that the window starts quickly."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from counterlens.core import InputError
from counterlens.core.reports.picture import write_picture_report
from counterlens.core.studies.plan import Manifest
from counterlens.core.studies.rows import Row
from counterlens.core.studies.store import Store
from counterlens.gui.studies.visit import Visit
from counterlens.gui.widgets import add_action
from counterlens.gui.worker import Lane

if TYPE_CHECKING:
    from counterlens.gui.studies.window import StudyWindow
    from counterlens.gui.window import MainWindow

REPORT_KINDS = {".html": "Web page", ".pdf": "PDF"}


class StudyActions:
    def __init__(self, window: "MainWindow") -> None:
        self._window, self._document = window, window.workbench.document
        self.windows: dict[Path, StudyWindow] = {}
        self._visit, self._counting = Visit(window), Lane(window.workbench)

    def ask(self, folder: Path | None = None) -> None:
        self._window.workbench.then(partial(self._ask, folder))

    def ask_to_open(self) -> None:
        if folder := self._window.dialogs.ask_for_folder("Open the folder with a study's results"):
            self._open_study(folder)

    def open(self, folder: Path) -> None:
        """Show the study in `folder`, or else offer to study the pictures in it."""
        if Store(folder).exists:
            self._open_study(folder)
        else:
            self.ask(folder)

    def close(self) -> None:
        for window in list(self.windows.values()):
            window.close()

    def add_reports(self, menu: QMenu) -> list[QAction]:
        return [
            add_action(menu, "Report as &HTML…", partial(self._report, ".html")),
            add_action(menu, "Report as P&DF…", partial(self._report, ".pdf")),
        ]

    def _report(self, suffix: str) -> None:
        """On the open picture, with those of its results that are up to date."""
        window, document, picture = self._window, self._document, self._document.subject.picture
        # Both are read before the dialog, during which a search may go on.
        explanation, shares = (document.explanation, document.contributions) if document.is_current else (None, None)
        tables = [each for each in document.picture_rows if document.is_table_current(each)]
        if not picture or not (explanation or tables):
            window.banner.report("The open picture has no result that is up to date; press Explain first.")
        elif path := window.dialogs.ask_to_save(
            window.file_names.for_export(picture.name, f"report{suffix}"), REPORT_KINDS[suffix]
        ):
            name = window.file_names(picture.name)
            window.workbench.export(write_picture_report(path, name, explanation, shares, tables), path)

    def _ask(self, folder: Path | None) -> None:
        from counterlens.gui.studies.dialog import StudyDialog

        question = self._window.attributes.settings_for_others()
        attributes = question if question.changes or question.towards is not None else None
        dialog = StudyDialog(self._window, self._counting, self._visit.own_settings(), attributes)
        dialog.folder.edit.setText(str(folder or ""))
        dialog.accepted.connect(lambda: self._show(dialog.results_folder()).run(dialog.plan()))
        dialog.open()

    def _open_study(self, folder: Path) -> None:
        try:
            Store(folder).manifest()
        except InputError as error:
            self._window.banner.report(str(error))
        else:
            self._show(folder).refresh()

    def _show(self, out: Path) -> "StudyWindow":
        from counterlens.gui.studies.window import StudyWindow

        out = out.resolve()
        if out not in self.windows:
            made = self.windows[out] = StudyWindow(out, self._window.preferences, self._window.file_names)
            made.picture_wanted.connect(self._open_picture)
            made.closed.connect(partial(self.windows.pop, out))
        _bring_forward(self.windows[out])
        return self.windows[out]

    def _open_picture(self, manifest: Manifest, row: Row) -> None:
        _bring_forward(self._window)
        self._visit.begin(manifest, row)


def _bring_forward(window: QWidget) -> None:
    window.setWindowState(window.windowState() & ~Qt.WindowState.WindowMinimized)
    window.show()
    window.raise_()
    window.activateWindow()
